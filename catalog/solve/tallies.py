"""Exact counts of positions, fine enough to answer every `count` without reading a position."""

from dataclasses import dataclass

import numpy as np

from catalog.rules.game import Game
from catalog.rules.positions import Array, Positions
from catalog.solve.values import MISSING, NO_PLIES, Values


@dataclass(frozen=True, order=True)
class Tally:
    """The positions that share a ply, a turn, a value, and the value of their X↔O twin.

    `twin_winner` is MISSING where the twin is unreachable or in the same class. Swap classes
    follow from it: two classes merge in a row of a count when both fall in that row.
    """

    ply: int
    turn: int
    winner: int
    plies: int
    boards: int
    classes: int
    twin_winner: int = MISSING
    twin_plies: int = NO_PLIES


def multiplicities(game: Game, positions: Positions) -> tuple[Array, Array]:
    """How many boards and how many classes each stored position stands for."""
    classes = np.ones(len(positions), np.int64)
    if game.traits.tokens_interchangeable:
        canonical = game.symmetry.canonical
        classes += canonical(positions) != canonical(positions.swapped())
    return game.symmetry.orbit_sizes(positions) * classes, classes


def tally_layer(game: Game, ply: int, keys: Array, values: Values) -> list[Tally]:
    """The tallies of one ply, from all of its sorted stored keys and their values."""
    positions = game.from_keys(keys)
    boards, classes = multiplicities(game, positions)
    twin_keys = game.stored_keys(positions.swapped())
    twin = np.searchsorted(keys, twin_keys).clip(max=len(keys) - 1)
    paired = (keys[twin] == twin_keys) & ((twin_keys != keys) | (classes == 2))
    traits = (
        positions.turn,
        values.winner,
        values.plies,
        np.where(paired, values.winner[twin], MISSING),
        np.where(paired, values.plies[twin], NO_PLIES),
    )
    code = np.zeros(len(keys), np.int64)
    for trait in traits:
        code = code * (int(trait.max()) - MISSING + 1) + trait - MISSING
    _, first, kind = np.unique(code, return_index=True, return_inverse=True)
    turn, winner, plies, twin_winner, twin_plies = (trait[first] for trait in traits)
    totals = (np.bincount(kind, counts).astype(np.int64) for counts in (boards, classes))
    rows = np.stack((turn, winner, plies, *totals, twin_winner, twin_plies), axis=1)
    return [Tally(ply, *row) for row in rows.tolist()]
