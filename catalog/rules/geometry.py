"""Lines, links and symmetries of grids. Cells count from 0, in printing order."""

from itertools import pairwise, permutations, product

Sides = tuple[int, ...]
Cells = tuple[int, ...]
Squares = frozenset[tuple[int, int]]


def _numbered(sides: Sides) -> dict[tuple[int, ...], int]:
    return {place: cell for cell, place in enumerate(product(*map(range, sides)))}


def rows_of(sides: Sides, k: int) -> tuple[Cells, ...]:
    """Every straight run of k cells, in any direction."""
    cell_at = _numbered(sides)
    still = (0,) * len(sides)
    steps = [step for step in product((-1, 0, 1), repeat=len(sides)) if step > still]
    rows = set()
    for start, step in product(cell_at, steps):
        if tuple(a + (k - 1) * d for a, d in zip(start, step, strict=True)) in cell_at:
            run = (tuple(a + i * d for a, d in zip(start, step, strict=True)) for i in range(k))
            rows.add(tuple(cell_at[place] for place in run))
    return tuple(sorted(rows))


def links_of(sides: Sides, k: int) -> tuple[Cells, ...]:
    """Every pair of neighbours in a row of k."""
    return tuple(sorted({pair for row in rows_of(sides, k) for pair in pairwise(row)}))


def symmetries_of(sides: Sides) -> list[Cells]:
    """The rotations and reflections of the grid, as the cell that each cell goes to."""
    cell_at = _numbered(sides)
    found = set()
    for axes in permutations(range(len(sides))):
        if tuple(sides[axis] for axis in axes) != sides:
            continue
        for flips in product((False, True), repeat=len(sides)):
            moved = list(zip(axes, flips, strict=True))
            places = (
                tuple(
                    sides[axis] - 1 - place[axis] if flip else place[axis] for axis, flip in moved
                )
                for place in cell_at
            )
            found.add(tuple(cell_at[place] for place in places))
    return sorted(found)


def mirrors_of(sides: Sides) -> list[Cells]:
    """The symmetries that leave down pointing down."""
    rows, columns = sides
    cells = range(rows * columns)
    return sorted({tuple(cells), tuple(c + columns - 1 - 2 * (c % columns) for c in cells)})


def squares_of(shape: str) -> Squares:
    return frozenset(
        (r, c) for r, row in enumerate(shape.split("/")) for c, m in enumerate(row) if m == "X"
    )


def is_connected(squares: Squares) -> bool:
    left = set(squares)
    frontier = [left.pop()]
    for r, c in frontier:
        neighbours = left & {(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)}
        left -= neighbours
        frontier.extend(neighbours)
    return not left


def _turned(squares: Squares) -> set[Squares]:
    """The polyomino turned and flipped, each time pushed into the top left corner."""
    found = set()
    for transpose, down, across in product((False, True), (1, -1), (1, -1)):
        moved = [
            (down * c, across * r) if transpose else (down * r, across * c) for r, c in squares
        ]
        top, left = min(r for r, _ in moved), min(c for _, c in moved)
        found.add(frozenset((r - top, c - left) for r, c in moved))
    return found


def _extent(squares: Squares) -> tuple[int, int]:
    return max(r for r, _ in squares) + 1, max(c for _, c in squares) + 1


def shape_name(squares: Squares) -> str:
    """One spelling for a polyomino however it is turned: lying flat, its squares early."""
    names = []
    for turned in _turned(squares):
        height, width = _extent(turned)
        if height <= width:
            rows = ("".join(".X"[(r, c) in turned] for c in range(width)) for r in range(height))
            names.append("/".join(rows))
    return max(names)


def placements_of(sides: Sides, shape: str) -> tuple[Cells, ...]:
    """Every way to lay the polyomino on the grid."""
    rows, columns = sides
    found = set()
    for turned in _turned(squares_of(shape)):
        height, width = _extent(turned)
        for top, left in product(range(rows - height + 1), range(columns - width + 1)):
            found.add(tuple(sorted((top + r) * columns + left + c for r, c in turned)))
    return tuple(sorted(found))
