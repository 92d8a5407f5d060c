"""Rotations, reflections and other automorphisms, applied to whole arrays of positions."""

from collections.abc import Iterator

import numpy as np

from catalog.rules import geometry
from catalog.rules.positions import Array, Positions, spans, subset_sums
from catalog.rules.variant import Rules

# Tables and working arrays of this many entries stay in cache.
_IN_CACHE = 1 << 16


class Symmetry:
    """A variant's group. `permutations[g, c]` is where g sends cell c; g = 0 is the identity."""

    def __init__(self, rules: Rules) -> None:
        self.permutations = _group_of(rules)
        self.order, self.cells = self.permutations.shape
        widest = max((_IN_CACHE // self.order).bit_length() - 1, 3)
        self._width = -(-self.cells // -(-self.cells // widest))
        weights = 2 * 3 ** (self.cells - 1 - self.permutations)
        self._tables = [
            subset_sums(weights[:, start : start + self._width])
            for start in range(0, self.cells, self._width)
        ]

    def keys(self, positions: Positions) -> Array:
        """The key of each position as it lies."""
        doubled = self._weigh(positions.x, 1) << 1
        keys: Array = (doubled + self._weigh(positions.o, 1))[0] + positions.turn
        return keys

    def canonical(self, positions: Positions) -> Array:
        """The key of each position's bytewise-smallest orientation."""
        return np.concatenate([keys.min(axis=0) for keys in self._images(positions)])

    def swap_canonical(self, positions: Positions) -> Array:
        """The smallest key among the orientations of each position and of its X↔O twin."""
        keys: Array = np.minimum(self.canonical(positions), self.canonical(positions.swapped()))
        return keys

    def orbit_sizes(self, positions: Positions) -> Array:
        """How many distinct orientations each position has."""
        fixed = [(keys == keys[0]).sum(axis=0) for keys in self._images(positions)]
        sizes: Array = self.order // np.concatenate(fixed)
        return sizes

    def orientations(self, positions: Positions) -> tuple[Array, Positions]:
        """Every distinct orientation of each position, smallest first, and whose it is."""
        keys = np.sort(np.concatenate(list(self._images(positions)), axis=1).T, axis=1)
        distinct = np.diff(keys, axis=1, prepend=-1) != 0
        return np.nonzero(distinct)[0], Positions.from_keys(keys[distinct], self.cells)

    def _images(self, positions: Positions) -> Iterator[Array]:
        """Keys by symmetry and position, a run of positions at a time."""
        for span in spans(len(positions), _IN_CACHE // self.order):
            keys = self._weigh(positions.x[span])
            keys <<= 1
            keys += self._weigh(positions.o[span])
            keys += positions.turn[span]
            yield keys

    def _weigh(self, bitboards: Array, symmetries: int | None = None) -> Array:
        low = (1 << self._width) - 1
        total: Array = self._tables[0][:symmetries].take(bitboards & low, axis=1)
        for step, table in enumerate(self._tables[1:], 1):
            total += table[:symmetries].take(bitboards >> step * self._width & low, axis=1)
        return total


def _group_of(rules: Rules) -> Array:
    lines, links = rules.winning_sets, rules.slides
    if not rules.sides or (rules.lines and not rules.gravity):
        from catalog.rules.automorphisms import automorphisms

        return automorphisms(rules.cells, lines, links)
    group = (geometry.mirrors_of if rules.gravity else geometry.symmetries_of)(rules.sides)
    for given, blocks in ((rules.lines, lines), (rules.links, links)):
        if given:
            kept = set(blocks)
            group = [g for g in group if {tuple(sorted(g[c] for c in b)) for b in blocks} == kept]
    return np.array(group, np.int64)
