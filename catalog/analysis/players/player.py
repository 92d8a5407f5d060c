"""What a player is, and those that follow from the catalogue's values."""

from abc import ABC, abstractmethod

import numpy as np

from catalog.analysis.answers import Failure
from catalog.query.evaluate import evaluate
from catalog.rules.game import Game, Moves
from catalog.rules.positions import Array, Positions
from catalog.solve.values import choices_of
from catalog.store.table import StoredTable
from catalog.support.errors import InputError

TIES = ("uniform", "first", "decisive", "drawish")


class Player(ABC):
    """A way of choosing moves, for any number of positions at once.

    `symmetric` players treat all orientations alike, and those with `ties` leave the choice among
    their moves to the tie rule. `exact` is cleared once a probability has had to be rounded.
    """

    symmetric = False
    ties = False
    exact = True

    def __init__(self, name: str, game: Game) -> None:
        self.name, self.game = name, game
        self.failures: list[Failure] = []

    @abstractmethod
    def weights(self, positions: Positions, moves: Moves) -> Array:
        """Whole numbers in proportion to each move's chance within its choice.

        `moves` are all legal moves of each choice asked about. Where the player gives no usable
        answer, the weights are all 0 and `failures` gains an entry.
        """

    def explain(self, position: Positions, action: int) -> str | None:
        """Why it made this move, if it can say."""
        return None

    def remember(self) -> None:  # noqa: B027
        """From now on, decide each position once and keep the answer for `check_steady`."""

    def check_steady(self) -> int:
        """Ask everything again, adding a failure where an answer changes. Returns how often."""
        return 0

    def raise_if_failed(self) -> None:
        for failure in self.failures:
            raise InputError(f"{self.name} fails at {failure.position}: {failure.message}")


class RandomPlayer(Player):
    symmetric = True

    def weights(self, positions: Positions, moves: Moves) -> Array:
        return np.ones(len(moves), np.int64)


class BestResponse(RandomPlayer):
    """Tries every move. Solving the match-up keeps those that score best against the opponent."""

    ties = True


class PerfectPlayer(Player):
    """Any best move; or if not in a `hurry`, any that keeps the value."""

    symmetric = ties = True

    def __init__(self, name: str, solved: StoredTable, hurry: bool) -> None:
        super().__init__(name, solved.game)
        self.solved, self._hurry = solved, hurry

    def weights(self, positions: Positions, moves: Moves) -> Array:
        found = evaluate(self.solved, positions, moves=moves)
        if self._hurry:
            return found.best.astype(np.int64)
        # Where play can loop, merely keeping a win might never finish it.
        must_progress = (found.after.winner == found.mover) & bool(self.game.rules.pieces)
        return np.where(must_progress, found.best, found.safe).astype(np.int64)


def is_optimal(player: Player) -> bool:
    return isinstance(player, PerfectPlayer) and player.name == "optimal"


def facing(first: Player, second: Player) -> tuple[Player, Player]:
    """The pair, with `optimal` free to take risks against an opponent who can err."""

    def against(player: Player, opponent: Player) -> Player:
        exploits = is_optimal(player) and not isinstance(opponent, PerfectPlayer)
        return BestResponse(player.name, player.game) if exploits else player

    return against(first, second), against(second, first)


def weights_by_side(players: tuple[Player, Player], positions: Positions, moves: Moves) -> Array:
    """Each move's weight from the player whose turn it is."""
    weights = np.zeros(len(moves), np.int64)
    for side, player in enumerate(players):
        own = np.flatnonzero(positions.turn[moves.parent] == side)
        if len(own):
            weights[own] = player.weights(positions, moves[own])
    return weights


def first_in_choice(game: Game, moves: Moves, kept: Array) -> Array:
    """Of the kept moves, the first of each choice in cell order."""
    at = np.flatnonzero(kept)
    firsts = np.zeros(len(moves), bool)
    firsts[at[np.unique(choices_of(game, moves[at]), return_index=True)[1]]] = True
    return firsts


def draw_tokens(game: Game, positions: Positions, luck: Array) -> Array:
    """The token that each number from 0 to 1 stands for, at the odds of the coin or the bag."""
    weights = game.token_weights(positions)
    tokens: Array = (luck * weights.sum(axis=1) >= weights[:, 0]).astype(np.int64)
    return tokens


def pick(parent: Array, weights: Array, luck: Array) -> Array:
    """One move for each parent from 0 up, drawn by weight with that parent's number from 0 to 1."""
    ends = np.cumsum(weights)
    totals = np.bincount(parent, weights, minlength=len(luck)).astype(np.int64)
    within = np.minimum((luck * totals).astype(np.int64), totals - 1)
    chosen: Array = np.searchsorted(ends, np.cumsum(totals) - totals + within, side="right")
    return chosen
