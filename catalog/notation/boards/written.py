"""A board as it was written: readable, but not yet known to be a position."""

from __future__ import annotations

from dataclasses import dataclass, replace

_OTHER_TOKEN = str.maketrans("XO", "OX")


@dataclass(frozen=True)
class Written:
    marks: str
    """X, O or a dot for each cell, row by row. A blocked cell has a dot."""
    sides: tuple[int, ...]
    turn: str | None = None
    """The token to move, if the input says."""
    first: str | None = None
    """The token that began, if the input says."""
    notes: tuple[str, ...] = ()
    ages: tuple[int, ...] | None = None
    """The cells of the marks, from 0 and oldest first, if the input says."""
    by_mover: bool = False
    """The input told the mover's marks from the other's, and named no tokens."""

    def given(self, first: str | None, turn: str | None) -> Written:
        """The board in the light of --first and --turn, which say what token a mover has."""
        if not self.by_mover:
            return self
        tokens_hold = str(turn).upper() == self.turn if turn else str(first).upper() != "O"
        if tokens_hold:
            return self
        mover = "O" if self.turn == "X" else "X"
        return replace(self, marks=self.marks.translate(_OTHER_TOKEN), turn=mover)

    def noting(self, *notes: str) -> Written:
        return replace(self, notes=(*self.notes, *notes)) if notes else self
