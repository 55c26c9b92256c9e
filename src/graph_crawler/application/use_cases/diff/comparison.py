from collections import Counter

import numpy as np

from graph_crawler.application.use_cases.analysis.link_columns import where
from graph_crawler.application.use_cases.analysis.movement import depth_moves, rank_moves
from graph_crawler.application.use_cases.audit.audited_site import AuditedSite
from graph_crawler.application.use_cases.diff.changes import UNLINKED, Diff, PageNote
from graph_crawler.application.use_cases.diff.link_changes import breakages, changed_links, lost_fragments
from graph_crawler.application.use_cases.diff.losses import Losses
from graph_crawler.application.use_cases.diff.matching import NONE, Matching
from graph_crawler.application.use_cases.diff.page_edits import PageEdits
from graph_crawler.domain.entities.change_strategies import ChangeFunction
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.entities.node_table import NO_DEPTH
from graph_crawler.domain.entities.registries import ChangeDetectionStrategyRegistry
from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.value_objects.outcome import Outcome

_MOVERS = 5
_NOT_ASKED = (Outcome.PENDING, Outcome.TOO_DEEP, Outcome.ROBOTS, Outcome.EXCLUDED, Outcome.TRAP)


def diff(old: Graph, new: Graph, *, strategy: str | ChangeFunction | None = None, within: str | None = None) -> Diff:
    """What changed from one crawl to another, and what came of it. The two may be on different hosts.

    By default a page has changed if its text, title, description, canonical link or robots directives have.
    """
    differs = ChangeDetectionStrategyRegistry.require(strategy) if isinstance(strategy, str) else strategy
    was, now = AuditedSite.of(old), AuditedSite.of(new)
    was_shown, is_shown = was.matching(within, or_none=True), now.matching(within, or_none=True)
    if within and not (was_shown.any() or is_shown.any()):
        raise ConfigError(f"no URL of either crawl matches {within!r}: give a part of one, such as '/docs/'")
    edits = PageEdits(was, now, differs)
    match = Matching(was, now, edits)
    losses = Losses(match, now)

    def notes(reasons: dict[int, str]) -> list[PageNote]:
        return sorted(
            (PageNote(was.urls[page], why) for page, why in reasons.items() if was_shown[page]),
            key=lambda note: note.url,
        )

    def shown(url: str) -> bool:
        return bool(is_shown[now.table.ids[url.partition("#")[0] if url not in now.table.ids else url]])

    changed, shared_edits = edits.results()
    for edit in shared_edits:
        edit.urls = list(filter(shown, edit.urls))
    is_new = match.is_fresh & ~match.in_old(was.ended(*_NOT_ASKED)) & (match.in_old(was.is_broken) | (was.gap is None))
    unseen = sorted(now.urls[page] for page in where(match.is_fresh & ~is_new & is_shown))
    is_unlinked = is_new & (now.depths == NO_DEPTH) & ~now.is_listed & (not was.is_whole_folder)
    is_new &= ~is_unlinked
    unlinked = [PageNote(now.urls[page], UNLINKED) for page in where(is_unlinked & is_shown)]
    broken = breakages(match, was, now, losses.causes) + lost_fragments(match, was, now)
    result = Diff(
        notes(losses.removed),
        sorted(
            (move for page, move in match.moves.items() if was_shown[page] or shown(move.new_url)),
            key=lambda move: move.old_url,
        ),
        sorted(now.urls[page] for page in where(is_new & is_shown)),
        [page for page in changed if shown(page.url)],
        [edit for edit in shared_edits if edit.urls],
        *changed_links(match, is_shown),
        [each for each in broken if shown(each.url) or any(map(shown, each.linked_from))],
        notes(losses.cut_off),
        [],
        [],
        notes(losses.unknown) + [PageNote(url, "the old crawl did not get to it") for url in unseen] + unlinked,
        [f"{name}: {site.gap}" for name, site in (("old", was), ("new", now)) if site.gap],
    )
    effects = Counter(note.why for note in result.cut_off) + Counter(
        {each.cause: len(each.linked_from) for each in broken}
    )
    result.removed.sort(key=lambda note: -effects[losses.causes.get(was.table.ids[note.url], "")])
    if not result.gaps:  # else they would only show where each crawl happened to stop
        pages = np.flatnonzero(match.successors != NONE)
        depths, ranks = np.full(now.size, -1), np.zeros(now.size)
        depths[match.successors[pages]] = was.click_depths[pages]
        result.depths = depth_moves(now, depths, now.click_depths, is_shown, _MOVERS)
        if result.kinds() - {"changed"}:
            ranks[match.successors[pages]] = was.ranking().pagerank(was.is_page)[pages]
            del was.clicks  # a million pages' links are worth freeing
            result.ranks = rank_moves(now, ranks, now.ranking().pagerank(now.is_page), is_shown, _MOVERS)
    return result
