"""What changed on the pages that both crawls have."""

from collections import Counter
from functools import lru_cache

from graph_crawler.application.use_cases.analysis.site import Site
from graph_crawler.application.use_cases.diff.changes import ChangedPage, SharedEdit
from graph_crawler.application.use_cases.diff.text_edits import DATE, Edit, edits
from graph_crawler.domain.entities.change_strategies import ChangeFunction
from graph_crawler.domain.entities.node_mapping import make_node

_FIELDS = ("title", "description", "canonical", "robots")
_FEWEST_SHARING, _SURELY_SHARED = 3, 20  # pages; between the two, it takes half the site

_gist = lru_cache(maxsize=4096)(Edit.gist)


class PageEdits:
    def __init__(self, old: Site, new: Site, strategy: ChangeFunction | None) -> None:
        self._old, self._new, self._strategy = old, new, strategy
        self._found: dict[int, list[Edit]] = {}  # by new position
        self._uses: Counter[tuple[str, str]] = Counter()
        self._compared = 0

    def add(self, before: int, after: int) -> None:
        self._compared += 1
        if (found := self._between(before, after)) is not None:
            self._found[after] = found
            self._uses.update(set(map(_gist, found)))

    def is_same_page(self, before: int, after: int) -> bool:
        """But for what changed all over the site."""
        return all(map(self._is_shared, self._between(before, after) or ()))

    def results(self) -> tuple[list[ChangedPage], list[SharedEdit]]:
        changed, shared, urls = [], dict[tuple[str, str], SharedEdit](), self._new.urls
        for page in sorted(self._found, key=urls.__getitem__):
            own = []
            for edit in self._found[page]:
                if not self._is_shared(edit):
                    own += [f"{sign} {line}" for sign, line in zip("-+", edit, strict=True) if line]
                    continue
                if (gist := _gist(edit)) not in shared:
                    shared[gist] = SharedEdit(*edit, gist == DATE, [])
                if shared[gist].urls[-1:] != [urls[page]]:
                    shared[gist].urls.append(urls[page])
            if own or not self._found[page]:
                changed.append(ChangedPage(urls[page], own))
        return changed, sorted(shared.values(), key=lambda edit: -len(edit.urls))

    def _is_shared(self, edit: Edit) -> bool:
        return self._uses[_gist(edit)] >= max(_FEWEST_SHARING, min(_SURELY_SHARED, self._compared / 2))

    def _between(self, before: int, after: int) -> list[Edit] | None:
        """None if it has not changed."""
        old, new = self._old, self._new
        was, now = old.table.page(before), new.table.page(after)
        found = []
        for name in _FIELDS if was.metadata != now.metadata else ():
            values = [self._local(page.metadata.get(name)) for page in (was, now)]
            if values[0] != values[1]:
                found.append(Edit(*(value and f"{name}: {value}" for value in values)))
        if self._strategy:
            nodes = (make_node(site.table, at, site.graph.dependencies) for site, at in ((old, before), (new, after)))
            if not self._strategy(*nodes):
                return None
        elif was.content_hash == now.content_hash:
            return found or None
        return found + edits(old.table.text(before) or b"", new.table.text(after) or b"")

    def _local(self, value: object) -> str:
        """Staging and production may each name their own host."""
        return self._new.path(self._old.path(str(value or "")))
