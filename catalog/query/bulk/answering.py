"""The answers for the rows of a table of boards, a batch at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import islice, pairwise
from typing import Any

import numpy as np

from catalog.notation.boards import Written
from catalog.notation.printing import bitboards_in, move_names, print_boards
from catalog.notation.tables.table import BoardTable, TableRow
from catalog.query.bulk.rows import Hints
from catalog.query.evaluate import evaluate
from catalog.query.reading import assumptions, hints_of, read_positions, token_options, unreachable
from catalog.query.state import rules_for
from catalog.rules.game import game_of
from catalog.rules.positions import TOKENS, WINNERS, O, Positions
from catalog.rules.variant import Rules
from catalog.solve.values import NO_PLIES
from catalog.store.tablebases import Tablebases
from catalog.support.errors import CatalogError, InputError, NotBuiltError

ADDED = (
    "board",
    "turn",
    "winner",
    "winner_token",
    "plies",
    "score",
    "best_moves",
    "notes",
    "error",
)

_ROWS_PER_BATCH = 4000


class FileLookup(Iterator[dict[str, Any]]):
    """The rows of a file as dicts, each with the answer's keys after the user's own.

    `columns` lists the keys, and `notes` says how the file was read. `rows`, `errors` and
    `o_began` count the rows taken so far.
    """

    def __init__(
        self,
        tablebases: Tablebases,
        table: BoardTable,
        rules: Rules | None,
        hints: Hints,
        strict: bool = True,
    ) -> None:
        self._tablebases, self._rules, self._hints = tablebases, rules, hints
        self._added = [_free_name(name, table.columns) for name in ADDED]
        self._titles = (*table.titles, *self._added)
        self.columns = (*table.columns, *self._added)
        self.notes = tuple(table.notes)
        self.rows = self.errors = self.o_began = 0
        self._unbuilt: dict[Rules, NotBuiltError] = {}
        # Answering the first batch now lets a missing variant fail before any row is printed.
        batch = list(islice(table.rows, _ROWS_PER_BATCH))
        answers = self._answer(batch)
        if strict and self._unbuilt and all(answer[-1] for answer, _ in answers):
            raise next(iter(self._unbuilt.values()))
        self._answered = self._stream(batch, answers, table.rows)

    def __next__(self) -> dict[str, Any]:
        return next(self._answered)

    def _stream(
        self, batch: list[TableRow], answers: list[tuple[Any, int]], rest: Iterator[TableRow]
    ) -> Iterator[dict[str, Any]]:
        while batch:
            for row, (answer, began) in zip(batch, answers, strict=True):
                self.rows += 1
                self.errors += answer[-1] is not None
                self.o_began += began
                names = self._added
                if not row.cells.keys().isdisjoint(names):
                    names = [_free_name(name, row.cells) for name in names]
                yield row.cells | dict(zip(names, answer, strict=True))
            batch = list(islice(rest, _ROWS_PER_BATCH))
            answers = self._answer(batch)

    def _answer(self, batch: list[TableRow]) -> list[tuple[Any, int]]:
        """For each row, the values under ADDED and whether O began."""
        answers: dict[int, tuple[Any, int]] = {}
        by_size: dict[tuple[int, ...], dict[int, Written]] = defaultdict(dict)
        for at, (_, board) in enumerate(batch):
            if isinstance(board, Written):
                by_size[board.sides][at] = board
            else:
                answers[at] = _failed(board)
        for boards in by_size.values():
            try:
                rules = self._rules or rules_for(self._tablebases, next(iter(boards.values())))
            except InputError as error:
                answers |= dict.fromkeys(boards, _failed(error))
            else:
                answers.update(self._answer_boards(rules, boards))
        return [answers[at] for at in range(len(batch))]

    def _answer_boards(
        self, rules: Rules, boards: dict[int, Written]
    ) -> Iterator[tuple[int, tuple[Any, int]]]:
        game, solved = game_of(rules), None
        options = token_options(rules, self._hints.first, self._hints.turn)
        names = move_names(game, self._hints.numbering)
        if rules not in self._unbuilt:
            try:
                solved = self._tablebases.solved(rules)
            except NotBuiltError as error:
                self._unbuilt[rules] = error
        hints = {}
        for at, board in boards.items():
            try:
                hints[at] = hints_of(rules, board, *options) if board.turn else options
            except InputError as error:
                yield at, _failed(error)
        if not hints:
            return
        ats = list(hints)
        x, o = bitboards_in(rules, "".join([boards[at].marks for at in ats]))
        reading = read_positions(game, solved, x, o, *np.array([*hints.values()]).T)
        printed = print_boards(rules, Positions(x, o, x))
        for index in np.flatnonzero(reading.fault).tolist():
            yield ats[index], _failed(unreachable(game, reading, index), printed[index])
        good = np.flatnonzero(reading.fault == 0)
        if not solved:
            yield from ((ats[i], _failed(self._unbuilt[rules], printed[i])) for i in good.tolist())
            return

        found = evaluate(solved, reading.positions[good], reading.values[good])
        began, score = reading.began[good], found.values.score.copy()
        order = found.ranking()
        order = order[found.best[order]]
        if self._hints.token is not None:
            order = order[game.token[found.moves.action[order]] == self._hints.token]
            score[found.moves.parent[order]] = found.after.score[order]
        best = found.moves[order]
        moves = [names[action] for action in (best.action ^ began[best.parent]).tolist()]
        ends = pairwise(np.searchsorted(best.parent, np.arange(len(good) + 1)).tolist())
        traits = [good, began, found.positions.turn, found.positions.ply]
        traits += [found.values.winner, found.values.plies, score]
        for (start, stop), index, beginner, turn, ply, winner, plies, points in zip(
            ends, *(trait.tolist() for trait in traits), strict=True
        ):
            at = ats[index]
            if start == stop and plies:
                yield at, _failed(CatalogError("That token cannot be drawn here."), printed[index])
                continue
            answer = (
                printed[index],
                WINNERS[turn],
                WINNERS[winner] if winner >= 0 else None,
                TOKENS[winner ^ beginner] if rules.owned and winner < 2 else None,
                None if plies == NO_PLIES else plies,
                _exact(points, game.denominator),
                moves[start:stop],
                [*boards[at].notes, *assumptions(rules, beginner, turn, ply, *hints[at])],
                None,
            )
            yield at, (answer, beginner == O)


@lru_cache(maxsize=4096)
def _exact(numerator: int, denominator: int) -> str:
    return str(Fraction(numerator, denominator))


def _failed(error: CatalogError, board: str | None = None) -> tuple[Any, int]:
    return (board, None, None, None, None, None, [], [], " ".join(str(error).splitlines())), 0


def _free_name(name: str, taken: Iterable[str]) -> str:
    # Spreadsheets and SQL take "Board" and "board" for the same column.
    taken = {title.strip().lower() for title in taken}
    while name in taken:
        name = f"ttt_{name}"
    return name
