"""Texts that are nearly the same, in linear time: one-permutation MinHash, then banding."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

SIMILAR = 0.85  # the share of phrases in common, the site's template aside

_SLOTS = 128
_SLOTS_IN_BAND = 8
_FEWEST_SLOTS = 24  # filled; a shorter text tells too little
_UNFILLED = 0xFFFF
_TABLE_BITS = 22
_SAMPLE = 200  # texts, from which the template is learnt
_FEWEST_USES = 5  # of a phrase, before it can be template
_BYTES_AT_ONCE = 1 << 18  # stays in the CPU's cache
_PAIRS_AT_ONCE = 20_000
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)

Hashes = NDArray[np.uint64]


def similar_texts(count: int, text: Callable[[int], bytes]) -> Iterator[tuple[int, int, float]]:
    """Each text that resembles an earlier one: its number, the other's, and their likeness."""
    signatures = _signatures(count, text)
    numbers = np.flatnonzero((signatures != _UNFILLED).sum(1) >= _FEWEST_SLOTS)
    bands = signatures.view(np.uint64).reshape(count, _SLOTS // _SLOTS_IN_BAND, 2)
    is_open = np.ones(count, bool)
    for band in range(bands.shape[1]):
        _, firsts, buckets = np.unique(bands[numbers, band] @ _MIXERS, return_index=True, return_inverse=True)
        originals = numbers[firsts[buckets]]  # one comparison each, however large the bucket
        suspects = np.flatnonzero((originals != numbers) & is_open[numbers])
        for start in range(0, len(suspects), _PAIRS_AT_ONCE):
            some = suspects[start : start + _PAIRS_AT_ONCE]
            ours, theirs = signatures[numbers[some]], signatures[originals[some]]
            filled = np.minimum(ours, theirs) != _UNFILLED
            shares = ((ours == theirs) & filled).sum(1) / filled.sum(1)
            found = some[shares >= SIMILAR]
            is_open[numbers[found]] = False
            yield from zip(
                numbers[found].tolist(), originals[found].tolist(), shares[shares >= SIMILAR].tolist(), strict=True
            )


def _signatures(count: int, text: Callable[[int], bytes]) -> NDArray[np.uint16]:
    sample = range(0, count, count // _SAMPLE + 1)
    uses = np.zeros(1 << _TABLE_BITS, np.uint8)
    for number in sample:
        uses[_phrases([text(number)])[0] >> 64 - _TABLE_BITS] += 1  # once a text, as repeated indexes count once
    is_own = uses < max(len(sample) // 4, _FEWEST_USES)
    signatures = np.full(count * _SLOTS, _UNFILLED, np.uint16)
    first, texts, size = 0, list[bytes](), 0
    for number in range(count):
        texts.append(text(number))
        if (size := size + len(texts[-1])) > _BYTES_AT_ONCE or number == count - 1:
            hashes, owners = _phrases(texts)
            own = is_own.take((hashes >> 64 - _TABLE_BITS).view(np.int64))
            hashes = hashes[own]
            slots = (owners[own] + first) * _SLOTS + (hashes >> 57).view(np.int64)
            np.minimum.at(signatures, slots, (hashes >> 32).astype(np.uint16))
            first, texts, size = number + 1, [], 0
    return signatures.reshape(count, _SLOTS)


def _phrases(texts: list[bytes]) -> tuple[Hashes, NDArray[np.intp]]:
    """A hash of the 16 bytes from each word's start, and the text that it is in.

    A letter that begins with one of the bytes E3 to E9 starts a word too, as Chinese and Japanese have no spaces.
    """
    joined = b"".join([b" ", (b" " * 16).join(texts), b" " * 16])
    data = np.frombuffer(joined, np.uint8)
    is_start = (data[:-1] <= ord(" ")) & (data[1:] > ord(" "))
    if not joined.isascii():
        is_start |= data[1:] - np.uint8(0xE3) <= 6
    starts = np.flatnonzero(is_start)
    windows = np.ndarray(len(joined) - 8, np.uint64, joined, 1, (1,))
    hashes = windows[starts] * _MIXERS[0]
    hashes ^= hashes >> 29
    hashes += windows[starts + 8]
    hashes *= _MIXERS[1]
    hashes ^= hashes >> 32
    hashes *= _MIXERS[0]
    ends = starts.searchsorted(np.cumsum([len(text) + 16 for text in texts]))
    return hashes, np.arange(len(texts)).repeat(np.diff(ends, prepend=0))
