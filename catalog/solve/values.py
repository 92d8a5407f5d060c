"""The values of positions under best play, and which moves achieve them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from catalog.rules.game import Game, Moves
from catalog.rules.positions import DRAW, UNDECIDED, Array

MISSING = -2
"""The winner of a position that a variant does not hold: it is not reachable."""

NO_PLIES = -1

# Indexed by winner. The two negative codes read the zeros at the end.
_SCORES = np.array([1, -1, 0, 0, 0], np.int64)
_ODDS = np.eye(5, 3)
_LONGER_THAN_ANY_GAME = 1 << 14


@dataclass(frozen=True)
class Values:
    """Values of any number of positions.

    `winner` holds FIRST, SECOND, DRAW, MISSING, or UNDECIDED while chance has a say. `plies` holds
    NO_PLIES where there is no distance. Games of chance alone carry `numerators` and `chances`.
    """

    winner: Array
    plies: Array
    numerators: Array | None = None
    chances: Array | None = None

    @classmethod
    def of_results(cls, game: Game, results: Array) -> Values:
        """The values of finished positions, with room for those of the others."""
        winner = results.astype(np.int8)
        plies = np.where(winner >= 0, 0, NO_PLIES).astype(np.int16)
        if not game.rules.chance:
            return cls(winner, plies)
        numerators: Array = _SCORES[winner].astype(game.score_type) * game.denominator
        return cls(winner, plies, numerators, _ODDS[winner])

    @classmethod
    def missing(cls, game: Game, count: int) -> Values:
        return cls.of_results(game, np.full(count, MISSING))

    def __len__(self) -> int:
        return len(self.winner)

    def __getitem__(self, which: Array | slice) -> Values:
        if self.numerators is None or self.chances is None:
            return Values(self.winner[which], self.plies[which])
        return Values(
            self.winner[which], self.plies[which], self.numerators[which], self.chances[which]
        )

    def __setitem__(self, which: Array | slice, values: Values) -> None:
        self.winner[which], self.plies[which] = values.winner, values.plies
        if self.numerators is not None and self.chances is not None:
            self.numerators[which], self.chances[which] = values.score, values.odds

    @property
    def found(self) -> Array:
        found: Array = self.winner != MISSING
        return found

    @property
    def terminal(self) -> Array:
        terminal: Array = self.plies == 0
        return terminal

    @property
    def results(self) -> Array:
        """What `Game.results` gives for these positions, where they were found."""
        return np.where(self.terminal | ~self.found, self.winner, UNDECIDED)

    @property
    def score(self) -> Array:
        """P(first wins) − P(second wins), as whole numbers over `Game.denominator`."""
        return _SCORES[self.winner] if self.numerators is None else self.numerators

    @property
    def odds(self) -> Array:
        """A row for each position: P(first wins), P(second wins), P(draw)."""
        return _ODDS[self.winner] if self.chances is None else self.chances

    def one_ply_earlier(self) -> Values:
        """The values of the moves that lead to these positions: the move itself is counted."""
        counted = (self.plies != NO_PLIES) & (self.winner != DRAW)
        plies = np.where(counted, self.plies + 1, NO_PLIES).astype(np.int16)
        return Values(self.winner, plies, self.numerators, self.chances)


def choices_of(game: Game, moves: Moves) -> Array:
    """The choice that each move belongs to: 2 × its parent, plus its token if chance draws it."""
    choices: Array = 2 * moves.parent + game.token[moves.action] * game.rules.chance
    return choices


def mover_scores(turn: Array, after: Values) -> Array:
    """The score of each move for the player who makes it, whose turn is given."""
    scores: Array = after.score * (1 - 2 * turn)
    return scores


def merits(game: Game, turn: Array, after: Values) -> Array:
    """Whole numbers that are highest for the best moves: by score, then by speed without chance."""
    scores = mover_scores(turn, after)
    return scores if game.rules.chance else scores * (_LONGER_THAN_ANY_GAME - after.plies)


def highest(choices: Array, merit: Array) -> Array:
    """Which moves have the highest merit within their choice."""
    top = np.zeros(choices.max(initial=0) + 1, merit.dtype)
    top[choices] = merit
    np.maximum.at(top, choices, merit)
    is_top: Array = merit == top[choices]
    return is_top
