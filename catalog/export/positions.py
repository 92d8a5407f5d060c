"""The rows of the positions, moves and uci datasets."""

from fractions import Fraction

import numpy as np

from catalog.export.columns import Batch, Boards, Numbers, WordLists, Words
from catalog.notation.printing import board_bytes, move_names
from catalog.query.evaluate import OUTCOMES, evaluate, outcomes
from catalog.query.reading import position_texts
from catalog.rules.game import Game
from catalog.rules.positions import TOKENS, WINNERS, Array, Positions, planes_of
from catalog.solve.evaluation import Evaluation
from catalog.solve.values import NO_PLIES, Values, mover_scores
from catalog.store.table import StoredTable

_SUFFIX_LENGTH = 3


def position_rows(solved: StoredTable, positions: Positions, tensors: bool = False) -> Batch:
    """With `tensors`, masks and planes take the place of the lists of moves."""
    game, found = solved.game, evaluate(solved, positions)
    canonical = game.symmetry.canonical(positions)
    smallest = np.minimum(canonical, game.symmetry.canonical(positions.swapped()))
    batch: Batch = {
        **_board_columns(solved, positions, "board", "position"),
        "canonical": Boards(board_bytes(game.rules, Positions.from_keys(canonical, game.cells))),
        "swap_canonical": Boards(
            board_bytes(game.rules, Positions.from_keys(smallest, game.cells))
        ),
        "turn": Words(positions.turn, WINNERS[:2]),
        "ply": Numbers(positions.ply.astype(np.int8)),
        "terminal": Numbers(found.values.terminal),
        **_value_columns(game, found.values, positions.turn),
        "orbit_size": Numbers(game.symmetry.orbit_sizes(positions).astype(np.int32)),
    }
    if tensors:
        return batch | _tensors(found)
    for name, which in (("safe_moves", found.safe), ("best_moves", found.best)):
        moves = found.moves[which]
        words = Words(moves.action, move_names(game))
        batch[name] = WordLists(len(positions), moves.parent, words, len(game.cell))
    return batch


def move_rows(solved: StoredTable, positions: Positions) -> tuple[Array, Batch]:
    """A row for each move, and the position that each belongs to."""
    game, found = solved.game, evaluate(solved, positions)
    parent, action = found.moves.parent, found.moves.action
    weights = game.token_weights(positions)[parent]
    chance = weights[np.arange(len(parent)), game.token[action]] / weights.sum(axis=1, dtype=float)
    before = _board_columns(solved, positions, "board", "position")
    return parent, {
        **{name: column.take(parent) for name, column in before.items()},
        "turn": Words(found.mover, WINNERS[:2]),
        "ply": Numbers(positions.ply.astype(np.int8)[parent]),
        "move": Words(action, move_names(game)),
        "cell": Numbers(game.cell[action].astype(np.int8) + 1),
        "token": Words(game.token[action], TOKENS),
        "probability": Numbers(chance if game.rules.chance else np.ones(len(parent))),
        **_board_columns(solved, found.children, "child_board", "child"),
        **_value_columns(game, found.after.one_ply_earlier(), found.mover),
        "safe": Numbers(found.safe),
        "best": Numbers(found.best),
    }


def uci_rows(game: Game, positions: Positions) -> Batch:
    marks = planes_of(positions.x, game.cells) + 2 * planes_of(positions.o, game.cells)
    batch: Batch = {
        f"cell_{c + 1}": Words(marks[:, c].astype(np.int8), "bxo") for c in range(game.cells)
    }
    return batch | {
        "class": Words(game.has_line(positions.x).astype(np.int8), ("negative", "positive"))
    }


def move_slots(game: Game) -> tuple[Array, list[str]]:
    """Each action's column in a mask, and the columns' names.

    There is one column for each cell or step, or where the token varies, all of X's and then O's.
    """
    names, steps = move_names(game), len(game.cell) // 2
    step = np.arange(len(game.cell)) // 2
    if game.rules.tokens in ("own", "shared"):
        return step, [name[1:] for name in names[::2]]
    return step + steps * game.token, names[::2] + names[1::2]


def _tensors(found: Evaluation) -> Batch:
    game, positions = found.game, found.positions
    slots, names = move_slots(game)
    after = found.after.one_ply_earlier()

    def by_move(values: Array | bool, illegal: float, kind: type) -> Numbers:
        table: Array = np.full((len(positions), len(names)), illegal, kind)
        table[found.moves.parent, slots[found.moves.action]] = values
        return Numbers(table)

    planes = np.stack(
        [planes_of(marks, game.cells) for marks in (positions.x, positions.o)], axis=1
    )
    own_score = mover_scores(positions.turn, found.values) / game.denominator
    return {
        "planes": Numbers(planes.reshape(len(positions), 2, *game.rules.sides or (game.cells,))),
        "mover": Numbers(positions.turn.astype(np.int8)),
        "mover_score": Numbers(own_score.astype(np.float32)),
        "legal_mask": by_move(True, False, np.bool_),
        "safe_mask": by_move(found.safe, False, np.bool_),
        "best_mask": by_move(found.best, False, np.bool_),
        "move_mover_scores": by_move(
            mover_scores(found.mover, after) / game.denominator, np.nan, np.float32
        ),
        "move_plies": by_move(after.plies, NO_PLIES, np.int16),
    }


def _board_columns(solved: StoredTable, positions: Positions, board: str, position: str) -> Batch:
    boards = texts = board_bytes(solved.rules, positions)
    if solved.rules.pieces:
        width = boards.shape[1] + _SUFFIX_LENGTH
        texts = (
            np.array(position_texts(solved, positions), f"S{width}")
            .view(np.uint8)
            .reshape(-1, width)
        )
    return {board: Boards(boards), position: Boards(texts)}


def _value_columns(game: Game, values: Values, mover: Array) -> Batch:
    batch: Batch = {
        "winner": Words(values.winner, WINNERS),
        "mover_outcome": Words(outcomes(values.winner, mover), OUTCOMES),
        "plies": Numbers(values.plies, values.plies == NO_PLIES),
        "score": Numbers((values.score / game.denominator).astype(np.float64)),
    }
    if game.score_type is object:
        # No format has integers this long, so they go out as digits.
        distinct, codes = np.unique(values.score, return_inverse=True)
        exact = [Fraction(score, game.denominator) for score in distinct]
        width = len(str(game.denominator)) + 1
        batch["score_numerator"] = Words(codes, [str(f.numerator) for f in exact], width)
        batch["score_denominator"] = Words(codes, [str(f.denominator) for f in exact], width)
    else:
        common = np.gcd(values.score, game.denominator)
        batch["score_numerator"] = Numbers(values.score // common)
        batch["score_denominator"] = Numbers(game.denominator // common)
    odds = values.odds
    return batch | {f"odds_{name}": Numbers(odds[:, code]) for code, name in enumerate(WINNERS)}
