"""What comes round a board: the keys of an object, the rest of a tuple, the words of a prompt."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from catalog.notation.boards import grids
from catalog.notation.boards.marks import Coding, meaning
from catalog.notation.titles import (
    ABOUT_THE_RESULT,
    BOARD_TITLES,
    FIRST_TITLES,
    RULE_TITLES,
    SURE_TURN_TITLES,
    SURE_VARIANT_TITLES,
    TURN_TITLES,
    VARIANT_TITLES,
    WHETHER_X_TITLES,
    plain_title,
    variant_named,
)
from catalog.support.errors import InputError, quoted

_TURN_PHRASE = re.compile(
    r"\b([xo])\)?(?:'s (?:turn|move)| to (?:move|play|go)| moves next| is next)"
    r"|(?:turn|to move|to play|next player|current player|next)\W{1,4}(?:is |player )?([xo])\b",
    re.IGNORECASE,
)
_LINE_TITLE = re.compile(
    r"\s*(?:row ?\d{1,2}|(?:current |game )?(?:board|state|position|grid)(?: state)?) ?[:=] ?",
    re.IGNORECASE,
)
_NOT_PART_OF_A_BOARD = re.compile(r"\s*(?:```\w*|(?:[zl] ?=? ?\d:?\s*)+)\s*", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]{3,}")
_PRINTED_ARRAY = re.compile(r"\s*(?:\w{1,20}\.)?(?:array|tensor)\(", re.IGNORECASE)


@dataclass(frozen=True)
class Unwrapped:
    """A board without its surroundings, and what they said."""

    board: Any
    turn: str | None = None
    notes: tuple[str, ...] = ()
    variant: str | None = None
    first: str | None = None


def from_object(entries: Mapping[str, Any], coding: Coding | None) -> Unwrapped:
    """The board in an object such as `{"board": […], "turn": "O"}`."""
    by_title = {plain_title(key): value for key, value in entries.items()}
    boards = [by_title[title] for title in BOARD_TITLES if title in by_title]
    nested = [value for value in entries.values() if not isinstance(value, str)]
    if not boards and len(nested) != 1:
        keys = ", ".join(quoted(key) for key in list(entries)[:10])
        raise InputError(f"The object has no key 'board', among {keys or 'none'}.")
    turn, notes = None, []
    for title in (title for title in TURN_TITLES if title in by_title):
        word = str(by_title[title])
        token = meaning(word, coding) or meaning(word)
        if token == -1 and title in SURE_TURN_TITLES and not coding:
            token = "O"
        if title in WHETHER_X_TITLES:
            token = {"true": "X", "false": "O"}.get(word.lower())
        if token in ("X", "O") and turn is None:
            turn = str(token)
            notes.append(f"The key {quoted(title)} was read as the token to move.")
        elif token is None or token != turn:
            notes.append(f"The key {quoted(title)} was not used; --turn says who is to move.")
    first = None
    for title in (title for title in FIRST_TITLES if title in by_title):
        token = meaning(str(by_title[title]))
        if token in ("X", "O") and first is None:
            first = str(token)
            notes.append(f"The key {quoted(title)} was read as the token that began.")
        else:
            notes.append(f"The key {quoted(title)} was not used; --first says which token began.")
    for title in (title for title in RULE_TITLES if title in by_title):
        notes.append(f"The key {quoted(title)} was not used; -v gives the rules.")
    said = {title: str(by_title[title]) for title in VARIANT_TITLES if title in by_title}
    variant = next(filter(variant_named, said.values()), None)
    if variant is None and (title := next((t for t in SURE_VARIANT_TITLES if t in said), "")):
        notes.append(f"The key {quoted(title)} was not used: it names no variant; -v does.")
    notes += _notes_on_other_tokens(by_title)
    return Unwrapped((boards or nested)[0], turn, tuple(notes), variant, first)


def _notes_on_other_tokens(by_title: Mapping[str, Any]) -> list[str]:
    return [
        f"The key {quoted(title)} was not used; --turn says who is to move."
        for title, value in by_title.items()
        if title not in (*TURN_TITLES, *FIRST_TITLES)
        and not ABOUT_THE_RESULT.search(title)
        and str(value).upper() in ("X", "O")
    ]


def from_tuple(items: list[Any], coding: Coding | None) -> Unwrapped | None:
    """The board in a tuple such as `(board, 'X')` or `(observation, {})`; None for other lists."""
    boards = [item for item in items if _may_be_a_board(item, coding)]
    others = [item for item in items if not _may_be_a_board(item, coding)]
    if len(boards) != 1 or not 0 < len(others) <= 4:
        return None
    words = [item for item in others if isinstance(item, str)]
    if any(isinstance(item, list) and item for item in others):
        return None
    tokens = [meaning(word, coding) or meaning(word) for word in words]
    if tokens in (["X"], ["O"]):
        note = f"The {quoted(words[0])} beside the board was read as the token to move."
        return Unwrapped(boards[0], str(tokens[0]), (note,))
    if words:
        note = f"The {quoted(words[0])} beside the board was not used; --turn says who is to move."
        return Unwrapped(boards[0], notes=(note,))
    return Unwrapped(boards[0])


def _may_be_a_board(item: Any, coding: Coding | None) -> bool:
    if isinstance(item, str):
        return len(item) >= 9 and meaning(item, coding) is None and not _is_prose(item, coding)
    if isinstance(item, dict):
        return any(plain_title(key) in BOARD_TITLES for key in item)
    return len(item) > 1


def from_prose(text: str, coding: Coding | None) -> Unwrapped | None:
    """The board among lines of words, as in a prompt; None if there are no words."""
    turns = {(said[1] or said[2]).upper() for said in _TURN_PHRASE.finditer(text)}
    lines = []
    for line in text.split("\n"):
        if title := _LINE_TITLE.match(line):
            line = line[title.end() :]
        if said := _TURN_PHRASE.search(line):
            before = line[: said.start()].rstrip(" ,;(")
            line = before if re.search(r"\S{9}", before) else ""
        if not _is_prose(line, coding) and not _NOT_PART_OF_A_BOARD.fullmatch(line):
            lines.append(line)
    board = "\n".join(lines)
    if board == text or not board.strip():
        return None
    if len(turns) == 1:
        (turn,) = turns
        return Unwrapped(board, turn, (f"The words round the board were read as {turn} to move.",))
    return Unwrapped(board, notes=("The words round the board were not read.",))


def _is_prose(line: str, coding: Coding | None) -> bool:
    def is_cells(word: str) -> bool:
        is_marks = all(meaning(letter, coding) is not None for letter in word)
        return is_marks or meaning(word, coding) is not None or grids.counts(word.lower())

    return not _PRINTED_ARRAY.match(line) and not all(map(is_cells, _WORD.findall(line)))
