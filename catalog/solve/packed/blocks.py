"""The blocks of a shard: its sets of occupied cells, one for each up to symmetry."""

from functools import lru_cache, reduce

import numpy as np

from catalog.rules.game import Game
from catalog.rules.positions import Array, subset_sums
from catalog.solve.packed import kernels
from catalog.solve.packed.layouts import CellSets
from catalog.solve.packed.sections import Sections, Shard


@lru_cache(maxsize=4)
def geometry_of(game: Game) -> kernels.Geometry:
    permutations = np.ascontiguousarray(game.symmetry.permutations, np.int64)
    moved_cells = np.zeros((len(permutations), 32), np.uint32)
    moved_cells[:, : game.cells] = 1 << permutations
    images = subset_sums(moved_cells.reshape(len(permutations), 4, 8))
    return kernels.Geometry(game.full, np.array(game.lines), permutations, images)


def shard_blocks(game: Game, sections: Sections, shard: Shard) -> Array:
    """The shard's sets of cells that are the smallest bitboard among their images, in order."""
    *others, in_last_region = map(_subsets, sections.regions, shard)
    in_others = reduce(_unions, others, np.zeros(1, np.int64))
    blocks = np.empty(len(in_others) * len(in_last_region), np.int64)
    count = kernels.list_blocks(geometry_of(game), in_others, in_last_region, blocks)
    return np.sort(blocks[:count])


@lru_cache(maxsize=32)
def _subsets(region: int, marks: int) -> Array:
    sets = CellSets(region, marks)
    return sets.bitboards(np.arange(sets.size))


def _unions(some: Array, others: Array) -> Array:
    return (some[:, None] | others).ravel()
