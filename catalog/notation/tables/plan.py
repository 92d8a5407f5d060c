"""Everything that is decided about a table before its first row is answered."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from math import prod
from operator import itemgetter
from typing import Any

from catalog.notation.boards.choosing import Style
from catalog.notation.boards.marks import meaning
from catalog.notation.boards.shape import Sides
from catalog.notation.options import InputOptions
from catalog.notation.tables.codings import NEUTRAL, Survey, choose_coding
from catalog.notation.tables.columns import BoardColumns
from catalog.notation.tables.context import Context, variant_in_sample
from catalog.notation.tables.formats import records_of
from catalog.notation.tables.formats.records import BadRow, Records, Row
from catalog.notation.tables.formats.sources import InputFile, Source
from catalog.notation.tables.games import (
    count_from_zero,
    find_games,
    games_in,
    is_titled_as_moves,
    needs_a_larger_board,
)
from catalog.notation.tables.many import FileStyle, read_many
from catalog.notation.tables.sniffing import Guess, guesses_for, no_boards, style_of, the_one_guess
from catalog.notation.titles import plain_title, variant_named
from catalog.rules.game import game_of
from catalog.rules.positions import Array
from catalog.rules.spec import parse_spec
from catalog.rules.variant import Rules
from catalog.support.cells import distinct_names
from catalog.support.errors import InputError, quoted
from catalog.support.progress import say_count

_MOST_ROWS_IN_A_BATCH = 25_000
_BYTES_IN_A_BATCH = 20_000_000
_BYTES_IN_A_CELL = 60
_BOARDS_THAT_STAND_FOR_A_LIST = 1000
_LARGER_GAMES = (
    "The rows may be games, and many of them do not fit a 3x3 board.\n"
    "Name the variant, as in -v 4x4, -v connect4 or -v qubic."
)


@dataclass
class Plan:
    where: BoardColumns
    how: FileStyle | None
    """None if the rows are games."""
    batches: Callable[[], Iterator[list[Row]]]
    """The rows under the header, each as wide as the table."""
    file: InputFile | None = None
    titles: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    context: Context = field(default_factory=lambda: Context([], []))
    notes: list[str] = field(default_factory=list)
    coding_notes: list[str] = field(default_factory=list)
    """Those of the notes that say how cells or planes were read."""
    games_count_from_zero: bool = False
    usual_rules: Rules = field(default_factory=lambda: classic_rules())
    """Those of the first rows."""
    named_rules: Rules | None = None
    """Those of -v or, failing that, those that one of our exports names."""
    titled_columns: int = 0
    """How many columns the header names. Rows may run on beyond them."""


def plan_for(
    source: Source | Sequence[Any],
    rules: Rules | None,
    options: InputOptions,
    ignore: Iterable[str],
) -> Plan:
    if isinstance(source, list | tuple):
        how, notes = style_of_list(source, Style.of(rules, options))
        return Plan(BoardColumns((0,)), how, lambda: iter([[[b] for b in source]]), notes=notes)
    file = InputFile(source, options.encoding)  # type: ignore[arg-type]
    try:
        return _plan_for_file(file, rules, options, {plain_title(title) for title in ignore})
    except BaseException:
        file.close()
        raise


def style_of_list(boards: Sequence[Any] | Array, style: Style) -> tuple[FileStyle, list[str]]:
    """How the boards of a list or an array are written, judging by some from all over it."""
    some = boards[:: len(boards) // _BOARDS_THAT_STAND_FOR_A_LIST + 1]
    how = style_of(some, style)
    if how.style.coding is not NEUTRAL:
        return how, list(how.style.planes.notes if how.style.planes else ())
    survey = Survey.of([read_many(some, how).read_marks])
    choice = choose_coding(survey, game_of(style.rules or classic_rules(how.sides)), refuses=False)
    coded = replace(style, coding=choice.glyphs.coding())
    notes = [] if choice.is_usual else [_coding_note(coded)]
    return FileStyle.of(coded, how.sides, guesses=choice.is_usual), notes


def classic_rules(sides: Sides = (3, 3)) -> Rules:
    return parse_spec("x".join(map(str, sides)))


def _plan_for_file(
    file: InputFile, given: Rules | None, options: InputOptions, ignored: set[str]
) -> Plan:
    ways = records_of(file)
    exported = ways[0].variant if ways else ""
    given, is_chosen = given or variant_named(exported), given is not None
    style = Style.of(given or variant_in_sample(ways), options)
    guess = _find(ways, style, options, ignored)
    titles = _titles(guess)
    rows = _Rows(guess, len(titles))
    plan = Plan(guess.where, guess.how, rows.batches, file, titles, distinct_names(titles))
    plan.titled_columns = len(guess.titles)
    plan.notes += [*_notes_on_place(guess, titles), *file.notes()]
    rules = style.rules or classic_rules(guess.how.sides if guess.how else (3, 3))
    plan.usual_rules, plan.named_rules = rules, given
    if exported not in ("", rules.name if is_chosen else "classic"):
        plan.notes.append(f"The file is an export of {quoted(exported)}, read as {rules.name}.")
    if plan.how is None:
        file.keep()
        games = (games_in(batch, plan.where) for batch in rows.batches())
        plan.games_count_from_zero = count_from_zero(games, rules)
    elif plan.how.style.coding is NEUTRAL:
        _choose_coding(plan, plan.how, rows, file, rules)
    elif plan.how.style.planes:
        plan.coding_notes += plan.how.style.planes.notes
        quiet = replace(plan.how.style, planes=replace(plan.how.style.planes, notes=()))
        plan.how = FileStyle.of(quiet, plan.how.sides)
    free = [
        "" if at in plan.where.at or plain_title(title) in ignored else title
        for at, title in enumerate(titles)
    ]
    plan.context = _context(Context(free, rows.sample), plan, given, rules)
    plan.notes += [*plan.coding_notes, *plan.context.notes]
    return plan


def _find(ways: list[Records], style: Style, options: InputOptions, ignored: set[str]) -> Guess:
    """Where the boards are or, if there are hardly any, the games."""
    guesses = guesses_for(ways, style, options.columns, ignored)
    best = guesses[0] if guesses and not is_titled_as_moves(guesses[0]) else None
    if best and best.is_convincing:
        return the_one_guess(guesses)
    chosen = guesses if options.columns else ()
    games = find_games(ways, style.rules or classic_rules(), chosen)
    if games and (style.rules or not needs_a_larger_board(games, classic_rules())):
        return games
    if games:
        raise InputError(_LARGER_GAMES)
    if best and (best.merit.finds_something or (best.merit.boards and best.how) or options.columns):
        return the_one_guess(guesses)
    if style.rules is None and find_games(ways, parse_spec("connect4"), chosen):
        raise InputError(_LARGER_GAMES)
    raise no_boards(ways, guesses)


def _titles(guess: Guess) -> list[str]:
    titles = [str(title) for title in guess.titles]
    width = max(len(titles), max(guess.where.at) + 1, *map(len, guess.body))
    if not titles and width == 1:
        return ["input"]
    return [*titles, *(f"column_{at + 1}" for at in range(len(titles), width))]


class _Rows:
    """The rows under the header, without the blank ones, and each made as wide as the table."""

    def __init__(self, guess: Guess, width: int) -> None:
        self._guess, self._width = guess, width
        # A row of nothing is an empty board only where blank cells are how boards are written.
        self._keeps_blank_cells = len(guess.where.at) == width > 1 and any(
            "" in row and any(row) for row in guess.body if len(row) == width
        )
        self.sample = self._even(guess.body)
        size = sum(len(str(cell)) + _BYTES_IN_A_CELL for row in self.sample for cell in row)
        fitting = _BYTES_IN_A_BATCH * len(self.sample) // max(size, 1)
        self._at_once = min(max(fitting, 100), _MOST_ROWS_IN_A_BATCH)

    def batches(self) -> Iterator[list[Row]]:
        rows = islice(self._guess.records.rows(), self._guess.top.first_row, None)
        while batch := list(islice(rows, self._at_once)):
            if even := self._even(batch):
                yield even

    def _even(self, rows: list[Row]) -> list[Row]:
        is_text = not self._guess.records.titles
        # Joining a wide row is slow, and one that starts with something is not blank.
        if is_text and not (all(rows) and all(map(str.strip, map(itemgetter(0), rows)))):
            rows = [row for row in rows if "".join(row).strip() or self._counts_though_blank(row)]
        if set(map(len, rows)) == {self._width}:
            return rows
        return [row if len(row) == self._width else self._fitted(row) for row in rows]

    def _counts_though_blank(self, row: Row) -> bool:
        how = self._guess.how
        is_a_board_of_spaces = how is not None and " " * prod(how.sides) in row
        is_blank_cells = self._keeps_blank_cells and len(row) == self._width
        return isinstance(row, BadRow) or is_a_board_of_spaces or is_blank_cells

    def _fitted(self, row: Row) -> Row:
        cells = (row + [""] * self._width)[: self._width]
        if isinstance(row, BadRow):
            return BadRow(cells, row.error)
        if any(extra := row[self._width :]):
            shown = quoted(",".join(map(str, extra)), 1000)
            message = f"The row has {len(row)} columns, not {self._width}: {shown}."
            return BadRow(cells, InputError(message))
        where = self._guess.where
        # With a column for each move, a short row is a short game.
        if len(row) <= max(where.at) and (self._guess.how or len(where.at) == 1):
            message = f"The row has {say_count(len(row), 'column')}, too few to hold the board."
            return BadRow(cells, InputError(message))
        return cells


def _choose_coding(plan: Plan, how: FileStyle, rows: _Rows, file: InputFile, rules: Rules) -> None:
    def glyphs(batch: list[Row]) -> Array:
        return read_many(plan.where.boards_in(batch), how).read_marks

    survey = Survey.of([glyphs(rows.sample)])
    if not survey.is_plain and rows.sample:
        file.keep()
        survey = Survey.of(map(glyphs, rows.batches()))
    choice = choose_coding(survey, game_of(rules))
    style = replace(how.style, coding=choice.glyphs.coding())
    plan.how = FileStyle.of(style, how.sides, guesses=choice.is_usual)
    if choice.glyphs.x != "X" or not choice.is_usual:
        plan.coding_notes.append(_coding_note(style))


def _coding_note(style: Style) -> str:
    return f"Cells were read as {style.coding}; --marks says otherwise."


def _context(context: Context, plan: Plan, given: Rules | None, rules: Rules) -> Context:
    context.find_variant(given)
    at = context.variant_at
    named = [] if at is None else [variant_named(str(row[at])) for row in context.sample]
    traits = [game_of(own).traits for own in {rules, *filter(None, named)}]
    if any(own.has_chance for own in traits) and plan.how:
        context.find_token()
    if own := next((own for own in traits if own.own_tokens), None):
        context.find_first()
        if plan.how:
            boards = read_many(plan.where.boards_in(context.sample), plan.how)
            context.find_turn(boards, plan.how.style.coding, own)
        else:
            context.note_turn_beside_games()
    context.note_the_rest()
    if plan.how and "moves" in map(plain_title, context.titles):
        context.notes.append("The column 'moves' was not played; --columns moves reads games.")
    return context


def _notes_on_place(guess: Guess, titles: list[str]) -> list[str]:
    where, notes = guess.where, [*guess.records.notes]
    things = "Boards" if guess.how else "Games"
    first, last = quoted(titles[min(where.at)]), quoted(titles[max(where.at)])
    if len(where.at) > 1:
        order = "one-hot" if guess.how and guess.how.style.planes else where.order
        order = f", {order}" if guess.how else ""
        notes.append(f"{things} were read from the columns {first} to {last}{order}.")
    elif len(titles) > 1 or guess.titles or not guess.how:
        notes.append(f"{things} were read from the column {first}.")
    top = guess.top.first_row if guess.top.header is None else guess.top.header
    if skipped := sum(any(map(str.strip, row)) for row in guess.records.sample[:top]):
        place = "first row" if guess.top.header is None else "header"
        notes.append(f"{say_count(skipped, 'line')} above the {place} went unread.")
    return [*notes, *guess.notes, *_notes_on_cells_left_out(guess)]


def _notes_on_cells_left_out(guess: Guess) -> list[str]:
    """Several more columns of X, O and empty marks suggest a larger board than the one read."""

    def holds_cells(at: int) -> bool:
        marks = {meaning(str(row[at])) for row in guess.body if at < len(row)}
        return marks <= {"X", "O", "."} and "." in marks and len(marks) > 1

    width = max(map(len, guess.body), default=0)
    left_out = [at for at in range(width) if at not in guess.where.at and holds_cells(at)]
    if len(left_out) < 3 or len(guess.where.at) == 1:
        return []
    return [f"{len(left_out)} more columns hold marks. If the board is larger, name it with -v."]
