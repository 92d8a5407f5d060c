"""Positions as arrays of bitboards, and the integer keys that order them.

Cell c, counted from 0, is bit c of a bitboard:      0 1 2
                                                     3 4 5
                                                     6 7 8
A key is the board in base 3 (empty 0, O 1, X 2, the first cell highest), doubled, plus the turn.
Keys therefore sort as printed boards do, and 32 cells fit a signed 64-bit integer.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Turns and winners share their codes, so `winner == turn` asks whether the mover wins.
FIRST, SECOND, DRAW = 0, 1, 2
UNDECIDED = -1
WINNERS = ("first", "second", "draw")

X, O = 0, 1  # noqa: E741
TOKENS = "XO"

_DIGITS_AT_ONCE = 7


@dataclass(frozen=True)
class Positions:
    """Any number of positions: the bitboards of X and of O, and whose turn it is. All int64."""

    x: Array
    o: Array
    turn: Array

    @classmethod
    def one(cls, x: int, o: int, turn: int) -> Positions:
        return cls(*np.array([[x], [o], [turn]], np.int64))

    @classmethod
    def join(cls, parts: Sequence[Positions]) -> Positions:
        return cls(
            np.concatenate([part.x for part in parts]),
            np.concatenate([part.o for part in parts]),
            np.concatenate([part.turn for part in parts]),
        )

    @classmethod
    def from_keys(cls, keys: Array, cells: int) -> Positions:
        x_of, o_of = _digit_bitboards()
        x, o, rest = np.zeros_like(keys), np.zeros_like(keys), keys >> 1
        steps = -(-cells // _DIGITS_AT_ONCE)
        for _ in range(steps):
            rest, digits = np.divmod(rest, 3**_DIGITS_AT_ONCE)
            x = x << _DIGITS_AT_ONCE | x_of[digits]
            o = o << _DIGITS_AT_ONCE | o_of[digits]
        padding = steps * _DIGITS_AT_ONCE - cells
        return cls(x >> padding, o >> padding, keys & 1)

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, which: Array | slice) -> Positions:
        return Positions(self.x[which], self.o[which], self.turn[which])

    @property
    def ply(self) -> Array:
        return marks_in(self.x | self.o)

    def swapped(self, where: Array | bool = True) -> Positions:
        """The X↔O twins, with the same player to move."""
        change = (self.x ^ self.o) * where
        return Positions(self.x ^ change, self.o ^ change, self.turn)


def marks_in(bitboards: Array) -> Array:
    counts: Array = np.bitwise_count(bitboards).astype(np.int64)
    return counts


def planes_of(bitboards: Array, cells: int) -> Array:
    """A row of 0s and 1s for each bitboard."""
    octets = bitboards.astype("<u4").view(np.uint8).reshape(-1, 4)
    return np.unpackbits(octets, axis=1, count=cells, bitorder="little")


def bitboards_of(planes: Array) -> Array:
    """The inverse of `planes_of`."""
    packed = np.packbits(planes, axis=1, bitorder="little")
    octets = np.zeros((len(planes), 8), np.uint8)
    octets[:, : packed.shape[1]] = packed
    return octets.view("<i8")[:, 0]


def subset_sums(weights: Array) -> Array:
    """For weights along the last axis, the sum that each bitboard picks out of them."""
    sums = np.zeros((*weights.shape[:-1], 1), weights.dtype)
    for bit in range(weights.shape[-1]):
        sums = np.concatenate((sums, sums + weights[..., bit, None]), axis=-1)
    return sums


def distinct(keys: Array) -> Array:
    """The keys in order, once each. On large arrays this is several times faster than np.unique."""
    keys = np.sort(keys)
    once: Array = keys[np.diff(keys, prepend=-1) != 0]
    return once


def spans(count: int, size: int) -> Iterator[slice]:
    """Slices of at most `size` that cover `count` items; one empty slice if there are none."""
    size = max(size, 1)
    return (slice(start, min(start + size, count)) for start in range(0, max(count, 1), size))


@cache
def _digit_bitboards() -> tuple[Array, Array]:
    places = 3 ** np.arange(_DIGITS_AT_ONCE - 1, -1, -1)
    digits = np.arange(3**_DIGITS_AT_ONCE)[:, None] // places % 3
    return bitboards_of(digits == 2), bitboards_of(digits == 1)
