"""A page in pieces that each stay within one section, and that are cut where it harms least."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from graph_crawler.application.use_cases.content.blocks import FENCE, heading_level, heading_text, split_blocks

_TABLE_HEAD = re.compile(r"\|.*\n\|[ :|-]+\n")
# From the best place for a cut to the worst. A word may be a whole link.
_BREAKS = tuple(
    map(
        re.compile,
        (
            r"(?<=\n)(?=\S)",
            r"(?<=\n)",
            r"(?<=[.!?] )(?![^\[\]]{0,200}\]\()|(?<=[。！？])",
            r"(?<= )(?![^\[\]]{0,200}\]\()",
            r"(?<= )",
        ),
    )
)


class Chunk(NamedTuple):
    headings: list[str]
    text: str


def split_chunks(markdown: str, size: int) -> Iterator[Chunk]:
    """No chunk has more than `size` characters."""
    for path, headings, body in _sections(split_blocks(markdown)):
        lead = "".join(f"{heading}\n\n" for heading in headings)
        # The first piece leaves room for the heading, which is of no use alone.
        room = size - len(lead) if len(lead) * 2 < size else size
        pieces = [piece for heading in headings for piece in _cut(heading, size)]
        for at, block in enumerate(body):
            pieces += _cut(block, size if at else room)
        for text in _pack(pieces, size, "\n\n"):
            yield Chunk(path, text)


def _sections(blocks: list[str]) -> Iterator[tuple[list[str], list[str], list[str]]]:
    """The heading path, the headings that open the section, and its blocks. A heading that only introduces a
    deeper one opens that one's section."""
    path: dict[int, str] = {}
    headings: list[str] = []
    body: list[str] = []
    for block in blocks:
        if level := heading_level(block):
            if body or (headings and level <= max(path)):
                yield list(path.values()), headings, body
                headings, body = [], []
            path = {outer: text for outer, text in path.items() if outer < level} | {level: heading_text(block)}
            headings.append(block)
        elif block != "---":
            body.append(block)
    if headings or body:
        yield list(path.values()), headings, body


def _cut(block: str, size: int) -> list[str]:
    """Each part of a code block is fenced, and each part of a table has its header."""
    if len(block) <= size:
        return [block]
    before = after = ""
    if fence := FENCE.match(block):
        before, after = fence[0], f"\n{fence[1]}"
    elif head := _TABLE_HEAD.match(block):
        before = head[0]
    if len(before + after) * 2 > size:
        before = after = ""
    parts = _split(block.removeprefix(before).removesuffix(after), size - len(before + after))
    return [before + part.strip("\n").rstrip() + after for part in parts if part.strip()]


def _split(text: str, size: int, attempt: int = 0) -> Iterable[str]:
    if len(text) <= size:
        return [text]
    if attempt == len(_BREAKS):
        return (text[start : start + size] for start in range(0, len(text), size))
    return _pack((piece for part in _BREAKS[attempt].split(text) for piece in _split(part, size, attempt + 1)), size)


def _pack(pieces: Iterable[str], size: int, glue: str = "") -> Iterator[str]:
    held: list[str] = []
    length = 0
    for piece in pieces:
        if held and length + len(piece) > size:
            yield glue.join(held)
            held, length = [], 0
        held.append(piece)
        length += len(piece) + len(glue)
    if held:
        yield glue.join(held)
