"""What a packed solver offers to the sweep, which solves plies from the full board back.

The sweep decides where and when each shard is solved, and keeps its arrays in memory or in a file.
A solver only computes. `sections` says what a shard is.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from catalog.rules.positions import Array
from catalog.solve.packed.sections import Shard

Solved = Mapping[str, Array]
"""A solved shard: named, C-contiguous arrays of numbers, which nobody changes afterwards."""

COUNTS = "counts"
"""The one array that every solved shard has: int64, to be summed over the shards of the ply."""


class PlySolver(Protocol):
    """Solves the shards of one ply. Several threads call it at once."""

    def solve(self, shard: Shard, children: Sequence[Solved | None], threads: int) -> Solved:
        """A pure function of the shard and of its `Sections.children`, solved.

        A child is None where its region is full, and at the last ply. `threads` is above 1 only
        when a ply has too few shards to keep the cores busy.
        """


@dataclass(frozen=True)
class PlyCost:
    """An estimate for one whole ply."""

    boards: float
    """The places in its index."""
    core_seconds: float
    """To solve it."""
    solved_bytes: float
    """The arrays of all its shards."""
    storing_seconds: float
    """To compress it."""
    stored_bytes: float
    """Its chunks in the catalogue."""
    solver_bytes: float = 0
    """The tables of its PlySolver, which each process holds once."""
    scratch_bytes: float = 0
    """What each thread needs besides the shards that it reads and writes."""
