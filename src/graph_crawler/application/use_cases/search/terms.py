"""A typed query as the strings to count in a page. Nothing in it is an operator or a pattern."""

import unicodedata
from itertools import pairwise
from typing import NamedTuple

import regex

from graph_crawler.application.use_cases.search.folding import UNSPACED, fold

_AROUND_A_WORD = regex.compile(r"""^[\p{Pi}"'(¿¡„]+|[\p{Pf}"'“).,;:?!。？！]+$""")
_SYMBOL = regex.compile(r"[^\p{L}\p{N}\p{M}]")
_PAIR_WEIGHT = 0.5


class Term(NamedTuple):
    needle: str
    weight: float = 1.0
    needs: tuple[str, ...] = ()  # earlier needles; where one of them is missing, this one need not be looked for
    is_verbatim: bool = False  # it is looked for in the text as written, and not in the folded one


class Query:
    """Each word counts as a stem and as itself, so the exact form wins and other forms are found, in any language."""

    def __init__(self, text: str) -> None:
        text = unicodedata.normalize("NFC", text)
        words = fold(text).split()
        terms = [term for word in words for term in (_character_pairs(word) if UNSPACED.match(word) else _forms(word))]
        terms += [
            Term(f" {first} {second} ", _PAIR_WEIGHT, (f" {first} ", f" {second} "))
            for first, second in pairwise(words)
            if not UNSPACED.search(first + second)
        ]
        for typed in text.lower().split():  # C++, __init__ and := are more than their letters
            if _SYMBOL.search(core := _AROUND_A_WORD.sub("", typed) or typed) and not UNSPACED.search(core):
                needs = tuple(f" {word} " for word in fold(core).split())
                terms.append(Term(core, needs=needs, is_verbatim=True))
        unique: dict[str, Term] = {}
        for term in terms:
            unique.setdefault(term.needle, term)
        self.terms = list(unique.values())

    def count_in(self, text: str) -> list[int]:
        """How often each term occurs."""
        folded, lowered = fold(text), None
        counts: dict[str, int] = {}
        for needle, _, needs, is_verbatim in self.terms:
            if not all(map(counts.get, needs)):
                counts[needle] = 0
            elif is_verbatim:
                counts[needle] = (lowered := lowered or text.lower()).count(needle)
            else:
                counts[needle] = folded.count(needle)
        return list(counts.values())


def _forms(word: str) -> list[Term]:
    """The stem is the word less what may be an ending. One that starts many other words is common, so counts little."""
    if len(word) < 4 or not word.isalpha():
        return [Term(f" {word} ", 2.0)]
    stem = " " + word[: max(len(word) - 3, 4 if word.isascii() or len(word) > 4 else 3)]
    return [Term(stem), Term(f" {word} ", needs=(stem,))]


def _character_pairs(run: str) -> list[Term]:
    """Without a dictionary, overlapping pairs stand in for words."""
    return [Term(run[start : start + 2]) for start in range(max(len(run) - 1, 1))]
