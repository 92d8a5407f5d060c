"""Every move of many positions at once, with its value."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from catalog.query.answers import Odds
from catalog.rules.game import Game, Moves
from catalog.rules.positions import WINNERS, Array, Positions
from catalog.solve.values import NO_PLIES, Values, choices_of, highest, merits, mover_scores
from catalog.store.table import StoredTable

OUTCOMES = ("win", "loss", "draw")


@dataclass(frozen=True)
class Evaluation:
    """Positions and their moves. `children` and `after` have an entry for each move."""

    game: Game
    positions: Positions
    values: Values
    moves: Moves
    children: Positions
    after: Values

    @cached_property
    def mover(self) -> Array:
        turn: Array = self.positions.turn[self.moves.parent]
        return turn

    @cached_property
    def best(self) -> Array:
        """The fastest wins, else all draws, else the slowest losses; or the best for each token."""
        return highest(choices_of(self.game, self.moves), merits(self.game, self.mover, self.after))

    @cached_property
    def safe(self) -> Array:
        """The moves that keep the value, however slowly."""
        return highest(choices_of(self.game, self.moves), mover_scores(self.mover, self.after))

    def ranking(self) -> Array:
        """The moves' indexes, by position and then best first: the one order of every answer."""
        scores = mover_scores(self.mover, self.after)
        standing = np.unique(scores, return_inverse=True)[1] if scores.dtype == object else scores
        # With chance, a move that ends the game is faster than any that does not.
        plies = np.where(self.after.plies == NO_PLIES, 1 << 14, self.after.plies)
        haste = plies * np.sign(scores).astype(np.int64)
        return np.lexsort((haste, -standing, self.moves.parent))


def evaluate(
    solved: StoredTable,
    positions: Positions,
    values: Values | None = None,
    moves: Moves | None = None,
) -> Evaluation:
    """Evaluate reachable positions. Pass their `values` if known, and `moves` for only those."""
    game = solved.game
    if moves is None:
        moves = game.moves(positions, None if values is None else values.results)
    children = game.play(positions, moves)
    if values is None:
        # One probe for both: most of a lookup's time is the fixed cost of a probe.
        both = solved.values(Positions.join((positions, children)))
        values, after = both[: len(positions)], both[len(positions) :]
    else:
        after = solved.values(children)
    return Evaluation(game, positions, values, moves, children, after)


def outcomes(winner: Array, turn: Array) -> Array:
    """Winners as the player to move sees them: indexes into OUTCOMES, or -1 for none."""
    return np.where((winner == 0) | (winner == 1), winner ^ turn, winner)


class Value(NamedTuple):
    winner: str | None
    plies: int | None
    score: Fraction
    odds: Odds


def spelled(game: Game, values: Values) -> list[Value]:
    """Values in the words and types of an answer."""
    columns = [column.tolist() for column in (values.winner, values.plies, values.score)]
    rows = zip(*columns, *values.odds.T.tolist(), strict=True)
    return [_value(game.denominator, *row) for row in rows]


@lru_cache(maxsize=1024)
def _value(denominator: int, winner: int, plies: int, score: int, *odds: float) -> Value:
    return Value(
        WINNERS[winner] if winner >= 0 else None,
        None if plies == NO_PLIES else plies,
        Fraction(score, denominator),
        Odds(*odds),
    )
