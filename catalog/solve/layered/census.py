"""The forward pass: every reachable position, and the number of games.

A *layer* is the sorted stored keys of one ply. Where play goes on at the last ply, its layer holds
all that can be reached there. Games are counted by carrying *paths* forward: for each position,
how many games and how many classes of games arrive at it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from catalog.rules.game import Game
from catalog.rules.positions import WINNERS, Array, Keys, distinct, starts_of_runs
from catalog.solve.layered.walk import Walk, expand, repeated_moves
from catalog.support.errors import LimitError

# The two rows of an array of paths.
_GAMES, _CLASSES = 0, 1


@dataclass(frozen=True)
class GameTally:
    """How many complete games have this winner and length."""

    winner: int
    length: int
    games: int
    classes: int


@dataclass(frozen=True)
class Census:
    """The layer of each ply, and the games: None if there are infinitely many."""

    layers: list[Keys]
    games: list[GameTally] | None


def take_census(game: Game, limit: int, report: Callable[[int], None]) -> Census:
    """Walk the whole game, reporting how many positions it has. Raises LimitError past `limit`."""
    layers: list[Keys] = []
    games: list[GameTally] = []
    keys, paths = game.stored_keys(game.start), np.ones((2, 1), np.int64)
    length = 0
    while len(keys):
        if length <= game.last_ply:
            play_stays_here = game.traits.can_loop and length == game.last_ply
            layers.append(_all_reached_from(game, keys, limit) if play_stays_here else keys)
            found = sum(map(len, layers))
            _check_size(game, found, limit)
            report(found)
            if play_stays_here and _never_ends(game, layers[-1]):
                return Census(layers, None)
        results = game.results(game.from_keys(keys))
        for winner in range(len(WINNERS)):
            ended = paths[:, results == winner]
            if ended.size:
                games.append(GameTally(winner, length, *map(int, ended.sum(axis=1))))
        keys, paths = _after_one_move(game, keys, paths)
        length += 1
    return Census(layers, games)


def _check_size(game: Game, size: int, limit: int) -> None:
    if size > limit:
        raise LimitError(
            f"{game.rules.name} has more than {limit:,} classes, too many for the row store.\n"
            "Try a smaller board."
        )


def _after_one_move(game: Game, keys: Keys, paths: Array) -> tuple[Keys, Array]:
    """The keys that one more move leads to, and the paths that reach each."""
    could_overflow = int(paths[_GAMES].sum()) * len(game.cell) >= 2**63
    if could_overflow:
        paths = paths.astype(object)
    parts = []
    for first, positions, moves in expand(game, keys):
        children = game.play(positions, moves)
        classes = game.symmetry.canonical(children)
        arriving = paths[:, first + moves.parent]
        arriving[_CLASSES, repeated_moves(moves.parent, classes)] = 0
        stored = game.stored_keys(children) if game.traits.tokens_interchangeable else classes
        parts.append(_summed_by_key(stored, arriving))
    found, arrivals = zip(*parts, strict=True)
    return _summed_by_key(np.concatenate(found), np.concatenate(arrivals, axis=1))


def _summed_by_key(keys: Keys, paths: Array) -> tuple[Keys, Array]:
    order = np.argsort(keys)
    keys = keys[order]
    starts = np.flatnonzero(starts_of_runs(keys))
    return keys[starts], np.add.reduceat(paths[:, order], starts, axis=1)


def _all_reached_from(game: Game, keys: Keys, limit: int) -> Keys:
    walk = Walk(game, game.from_keys(keys), game.stored_keys)
    while len(walk.frontier):
        walk.step()
        _check_size(game, walk.size, limit)
    return np.sort(np.concatenate(walk.rings))


def _never_ends(game: Game, keys: Keys) -> bool:
    """Whether play can go on for ever: the set of positions in play stops shrinking."""
    while len(later := _children(game, keys)) < len(keys):
        keys = later
    return len(keys) > 0


def _children(game: Game, keys: Keys) -> Keys:
    parts = (game.play(positions, moves) for _, positions, moves in expand(game, keys))
    return distinct(np.concatenate([distinct(game.stored_keys(part)) for part in parts]))
