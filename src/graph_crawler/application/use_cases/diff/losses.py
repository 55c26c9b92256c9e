"""Why pages are gone from a crawl or out of reach, each traced to the change that did it."""

import numpy as np

from graph_crawler.application.use_cases.analysis.digraph import UNREACHED, Digraph
from graph_crawler.application.use_cases.analysis.link_columns import Flags, where
from graph_crawler.application.use_cases.audit.audited_site import AuditedSite
from graph_crawler.application.use_cases.diff.changes import UNLINKED
from graph_crawler.application.use_cases.diff.matching import NONE, Matching
from graph_crawler.domain.value_objects.outcome import GONE


class Losses:
    """Each dict gives a reason by old position. `causes` words a page's fate as the cause of others'."""

    def __init__(self, match: Matching, new: AuditedSite) -> None:
        self._match, self._old, self._new = match, match.old, new
        self.removed: dict[int, str] = {}
        self.unknown: dict[int, str] = {}
        self.cut_off: dict[int, str] = {}
        self.causes = {
            page: f"{self._name(page)} moved to {new.path(move.new_url)}" + " with no redirect" * (not move.redirects)
            for page, move in match.moves.items()
        }
        is_vanished = np.zeros(match.old.size, bool)  # nothing links to them now, so they may or may not exist
        for page in where(match.is_lost):
            is_vanished[page] = not self._judge(page)
        is_reached = np.append(new.click_depths != UNREACHED, False)[match.successors]
        was_reached = match.old.click_depths != UNREACHED
        is_stranded = (match.successors != NONE) & ~is_reached & was_reached & (new.gap is None)
        self._trace(is_vanished, is_vanished | is_stranded, is_reached)

    def _judge(self, page: int) -> bool:
        """Whether the new crawl says what became of it."""
        new, node, name = self._new, int(self._match.to_new[page]), self._name(page)
        if node == NONE:
            if new.gap:
                self.unknown[page] = f"{new.gap} without meeting it"
            elif new.is_whole_folder:
                self.removed[page], self.causes[page] = "its file is gone", f"{name} was removed"
            return page in self.unknown or page in self.removed
        if new.stops[node] != node or new.statuses[node] in GONE:
            self.removed[page], self.causes[page] = new.fate(node), f"{name} was removed"
        elif new.is_broken[node]:
            self.causes[page] = f"{name} now fails ({new.fate(node)})"
        else:
            self.unknown[page] = new.table.reasons[node] or new.gap or "it was not fetched"
        return True

    def _trace(self, is_vanished: Flags, is_adrift: Flags, is_reached: Flags) -> None:
        """Walks the old links from each cause, through the pages that are adrift."""
        if not is_adrift.any():
            return
        links = self._old.clicks
        sources, targets = links.sources[into := is_adrift[links.targets]], links.targets[into]
        direct = is_reached[sources]
        for source, page in zip(sources[direct].tolist(), targets[direct].tolist(), strict=True):
            if page not in self.causes or page in self._match.moves:
                cause = self.causes.setdefault(
                    page, f"the link from {self._name(source)} to {self._name(page)} was removed"
                )
                self.cut_off[page] = cause
                if is_vanished[page]:
                    self.removed[page] = f"no longer linked from {self._name(source)}"
        depths, parents = Digraph(links.size, sources, targets).search(
            np.array([*self.causes, *self.unknown], np.int32)
        )
        for page in sorted(where(is_adrift & (depths > 0)), key=depths.__getitem__):
            if (parent := int(parents[page])) in self.unknown:
                self.unknown[page] = f"it lies behind {self._name(parent)}"
            else:
                self.cut_off[page] = self.causes[page] = self.causes[parent]
        for page in where(is_vanished & (depths == UNREACHED)):
            if self._old.is_listed[page] or self._old.table.depth(page) is not None:
                self.removed[page] = "nothing leads to it any more"
            else:
                self.unknown[page] = UNLINKED

    def _name(self, page: int) -> str:
        return self._old.path(self._old.urls[page])
