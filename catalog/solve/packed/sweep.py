"""The packed solver: a ply at a time from the full board back, in independent units of work."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from catalog.rules.game import Game
from catalog.rules.positions import Array, spans, subset_sums
from catalog.solve.packed import kernels
from catalog.solve.packed.index import SEGMENT, SEGMENT_BITS, PlyIndex, Ranking, decode_values
from catalog.solve.tallies import Tally
from catalog.support.background import in_order

# A unit is over in a fraction of a second, and its output fits in cache.
_BOARDS_PER_UNIT = 1 << 22
_SETS_PER_LISTING = 1 << 20


@dataclass(frozen=True)
class Unit:
    """The result for a range of blocks. `kernels.solve_blocks` describes the arrays."""

    span: slice
    index: Array
    counts: Array
    values: Array
    tallies: Array

    def segments(self, blocks: Array) -> tuple[Array, Array]:
        """The key of every segment that has values, and how many it has."""
        before = (self.index[:, :: SEGMENT // 32] >> np.uint64(32)).astype(np.int64)
        sizes = np.diff(before, axis=1, append=self.counts[:, None])
        block, segment = np.nonzero(sizes)
        return blocks[self.span][block] << SEGMENT_BITS | segment, sizes[block, segment]


class Layer:
    """A ply's kept values in memory, filled unit by unit, for the ply above it to read."""

    def __init__(self, blocks: Array, patterns: Ranking) -> None:
        # An index of the blocks themselves gives a block's number without a search.
        words = np.zeros(blocks.max(initial=0) // 32 + 1, np.uint64)
        np.bitwise_or.at(words, blocks >> 5, (1 << (blocks & 31)).astype(np.uint64))
        self.directory = words | np.cumsum(np.bitwise_count(words)) - np.bitwise_count(
            words
        ) << np.uint64(32)
        self.starts = np.zeros(len(blocks) + 1, np.int64)
        # Only the pages that get written ever take up memory.
        self.index = np.zeros((len(blocks), 2 * -(-patterns.size // 64)), np.uint64)
        self.values = np.empty(len(blocks) * patterns.size + 1, np.uint8)
        self.ranks = patterns.high_rank.astype(np.uint32), patterns.low_rank.astype(np.uint16)
        self.size = 0

    def add(self, unit: Unit) -> None:
        self.starts[1:][unit.span] = self.size + np.cumsum(unit.counts)
        if len(unit.values):
            self.index[unit.span] = unit.index
            self.values[self.size : self.size + len(unit.values)] = unit.values
            self.size += len(unit.values)


class PlySolver:
    """The tables for solving one ply, all of which follow from the rules and the ply."""

    def __init__(self, game: Game, ply: int, threads: int) -> None:
        self.game, self.ply = game, ply
        permutations = game.symmetry.permutations
        bits = np.zeros((len(permutations), 4 * kernels.IMAGE_BITS), np.uint32)
        bits[:, : game.cells] = 1 << permutations
        images = subset_sums(bits.reshape(len(permutations), 4, kernels.IMAGE_BITS))
        lines_win = game.rules.goal == "line"
        self._rules = game.full, game.lines, lines_win, images, np.ascontiguousarray(permutations)

        sets = Ranking(game.cells, ply)

        def listed(span: slice) -> Array:
            first = int(sets.unrank(np.array([span.start]))[0])
            return kernels.list_blocks(images, first, span.stop - span.start)

        self.blocks = np.concatenate(
            [*in_order(listed, spans(sets.size, _SETS_PER_LISTING), threads)]
        )
        index = PlyIndex(game, ply)
        self._patterns = index.patterns
        planes = index.planes(np.arange(index.segments))[:, :ply].transpose(1, 0, 2)
        words = -(-index.patterns.size // 64)
        self._planes = planes.reshape(ply, index.segments * SEGMENT // 64)[:, :words].copy()
        self._listed = np.empty(index.patterns.size, np.uint32)
        for span in spans(index.patterns.size, _SETS_PER_LISTING):
            self._listed[span] = index.patterns.unrank(np.arange(span.start, span.stop))
        self._nothing = Layer(self.blocks[:0], self._patterns)

    def units(self) -> Iterator[slice]:
        return spans(len(self.blocks), _BOARDS_PER_UNIT // max(self._patterns.size, 256))

    def empty_layer(self) -> Layer:
        return Layer(self.blocks, self._patterns)

    def solve(self, span: slice, below: Layer | None, solving: bool = True) -> Unit:
        """One unit of work: a pure function of the rules, the ply, `span` and the child blocks.

        With `solving` off, it gives the index alone, for values that are already stored.
        """
        below = below or self._nothing
        layer = (self._listed, self._planes, *self._nothing.ranks)
        children = (below.directory, below.starts, below.index, below.values, *below.ranks)
        solved = kernels.solve_blocks(self.blocks[span], self._rules, layer, children, solving)
        return Unit(span, *solved)

    def tallies(self, by_value: Array) -> list[Tally]:
        """The ply's tallies from the sum of its units'. Burnside's lemma gives the classes."""
        codes = np.flatnonzero(by_value[0])
        turn, boards = self.ply % 2, by_value[0, codes]
        classes = by_value[:, codes].sum(axis=0) // self.game.symmetry.order
        values = decode_values(self.game, codes, np.array(turn), np.array(self.ply))
        rows = np.stack((values.winner, values.plies, boards, classes), axis=1)
        return sorted(Tally(self.ply, turn, *row) for row in rows.tolist())
