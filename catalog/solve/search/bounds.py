"""What is proved so far about some positions, and what follows from it for their neighbours.

A player's *distance* is the number of plies in which they can force a win, or NEVER. A *claim* is
one player's distance in one position, numbered 2 × position + player. The search narrows each
claim's bounds until they meet.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from catalog.rules.game import Game
from catalog.rules.positions import DRAW, FIRST, SECOND, Array, Positions, marks_in
from catalog.solve.values import NO_PLIES, UNKNOWN, Values

Indexes = Mask = Array
NEVER = 1000


@dataclass(frozen=True)
class Bounds:
    """Bounds on the claims of some positions. `at_least` and `at_most` have one for each claim."""

    game: Game
    positions: Positions
    plies_left: Array
    at_least: Array
    at_most: Array

    @classmethod
    def of(cls, game: Game, positions: Positions, results: Array) -> Bounds:
        """What the rules alone say. `results` are the positions' own, from `Game.results`."""
        plies_left = np.minimum(game.last_ply - positions.ply, marks_in(np.array([game.full])))
        claims = 2 * len(positions)
        bounds = cls(game, positions, plies_left, np.ones(claims, int), np.full(claims, NEVER))
        bounds.learn(Values.of_results(game, results))
        return bounds

    def __len__(self) -> int:
        return len(self.plies_left)

    def __getitem__(self, span: slice) -> Bounds:
        """A run of the positions. What is proved of it is proved of the whole."""
        claims = slice(2 * span.start, 2 * span.stop)
        at_least, at_most = self.at_least[claims], self.at_most[claims]
        return Bounds(self.game, self.positions[span], self.plies_left[span], at_least, at_most)

    def learn(self, values: Values) -> None:
        """Take in values, exact or partial, of the same positions."""
        drawn = np.flatnonzero(values.winner == DRAW)
        self.at_least[2 * drawn + FIRST] = self.at_least[2 * drawn + SECOND] = NEVER
        won = np.flatnonzero((values.winner == FIRST) | (values.winner == SECOND))
        if len(won):
            claims, plies = 2 * won + values.winner[won], values.plies[won]
            is_exact = plies != NO_PLIES
            bound = NO_PLIES if values.at_most is None else values.at_most[won]
            bound = np.where(bound == NO_PLIES, self.plies_left[won], bound)
            self.wins_within(claims, np.where(is_exact, plies, bound))
            self.at_least[claims[is_exact]] = plies[is_exact]

    def wins_within(self, claims: Indexes, plies: Array) -> None:
        self.at_most[claims] = np.minimum(self.at_most[claims], plies)
        self.at_least[claims ^ 1] = NEVER

    def holds_for(self, claims: Indexes, plies: Array) -> None:
        """Note that these claims' players cannot win within so many plies."""
        position = claims >> 1
        at_least = np.where(plies >= self.plies_left[position], NEVER, plies + 1)
        self.at_least[claims] = np.maximum(self.at_least[claims], at_least)
        if self.game.full_board_result != DRAW:
            # One player wins by filling the board, exactly when the other cannot make a line.
            filler = self.game.full_board_result
            stopped = position[(at_least == NEVER) & (claims & 1 != filler)]
            self.wins_within(2 * stopped + filler, self.plies_left[stopped])
            self.at_least[2 * stopped + filler] = self.at_most[2 * stopped + filler]

    @property
    def winner_is_known(self) -> Mask:
        is_won = (self.at_most[FIRST::2] < NEVER) | (self.at_most[SECOND::2] < NEVER)
        is_drawn = (self.at_least[FIRST::2] == NEVER) & (self.at_least[SECOND::2] == NEVER)
        known: Mask = is_won | is_drawn
        return known

    @property
    def is_exact(self) -> Mask:
        is_settled = self.at_least >= self.at_most
        exact: Mask = is_settled[FIRST::2] & is_settled[SECOND::2]
        return exact

    def values(self) -> Values:
        first, second = self.at_most[FIRST::2], self.at_most[SECOND::2]
        winner = np.where(self.winner_is_known, DRAW, UNKNOWN).astype(np.int8)
        winner[first < NEVER], winner[second < NEVER] = FIRST, SECOND
        distance = np.minimum(first, second)
        is_won, is_exact = distance < NEVER, self.is_exact
        plies = np.where(is_won & is_exact, distance, NO_PLIES).astype(np.int16)
        # As in a table, a finished position is 0 plies from the end even if it is drawn.
        plies[self.plies_left == 0] = 0
        at_most = np.where(is_won & ~is_exact, distance, NO_PLIES).astype(np.int16)
        return Values(winner, plies, at_most=at_most)


@dataclass(frozen=True)
class Family:
    """Positions with their children, in order of `parent`. A position may come without any."""

    parents: Bounds
    children: Bounds
    parent: Indexes

    def __getitem__(self, position: int) -> Family:
        start, stop = np.searchsorted(self.parent, (position, position + 1))
        parent = np.zeros(stop - start, int)
        return Family(self.parents[position : position + 1], self.children[start:stop], parent)

    def pass_down(self) -> None:
        """No move wins faster than the position does, or holds out longer."""
        parents, children = self.parents, self.children
        mover = parents.positions.turn[self.parent]
        above, below = 2 * self.parent + mover, 2 * np.arange(len(children)) + mover
        # A claim that is NEVER stays above every distance when a ply or two is taken off.
        children.holds_for(below, parents.at_least[above] - 2)
        lost = np.flatnonzero(parents.at_most[above ^ 1] < NEVER)
        children.wins_within(below[lost] ^ 1, parents.at_most[above[lost] ^ 1] - 1)

    def pass_up(self) -> None:
        """The mover's distance is that of the fastest move, and the other's that of the slowest."""
        if not len(self.children):
            return
        parents, children = self.parents, self.children
        starts = np.flatnonzero(np.diff(self.parent, prepend=-1))
        mover = parents.positions.turn[self.parent]
        above = (2 * self.parent + mover)[starts]
        below = 2 * np.arange(len(children)) + mover
        for flip, best in ((0, np.minimum), (1, np.maximum)):
            at_least = best.reduceat(children.at_least[below ^ flip], starts)
            at_most = best.reduceat(children.at_most[below ^ flip], starts)
            parents.holds_for(above ^ flip, at_least)
            won = at_most < NEVER
            parents.wins_within(above[won] ^ flip, at_most[won] + 1)
