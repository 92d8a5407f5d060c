"""The backward pass: values by layer, and by retrograde analysis where play can loop."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from catalog.rules.game import Game, Moves
from catalog.rules.positions import DRAW, UNDECIDED, Array, Positions
from catalog.solve.layered.walk import expand
from catalog.solve.values import Values, choices_of, highest, merits


@dataclass(frozen=True)
class SolvedLayer:
    """One ply's stored positions. Each move leads to position `child` of ply `child_ply`."""

    ply: int
    keys: Array
    positions: Positions
    values: Values
    moves: Moves
    child: Array
    child_ply: int


def solve_layers(game: Game, layers: list[Array]) -> Iterator[SolvedLayer]:
    """Solve the layers of a census, the last first, holding two at a time."""
    below = None
    for ply, keys in reversed(list(enumerate(layers))):
        child_ply = min(ply + 1, len(layers) - 1)
        moves, child = _edges(game, keys, layers[child_ply])
        positions = game.from_keys(keys)
        values = Values.of_results(game, game.results(positions))
        if below is None:
            _retrograde(positions.turn, values, moves.parent, child)
        else:
            back_up(game, positions, values, moves, below[child])
        yield SolvedLayer(ply, keys, positions, values, moves, child, child_ply)
        below = values


def back_up(game: Game, positions: Positions, values: Values, moves: Moves, after: Values) -> None:
    """Fill in the values of the open positions, given the value after each of their moves."""
    choices = choices_of(game, moves)
    best = highest(choices, merits(game, positions.turn[moves.parent], after))
    choices, after = choices[best], after[best]
    if values.numerators is None or values.chances is None:
        values[moves.parent[best]] = after.one_ply_earlier()
        return
    size = 2 * len(positions)
    live = values.winner == UNDECIDED
    weights = game.token_weights(positions[live])
    total = weights.sum(axis=1)
    scores: Array = np.zeros(size, game.score_type)
    scores[choices] = after.score
    values.numerators[live] = (scores.reshape(-1, 2)[live] * weights).sum(axis=1) // total
    ties = np.bincount(choices, minlength=size).clip(1)
    for result in range(3):
        mean = np.bincount(choices, after.odds[:, result], minlength=size) / ties
        values.chances[live, result] = (mean.reshape(-1, 2)[live] * weights).sum(axis=1) / total


def _edges(game: Game, keys: Array, child_keys: Array) -> tuple[Moves, Array]:
    parts = [
        (
            (first + moves.parent).astype(np.int32),
            moves.action.astype(np.int16),
            np.searchsorted(child_keys, game.stored_keys(game.play(positions, moves))).astype(
                np.int32
            ),
        )
        for first, positions, moves in expand(game, keys)
    ]
    parent, action, child = map(np.concatenate, zip(*parts, strict=True))
    return Moves(parent, action), child


def _retrograde(turn: Array, values: Values, parent: Array, child: Array) -> None:
    """Spread wins and losses back from the finished positions; what stays open is a draw."""
    winner, plies = values.winner, values.plies
    hopes = np.bincount(parent, minlength=len(turn))
    for distance in count():
        frontier = (plies == distance) & (winner != DRAW)
        if not frontier.any():
            break
        edges = np.flatnonzero(frontier[child])
        edges = edges[winner[parent[edges]] == UNDECIDED]
        before, result = parent[edges], winner[child[edges]]
        winning = result == turn[before]
        np.subtract.at(hopes, before[~winning], 1)
        decided = winning | (hopes[before] == 0)
        winner[before[decided]], plies[before[decided]] = result[decided], distance + 1
    winner[winner == UNDECIDED] = DRAW
