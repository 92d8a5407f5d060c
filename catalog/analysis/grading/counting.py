"""Whether a log counts its cells from 0, when the user has not said how it counts.

Read from 1, such a log would be graded on the cell before each one that it means. The boards give
it away: many of its moves then fall on taken cells or off the board, and from 0 hardly any do.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from catalog.analysis.asking import NO_MOVE, find_moves
from catalog.analysis.grading.attempts import single_moves
from catalog.query.bulk.rows import RowGroup
from catalog.rules.positions import Mask
from catalog.support.errors import InputError

_FEWEST_TELLING_MOVES = 5
# A player who ignores the board is about as often illegal in either numbering.
_MENDED_FOR_EACH_BROKEN = 4


def counts_from_zero(group: RowGroup, replies: Sequence[Any]) -> bool:
    """Raises InputError for columns that count from 0, as no numbering reads those."""
    if group.numbering == "column":
        numbers = [str(reply).strip() for reply in replies]
        last_column = str(len(group.game.columns))
        if numbers.count("0") >= _FEWEST_TELLING_MOVES and last_column not in numbers:
            raise InputError("The moves count columns from 0.\nAdd 1 to each: they count from 1.")
        return False
    is_legal_from_one = _is_legal(group, replies)
    if (~is_legal_from_one).sum() < _FEWEST_TELLING_MOVES:
        return False
    is_legal_from_zero = _is_legal(replace(group, numbering="zero"), replies)
    mended = int((is_legal_from_zero & ~is_legal_from_one).sum())
    broken = int((is_legal_from_one & ~is_legal_from_zero).sum())
    return mended >= max(_FEWEST_TELLING_MOVES, _MENDED_FOR_EACH_BROKEN * (broken + 1))


def _is_legal(group: RowGroup, replies: Sequence[Any]) -> Mask:
    attempts, game = single_moves(group, replies), group.game
    parents = np.arange(len(attempts))[:, None]
    found = find_moves(game, game.moves(attempts.positions), parents, attempts.meant)
    is_legal: Mask = (found != NO_MOVE).any(axis=1)
    return is_legal
