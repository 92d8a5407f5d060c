"""How a log numbers its moves, and whether they belong to its boards.

In the wrong numbering, a log is graded on other cells than it means. The boards give that away:
many of its moves then fall on taken cells or off the board, and in the right one hardly any do.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from catalog.analysis.asking import NO_MOVE, find_moves
from catalog.analysis.grading.attempts import Attempts, single_moves
from catalog.notation.printing import BY_COLUMN
from catalog.query.bulk.rows import RowGroup
from catalog.rules.positions import Indexes, Mask, bits_at

_FEWEST_TELLING_MOVES = 5
_FEWEST_COLUMNS_OFF_THE_BOARD = 2
_LEAST_LEGAL_SHARE = 0.7
# A player who ignores the board is about as often illegal in any numbering.
_MENDED_FOR_EACH_BROKEN = 4

_AS_READ = "They were read with the row first in a pair, and with a1 at the top left."
_PLAYED_ALREADY = "Every move is on its board already. Give each board as it was before the move."
_MEANINGS = {
    "one": "Cells count from 1",
    "zero": "Cells count from 0",
    "numpad": "Cells are numbered as on a numpad",
    "column": "Moves are columns from 1",
    "column-zero": "Moves are columns from 0",
}


class Counting(NamedTuple):
    numbering: str
    notes: tuple[str, ...] = ()


def counting_of(group: RowGroup, replies: Sequence[Any], is_given: bool) -> Counting:
    """The numbering that the replies bear out. One that `is_given` stands, but gets a note."""
    attempts = single_moves(group, replies)
    is_legal = _is_legal(attempts)
    if is_legal.all():
        return Counting(group.numbering)
    rivals = {
        numbering: single_moves(replace(group, numbering=numbering), replies)
        for numbering in numberings_for(group)
    }
    if any(map(_are_played_already, rivals.values())):
        return Counting(group.numbering, (_PLAYED_ALREADY,))
    legal_in = {numbering: _is_legal(rival) for numbering, rival in rivals.items()}
    best = max(legal_in, key=lambda numbering: int(legal_in[numbering].sum()))
    # Few columns are ever full, so only the first and the last can tell those numberings apart.
    are_columns = {best, group.numbering} == set(BY_COLUMN)
    is_better = _is_clearly_better(legal_in[best], is_legal) or (
        are_columns and legal_in[best].all() and (~is_legal).sum() >= _FEWEST_COLUMNS_OFF_THE_BOARD
    )
    if not is_better:
        notes = _notes_on_a_turned_board(attempts, is_legal)
        return Counting(group.numbering, notes or _notes_on_a_turned_board(rivals[best], is_legal))
    if is_given:
        return Counting(group.numbering, (f"More moves would be legal with --numbering {best}.",))
    note = f"{_MEANINGS[best]}, as more moves are then legal; see --numbering."
    return Counting(best, (note, *_notes_on_a_turned_board(rivals[best], legal_in[best])))


def numberings_for(group: RowGroup) -> list[str]:
    """Those that suit its board, the likeliest first."""
    numberings = [group.numbering, *(BY_COLUMN if group.game.traits.marks_fall else ())]
    numberings += ["one", "zero", *(["numpad"] if group.game.rules.sides == (3, 3) else ())]
    return list(dict.fromkeys(numberings))


def _is_clearly_better(in_rival: Mask, in_own: Mask) -> bool:
    mended, broken = int((in_rival & ~in_own).sum()), int((in_own & ~in_rival).sum())
    enough = max(_FEWEST_TELLING_MOVES, _MENDED_FOR_EACH_BROKEN * (broken + 1))
    return mended >= enough and bool(in_rival.mean() >= _LEAST_LEGAL_SHARE)


def _is_legal(attempts: Attempts, meant: Indexes | None = None) -> Mask:
    game, parents = attempts.game, np.arange(len(attempts))[:, None]
    meant = attempts.meant if meant is None else meant
    found = find_moves(game, game.moves(attempts.positions), parents, meant)
    is_legal: Mask = (found != NO_MOVE).any(axis=1)
    return is_legal


def _are_played_already(attempts: Attempts) -> bool:
    """Whether each move names a cell on which the player who moved last has a mark."""
    if attempts.numbering in BY_COLUMN or len(attempts) < 2 * _FEWEST_TELLING_MOVES:
        return False
    positions, actions = attempts.positions, attempts.meant[:, 0]
    last_movers = np.where(positions.turn == 0, positions.o, positions.x)
    is_there = (last_movers & bits_at(attempts.game.cell[actions])) != 0
    return bool((is_there & (actions != NO_MOVE)).all())


def _notes_on_a_turned_board(attempts: Attempts, is_legal: Mask) -> tuple[str, ...]:
    """No numbering puts a1 at the bottom, or the column first, but some logs do."""
    game, sides = attempts.game, attempts.game.rules.sides or ()
    if len(sides) != 2 or game.traits.pieces_move or attempts.numbering in BY_COLUMN:
        return ()
    cells = np.arange(game.cells).reshape(sides)
    turnings = {"rows counted from the bottom": cells[::-1]}
    if sides[0] == sides[1]:
        turnings["rows and columns exchanged"] = cells.T
    for how, turned in turnings.items():
        # An action is twice its cell, plus its token.
        meant = 2 * turned.ravel()[game.cell[attempts.meant]] + game.token[attempts.meant]
        meant[attempts.meant == NO_MOVE] = NO_MOVE
        if _is_clearly_better(_is_legal(attempts, meant), is_legal):
            return (f"Far more moves would be legal with {how}. {_AS_READ}",)
    return ()
