"""The values of a list or an array of boards, as arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from catalog.notation.boards import Written
from catalog.notation.boards.choosing import Style
from catalog.notation.options import InputOptions
from catalog.notation.tables.many import FileStyle, read_many
from catalog.notation.tables.plan import style_of_list
from catalog.query.answers import Lookups
from catalog.query.bulk.effort import SEARCHED_AT_ONCE, Effort, holds_every_position
from catalog.query.bulk.masks import blank_move_arrays, move_arrays
from catalog.query.bulk.rows import HintedBoards, Hints
from catalog.query.oracles import allows_partial
from catalog.query.reading import NOT_CHECKED, token_options, unreachable
from catalog.query.state import rules_for
from catalog.rules.game import Game
from catalog.rules.positions import WINNERS, Array, Indexes, O, spans
from catalog.rules.variant import Rules
from catalog.solve.evaluation import Evaluation
from catalog.solve.oracle import Table
from catalog.solve.values import NO_PLIES
from catalog.store.tablebases import Tablebases
from catalog.support.errors import InputError

_BOARDS_AT_ONCE = 50_000
_NOBODY = len(WINNERS)
_NAMES = np.array([*WINNERS, ""])


def look_up_array(
    tablebases: Tablebases,
    boards: Any,
    rules: Rules | None,
    options: InputOptions,
    hints: Hints,
    effort: Effort,
    moves: bool = False,
) -> Lookups:
    if hasattr(boards, "__array__"):
        boards = np.asarray(boards)
    if not isinstance(boards, list | tuple) and not getattr(boards, "ndim", 0):
        raise InputError("Give a list or an array of boards. For one board, use lookup.")
    how, notes = style_of_list(boards, Style.of(rules, options))
    rules = rules or rules_for(tablebases, Written("", how.sides))
    how = how.for_rules(rules)
    said = token_options(rules, hints.first, hints.turn)
    oracle = effort.oracle(tablebases, rules)
    table = oracle if isinstance(oracle, Table) and holds_every_position(oracle) else None
    game = oracle.game

    answers = _Answers(game, len(boards), moves)
    for span in spans(len(boards), _BOARDS_AT_ONCE) if len(boards) else ():
        reading = _hinted(boards, span, how, rules, said).read(game, table, slice(None))
        good = np.flatnonzero(reading.fault == 0)
        if not game.traits.board_fixes_position:
            errors = (unreachable(game, reading, at) for at in np.flatnonzero(reading.fault))
            for at, error in zip(np.flatnonzero(reading.fault), errors, strict=True):
                if isinstance(error, InputError):
                    raise _about_board(span.start + at, error)
        if reading.unchecked.any() and NOT_CHECKED not in notes:
            notes.append(NOT_CHECKED)
        answers.o_began[span.start + good] = reading.began[good] == O
        for part in spans(len(good), len(good) if table else SEARCHED_AT_ONCE):
            some = good[part]
            values = reading.values[some] if table else None
            found = effort.evaluate(oracle, reading.positions[some], values)
            complete = found.complete(effort.detail)
            if not complete.all() and not allows_partial(game):
                raise effort.ran_out(rules)
            answers.put(span.start + some, found, complete)
    return answers.as_lookups(notes)


def _hinted(
    boards: Sequence[Any] | Array, span: slice, how: FileStyle, rules: Rules, said: tuple[int, int]
) -> HintedBoards:
    many = read_many(boards[span], how)
    first, turn = (np.full(len(many), hint, np.int8) for hint in said)
    hinted = HintedBoards.of(many, rules, first, turn)
    if errors := many.errors | hinted.errors:
        raise _about_board(span.start + min(errors), errors[min(errors)])
    return hinted


def _about_board(index: int, error: InputError) -> InputError:
    return type(error)(f"Board {index}: {error}")


class _Answers:
    """The arrays of a Lookups, as they are filled in."""

    def __init__(self, game: Game, count: int, with_moves: bool) -> None:
        self.game, self.source = game, "table"
        self.o_began, self.complete = np.zeros(count, bool), np.zeros(count, bool)
        self.turn, self.winner = (np.full(count, _NOBODY, np.int8) for _ in range(2))
        self.plies, self.at_most = np.full(count, NO_PLIES), np.full(count, NO_PLIES)
        self.score, self.odds = np.full(count, np.nan), np.full((count, 3), np.nan)
        self.best_cells = np.zeros((count, game.cells), bool)
        self.moves = blank_move_arrays(game, count) if with_moves else {}

    def put(self, rows: Indexes, found: Evaluation, complete: Array) -> None:
        values, self.source = found.values, found.source
        self.turn[rows], self.complete[rows] = found.positions.turn, complete
        self.winner[rows] = np.where(values.winner < 0, _NOBODY, values.winner)
        self.plies[rows] = values.plies
        self.score[rows], self.odds[rows] = values.score / self.game.denominator, values.odds
        unproved = rows[~values.proved]
        self.score[unproved] = self.odds[unproved] = np.nan
        if values.at_most is not None:
            self.at_most[rows] = np.where(values.plies == NO_PLIES, values.at_most, NO_PLIES)
        best = found.moves[np.flatnonzero(found.best)]
        self.best_cells[rows[best.parent], self.game.cell[best.action]] = True
        for name, array in move_arrays(found).items() if self.moves else ():
            self.moves[name][rows] = array

    def as_lookups(self, notes: list[str]) -> Lookups:
        return Lookups(
            variant=self.game.rules.name,
            reachable=self.turn != _NOBODY,
            o_began=self.o_began,
            turn=_NAMES.take(self.turn),
            winner=_NAMES.take(self.winner),
            plies=self.plies,
            score=self.score,
            odds=self.odds,
            best_cells=self.best_cells,
            source=self.source,
            complete=self.complete,
            plies_at_most=self.at_most,
            notes=tuple(notes),
            **self.moves,
        )
