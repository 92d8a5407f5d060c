"""Which module of tactics suits a game, what it is told of the game, and how to go about proofs."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from types import ModuleType
from typing import NamedTuple

import numpy as np

from catalog.rules.game import Game
from catalog.rules.positions import (
    DRAW,
    FIRST,
    SECOND,
    UNDECIDED,
    Array,
    O,
    Positions,
    X,
    bitboard_of,
    planes_of,
)
from catalog.solve.search.claims import ATTEMPT, Method
from catalog.solve.search.kernels import falling, general, placing
from catalog.solve.search.kernels.machine_words import LANE_COUNT
from catalog.solve.search.kernels.state import MOST_SYMMETRIES, Search
from catalog.solve.search.pruning import Pruning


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
    tries_threats_first: bool = True
    finishes_movers_claim_first: bool = False
    """Whether the other claim waits. That suits a game in which wins are as hard as draws."""

    @cache  # noqa: B019 (there are only a few tactics, and they live for ever)
    def attempts(self, nodes: int, last_nodes: int, growth: int) -> Array:
        """The attempts of the rounds from `nodes` to `last_nodes`, as ATTEMPT records."""
        records = []
        while nodes <= last_nodes:
            for is_for_distance, attempts in enumerate((self.for_winner, self.for_distance)):
                for method, share, most_nodes in attempts:
                    records.append((method, min(nodes * share, most_nodes), is_for_distance))
            nodes *= growth
        return np.array(records, ATTEMPT)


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
FALLING = Tactics(
    falling,
    for_winner=_DOWNWARDS,
    for_distance=_DOWNWARDS,
    tries_threats_first=False,
    finishes_movers_claim_first=True,
)
GENERAL = Tactics(
    general,
    for_winner=(Attempt(Method.LIKELY_MOVES, 1 / 2), Attempt(Method.EVERY_MOVE)),
    for_distance=(Attempt(Method.SHORTEST_FIRST), Attempt(Method.EVERY_MOVE)),
    attacker_is_x=False,
)
_LIKELY_FIRST = (Attempt(Method.LIKELY_MOVES), Attempt(Method.EVERY_MOVE, 1 / 8))
ONE_SIDED = replace(GENERAL, for_winner=_LIKELY_FIRST)
"""For games in which only one player has lines, as in Order and Chaos."""


def tactics_for(game: Game) -> Tactics:
    """The sharpest tactics that are sound for a game. Each module's head says what it needs."""
    if not game.traits.own_tokens:
        return GENERAL if game.full_board_result == DRAW else ONE_SIDED
    if game.line_results[FIRST][X] != FIRST:
        return GENERAL
    seconds_line = game.line_results[SECOND][O]
    if game.traits.any_empty_cell and seconds_line in (SECOND, UNDECIDED):
        return PLACING
    is_whole_grid = game.traits.marks_fall and game.open_cells == game.cells
    if is_whole_grid and len(game.columns[0]) > 1 and seconds_line == SECOND and _runs_of(game):
        return FALLING
    return GENERAL


def _runs_of(game: Game) -> dict[int, list[int]]:
    """The cells at which lines start, by stride; or nothing if `falling` cannot take the lines."""
    lines = [sorted(line) for line in game.rules.winning_sets]
    runs: dict[int, list[int]] = {}
    for line in lines:
        strides = set(np.diff(line).tolist())
        if len(strides) != 1 or len(line) != falling.LINE_LENGTH:
            return {}
        runs.setdefault(strides.pop(), []).append(line[0])
    return runs if len(runs) <= LANE_COUNT else {}


def tokens_allowed(game: Game) -> np.ndarray:
    """Whether each player may place each token."""
    empty = np.zeros(2, np.int64)
    return game.token_weights(Positions(empty, empty, np.array([FIRST, SECOND]))) > 0


def describe(game: Game, pruning: Pruning, search: Search) -> None:
    """Write a game into a blank search record."""
    search["full"], search["pruning"] = game.full, pruning
    search["may_place"], search["line_results"] = tokens_allowed(game), game.line_results
    tactics = tactics_for(game)
    for setting in ("attacker_is_x", "tries_threats_first", "finishes_movers_claim_first"):
        search[setting] = getattr(tactics, setting)
    search["full_board_result"] = game.full_board_result
    for mover, token in np.argwhere(search["may_place"]):
        if (winner := game.line_results[mover][token]) != UNDECIDED:
            search["can_end_game"][mover, winner] = True
    search["lines_through"][: game.cells] = planes_of(game.lines, game.cells).sum(axis=0)

    lines = len(game.lines)
    search["lines"][: 2 * lines] = np.tile(_along_each_row(game), 2)
    search["path"][0]["first_line"] = 0, lines, 2 * lines

    # Any of the symmetries will do, since each turns a position into one of the same value.
    symmetries = game.symmetry.permutations[:MOST_SYMMETRIES]
    search["symmetries"][: len(symmetries), : game.cells] = symmetries
    search["symmetry_count"] = len(symmetries)
    search["symmetric_marks"] = _marks_worth_turning(len(symmetries))

    search["columns"] = len(game.columns)
    for column in game.columns:
        for cell, above in pairwise(column):
            search["above"][cell] = bitboard_of([above])
    if tactics is FALLING:
        search["left_column"] = bitboard_of(game.columns[0])
        top_down = (column[::-1] for column in game.columns)
        search["follower_rows"] = bitboard_of(cell for cells in top_down for cell in cells[::2])
        for lane, (stride, starts) in enumerate(_runs_of(game).items()):
            search["strides"][lane], search["line_starts"][lane] = stride, bitboard_of(starts)


def _along_each_row(game: Game) -> Array:
    """The lines in an order that makes neighbours of those that overlap along one row."""

    def place(number: int) -> tuple[list[int], int, int]:
        line = sorted(game.rules.winning_sets[number])
        strides = np.diff(line).tolist()
        return strides, line[0] % max(strides, default=1), line[0]

    return game.lines[sorted(range(len(game.lines)), key=place)]


def _marks_worth_turning(symmetries: int) -> int:
    """Turning costs more the more symmetries there are, and finds less the more marks."""
    if symmetries == 1:
        return -1
    if symmetries == 2:
        return 12
    return 6 if symmetries <= 8 else 5
