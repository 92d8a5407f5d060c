"""A player given as a table of boards and moves."""

from collections import defaultdict
from typing import Any

from catalog.analysis.players.bot_process import Position, Reply
from catalog.analysis.players.bots import GAP
from catalog.notation.moves import read_moves
from catalog.notation.tables.table import read_table
from catalog.rules.positions import TOKENS, WINNERS
from catalog.rules.variant import Rules
from catalog.support.errors import InputError, quoted

_MOVE_COLUMNS = ("move", "best_move", "best_moves", "moves", "action", "cell")
_HINTS = {"turn": ("", "x", "o", "first", "second"), "token": ("", "x", "o")}


class MoveTable:
    """Several moves for one position, in one cell or in several rows, are equally likely."""

    def __init__(self, path: str, rules: Rules, numbering: str, began: int) -> None:
        table = read_table(path, rules)
        named = {c.strip().lower(): c for c in table.columns if c not in table.board_columns}
        others = [column for key, column in named.items() if key not in _HINTS]
        column = next((named[key] for key in _MOVE_COLUMNS if key in named), None)
        if column is None and len(others) != 1:
            raise InputError(f"{path} needs a column of moves. Title it move.")
        self._moves: dict[tuple[str, str, str], dict[str, None]] = defaultdict(dict)
        for number, (cells, board) in enumerate(table.rows, 1):
            if isinstance(board, InputError):
                raise InputError(f"{path}, row {number}: {board}")
            hints = {key: _text(cells.get(named.get(key, ""))).lower() for key in _HINTS}
            for key, allowed in _HINTS.items():
                if hints[key] not in allowed:
                    wrong = f"{key} is {quoted(hints[key])}, not one of {', '.join(allowed[1:])}"
                    raise InputError(f"{path}, row {number}: {wrong}.")
            turn, token = hints["turn"] or (board.turn or "").lower(), hints["token"].upper()
            if turn in ("x", "o"):
                turn = WINNERS["xo".index(turn) ^ began]
            said = _text(cells.get(column or others[0]))
            try:
                moves = [(move.text, move.token) for move in read_moves(said, rules, numbering)[0]]
            except InputError:
                # It is reported, with its board, if the game ever gets there.
                moves = [(said, None)]
            for move, own in moves:
                drawn = TOKENS[own] if rules.chance and own is not None else ""
                self._moves[board.marks, turn, token or drawn][move] = None

    def __call__(self, questions: list[Position]) -> list[Reply]:
        return [self._reply(question) for question in questions]

    def _reply(self, question: Position) -> Reply:
        marks = question.board.replace("/", "")
        for turn in (question.turn, ""):
            for token in (question.token, "") if question.token else ("", *TOKENS):
                if moves := self._moves.get((marks, turn, token)):
                    return True, [move if move[0] in TOKENS else token + move for move in moves]
        return GAP


def _text(cell: Any) -> str:
    if isinstance(cell, list):
        return " ".join(map(str, cell))
    return "" if cell is None else str(cell).strip()
