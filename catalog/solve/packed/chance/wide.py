"""Worths too wide for 64 bits, as a coin with p=0.123 soon gives.

To choose a move, only the order of the worths matters. So a layer holds the *rank* of each worth,
and the kernels work on the ranks. Python's integers then add each distinct pair of worths once,
and there are far fewer such pairs than boards.
"""

import numpy as np

from catalog.rules.positions import Array, O, X


class WorthPool:
    """The distinct worths of one layer. Until `rank`, each goes by the number that it was given."""

    def __init__(self, child_worths_by_rank: Array | None) -> None:
        self._child_worths = child_worths_by_rank
        self._numbers: dict[int, int] = {}

    def numbers(self, worths: Array) -> Array:
        known = self._numbers
        found = [known.setdefault(worth, len(known)) for worth in worths.ravel().tolist()]
        return np.array(found, np.int32).reshape(worths.shape)

    def back_up(self, least_ranks: Array) -> Array:
        """The number of each board's worth, from the ranks that its best X and O moves lead to."""
        assert self._child_worths is not None
        ranks = len(self._child_worths)
        pairs = least_ranks[X].astype(np.int64) * ranks + least_ranks[O]
        distinct, pair_number = np.unique(pairs, return_inverse=True)
        after_x, after_o = np.divmod(distinct, ranks)
        worths = -(self._child_worths[after_x] + self._child_worths[after_o])
        numbers: Array = self.numbers(worths)[pair_number.reshape(pairs.shape)]
        return numbers

    def rank(self, layer: Array) -> Array:
        """Turn the layer's numbers into ranks, and give the worth of each rank."""
        in_order = sorted(self._numbers)
        rank_of_number = np.argsort([self._numbers[worth] for worth in in_order])
        layer[:] = rank_of_number.astype(np.int32)[layer]
        return np.array(in_order, object)
