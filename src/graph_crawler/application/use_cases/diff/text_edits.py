"""How two texts differ, in linear time, and which edits many pages share."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

_MONTH = (
    r"(?:jan|feb|mar|mär|apr|may|mai|jun|jul|aug|sep|oct|okt|nov|dec|dez)"
    r"(?:uary?|ruary?|ch|z|il|e|y|i|ust|t|tember|ober|ember)?|(?:січ|лют|бер|квіт|трав|черв|лип|серп|вер|жовт|лист|груд)\w*"
)
_DAY = r"\d\d?(?:\.|[snrt][tdh])?"
_DATE = re.compile(
    r"\d{4}[./年-]\d\d?[./月-]\d\d?(?:日|T[\d:.+Z-]+)?|\d\d?[./-]\d\d?[./-]\d{4}|\d\d?/\d\d?/\d\d"
    r"|\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?"
    rf"|(?:{_DAY} )?\b(?:{_MONTH})\b\.?(?: {_DAY}(?!\d))?(?:,? (?:[\d:]{{8}} (?:[a-z]+ )?)?\d{{4}})?(?<=[\dhtd])"
    r"|\b(?:mon|tue|wed|thu|fri|sat|sun)(?:[a-z]{0,3}day)?\b|(?:©|\(c\)|copyright)(?: ?\d{4} ?[-–,]?)+",
    re.IGNORECASE,
)
DATE = ("", "")  # the gist of any edit that only changes a date or time


class Edit(NamedTuple):
    """One line. Either side may be empty."""

    before: str
    after: str

    def gist(self) -> tuple[str, str]:
        """What it replaces, without the words around that."""
        old, new = (re.split("([ /])", line) for line in self)
        if _undated(self.before) == _undated(self.after):
            return DATE
        head = shared_length(old, new)
        tail = shared_length(old[head:][::-1], new[head:][::-1])
        return "".join(old[head : len(old) - tail]), "".join(new[head : len(new) - tail])


def edits(old: bytes, new: bytes) -> list[Edit]:
    """The lines that only one text has. Those that only moved are left out."""
    size = min(len(old), len(new))
    ours, theirs = np.frombuffer(old, np.uint8), np.frombuffer(new, np.uint8)
    head = old.rfind(b"\n", 0, _first(ours[:size] != theirs[:size])) + 1
    tail = _first(ours[::-1][: size - head] != theirs[::-1][: size - head])
    tail = len(old) - end if (end := old.find(b"\n", len(old) - tail)) >= 0 else 0
    before, after = (Counter(text[head : len(text) - tail].split(b"\n")) for text in (old, new))
    gone, come = Counter(_tidy((before - after).elements())), Counter(_tidy((after - before).elements()))
    return list(_paired(list((gone - come).elements()), list((come - gone).elements())))


def _first(differs: np.ndarray) -> int:
    return int(differs.argmax()) if differs.any() else len(differs)


def _tidy(lines: Iterable[bytes]) -> Iterator[str]:
    """A table's padding moves when any cell grows."""
    return filter(None, (" ".join(line.decode(errors="replace").split()) for line in lines))


def _paired(gone: list[str], come: list[str]) -> Iterator[Edit]:
    """Lines that are alike but for their numbers go together, and the rest in order."""
    waiting: dict[str, list[int]] = {}
    for position, line in reversed(list(enumerate(come))):
        waiting.setdefault(_shape(line), []).append(position)
    matches = [alike.pop() if (alike := waiting.get(_shape(line))) else None for line in gone]
    unmatched = [line for line, match in zip(gone, matches, strict=True) if match is None]
    rest = [come[position] for position in sorted(set(range(len(come))).difference(matches))]
    yield from (Edit(*pair) for pair in zip_longest(unmatched, rest, fillvalue=""))
    yield from (Edit(line, come[match]) for line, match in zip(gone, matches, strict=True) if match is not None)


def _undated(line: str) -> str:
    return _DATE.sub("\0", line)


def _shape(line: str) -> str:
    return re.sub(r"\d+", "0", _undated(line))


def shared_length(old: Sequence[str], new: Sequence[str]) -> int:
    return next(
        (at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other), min(len(old), len(new))
    )
