"""What the text in a cell means.

A *symbol* is a cell's text with its spelling evened out: `1.0` and `+1` are the symbol `1`, and
`null`, `None` and a space are the symbol "". A *coding* says which symbol is which mark. Without
one, the usual meanings apply: X and O, or 1 for X, 2 or -1 for O and 0 for empty.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from catalog.notation.encoding import tidy
from catalog.notation.printing import NUMPAD
from catalog.support.errors import InputError, quoted

EMPTY, BLOCKED = ".", "#"

EMPTY_SYMBOLS = (*".-_+e*?~·∙•‐–—□▢☐⬜⬛◻◼◽◾▫▪🔲🔳➖", "", "blank", "empty")
USUAL_MARKS = {
    **dict.fromkeys("xхχ×✕✖✗✘❌❎╳⨉☓", "X"),
    **dict.fromkeys("oоο○◯⭕〇🅾◦⚬", "O"),
    **dict.fromkeys((*EMPTY_SYMBOLS, "b"), EMPTY),
    BLOCKED: BLOCKED,
}

_NO_VALUE = ("none", "null", "nan", "nil", "undefined")
_WHOLE_NUMBER = re.compile(r"([+-]?[0-9]{1,3})(?:[.,]0+|\.)?(?:e[+-]0+)?")
_ENUM_MEMBER = re.compile(r"(?:mark|player|cell|piece|square|token|symbol|tile)\w*\.([a-z]+)")

Reading = tuple[str, tuple[str, ...]]
"""A mark for each cell, and notes on anything assumed."""


@dataclass(frozen=True, eq=False)
class Coding:
    marks: Mapping[str, str]
    """The mark of each symbol."""

    @classmethod
    def of(cls, x: str, o: str, empty: str) -> Coding:
        """The coding that --marks gives."""
        marks = {symbol_of(x): "X", symbol_of(o): "O", symbol_of(empty): EMPTY}
        if len(marks) < 3:
            raise InputError("--marks takes three different marks, and case does not count.")
        return cls({BLOCKED: BLOCKED} | marks)

    def __str__(self) -> str:
        """As in `1 for X, 0 for O and -1 for empty`."""
        symbols = {mark: symbol for symbol, mark in reversed([*self.marks.items()])}
        x, o, empty = (symbols.get(mark) or "a blank" for mark in ("X", "O", EMPTY))
        return f"{x} for X, {o} for O and {empty} for empty"


def symbol_of(cell: str) -> str:
    # Long cells are prose, and would fill the cache.
    return _short_symbol(cell) if len(cell) <= 40 else cell.strip().lower()


@lru_cache(maxsize=4096)
def _short_symbol(cell: str) -> str:
    word = tidy(cell).strip().strip("'\"").strip().lower()
    if number := _WHOLE_NUMBER.fullmatch(word):
        return str(int(number[1]))
    if member := _ENUM_MEMBER.fullmatch(word):
        word = member[1]
    return "" if word in _NO_VALUE else word


def meaning(cell: str, coding: Coding | None = None) -> str | int | None:
    """A cell's mark, or None. Without a coding, a number is left for the whole board to explain."""
    symbol = symbol_of(cell)
    if coding:
        return coding.marks.get(symbol)
    if symbol in USUAL_MARKS:
        return USUAL_MARKS[symbol]
    number = _WHOLE_NUMBER.fullmatch(symbol)
    return int(number[1]) if number else None


def is_balanced(marks: str, x: str = "X", o: str = "O") -> bool:
    """Whether two players could have placed these in turn."""
    return abs(marks.count(x) - marks.count(o)) <= 1


def read_marks(cells: Sequence[str], coding: Coding | None) -> Reading:
    """The marks of one board's cells."""
    meanings = [meaning(cell, coding) for cell in cells]
    if None in meanings:
        raise _no_mark(cells[meanings.index(None)], coding)
    marks = "".join(mark if isinstance(mark, str) else EMPTY for mark in meanings)
    if coding:
        return marks, ()
    numbers = {at: number for at, number in enumerate(meanings) if isinstance(number, int)}
    if not numbers:
        return marks, _notes_on_b(cells, marks)
    has_blanks = EMPTY in meanings
    if "X" in marks or "O" in marks or max(numbers.values()) > 2:
        return _numbers_among_letters(marks, numbers, has_blanks or BLOCKED in meanings)
    return _numbers_as_marks(marks, numbers, has_blanks)


def _notes_on_b(cells: Sequence[str], marks: str) -> tuple[str, ...]:
    """B is a blank in the UCI data, but beside another empty mark it may be Black or Blue."""
    empties = {symbol_of(cell) for cell, mark in zip(cells, marks, strict=True) if mark == EMPTY}
    if "b" not in empties or len(empties) == 1:
        return ()
    if "X" in marks and "O" in marks:
        return ("B was read as an empty cell.",)
    raise b_may_be_a_player(marks, min(empties - {"b"}))


def b_may_be_a_player(marks: str, empty: str) -> InputError:
    players = "X,B" if "X" in marks else "B,O" if "O" in marks else "B,W"
    return InputError(
        "B stands beside another empty mark, so it may be a player.\n"
        f"Write every empty cell alike, or name the marks, as in --marks {players},{empty}"
    )


def _numbers_among_letters(marks: str, numbers: dict[int, int], has_blanks: bool) -> Reading:
    """Beside X and O, numbers label the empty cells, and 0 may be O or empty."""
    if not has_blanks and _are_labels(numbers, len(marks)):
        if numbers == {0: 0}:
            return marks, ("The 0 was read as the number of an empty cell.",)
        return marks, ()
    labels = {at: number for at, number in numbers.items() if number}
    if not marks.strip(EMPTY):
        raise InputError(
            f"{max(labels.values())} is not a mark: 1 is X, 2 or -1 is O, and 0 is empty.\n"
            "Name other marks with --marks X,O,EMPTY. For a list of moves, use --moves."
        )
    if labels and (has_blanks or not _are_labels(labels, len(marks))):
        stray = next((n for at, n in labels.items() if n != at + 1), min(labels.values()))
        raise InputError(
            f"{stray} is not a mark. Beside letters, digits are empty cells only where every empty "
            "cell holds its own number.\nFor a list of moves, use --moves."
        )
    zero_as_o = _filled(marks, numbers, {0: "O"})
    if not (has_blanks or labels or is_balanced(zero_as_o)) and is_balanced(marks):
        return marks, ("0 was read as an empty cell.",)
    return zero_as_o, ("0 was read as O.",)


def _numbers_as_marks(marks: str, numbers: dict[int, int], has_blanks: bool) -> Reading:
    used = set(numbers.values())
    if min(used) < -1:
        raise _no_mark(str(min(used)), None)
    if {2, -1} <= used:
        raise InputError(
            "The board holds both 2 and -1. Use one of them for O.\n"
            "If one of them is empty, say so, as in --marks 1,2,-1."
        )
    usual = _filled(marks, numbers, {1: "X", 2: "O", -1: "O"})
    if not (has_blanks and 0 in used):
        return usual, ()
    if used & {2, -1}:
        return usual, ("Both 0 and a blank were read as empty cells.",)
    raise InputError(
        f"Beside blanks, 0 may be empty ({usual}) or a player.\n"
        "Name X, O and the empty cell, as in --marks 0,1,null or --marks 1,0,null."
    )


def _filled(marks: str, numbers: dict[int, int], tokens: dict[int, str]) -> str:
    cells = list(marks)
    for at, number in numbers.items():
        cells[at] = tokens.get(number, EMPTY)
    return "".join(cells)


def _are_labels(numbers: dict[int, int], cells: int) -> bool:
    """Whether each cell holds its own number, counted from 1, from 0 or as on a numpad."""
    numberings: list[Sequence[int]] = [range(1, cells + 1), range(cells)]
    if cells == len(NUMPAD):
        numberings.append(NUMPAD)
    return any(all(own[at] == number for at, number in numbers.items()) for own in numberings)


def _no_mark(cell: str, coding: Coding | None) -> InputError:
    if coding:
        return InputError(f"{quoted(cell.strip())} is not a mark: the marks are {coding}.")
    return InputError(
        f"{quoted(cell.strip())} is not a mark. Use X, O, and . for an empty cell.\n"
        "Or name your own marks in that order, as in --marks R,Y,."
    )
