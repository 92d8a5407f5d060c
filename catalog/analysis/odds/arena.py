"""Every position that two players can reach between them, as a graph."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from catalog.analysis.players.player import Player, weights_by_side
from catalog.rules.game import Game, Moves
from catalog.rules.positions import Array, Positions, distinct, spans
from catalog.solve.estimate import estimate_size
from catalog.store.tablebases import Tablebases
from catalog.support.errors import LimitError

MAX_CLASSES = 1_500_000
MAX_BOARDS = 250_000

_POSITIONS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Arena:
    """Positions are numbered ring by ring outward from the roots; `moves` are those with a weight.

    Where `merged`, a position stands for its class.
    """

    game: Game
    players: tuple[Player, Player]
    merged: bool
    keys: Array
    rings: list[slice]
    moves: Moves
    weights: Array
    child_keys: Array

    @cached_property
    def positions(self) -> Positions:
        return Positions.from_keys(self.keys, self.game.cells)

    @cached_property
    def results(self) -> Array:
        return self.game.results(self.positions)

    @cached_property
    def child(self) -> Array:
        return self._numbers(self.child_keys)

    def find(self, positions: Positions) -> Array:
        """The number of each position, or -1 if it is not in the arena."""
        return self._numbers(_keys(self.game, positions, self.merged))

    def _numbers(self, keys: Array) -> Array:
        order, ordered = self._sorted
        at = np.searchsorted(ordered, keys).clip(max=len(order) - 1)
        return np.where(ordered[at] == keys, order[at], -1)

    @cached_property
    def _sorted(self) -> tuple[Array, Array]:
        order = np.argsort(self.keys)
        return order, self.keys[order]


def can_merge(players: tuple[Player, Player], ties: str) -> bool:
    return all(player.symmetric and not (player.ties and ties == "first") for player in players)


def check_size(tablebases: Tablebases, game: Game, root: Positions, merged: bool, job: str) -> None:
    """Refuse a job whose arena might pass the limits, before anything is built or played."""
    rules, ply = game.rules, int(root.ply[0])
    if solved := tablebases.find(rules):
        size = sum(t.classes if merged else t.boards for t in solved.tallies if t.ply >= ply)
    else:
        size = int(estimate_size(game).boards / (game.symmetry.order if merged else 1))
    if not rules.pieces:
        size = min(size, 3 ** (rules.cells - ply))
    limit = MAX_CLASSES if merged and not rules.pieces else MAX_BOARDS
    if size > limit:
        raise LimitError(
            f"{job} of {rules.name} could meet some {size:,} {'classes' if merged else 'boards'}, "
            f"and the limit is {limit:,}.\nUse ttt simulate to estimate the odds."
        )


def explore(players: tuple[Player, Player], roots: Positions, merged: bool) -> Arena:
    game = players[0].game
    rings = [np.unique(_keys(game, roots, merged))]
    parts, count, scattered = [], 0, roots.ply.min() < roots.ply.max()
    while len(rings[-1]):
        reached = []
        for span in spans(len(rings[-1]), _POSITIONS_AT_ONCE):
            positions = Positions.from_keys(rings[-1][span], game.cells)
            moves = game.moves(positions)
            weights = weights_by_side(players, positions, moves)
            moves, weights = moves[weights > 0], weights[weights > 0]
            reached.append(_keys(game, game.play(positions, moves), merged))
            parts.append((moves.parent + count + span.start, moves.action, weights, reached[-1]))
        count += len(rings[-1])
        found = distinct(np.concatenate(reached))
        if game.rules.pieces or scattered:
            found = np.setdiff1d(found, np.concatenate(rings), assume_unique=True)
        rings.append(found)
    parent, action, weights, child_keys = map(np.concatenate, zip(*parts, strict=True))
    slices = [slice(*ends) for ends in pairwise(accumulate(map(len, rings[:-1]), initial=0))]
    keys = np.concatenate(rings)
    return Arena(game, players, merged, keys, slices, Moves(parent, action), weights, child_keys)


def _keys(game: Game, positions: Positions, merged: bool) -> Array:
    return game.symmetry.canonical(positions) if merged else game.symmetry.keys(positions)
