"""Ranking by vectors, and how it is joined with the ranking by words."""

from collections.abc import Iterable

import numpy as np

from graph_crawler.application.use_cases.search.by_words import Scores
from graph_crawler.domain.dto.page_vectors import Matrix, unit

_WHOLE_PAGE_SHARE = 1 / 3  # by its best passage alone, a long page that mentions everything would often win
_WORDS_SHARE = 0.3  # a model is weak on names, codes and numbers
_FEW_PAGES = 10  # the average of so few is much their own meaning, so only half of it is taken out


class Nearness:
    """Compares passages with a query, less what all the site's passages share: its subject, menus and language."""

    def __init__(self, query: Matrix, sample: Iterable[Matrix]) -> None:
        total, passages, pages = np.zeros_like(query), 0, 0
        for rows in sample:
            total += rows.sum(axis=0)
            passages, pages = passages + len(rows), pages + 1
        self._shared = total / max(passages, 1) * (pages / (pages + _FEW_PAGES))
        self._query = self._own_part(query)

    def of_page(self, rows: Matrix) -> tuple[float, int]:
        """How near a page is, and which of its passages is the nearest."""
        rows = self._own_part(rows)
        cosines, whole = rows @ self._query, unit(rows.sum(axis=0)) @ self._query
        return float((1 - _WHOLE_PAGE_SHARE) * cosines.max() + _WHOLE_PAGE_SHARE * whole), int(cosines.argmax())

    def _own_part(self, vectors: Matrix) -> Matrix:
        """A vector of zeros means nothing, and stays so."""
        return unit(np.where(vectors.any(axis=-1, keepdims=True), vectors - self._shared, vectors))


def blend(meaning: Scores, words: Scores) -> Scores:
    """Scores from 0 to 1. `meaning` is NaN for a page without vectors, and its words then stand in for it."""
    has_vectors = ~np.isnan(meaning)
    known = meaning[has_vectors]
    # Each model uses its own narrow band of cosines, so the band is stretched.
    floor = known.min() if known.min() < known.max() else 0.0
    stretched = (meaning - floor) / (known.max() - floor) if known.max() > floor else np.zeros_like(meaning)
    relative = np.where(has_vectors, stretched, words / (words.max() or 1))
    is_related = (meaning > 0) | (words > 0)
    return np.where(is_related, (1 - _WORDS_SHARE) * relative + _WORDS_SHARE * words, 0.0)
