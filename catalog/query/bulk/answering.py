"""The answers for the rows of a table, worked out a batch at a time and a column at a time."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import chain, pairwise
from typing import Any

import numpy as np

from catalog.notation.options import InputOptions
from catalog.notation.printing import move_names, print_boards
from catalog.notation.tables.formats.records import ObjectRow
from catalog.notation.tables.formats.sources import Source
from catalog.notation.tables.table import read_table
from catalog.query.bulk.answers import ADDED, AnsweredRows, FileLookup
from catalog.query.bulk.effort import SEARCHED_AT_ONCE, Effort, holds_every_position
from catalog.query.bulk.rows import NO_TOKEN, Hints, RowBatch, RowGroup, read_rows
from catalog.query.evaluate import bounds
from catalog.query.oracles import allows_partial
from catalog.rules.positions import (
    DRAW,
    TOKENS,
    WINNERS,
    Array,
    Indexes,
    Mask,
    O,
    spans,
)
from catalog.rules.variant import Rules
from catalog.solve.evaluation import Evaluation
from catalog.solve.oracle import Oracle, Table
from catalog.solve.values import NO_PLIES
from catalog.store.tablebases import Tablebases
from catalog.support.errors import CatalogError, NotBuiltError

_NOT_COMPLETE = "Not all was proved in time, so best_moves may lack some."


def look_up_file(
    tablebases: Tablebases,
    source: Source | Sequence[Any],
    rules: Rules | None,
    options: InputOptions,
    hints: Hints,
    effort: Effort,
) -> FileLookup:
    is_one_job = rules is not None or not isinstance(source, list | tuple)
    table = read_table(source, rules, options)
    answerer = _Answerer(tablebases, effort)
    batches = read_rows(tablebases, table, rules, hints, answerer.table_of)
    answered = chain.from_iterable(map(answerer.answer, batches))
    # Answering the first rows now lets a missing variant fail before any row is printed.
    first = next(answered, None)
    if first and answerer.not_built and is_one_job and all(first.answers["error"]):
        raise answerer.not_built
    rows = chain([first] if first else [], answered)
    return FileLookup(table.titles, table.columns, table.notes, rows)


class _Sheet:
    """The answers for a run of rows, as they are filled in."""

    def __init__(self, span: slice) -> None:
        self.start, count = span.start, span.stop - span.start
        self.columns = {name: np.full(count, None, object) for name in ADDED}
        for name, blank in (("best_moves", ()), ("notes", ()), ("complete", False)):
            self.columns[name].fill(blank)
        self.o_began = np.zeros(count, bool)

    def put(self, rows: Indexes, **columns: Any) -> None:
        for name, values in columns.items():
            self.columns[name][rows - self.start] = values

    def put_one(self, row: int, **answers: Any) -> None:
        for name, value in answers.items():
            self.columns[name][row - self.start] = value


class _Answerer:
    def __init__(self, tablebases: Tablebases, effort: Effort) -> None:
        self._tablebases, self._effort = tablebases, effort
        self._oracles: dict[Rules, Oracle | NotBuiltError] = {}
        self.not_built: NotBuiltError | None = None
        """The last error that building a variant would cure."""

    def table_of(self, rules: Rules) -> Table | None:
        oracle = self._oracle(rules)
        return oracle if isinstance(oracle, Table) and holds_every_position(oracle) else None

    def answer(self, batch: RowBatch) -> Iterator[AnsweredRows]:
        oracles = [self._oracle(group.game.rules) for group in batch.groups]
        is_quick = all(isinstance(o, NotBuiltError) or holds_every_position(o) for o in oracles)
        for span in spans(len(batch.cells), len(batch.cells) if is_quick else SEARCHED_AT_ONCE):
            sheet = _Sheet(span)
            for row in batch.errors.keys() & range(span.start, span.stop) if batch.errors else ():
                board = batch.unreachable_boards.get(row)
                sheet.put_one(row, board=board, error=_one_line(batch.errors[row]))
            for group, oracle in zip(batch.groups, oracles, strict=True):
                members = np.arange(*np.searchsorted(group.rows, (span.start, span.stop)))
                self._answer_group(sheet, group, _unbroken(sheet, group, members), oracle)
            cells = batch.cells[span]
            answers = {name: column.tolist() for name, column in sheet.columns.items()}
            yield AnsweredRows(cells, answers, sheet.o_began.tolist(), _objects_in(cells))

    def _oracle(self, rules: Rules) -> Oracle | NotBuiltError:
        if rules not in self._oracles:
            try:
                self._oracles[rules] = self._effort.oracle(self._tablebases, rules)
            except NotBuiltError as error:
                self._oracles[rules] = error
        return self._oracles[rules]

    def _answer_group(
        self, sheet: _Sheet, group: RowGroup, members: Indexes, oracle: Oracle | NotBuiltError
    ) -> None:
        if not len(members):
            return
        game, rows, positions = group.game, group.rows[members], group.positions[members]
        seen = positions.swapped(group.began[members] == O)
        sheet.put(rows, board=np.array(print_boards(game.rules, seen), object))
        if isinstance(oracle, NotBuiltError):
            self.not_built = oracle
            sheet.put(rows, error=_one_line(oracle))
            return
        values = None if group.values is None else group.values[members]
        found = self._effort.evaluate(oracle, positions, values)
        complete = found.complete(self._effort.detail)
        is_answered = found.values.proved if allows_partial(game) else complete
        if not is_answered.all():
            ran_out = self._effort.ran_out(game.rules)
            self.not_built = self.not_built if allows_partial(game) else ran_out
            sheet.put(rows[~is_answered], error=_one_line(ran_out))
        sheet.put(rows, source=found.source, complete=complete.astype(object))

        columns, has_moves = _value_columns(group, members, found)
        if found.source != "table":
            _note_what_is_proved(columns["notes"], group, members, found, complete)
        cannot_be_drawn = ~has_moves & ~found.values.terminal & (group.token[members] != NO_TOKEN)
        sheet.put(rows[cannot_be_drawn & is_answered], error="That token cannot be drawn here.")
        good = is_answered & ~cannot_be_drawn
        sheet.put(rows[good], **{name: column[good] for name, column in columns.items()})
        sheet.o_began[rows[good] - sheet.start] = group.began[members[good]] == O


def _unbroken(sheet: _Sheet, group: RowGroup, members: Indexes) -> Indexes:
    """The members but for the games that broke off, which get their errors."""
    if not (group.played and group.played.stopped):
        return members
    is_broken = np.isin(members, list(group.played.stopped))
    for member in members[is_broken].tolist():
        sheet.put_one(group.rows[member], error=_one_line(group.played.stopped[member]))
    return members[~is_broken]


def _value_columns(
    group: RowGroup, members: Indexes, found: Evaluation
) -> tuple[dict[str, Array], Mask]:
    """The answers of these members, and which of them have a best move."""
    game, began, values = group.game, group.began[members], found.values
    best, score = np.flatnonzero(found.best), values.score
    if game.traits.has_chance:
        best, score = _for_the_token_drawn(found, group.token[members])
    is_won = (values.winner >= 0) & (values.winner != DRAW) & game.traits.own_tokens
    notes = _spelled(np.zeros(len(members), np.int8), lambda _: ())
    if group.notes:
        notes = np.fromiter((group.notes.get(member, ()) for member in members.tolist()), object)
    columns = {
        "turn": _spelled(found.positions.turn, WINNERS.__getitem__),
        "winner": _spelled(values.winner, lambda code: WINNERS[code] if code >= 0 else None),
        "winner_token": _spelled(
            np.where(is_won, values.winner ^ began, 2), (*TOKENS, None).__getitem__
        ),
        "plies": _spelled(values.plies, lambda plies: None if plies == NO_PLIES else plies),
        "score": _spelled(score, lambda numerator: str(Fraction(numerator, game.denominator))),
        "best_moves": _move_lists(group, found, best, began),
        "notes": notes,
    }
    if values.at_most is not None:
        columns["plies_at_most"] = np.array(bounds(values), object)
    return columns, np.bincount(found.moves.parent[best], minlength=len(members)) > 0


def _for_the_token_drawn(found: Evaluation, drawn: Array) -> tuple[Indexes, Array]:
    """The best moves in order, and each position's score, given the token wherever it is said."""
    order = found.ranking()
    best = order[found.best[order]]
    wanted = drawn[found.moves.parent[best]]
    is_drawn = found.game.token[found.moves.action[best]] == wanted
    score = found.values.score.copy()
    score[found.moves.parent[best[is_drawn]]] = found.after.score[best[is_drawn]]
    return best[is_drawn | (wanted == NO_TOKEN)], score


def _move_lists(group: RowGroup, found: Evaluation, chosen: Indexes, began: Array) -> Array:
    """A tuple for each position, with the names of its `chosen` moves in their order."""
    moves = found.moves[chosen]
    names = np.array(move_names(group.game, group.numbering), object)
    named = tuple(names[moves.action ^ began[moves.parent]].tolist())
    ends = np.searchsorted(moves.parent, np.arange(len(began) + 1)).tolist()
    return np.fromiter((named[start:stop] for start, stop in pairwise(ends)), object, len(began))


def _note_what_is_proved(
    notes: Array, group: RowGroup, members: Indexes, found: Evaluation, complete: Mask
) -> None:
    names = move_names(group.game, group.numbering)
    for at, began in enumerate(group.began[members].tolist()):
        own = found.moves.parent == at
        safe = found.moves.action[own & found.safe]
        if not complete[at]:
            notes[at] += (_NOT_COMPLETE,)
        if len(safe) and not found.best[own].any():
            notes[at] += (f"{names[safe[0] ^ began]} keeps the value.",)


def _spelled(codes: Array, spell: Callable[[Any], Any]) -> Array:
    """What each code stands for, as objects. Each different code is spelled once."""
    distinct, which = np.unique(codes, return_inverse=True)
    spelled: Array = np.fromiter(map(spell, distinct.tolist()), object, len(distinct))[which]
    return spelled


def _objects_in(rows: Sequence[Sequence[Any]]) -> dict[int, dict[str, Any]]:
    if ObjectRow not in set(map(type, rows)):
        return {}
    return {at: row.entries for at, row in enumerate(rows) if isinstance(row, ObjectRow)}


def _one_line(error: CatalogError) -> str:
    return " ".join(str(error).splitlines())
