"""Moves and endings, written once over arrays of positions."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import permutations
from math import prod

import numpy as np

from catalog.rules.positions import (
    DRAW,
    FIRST,
    SECOND,
    UNDECIDED,
    Array,
    O,
    Positions,
    X,
    marks_in,
    spans,
)
from catalog.rules.symmetry import Symmetry
from catalog.rules.traits import traits_of
from catalog.rules.variant import Rules

PLACED = -1
"""The source of a move that puts a new mark on the board."""

_IN_CACHE = 1 << 16

# UNDECIDED marks a line that counts for nothing.
_LINE_RESULTS = {
    "line": ((FIRST, FIRST), (SECOND, SECOND)),
    "misere": ((SECOND, SECOND), (FIRST, FIRST)),
    "owner": ((FIRST, SECOND), (FIRST, SECOND)),
    "breaker": ((FIRST, UNDECIDED), (FIRST, UNDECIDED)),
}


@dataclass(frozen=True)
class Moves:
    """Moves of many positions: `parent` indexes the positions and `action` the game's actions.

    They come in order of parent, then cell left, cell taken, and X before O.
    """

    parent: Array
    action: Array

    def __len__(self) -> int:
        return len(self.parent)

    def __getitem__(self, which: Array | slice) -> Moves:
        return Moves(self.parent[which], self.action[which])


class Game:
    """A variant's rules, ready to play. With own tokens, X is always the first player's here.

    An action is a move apart from any position. `source`, `cell` and `token` describe each one,
    with cells counted from 0.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.traits = traits_of(rules)
        self.cells = rules.cells
        self.full = (1 << self.cells) - 1
        self.lines = np.array([sum(1 << c for c in line) for line in rules.winning_sets], np.int64)
        self.start = Positions.one(0, 0, FIRST)
        self.line_results = _LINE_RESULTS[rules.goal]
        """`line_results[mover][token]` wins when that mover completes a line of that token."""
        self.full_board_result = SECOND if rules.goal == "breaker" else DRAW
        self.supply = _supply(rules)
        self.last_ply = min(self.cells, sum(self.supply))

        steps = sorted([*rules.slides, *((b, a) for a, b in rules.slides)])
        if rules.pieces and rules.move == "fly":
            steps = list(permutations(range(self.cells), 2))
        steps = [*((PLACED, cell) for cell in range(self.cells)), *steps]
        self._steps = {(step[0], step[1]): number for number, step in enumerate(steps)}
        actions = [(*step, token) for step in steps for token in (X, O)]
        self.source, self.cell, self.token = np.array(actions, np.int64).T
        self._to = 1 << self.cell[::2]
        self._from = np.where(self.source[::2] == PLACED, 0, 1 << self.source[::2].clip(0))
        change = np.repeat(self._to | self._from, 2)
        self._x_change, self._o_change = change * (self.token == X), change * (self.token == O)

    @cached_property
    def symmetry(self) -> Symmetry:
        return Symmetry(self.rules)

    def stored_keys(self, positions: Positions) -> Array:
        """One key for all positions that the rules cannot tell apart."""
        if self.rules.swap_sound:
            return self.symmetry.swap_canonical(positions)
        return self.symmetry.canonical(positions)

    def has_line(self, bitboards: Array) -> Array:
        lines = self.lines[:, None]
        parts = spans(len(bitboards), _IN_CACHE // len(lines))
        return np.concatenate([(bitboards[part] & lines == lines).any(axis=0) for part in parts])

    def threats(self, bitboards: Array, taken: Array) -> Array:
        """The empty cells where one more mark would give these marks a line."""
        found = []
        for part in spans(len(bitboards), _IN_CACHE // len(self.lines)):
            gaps = self.lines[:, None] & ~bitboards[part]
            found.append(np.bitwise_or.reduce(gaps * (np.bitwise_count(gaps) == 1), axis=0))
        cells: Array = np.concatenate(found) & ~taken
        return cells

    def results(self, positions: Positions) -> Array:
        """The winner of each finished position, and UNDECIDED where play goes on."""
        goal, turn = self.rules.goal, positions.turn
        x_line = self.has_line(positions.x)
        results = np.full(len(positions), UNDECIDED, np.int8)
        if self.rules.pieces:
            placed = np.flatnonzero(positions.ply == self.last_ply)
            stuck = placed[~self._open_steps(positions[placed]).any(axis=1)]
            results[stuck] = 1 - turn[stuck]
        else:
            results[positions.ply == self.last_ply] = SECOND if goal == "breaker" else DRAW
        if goal in ("line", "misere"):
            over = x_line | self.has_line(positions.o)
            results[over] = turn[over] ^ (goal == "line")
        else:
            if goal == "owner":
                results[self.has_line(positions.o)] = SECOND
            results[x_line] = FIRST
        return results

    def moves(self, positions: Positions, results: Array | None = None) -> Moves:
        """Every legal move. Pass the positions' `results` if they are already known."""
        if results is None:
            results = self.results(positions)
        live = np.flatnonzero(results == UNDECIDED)
        positions = positions[live]
        row, step = np.nonzero(self._open_steps(positions))
        if self.rules.owned:
            return Moves(live[row], 2 * step + positions.turn[row])
        pair, token = np.nonzero(self.token_weights(positions)[row])
        return Moves(live[row[pair]], 2 * step[pair] + token)

    def play(self, positions: Positions, moves: Moves) -> Positions:
        """The position after each move."""
        return Positions(
            positions.x[moves.parent] ^ self._x_change[moves.action],
            positions.o[moves.parent] ^ self._o_change[moves.action],
            positions.turn[moves.parent] ^ 1,
        )

    def actions_like(self, source: int, cell: int, token: int | None) -> list[int]:
        """The actions from one cell to another: of this token, or of both if it is None."""
        step = self._steps.get((source, cell))
        return [] if step is None else [2 * step + t for t in (X, O) if token in (None, t)]

    def last_moves(self, position: Positions) -> tuple[Array, Positions]:
        """The actions that lead to one position, and where each starts, reachable or not."""
        every = Moves(np.zeros_like(self.cell), np.arange(len(self.cell)))
        before = self.play(position, every)
        undone = np.flatnonzero(
            (before.x & before.o == 0)
            & ((before.x | before.o) >> self.cell & 1 == 0)
            & (before.ply == position.ply - (self.source == PLACED))
        )
        moves = self.moves(before[undone])
        actions = moves.action[moves.action == undone[moves.parent]]
        return actions, before[actions]

    def token_weights(self, positions: Positions) -> Array:
        """Whole numbers in proportion to the chances of drawing X and O; 0 if one is not to be had.

        Without chance, every token that the mover may use weighs 1.
        """
        if self.rules.owned:
            return np.stack((1 - positions.turn, positions.turn), axis=1)
        if self.rules.tokens == "bag":
            used = np.stack((marks_in(positions.x), marks_in(positions.o)), axis=1)
            left: Array = np.array(self.supply) - used
            return left
        bias = self.rules.coin_bias
        weights = (bias.numerator, bias.denominator - bias.numerator)
        if self.rules.tokens == "shared":
            weights = (1, 0)
        return np.full((len(positions), 2), weights, np.int64)

    def most_moves(self, ply: int) -> int:
        """No position of this ply has more moves."""
        if self.rules.pieces and ply == self.last_ply:
            return min(self.rules.pieces * (self.cells - ply), len(self.cell) // 2 - self.cells)
        cells = self.cells - ply
        if self.rules.gravity and self.rules.sides:
            cells = min(cells, self.rules.sides[1])
        return cells * (1 if self.rules.tokens in ("own", "shared") else 2)

    def draw_size(self, ply: int) -> int:
        """The sum of the token weights at a ply of a game of chance."""
        if self.rules.tokens == "bag":
            return sum(self.supply) - ply
        return self.rules.coin_bias.denominator

    @cached_property
    def denominator(self) -> int:
        """Every exact score under best play is a whole number over this."""
        return prod(map(self.draw_size, range(self.last_ply))) if self.rules.chance else 1

    @cached_property
    def score_type(self) -> type:
        """int64 where no sum of weighted scores can wrap, else Python's integers."""
        return np.int64 if self.denominator * self.draw_size(0) < 2**62 else object

    def playable_cells(self, taken: Array) -> Array:
        """The cells where a new mark may go."""
        empty: Array = self.full & ~taken
        if self.rules.gravity and self.rules.sides:
            empty &= ~(empty >> self.rules.sides[1])
        return empty

    def _open_steps(self, positions: Positions) -> Array:
        """Which pairs of cell left and cell taken are open in each position."""
        is_open: Array = self.playable_cells(positions.x | positions.o)[:, None] & self._to != 0
        if self.rules.pieces:
            own = np.where(positions.turn == FIRST, positions.x, positions.o)
            placing = (positions.ply < self.last_ply)[:, None]
            is_open &= np.where(placing, self._from == 0, own[:, None] & self._from != 0)
        return is_open


def _supply(rules: Rules) -> tuple[int, int]:
    """How many Xs and Os there are to place."""
    if rules.pieces:
        return rules.pieces, rules.pieces
    if rules.tokens == "bag":
        return rules.bag_contents
    if rules.tokens == "shared" or rules.p == 1:
        return rules.cells, 0
    return 0 if rules.p == 0 else rules.cells, rules.cells


@lru_cache(maxsize=32)
def game_of(rules: Rules) -> Game:
    return Game(rules)
