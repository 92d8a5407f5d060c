"""Moves as people write them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from catalog.notation.marks import tidy
from catalog.notation.printing import cell_numbers
from catalog.rules.game import PLACED
from catalog.rules.positions import TOKENS
from catalog.rules.variant import Rules
from catalog.support.errors import InputError, LimitError, quoted

MAX_MOVES = 1000
_MAX_CHARACTERS = 20_000

_PLACE = r"[0-9]{1,6}|[a-np-wyz][0-9]{1,2}|[(\[] *[0-9]{1,6}(?: *, *[0-9]{1,6})+ *[)\]]"
_MOVE = re.compile(rf"(?:([xo]) ?[:@-]? ?)?(?:({_PLACE})-)?({_PLACE})(?![0-9])")
_BETWEEN = re.compile(r"""(?:[\s,;'"→⇒➔➡>]|->|=>|\.$|[0-9]+[.)](?=\s+\S|[a-z]))*""")
_WHOLE = re.compile(r"(?<=[0-9])(?:\.0+(?:e\+0+)?|e\+0+|\.(?=[,\]]))(?![0-9])")
_LOOK_ALIKES = str.maketrans("хо×❌⭕–—", "xoxxo--")


@dataclass(frozen=True)
class WrittenMove:
    """A move as written, not yet known to be legal. Cells count from 0."""

    text: str
    token: int | None
    source: int
    cell: int


def read_moves(
    moves: object, rules: Rules, numbering: str = "one"
) -> tuple[list[WrittenMove], list[str]]:
    """Read a list of moves, given as text or as a list. Also returns notes on anything assumed."""
    numbers = cell_numbers(rules, numbering)
    text = _as_text(moves, rules)
    if rules.cells <= 9 and re.fullmatch("[0-9]{3,}", text):
        text = " ".join(text)
    text = _bracketed(text, rules, min(numbers))
    if rules.pieces:
        text = re.sub(r"(?<=[xo])([0-9]+) ?(?:→|->) ?(?=[0-9])", r"\1-", text)
    elif not re.search(r"[xo][0-9]+-[0-9]", text):
        text = re.sub(r"(?<=[0-9)]) ?- ?(?=[0-9a-z(])", " ", text)
    found: list[WrittenMove] = []
    at = _skip(text, 0)
    while at < len(text):
        match = _MOVE.match(text, at)
        if not match:
            raise InputError(
                f"{quoted(text[at:].split()[0].upper())} is not a move. "
                "Write moves as X1 O5, 1 5, a1 b2 or (1,1) (2,2)."
            )
        token = TOKENS.index(match[1].upper()) if match[1] else None
        source = _cell_at(match[2], rules, numbers) if match[2] else PLACED
        written = match[0][0].upper() + match[0][1:] if match[1] else match[0]
        found.append(WrittenMove(written, token, source, _cell_at(match[3], rules, numbers)))
        at = _skip(text, match.end())
    if len(found) > MAX_MOVES:
        raise LimitError(f"A game is at most {MAX_MOVES:,} moves long.")
    paired = any(move.text.endswith((")", "]")) for move in found)
    return found, [f"Pairs were read as (row, column), counted from {min(numbers)}."] * paired


def _bracketed(text: str, rules: Rules, low: int) -> str:
    """Put brackets round coordinates written as 2,2 1,1, if they all lie on the board."""
    sides = rules.sides or ()
    groups = re.split(r"\s*[;\s]\s*", re.sub(r", +", ",", text))
    place = ",".join(["[0-9]{1,6}"] * len(sides))
    if len(groups) < 2 or not all(re.fullmatch(place, group) for group in groups):
        return text
    pairs = (zip(map(int, group.split(",")), sides, strict=True) for group in groups)
    on_board = all(index < side + low for pair in pairs for index, side in pair)
    return " ".join(f"({group})" for group in groups) if on_board else text


def _skip(text: str, at: int) -> int:
    between = _BETWEEN.match(text, at)
    return between.end() if between else at


def _as_text(moves: object, rules: Rules) -> str:
    if hasattr(moves, "tolist"):
        moves = moves.tolist()
    if isinstance(moves, list | tuple | range):
        if len(moves) > MAX_MOVES:
            raise LimitError(f"A game is at most {MAX_MOVES:,} moves long.")
        moves = " ".join(map(_item_text, moves))
    if not isinstance(moves, str | int):
        raise InputError(f"Moves are text or a list, not {type(moves).__name__}.")
    if len(str(moves)) > _MAX_CHARACTERS:
        raise LimitError(f"A list of moves is at most {_MAX_CHARACTERS:,} characters long.")
    text = tidy(str(moves)).lower().translate(_LOOK_ALIKES).strip()
    text = _WHOLE.sub("", re.sub(r"^array\((.*)\)$", r"\1", text))
    one_place = rules.sides and text[:1] == "(" and text.count(",") == len(rules.sides) - 1
    enclosed = re.fullmatch(r"[(\[]((?:[^][()]|[(\[][^][()]*[)\]])*)[)\]]", text)
    return enclosed[1] if enclosed and not one_place else text


def _item_text(move: object) -> str:
    if not isinstance(move, list | tuple):
        return str(move)
    if any(isinstance(part, list | tuple) for part in move):
        raise InputError("A move is a number, a name or a pair, not a nested list.")
    return f"({','.join(map(str, move))})"


def _cell_at(place: str, rules: Rules, numbers: Sequence[int]) -> int:
    low, high = min(numbers), max(numbers)
    hint = " If cells count from 0, add --numbering zero." if low else ""
    if place.isdigit():
        if int(place) not in numbers:
            raise InputError(
                f"There is no cell {int(place)}: cells run from {low} to {high}."
                + hint * (int(place) == 0)
            )
        return numbers.index(int(place))
    if place[0].isalpha():
        indexes = [int(place[1:]) - 1, ord(place[0]) - ord("a")]
    else:
        indexes = [int(number) - low for number in re.findall("[0-9]+", place)]
    if len(indexes) != len(rules.sides or ()):
        raise InputError(f"{quoted(place)} names no cell on {rules.size}. Use the cell's number.")
    cell = 0
    for index, side in zip(indexes, rules.sides or (), strict=True):
        if not 0 <= index < side:
            counted_from_zero = index < 0 and not place[0].isalpha()
            raise InputError(f"{place} is off the {rules.size} board." + hint * counted_from_zero)
        cell = cell * side + index
    return cell
