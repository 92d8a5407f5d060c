"""Reading the row store."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from sqlalchemy import select

from catalog.notation.printing import bitboards_in, print_keys
from catalog.rules.game import Game
from catalog.rules.positions import Array, Positions, spans
from catalog.rules.variant import Rules
from catalog.solve.layered.census import GameTally
from catalog.solve.values import Values
from catalog.store import schema
from catalog.store.database import Database
from catalog.store.table import StoredTable

_JOINED = "stored_positions p JOIN stored_values v ON v.position_id = p.id"
_BOARDS_PER_QUERY = 500
_ROWS_PER_READ = 100_000
_CLASSES_PER_BATCH = 20_000
# Reading a whole ply costs about as much as finding one in this many of its rows by index.
_INDEX_COST = 8
_SMALL_PROBE = 100


def move_codes(game: Game) -> Array:
    """Each action as the edges table writes it."""
    codes: Array = 128 * (game.source + 1) + 2 * (game.cell + 1) + game.token
    return codes


class RowTable(StoredTable):
    storage = "rows"

    def __init__(self, database: Database, build_id: int, rules: Rules) -> None:
        super().__init__(database, build_id, rules)
        chance = ["score", "odds_first", "odds_second", "odds_draw"] * rules.chance
        self._columns = ["board", "turn", "winner", "plies", *chance]
        self.layer = cache(self._read_layer)
        self._asked: Counter[int] = Counter()

    def probe(self, positions: Positions) -> Values:
        keys = self.game.stored_keys(positions)
        if len(keys) <= _SMALL_PROBE:
            return self._find(keys)
        values, plies = Values.missing(self.game, len(keys)), positions.ply
        for ply in np.flatnonzero(np.bincount(plies)).tolist():
            at = np.flatnonzero(plies == ply)
            self._asked[ply] += len(at)
            if self._asked[ply] * _INDEX_COST < len(self.layers.get(ply, ())):
                for span in spans(len(at), _BOARDS_PER_QUERY):
                    values[at[span]] = self._find(keys[at[span]])
            elif ply in self.layers:
                held, held_values = self.layer(ply)
                index = np.searchsorted(held, keys[at]).clip(max=len(held) - 1)
                found = held[index] == keys[at]
                values[at[found]] = held_values[index[found]]
        return values

    def classes(self, ply: int) -> Iterator[Positions]:
        keys = self.layer(ply)[0]
        if self.rules.swap_sound:
            twins = Positions.from_keys(keys, self.game.cells).swapped()
            keys = np.union1d(keys, self.game.symmetry.canonical(twins))
        for span in spans(len(keys), _CLASSES_PER_BATCH):
            yield Positions.from_keys(keys[span], self.game.cells)

    def games(self) -> list[GameTally] | None:
        table = schema.games
        query = select(table.c.winner, table.c.length, table.c.games, table.c.classes)
        rows = self.database.rows(query.where(table.c.variant_id == self.build_id))
        self.check_current()
        return [GameTally(*row) for row in self.integers(rows, "counts of games")] or None

    def _read_layer(self, ply: int) -> tuple[Array, Values]:
        """The stored keys of a ply, in the order of their ids, and their values."""
        ids = self.layers[ply]
        keys, values = np.empty(len(ids), np.int64), Values.missing(self.game, len(ids))
        where = f"FROM {_JOINED} WHERE p.id >= ? AND p.id < ? AND +p.variant_id = ?"
        for span in spans(len(ids), _ROWS_PER_READ):
            arguments = (ids[span].start, ids[span].stop, self.build_id)
            columns: Sequence[Any]
            if self.rules.chance:
                query = f"SELECT {', '.join(self._columns)} {where}"
                columns = list(zip(*self.database.rows(query, arguments), strict=True)) or [[]]
            else:
                # One string for a whole column is several times faster than a tuple for each row.
                query = f"SELECT {', '.join(f'group_concat({c})' for c in self._columns)} {where}"
                boards, *numbers = (text or "" for text in self.database.rows(query, arguments)[0])
                columns = [
                    boards.split(","),
                    *map(self.numbers, numbers),
                ]
            if len(columns[-1]) != len(ids[span]):
                raise self.lost(f"positions of ply {ply} are missing")
            try:
                positions = Positions(
                    *bitboards_in(self.rules, "".join(columns[0])), np.asarray(columns[1], np.int64)
                )
            except (ValueError, TypeError):
                raise self.lost(f"a board of ply {ply} is unreadable") from None
            keys[span], values[span] = self.game.symmetry.keys(positions), self._values(columns)
        return keys, values

    def numbers(self, joined: str | None) -> Array:
        """The integers of a column that `group_concat` joined."""
        try:
            return np.fromstring(joined or "", np.int64, sep=",")
        except ValueError:
            raise self.lost("a number is unreadable") from None

    def _find(self, keys: Array) -> Values:
        boards = print_keys(self.rules, keys)
        rows = self.database.rows(
            f"SELECT {', '.join(self._columns)} FROM {_JOINED} "
            f"WHERE p.variant_id = ? AND p.board IN ({','.join('?' * len(boards))})",
            [self.build_id, *boards],
        )
        by_position = {(row[0], row[1]): row for row in rows}
        matches = [by_position.get(p) for p in zip(boards, (keys & 1).tolist(), strict=True)]
        found = [row for row in matches if row is not None]
        if found and len(found) == len(keys):
            return self._values(list(zip(*found, strict=True)))
        if len(keys):
            self.check_current()
        values = Values.missing(self.game, len(keys))
        if found:
            at = np.array([row is not None for row in matches])
            values[at] = self._values(list(zip(*found, strict=True)))
        return values

    def _values(self, columns: Sequence[Any]) -> Values:
        try:
            winner, plies = np.array(columns[2], np.int8), np.array(columns[3], np.int16)
            if winner.min() < -1 or winner.max() > 2:
                raise ValueError(winner)
            if not self.rules.chance:
                return Values(winner, plies)
            whole = {score: self._numerator(score) for score in set(columns[4])}
            numerators: Array = np.array([whole[s] for s in columns[4]], self.game.score_type)
            return Values(winner, plies, numerators, np.array(columns[5:], np.float64).T)
        except (ValueError, TypeError, AttributeError, ArithmeticError):
            raise self.lost("a value is unreadable") from None

    def _numerator(self, score: str) -> int:
        top, _, bottom = score.partition("/")
        numerator, rest = divmod(int(top) * self.game.denominator, int(bottom or 1))
        if rest:
            raise ValueError(score)
        return numerator
