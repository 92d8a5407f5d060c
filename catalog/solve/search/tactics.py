"""Which module of tactics suits a game, what it is told of the game, and how to go about proofs."""

from dataclasses import dataclass
from enum import Enum, auto
from types import ModuleType
from typing import NamedTuple

import numpy as np

from catalog.rules.game import Game
from catalog.rules.positions import FIRST, SECOND, UNDECIDED, O, Positions, X, planes_of
from catalog.solve.search.kernels import falling, general, placing
from catalog.solve.search.kernels.machine_words import LANE_COUNT
from catalog.solve.search.kernels.state import MOST_SYMMETRIES, Search
from catalog.solve.search.pruning import Pruning


class Method(Enum):
    """Ways to go at the question of whether the attacker wins within some plies."""

    EVERY_MOVE = auto()
    """Search it as it stands."""
    SHORTEST_FIRST = auto()
    """Ask about the fewest plies that are not ruled out, and then the next."""
    LIKELY_MOVES = auto()
    """Give the attacker only threats and the likeliest moves, and then ever more."""
    BLOCKING_ALONE = auto()
    """Leave out the defender's lines. That is a simpler game, but a win in it proves nothing."""


class Attempt(NamedTuple):
    """A method, and its `share` of the nodes that a round allows, up to `most_nodes`."""

    method: Method
    share: float = 1.0
    most_nodes: float = float("inf")


@dataclass(frozen=True)
class Tactics:
    """A module of kernels, and the attempts that make up a round of each kind of proof."""

    module: ModuleType
    for_winner: tuple[Attempt, ...]
    for_distance: tuple[Attempt, ...]
    attacker_is_x: bool = True
    """Whether the kernels want the tokens swapped when second attacks."""
    mover_first: bool = False
    """Whether to finish with the mover's claim before starting on the other's."""


PLACING = Tactics(
    placing,
    for_winner=(
        Attempt(Method.LIKELY_MOVES),
        Attempt(Method.BLOCKING_ALONE),
        Attempt(Method.EVERY_MOVE),
    ),
    for_distance=(Attempt(Method.SHORTEST_FIRST), Attempt(Method.LIKELY_MOVES, 1 / 8)),
)
_DOWNWARDS = (Attempt(Method.SHORTEST_FIRST, 1 / 16, 20_000), Attempt(Method.EVERY_MOVE))
FALLING = Tactics(falling, for_winner=_DOWNWARDS, for_distance=_DOWNWARDS, mover_first=True)
GENERAL = Tactics(
    general,
    for_winner=(Attempt(Method.LIKELY_MOVES, 1 / 2), Attempt(Method.EVERY_MOVE)),
    for_distance=(Attempt(Method.SHORTEST_FIRST), Attempt(Method.EVERY_MOVE)),
    attacker_is_x=False,
)


def tactics_for(game: Game) -> Tactics:
    """The sharpest tactics that are sound for a game. Each module's head says what it needs."""
    if not game.traits.own_tokens or game.line_results[FIRST][X] != FIRST:
        return GENERAL
    seconds_line = game.line_results[SECOND][O]
    if game.traits.any_empty_cell and seconds_line in (SECOND, UNDECIDED):
        return PLACING
    is_whole_grid = game.traits.marks_fall and game.last_ply == game.cells
    if is_whole_grid and seconds_line == SECOND and _runs_of(game):
        return FALLING
    return GENERAL


def _runs_of(game: Game) -> dict[int, list[int]]:
    """The cells at which lines start, by stride; or nothing if `falling` cannot take the lines."""
    lines = [sorted(line) for line in game.rules.winning_sets]
    runs: dict[int, list[int]] = {}
    for line in lines:
        strides = set(np.diff(line).tolist())
        if len(strides) != 1 or len(line) != 4:
            return {}
        runs.setdefault(strides.pop(), []).append(line[0])
    return runs if len(runs) <= LANE_COUNT else {}


def tokens_allowed(game: Game) -> np.ndarray:
    """Whether each player may place each token."""
    empty = np.zeros(2, np.int64)
    return game.token_weights(Positions(empty, empty, np.array([FIRST, SECOND]))) > 0


def bitboard_of(cells):
    return np.bitwise_or.reduce(1 << np.array(list(cells), np.int64))


def describe(game: Game, pruning: Pruning, search: Search) -> None:
    """Write a game into a blank search record."""
    search["full"], search["pruning"] = game.full, pruning
    search["may_place"], search["line_results"] = tokens_allowed(game), game.line_results
    search["lines_through"][: game.cells] = planes_of(game.lines, game.cells).sum(axis=0)

    lines = len(game.lines)
    search["lines"][: 2 * lines] = np.tile(game.lines, 2)
    search["path"][0]["first_line"] = 0, lines, 2 * lines

    # Any of the symmetries will do, since each turns a position into one of the same value.
    symmetries = game.symmetry.permutations[:MOST_SYMMETRIES]
    search["symmetries"][: len(symmetries), : game.cells] = symmetries
    search["symmetry_count"] = len(symmetries)
    search["symmetric_marks"] = _marks_worth_turning(len(symmetries))
    search["tuning"] = TUNING[tactics_for(game).module.__name__.rpartition(".")[2]]

    if game.traits.marks_fall and game.rules.sides:
        rows, columns = game.rules.sides
        search["columns"] = columns
        for cell in range(columns, game.cells):
            search["above"][cell] = 1 << (cell - columns)
        search["left_column"] = bitboard_of(range(0, game.cells, columns))
        even_rows = (cell for cell in range(game.cells) if (cell // columns) % 2 == 0)
        search["follower_rows"] = bitboard_of(even_rows)
        search["line_length"] = len(game.rules.winning_sets[0])
        for lane, (stride, starts) in enumerate(_runs_of(game).items()):
            search["strides"][lane], search["line_starts"][lane] = stride, bitboard_of(starts)


def _marks_worth_turning(symmetries: int) -> int:
    """Turning costs more the more symmetries there are, and finds less the more marks."""
    if symmetries == 1:
        return -1
    if symmetries == 2:
        return 12
    return 6 if symmetries <= 8 else 5


TUNING = {name: np.zeros(32, int) for name in ("placing", "falling", "general")}
for _t in TUNING.values():
    _t[:3] = 1, 0, 1
# defending: O's, X's; attacking: O's, X's
TUNING["placing"][8:] = [
    64,
    16,
    8,
    4,
    2,
    1,
    128,
    64,
    32,
    16,
    8,
    4,
    64,
    16,
    8,
    4,
    2,
    1,
    128,
    32,
    32,
    16,
    8,
    4,
]
TUNING["falling"][7:18] = 1, 32, 16, 24, 1, -64, 0, 0, 0, 0, 0
