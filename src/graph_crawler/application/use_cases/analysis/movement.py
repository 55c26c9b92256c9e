"""How pages' depths and ranks differ between two states of a site."""

import numpy as np
from msgspec import Struct

from graph_crawler.application.use_cases.analysis.link_columns import Flags, Floats, Ints
from graph_crawler.application.use_cases.analysis.ranking import best_first
from graph_crawler.application.use_cases.analysis.site import Site

_NOTABLE = 0.05  # of a page's rank


class DepthMove(Struct, gc=False):
    url: str
    before: int
    after: int


class RankMove(Struct, gc=False):
    url: str
    before: float
    after: float


def depth_moves(site: Site, before: Ints, after: Ints, among: Flags, limit: int | None) -> list[DepthMove]:
    """The largest first. A negative depth is none."""
    moved = best_first(site, np.abs(after - before), among & (before != after) & (before >= 0) & (after >= 0))
    return [DepthMove(site.urls[page], int(before[page]), int(after[page])) for page in moved[:limit]]


def rank_moves(site: Site, before: Floats, after: Floats, among: Flags, limit: int | None) -> list[RankMove]:
    """The largest first, beyond what all pages gain or lose alike when their number changes."""
    both = (before > 0) & (after > 0)
    change = np.abs(after - before * np.median(after[both] / before[both])) if both.any() else after
    moved = best_first(site, change, among & both & (np.minimum(change, np.abs(after - before)) > _NOTABLE * before))
    return [RankMove(site.urls[page], float(before[page]), float(after[page])) for page in moved[:limit]]
