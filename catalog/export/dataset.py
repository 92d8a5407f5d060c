"""A dataset: its kind and options, checked, as a stream of batches."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from shlex import join
from typing import Any

from catalog.export.columns import Batch, Words, length_of
from catalog.export.games import GameList
from catalog.export.long_games import GameSample
from catalog.export.positions import move_rows, position_rows, uci_rows
from catalog.export.selection import Selection, population, refuse_if_huge, selected
from catalog.export.shuffle import SPLITS, Split
from catalog.query.counts import Filter
from catalog.rules.positions import WINNERS, Array, Positions, spans
from catalog.store.table import StoredTable
from catalog.support.errors import InputError, one_of, require_extra
from catalog.support.progress import Progress, silent

TABLES = ("positions", "moves", "games", "uci")

_MOST_CELLS_NUMBERED = 16
_POSITIONS_PER_BATCH_OF_MOVES = 30_000


@dataclass(frozen=True)
class Request:
    """What to export, as the user put it."""

    kind: str = "positions"
    terminal: bool | None = None
    ply: int | None = None
    winner: str | None = None
    classes: bool = False
    swap: bool = False
    split: Any = None
    sample: int | None = None
    seed: int = 0

    def selection(self) -> Selection:
        where = Filter.of(self.terminal, self.ply, self.winner)
        implied = {"moves": False, "games": True, "uci": True}.get(
            one_of("dataset", self.kind, TABLES)
        )
        if implied is not None:
            if where.terminal == (not implied):
                wanted = "finished" if implied else "open"
                raise InputError(f"{self.kind} covers only {wanted} boards. Leave out that filter.")
            where = replace(where, terminal=implied)
        if self.swap and self.kind.strip().lower() == "games":
            raise InputError("Games have no swap classes. Use --classes.")
        unit = "swap classes" if self.swap else "classes" if self.classes else "boards"
        split = None if self.split is None else Split(self.split, self.seed)
        return Selection(where, unit, self.sample, self.seed, split)


class Dataset:
    """`size` counts what is chosen, and `most_rows` bounds the rows that it becomes."""

    def __init__(self, solved: StoredTable, request: Request, tensors: bool = False) -> None:
        self.solved, self.request, self.selection = solved, request, request.selection()
        self.kind, self._tensors = request.kind.strip().lower(), tensors
        self._done = 0
        if self.kind == "games":
            numbered = solved.storage == "rows" or solved.rules.cells <= _MOST_CELLS_NUMBERED
            games = (GameList if numbered else GameSample)(solved, self.selection)
            self.size = self.most_rows = games.size
            self._parts = self._counted(games.batches())
            return
        chosen = selected(solved, self.selection)
        total = population(solved, self.selection)
        self.size = self.most_rows = request.sample or total
        if self.kind == "moves":
            tallies = self.selection.where.tallies(solved)
            boards = max(sum(tally.boards for tally in tallies), 1)
            moves = sum(tally.boards * solved.game.most_moves(tally.ply) for tally in tallies)
            self.most_rows = -(-moves * self.size // boards)
            refuse_if_huge(self.most_rows, "moves or so")
        self._parts = self._position_parts(chosen)

    def batches(self, progress: Progress = silent) -> Iterator[Batch]:
        """The rows. The first batch may be empty: there is always one to show the columns."""
        for number, (families, batch) in enumerate(self._parts):
            if self.selection.split:
                batch["split"] = Words(self.selection.split.of(families), SPLITS)
            if length_of(batch) or not number:
                yield batch
            progress(f"Exporting {self.kind}", self._done / max(self.size, 1))
        self.solved.check_current()

    def arrow(self) -> Any:
        require_extra("data", "Arrow", "pyarrow")
        import pyarrow

        from catalog.export.formats import record_batch

        batches = map(record_batch, self.batches())
        first = next(batches)
        every = (batch for batch in chain([first], batches) if batch.num_rows)
        return pyarrow.RecordBatchReader.from_batches(first.schema, every)

    def command(self) -> str:
        """The command line for these rows, without its output."""
        where, request = self.selection.where, self.request
        options = {
            "--terminal" if request.terminal else "--no-terminal": request.terminal is not None,
            "--ply": where.ply,
            "--winner": None if where.winner is None else WINNERS[where.winner],
            "--classes": request.classes,
            "--swap": request.swap,
            "--sample": request.sample,
            "--split": self.selection.split and self.selection.split.text,
            "--seed": request.seed if request.sample or request.split else None,
        }
        words = ["ttt", "export", self.kind, "-v", self.solved.rules.name]
        for option, value in options.items():
            if value is not None and value is not False:
                words += [option] if value is True else [option, str(value)]
        return join(words)

    def _counted(self, parts: Iterator[tuple[Array, Batch]]) -> Iterator[tuple[Array, Batch]]:
        for families, batch in parts:
            self._done += len(families)
            yield families, batch

    def _position_parts(self, chosen: Iterator[Positions]) -> Iterator[tuple[Array, Batch]]:
        solved, game = self.solved, self.solved.game
        for positions in chain([game.start[:0]], chosen):
            self._done += len(positions)
            # Without the turn, so that no board meets its twin in another split.
            families = game.symmetry.swap_canonical(positions) >> 1
            if self.kind == "positions":
                yield families, position_rows(solved, positions, self._tensors)
            elif self.kind == "uci":
                yield families, uci_rows(game, positions)
            else:
                for span in spans(len(positions), _POSITIONS_PER_BATCH_OF_MOVES):
                    parent, batch = move_rows(solved, positions[span])
                    yield families[span][parent], batch
