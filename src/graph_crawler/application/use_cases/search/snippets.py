"""The few lines of a page that best show why it was found."""

import re
from collections.abc import Iterator

import numpy as np

from graph_crawler.application.use_cases.search.by_words import Scores
from graph_crawler.application.use_cases.search.terms import Query

SNIPPET_CHARACTERS = 200
_SENTENCE_END = re.compile(r"\n|(?<=[.!?])\s|(?<=[。！？])")
_BLOCK = 4000
_PROSE_CHARACTERS = 80


def snippet(text: str, query: Query, weights: Scores) -> str:
    """It starts at the sentence with the most of the query. Prose beats a menu entry or heading that repeats it."""

    def worth(piece: str) -> float:
        return float(np.minimum(query.count_in(piece), 1) @ weights)

    # Of a long page, only the blocks with the most of the query are read by the sentence.
    blocks = sorted(_cuts(text, 0, len(text), _BLOCK), key=lambda cut: -worth(text[slice(*cut)]))[:5]
    starts = [start for block in sorted(blocks) for start in _sentences(text, *block)]
    best = max(
        starts,
        key=lambda cut: (worth(text[slice(*cut)]) + 0.01) * min(cut[1] - cut[0] + 20, _PROSE_CHARACTERS + 20),
        default=(0, 0),
    )
    return _shortened(text[best[0] :])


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
