"""Finding the board in the first rows of a table: every candidate is read, and the best taken."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from catalog.notation.boards.choosing import Style
from catalog.notation.boards.planes import PlaneFormat, plane_format
from catalog.notation.boards.shape import Sides, sides_in, sides_of
from catalog.notation.tables.codings import NEUTRAL, Survey
from catalog.notation.tables.columns import (
    ROWS_THAT_MAY_BE_TITLES,
    BoardColumns,
    candidates,
    chosen_columns,
)
from catalog.notation.tables.formats.records import SAMPLE_ROWS, BadRow, Records, Row
from catalog.notation.tables.headers import Top, top_of
from catalog.notation.tables.many import FileStyle, ManyBoards, observations_in, read_many
from catalog.notation.titles import plain_title
from catalog.rules.game import game_of
from catalog.rules.positions import Array
from catalog.support.errors import InputError

_MAX_COLUMNS = 1000
_BOARDS_THAT_SET_THE_SIZE = 12


class Merit(NamedTuple):
    """How well a guess explains a sample. The earlier a field, the more it counts."""

    finds_something: bool = False
    naming: int = 0
    likely_boards: int = 0
    boards: int = 0
    is_first_resort: bool = False
    columns: int = 0


@dataclass(frozen=True)
class Guess:
    """One way to read a table."""

    records: Records
    where: BoardColumns
    top: Top
    how: FileStyle | None = None
    """None if the columns hold games, or nothing that can be read."""
    merit: Merit = Merit()  # noqa: RUF009
    boards: ManyBoards | None = None
    refusal: InputError | None = None
    notes: tuple[str, ...] = ()

    @property
    def titles(self) -> Row:
        if self.top.header is None:
            return self.records.titles or []
        return self.records.sample[self.top.header]

    @property
    def body(self) -> list[Row]:
        return self.records.sample[self.top.first_row :]

    @property
    def is_convincing(self) -> bool:
        """Titles say that a board is here, or most rows hold one."""
        merit = self.merit
        return merit.finds_something and (merit.naming > 0 or 2 * merit.boards > len(self.body))


def guesses_for(
    ways: Sequence[Records], style: Style, wanted: Sequence[str], ignored: set[str]
) -> list[Guess]:
    """Each place that may hold the board, the best first. `ignored` are titles that do not."""
    guesses, complaints = [], []
    for records in ways:
        rows = [records.titles, *records.sample] if records.titles else records.sample
        if not rows or max(map(len, rows)) > _MAX_COLUMNS:
            continue
        places = [] if wanted else [*candidates(rows, style)]
        if not wanted and max(map(len, rows)) == 1:
            places.append(BoardColumns((0,)))
        titles = rows[: 1 if records.titles else ROWS_THAT_MAY_BE_TITLES]
        for row in titles if wanted else ():
            try:
                places.append(chosen_columns(wanted, row, style))
            except InputError as error:
                complaints.append((len(row), error))
        for where in _distinct(places):
            guess = _judge(records, where, style, wanted)
            own_titles = {
                plain_title(guess.titles[at]) for at in where.at if at < len(guess.titles)
            }
            if wanted or not own_titles & {*ignored, "moves"}:
                guesses.append(guess)
    if complaints and not guesses:
        raise max(complaints, key=lambda complaint: complaint[0])[1]
    return sorted(guesses, key=lambda guess: guess.merit, reverse=True)


def _distinct(places: list[BoardColumns]) -> list[BoardColumns]:
    """Each choice of columns once, from the left. Where titles order them, that order stands."""
    by_columns: dict[frozenset[int], BoardColumns] = {}
    for where in sorted(places, key=lambda where: not (where.width or where.is_one_hot)):
        by_columns.setdefault(frozenset(where.at), where)
    return sorted(by_columns.values(), key=lambda where: min(where.at))


def the_one_guess(guesses: list[Guess]) -> Guess:
    """The best guess, unless another is as good and reads other boards."""
    best = guesses[0]
    if best.refusal:
        raise best.refusal
    for rival in guesses[1:]:
        if rival.merit != best.merit or rival.records is not best.records:
            continue
        if not (best.boards and rival.boards) or np.array_equal(
            best.boards.marks, rival.boards.marks
        ):
            continue
        if best.where.at[0] == 0 and len(best.where.at) > 1 and rival.where.at[0] in (1, 2):
            # By custom, a board's label comes after it.
            note = f"The columns {rival.where} would fit as well; --columns says which."
            return replace(best, notes=(note,))
        raise InputError(
            f"The board may be in column {best.where} or in column {rival.where}.\n"
            f"Choose with --columns {best.where} or --columns {rival.where}."
        )
    return best


def no_boards(ways: Sequence[Records], guesses: list[Guess]) -> InputError:
    """Why a table in which nothing was found has no board."""
    rows = [row for row in ways[-1].sample if any(row) or isinstance(row, BadRow)]
    if rows and isinstance(rows[0], BadRow):
        return rows[0].error
    has_header = any(guess.titles for guess in guesses) or ways[-1].titles
    if has_header and len(rows) == (0 if ways[-1].titles else 1):
        return InputError("The file has a header and no rows.")
    # A column that was cut out of a line has a more telling error than the whole line.
    likeliest = sorted(guesses, key=lambda guess: guess.records.is_whole_lines)
    errors = [
        error for guess in likeliest if guess.boards for error in guess.boards.errors.values()
    ]
    errors += [guess.refusal for guess in guesses if guess.refusal]
    reason = f" {errors[0]}" if errors else ""
    if "\n" not in reason:
        reason += "\nName its columns with --columns, its marks with --marks, or its size with -v."
    return InputError(f"No board was found in the first {SAMPLE_ROWS} lines.{reason}")


def _judge(records: Records, where: BoardColumns, style: Style, wanted: Sequence[str]) -> Guess:
    width = max(where.at) + 1
    rows = [row + [""] * (width - len(row)) for row in records.sample]
    boards = where.boards_in(rows)
    try:
        how, refusal = style_of(boards, style, where), None
    except InputError as error:
        how, refusal = None, error
    read = how and read_many(boards, how)
    has_board = [
        bool(read and at not in read.errors and len(row) >= width and (records.titles or any(row)))
        for at, row in enumerate(records.sample)
    ]
    top = Top(None, 0) if records.titles else _top(records.sample, where, has_board, style, wanted)
    guess = Guess(records, where, top, how, refusal=refusal)
    naming = where.naming(guess.titles)
    boards = boards[top.first_row :]
    if how is None:
        # Titles, or planes that add up, show that the board is here though it cannot be read.
        is_here = (naming > 1 and _are_filled(boards)) or _are_one_hot(boards)
        return replace(guess, merit=Merit(is_here, naming, len(boards), len(boards), True, width))
    read = read_many(boards, how)
    found = np.array(has_board[top.first_row :], bool)
    survey = Survey.of([read.marks[found & read.marks.any(axis=1)]])
    takes_turns = style.rules is None or game_of(style.rules).traits.own_tokens
    count = int(found.sum())
    merit = Merit(
        finds_something=bool(
            count and (naming or len(survey.glyphs) > 1 or count > len(survey.boards))
        ),
        naming=naming if count else 0,
        # Neighbouring columns of 0s and 1s read as boards too, but seldom as balanced ones.
        likely_boards=count - len(survey.boards) + survey.balanced() if takes_turns else count,
        boards=count,
        is_first_resort=not records.is_last_resort,
        columns=len(where.at),
    )
    return replace(guess, boards=read, merit=merit)


def _top(
    rows: list[Row], where: BoardColumns, has_board: list[bool], style: Style, wanted: Sequence[str]
) -> Top:
    """The row that holds a title which --columns names is the header."""
    asked_for = {word.strip().lower() for word in wanted if not word.strip().isdigit()}
    for at, row in enumerate(rows[:ROWS_THAT_MAY_BE_TITLES] if asked_for else ()):
        if asked_for & {cell.strip().lower() for cell in row}:
            return Top(at, at + 1)
    return top_of(rows, where, has_board, style)


def _are_filled(boards: list[Any]) -> bool:
    return any(board not in ("", None) for board in boards)


def _are_one_hot(boards: list[Any]) -> bool:
    """Whether these are three planes, first or last, with each cell set in exactly one."""
    numbers = observations_in(boards)[1]
    if not len(numbers) or numbers[0].size % 3:
        return False
    sums = numbers.reshape(len(numbers), 3, -1).sum(1), numbers.reshape(len(numbers), -1, 3).sum(2)
    return any((total == 1).all() for total in sums)


def style_of(
    boards: Sequence[Any] | Array, style: Style, where: BoardColumns | None = None
) -> FileStyle:
    """How these boards are written: as planes, in the coding given, or in one yet to be chosen."""
    if planes := _planes_of(boards, style, where):
        return FileStyle.of(replace(style, planes=planes), planes.sides)
    if where and len(where.at) > 1:
        width = where.width or len(where.at)
        sides = sides_of([width] * (len(where.at) // width), style.rules)
    else:
        sides = sides_in(style.rules) if style.rules else _commonest_sides(boards, style)
    return neutral_style(style, sides)


def neutral_style(style: Style, sides: Sides) -> FileStyle:
    if style.coding:
        return FileStyle.of(style, sides)
    neutral = replace(style, coding=NEUTRAL)
    return FileStyle(neutral, sides, (neutral, style))


def _planes_of(
    boards: Sequence[Any] | Array, style: Style, where: BoardColumns | None
) -> PlaneFormat | None:
    if where and where.is_one_hot:
        sides = sides_of([len(where.at) // 2], style.rules)
        return PlaneFormat(style.plane_names if len(style.plane_names) == 2 else ("x", "o"), sides)
    if style.coding:
        return None
    return plane_format(observations_in(boards)[1], style.rules, style.plane_names)


def _commonest_sides(boards: Sequence[Any] | Array, style: Style) -> Sides:
    some = boards[:_BOARDS_THAT_SET_THE_SIZE]
    read = read_many(some, replace(neutral_style(style, (3, 3)), style=Style()))
    sizes = Counter(written.sides for written in read.singles.values())
    return sizes.most_common(1)[0][0] if sizes else (3, 3)
