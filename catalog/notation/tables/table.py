"""Files of boards: one a line, CSV, TSV or JSON Lines. The first lines decide how all are read."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple

from catalog.notation.boards import Written
from catalog.notation.encoding import unguarded
from catalog.notation.options import NO_OPTIONS, InputOptions, Listed
from catalog.notation.tables.columns import BoardColumns
from catalog.notation.tables.records import (
    TOO_LONG,
    Source,
    lines_of,
    list_items,
    records_of,
    too_long,
)
from catalog.notation.tables.sniffing import SAMPLE_LINES, best_guess
from catalog.rules.variant import Rules
from catalog.support.errors import InputError, quoted

_DELIMITERS = (",", "\t", ";", "|", None)


class TableRow(NamedTuple):
    """The user's own cells by column, and the board in them or why there is none."""

    cells: dict[str, Any]
    board: Written | InputError


@dataclass(frozen=True)
class BoardTable:
    """`titles` are the headings as written, and `columns` the same made distinct."""

    titles: list[str]
    columns: list[str]
    board_columns: list[str]
    notes: list[str]
    rows: Iterator[TableRow]


def distinct_names(columns: Iterable[str]) -> list[str]:
    names: dict[str, None] = {}
    for column in columns:
        name, repeat = column, 1
        while name in names:
            repeat += 1
            name = f"{column}_{repeat}"
        names[name] = None
    return list(names)


def table_of(boards: Iterable[Any], rules: Rules | None) -> BoardTable:
    """Boards that are already in memory, as a table with no columns of its own."""
    rows = (TableRow({}, BoardColumns((0,)).read([board], rules)) for board in boards)
    return BoardTable([], [], [], [], rows)


def read_table(
    source: Source, rules: Rules | None, options: InputOptions | Listed = NO_OPTIONS
) -> BoardTable:
    """Open a file of boards. Raises InputError if it has none, or they might be in two places."""
    if not isinstance(options, InputOptions):
        options = InputOptions.of(columns=options)
    wanted = list(options.columns)
    lines = lines_of(source)
    head = list(islice(filter(None, lines), 1))
    head += islice(lines, SAMPLE_LINES)
    if not head:
        raise InputError("The file is empty: it holds no boards.")
    if head[0].strip() == "[" or re.match(r"\s*\[\s*\{", head[0]):
        lines = list_items(chain(head, lines))
        return _json_table(list(islice(lines, SAMPLE_LINES)), lines, rules, wanted)
    if any(re.match(r'\s*\{\s*".*\}', line) for line in head[:3]):
        return _json_table(head, lines, rules, wanted)
    delimiters: Sequence[str | None] = _DELIMITERS
    if declared := re.fullmatch(r'"?sep=(.)"?', head[0]):
        head, delimiters = head[1:], [declared[1]]
    samples = {
        d: [*_records(head, d)] for d in delimiters if d is None or any(d in line for line in head)
    }
    guess = best_guess(samples, rules, wanted)
    sample = samples[guess.delimiter]
    titles = sample[guess.heading] if guess.heading >= 0 else []
    body = sample[guess.heading + 1 :]
    width = max(len(titles), max(guess.where.at) + 1, *map(len, body))
    if not titles and width == 1:
        titles = ["input"]
    titles = [*titles, *(f"column_{n + 1}" for n in range(len(titles), width))]
    names = distinct_names(titles)
    notes = [_where_note(guess.where, titles)] * (width > 1 or guess.heading >= 0)
    if skipped := sum(any(map(str.strip, row)) for row in sample[: max(guess.heading, 0)]):
        notes.append(f"{skipped} line{'s' * (skipped > 1)} above the header went unread.")
    # A row of nothing is an empty board only where blank cells are how boards are written.
    blanks_count = len(guess.where.at) == width > 1 and any(
        "" in row and any(row) for row in body if len(row) == width
    )
    records = islice(_records(chain(head, lines), guess.delimiter), guess.heading + 1, None)
    rows = _delimited_rows(records, names, guess.where, rules, blanks_count)
    return BoardTable(titles, names, [names[at] for at in guess.where.at], notes, rows)


def _records(lines: Iterable[str], delimiter: str | None) -> Iterator[list[str]]:
    for cells in records_of(lines, delimiter):
        yield [unguarded(cell) if cell[:1] == "'" else cell for cell in cells]


def _delimited_rows(
    records: Iterable[list[str]],
    names: list[str],
    where: BoardColumns,
    rules: Rules | None,
    blanks_count: bool,
) -> Iterator[TableRow]:
    for cells in records:
        board = where.read(cells, rules)
        if not "".join(cells).strip() and (
            isinstance(board, InputError) or not (blanks_count or "".join(cells))
        ):
            continue
        if cells == [TOO_LONG]:
            cells, board = [], too_long()
        elif any(cells[len(names) :]):
            extra = quoted(",".join(cells[len(names) :]), 1000)
            board = InputError(f"The row has {len(cells)} columns, not {len(names)}: {extra}.")
        cells += [""] * (len(names) - len(cells))
        yield TableRow(dict(zip(names, cells, strict=False)), board)


def _json_record(line: str) -> dict[str, Any] | InputError:
    if line == TOO_LONG:
        return too_long()
    with suppress(ValueError, RecursionError):
        record = json.loads(line)
        record = {"input": record} if isinstance(record, str | list) else record
        if isinstance(record, dict) and not _nests_deeply(record):
            return record
    return InputError(f"The line is not a JSON object that can be read: {quoted(line, 200)}.")


def _nests_deeply(value: Any, room: int = 50) -> bool:
    inside = value.values() if isinstance(value, dict) else value
    return not room or any(_nests_deeply(v, room - 1) for v in inside if isinstance(v, dict | list))


def _json_table(
    head: list[str], rest: Iterator[str], rules: Rules | None, wanted: list[str]
) -> BoardTable:
    records = [record for record in map(_json_record, head) if isinstance(record, dict)]
    names = list(dict.fromkeys(key for record in records for key in record))
    sample: list[list[Any]] = [names, *([record.get(name) for name in names] for record in records)]
    where = best_guess({",": sample}, rules, wanted, heading=0).where

    def rows() -> Iterator[TableRow]:
        for line in chain(head, rest):
            if not line.strip():
                continue
            record = _json_record(line)
            if isinstance(record, InputError):
                yield TableRow({}, record)
            elif missing := [names[at] for at in where.at if names[at] not in record]:
                yield TableRow(record, InputError(f"The row has no key {quoted(missing[0])}."))
            else:
                yield TableRow(record, where.read([record.get(name) for name in names], rules))

    return BoardTable(
        names, names, [names[at] for at in where.at], [_where_note(where, names)], rows()
    )


def _where_note(where: BoardColumns, titles: Sequence[str]) -> str:
    first, last = quoted(titles[where.at[0]]), quoted(titles[where.at[-1]])
    if len(where.at) == 1:
        return f"Boards were read from the column {first}."
    order = "one-hot" if where.one_hot else "row by row"
    return f"Boards were read from the columns {first} to {last}, {order}."
