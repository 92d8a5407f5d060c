"""Boards and moves in the catalogue's own notation."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from catalog.rules.game import PLACED, Game
from catalog.rules.positions import TOKENS, Array, Positions, bitboards_of, planes_of
from catalog.rules.variant import Rules
from catalog.support.errors import InputError, one_of

NUMBERINGS = ("one", "zero", "numpad")
NUMPAD = (7, 8, 9, 4, 5, 6, 1, 2, 3)

_GLYPHS = np.frombuffer(b".XO", np.uint8)
_KEY_GLYPHS = np.array([*b".OX///"], np.uint32)


@lru_cache(maxsize=64)
def empty_board(sides: tuple[int, ...]) -> str:
    board = "." * sides[-1]
    for slashes, side in enumerate(reversed(sides[:-1]), 1):
        board = ("/" * slashes).join([board] * side)
    return board


@lru_cache(maxsize=64)
def _layout(sides: tuple[int, ...]) -> tuple[Array, Array]:
    """The bytes of the empty board, and where in them the cells are."""
    template = np.frombuffer(empty_board(sides).encode(), np.uint8)
    return template, np.flatnonzero(template == ord("."))


def board_bytes(rules: Rules, positions: Positions) -> Array:
    """The printed boards, a row of ASCII codes each."""
    template, places = _layout(rules.sides or (rules.cells,))
    codes = planes_of(positions.x, rules.cells) + 2 * planes_of(positions.o, rules.cells)
    printed = np.empty((len(positions), len(template)), np.uint8)
    printed[:] = template
    printed[:, places] = _GLYPHS.take(codes)
    return printed


def print_boards(rules: Rules, positions: Positions) -> list[str]:
    printed = board_bytes(rules, positions)
    boards: list[str] = printed.astype(np.uint32).view(f"U{printed.shape[1]}")[:, 0].tolist()
    return boards


def print_keys(rules: Rules, keys: Array) -> list[str]:
    """The boards of a few keys. For many, `print_boards` is faster."""
    units, slashes = _key_layout(rules.sides or (rules.cells,))
    printed = _KEY_GLYPHS[keys[:, None] // units % 3 + slashes]
    boards: list[str] = printed.view(f"U{len(units)}")[:, 0].tolist()
    return boards


@lru_cache(maxsize=64)
def _key_layout(sides: tuple[int, ...]) -> tuple[Array, Array]:
    """For each printed character, its digit's unit in a key, and 3 if it is a slash."""
    template, places = _layout(sides)
    units = np.ones(len(template), np.int64)
    units[places] = 2 * 3 ** np.arange(len(places))[::-1]
    return units, 3 * (template == ord("/"))


def bitboards_in(rules: Rules, boards: str) -> tuple[Array, Array]:
    """X's and O's bitboards from printed or flat boards, written end to end."""
    marks = np.frombuffer(boards.replace("/", "").encode(), np.uint8).reshape(-1, rules.cells)
    return bitboards_of(marks == ord("X")), bitboards_of(marks == ord("O"))


def cell_numbers(rules: Rules, numbering: str = "one") -> Sequence[int]:
    """The number that the user knows each cell by."""
    numbering = one_of("numbering", numbering, NUMBERINGS)
    if numbering != "numpad":
        return range(rules.cells) if numbering == "zero" else range(1, rules.cells + 1)
    if rules.sides != (3, 3):
        raise InputError(
            f"--numbering numpad needs a 3x3 board, not {rules.size}. Use one or zero."
        )
    return NUMPAD


@lru_cache(maxsize=64)
def move_names(game: Game, numbering: str = "one") -> list[str]:
    """Each action's name. Flipping an action's lowest bit gives it to the other token."""
    numbers = cell_numbers(game.rules, numbering)
    return [
        f"{TOKENS[token]}{'' if source == PLACED else f'{numbers[source]}-'}{numbers[cell]}"
        for source, cell, token in zip(game.source, game.cell, game.token, strict=True)
    ]
