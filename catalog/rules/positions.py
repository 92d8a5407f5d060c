"""Positions as arrays of bitboards.

A *bitboard* is a set of cells in one int64. Cell c, counted from 0, is bit c:

    0 1 2        X . .
    3 4 5        . X .      X's bitboard is 2^0 + 2^4
    6 7 8        . . .

On a board of 64 cells the last one is the sign bit, so a bitboard may be negative. The helpers
here allow for that, where `np.bitwise_count`, `int.bit_count` and `1 << cell` do not.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bitboards = Array
"""int64: a set of cells each."""
Keys = Array
"""Whole numbers that identify and order positions; see `keys.py`."""
Mask = Array
"""bool: yes or no for each item."""
Indexes = Array
"""Places in another array."""
Counts = Array
"""int64: how many of something each item has."""
Planes = Array
"""A row for each board, with a 0 or a 1 for each cell."""

# Turns and winners share their codes, so `winner == turn` asks whether the mover wins.
FIRST, SECOND, DRAW = 0, 1, 2
UNDECIDED = -1
WINNERS = ("first", "second", "draw")

X, O = 0, 1  # noqa: E741
TOKENS = "XO"

MAX_CELLS = 64
NO_CELL = MAX_CELLS
"""Stands where a cell could, and is on no board."""

_BIT_OF_CELL = np.array([*(1 << cell for cell in range(MAX_CELLS)), 0], np.uint64).view(np.int64)


@dataclass(frozen=True)
class Positions:
    """Any number of positions: the bitboards of X and of O, and whose turn it is. All int64.

    Where marks vanish, the board does not fix the position, and each has a row in `queue` too:
    the cells of its marks, oldest first, after a NO_CELL for each mark not yet placed.
    """

    x: Bitboards
    o: Bitboards
    turn: Array
    queue: Array | None = None

    @classmethod
    def one(cls, x: int, o: int, turn: int) -> Positions:
        """A single position of a game without ages."""
        columns = np.array([[signed(x)], [signed(o)], [turn]], np.int64)
        return cls(columns[0], columns[1], columns[2])

    @classmethod
    def join(cls, parts: Sequence[Positions]) -> Positions:
        queues = [part.queue for part in parts if part.queue is not None]
        return cls(
            np.concatenate([part.x for part in parts]),
            np.concatenate([part.o for part in parts]),
            np.concatenate([part.turn for part in parts]),
            np.concatenate(queues) if queues else None,
        )

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, which: Indexes | Mask | slice) -> Positions:
        queue = None if self.queue is None else self.queue[which]
        return Positions(self.x[which], self.o[which], self.turn[which], queue)

    def __setitem__(self, which: Indexes | Mask | slice, others: Positions) -> None:
        self.x[which], self.o[which], self.turn[which] = others.x, others.o, others.turn
        if self.queue is not None:
            self.queue[which] = others.queue

    @property
    def ply(self) -> Counts:
        """The number of marks on each board."""
        return marks_in(self.x | self.o)

    def swapped(self, where: Mask | bool = True) -> Positions:
        """The X↔O twins, with the same player to move; only `where` it holds, if that is given."""
        changed = (self.x ^ self.o) * where
        return Positions(self.x ^ changed, self.o ^ changed, self.turn, self.queue)

    def bare(self) -> Positions:
        """The same boards and turns, without ages."""
        return Positions(self.x, self.o, self.turn)


def unsigned(bitboard: int | np.integer[Any]) -> int:
    """A bitboard as a Python integer that is never negative."""
    return int(bitboard) % (1 << MAX_CELLS)


def signed(bits: int | np.integer[Any]) -> int:
    """The inverse of `unsigned`: the same bits as an integer that fits an int64 array."""
    bits = unsigned(bits)
    return bits - (1 << MAX_CELLS) if bits >> (MAX_CELLS - 1) else bits


def bitboard_of(cells: Iterable[int]) -> int:
    return signed(sum(1 << int(cell) for cell in cells))


def cells_of(bitboard: int | np.integer[Any]) -> list[int]:
    bits = unsigned(bitboard)
    return [cell for cell in range(bits.bit_length()) if (bits >> cell) & 1]


def bits_at(cells: Array) -> Bitboards:
    """The bitboard of each single cell; the empty one for NO_CELL."""
    return _BIT_OF_CELL.take(cells)


def marks_in(bitboards: Bitboards) -> Counts:
    """How many cells each bitboard holds."""
    counts: Counts = np.bitwise_count(np.asarray(bitboards, np.int64).view(np.uint64))
    return counts.astype(np.int64)


def planes_of(bitboards: Bitboards, cells: int) -> Planes:
    """A row of 0s and 1s for each bitboard."""
    octets = np.ascontiguousarray(bitboards, "<i8").view(np.uint8).reshape(-1, 8)
    return np.unpackbits(octets, axis=1, count=cells, bitorder="little")


def bitboards_of(planes: Planes) -> Bitboards:
    """The inverse of `planes_of`."""
    # Packing one flat array is several times faster than packing rows, so rows become whole words.
    count, cells = planes.shape
    word = next(bits for bits in (8, 16, 32, 64) if bits >= cells)
    if cells < word:
        padded = np.zeros((count, word), bool)
        padded[:, :cells] = planes
        planes = padded
    return np.packbits(planes.ravel(), bitorder="little").view(f"<u{word // 8}").astype(np.int64)


def subset_sums(weights: Array) -> Array:
    """For weights along the last axis, the sum that each bitboard picks out of them."""
    sums = np.zeros((*weights.shape[:-1], 1), weights.dtype)
    for bit in range(weights.shape[-1]):
        sums = np.concatenate((sums, sums + weights[..., bit, None]), axis=-1)
    return sums


def starts_of_runs(ordered: Keys) -> Mask:
    """Which of these sorted keys differ from the one before, along the last axis."""
    is_new = np.ones(ordered.shape, bool)
    is_new[..., 1:] = ordered[..., 1:] != ordered[..., :-1]
    return is_new


def distinct(keys: Keys) -> Keys:
    """The keys in order, once each. On large arrays this is several times faster than np.unique."""
    ordered = np.sort(keys)
    once: Keys = ordered[starts_of_runs(ordered)]
    return once


def spans(count: int, size: int) -> Iterator[slice]:
    """Slices of at most `size` that cover `count` items; one empty slice if there are none."""
    size = max(size, 1)
    return (slice(start, min(start + size, count)) for start in range(0, max(count, 1), size))
