"""Why a position cannot arise, as far as the rules alone can tell.

The test is exact except with gravity or moving pieces. There a position without a fault may still
have no order of moves that leads to it, which only the solved variant knows.
"""

import numpy as np

from catalog.rules.game import Game
from catalog.rules.positions import FIRST, Array, Positions, marks_in, spans
from catalog.rules.variant import Rules


class Fault:
    """Reasons, in the order in which they are reported. NumPy is slow with an IntEnum."""

    NONE = 0
    SUPPLY = 1
    COUNTS = 2
    FLOATING = 3
    BOTH_LINES = 4
    TURN = 5
    PLAYED_ON = 6
    LINES_APART = 7
    NO_HISTORY = 8


def needs_history(rules: Rules) -> bool:
    """Whether a position without a fault may still be unreachable."""
    return bool(rules.gravity or rules.pieces)


def faults(game: Game, positions: Positions) -> Array:
    """The first Fault of each position, with X as the first player's token."""
    rules, turn = game.rules, positions.turn
    xs, os = marks_in(positions.x), marks_in(positions.o)
    taken = positions.x | positions.o
    x_core = _shared_by_lines(game, positions.x)
    o_core = _shared_by_lines(game, positions.o * (rules.goal != "breaker"))
    x_line, o_line, core = x_core != -1, o_core != -1, x_core & o_core
    moving = (xs + os == game.last_ply) & bool(rules.pieces)
    checks = {
        Fault.SUPPLY: (xs > game.supply[0]) | (os > game.supply[1]),
        Fault.COUNTS: ((xs < os) | (xs > os + 1)) & rules.owned,
        Fault.BOTH_LINES: x_line & o_line,
        Fault.TURN: (turn != (xs + os) % 2) & ~moving,
        Fault.PLAYED_ON: np.where(turn == FIRST, x_line, o_line) & rules.owned,
        Fault.LINES_APART: core == 0,
    }
    if rules.gravity and rules.sides:
        covered = taken << rules.sides[1] & game.full
        checks[Fault.FLOATING] = covered & ~taken != 0
        checks[Fault.PLAYED_ON] |= (core != 0) & (core & ~covered == 0)
    found = np.zeros(len(positions), np.int8)
    for fault in sorted(checks, reverse=True):
        found[checks[fault]] = fault
    return found


def _shared_by_lines(game: Game, bitboards: Array) -> Array:
    """The cells common to all of a token's lines, where its last move must be; -1 with no line."""
    lines = game.lines[:, None]
    return np.concatenate(
        [
            np.bitwise_and.reduce(np.where(bitboards[part] & lines == lines, lines, -1), axis=0)
            for part in spans(len(bitboards), (1 << 16) // len(lines))
        ]
    )
