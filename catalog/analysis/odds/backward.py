"""The exact odds in an arena where each move adds a mark: ring by ring, from the last.

A position's *wins* are the chances that first wins and that second wins, as whole numbers over a
denominator that its ring shares. They are Python's integers once int64 could overflow.
"""

from fractions import Fraction
from math import lcm

import numpy as np

from catalog.analysis.odds.arena import Arena
from catalog.analysis.odds.solution import Solution
from catalog.analysis.players.choosing import first_in_choice
from catalog.analysis.players.player import BestResponse
from catalog.query.answers import Odds
from catalog.rules.game import Moves
from catalog.rules.positions import FIRST, SECOND, Array, Mask
from catalog.solve.values import choices_of, highest

_LARGEST_INT64_DENOMINATOR = 2**62


def solve_backward(arena: Arena, ties: str) -> Solution:
    sweep = _Sweep(arena, ties)
    for ring in reversed(arena.rings):
        sweep.solve_ring(ring)
    whole = sweep.denominator
    is_exact = all(player.is_exact for player in arena.players)
    odds, scores = [], []
    for first, second in sweep.wins.T.tolist():
        odds.append(Odds(first / whole, second / whole, (whole - first - second) / whole))
        scores.append(Fraction(first - second, whole) if is_exact else None)
    return Solution(odds, scores, sweep.played, sweep.ties_matter)


class _Sweep:
    """`wins[side, position]` and `denominator` are those of the ring that was solved last."""

    def __init__(self, arena: Arena, ties: str) -> None:
        self.arena = arena
        self.game = arena.game
        self.ties = ties
        self.wins: Array = np.zeros((2, 0), np.int64)
        self.denominator = 1
        self.played = np.ones(len(arena.moves), bool)
        self.ties_matter = False

    def solve_ring(self, ring: slice) -> None:
        arena = self.arena
        edges = arena.moves_from(ring)
        moves = Moves(arena.moves.parent[edges] - ring.start, arena.moves.action[edges])
        wins_after = self.wins[:, arena.child[edges] - ring.stop]
        played = self._choose(int(arena.positions.turn[ring.start]), moves, wins_after)
        self.played[edges] = played

        moves = moves[played]
        chances = self._chances(ring, moves, arena.weights[edges][played])
        results = arena.results[ring]
        has_won = np.stack((results == FIRST, results == SECOND)).astype(np.int64)
        self.wins = has_won.astype(chances.dtype) * self.denominator
        first_moves = np.flatnonzero(np.diff(moves.parent, prepend=-1))
        sums = np.add.reduceat(wins_after[:, played] * chances, first_moves, axis=1)
        self.wins[:, moves.parent[first_moves]] = sums

    def _choose(self, side: int, moves: Moves, wins_after: Array) -> Mask:
        """The moves that remain once a best response has chosen, and then the tie rule."""
        player = self.arena.players[side]
        choices = choices_of(self.game, moves)
        played = np.ones(len(moves), bool)
        if isinstance(player, BestResponse):
            played = highest(choices, wins_after[side] - wins_after[1 - side])
        if not player.leaves_ties:
            return played

        tied = np.flatnonzero(played)
        decided = wins_after[FIRST, tied] + wins_after[SECOND, tied]
        is_extreme = highest(choices[tied], -decided if self.ties == "drawish" else decided)
        self.ties_matter |= not is_extreme.all()
        if self.ties == "first":
            return first_in_choice(self.game, moves, played)
        if self.ties in ("decisive", "drawish"):
            played[tied] = is_extreme
        return played

    def _chances(self, ring: slice, moves: Moves, weights: Array) -> Array:
        """Each move's chance, over a whole number by which this multiplies the denominator."""
        game = self.game
        choices = choices_of(game, moves)
        totals = np.bincount(choices, weights).astype(np.int64)[choices]
        common_total = lcm(*np.unique(totals).tolist())
        self.denominator *= common_total
        draws_token = game.traits.has_chance and len(moves) > 0
        if draws_token:
            self.denominator *= game.draw_size(int(self.arena.positions[ring].ply[0]))

        number_type = np.int64 if self.denominator < _LARGEST_INT64_DENOMINATOR else object
        chances: Array = (common_total // totals.astype(number_type)) * weights
        if draws_token:
            token_weights = game.token_weights(self.arena.positions[ring])
            chances *= token_weights[moves.parent, game.token[moves.action]]
        return chances
