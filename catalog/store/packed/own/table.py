"""Reading the values of a packed game with own tokens."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from catalog.rules.positions import FIRST, SECOND, Array, Positions, spans
from catalog.solve.packed.codes import KEPT, codes_by_plies, settled_codes, values_of
from catalog.solve.packed.index import Located, PlyIndex
from catalog.solve.values import Values
from catalog.store.database import Database
from catalog.store.packed.own.chunks import (
    SEGMENT_BITS,
    UNSHARDED_SEGMENT_BITS,
    Chunk,
    unpack_chunk,
)
from catalog.store.packed.table import ByChunk, PackedTable
from catalog.store.registry.records import Build
from catalog.support.background import in_order
from catalog.support.machine import cores

# NumPy takes about as long over this many boards as numba takes to load.
BOARDS_BEFORE_COMPILING = 300_000
_SMALLEST_COMPILED_BATCH = 200
_FEWEST_CHUNKS_IN_BULK = _CHUNKS_AT_ONCE = 48
_MISSING = "a run of its values is missing"


class OwnTokenTable(PackedTable[Chunk]):
    def __init__(self, database: Database, build: Build) -> None:
        super().__init__(database, build)
        self._index = cache(partial(PlyIndex, self.game))
        self._codes_by_turn = [codes_by_plies(self.game, turn) for turn in (FIRST, SECOND)]
        self._segment_bits = SEGMENT_BITS if self.is_sharded else UNSHARDED_SEGMENT_BITS
        self._boards_in_batches = 0

    def unpack(self, frame: bytes) -> Chunk:
        return unpack_chunk(frame)

    def stored_values(self, positions: Positions) -> Values:
        settle = settled_codes
        locate: Callable[[PlyIndex, Positions], Located] = PlyIndex.locate
        if compiled := self._is_worth_compiling(len(positions)):
            from catalog.solve.packed import locator

            settle, locate = locator.settled_codes, locator.locate
        codes, plies = settle(self.game, positions), positions.ply
        kept = np.flatnonzero(codes == KEPT)
        kept_plies = plies[kept]
        for ply in np.flatnonzero(np.bincount(kept_plies)).tolist():
            at = kept[kept_plies == ply]
            stored = self._read(ply, locate(self._index(ply), positions[at]), compiled)
            codes[at] = self._codes_by_turn[ply % 2][stored]
        return values_of(self.game, codes, plies)

    def _is_worth_compiling(self, boards: int) -> bool:
        if boards < _SMALLEST_COMPILED_BATCH:
            return False
        self._boards_in_batches += boards
        return self._boards_in_batches >= BOARDS_BEFORE_COMPILING

    def _read(self, ply: int, located: Located, compiled: bool) -> Array:
        """The plies to the line that are stored for these boards."""
        keys = (located.blocks << self._segment_bits) | located.segments
        boards = self.by_chunk(ply, located.blocks, keys)
        if compiled and len(boards.chunk_ids) >= _FEWEST_CHUNKS_IN_BULK:
            return self._read_in_bulk(boards, keys, located.places)
        plies = np.empty(len(keys), np.uint8)
        for chunk, which in self.unpacked(boards):
            wanted = keys[which]
            segment = chunk.keys.searchsorted(wanted, side="right") - 1
            at = chunk.starts[segment] + located.places[which]
            if ((chunk.keys[segment] != wanted) | (at >= chunk.starts[segment + 1])).any():
                raise self.lost(_MISSING)
            plies[which] = chunk.plies(at)
        return plies

    def _read_in_bulk(self, boards: ByChunk, keys: Array, places: Array) -> Array:
        """Too many chunks to cache: read them a few at a time, on all cores."""
        from catalog.store.packed.own.bulk import read_plies

        def read(span: slice) -> Array | None:
            firsts = np.array(boards.firsts[span.start : span.stop + 1])
            which = boards.order[firsts[0] : firsts[-1]]
            frames = self.frames(boards.chunk_ids[span])
            return read_plies(frames, firsts - firsts[0], keys[which], places[which])

        parts = []
        for part in in_order(read, spans(len(boards.chunk_ids), _CHUNKS_AT_ONCE), cores()):
            if part is None:
                raise self.lost(_MISSING)
            parts.append(part)
        plies = np.empty(len(keys), np.uint8)
        plies[boards.order] = np.concatenate(parts)
        return plies
