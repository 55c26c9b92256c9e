"""The few lines of a page that best show why it was found."""

import re
from collections.abc import Iterator

import numpy as np

from graph_crawler.application.use_cases.search.by_words import Scores
from graph_crawler.application.use_cases.search.terms import Query

SNIPPET_CHARACTERS = 200
_SENTENCE_END = re.compile(r"\n|(?<=[.!?])\s|(?<=[。！？])")
_PROSE_CHARACTERS = 80
_MOST_BLOCKS, _BLOCK_CHARACTERS = 5, 4000  # of a long page, only the best blocks are read by the sentence


def snippet(text: str, end: int, query: Query, weights: Scores) -> str:
    """From the sentence before `end` that has the most of the query. Prose beats a menu entry that repeats it."""

    def worth(cuts: list[tuple[int, int]]) -> Scores:
        return (query.count_in([text[start:stop] for start, stop in cuts]) > 0) @ weights

    blocks = list(_cuts(text, 0, end, _BLOCK_CHARACTERS))
    best_blocks = sorted(np.argsort(-worth(blocks), kind="stable")[:_MOST_BLOCKS])
    sentences = [cut for block in best_blocks for cut in _sentences(text, *blocks[block])] or [(0, 0)]
    fullness = [20 + min(stop - start, _PROSE_CHARACTERS) for start, stop in sentences]
    return _shortened(text[sentences[np.argmax((worth(sentences) + 0.01) * fullness)][0] :])


def _sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A long one comes in parts, so that a match far into it is still shown."""
    for stop in [*(found.end() for found in _SENTENCE_END.finditer(text, start, end)), end]:
        size = SNIPPET_CHARACTERS if stop - start <= SNIPPET_CHARACTERS else SNIPPET_CHARACTERS * 3 // 4
        yield from (cut for cut in _cuts(text, start, stop, size) if text[slice(*cut)].strip())
        start = stop


def _cuts(text: str, start: int, end: int, size: int) -> Iterator[tuple[int, int]]:
    """Pieces of at most `size`, which end at a line's end or else between words."""
    while start < end:
        stop = min(start + size, end)
        if stop < end:
            stop = text.rfind("\n", start + size // 2, stop) + 1 or text.rfind(" ", start + size // 2, stop) + 1 or stop
        yield start, stop
        start = stop


def _shortened(text: str) -> str:
    line = " ".join(text[: 10 * SNIPPET_CHARACTERS].split())
    if len(line) <= SNIPPET_CHARACTERS:
        return line
    return line[: next(_cuts(line, 0, len(line), SNIPPET_CHARACTERS))[1]].rstrip() + "…"
