"""The perfect index of the packed store. It is free of numba, so lookups can use it.

A ply is cut into *blocks*, one for each set of occupied cells up to symmetry, named by the set's
smallest bitboard. Within a block, a *pattern* says which occupied cells are the last mover's:

    X O .      occupied cells  0 1 4 8
    . X .      O moved last    . O . O      pattern 0b1010
    . . O

Patterns are ranked in numeric order. Most boards have a value that the rules give at once, and
only the others are *kept*. Their values lie end to end, so a board's place is the number of kept
boards before it in its *segment*, a run of SEGMENT ranks. That number is worked out, 64 boards to
a word, from *planes*: bit r of plane i says whether the pattern of rank r has bit i.

A value is one byte, for the player to move: p for a loss in p plies, DRAWN for a draw, and
WON - p for a win in p plies. The best move leads to the smallest byte.
"""

from functools import cached_property
from math import comb

import numpy as np

from catalog.rules.game import Game
from catalog.rules.positions import (
    DRAW,
    FIRST,
    Array,
    Positions,
    bitboards_of,
    marks_in,
    planes_of,
    spans,
)
from catalog.solve.values import NO_PLIES, Values

DRAWN, WON = 64, 128
KEPT = 255
SEGMENT = 1024
SEGMENT_BITS = 15

_WORDS = SEGMENT // 64
_ALL = np.uint64(2**64 - 1)


class Ranking:
    """The numbers of `width` bits with `ones` of them set, in order."""

    def __init__(self, width: int, ones: int) -> None:
        self.width, self.size, self.half = width, comb(width, ones), (width + 1) // 2
        low_ones = marks_in(np.arange(1 << self.half))
        self._lows = np.argsort(low_ones, kind="stable")
        sizes = np.bincount(low_ones, minlength=width + 2)
        starts = np.cumsum(sizes) - sizes
        # A rank is the rank at which its high half starts, plus that of its low half.
        self.low_rank = np.argsort(self._lows) - starts[low_ones]
        wanted = (ones - marks_in(np.arange(1 << width - self.half))).clip(-1)
        self.high_rank = np.cumsum(sizes[wanted]) - sizes[wanted]
        self._first_low = starts[wanted] - self.high_rank

    def rank(self, patterns: Array) -> Array:
        low = patterns & (1 << self.half) - 1
        ranks: Array = self.high_rank[patterns >> self.half] + self.low_rank[low]
        return ranks

    def unrank(self, ranks: Array) -> Array:
        high = np.searchsorted(self.high_rank, ranks, side="right") - 1
        patterns: Array = high << self.half | self._lows[self._first_low[high] + ranks]
        return patterns


class PlyIndex:
    """Where the boards of one ply lie."""

    def __init__(self, game: Game, ply: int) -> None:
        self.game, self.ply = game, ply
        self.patterns = Ranking(ply, (ply + 1) // 2)
        self.segments = -(-self.patterns.size // SEGMENT)
        # Filled as needed. An empty cell reads the two last planes: all set, and all clear.
        self._planes = np.zeros((self.segments, ply + 2, _WORDS), np.uint64)
        self._filled = np.zeros(self.segments, bool)

    def planes(self, segments: Array) -> Array:
        """All planes by segment, with at least these segments filled in."""
        missing = np.flatnonzero(np.bincount(segments[~self._filled[segments]]))
        for span in spans(len(missing), 64) if len(missing) else ():
            ranks = missing[span, None] * SEGMENT + np.arange(SEGMENT)
            patterns = self.patterns.unrank(ranks.clip(max=self.patterns.size - 1)).astype(
                np.uint32
            )
            bits = (1 << np.arange(self.ply, dtype=np.uint32))[:, None]
            packed = np.packbits(patterns[:, None, :] & bits != 0, axis=2, bitorder="little")
            self._planes[missing[span], : self.ply] = packed.view("<u8")
            self._planes[missing[span], self.ply] = _ALL
            self._filled[missing[span]] = True
        return self._planes

    def locate(self, positions: Positions) -> tuple[Array, Array]:
        """For kept boards of this ply: the key of each one's segment, and its place there."""
        size = 1_000_000 // (self._line_cells.size * _WORDS + self.game.symmetry.order)
        parts = [self._locate(positions[span]) for span in spans(len(positions), size)]
        keys, places = zip(*parts, strict=True)
        return np.concatenate(keys), np.concatenate(places)

    def boards(self, blocks: Array, ranks: Array) -> Positions:
        """The board of each rank within its set of occupied cells."""
        occupied = planes_of(blocks, self.game.cells).astype(bool)
        marks = np.zeros_like(occupied)
        marks[occupied] = planes_of(self.patterns.unrank(ranks), self.ply).ravel()
        last = bitboards_of(marks)
        turn = np.full(len(blocks), self.ply % 2)
        return Positions(last, blocks ^ last, turn).swapped(self.ply % 2 == FIRST)

    def blocks_of(self, occupied: Array) -> tuple[Array, Array]:
        """The block of each set of occupied cells, and a symmetry that takes the set there."""
        images = planes_of(occupied, self.game.cells) @ self._cell_images
        return images.min(axis=1).astype(np.int64), images.argmin(axis=1)

    @cached_property
    def _cell_images(self) -> Array:
        return np.exp2(self.game.symmetry.permutations.T)

    @cached_property
    def _inverses(self) -> Array:
        return np.argsort(self.game.symmetry.permutations, axis=1)

    @cached_property
    def _line_cells(self) -> Array:
        """Each line's cells, short lines padded by repeats."""
        lines = self.game.rules.winning_sets
        longest = max(map(len, lines))
        return np.array([(line * longest)[:longest] for line in lines])

    def _locate(self, positions: Positions) -> tuple[Array, Array]:
        cells = self.game.cells
        blocks, symmetry = self.blocks_of(positions.x | positions.o)
        last = planes_of(positions.x if self.ply % 2 else positions.o, cells)
        last = np.take_along_axis(last, self._inverses[symmetry], axis=1)
        occupied = planes_of(blocks, cells).astype(bool)
        ranks = self.patterns.rank(bitboards_of(last[occupied].reshape(len(blocks), self.ply)))
        segment, within = np.divmod(ranks, SEGMENT)
        earlier = np.packbits(np.arange(SEGMENT) < within[:, None], axis=1, bitorder="little")
        kept = self._kept(blocks, occupied, segment) & earlier.view("<u8")
        return blocks << SEGMENT_BITS | segment, np.bitwise_count(kept).sum(axis=1, dtype=np.int64)

    def _kept(self, blocks: Array, occupied: Array, segment: Array) -> Array:
        """The kept boards of each segment: `plain_values` again, on planes."""
        gaps = self.game.lines & ~blocks[:, None]
        # Only a full line, or one with a single gap unless lines lose, can settle a value.
        row, line = np.nonzero(np.bitwise_count(gaps) <= (self.game.rules.goal == "line"))
        gap, cells = gaps[row, line], self._line_cells[line].T
        plane = np.where(occupied, occupied.cumsum(axis=1) - 1, self.ply)[row, cells]
        planes, first = self.planes(segment).reshape(-1, _WORDS), segment[row] * (self.ply + 2)
        theirs = np.bitwise_and.reduce(planes.take(first + plane, axis=0))
        mine = ~np.bitwise_or.reduce(planes.take(first + plane + (plane == self.ply), axis=0))
        mine[gap == 0] |= theirs[gap == 0]
        settled = np.zeros((len(blocks), _WORDS), np.uint64)
        _unite(settled, row, mine)

        # Group the threats by board and by the cell threatened, then look for two cells at once.
        order = np.flatnonzero(gap)
        order = order[np.argsort(row[order] << 32 | gap[order])]
        spot = row[order] << 32 | gap[order]
        starts = np.flatnonzero(np.diff(spot, prepend=-1))
        threats, row = np.bitwise_or.reduceat(theirs[order], starts), spot[starts] >> 32
        nth = np.arange(len(row)) - np.searchsorted(row, row)
        once = np.zeros_like(settled)
        for cell in range(nth.max(initial=-1) + 1):
            at = np.flatnonzero(nth == cell)
            settled[row[at]] |= once[row[at]] & threats[at]
            once[row[at]] |= threats[at]
        return ~settled


def _unite(into: Array, rows: Array, words: Array) -> None:
    starts = np.flatnonzero(np.diff(rows, prepend=-1))
    into[rows[starts]] = np.bitwise_or.reduceat(words, starts)


def plain_values(game: Game, positions: Positions) -> Array:
    """The byte of each reachable position that needs no search, and KEPT for the others.

    Those are: a line on the board, and unless lines lose, a win in one or two threats to meet.
    """
    codes = np.full(len(positions), KEPT, np.uint8)
    taken = positions.x | positions.o
    mine = np.where(positions.turn == FIRST, positions.x, positions.o)
    if game.rules.goal == "line":
        codes[np.bitwise_count(game.threats(taken ^ mine, taken)) > 1] = 2
        codes[game.threats(mine, taken) != 0] = WON - 1
    codes[game.has_line(taken ^ mine)] = ended_code(game)
    return codes


def ended_code(game: Game) -> int:
    """The byte of a board on which the last mover made a line."""
    return 0 if game.rules.goal == "line" else WON


def plies_of(codes: Array) -> Array:
    """The distance in each byte, 0 for a draw."""
    plies: Array = np.minimum(codes, WON - codes) & DRAWN - 1
    return plies


def codes_by_plies(game: Game) -> Array:
    """The inverse of `plies_of`, as a table. The last move wins, unless lines lose."""
    plies = np.arange(DRAWN)
    codes = np.where(plies % 2 == (game.rules.goal == "line"), WON - plies, plies)
    return np.where(plies == 0, DRAWN, codes).astype(np.uint8)


def decode_values(game: Game, codes: Array, turn: Array, ply: Array) -> Values:
    codes = codes.astype(np.int16)
    drawn = codes == DRAWN
    winner = np.where(drawn, DRAW, turn ^ (codes < DRAWN))
    plies = np.where(drawn, np.where(ply == game.cells, 0, NO_PLIES), plies_of(codes))
    return Values(winner.astype(np.int8), plies.astype(np.int16))
