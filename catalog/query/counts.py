"""Counts of positions and of games, from what the build tallied."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from catalog.query.answers import Count, GameCount
from catalog.rules.positions import WINNERS, Array
from catalog.solve.oracle import Table
from catalog.solve.tallies import Tally
from catalog.solve.values import MISSING, NO_PLIES
from catalog.support.errors import InputError, one_of, quoted

COUNT_KEYS = ("ply", "winner", "turn", "terminal", "plies")
GAME_KEYS = ("winner", "length")

_LAST = 1 << 30
"""Stands for a winner or a distance that is null, so that its row sorts last."""


@dataclass(frozen=True)
class Filter:
    """Which positions a count or an export takes in."""

    terminal: bool | None = None
    ply: int | None = None
    winner: int | None = None

    @classmethod
    def of(cls, terminal: bool | None, ply: int | None, winner: str | None) -> "Filter":
        if ply is not None and (not isinstance(ply, int | np.integer) or ply < 0):
            raise InputError(f"--ply is a number of marks, from 0, not {quoted(ply)}.")
        code = None if winner is None else WINNERS.index(one_of("winner", winner, WINNERS))
        return cls(terminal, ply, code)

    def keeps(self, ply: Array | int, winner: Array | int, plies: Array | int) -> Array:
        kept = np.ones(np.shape(winner), bool)
        for wanted, found in ((self.terminal, plies == 0), (self.ply, ply), (self.winner, winner)):
            if wanted is not None:
                kept &= found == wanted
        return kept

    def tallies(self, table: Table) -> list[Tally]:
        return [t for t in table.tallies if self.keeps(t.ply, t.winner, t.plies)]


def group_keys(by: str | Iterable[str] | None, allowed: Sequence[str]) -> tuple[str, ...]:
    """The keys of --by, given as a list, as text with commas, or as a mixture."""
    words = ",".join([by] if isinstance(by, str) else by or ()).split(",")
    return tuple(dict.fromkeys(one_of("--by key", word, allowed) for word in words if word.strip()))


def count_positions(
    table: Table, by: tuple[str, ...], where: Filter, swap: bool = False
) -> list[Count]:
    if swap and table.storage == "packed" and not table.game.traits.has_chance:
        name = table.game.rules.name
        raise InputError(
            f"{name} is packed, and the packed store has no counts of swap classes.\n"
            "Leave out --swap, or build a small enough variant with --storage rows."
        )

    def group(tally: Tally, winner: int, plies: int) -> tuple[int, ...]:
        by_key = {
            "ply": tally.ply,
            "turn": tally.turn,
            "terminal": plies == 0,
            "winner": winner if winner >= 0 else _LAST,
            "plies": _LAST if plies == NO_PLIES else plies,
        }
        return tuple(by_key[key] for key in by)

    # `twinned` counts the classes whose X↔O twin is another class in the same row. Each such pair
    # is one swap class.
    boards: Counter[tuple[int, ...]] = Counter({} if by else {(): 0})
    classes, twinned = boards.copy(), boards.copy()
    for tally in where.tallies(table):
        row = group(tally, tally.winner, tally.plies)
        boards[row] += tally.boards
        classes[row] += tally.classes
        twin = tally.twin_winner, tally.twin_plies
        if twin[0] != MISSING and where.keeps(tally.ply, *twin) and group(tally, *twin) == row:
            twinned[row] += tally.classes
    return [
        Count(
            by=by,
            **_named(by, row),
            boards=boards[row],
            classes=classes[row],
            swap_classes=classes[row] - twinned[row] // 2 if swap else None,
        )
        for row in sorted(boards)
    ]


def count_games(table: Table, by: tuple[str, ...]) -> list[GameCount]:
    tallies = table.games()
    if tallies is None:
        return [GameCount(by=(), games=None, classes=None, infinite=True)]
    games: Counter[tuple[int, ...]] = Counter()
    classes = games.copy()
    for tally in tallies:
        row = tuple(getattr(tally, key) for key in by)
        games[row] += tally.games
        classes[row] += tally.classes
    return [
        GameCount(by=by, **_named(by, row), games=games[row], classes=classes[row])
        for row in sorted(games)
    ]


def _named(by: tuple[str, ...], row: tuple[int, ...]) -> dict[str, Any]:
    return {
        key: None if code == _LAST else WINNERS[code] if key in ("winner", "turn") else code
        for key, code in zip(by, row, strict=True)
    }
