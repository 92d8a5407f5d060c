"""The values of a list or an array of boards, as arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from catalog.notation.boards import Written, plain_boards, read_board
from catalog.notation.printing import bitboards_in
from catalog.query.answers import Lookups
from catalog.query.evaluate import evaluate
from catalog.query.reading import hints_of, read_positions, token_options
from catalog.query.state import rules_for
from catalog.rules.positions import WINNERS, Array, bitboards_of, spans
from catalog.rules.variant import Rules
from catalog.solve.values import NO_PLIES
from catalog.store.tablebases import Tablebases
from catalog.support.errors import InputError

_BOARDS_PER_BATCH = 50_000
_NAMES = np.array([*WINNERS, "", ""])


def look_up_array(
    tablebases: Tablebases, boards: Any, rules: Rules | None, first: str | None, turn: str | None
) -> Lookups:
    if hasattr(boards, "__array__"):
        boards = np.asarray(boards)
    if not isinstance(boards, list | tuple) and not getattr(boards, "ndim", 0):
        raise InputError("Give a list or an array of boards. For one board, use lookup.")
    if len(boards):
        written = _read_one(boards, 0, rules)
        rules = rules or rules_for(tablebases, written)
    rules = rules or tablebases.rules("classic")
    options = token_options(rules, first, turn)
    solved, count = tablebases.solved(rules), len(boards)
    game = solved.game
    reachable, o_began = np.zeros(count, bool), np.zeros(count, bool)
    mover, winner, plies = np.full(count, -1), np.full(count, -1), np.full(count, NO_PLIES)
    score, odds = np.full(count, np.nan), np.full((count, 3), np.nan)
    best = np.zeros((count, game.cells), bool)
    for span in spans(count, _BOARDS_PER_BATCH) if count else ():
        reading = read_positions(game, solved, *_bitboards(boards, span, rules, options))
        good = np.flatnonzero(reading.fault == 0)
        found, at = (
            evaluate(solved, reading.positions[good], reading.values[good]),
            good + span.start,
        )
        reachable[at], o_began[at], mover[at] = True, reading.began[good], found.positions.turn
        winner[at], plies[at] = found.values.winner, found.values.plies
        score[at], odds[at] = found.values.score / game.denominator, found.values.odds
        moves = found.moves[found.best]
        best[at[moves.parent], game.cell[moves.action]] = True
    return Lookups(
        rules.name, reachable, o_began, _NAMES[mover], _NAMES[winner], plies, score, odds, best
    )


def _read_one(boards: Sequence[Any] | Array, at: int, rules: Rules | None) -> Written:
    try:
        return read_board(boards[at], rules)
    except InputError as error:
        raise type(error)(f"Board {at}: {error}") from None


def _bitboards(
    boards: Sequence[Any] | Array, span: slice, rules: Rules, options: tuple[int, int]
) -> tuple[Array, Array, Array | int, Array | int]:
    """X's and O's bitboards and the hints. Arrays of plain numbers skip the reader."""
    some = boards[span]
    if isinstance(some, np.ndarray) and some.dtype.kind in "iuf":
        cells = some.reshape(len(some), -1)
        x, two, minus = cells == 1, cells == 2, cells == -1
        if (x | two | minus | (cells == 0)).all() and not (two.any() and minus.any()):
            return bitboards_of(x), bitboards_of(two | minus), *options
    elif plain := plain_boards(some, rules):
        return *bitboards_in(rules, plain), *options
    read = [_read_one(boards, at, rules) for at in range(span.start, span.stop)]
    first, turn = np.array([hints_of(rules, written, *options) for written in read]).T
    return *bitboards_in(rules, "".join(written.marks for written in read)), first, turn
