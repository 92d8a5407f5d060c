"""What the text in a cell means: X, O or empty."""

import re
import unicodedata
from collections.abc import Sequence

from catalog.notation.printing import NUMPAD
from catalog.support.errors import InputError, quoted

_SPELLINGS = {
    "X": [*"xхχ×✕✖✗✘❌❎╳⨉☓"],
    "O": [*"oоο○◯⭕〇🅾◦⚬"],
    ".": [*".-_+be*?#~·∙•‐–—□▢☐⬜⬛◻◼◽◾▫▪🔲🔳➖", "", "blank", "empty", "none", "null", "nan"],
}
MARK_OF = {
    spelling: mark
    for mark, spellings in _SPELLINGS.items()
    for word in spellings
    for spelling in (word, word.upper())
}
_NUMBER = re.compile(r"([+-]?[0-9]{1,3})(?:[.,]0+|\.)?(?:e[+-]0+)?")
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\ufeff\ufe0e\ufe0f\u200b-\u200f\u2060\u20e3]")
_LOOK_ALIKES = str.maketrans("−‘’“”", "-''\"\"")


def tidy(text: str) -> str:
    """The text without colour codes, invisible characters and typographers' variants."""
    text = _INVISIBLE.sub("", text)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_LOOK_ALIKES)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def meaning(cell: str) -> str | int | None:
    """A cell's mark, its number if it holds one, or None."""
    if cell in MARK_OF:
        return MARK_OF[cell]
    word = tidy(cell).strip().strip("'\"").strip().lower()
    if number := _NUMBER.fullmatch(word):
        return int(number[1])
    return MARK_OF.get(word)


def read_marks(cells: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    """The cells as a string of X, O and dots, with notes on anything assumed."""
    meanings = [meaning(cell) for cell in cells]
    if None in meanings:
        raise _no_mark(cells[meanings.index(None)])
    numbers = {at: number for at, number in enumerate(meanings) if isinstance(number, int)}
    marks = "".join(mark if isinstance(mark, str) else "." for mark in meanings)
    if not numbers:
        return marks, ()

    def filled(code: dict[int, str]) -> str:
        return "".join(
            code.get(numbers[at], ".") if at in numbers else m for at, m in enumerate(marks)
        )

    blanks = "." in meanings
    if "X" in marks or "O" in marks or max(numbers.values()) > 2:
        if not blanks and _own_numbers(numbers, len(cells)):
            lone_zero = numbers == {0: 0}
            return marks, ("The 0 was read as the number of an empty cell.",) * lone_zero
        labels = {at: number for at, number in numbers.items() if number}
        if not marks.strip(".") or (labels and (blanks or not _own_numbers(labels, len(cells)))):
            raise _stray_number(labels, lettered=bool(marks.strip(".")))
        return filled({0: "O"}), ("0 was read as O.",)
    used = set(numbers.values())
    if min(used) < -1:
        raise _no_mark(str(min(used)))
    if {2, -1} <= used:
        raise InputError("The board holds both 2 and -1. Use one of them for O.")
    if blanks and 0 in used and not used & {2, -1}:
        raise InputError(
            f"Beside blanks, 0 may be empty ({filled({1: 'X'})}) or O "
            f"({filled({1: 'X', 0: 'O'})}).\nWrite O as 2 or -1, or use the letters."
        )
    return filled({1: "X", 2: "O", -1: "O"}), ()


def _own_numbers(numbers: dict[int, int], cells: int) -> bool:
    schemes = [range(1, cells + 1), range(cells), *([NUMPAD] if cells == len(NUMPAD) else [])]
    return any(all(scheme[at] == number for at, number in numbers.items()) for scheme in schemes)


def _no_mark(cell: str) -> InputError:
    return InputError(f"{quoted(cell.strip())} is not a mark. Use X, O, and . for an empty cell.")


def _stray_number(numbers: dict[int, int], lettered: bool) -> InputError:
    if not lettered:
        return InputError(
            f"{max(numbers.values())} is not a mark: 1 is X, 2 or -1 is O, and 0 is empty.\n"
            "For a list of moves, use --moves."
        )
    stray = next((n for at, n in numbers.items() if n != at + 1), next(iter(numbers.values())))
    return InputError(
        f"{stray} is not a mark. Beside letters, digits are empty cells only where every empty "
        "cell holds its own number.\nFor a list of moves, use --moves."
    )
