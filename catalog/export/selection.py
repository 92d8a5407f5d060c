"""Which positions an export takes: all that pass the filters, or a uniform sample of them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from catalog.export.shuffle import Split, shuffled
from catalog.query.counts import Filter, count_positions
from catalog.rules.positions import Array, Positions, spans
from catalog.rules.reach import Fault, faults
from catalog.solve.packed.index import PlyIndex, Ranking
from catalog.store.table import StoredTable
from catalog.support.errors import InputError, LimitError

MAX_ROWS = 100_000_000
MAX_DRAWS = 2_000_000_000

_BOARDS_PER_BATCH = 40_000
# Scattered boards share few chunks unless there are many of them at once.
_SAMPLED_PER_BATCH = 125_000


@dataclass(frozen=True)
class Selection:
    """The options that choose rows. `unit` is boards, classes or swap classes."""

    where: Filter = field(default_factory=Filter)
    unit: str = "boards"
    sample: int | None = None
    seed: int = 0
    split: Split | None = None

    def check_sample(self, available: int, what: str) -> None:
        if self.sample is not None and not 1 <= self.sample <= available:
            raise InputError(
                f"--sample {self.sample} cannot be drawn from {available:,} {what} without repeats."
            )


def refuse_if_huge(rows: int, what: str) -> None:
    if rows > MAX_ROWS:
        raise LimitError(
            f"That would be {rows:,} {what}, and the limit is {MAX_ROWS:,}.\n"
            "Take a uniform sample with --sample N, or narrow it with --ply."
        )


def population(solved: StoredTable, selection: Selection) -> int:
    """How many positions there are to choose from; for packed swap classes, at most how many."""
    swap = selection.unit == "swap classes" and solved.storage == "rows"
    (count,) = count_positions(solved, (), selection.where, swap)
    return count.boards if selection.unit == "boards" else count.swap_classes or count.classes


def scan_cost(solved: StoredTable, selection: Selection) -> int:
    """About how many boards must be looked at to find the selection."""
    plies = {tally.ply for tally in selection.where.tallies(solved)}
    if solved.storage == "rows":
        return sum(
            t.boards if selection.unit == "boards" else t.classes
            for t in solved.tallies
            if t.ply in plies
        )
    layouts = int(_Layouts(solved, sorted(plies)).size)
    if selection.sample is None:
        return layouts // int(solved.game.symmetry.order)
    return layouts * selection.sample // max(population(solved, selection), 1)


def selected(solved: StoredTable, selection: Selection) -> Iterator[Positions]:
    """The chosen positions in batches. What cannot be done is refused before the first."""
    total = population(solved, selection)
    selection.check_sample(total, selection.unit)
    refuse_if_huge(selection.sample or total, selection.unit)
    if scan_cost(solved, selection) > MAX_DRAWS:
        raise LimitError(
            f"Those positions are too rare in {solved.rules.name}: finding them would take more "
            f"than {MAX_DRAWS:,} tries.\nAsk for a smaller --sample, or loosen the filters."
        )
    if selection.sample is None:
        return _every(solved, selection)
    if solved.storage == "packed":
        return _drawn(solved, selection, selection.sample)
    return _thinned(_every(solved, selection), total, selection.sample, selection.seed)


def _passes(solved: StoredTable, where: Filter, positions: Positions) -> Array:
    if where.terminal is None and where.winner is None:
        return np.ones(len(positions), bool)
    values = solved.values(positions)
    return where.keeps(positions.ply, values.winner, values.plies)


def _narrowed(solved: StoredTable, selection: Selection, positions: Positions) -> Positions:
    """Of reachable positions, canonical unless the unit is boards, those to be exported."""
    positions = positions[_passes(solved, selection.where, positions)]
    if selection.unit != "swap classes":
        return positions
    symmetry, twins = solved.game.symmetry, positions.swapped()
    second = (symmetry.canonical(twins) < symmetry.keys(positions)) & solved.probe(twins).found
    second[second] = _passes(solved, selection.where, twins[second])
    return positions[~second]


def _every(solved: StoredTable, selection: Selection) -> Iterator[Positions]:
    symmetry = solved.game.symmetry
    for ply in sorted({tally.ply for tally in selection.where.tallies(solved)}):
        for classes in solved.classes(ply):
            classes = _narrowed(solved, selection, classes)
            if selection.unit != "boards":
                yield classes
                continue
            for span in spans(len(classes), _BOARDS_PER_BATCH // symmetry.order):
                yield symmetry.orientations(classes[span])[1]


def _thinned(batches: Iterator[Positions], total: int, size: int, seed: int) -> Iterator[Positions]:
    """Those that a shuffle of the whole stream would put first, still in their own order."""
    passed, waiting = 0, []
    for batch in batches:
        waiting.append(batch[shuffled(np.arange(passed, passed + len(batch)), total, seed) < size])
        passed += len(batch)
        if sum(map(len, waiting)) >= _BOARDS_PER_BATCH or passed == total:
            yield Positions.join(waiting)
            waiting = []


class _Layouts:
    """Every way to lay out the marks of some plies, numbered from 0."""

    def __init__(self, solved: StoredTable, plies: list[int]) -> None:
        self._plies = [
            (Ranking(solved.game.cells, ply), PlyIndex(solved.game, ply)) for ply in plies
        ]
        self._starts = np.cumsum(
            [0, *(sets.size * index.patterns.size for sets, index in self._plies)]
        )
        self.size = int(self._starts[-1])

    def boards(self, numbers: Array) -> Positions:
        found = Positions(*np.zeros((3, len(numbers)), np.int64))
        which = np.searchsorted(self._starts, numbers, side="right") - 1
        for number, (sets, index) in enumerate(self._plies):
            at = np.flatnonzero(which == number)
            occupied, pattern = np.divmod(numbers[at] - self._starts[number], index.patterns.size)
            boards = index.boards(sets.unrank(occupied), pattern)
            found.x[at], found.o[at], found.turn[at] = boards.x, boards.o, boards.turn
        return found


def _drawn(solved: StoredTable, selection: Selection, size: int) -> Iterator[Positions]:
    """Walk a shuffle of all layouts, and keep those that qualify until there are enough."""
    game = solved.game
    layouts = _Layouts(solved, sorted({tally.ply for tally in selection.where.tallies(solved)}))
    share = population(solved, selection) / layouts.size
    left, tried, waiting = size, 0, []
    while left and tried < layouts.size:
        tries = min(int(1.1 * left / share) + 100, _SAMPLED_PER_BATCH, layouts.size - tried)
        boards = layouts.boards(
            shuffled(np.arange(tried, tried + tries), layouts.size, selection.seed)
        )
        boards = boards[faults(game, boards) == Fault.NONE]
        if selection.unit != "boards":
            boards = boards[game.symmetry.canonical(boards) == game.symmetry.keys(boards)]
        waiting.append(_narrowed(solved, selection, boards)[:left])
        left, tried = left - len(waiting[-1]), tried + tries
        if not left or sum(map(len, waiting)) >= 0.8 * _SAMPLED_PER_BATCH:
            yield Positions.join(waiting)
            waiting = []
    selection.check_sample(size - left, selection.unit)
