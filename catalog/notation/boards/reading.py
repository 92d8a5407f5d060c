"""The readers of a board: two short tables, one for text and one for lists and objects.

Each reader is tried by one rule, and gives None if the input is not of its kind.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np

from catalog.notation.boards import surroundings
from catalog.notation.boards.choosing import Style, choose
from catalog.notation.boards.layouts import Layout
from catalog.notation.boards.lists import innermost_lists, numbers_in, parse_list, plain_data
from catalog.notation.boards.marks import meaning
from catalog.notation.boards.planes import NOT_PLANES, plane_format
from catalog.notation.boards.shape import sides_in
from catalog.notation.boards.written import Written
from catalog.notation.encoding import decode, tidy
from catalog.notation.options import NO_OPTIONS, InputOptions
from catalog.notation.printing import empty_board
from catalog.notation.titles import grid_of_titles, variant_named
from catalog.rules.variant import Rules
from catalog.support.errors import InputError, LimitError, quoted

MAX_BOARD_CHARACTERS = 20_000

_WHO_MOVES_AND_BEGAN = re.compile(r":([xo])([xo])\s*\Z", re.IGNORECASE)
_AGES = re.compile(r"@((?:[0-9]{1,2}(?:-[0-9]{1,2})*)?)\s*\Z")
_LOOKUP_HEADING = re.compile(r"\s*(\S[^\n]{0,200})  ([XO.#/]{4,}(?:@[0-9-]*)?(?::[xo]{2})?) *\n")
_GAMESCRAFTERS = re.compile(r"\s*([12])_([-xo]+)\s*", re.IGNORECASE)
_BOARD_AND_MOVER = re.compile(r"(\S+/\S+) ([xo])", re.IGNORECASE)
_RUN_LENGTHS = re.compile(r"(?:[xo]|[1-9][0-9]?(?![0-9])){1,63}")
_FENCED = re.compile(r"```\w*\n(.*)\n *```|(['\"`])([^'\"`]*)\2", re.DOTALL)
_PLAIN_LETTERS = str.maketrans("xo-_", "XO..")
_NO_MARKS = str.maketrans("XO", "..")


def read_board(
    board: object, rules: Rules | None = None, options: InputOptions = NO_OPTIONS
) -> Written:
    """Read text, bytes, nested lists, an array or an object that holds one.

    Without `rules`, the board must be a square or a cube. Raises InputError if it is no board, or
    might be two.
    """
    if isinstance(board, bytes):
        _check_length(len(board) // 4)
        board = decode(board, options.encoding)
    return read_in_style(board, Style.of(rules, options))


def read_in_style(board: object, style: Style) -> Written:
    if isinstance(board, str):
        return _read(board, style)
    if not isinstance(board, list | tuple | dict) and not getattr(board, "ndim", 0):
        raise InputError(f"A board is text, a list or an array, not {type(board).__name__}.")
    return _read(plain_data(board), style)


def _read(board: Any, style: Style) -> Written:
    if not isinstance(board, str):
        return _first_reading(_DATA_READERS, board, style) or _nested_lists(board, style)
    _check_length(len(board))
    if plain := _plain_letters(board, style):
        return plain
    text = tidy(board).replace("\\n", "\n")
    if fenced := _FENCED.fullmatch(text.strip()):
        text = fenced[1] or fenced[3] or ""
    try:
        return _first_reading(_TEXT_READERS, text, style) or choose(style.layouts(text), style)
    except InputError as error:
        return _among_words(text, style, error)


def _first_reading(readers: Iterable[Reader], board: Any, style: Style) -> Written | None:
    return next(filter(None, (reader(board, style) for reader in readers)), None)


def _check_length(characters: int) -> None:
    if characters > MAX_BOARD_CHARACTERS:
        raise LimitError(f"A board is at most {MAX_BOARD_CHARACTERS:,} characters long.")


def _plain_letters(text: str, style: Style) -> Written | None:
    """`XO./.X./..O` or `xo--x---o`: the commonest notation, without the search among layouts."""
    if style.coding or style.plane_names:
        return None
    sides = sides_in(style.rules) if style.rules else (3, 3)
    marks = text.translate(_PLAIN_LETTERS)
    if marks.translate(_NO_MARKS) in (empty_board(sides), "." * prod(sides)):
        return Written(marks.replace("/", ""), sides)
    return None


def _lookup_output(text: str, style: Style) -> Written | None:
    """What `ttt lookup` prints. A flat grid is read itself, as it may have been edited."""
    heading = _LOOKUP_HEADING.match(text)
    if heading is None:
        return None
    position = _read(heading[2], style)
    named = variant_named(heading[1])
    if named and not style.rules and named != _rules_read_in(position, style):
        position = position.noting(f"The heading was not used; add -v {named.name} for its rules.")
    if len(position.sides) != 2 or position.ages is not None:
        return position
    try:
        drawn = choose(style.layouts(text[heading.end() :]), style)
    except InputError:
        return position
    return replace(drawn, turn=position.turn, first=position.first).noting(*position.notes)


def _rules_read_in(written: Written, style: Style) -> Rules | None:
    """Those that were chosen, or else the classic ones at the board's size."""
    return style.rules or variant_named("x".join(map(str, written.sides)))


def _who_moves_and_began(text: str, style: Style) -> Written | None:
    """A board and `:ox`: the token to move, then the token that began."""
    if suffix := _last_part(_WHO_MOVES_AND_BEGAN, text, ":"):
        written = _read(text[: suffix.start()], style)
        return replace(written, turn=suffix[1].upper(), first=suffix[2].upper())
    return None


def _ages(text: str, style: Style) -> Written | None:
    """A board and `@1-2-5`: the cells of its marks, oldest first."""
    if suffix := _last_part(_AGES, text, "@"):
        ages = tuple(int(number) - 1 for number in suffix[1].split("-") if number)
        return replace(_read(text[: suffix.start()], style), ages=ages)
    return None


def _last_part(pattern: re.Pattern[str], text: str, opener: str) -> re.Match[str] | None:
    return pattern.match(text, text.index(opener)) if text.count(opener) == 1 else None


def _gamescrafters(text: str, style: Style) -> Written | None:
    """`2_x--------`: the player to move, then the cells."""
    if found := _GAMESCRAFTERS.fullmatch(text):
        return replace(_read(found[2], style), turn="X" if found[1] == "1" else "O")
    return None


def _board_and_mover(text: str, style: Style) -> Written | None:
    """`XO./.X./..O x`, after the manner of chess."""
    found = _BOARD_AND_MOVER.fullmatch(text.strip()) if len(text) < 200 else None
    plain = found and _plain_letters(found[1], style)
    return replace(plain, turn=found[2].upper()) if found and plain else None


def _run_lengths(text: str, style: Style) -> Written | None:
    """`xo1x8x8o41o`, as in Patashnik's Qubic dictionary: a number is so many empty cells."""
    if not style.rules or style.rules.sides != (4, 4, 4) or not _RUN_LENGTHS.fullmatch(text):
        return None
    marks = re.sub("[0-9]+", lambda run: "." * int(run[0]), text).upper()
    if (
        len(marks) > style.rules.cells
        or not marks.strip(".")
        or marks.count("X") != marks.count("O")
    ):
        return None
    note = "Each number was read as a run of empty cells."
    return Written(marks.ljust(style.rules.cells, "."), style.rules.sides, notes=(note,))


def _printed_list(text: str, style: Style) -> Written | None:
    """A list, tuple, array, tensor or object."""
    if "][" in text.replace(" ", "") and "[[" not in text:
        try:
            return choose(style.layouts(text), style)
        except InputError:
            pass
    if text.count("[") == 1 and text.lstrip().startswith("[") and ";" in text:
        # MATLAB ends each row with a semicolon.
        rows = text.strip().strip("[]").split(";")
        try:
            return choose(style.layouts("\n".join(map(str.strip, rows))), style)
        except InputError:
            pass
    data = parse_list(text)
    if isinstance(data, str):
        data = [data]
    return None if data is None else _read(data, style)


def _bare_planes(text: str, style: Style) -> Written | None:
    """With --planes, numbers that no brackets hold."""
    if not style.plane_names:
        return None
    numbers = re.findall(r"[^\s,;/|]+", text)
    return _planes(list(numbers[0]) if len(numbers) == 1 else numbers, style)


def _among_words(text: str, style: Style, error: InputError) -> Written:
    """The last try: a board in a prompt or a log. If there is none, the first error stands."""
    found = surroundings.from_prose(text, style.coding)
    if found is None or isinstance(error, LimitError):
        raise error
    try:
        board = found.board
        written = _first_reading(_TEXT_READERS, board, style) or choose(style.layouts(board), style)
    except InputError:
        raise error from None
    return _in_surroundings(written, found)


def _object(data: Any, style: Style) -> Written | None:
    """An object with a key for each cell, or with the board under one of its keys."""
    if not isinstance(data, dict):
        return None
    cells = list(data.values())
    grid = grid_of_titles(list(data), style.rules)
    if grid and all(isinstance(cells[at], str) for at in grid.at):
        return choose([Layout(grid.rows_of(cells))], style)
    found = surroundings.from_object(data, style.coding)
    written = _read(found.board, style)
    named = found.variant and variant_named(found.variant)
    if named and named != _rules_read_in(written, style):
        if style.rules is None:
            raise InputError(f"The object names the variant {named.name}.\nAdd -v {named.name}.")
        written = written.noting(f"The variant {quoted(found.variant)} gave way to -v.")
    return _in_surroundings(written, found)


def _tuple(data: list[Any], style: Style) -> Written | None:
    """A board beside a few other things, or alone in a list."""
    if len(data) == 1 and isinstance(data[0], dict):
        return _read(data[0], style)
    found = surroundings.from_tuple(data, style.coding)
    return _in_surroundings(_read(found.board, style), found) if found else None


def _in_surroundings(written: Written, found: surroundings.Unwrapped) -> Written:
    written = written.given(found.first, found.turn)
    turn, first = found.turn or written.turn, found.first or written.first
    return replace(written, turn=turn, first=first).noting(*found.notes)


def _planes(data: list[Any], style: Style) -> Written | None:
    """Planes of 0s and 1s."""
    numbers = None if style.coding else numbers_in(data)
    if numbers is None:
        if style.plane_names:
            raise InputError("With --planes, a board is an even array of 0s and 1s.")
        return None
    planes = style.planes
    if planes is None or not planes.fits(numbers.shape):
        planes = plane_format(numbers[None], style.rules, style.plane_names)
    if planes is None:
        return None
    read = planes.read(numbers[None])
    if not read.sound[0]:
        raise InputError(f"{NOT_PLANES}\nSay what each plane holds with --planes.")
    marks = "".join(np.select([read.x[0], read.o[0]], ["X", "O"], "."))
    written = Written(marks, planes.sides, notes=planes.notes)
    if planes.by_mover:
        return replace(written, turn="O" if read.o_moves[0] else "X", by_mover=True)
    return written


Reader = Callable[[Any, Style], Written | None]

_TEXT_READERS: tuple[Reader, ...] = (
    _lookup_output,
    _who_moves_and_began,
    _ages,
    _gamescrafters,
    _board_and_mover,
    _run_lengths,
    _printed_list,
    _bare_planes,
)
_DATA_READERS: tuple[Reader, ...] = (_object, _tuple, _planes)


def _nested_lists(data: list[Any], style: Style) -> Written:
    """Lists of cells, or a list with a string for each row."""
    rows = innermost_lists(data)
    cells = [cell for row in rows for cell in row]
    if all(len(row) == 1 for row in rows):
        rows = [cells]
    layouts: list[Layout] = []
    if cells and all(len(cell) > 1 for cell in cells) and not _are_mark_words(cells, style):
        _check_length(sum(map(len, cells)))
        layouts += style.layouts(tidy("\n".join(cells)))
    # The first layout's error is the one that is shown.
    are_rows = len(cells) < 9
    return choose([*layouts, Layout(rows)] if are_rows else [Layout(rows), *layouts], style)


def _are_mark_words(cells: list[str], style: Style) -> bool:
    """Whether each is one cell, as `null` and `1.0` are, where `...` and `102` are rows."""
    if any(cell.isdigit() or " " in cell for cell in cells):
        return False
    return all(meaning(cell, style.coding) is not None for cell in cells)
