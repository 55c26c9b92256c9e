"""A typed query as the strings to count in a page. Nothing in it is an operator or a pattern."""

import unicodedata
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from graph_crawler.application.use_cases.search.folding import BREAK, UNSPACED, codes_of, fold, words_of

_AROUND_A_WORD = regex.compile(r"""^[\p{Pi}"'(¿¡„]+|[\p{Pf}"'“).,;:?!。？！]+$""")
_SYMBOL = regex.compile(r"[^\p{L}\p{N}\p{M}]")
_SHORT_WORD = regex.compile(r"([a-z]{3})(s|(?<=[osxz])es)?")
_PAIR_WEIGHT = 0.5


class Term(NamedTuple):
    needle: str
    weight: float = 1.0
    is_verbatim: bool = False  # it is looked for in the text as written, and not in the folded one


class Query:
    """Each word counts as a stem and as itself, so the exact form wins and other forms are found, in any language."""

    def __init__(self, text: str) -> None:
        text = unicodedata.normalize("NFC", text)
        words = words_of(text)
        terms = [term for word in words for term in (_character_pairs(word) if UNSPACED.match(word) else _forms(word))]
        terms += [
            Term(f" {first} {second} ", _PAIR_WEIGHT)
            for first, second in pairwise(words)
            if not UNSPACED.search(first + second)
        ]
        for typed in text.lower().split():  # C++, __init__ and := are more than their letters
            if _SYMBOL.search(core := _AROUND_A_WORD.sub("", typed) or typed) and not UNSPACED.search(core):
                terms.append(Term(core, is_verbatim=True))
        self.terms = list(dict.fromkeys(terms))

    def count_in(self, texts: list[str]) -> NDArray[np.uint32]:
        """How often each term occurs, by text and term. The texts are searched as one array."""
        counts = np.zeros((len(texts), len(self.terms)), np.uint32)
        codes = fold(texts)
        breaks = np.flatnonzero(codes == ord(BREAK))
        spaces = np.flatnonzero(codes == ord(" "))
        initials = codes[1:].take(spaces)
        for column, term in enumerate(self.terms):
            if term.is_verbatim:
                counts[:, column] = [text.lower().count(term.needle) for text in texts]
                continue
            needle = codes_of(term.needle)
            found = spaces[initials == needle[1]] if term.needle[0] == " " else np.flatnonzero(codes == needle[0])
            for offset in range(1, len(needle)):  # no needle holds a BREAK, so none runs past the end
                found = found[codes[offset:][found] == needle[offset]]
            counts[:, column] = np.bincount(np.searchsorted(breaks, found), minlength=len(texts))
        return counts


def _forms(word: str) -> list[Term]:
    """The stem is the word less what may be an ending. One that starts many other words is common, so counts little."""
    short = _SHORT_WORD.fullmatch(word)  # it has no stem to share with its plural
    other_number = [Term(f" {short[1]}{ending} ") for ending in ([""] if short[2] else ["s", "es"])] if short else []
    if len(word) < 4 or not word.isalpha():
        return [Term(f" {word} ", 2.0), *other_number]
    stem = " " + word[: max(len(word) - 3, 4 if word.isascii() or len(word) > 4 else 3)]
    return [Term(stem), Term(f" {word} "), *other_number]


def _character_pairs(run: str) -> list[Term]:
    """Without a dictionary, overlapping pairs stand in for words."""
    return [Term(run[start : start + 2]) for start in range(max(len(run) - 1, 1))]
