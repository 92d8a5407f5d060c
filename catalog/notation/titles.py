"""What the titles of columns, or the keys of an object, say about what they hold."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import prod
from typing import TypeVar

from catalog.notation.encoding import tidy
from catalog.notation.printing import NUMPAD
from catalog.rules.game import game_of
from catalog.rules.spec import parse_spec
from catalog.rules.variant import Rules
from catalog.support.errors import InputError

BOARD_TITLES = (
    *("position", "board", "state", "boards", "grid", "input", "board_state", "game_state"),
    *("observation", "obs", "cells", "squares", "planes"),
)
"""The likeliest first."""
GAME_TITLES = (
    *("moves", "history", "move_history", "move_sequence", "move_list", "moves_played"),
    *("actions", "sequence", "game", "transcript"),
)
SURE_TURN_TITLES = (
    *("turn", "to_move", "to_play", "side_to_move", "player_to_move", "whose_turn", "next_player"),
    *("current_player", "active_player", "player_turn", "current_turn", "next_turn", "stm", "next"),
)
WHETHER_X_TITLES = ("x_to_move", "x_turn", "is_x_turn", "x_is_next", "is_x_next")
TURN_TITLES = (
    *SURE_TURN_TITLES,
    *WHETHER_X_TITLES,
    *("player", "mover", "side", "agent", "mark", "symbol", "token"),
)
"""The later ones may also name who moved last."""
FIRST_TITLES = ("first", "began", "first_player", "starter", "starting_player", "who_started")
SURE_VARIANT_TITLES = ("variant", "rules", "ruleset", "game_variant", "variant_name")
VARIANT_TITLES = (*SURE_VARIANT_TITLES, "spec", "game", "mode", "game_type", "game_mode")
RULE_TITLES = ("misere", "wild", "gravity", "goal", "k", "win_length", "pieces", "vanish", "wrap")
ABOUT_THE_RESULT = re.compile("win|won|result|outcome|class|label")

LONGEST_TITLE = 60

_HEIGHTS = {"t": 0, "u": 0, "m": 1, "c": 1, "b": 2, "l": 2}
_BREADTHS = {"l": 0, "m": 1, "c": 1, "r": 2}
_PLACE = re.compile(
    r"(t|m|c|b|top|upper|mid|middle|center|centre|bot|bottom|low|lower)_?"
    r"(l|m|c|r|left|mid|middle|center|centre|right)(?:_?(?:square|cell))?"
)
_WINDS = ("nw", "n", "ne", "w", "c", "e", "sw", "s", "se")
_CHESS_SQUARE = re.compile(r"((?:[a-z]+_)?)([a-p])_?([0-9]{1,2})")
_COLUMN_THEN_ROW = re.compile(r"(?:\w*_)?(?:c|col|column|x)_?#_?(?:r|row|y)_?#")

Cell = TypeVar("Cell")


@dataclass(frozen=True)
class TitledGrid:
    """Where each cell of a board is among some titles, row by row."""

    at: tuple[int, ...]
    width: int
    """The cells in a row; all of them where the titles only count cells."""
    order: str = "row by row"

    def rows_of(self, cells: Sequence[Cell]) -> list[list[Cell]]:
        starts = range(0, len(self.at), self.width)
        return [[cells[at] for at in self.at[start : start + self.width]] for start in starts]


def plain_title(title: object) -> str:
    """`Side to move`, `sideToMove` and `side-to-move` are all `side_to_move`."""
    start = tidy(str(title).strip()[:LONGEST_TITLE])
    words = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[a-zXO])(?=[A-Z][a-z])", " ", start)
    return re.sub(r"[\W_]+", "_", words.lower()).strip("_")


@lru_cache(maxsize=256)
def variant_named(text: str) -> Rules | None:
    """The rules that a cell names. Never a rules file: data does not get to open files."""
    try:
        return parse_spec(text.strip()) if text.strip() and len(text) < 200 else None
    except InputError:
        return None


def grids_of_titles(titles: Sequence[str], rules: Rules | None) -> list[TitledGrid]:
    """Every set of titles that names the cells of a board, of whatever size."""
    plain = [plain_title(title) for title in titles]
    from_bottom = rules is not None and game_of(rules).traits.marks_fall
    grids = [_by_place(plain), *_by_square(plain, from_bottom), *_by_numbers(plain)]
    return [grid for grid in grids if grid]


def grid_of_titles(titles: Sequence[str], rules: Rules | None) -> TitledGrid | None:
    """The largest such set, if it is most of the titles."""
    grid = max(grids_of_titles(titles, rules), key=lambda grid: len(grid.at), default=None)
    return grid if grid and 2 * len(grid.at) > len(titles) else None


def _by_place(titles: list[str]) -> TitledGrid | None:
    """TL, top-left, mid-R or NW."""
    places: dict[tuple[int, ...], int] = {}
    for at, title in enumerate(titles):
        if place := _PLACE.fullmatch(title):
            places[_HEIGHTS[place[1][0]], _BREADTHS[place[2][0]]] = at
        elif title in _WINDS:
            places[divmod(_WINDS.index(title), 3)] = at
        elif title in ("center", "centre", "middle"):
            places[1, 1] = at
    return _grid(places) if len(places) == 9 else None


def _by_square(titles: list[str], from_bottom: bool) -> list[TitledGrid | None]:
    """a1 or 1a: the letter is the column, and 1 the top row; where marks fall, the bottom."""
    squares: dict[str, dict[tuple[int, ...], int]] = defaultdict(dict)
    for at, title in enumerate(titles):
        if square := _CHESS_SQUARE.fullmatch(re.sub(r"^([0-9]{1,2})([a-p])$", r"\2\1", title)):
            row, column = int(square[3]), ord(square[2]) - ord("a")
            squares[square[1]][-row if from_bottom else row, column] = at
    order = f"with a1 at the {'bottom' if from_bottom else 'top'} left and b1 to its right"
    return [
        _grid(places, order)
        for places in squares.values()
        if {0, 1} <= {column for _, column in places} and _columns_run_on(places)
    ]


def _columns_run_on(places: dict[tuple[int, ...], int]) -> bool:
    columns = {column for _, column in places}
    return len(columns) == max(columns) + 1


def _by_numbers(titles: list[str]) -> list[TitledGrid | None]:
    """Titles that differ only in their numbers: c1 to c9, r1c1, col_0_row_2, cell00."""
    families: dict[str, dict[tuple[int, ...], int]] = defaultdict(dict)
    stems = [re.sub("[0-9]+", "#", title) for title in titles]
    for at, title in enumerate(titles):
        if numbers := re.findall("[0-9]+", title):
            families[stems[at]][tuple(map(int, numbers))] = at
    grids = []
    for stem, places in families.items():
        if stem.count("#") > 1 and stems.count(stem) > len(places):
            continue  # c0_-1 and c0_1 name values of a cell, and only the sign tells them apart.
        if _COLUMN_THEN_ROW.fullmatch(stem):
            places = _rekeyed(places, lambda numbers: numbers[::-1])
        elif tuple(number for number, *_ in places) == NUMPAD:
            places = _rekeyed(places, lambda numbers: (NUMPAD.index(numbers[0]),))
        grids.append(_grid(places))
    return grids


def _rekeyed(
    places: dict[tuple[int, ...], int], key: Callable[[tuple[int, ...]], tuple[int, ...]]
) -> dict[tuple[int, ...], int]:
    return {key(numbers): at for numbers, at in places.items()}


def _grid(places: dict[tuple[int, ...], int], order: str = "row by row") -> TitledGrid | None:
    """The titles in the order of their coordinates, if those fill a grid."""
    sides = [len(set(axis)) for axis in zip(*places, strict=True)]
    if len(places) < 4 or prod(sides) != len(places):
        return None
    return TitledGrid(tuple(places[place] for place in sorted(places)), sides[-1], order)
