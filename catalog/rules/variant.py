"""The rules of one variant as plain data, with their one name."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import Any

from catalog.rules import geometry
from catalog.rules.geometry import Cells

_FANO = ((1, 2, 3), (1, 4, 5), (1, 6, 7), (2, 4, 6), (2, 5, 7), (3, 4, 7), (3, 5, 6))
_PICARIA = (
    *((a + 1, b + 1) for a, b in geometry.links_of((3, 3), 3)),
    *((2, 4), (2, 6), (4, 8), (6, 8)),
)

PRESETS: dict[str, dict[str, Any]] = {
    "classic": {},
    "coin": {"tokens": "coin"},
    "coin-owner": {"tokens": "coin", "goal": "owner"},
    "bag": {"tokens": "bag"},
    "misere": {"goal": "misere"},
    "wild": {"tokens": "free"},
    "notakto": {"tokens": "shared", "goal": "misere"},
    "terni-lapilli": {"pieces": 3, "move": "fly"},
    "morris": {"pieces": 3},
    "achi": {"pieces": 4},
    "picaria": {"board": (3, 3), "pieces": 3, "links": tuple(sorted(_PICARIA))},
    "fano": {"points": 7, "lines": _FANO},
}


@dataclass(frozen=True)
class Rules:
    """A variant's options. An option at its default is left unset, so equal rules compare equal.

    `lines` and `links` count cells from 1, as files do. `stem` is that of the file they came from.
    """

    board: tuple[int, ...] | None = None
    points: int | None = None
    k: int | None = None
    shape: str | None = None
    lines: tuple[Cells, ...] | None = None
    links: tuple[Cells, ...] | None = None
    tokens: str = "own"
    p: Fraction | None = None
    bag: tuple[int, int] | None = None
    goal: str = "line"
    gravity: bool = False
    pieces: int | None = None
    move: str = "slide"
    stem: str | None = None

    @property
    def sides(self) -> tuple[int, ...] | None:
        """The sides of the grid, or None for a structure of bare points."""
        return None if self.points else self.board or (3, 3)

    @cached_property
    def cells(self) -> int:
        return self.points or prod(self.sides or ())

    @property
    def size(self) -> str:
        return "x".join(map(str, self.sides)) if self.sides else f"{self.points} points"

    @property
    def row_length(self) -> int:
        return self.k or min(self.sides or (0,))

    @property
    def coin_bias(self) -> Fraction:
        return Fraction(1, 2) if self.p is None else self.p

    @property
    def bag_contents(self) -> tuple[int, int]:
        return self.bag or (self.cells // 2 + 1,) * 2

    @property
    def chance(self) -> bool:
        return self.tokens in ("coin", "bag")

    @property
    def owned(self) -> bool:
        """Whether each player has a token of their own."""
        return self.tokens == "own"

    @cached_property
    def swap_sound(self) -> bool:
        """Whether the rules cannot tell a board from its X↔O twin."""
        even = {
            "coin": self.p is None,
            "bag": len(set(self.bag_contents)) == 1,
            "free": True,
        }
        return even.get(self.tokens, False) and self.goal in ("line", "misere")

    @cached_property
    def winning_sets(self) -> tuple[Cells, ...]:
        """The lines, whatever their shape, with cells counted from 0."""
        if self.lines or not self.sides:
            return _from_zero(self.lines or ())
        if self.shape:
            return geometry.placements_of(self.sides, self.shape)
        return geometry.rows_of(self.sides, self.row_length)

    @cached_property
    def slides(self) -> tuple[Cells, ...]:
        """The links along which pieces slide, with cells counted from 0."""
        if not self.pieces or self.move != "slide":
            return ()
        if self.links is not None or not self.sides:
            return _from_zero(self.links or ())
        return geometry.links_of(self.sides, self.row_length)

    def options(self) -> dict[str, Any]:
        """The options that are not at their defaults, in the order that names use."""
        plain = asdict(Rules())
        return {k: v for k, v in asdict(replace(self, stem=None)).items() if v != plain[k]}

    def to_json(self) -> str:
        return json.dumps(self.options(), default=str, separators=(",", ":"))

    @cached_property
    def name(self) -> str:
        """The one name of these rules, itself a valid spec."""
        if self.stem:
            from hashlib import sha256

            return f"{self.stem}@{sha256(self.to_json().encode()).hexdigest()[:6]}"
        options = self.options()
        for preset, given in PRESETS.items():
            if options == {key: value for key, value in given.items() if key != "board"}:
                return preset
        base = "fano" if self.lines else "picaria" if self.links else self.size
        implied = {"board": self.board, **PRESETS.get(base, {})}
        parts = (spell(key, value) for key, value in options.items() if implied.get(key) != value)
        return ",".join((base, *parts))

    @property
    def sentence(self) -> str:
        """The rules in plain words."""
        if self.lines:
            line = f"one of {len(self.lines)} lines"
        else:
            line = f"the shape {self.shape}" if self.shape else f"{self.row_length} in a row"
        goal = {
            "line": f"completing {line} wins",
            "misere": f"completing {line} loses",
            "owner": f"{line} wins for first if X, for second if O",
            "breaker": f"X needs {line} and O wins by preventing it",
        }[self.goal]
        tokens = {
            "own": "",
            "coin": f"a coin gives the mover X with probability {self.coin_bias}",
            "bag": "the mover draws from a bag of {} X and {} O".format(*self.bag_contents),
            "free": "the mover picks X or O",
            "shared": "both place X",
        }[self.tokens]
        way = "slide along links" if self.move == "slide" else "fly to any empty cell"
        pieces = f"{self.pieces} pieces each, which then {way}" if self.pieces else ""
        clauses = (goal, tokens, "marks fall" if self.gravity else "", pieces)
        return f"On {self.size}, {'; '.join(filter(None, clauses))}."


def spell(key: str, value: Any) -> str:
    """An option as a spec writes it."""
    if key == "board":
        return "x".join(map(str, value))
    if key == "bag":
        return "bag={}:{}".format(*value)
    if key in ("lines", "links"):
        return f"{len(value)} {key}"
    return key if value is True else f"{key}={value}"


def _from_zero(groups: tuple[Cells, ...]) -> tuple[Cells, ...]:
    return tuple(tuple(cell - 1 for cell in group) for group in groups)
