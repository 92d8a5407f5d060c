"""Which board some rows of cells fill."""

from math import isqrt, prod

from catalog.notation.boards.marks import BLOCKED, EMPTY
from catalog.rules.variant import Rules
from catalog.support.errors import InputError, quoted
from catalog.support.progress import say_count

Sides = tuple[int, ...]

_CUBES = {27: (3, 3, 3), 64: (4, 4, 4)}
_CONNECT_FOUR = (6, 7)


def sides_in(rules: Rules) -> Sides:
    """A variant's sides. Bare points count as one row."""
    return rules.sides or (rules.cells,)


def square_of(cells: int) -> Sides | None:
    side = isqrt(cells)
    return (side, side) if side >= 3 and side * side == cells else None


def sides_of(lengths: list[int], rules: Rules | None) -> Sides:
    """The board that rows of these lengths fill. Without `rules`, a square or a cube."""
    cells = sum(lengths)
    if not cells:
        raise InputError("No board given. Write one as XO./.X./..O, with . for an empty cell.")
    if rules is None:
        _check_even_rows(lengths)
        return _sides_without_a_variant(lengths)
    sides = sides_in(rules)
    # A board of one row may be wrapped anywhere.
    has_rows = rules.cells != sides[-1]
    if has_rows:
        _check_even_rows(lengths)
    if cells != rules.cells:
        raise InputError(
            f"The board has {say_count(cells, 'cell')}, and {rules.name} has {rules.cells}."
        )
    if has_rows and not _row_fits(lengths[0], sides):
        raise InputError(
            f"The board has {len(lengths)} rows of {lengths[0]}, and {quoted(rules.name, 80)} is "
            f"{rules.size}: rows come first."
        )
    return sides


def _check_even_rows(lengths: list[int]) -> None:
    width = max(lengths, key=lambda length: (lengths.count(length), length))
    for row, length in enumerate(lengths, 1):
        if length != width:
            fault = "short" if length < width else "long"
            raise InputError(f"Row {row} is {fault}: it has {length} cells, not {width}.")


def _sides_without_a_variant(lengths: list[int]) -> Sides:
    cells, rows, width = sum(lengths), len(lengths), lengths[0]
    shapes = (square_of(cells), _CUBES.get(cells))
    fitting = [sides for sides in shapes if sides and _row_fits(width, sides)]
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        raise InputError(f"{cells} cells may be a square or a cube.\nAdd -v 8x8 or -v qubic.")
    found = f"{rows} rows of {width}" if rows > 1 else say_count(cells, "cell")
    example = f"{rows}x{width}" if rows > 1 else "3x4"
    if cells == prod(_CONNECT_FOUR) and _row_fits(width, _CONNECT_FOUR):
        example = "connect4"
    raise InputError(
        f"The board has {found}, and classic has 9 cells in 3 rows.\n"
        f"If that size is meant, name the variant, as in -v {example}."
    )


def _row_fits(length: int, sides: Sides) -> bool:
    """Whether a written row is one row of the board, one layer, or all of it."""
    return any(length == prod(sides[axis:]) for axis in range(len(sides)))


def without_blocked(marks: str, rules: Rules | None) -> str:
    """The marks with a dot for each #. Where no cell is blocked, # may be the one empty mark."""
    if BLOCKED not in marks:
        return marks
    blocked = rules.blocked_cells if rules else ()
    written = [cell for cell, mark in enumerate(marks) if mark == BLOCKED]
    strays = [cell for cell in written if cell not in blocked]
    if strays and (blocked or EMPTY in marks):
        cells = "+".join(str(cell + 1) for cell in written)
        raise InputError(
            f"Cell {strays[0] + 1} holds #, and is not blocked in this variant.\n"
            f"Add blocked={cells} to -v, or write . for an empty cell."
        )
    return marks.replace(BLOCKED, EMPTY)
