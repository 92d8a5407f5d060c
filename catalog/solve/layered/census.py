"""The forward pass: every reachable position, and the number of games."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from catalog.rules.game import Game, Moves
from catalog.rules.positions import WINNERS, Array, Positions, distinct, spans
from catalog.support.errors import LimitError

_MOVES_AT_ONCE = 1 << 21


@dataclass(frozen=True)
class GameTally:
    """How many complete games have this winner and length."""

    winner: int
    length: int
    games: int
    classes: int


@dataclass(frozen=True)
class Census:
    """The sorted stored keys of each ply, and the games: None if there are infinitely many."""

    layers: list[Array]
    games: list[GameTally] | None


def expand(game: Game, keys: Array) -> Iterator[tuple[Moves, Positions]]:
    """The moves of a layer and the positions after them, a bounded number at a time."""
    for span in spans(len(keys), _MOVES_AT_ONCE // len(game.cell)):
        positions = Positions.from_keys(keys[span], game.cells)
        moves = game.moves(positions)
        yield Moves(moves.parent + span.start, moves.action), game.play(positions, moves)


def take_census(game: Game, limit: int, report: Callable[[int], None]) -> Census:
    """Walk the whole game, reporting how many positions it has. Raises LimitError past `limit`."""
    layers: list[Array] = []
    games: list[GameTally] = []
    keys, paths = game.stored_keys(game.start), np.ones((2, 1), np.int64)
    length, endless = 0, False
    while len(keys) and not endless:
        if length <= game.last_ply:
            moving = game.rules.pieces and length == game.last_ply
            layers.append(_closure(game, keys, limit) if moving else keys)
            endless = bool(moving) and _loops(game, layers[-1])
            _check_size(game, sum(map(len, layers)), limit)
            report(sum(map(len, layers)))
        results = game.results(Positions.from_keys(keys, game.cells))
        for winner in range(len(WINNERS)):
            ended = paths[:, results == winner]
            if ended.size:
                games.append(GameTally(winner, length, *map(int, ended.sum(axis=1))))
        keys, paths = _step(game, keys, paths)
        length += 1
    return Census(layers, None if endless else games)


def _check_size(game: Game, size: int, limit: int) -> None:
    if size > limit:
        raise LimitError(
            f"{game.rules.name} has more than {limit:,} classes, too many for the row store.\n"
            "Try a smaller board."
        )


def _step(game: Game, keys: Array, paths: Array) -> tuple[Array, Array]:
    """The next layer, with the number of games and of classes of games that reach each key."""
    if int(paths[0].sum()) * len(game.cell) >= 2**63:
        paths = paths.astype(object)
    parts = []
    for moves, children in expand(game, keys):
        geometric = game.symmetry.canonical(children)
        arriving = paths[:, moves.parent]
        arriving[1, repeated_moves(moves.parent, geometric)] = 0
        stored = game.stored_keys(children) if game.rules.swap_sound else geometric
        parts.append(_gather(stored, arriving))
    found, arrivals = zip(*parts, strict=True)
    return _gather(np.concatenate(found), np.concatenate(arrivals, axis=1))


def repeated_moves(parent: Array, child: Array) -> Array:
    """The moves that lead to the same class as an earlier move of the same parent."""
    repeats = np.zeros(len(parent), bool)
    for gap in range(1, int(np.bincount(parent).max(initial=0))):
        repeats[gap:] |= (child[gap:] == child[:-gap]) & (parent[gap:] == parent[:-gap])
    return repeats


def _gather(keys: Array, paths: Array) -> tuple[Array, Array]:
    order = np.argsort(keys)
    keys = keys[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    return keys[starts], np.add.reduceat(paths[:, order], starts, axis=1)


def _children(game: Game, keys: Array) -> Array:
    parts = [distinct(game.stored_keys(children)) for _, children in expand(game, keys)]
    return distinct(np.concatenate(parts))


def _closure(game: Game, keys: Array, limit: int) -> Array:
    """All that moving pieces can reach from the positions where the last one was placed."""
    frontier = keys
    while len(frontier):
        frontier = np.setdiff1d(_children(game, frontier), keys, assume_unique=True)
        keys = np.sort(np.concatenate((keys, frontier)))
        _check_size(game, len(keys), limit)
    return keys


def _loops(game: Game, keys: Array) -> bool:
    """Whether play can go on for ever: the set of positions in play stops shrinking."""
    while len(later := _children(game, keys)) < len(keys):
        keys = later
    return len(keys) > 0
