"""Boards as people write them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from math import isqrt, prod

from catalog.notation.encoding import decode
from catalog.notation.layouts import Layout, Rows, layouts_of
from catalog.notation.lists import MAX_DEPTH, parse_list, too_deep
from catalog.notation.marks import MARK_OF, meaning, read_marks, tidy
from catalog.notation.options import NO_OPTIONS, InputOptions
from catalog.notation.printing import empty_board
from catalog.rules.variant import Rules
from catalog.support.errors import InputError, LimitError, quoted
from catalog.support.progress import say_count

MAX_BOARD_CHARACTERS = 20_000
_MAX_LIST_ITEMS = 1000

_SUFFIX = re.compile(r":([xo])([xo])\s*\Z", re.IGNORECASE)
_LOOKUP_HEADING = re.compile(r"\s*[^\n]{0,200}  [XO./]+:([xo])([xo]) *\n")
_GAMESCRAFTERS = re.compile(r"\s*([12])_([-xo]+)\s*", re.IGNORECASE)
_FENCE = re.compile(r"\s*```\w*\n(.*)\n\s*```\s*|\s*(['\"`])([^'\"`]*)\2\s*", re.DOTALL)
_LETTERS = str.maketrans("xo-_b", "XO...")
_DIGITS = str.maketrans("012", ".XO")
_SHAPE_ONLY = str.maketrans("XO", "..")


@dataclass(frozen=True)
class Written:
    """A board as it was written: readable, but not yet known to be a position.

    `marks` is flat. `turn` and `first` are the tokens to move and that began, if the text says.
    """

    marks: str
    sides: tuple[int, ...]
    turn: str | None = None
    first: str | None = None
    notes: tuple[str, ...] = ()
    ages: tuple[int, ...] | None = None

    def given(self, first: str | None, turn: str | None) -> "Written":
        """The board in the light of --first and --turn."""
        return self


def read_board(
    board: object, rules: Rules | None = None, options: InputOptions = NO_OPTIONS
) -> Written:
    """Read text, nested lists or an array. Without `rules`, it must be a square or a cube."""
    if isinstance(board, bytes):
        board = decode(board, options.encoding)
    if not isinstance(board, str):
        return _choose(_list_layouts(board), rules)
    if len(board) > MAX_BOARD_CHARACTERS:
        raise LimitError(f"A board is at most {MAX_BOARD_CHARACTERS:,} characters long.")
    sides = (rules.sides or (rules.cells,)) if rules else (3, 3)
    if plain := _read_plain(board, sides):
        return plain
    text, turn, first = tidy(board).replace("\\n", "\n"), None, None
    if fenced := _FENCE.fullmatch(text):
        text = fenced[1] or fenced[3] or ""
    if suffix := _SUFFIX.search(text):
        text, turn, first = text[: suffix.start()], suffix[1].upper(), suffix[2].upper()
    elif heading := _LOOKUP_HEADING.match(text):
        turn, first = heading[1].upper(), heading[2].upper()
    if crafted := _GAMESCRAFTERS.fullmatch(text):
        text, turn = crafted[2], turn or "XO"[int(crafted[1]) - 1]
    return replace(_choose(_text_layouts(text), rules), turn=turn, first=first)


def plain_boards(boards: Iterable[object], rules: Rules) -> str | None:
    """Many boards end to end, if all are flat or all are in the catalogue's own notation."""
    texts = [board if isinstance(board, str) else "" for board in boards]
    joined = "\n".join(texts)
    shapes = empty_board(rules.sides or (rules.cells,)), "." * rules.cells
    if joined.translate(_SHAPE_ONLY) in ("\n".join([shape] * len(texts)) for shape in shapes):
        return joined.replace("\n", "")
    return None


def _read_plain(text: str, sides: tuple[int, ...]) -> Written | None:
    """The commonest notations, without the search among layouts: files hold millions of them."""
    marks = text.translate(
        _DIGITS if text[:1].isdigit() and text.replace("/", "").isdigit() else _LETTERS
    )
    if marks.translate(_SHAPE_ONLY) in (empty_board(sides), "." * prod(sides)):
        return Written(marks.replace("/", ""), sides)
    return None


def _text_layouts(text: str) -> Iterator[Layout]:
    if text.lstrip().startswith("[") and text.count("[") == 1 and ";" in text:
        rows = text.strip().strip("[]").split(";")
        yield from layouts_of("\n".join(row.strip() for row in rows))
    if "][" in text.replace(" ", ""):
        yield from layouts_of(text)
    listed = parse_list(text)
    yield from layouts_of(text) if listed is None else _list_layouts(listed)


def _list_layouts(board: object) -> Iterator[Layout]:
    rows: Rows = []
    _collect_rows(board, rows, 0)
    cells = [cell for row in rows for cell in row]
    if all(len(row) == 1 for row in rows):
        rows = [cells]
    as_rows = any(len(cell) > 1 and meaning(cell) is None for cell in cells)
    if as_rows or all(len(cell) > 1 and cell not in MARK_OF for cell in cells):
        if sum(map(len, cells)) > MAX_BOARD_CHARACTERS:
            raise LimitError(f"A board is at most {MAX_BOARD_CHARACTERS:,} characters long.")
        if min(map(len, cells), default=0) > 1:
            yield from layouts_of(tidy("\n".join(cells)))
    yield Layout(rows)


def _collect_rows(board: object, rows: Rows, depth: int) -> None:
    """Append the innermost lists, with their items as text."""
    if depth > MAX_DEPTH:
        raise too_deep()
    if hasattr(board, "tolist") and getattr(board, "shape", None):
        _check_items(prod(getattr(board, "shape", ())))
        board = board.tolist()
    if not isinstance(board, list | tuple):
        raise InputError(f"A board is text, a list or an array, not {type(board).__name__}.")
    _check_items(len(board) + len(rows))
    nested = [isinstance(item, list | tuple) or bool(getattr(item, "ndim", 0)) for item in board]
    if not any(nested):
        rows.append([_cell_text(item) for item in board])
    elif not all(nested):
        raise InputError("The board mixes cells and rows in one list.")
    else:
        for item in board:
            _collect_rows(item, rows, depth + 1)


def _cell_text(item: object) -> str:
    if isinstance(item, bytes):
        return item.decode(errors="replace")
    if isinstance(item, dict | set) or (isinstance(item, int) and item.bit_length() > 64):
        raise InputError(f"A cell holds a mark, not this {type(item).__name__}.")
    return str(item)


def _check_items(count: int) -> None:
    if count > _MAX_LIST_ITEMS:
        raise LimitError(f"The list has more than {_MAX_LIST_ITEMS:,} items, which no board has.")


def _choose(layouts: Iterable[Layout], rules: Rules | None) -> Written:
    """The one layout that gives a board, else the error of the one that came nearest."""
    readings: dict[bool, dict[str, Written]] = {False: {}, True: {}}
    errors: list[tuple[bool, InputError]] = []
    for layout in layouts:
        marked = False
        try:
            marks, notes = read_marks([cell for row in layout.rows for cell in row])
            marked = True
            sides = _sides_of([len(row) for row in layout.rows], rules)
        except InputError as error:
            errors.append((not marked or layout.fallback, error))
            continue
        if len(sides) > 2 and len(layout.rows) > 1 and len(layout.rows[0]) > sides[-1]:
            notes += ("Each row was read as a whole layer, not as layers side by side.",)
        written = Written(marks, sides, notes=(*notes, *filter(None, [layout.note])))
        readings[layout.fallback].setdefault(marks, written)
    found = list((readings[False] or readings[True]).values())
    if not found:
        raise min(errors, key=lambda entry: entry[0])[1]
    if len(found) > 1:
        one, other = (_printed(written) for written in found[:2])
        remedy = "Write . for each empty cell." if rules else "Choose the size with -v."
        raise InputError(f"The board can be read as {one} or as {other}.\n{remedy}")
    return found[0]


def _printed(written: Written) -> str:
    return empty_board(written.sides).replace(".", "{}").format(*written.marks)


def _sides_of(lengths: list[int], rules: Rules | None) -> tuple[int, ...]:
    """The board that rows of these lengths fill."""
    cells = sum(lengths)
    if not cells:
        raise InputError("No board given. Write one as XO./.X./..O, with . for an empty cell.")
    wrapped = rules and (not rules.sides or rules.cells == rules.sides[-1])
    if not wrapped:
        width = max(lengths, key=lambda length: (lengths.count(length), length))
        for row, length in enumerate(lengths, 1):
            if length != width:
                fault = "short" if length < width else "long"
                raise InputError(f"Row {row} is {fault}: it has {length} cells, not {width}.")
    if rules is None:
        sides = (3, 3, 3) if cells == 27 else (isqrt(cells),) * 2
        if prod(sides) != cells or cells < 9 or not _rows_fit(lengths, sides):
            found = (
                f"{len(lengths)} rows of {lengths[0]}" if lengths[1:] else say_count(cells, "cell")
            )
            example = f"{len(lengths)}x{lengths[0]}" if lengths[1:] else "3x4"
            raise InputError(
                f"The board has {found}, and classic has 9 cells in 3 rows.\n"
                f"If that size is meant, name the variant, as in -v {example}."
            )
        return sides
    if cells != rules.cells:
        raise InputError(
            f"The board has {say_count(cells, 'cell')}, and {rules.name} has {rules.cells}."
        )
    if rules.sides and not wrapped and not _rows_fit(lengths, rules.sides):
        raise InputError(
            f"The board has {len(lengths)} rows of {lengths[0]}, and {quoted(rules.name, 80)} is "
            f"{rules.size}: rows come first."
        )
    return rules.sides or (cells,)


def _rows_fit(lengths: list[int], sides: tuple[int, ...]) -> bool:
    return any(lengths[0] == prod(sides[axis:]) for axis in range(len(sides)))
