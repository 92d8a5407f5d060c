"""The rows of a table as reachable positions, a batch at a time: what lookups and grading share."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from catalog.notation.boards import Written
from catalog.notation.printing import bitboards_in
from catalog.notation.tables.table import BoardTable
from catalog.query.reading import hints_of, read_positions, token_options, unreachable
from catalog.query.state import rules_for
from catalog.rules.game import Game, game_of
from catalog.rules.positions import Array, Positions
from catalog.rules.variant import Rules
from catalog.store.tablebases import Tablebases
from catalog.support.errors import CatalogError

NO_TOKEN = -1


@dataclass(frozen=True)
class Hints:
    """The options that apply to every row."""

    first: str | None = None
    turn: str | None = None
    token: int | None = None
    numbering: str | None = "one"


@dataclass(frozen=True)
class PlayedMoves:
    """The legal moves of many games, by game and then in the order of play."""

    member: Array
    """Whose move each is: an index into the arrays of its RowGroup."""
    before: Positions
    action: Array
    stopped: dict[int, CatalogError]
    """By member, the move at which a game broke off: illegal (UnreachableError) or unreadable."""


@dataclass(frozen=True)
class RowGroup:
    """The rows of a batch that share a variant. Each array has an entry for each of them."""

    game: Game
    numbering: str
    rows: Array
    """Where in the batch each row is."""
    positions: Positions
    """Reachable, with the tokens swapped where O `began`. For a game, its last position."""
    began: Array
    token: Array
    """The token drawn, by the option or the row's own column, or NO_TOKEN."""
    played: PlayedMoves | None = None


@dataclass(frozen=True)
class RowBatch:
    """Some thousand rows. Each is in one of the `groups`, or else has its entry in `errors`."""

    cells: Sequence[Sequence[Any]]
    """The user's own cells, under the table's `columns`."""
    groups: list[RowGroup]
    errors: dict[int, CatalogError]


def read_rows(
    tablebases: Tablebases, table: BoardTable, rules: Rules | None, hints: Hints
) -> Iterator[RowBatch]:
    while batch := list(islice(table.rows, 4000)):
        errors: dict[int, CatalogError] = {}
        by_rules: dict[Rules, dict[int, Written]] = defaultdict(dict)
        for row, (_, board) in enumerate(batch):
            if isinstance(board, Written):
                by_rules[rules or rules_for(tablebases, board)][row] = board
            else:
                errors[row] = board
        groups = []
        for own, boards in by_rules.items():
            game, rows = game_of(own), np.array(list(boards))
            options = token_options(own, hints.first, hints.turn)
            said = np.array([hints_of(own, board, *options) for board in boards.values()])
            x, o = bitboards_in(own, "".join(board.marks for board in boards.values()))
            reading = read_positions(game, None, x, o, *said.T)
            for index in np.flatnonzero(reading.fault).tolist():
                errors[int(rows[index])] = unreachable(game, reading, index)
            good = reading.fault == 0
            token = np.full(good.sum(), NO_TOKEN if hints.token is None else hints.token)
            found = rows[good], reading.positions[good], reading.began[good], token
            groups.append(RowGroup(game, hints.numbering or "one", *found))
        cells = [[row.cells.get(name) for name in table.columns] for row in batch]
        yield RowBatch(cells, groups, errors)
