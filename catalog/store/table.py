"""StoredTable: the narrow reader that everything above the stores uses."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import fields
from functools import cached_property
from typing import Any

from sqlalchemy import select

from catalog.rules.game import game_of
from catalog.rules.positions import DRAW, FIRST, SECOND, UNDECIDED, Positions
from catalog.rules.variant import Rules
from catalog.solve.evaluation import Detail, Evaluation
from catalog.solve.layered.census import GameTally
from catalog.solve.oracle import evaluate_by_values
from catalog.solve.tallies import Tally
from catalog.solve.values import Values
from catalog.store import schema
from catalog.store.database import Database
from catalog.support.errors import StorageError


class StoredTable(ABC):
    """One build of one variant. With own tokens, X is the first player's throughout.

    It answers from that build or raises StorageError; it never reads a later one.
    """

    storage: str

    def __init__(self, database: Database, build_id: int, rules: Rules) -> None:
        self.database = database
        self.build_id = build_id
        self.stamp = database.stamp
        self.rules = rules
        self.game = game_of(rules)

    @abstractmethod
    def probe(self, positions: Positions) -> Values:
        """The values of positions in any orientation; MISSING for the unreachable ones."""

    @abstractmethod
    def classes(self, ply: int) -> Iterator[Positions]:
        """The canonical position of every class at a ply, in batches and in a fixed order."""

    @abstractmethod
    def games(self) -> list[GameTally] | None:
        """The complete games by winner and length, or None if there are infinitely many."""

    def values(self, positions: Positions) -> Values:
        """The values of positions that are known to be reachable."""
        values = self.probe(positions)
        if not values.found.all():
            raise self.lost("a position is missing")
        return values

    def evaluate(self, positions: Positions, detail: Detail = Detail.MOVES) -> Evaluation:
        return evaluate_by_values(self, positions)

    @cached_property
    def tallies(self) -> list[Tally]:
        table = schema.tallies
        columns = (table.c[field.name] for field in fields(Tally))
        rows = self.database.rows(select(*columns).where(table.c.variant_id == self.build_id))
        if not rows:
            raise self.lost("its tallies are missing")
        tallies = [Tally(*row) for row in self.integers(rows, "tallies")]
        if any(t.turn not in (FIRST, SECOND) or not UNDECIDED <= t.winner <= DRAW for t in tallies):
            raise self.lost("its tallies are unreadable")
        return sorted(tallies)

    @cached_property
    def layers(self) -> dict[int, range]:
        """The ids of each ply's rows."""
        table = schema.layers
        query = select(table.c.ply, table.c.first_id, table.c.size)
        rows = self.database.rows(query.where(table.c.variant_id == self.build_id))
        if not rows:
            raise self.lost("its layers are missing")
        return {
            ply: range(first, first + size) for ply, first, size in self.integers(rows, "layers")
        }

    @property
    def boards(self) -> int:
        return sum(tally.boards for tally in self.tallies)

    def integers(self, rows: Iterable[Iterable[Any]], what: str) -> list[list[int]]:
        try:
            return [[int(cell) for cell in row] for row in rows]
        except (ValueError, TypeError, OverflowError):
            raise self.lost(f"its {what} are unreadable") from None

    def check_current(self) -> None:
        """Raise if this build has been dropped or replaced."""
        state = self.database.rows(
            "SELECT state FROM stored_variants WHERE id = ?", [self.build_id]
        )
        if not state or state[0][0] != schema.BUILT:
            raise StorageError(f"{self.rules.name} was dropped or rebuilt while in use. Try again.")

    def lost(self, what: str) -> StorageError:
        """The error for data that should be there and is not."""
        self.check_current()
        name = self.rules.name
        return StorageError(
            f"{name} is damaged in {self.database.path}: {what}.\n"
            f"Build it again: {build_command(self.rules)} --force"
        )


def build_command(rules: Rules) -> str:
    from shlex import quote

    return f"ttt build {quote(rules.name)}"
