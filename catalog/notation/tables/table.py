"""A file of boards or of games, opened: what it was found to hold, and its rows in batches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from catalog.notation.boards import Written
from catalog.notation.options import NO_OPTIONS, InputOptions
from catalog.notation.tables.formats.records import BadRow, ObjectRow, Row
from catalog.notation.tables.formats.sources import Source
from catalog.notation.tables.games import games_in
from catalog.notation.tables.many import UNSAID, ManyBoards, read_many
from catalog.notation.tables.plan import Plan, plan_for
from catalog.notation.titles import variant_named
from catalog.rules.positions import TOKENS, Array, Indexes
from catalog.rules.variant import Rules
from catalog.support.errors import InputError, quoted

MAX_VARIANTS = 100


class TableRow(NamedTuple):
    """The user's own cells by column, and the board in them or why there is none."""

    cells: dict[str, Any]
    board: Written | InputError


@dataclass(frozen=True)
class Part:
    """The rows of a batch that name one variant, or none, with their boards or their games."""

    rules: Rules | None
    rows: Indexes
    boards: ManyBoards | None
    games: list[Any] | None


@dataclass(frozen=True)
class Batch:
    """Some thousand rows. `turn`, `first` and `token` are what their columns say, or UNSAID."""

    cells: list[Row]
    parts: list[Part]
    errors: dict[int, InputError]
    """The rows that are faulty whatever their board; they may be in a part all the same."""
    turn: Array
    first: Array
    token: Array


class BoardTable:
    """`titles` are the headings as written, and `columns` the same made distinct."""

    def __init__(self, plan: Plan, rules: Rules | None) -> None:
        self._plan, self._rules = plan, rules or plan.named_rules
        self._variants: set[Rules] = set()
        self.titles, self.columns, self.notes = plan.titles, plan.columns, plan.notes
        self.board_columns = [plan.columns[at] for at in plan.where.at] if plan.columns else []
        self.titled_columns = plan.titled_columns
        self.usual_rules = plan.usual_rules
        self.coding_notes = plan.coding_notes
        self.holds_games = plan.how is None
        self.games_count_from_zero = plan.games_count_from_zero

    def batches(self) -> Iterator[Batch]:
        """Read the file, once, and close it."""
        try:
            yield from map(self._batch, self._plan.batches())
        finally:
            if self._plan.file:
                self._plan.file.close()

    def fraction_read(self) -> float:
        return self._plan.file.fraction_read() if self._plan.file else 0.0

    @property
    def rows(self) -> Iterator[TableRow]:
        """The same one by one, for a small table of boards."""
        if self.holds_games:
            raise InputError("The file holds games, where boards are needed.")
        for batch in self.batches():
            boards: dict[int, Written | InputError] = {}
            for part in batch.parts:
                if part.boards:
                    boards |= {
                        row: part.boards.one(at) for at, row in enumerate(part.rows.tolist())
                    }
            for row, board in sorted((boards | batch.errors).items()):
                if isinstance(board, Written) and batch.turn[row] != UNSAID:
                    turn = TOKENS[batch.turn[row]]
                    board = replace(board.given(None, turn), turn=turn)
                yield TableRow(dict(zip(self.columns, batch.cells[row], strict=False)), board)

    def _batch(self, rows: list[Row]) -> Batch:
        plan, context = self._plan, self._plan.context
        errors, late_keys = self._errors_and_late_keys(rows)
        self.notes += [
            note for note in context.notes_on_latecomers(rows, late_keys) if note not in self.notes
        ]
        turn, first, token = (
            column.tokens_in(rows, errors) if column else np.full(len(rows), UNSAID, np.int8)
            for column in (context.turn, context.first, context.token)
        )
        parts = []
        for rules, indexes in self._by_variant(rows, errors).items():
            own = rows if len(indexes) == len(rows) else [rows[at] for at in indexes.tolist()]
            if plan.how is None:
                parts.append(Part(rules, indexes, None, games_in(own, plan.where)))
            else:
                boards = read_many(plan.where.boards_in(own), plan.how.for_rules(rules))
                parts.append(Part(rules, indexes, boards, None))
        return Batch(rows, parts, errors, turn, first, token)

    def _errors_and_late_keys(self, rows: list[Row]) -> tuple[dict[int, InputError], set[str]]:
        """The rows that the format could not read, and the keys that the first rows lacked."""
        errors: dict[int, InputError] = {}
        keys: set[str] = set()
        if set(map(type, rows)) == {list}:
            return errors, keys
        for at, row in enumerate(rows):
            if isinstance(row, BadRow):
                errors[at] = row.error
            elif isinstance(row, ObjectRow):
                keys.update(row.entries)
                for key in (key for key in self.board_columns if key not in row.entries):
                    errors.setdefault(at, InputError(f"The row has no key {quoted(key)}."))
        return errors, keys - set(self.titles)

    def _by_variant(
        self, rows: list[Row], errors: dict[int, InputError]
    ) -> dict[Rules | None, Indexes]:
        column = self._plan.context.variant_at
        if column is None:
            return {self._rules: np.arange(len(rows))}
        by_name: dict[str, list[int]] = defaultdict(list)
        for at, row in enumerate(rows):
            by_name[str(row[column] or "").strip()].append(at)
        by_rules: dict[Rules | None, list[int]] = defaultdict(list)
        for name, indexes in by_name.items():
            try:
                by_rules[self._variant(name) if name else None] += indexes
            except InputError as error:
                errors.update(dict.fromkeys(indexes, error))
        return {rules: np.sort(indexes) for rules, indexes in by_rules.items() if indexes}

    def _variant(self, name: str) -> Rules:
        rules = variant_named(name)
        if rules is None:
            raise InputError(f"{quoted(name)} is not a variant. For a rules file, use -v.")
        if rules not in self._variants and len(self._variants) == MAX_VARIANTS:
            raise InputError(f"A file names at most {MAX_VARIANTS} variants.")
        self._variants.add(rules)
        return rules


def read_table(
    source: Source | Sequence[Any],
    rules: Rules | None,
    options: InputOptions = NO_OPTIONS,
    ignore: Iterable[str] = (),
) -> BoardTable:
    """Open a path, a stream, or a list of boards, which makes a table with no columns of its own.

    `ignore` are titles of columns that hold neither the board nor anything about it. Raises
    InputError if there are no boards or games, or if they might be read in two ways.
    """
    return BoardTable(plan_for(source, rules, options, ignore), rules)
