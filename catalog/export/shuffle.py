"""Seeded choices that need no memory, and give the same result on every machine and version."""

import re
from collections.abc import Sequence
from fractions import Fraction
from hashlib import sha256
from itertools import accumulate

import numpy as np

from catalog.rules.positions import Array
from catalog.support.errors import InputError, quoted

SPLITS = ("train", "validation", "test")

_ROUNDS = 8


def mixed(numbers: Array) -> Array:
    """The finaliser of SplitMix64: each bit of the input moves every bit of the output."""
    words = numbers.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words ^= words >> np.uint64(shift)
        words *= np.uint64(factor)
    words ^= words >> np.uint64(31)
    return words


def _salt(*parts: object) -> np.uint64:
    return np.uint64(int.from_bytes(sha256(" ".join(map(str, parts)).encode()).digest()[:8]))


def random_words(count: int, seed: int, part: int) -> Array:
    """One part of a seeded stream of 64-bit words."""
    return mixed(mixed(np.arange(count)) ^ _salt("words", seed, part))


def shuffled(numbers: Array, size: int, seed: int) -> Array:
    """Where a seeded shuffle of range(size) sends these numbers.

    A Feistel network permutes the numbers of an even count of bits, and is applied again to any
    result that falls outside the range.
    """
    half = max(((size - 1).bit_length() + 1) // 2, 4)
    shift, low = np.uint64(half), np.uint64((1 << half) - 1)
    salts = [_salt("sample", seed, turn) for turn in range(_ROUNDS)]
    words, outside = numbers.astype(np.uint64), np.arange(len(numbers))
    while len(outside):
        left, right = words[outside] >> shift, words[outside] & low
        for salt in salts:
            left, right = right, left ^ mixed(right ^ salt) & low
        words[outside] = left << shift | right
        outside = outside[words[outside] >= size]
    return words.astype(np.int64)


class Split:
    """Shares of train, validation and test. Two shares mean train and test."""

    def __init__(self, shares: str | Sequence[float], seed: int) -> None:
        text = shares if isinstance(shares, str) else "/".join(map(str, shares))
        parts = re.split("[/,:]", text.replace("%", "").replace(" ", ""))
        readable = all(re.fullmatch(r"[0-9]{1,9}|[0-9]{0,9}\.[0-9]{1,18}", part) for part in parts)
        if not readable or len(parts) not in (2, 3) or sum(map(Fraction, parts)) not in (1, 100):
            raise InputError(
                "--split is two or three shares that add up to 100, as in 80/10/10, "
                f"not {quoted(text)}."
            )
        weights = [*map(Fraction, parts)]
        if len(weights) == 2:
            weights.insert(1, Fraction(0))
        self.text = "/".join(parts)
        self._ends = np.array([int(end / sum(weights) * 2**62) for end in accumulate(weights)])
        self._salt = _salt("split", seed)

    def of(self, families: Array) -> Array:
        """The index into SPLITS of each row. Rows of one family always get the same."""
        draws = (mixed(mixed(families) ^ self._salt) >> np.uint64(2)).astype(np.int64)
        return np.searchsorted(self._ends, draws, side="right")
