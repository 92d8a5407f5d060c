"""Every move of many positions at once, with its value."""

from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from catalog.query.answers import Odds
from catalog.rules.game import Game, Moves
from catalog.rules.positions import WINNERS, Array, Positions
from catalog.solve.evaluation import Evaluation
from catalog.solve.oracle import Oracle, evaluate_by_values
from catalog.solve.values import NO_PLIES, Values
from catalog.support.errors import not_solved

OUTCOMES = ("win", "loss", "draw")


def evaluate(
    oracle: Oracle,
    positions: Positions,
    values: Values | None = None,
    moves: Moves | None = None,
) -> Evaluation:
    """The exact value of reachable positions and of their moves, or NotSolvedError.

    Pass the positions' `values` if they are known, and `moves` to evaluate only those.
    """
    if moves is not None or values is not None:
        return evaluate_by_values(oracle, positions, values, moves)
    evaluation = oracle.evaluate(positions)
    if not evaluation.is_exact:
        raise not_solved(oracle.game.rules.name, "The value of a move")
    return evaluation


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
