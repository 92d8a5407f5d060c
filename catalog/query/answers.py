"""What the library returns. `to_dict()` is the JSON of the CLI and of the HTTP API."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from catalog.rules.positions import Array
    from catalog.rules.variant import Rules

ON_REQUEST = {"json": "unless None"}
INTERNAL = {"json": "never"}
_ALREADY_PLAIN = {str, int, float, bool, type(None)}


@dataclass(frozen=True)
class Answer:
    def to_dict(self) -> dict[str, Any]:
        """Plain data, ready for `json.dumps`. An exact score becomes text such as "5/21"."""
        data = {}
        for name, always in self._keys():
            value = getattr(self, name)
            if always or value is not None:
                data[name] = value if type(value) in _ALREADY_PLAIN else _plain(value)
        return data

    @classmethod
    @cache
    def _keys(cls) -> list[tuple[str, bool]]:
        """The fields that go into JSON, and whether each does even when it is None."""
        return [(part.name, not part.metadata) for part in fields(cls) if part.metadata != INTERNAL]


def _plain(value: Any) -> Any:
    if isinstance(value, Answer):
        return value.to_dict()
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "tolist"):
        return value.tolist()
    return str(value) if type(value) is Fraction else value


@dataclass(frozen=True)
class Odds(Answer):
    """The probabilities that first wins, that second wins, and of a draw."""

    first: float
    second: float
    draw: float


@dataclass(frozen=True)
class Tokens(Answer):
    """The token that each player places."""

    first: str
    second: str


@dataclass(frozen=True)
class Move(Answer):
    """A legal move and the position after it. `outcome` is the mover's; `plies` counts the move."""

    move: str
    cell: int
    token: str
    board: str
    position: str
    best: bool
    outcome: str | None
    winner: str | None
    plies: int | None
    score: Fraction
    odds: Odds


@dataclass(frozen=True)
class Step(Answer):
    """A move and the position after it; among `parents`, the position before it."""

    move: str
    position: str


@dataclass(frozen=True)
class Lookup(Answer):
    """A position's value under best play, and every move, best first. `score` is first's."""

    variant: str
    board: str
    position: str
    canonical: str
    swap_canonical: str
    turn: str
    ply: int
    tokens: Tokens | None
    terminal: bool
    winner: str | None
    plies: int | None
    score: Fraction
    odds: Odds
    moves: tuple[Move, ...]
    notes: tuple[str, ...]
    line: tuple[Step, ...] | None = field(metadata=ON_REQUEST)
    parents: tuple[Step, ...] | None = field(metadata=ON_REQUEST)
    witness: tuple[Step, ...] | None = field(metadata=ON_REQUEST)
    _rules: Rules = field(metadata=INTERNAL, repr=False, compare=False)


@dataclass(frozen=True, eq=False)
class Lookups(Answer):
    """The values of many boards, as NumPy arrays with an entry for each.

    Where there is no value, text is "", `plies` is -1 and numbers are NaN. `best_cells` has a
    column for each cell, set where a best move puts its mark.
    """

    variant: str
    reachable: Array
    o_began: Array
    turn: Array
    winner: Array
    plies: Array
    score: Array
    odds: Array
    best_cells: Array


@dataclass(frozen=True, kw_only=True)
class Grouped(Answer):
    """A row of a result. Only the keys that it was grouped `by` have a meaning, or reach JSON."""

    by: tuple[str, ...] = field(metadata=INTERNAL, repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in self.by} | super().to_dict()


@dataclass(frozen=True, kw_only=True)
class Count(Grouped):
    """A number of positions: in every orientation, up to symmetry, and up to the X↔O swap too."""

    ply: int | None = field(default=None, metadata=INTERNAL)
    winner: str | None = field(default=None, metadata=INTERNAL)
    turn: str | None = field(default=None, metadata=INTERNAL)
    terminal: bool | None = field(default=None, metadata=INTERNAL)
    plies: int | None = field(default=None, metadata=INTERNAL)
    boards: int
    classes: int
    swap_classes: int | None = field(default=None, metadata=ON_REQUEST)


@dataclass(frozen=True, kw_only=True)
class GameCount(Grouped):
    """A number of games. Where play can loop, `infinite` is set and the counts are None."""

    winner: str | None = field(default=None, metadata=INTERNAL)
    length: int | None = field(default=None, metadata=INTERNAL)
    games: int | None
    classes: int | None
    infinite: bool | None = field(default=None, metadata=ON_REQUEST)


@dataclass(frozen=True)
class Variant(Answer):
    """A variant's rules and, once it is built, its size and the value of its empty board."""

    variant: str
    rules: str
    size: str
    built: bool
    storage: str | None = None
    boards: int | None = None
    classes: int | None = None
    winner: str | None = None
    plies: int | None = None
    score: Fraction | None = None
    odds: Odds | None = None
    unfinished: bool = False


@dataclass(frozen=True)
class Layout(Answer):
    """A variant's board and options, with cells counted from 1. `p` is a coin's chance of X."""

    variant: str
    rules: str
    cells: int
    sides: tuple[int, ...] | None
    lines: tuple[tuple[int, ...], ...]
    links: tuple[tuple[int, ...], ...]
    tokens: str
    p: float | None
    bag: tuple[int, int] | None
    goal: str
    gravity: bool
    pieces: int | None


@dataclass(frozen=True)
class Check(Answer):
    """What `verify` found. `complete` says whether the `checked` positions were all of them."""

    variant: str
    ok: bool
    checked: int
    complete: bool
    problems: tuple[str, ...]


@dataclass(frozen=True)
class Export(Answer):
    """What was written. A graph's `rows` are its nodes; a stream has no `path`."""

    variant: str
    kind: str
    format: str
    rows: int
    path: str | None
