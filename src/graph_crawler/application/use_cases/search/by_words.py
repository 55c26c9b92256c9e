"""Ranking by full text: BM25 in one pass over the pages, which is sooner done than building an index."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from graph_crawler.application.use_cases.search.terms import Query

Scores = NDArray[np.float64]

_SATURATION, _LENGTH_PENALTY = 1.2, 0.75  # BM25's usual k1 and b
_TITLE_SHARE = 0.3
_BLOCK_CHARACTERS = 200_000  # searched at once; more would not fit the CPU's cache


def score_words(query: Query, pages: Iterable[tuple[str, str]]) -> tuple[Scores, Scores]:
    """From titles and texts: each page's share of the highest possible score, and each term's weight."""
    counts, lengths = [], list[int]()
    for fields in _blocks(pages):
        counts.append(query.count_in(fields))
        lengths += map(len, fields)
    sizes = np.array(lengths, np.float64).reshape(-1, 2, 1)  # by page and field
    found = np.concatenate(counts).reshape(len(sizes), 2, len(query.terms))

    holders = found.any(axis=1).sum(axis=0)
    rarity = np.log1p((len(found) - holders + 0.5) / (holders + 0.5))
    weights: Scores = rarity * [term.weight for term in query.terms]
    if not found.any():
        return np.zeros(len(found)), weights
    enough = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * sizes / np.maximum(sizes.mean(axis=0), 1))
    by_field = found / (found + enough) @ weights / weights.sum()
    return by_field @ [_TITLE_SHARE, 1 - _TITLE_SHARE], weights


def _blocks(pages: Iterable[tuple[str, str]]) -> Iterator[list[str]]:
    block, size = list[str](), 0
    for title, text in pages:
        block += title, text
        if (size := size + len(title) + len(text)) > _BLOCK_CHARACTERS:
            yield block
            block, size = [], 0
    yield block
