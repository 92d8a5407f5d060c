"""Solving a match-up: exactly where marks are only added, and to 1e-12 where play can loop."""

from dataclasses import dataclass
from fractions import Fraction
from math import lcm

import numpy as np

from catalog.analysis.odds.arena import Arena
from catalog.analysis.players.player import BestResponse, first_in_choice
from catalog.query.answers import Odds
from catalog.rules.positions import FIRST, SECOND, UNDECIDED, Array
from catalog.solve.values import choices_of, highest
from catalog.support.errors import LimitError

_SETTLED = 4e-16
_TIED = 1e-12
_MAX_SWEEPS = 200_000


@dataclass(frozen=True)
class Solution:
    """The odds and exact score of each root, and which of the arena's moves get played.

    `ties_matter` is False only if every way of breaking ties gives the same odds.
    """

    odds: list[Odds]
    scores: list[Fraction | None]
    played: Array
    ties_matter: bool


def solve_matchup(arena: Arena, ties: str) -> Solution:
    return _Loop(arena).solve(ties) if arena.game.rules.pieces else _solve_by_ring(arena, ties)


def _solve_by_ring(arena: Arena, ties: str) -> Solution:
    """Backward over whole numbers: each player's wins, over a denominator that grows each ring."""
    game, positions = arena.game, arena.positions
    played, ties_matter = np.ones(len(arena.moves), bool), False
    wins: Array = np.zeros((2, 0), np.int64)
    denominator = 1
    for ring in reversed(arena.rings):
        edges = slice(*np.searchsorted(arena.moves.parent, [ring.start, ring.stop]))
        moves, after = arena.moves[edges], wins[:, arena.child[edges] - ring.stop]
        side, parent = int(positions.turn[ring.start]), moves.parent - ring.start
        choices, kept = choices_of(game, moves) - 2 * ring.start, played[edges]
        if isinstance(arena.players[side], BestResponse):
            kept &= highest(choices, after[side] - after[1 - side])
        if arena.players[side].ties:
            decided, at = (after[0] + after[1])[kept], np.flatnonzero(kept)
            extreme = highest(choices[at], -decided if ties == "drawish" else decided)
            ties_matter |= not extreme.all()
            if ties == "first":
                kept &= first_in_choice(game, moves, kept)
            elif ties != "uniform":
                kept[at] = extreme

        weights, choices, parent = arena.weights[edges][kept], choices[kept], parent[kept]
        totals = np.bincount(choices, weights).astype(np.int64)[choices]
        common = lcm(*np.unique(totals).tolist())
        draw_size = game.draw_size(int(positions.ply[ring.start])) if game.rules.chance else 1
        denominator *= common * (draw_size if len(moves) else 1)
        kind = np.int64 if denominator < 2**62 else object
        shares = common // totals.astype(kind) * weights
        if game.rules.chance:
            shares *= game.token_weights(positions[ring])[parent, choices % 2]
        results = arena.results[ring]
        wins = (
            np.stack((results == FIRST, results == SECOND)).astype(np.int64).astype(kind)
            * denominator
        )
        starts = np.flatnonzero(np.diff(parent, prepend=-1))
        wins[:, parent[starts]] = np.add.reduceat(after[:, kept] * shares, starts, axis=1)
    pairs, whole = wins.T.tolist(), denominator
    exact = all(player.exact for player in arena.players)
    return Solution(
        [
            Odds(first / whole, second / whole, (whole - first - second) / whole)
            for first, second in pairs
        ],
        [Fraction(first - second, whole) if exact else None for first, second in pairs],
        played,
        ties_matter,
    )


class _Loop:
    """Value iteration, always from below, so that endless play counts as the draw that it is."""

    def __init__(self, arena: Arena) -> None:
        self.arena, self.parent, self.child = arena, arena.moves.parent, arena.child
        self.size, self.mover = len(arena.keys), arena.positions.turn[self.parent]
        self.open = arena.results == UNDECIDED
        self.played = np.ones(len(self.parent), bool)

    def solve(self, ties: str) -> Solution:
        arena = self.arena
        breaking = np.array([player.ties for player in arena.players])[self.mover]
        for side, player in enumerate(arena.players):
            if isinstance(player, BestResponse):
                self._respond(side)
        if ties == "first":
            self.played &= ~breaking | first_in_choice(arena.game, arena.moves, self.played)
        elif ties != "uniform":
            decided, sign = ~self.open & (arena.results <= SECOND), 1 if ties == "decisive" else -1
            value = self._settle(decided * float(sign), breaking)
            self._keep_best(value, breaking, decided if sign > 0 else None)
        nobody = np.zeros(len(self.parent), bool)
        first, second = (
            self._settle((arena.results == side) * 1.0, nobody) for side in (FIRST, SECOND)
        )
        chances = np.stack((first, second, 1 - first - second), axis=1)[arena.rings[0]]
        odds = [Odds(*row) for row in chances.clip(0, 1).round(13).tolist()]
        return Solution(odds, [None] * len(odds), self.played, bool(breaking.any()))

    def _respond(self, side: int) -> None:
        """Keep the moves that give this side its best score."""
        own, won = self.mover == side, self.arena.results == side
        # Where it can avoid losing for ever, it is sure of 0. Anywhere else it starts from -1.
        safe = self.arena.results != 1 - side
        while True:
            escapes = self._count(own & safe[self.child]) > 0
            trapped = self._count(~own & ~safe[self.child]) > 0
            still = safe & (
                ~self.open | np.where(self.arena.positions.turn == side, escapes, ~trapped)
            )
            if (still == safe).all():
                break
            safe = still
        self._keep_best(self._settle(won + safe.astype(float) - 1, own), own, won)

    def _count(self, edges: Array) -> Array:
        return np.bincount(self.parent[edges], minlength=self.size)

    def _settle(self, value: Array, choosing: Array) -> Array:
        """Iterate: the best of a position's `choosing` moves, or else the mean of its moves."""
        best, mean = (np.flatnonzero(self.played & which) for which in (choosing, ~choosing))
        weights = self.arena.weights[mean]
        shares = weights / np.bincount(self.parent[mean], weights)[self.parent[mean]]
        starts = np.flatnonzero(np.diff(self.parent[best], prepend=-1))
        mean_parent, mean_child, best_child = self.parent[mean], self.child[mean], self.child[best]
        for _ in range(_MAX_SWEEPS):
            means = np.bincount(mean_parent, shares * value[mean_child], minlength=self.size)
            later = np.where(self.open, means, value)
            later[self.parent[best[starts]]] = np.maximum.reduceat(value[best_child], starts)
            if np.abs(later - value).max() <= _SETTLED:
                return later
            value = later
        raise LimitError("These odds do not settle to 1e-12 in time. Use ttt simulate.")

    def _keep_best(self, value: Array, choosing: Array, goal: Array | None) -> None:
        """Drop the choosing moves that lose value, and those that gain nothing by waiting."""
        self.played &= ~choosing | (value[self.child] >= value[self.parent] - _TIED)
        if goal is None:
            return
        distance, frontier, step = np.where(goal, 0, self.size), goal, 0
        while frontier.any():
            step += 1
            frontier = (self._count(self.played & frontier[self.child]) > 0) & (
                distance == self.size
            )
            distance[frontier] = step
        hopeful = choosing & (value[self.parent] > _TIED) & (distance[self.parent] < self.size)
        self.played &= ~hopeful | (distance[self.child] < distance[self.parent])
