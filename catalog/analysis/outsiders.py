"""Other people's players: a function, or a table of boards and moves."""

import math
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from catalog.analysis.answers import Failure
from catalog.analysis.players import Player
from catalog.analysis.watchdog import Raised, call_each
from catalog.errors import InputError, quoted
from catalog.notation.moves import WrittenMove, read_moves
from catalog.notation.printing import move_names, print_boards
from catalog.notation.tables import read_table
from catalog.rules.game import Game, Moves
from catalog.rules.positions import TOKENS, WINNERS, Array, Positions
from catalog.solve.values import choices_of

_ROUNDED_TOTAL = 10**12
_SIMPLE_DENOMINATOR = 10_000
_MOVE_COLUMNS = ("move", "best_move", "best_moves", "moves", "action", "cell")
_GAP = object()


@dataclass(frozen=True)
class Position:
    """What a user's function is asked. `token` is None where the mover may pick it."""

    board: str
    turn: str
    token: str | None
    legal_moves: tuple[str, ...]


class Outsider(Player):
    """A player that is asked about one position at a time, and whose answers are checked."""

    def __init__(self, name: str, game: Game, numbering: str, began: int) -> None:
        super().__init__(name, game)
        self._numbering, self._began = numbering, began
        self._names = move_names(game, numbering)
        self._read = lru_cache(4096)(lambda text: read_moves(text, game.rules, numbering)[0])
        self._asked: dict[Position, tuple[list[int], list[int]]] | None = None
        self._timed_out = False

    @abstractmethod
    def answers(self, questions: list[Position]) -> list[Any]:
        """What the player says to each. The list stops short if it hangs."""

    def remember(self) -> None:
        """From now on ask about each position once, and keep the answer for `check_steady`."""
        self._asked = self._asked or {}

    def weights(self, positions: Positions, moves: Moves) -> Array:
        game, began = self.game, self._began
        boards = print_boards(game.rules, positions.swapped(bool(began)))
        choices: dict[int, list[int]] = defaultdict(list)
        for at, choice in enumerate(choices_of(game, moves).tolist()):
            choices[choice].append(at)
        actions, turns = (moves.action ^ began).tolist(), positions.turn.tolist()
        asked = []
        for choice, ats in choices.items():
            legal = [actions[at] for at in ats]
            token = None if game.rules.tokens == "free" else TOKENS[legal[0] & 1]
            names = tuple(self._names[action] for action in legal)
            asked.append(
                (Position(boards[choice // 2], WINNERS[turns[choice // 2]], token, names), legal)
            )
        known = self._asked
        if known is None:
            found = self._ask(asked)
        else:
            new = [(question, legal) for question, legal in asked if question not in known]
            known.update((q, (legal, w)) for (q, legal), w in zip(new, self._ask(new), strict=True))
            found = [known[question][1] for question, _ in asked]
        weights = np.zeros(len(moves), np.int64)
        weights[[at for ats in choices.values() for at in ats]] = [w for ws in found for w in ws]
        return weights

    def check_steady(self) -> None:
        steady = {question: kept for question, kept in (self._asked or {}).items() if any(kept[1])}
        # A few positions can afford many tries, which catch a coin tossed in only one of them.
        for _ in range(max(2, min(20, 50_000 // max(len(steady), 1)))):
            again = self._ask([(question, legal) for question, (legal, _) in steady.items()])
            for (question, (_, before)), now in zip(list(steady.items()), again, strict=True):
                if now != before:
                    del steady[question]
                    if any(now):
                        said = (_moves_in(question, weights) for weights in (before, now))
                        message = "it answers differently when asked again: {}, then {}.".format(
                            *said
                        )
                        self._fail(
                            question, "inconsistent", f"{message} Return a distribution instead."
                        )

    def _ask(self, asked: list[tuple[Position, list[int]]]) -> list[list[int]]:
        answers = [] if self._timed_out or not asked else self.answers([q for q, _ in asked])
        if len(answers) < len(asked) and not self._timed_out:
            self._timed_out = True
            self._fail(
                asked[len(answers)][0], "timeout", "it timed out. Raise --timeout if it is slow."
            )
        found = [[0] * len(legal) for _, legal in asked]
        for at, ((question, legal), answer) in enumerate(zip(asked, answers, strict=False)):
            if answer is _GAP:
                self._fail(question, "gap", "the table has no row for it.")
            elif isinstance(answer, Raised):
                self._fail(question, "exception", f"it raised {answer.message}")
            else:
                try:
                    found[at] = self._whole_numbers(self._shares(answer, legal))
                except (InputError, TypeError, ValueError, OverflowError) as error:
                    shown = f"it gave {quoted(answer, 60)}, which is illegal"
                    self._fail(question, "illegal", f"{shown}: {str(error).splitlines()[0]}")
        return found

    def _fail(self, question: Position, kind: str, message: str) -> None:
        if self.game.rules.chance or self.game.rules.pieces:
            message = f"with {question.token} to play, {message}"
        self.failures.append(Failure(question.board, kind, message))

    def _shares(self, answer: Any, legal: list[int]) -> list[float]:
        """Each legal move's share, from a move, several, a mapping, or a number for each cell."""
        game, shares = self.game, [0.0] * len(legal)
        answer = answer.tolist() if hasattr(answer, "tolist") else answer
        given: list[tuple[Any, float]] = [(answer, 1)]
        if isinstance(answer, Mapping):
            given = [(move, float(share)) for move, share in answer.items()]
        elif isinstance(answer, list | tuple) and any(isinstance(a, float) for a in answer):
            if len(answer) != game.cells:
                raise ValueError(f"a list of probabilities has one for each of {game.cells} cells.")
            given = [(WrittenMove("", None, -1, cell), share) for cell, share in enumerate(answer)]
        elif isinstance(answer, list | set | frozenset) or (
            isinstance(answer, tuple) and all(isinstance(move, str) for move in answer)
        ):
            given = [(move, 1) for move in answer]
        for move, share in given:
            if not 0 <= share < math.inf:
                raise ValueError("a probability is a number from 0.")
            if share:
                for written in [move] if isinstance(move, WrittenMove) else self._written(move):
                    shares[self._place(written, legal)] += share
        if not any(shares):
            raise ValueError("it names no move.")
        return shares

    def _written(self, move: Any) -> list[WrittenMove]:
        if isinstance(move, list | tuple):
            move = f"({','.join(map(str, move))})"
        return self._read(str(move))

    def _place(self, move: WrittenMove, legal: list[int]) -> int:
        fitting = self.game.actions_like(move.source, move.cell, move.token)
        places = [legal.index(action) for action in fitting if action in legal]
        if len(places) != 1:
            names = " ".join(self._names[action] for action in legal[:40])
            raise ValueError(f"the legal moves are {names}.")
        return places[0]

    def _whole_numbers(self, shares: list[float]) -> list[int]:
        if len(set(shares) - {0}) == 1:
            return [int(share > 0) for share in shares]
        shares = [share / math.fsum(shares) for share in shares]
        simple = [Fraction(share).limit_denominator(_SIMPLE_DENOMINATOR) for share in shares]
        total = math.lcm(*(fraction.denominator for fraction in simple))
        close = all(math.isclose(f, s, rel_tol=1e-12) for f, s in zip(simple, shares, strict=True))
        if close and total <= _ROUNDED_TOTAL:
            return [int(fraction * total) for fraction in simple]
        self.exact = False
        weights = [math.ceil(share * _ROUNDED_TOTAL) for share in shares]
        weights[weights.index(max(weights))] += _ROUNDED_TOTAL - sum(weights)
        return weights


def _moves_in(question: Position, weights: list[int]) -> str:
    return "/".join(move for move, w in zip(question.legal_moves, weights, strict=True) if w)


class FunctionPlayer(Outsider):
    def __init__(
        self,
        name: str,
        game: Game,
        numbering: str,
        began: int,
        function: Callable[[Position], Any],
        timeout: float,
    ) -> None:
        super().__init__(name, game, numbering, began)
        self._function, self._timeout = function, timeout

    def answers(self, questions: list[Position]) -> list[Any]:
        return call_each(self._function, questions, self._timeout)


class TablePlayer(Outsider):
    """Several moves for one position, in one cell or in several rows, are equally likely."""

    def __init__(self, path: str, game: Game, numbering: str, began: int) -> None:
        super().__init__(path, game, numbering, began)
        table = read_table(path, game.rules)
        named = {c.strip().lower(): c for c in table.columns if c not in table.board_columns}
        others = [c for key, c in named.items() if key not in ("turn", "token")]
        column = next((named[key] for key in _MOVE_COLUMNS if key in named), None)
        if column is None and len(others) != 1:
            raise InputError(f"{path} needs a column of moves. Title it move.")
        self._moves: dict[tuple[str, str, str], dict[str, None]] = defaultdict(dict)
        for number, (cells, board) in enumerate(table.rows, 1):
            turn, token = (
                str(cells.get(named.get(k, "")) or "").strip() for k in ("turn", "token")
            )
            turn, token = turn.lower(), token.upper()
            if isinstance(board, InputError):
                raise InputError(f"{path}, row {number}: {board}")
            if turn not in ("", "x", "o", "first", "second") or token not in ("", *TOKENS):
                raise InputError(
                    f"{path}, row {number}: turn is first, second, X or O; token is X or O."
                )
            turn = turn or (board.turn or "").lower()
            if turn in ("x", "o"):
                turn = WINNERS["xo".index(turn) ^ began]
            said = cells.get(column or others[0])
            said = (
                ""
                if said is None
                else " ".join(map(str, said))
                if isinstance(said, list)
                else str(said)
            )
            try:
                moves = self._read(said)
            except InputError:
                self._moves[board.marks, turn, token][said] = None
                continue
            for move in moves:
                own = TOKENS[move.token] if game.rules.chance and move.token is not None else ""
                self._moves[board.marks, turn, token or own][move.text] = None

    def answers(self, questions: list[Position]) -> list[Any]:
        return [self._answer(question) for question in questions]

    def check_steady(self) -> None:
        """A table cannot change its mind."""

    def _answer(self, question: Position) -> Any:
        marks = question.board.replace("/", "")
        tokens = (question.token, "") if question.token else ("", *TOKENS)
        for turn in (question.turn, ""):
            for token in tokens:
                if moves := self._moves.get((marks, turn, token)):
                    return [f"{token}{m}" if m[0].isdigit() else m for m in moves]
        return _GAP
