"""Solving a whole game of random tokens, a shard at a time."""

from collections.abc import Sequence

import numpy as np

from catalog.rules.game import Game
from catalog.rules.positions import Array, Bitboards, O, X, planes_of, spans
from catalog.solve.packed.chance.census import tallies_of_ply
from catalog.solve.packed.chance.index import index_of
from catalog.solve.packed.chance.kernels import Lines, Links
from catalog.solve.packed.chance.layers import (
    BOARDS_AT_ONCE,
    BestMoves,
    Layer,
    last_boards,
    mark_lines,
)
from catalog.solve.packed.chance.stakes import stakes_of
from catalog.solve.packed.sections import Sections, Shard
from catalog.solve.packed.shards import COUNTS, Solved
from catalog.solve.tallies import Tally
from catalog.support.background import in_order

_BOARDS_PER_TASK = 1 << 22
_LINKS_PER_TASK = 1 << 19


class ChanceSolver:
    """The PlySolver of random tokens. A solved shard has `blocks`, `worths` and `draws`."""

    def __init__(self, game: Game, sections: Sections, ply: int, with_odds: bool) -> None:
        self._game, self._sections, self._ply, self._with_odds = game, sections, ply, with_odds
        self._index, self._stakes = index_of(game), stakes_of(game)
        self._number_type = self._stakes.number_type(ply)
        self._line_worths = np.array([self._stakes.worths_of_lines(ply)], self._number_type)
        lines = self._index.lines
        self._lines = Lines(
            root=np.zeros(2 * len(lines), np.int64),
            token=np.repeat([X, O], len(lines)),
            cells=np.tile(lines, 2),
        )
        self._regions = self._index.renumbered(np.array(sections.regions))

    def solve(self, shard: Shard, children: Sequence[Solved | None], threads: int) -> Solved:
        blocks = self._index.blocks(self._sections, shard)
        patterns = self._index.patterns(self._ply)
        layer = Layer.blank(len(blocks), patterns, self._number_type, self._with_odds)

        def solve_span(span: slice) -> None:
            if self._ply == self._game.last_ply:
                self._end_games(blocks[span], layer.part(span))
            else:
                self._back_up(blocks[span], children, layer.part(span))

        links_per_block = len(self._index.permutations) * self._index.cells
        size = min(_BOARDS_PER_TASK // patterns, _LINKS_PER_TASK // links_per_block)
        tasks = spans(len(blocks), size)
        list(in_order(solve_span, tasks, threads) if threads > 1 else map(solve_span, tasks))
        return {"blocks": blocks, **layer._asdict(), COUNTS: np.array([len(blocks)])}

    def tallies(self, counts: Array) -> list[Tally]:
        """Who has won a board needs no solving, so the whole game is counted apart."""
        return tallies_of_ply(self._game, self._ply)

    def _end_games(self, blocks: Bitboards, layer: Layer) -> None:
        worths, draws, xs = last_boards([self._stakes], self._ply, layer.worths.shape[1])
        layer.worths[:] = worths[0].astype(self._number_type)[xs]
        if self._with_odds:
            layer.draws[:] = draws[0, xs]
        mark_lines(blocks, self._lines, self._line_worths, layer)

    def _back_up(self, blocks: Bitboards, children: Sequence[Solved | None], layer: Layer) -> None:
        links = self._links(blocks, children)
        child_layers = [Layer(child["worths"], child["draws"]) for child in children if child]
        best_moves = BestMoves(links, child_layers, layer)
        for span in spans(len(blocks), BOARDS_AT_ONCE // layer.worths.shape[1]):
            best_moves.back_up(span)
            mark_lines(blocks[span], self._lines, self._line_worths, layer.part(span))

    def _links(self, blocks: Bitboards, children: Sequence[Solved | None]) -> Links:
        """The moves of the blocks, region by region."""
        index = self._index
        images = index.images(blocks)
        columns, child_layer = [], []
        for region, child in zip(self._regions, children, strict=True):
            if child is None:
                continue
            empty = planes_of(region & ~blocks, index.cells)
            cell = np.nonzero(empty)[1].reshape(len(blocks), -1)
            child_images = images[:, :, None] | (1 << index.permutations)[:, cell]
            symmetry, child_block = child_images.argmin(axis=0), child_images.min(axis=0)
            child_layer += [len(columns)] * cell.shape[1]
            columns.append((cell, symmetry, child_block, child["blocks"].searchsorted(child_block)))
        cell, symmetry, child_block, child_number = (
            np.ascontiguousarray(np.concatenate(parts, axis=1))
            for parts in zip(*columns, strict=True)
        )
        return Links(
            blocks,
            cell,
            symmetry,
            child_block,
            child_number,
            np.array(child_layer),
            index.permutations,
            index.fold,
        )
