"""Ranking by vectors, and how it is joined with the ranking by words."""

import numpy as np

from graph_crawler.application.use_cases.search.by_words import Scores
from graph_crawler.domain.dto.page_vectors import Matrix, PageVectors, Span, unit, unpack

_WHOLE_PAGE_SHARE = 1 / 3  # by its best passage alone, a long page that mentions everything would often win
_WORDS_SHARE = 0.3  # a model is weak on names, codes and numbers


def closeness(query: Matrix, vectors: PageVectors) -> tuple[float, Span]:
    """How near a page is to the query, and its nearest passage."""
    rows = unpack(vectors.int8, vectors.dimensions)
    cosines, whole = rows @ query, unit(rows.sum(axis=0)) @ query
    best = int(cosines.argmax())
    return float((1 - _WHOLE_PAGE_SHARE) * cosines[best] + _WHOLE_PAGE_SHARE * whole), vectors.spans[best]


def blend(meaning: Scores, words: Scores) -> Scores:
    """Scores from 0 to 1. `meaning` is NaN for a page without vectors, and its words then stand in for it."""
    has_vectors = ~np.isnan(meaning)
    known = meaning[has_vectors]
    # Each model uses its own narrow band of cosines, so the band is stretched.
    floor = known.min() if known.min() < known.max() else 0.0
    stretched = (meaning - floor) / (known.max() - floor) if known.max() > floor else np.zeros_like(meaning)
    relative = np.where(has_vectors, stretched, words / (words.max() or 1))
    blended: Scores = (1 - _WORDS_SHARE) * relative + _WORDS_SHARE * words
    return blended
