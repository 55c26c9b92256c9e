"""Text reduced to what a search compares: words without case, accents or punctuation."""

import unicodedata

import numpy as np
import regex
from numpy.typing import NDArray

Codes = NDArray[np.uint32]
BREAK = "\1"  # between the texts that are folded together

# Scripts in which spaces do not divide words, or a word's particles.
UNSPACED = regex.compile(
    r"([\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+)"
)
_FIRST_UNSPACED = 0xE00
# Accents, the optional vowels of Hebrew and Arabic, and what is invisible inside a word.
_IGNORED = regex.compile(
    r"[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670\xad\u200c-\u200f\u2060\ufe00-\ufe0f]"
)
_NOT_IN_A_WORD = regex.compile(r"[^\p{L}\p{N}\p{M}]|\u02bc")  # U+02BC is an apostrophe that counts as a letter
_SYMBOL = regex.compile(r"\p{S}")
_WITHOUT_STROKES = str.maketrans("łøđı", "lodi")

# What each code point folds to, learnt on first sight. 0 if not known yet, or if it is not one character.
_TABLE = np.zeros(0x110000, np.uint32)
_TABLE[ord(BREAK)] = ord(BREAK)


def words_of(text: str) -> list[str]:
    return _text(fold([text])).replace(BREAK, " ").split()


def fold(texts: list[str]) -> Codes:
    """The texts' words as code points. Each word has a space before and after, and each text a BREAK after."""
    folded = _translate("".join(f" {text.replace(BREAK, ' ')} {BREAK}" for text in texts))
    if folded.max(initial=0) >= _FIRST_UNSPACED:
        return codes_of(" ".join(UNSPACED.split(_text(folded))))
    return folded


def codes_of(text: str) -> Codes:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _text(codes: Codes) -> str:
    return str(codes.data, "utf-32-le")


def _translate(text: str) -> Codes:
    """Many times faster than `str.translate`."""
    codes = codes_of(text)
    folded = _TABLE.take(codes)
    if folded.all():
        return folded
    for code in np.unique(codes[folded == 0]).tolist():
        if len(plain := _fold_character(chr(code))) == 1:
            _TABLE[code] = ord(plain)
        else:
            text = text.replace(chr(code), plain)
    return _translate(text)


def _fold_character(character: str) -> str:
    if _SYMBOL.match(character):  # or "Java™" would be the word "javatm"
        return " "
    plain = _IGNORED.sub("", unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold()))
    return _NOT_IN_A_WORD.sub(" ", unicodedata.normalize("NFC", plain)).translate(_WITHOUT_STROKES)
