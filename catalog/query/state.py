"""One position as a user gives it: a board, a list of moves, or both."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from catalog.notation.boards import Written, read_board
from catalog.notation.moves import WrittenMove, read_moves
from catalog.notation.printing import cell_numbers, move_names
from catalog.query.reading import (
    UNSAID,
    assumptions,
    hints_of,
    read_positions,
    token_options,
    unreachable,
)
from catalog.rules.game import PLACED, Game, Moves, game_of
from catalog.rules.positions import TOKENS, UNDECIDED, O, Positions, X
from catalog.rules.reach import needs_history
from catalog.rules.variant import Rules
from catalog.store.table import StoredTable
from catalog.store.tablebases import Spec, Tablebases
from catalog.support.errors import InputError, UnreachableError

_X_BITS, _O_BITS = str.maketrans("XO.", "100"), str.maketrans("XO.", "010")


@dataclass(frozen=True)
class GameState:
    """A reachable position, with its tokens swapped if O `began`, and how it was arrived at.

    `history` holds the position that was given and the one after each action of `played`.
    """

    game: Game
    history: tuple[Positions, ...]
    played: tuple[int, ...] = ()
    began: int = X
    numbering: str = "one"
    notes: tuple[str, ...] = ()

    @property
    def position(self) -> Positions:
        return self.history[-1]

    def name(self, action: int) -> str:
        """The move in the user's tokens and numbering."""
        return move_names(self.game, self.numbering)[action ^ self.began]

    def after(self, action: int) -> GameState:
        position = self.game.play(self.position, Moves(np.array([0]), np.array([action])))
        history, played = (*self.history, position), (*self.played, action)
        return replace(self, history=history, played=played)

    def action_of(self, move: WrittenMove) -> int:
        """The legal action that a written move means. The error for an illegal one names it."""
        game, position = self.game, self.position
        legal = game.moves(position).action
        token = None if move.token is None else move.token ^ self.began
        fits = [
            action for action in game.actions_like(move.source, move.cell, token) if action in legal
        ]
        label = f"Move {len(self.played) + 1} ({move.text})"
        if not fits:
            raise UnreachableError(f"{label} is illegal: {self._objection(move)}.")
        if len(fits) > 1:
            raise InputError(f"{label} needs its token here: write X{move.text} or O{move.text}.")
        return fits[0]

    def _objection(self, move: WrittenMove) -> str:
        game, position = self.game, self.position
        rules, turn, numbers = (
            game.rules,
            int(position.turn[0]),
            cell_numbers(game.rules, self.numbering),
        )
        taken, mover = position.x | position.o, TOKENS[turn ^ self.began]
        if game.results(position)[0] != UNDECIDED:
            return "the game was already over"
        if rules.owned and move.token not in (None, turn ^ self.began):
            return f"it is out of turn, as {mover} is to move"
        if move.source != PLACED and not rules.pieces:
            return f"pieces do not move in {rules.name}"
        if taken[0] >> move.cell & 1:
            return f"cell {numbers[move.cell]} is taken"
        if not game.playable_cells(taken)[0] >> move.cell & 1:
            return f"the piece would be floating above an empty cell under {numbers[move.cell]}"
        if not rules.pieces:
            token = TOKENS[move.token or X]
            return (
                f"the bag has no {token} left"
                if rules.tokens == "bag"
                else f"{token} is never placed"
            )
        if position.ply[0] < game.last_ply:
            return f"{mover} still has a piece to place"
        if move.source == PLACED:
            return f"all pieces are placed, so {mover} must move one, as in {mover}1-2"
        if not (position.o if turn else position.x)[0] >> move.source & 1:
            return f"{mover} has no piece on cell {numbers[move.source]}"
        return f"cells {numbers[move.source]} and {numbers[move.cell]} are not linked"


def bitboards(written: Written) -> tuple[int, int]:
    backwards = written.marks[::-1]
    return int(backwards.translate(_X_BITS), 2), int(backwards.translate(_O_BITS), 2)


def rules_for(tablebases: Tablebases, written: Written) -> Rules:
    """The classic rules at the size of a board that came without a variant."""
    return tablebases.rules("x".join(map(str, written.sides)))


def read_state(
    tablebases: Tablebases,
    variant: Spec | None,
    board: object = None,
    moves: object = None,
    first: str | None = None,
    turn: str | None = None,
    numbering: str = "one",
) -> tuple[GameState, StoredTable | None]:
    """Read a position, raising for what is unreadable before what is unreachable.

    The solved variant comes too if it is built. It is not built here.
    """
    rules = None if variant is None else tablebases.rules(variant)
    if board is None:
        rules = rules or tablebases.rules("classic")
        written = Written("." * rules.cells, ())
    else:
        written = read_board(board, rules)
        rules = rules or rules_for(tablebases, written)
    game = game_of(rules)
    cell_numbers(rules, numbering)
    began, to_move = hints_of(rules, written, *token_options(rules, first, turn))
    listed, notes = ([], []) if moves is None else read_moves(moves, rules, numbering)
    x, o = (np.array([bitboard]) for bitboard in bitboards(written))

    opener = listed[0].token if listed and rules.owned and rules.goal != "breaker" else None
    from_start = not (x[0] or o[0])
    if from_start and began == UNSAID and opener == O:
        began = O
        notes.append("Read as a game that O began.")
    last_to_move = UNSAID
    if listed and board is None:
        # Without a board, --turn can only be about the position at the end.
        to_move, last_to_move = UNSAID, to_move

    solved = tablebases.find(rules)
    in_doubt = needs_history(rules) and not from_start
    reading = read_positions(game, solved if in_doubt else None, x, o, began, to_move)
    if in_doubt and not solved and not reading.fault[0]:
        solved = tablebases.solved(rules)
        reading = read_positions(game, solved, x, o, began, to_move)
    if reading.fault[0]:
        raise UnreachableError("\n".join([str(unreachable(game, reading)), *written.notes[:1]]))
    position, beginner = reading.positions, int(reading.began[0])
    notes += assumptions(
        rules, beginner, int(position.turn[0]), int(position.ply[0]), began, to_move
    )
    state = GameState(game, (position,), (), beginner, numbering, (*written.notes, *notes))
    for move in listed:
        state = state.after(state.action_of(move))
    if last_to_move not in (UNSAID, state.position.turn[0] ^ beginner):
        raise UnreachableError(f"After these moves it is not {TOKENS[last_to_move]}'s turn.")
    return state, solved
