"""The rules for classic tic-tac-toe from Newell and Simon's Human Problem Solving (1972)."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from catalog.analysis.players.player import Player
from catalog.rules.game import Moves
from catalog.rules.geometry import rows_of
from catalog.rules.positions import FIRST, Array, Positions

_LINES = [sum(1 << cell for cell in line) for line in rows_of((3, 3), 3)]
_CENTRE, _CORNERS, _SIDES = {4}, {0, 2, 6, 8}, {1, 3, 5, 7}


class NewellSimon(Player):
    symmetric = ties = True

    def weights(self, positions: Positions, moves: Moves) -> Array:
        allowed = [_first_rule(*marks)[1] for marks in _own_and_other(positions)]
        cells = self.game.cell[moves.action].tolist()
        pairs = zip(moves.parent.tolist(), cells, strict=True)
        return np.array([cell in allowed[parent] for parent, cell in pairs], np.int64)

    def explain(self, position: Positions, action: int) -> str:
        return _first_rule(*next(_own_and_other(position)))[0]


def _own_and_other(positions: Positions) -> Iterator[tuple[int, int]]:
    seen = positions.swapped(positions.turn != FIRST)
    return zip(seen.x.tolist(), seen.o.tolist(), strict=True)


def _empty(own: int, other: int) -> set[int]:
    return {cell for cell in range(9) if not (own | other) >> cell & 1}


def _threats(own: int, other: int) -> set[int]:
    gaps = (line & ~own for line in _LINES if not line & other)
    return {gap.bit_length() - 1 for gap in gaps if gap.bit_count() == 1}


def _forks(own: int, other: int) -> set[int]:
    return {cell for cell in _empty(own, other) if len(_threats(own | 1 << cell, other)) > 1}


def _fork_stoppers(own: int, other: int) -> set[int]:
    forks = _forks(other, own)
    if len(forks) < 2:
        return forks
    removing, harmless = set(), set()
    for cell in _empty(own, other):
        mine = own | 1 << cell
        for reply in _threats(mine, other):
            if not _forks(other, mine):
                removing.add(cell)
            if len(_threats(other | 1 << reply, mine)) < 2:
                harmless.add(cell)
    return removing or harmless


@cache
def _first_rule(own: int, other: int) -> tuple[str, set[int]]:
    empty = _empty(own, other)
    rules = {
        "complete a line": _threats(own, other),
        "block a line": _threats(other, own),
        "fork": _forks(own, other),
        "stop a fork": _fork_stoppers(own, other),
        "take the centre": _CENTRE & empty,
        "take the opposite corner": {cell for cell in _CORNERS & empty if other >> 8 - cell & 1},
        "take a corner": _CORNERS & empty,
        "take a side": _SIDES & empty,
    }
    for number, (rule, cells) in enumerate(rules.items(), 1):
        if cells:
            return f"rule {number}: {rule}", cells
    return "no move", set()
