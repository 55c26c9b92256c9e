"""Cuts a page's text into the passages that are embedded."""

from graph_crawler.domain.dto.page_vectors import Span

# Bytes follow a model's tokens across languages far better than characters do. This is about 250 tokens.
PASSAGE_BYTES = 1000
_BREAKS = (b"\n\n", b"\n", b". ", "。".encode(), b" ")  # the best first


def split(text: bytes, limit: int | None = None) -> list[Span]:
    """Spans that cover the UTF-8 text, blanks aside. Of more than `limit`, an even sample from the first on."""
    spans, start = [], 0
    while start < len(text):
        end = _end_of_passage(text, start)
        if text[start:end].strip():
            spans.append((start, end))
        start = end
    if limit is None or len(spans) <= limit:
        return spans
    return [spans[number * len(spans) // limit] for number in range(limit)]


def _end_of_passage(text: bytes, start: int) -> int:
    end = start + PASSAGE_BYTES
    if end >= len(text):
        return len(text)
    for mark in _BREAKS:
        if (found := text.rfind(mark, start + PASSAGE_BYTES // 2, end)) >= 0:
            return found + len(mark)
    while text[end] & 0xC0 == 0x80:  # inside a character
        end -= 1
    return end
