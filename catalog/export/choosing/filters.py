"""What a position must be like to be exported."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from catalog.query.counts import Filter
from catalog.query.evaluate import outcomes
from catalog.rules.positions import Array, Mask
from catalog.solve.evaluation import Evaluation
from catalog.solve.oracle import Table
from catalog.solve.tallies import Tally
from catalog.solve.values import LONGER_THAN_ANY_GAME
from catalog.support.errors import InputError, quoted

Span = int | str | Sequence[int]
"""A number or a range as a user gives it: 3, "3-7", "3-", (3, 7) or range(3, 8)."""

_SPAN = re.compile(r"([0-9]{1,4}) *(?:(-|–|\.\.) *([0-9]{1,4})?)?")


@dataclass(frozen=True)
class Bounds:
    """The whole numbers from `low` to `high`, both included."""

    low: int
    high: int

    @classmethod
    def of(cls, option: str, span: Span | None) -> Bounds | None:
        if span is None:
            return None
        if isinstance(span, range) and span.step == 1:
            span = (span.start, span.stop - 1)
        text = "-".join(map(str, span)) if isinstance(span, tuple | list) else str(span)
        if match := _SPAN.fullmatch(text.strip()):
            low, dash, high = match.groups()
            bounds = cls(int(low), int(high or LONGER_THAN_ANY_GAME) if dash else int(low))
            if bounds.low <= bounds.high:
                return bounds
        raise InputError(f"{option} is a number or a rising range, as in 3-7, not {quoted(text)}.")

    def hold(self, numbers: Array | int) -> Mask:
        return np.logical_and(self.low <= numbers, numbers <= self.high)

    def __str__(self) -> str:
        if self.high == LONGER_THAN_ANY_GAME:
            return f"{self.low}-"
        return str(self.low) if self.low == self.high else f"{self.low}-{self.high}"


@dataclass(frozen=True)
class Wanted:
    """The filters of `count`, in `where`, and those of puzzles. `outcome` indexes OUTCOMES."""

    where: Filter = field(default_factory=Filter)
    outcome: int | None = None
    plies: Bounds | None = None
    safe_moves: Bounds | None = None

    @property
    def has_puzzle_filter(self) -> bool:
        return self != Wanted(self.where)

    @property
    def needs_values(self) -> bool:
        by_value = (self.where.terminal, self.where.winner, self.outcome, self.plies)
        return any(wanted is not None for wanted in by_value)

    def by_value(
        self, ply: Array | int, turn: Array | int, winner: Array | int, plies: Array | int
    ) -> Mask:
        """Which positions pass every filter but `safe_moves`."""
        kept: Mask = self.where.keeps(ply, winner, plies)
        if self.outcome is not None:
            kept = kept & (outcomes(np.asarray(winner), np.asarray(turn)) == self.outcome)
        if self.plies is not None:
            kept = kept & self.plies.hold(plies)
        return kept

    def by_moves(self, evaluation: Evaluation) -> Mask:
        """Which positions have as many safe moves as are wanted."""
        count = len(evaluation.positions)
        if self.safe_moves is None:
            return np.ones(count, bool)
        safe_moves = evaluation.moves[evaluation.safe]
        return self.safe_moves.hold(np.bincount(safe_moves.parent, minlength=count))

    def tallies(self, table: Table) -> list[Tally]:
        """The counts of the positions that pass every filter but `safe_moves`."""
        return [t for t in table.tallies if self.by_value(t.ply, t.turn, t.winner, t.plies)]
