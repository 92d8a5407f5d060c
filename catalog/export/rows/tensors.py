"""The arrays that an .npz of positions holds for training: planes of marks, and masks of moves.

A mask has a *slot* for each possible move: one for each cell, and then for each step of a piece.
Where a mover may place either token, all of X's slots come first, and then O's.
"""

import numpy as np

from catalog.export.rows.columns import Batch, Numbers
from catalog.notation.printing import move_names
from catalog.rules.game import Game
from catalog.rules.positions import Array, Indexes, planes_of
from catalog.solve.evaluation import Evaluation
from catalog.solve.values import NO_PLIES, mover_scores


def move_slots(game: Game) -> tuple[Indexes, list[str]]:
    """Each action's slot, and the name of each slot."""
    names, step = move_names(game, "one"), np.arange(len(game.cell)) // 2
    of_x, of_o = names[::2], names[1::2]
    if game.traits.has_chance or game.traits.mover_picks_token:
        return step + len(of_x) * game.token, of_x + of_o
    return step, [name.removeprefix("X") for name in of_x]


def tensor_columns(evaluation: Evaluation) -> Batch:
    game, positions, moves = evaluation.game, evaluation.positions, evaluation.moves
    slots, names = move_slots(game)

    def by_slot(of_moves: Array | bool, illegal: float, kind: type) -> Numbers:
        table: Array = np.full((len(positions), len(names)), illegal, kind)
        table[moves.parent, slots[moves.action]] = of_moves
        return Numbers(table)

    planes = np.stack([planes_of(marks, game.cells) for marks in (positions.x, positions.o)], 1)
    sides = game.rules.sides or (game.cells,)
    own_score = mover_scores(positions.turn, evaluation.values) / game.denominator
    after = evaluation.after.one_ply_earlier()
    move_scores = mover_scores(evaluation.mover, after) / game.denominator
    return {
        "planes": Numbers(planes.reshape(len(positions), 2, *sides)),
        "mover": Numbers(positions.turn.astype(np.int8)),
        "mover_score": Numbers(own_score.astype(np.float32)),
        "legal_mask": by_slot(True, False, np.bool_),
        "safe_mask": by_slot(evaluation.safe, False, np.bool_),
        "best_mask": by_slot(evaluation.best, False, np.bool_),
        "move_mover_scores": by_slot(move_scores, np.nan, np.float32),
        "move_plies": by_slot(after.plies, NO_PLIES, np.int16),
    }
