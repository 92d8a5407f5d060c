"""From the layouts of a text to the one board that it means."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from catalog.notation.boards.layouts import LIKELY, Cutter, Layout
from catalog.notation.boards.marks import Coding, is_balanced, read_marks, symbol_of
from catalog.notation.boards.planes import PlaneFormat
from catalog.notation.boards.shape import sides_in, sides_of, without_blocked
from catalog.notation.boards.written import Written
from catalog.notation.options import InputOptions
from catalog.notation.printing import empty_board
from catalog.rules.game import game_of
from catalog.rules.variant import Rules
from catalog.support.errors import InputError


@dataclass(frozen=True)
class Style:
    """What is known of how boards are written, from the options or from the rest of a file."""

    rules: Rules | None = None
    coding: Coding | None = None
    plane_names: tuple[str, ...] = ()
    planes: PlaneFormat | None = None

    @classmethod
    def of(cls, rules: Rules | None, options: InputOptions) -> Style:
        return cls(rules, Coding.of(*options.marks) if options.marks else None, options.planes)

    def layouts(self, text: str) -> Iterable[Layout]:
        return Cutter(sides_in(self.rules) if self.rules else None, self.coding).layouts(text)


def choose(layouts: Iterable[Layout], style: Style) -> Written:
    """The one board that the best layouts give, else the error of the layout that came nearest."""
    boards_by_rank: dict[int, dict[str, Written]] = defaultdict(dict)
    errors: list[tuple[bool, InputError]] = []
    for layout in layouts:
        cells = [cell for row in layout.rows for cell in row]
        try:
            marks, notes = read_marks(cells, style.coding)
        except InputError as error:
            errors.append((False, error))
            continue
        try:
            sides = sides_of([len(row) for row in layout.rows], style.rules)
            written = Written(without_blocked(marks, style.rules), sides, notes=notes)
        except InputError as error:
            errors.append((layout.rank <= LIKELY, error))
            continue
        written = written.noting(*_layout_notes(layout, written), *_hints(cells, written, style))
        boards_by_rank[layout.rank].setdefault(marks, written)
    if not boards_by_rank:
        raise max(errors, key=lambda came_near: came_near[0])[1]
    written, *rivals = boards_by_rank[min(boards_by_rank)].values()
    if rivals:
        remedy = "Write . for each empty cell."
        if rivals[0].sides != written.sides:
            remedy = "Choose the size with -v."
        raise InputError(
            f"The board can be read as {_printed(written)} or as {_printed(rivals[0])}.\n{remedy}"
        )
    return written


def _layout_notes(layout: Layout, written: Written) -> list[str]:
    notes = [layout.note] if layout.note else []
    rows, sides = layout.rows, written.sides
    if len(sides) > 2 and len(rows) > 1 and len(rows[0]) > sides[-1]:
        notes.append("Each row was read as a whole layer, not as layers side by side.")
    return notes


def _hints(cells: list[str], written: Written, style: Style) -> list[str]:
    """For numbers that no game gives: the coding under which one might."""
    if style.coding or is_balanced(written.marks) or not _takes_turns(style.rules):
        return []
    empty = next((symbol for symbol in map(symbol_of, cells) if symbol in ("-1", "2")), None)
    if empty and is_balanced(written.marks, "X", "."):
        return [f"If {empty} is the empty cell, add --marks 1,0,{empty} or --marks 0,1,{empty}."]
    return []


@lru_cache(maxsize=32)
def _takes_turns(rules: Rules | None) -> bool:
    return rules is None or game_of(rules).traits.own_tokens


def _printed(written: Written) -> str:
    return empty_board(written.sides).replace(".", "{}").format(*written.marks)
