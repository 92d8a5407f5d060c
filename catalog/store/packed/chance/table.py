"""Reading a packed table of random tokens."""

import numpy as np

from catalog.rules.positions import (
    UNDECIDED,
    Positions,
    marks_in,
)
from catalog.solve.packed.chance.index import index_of
from catalog.solve.packed.chance.stakes import stakes_of
from catalog.solve.values import Values
from catalog.store.packed.chance.chunks import SEGMENT, ChanceChunk, segment_keys, unpack_chunk
from catalog.store.packed.table import PackedTable


class ChanceTable(PackedTable[ChanceChunk]):
    def stored_values(self, positions: Positions) -> Values:
        results, plies = self.game.results(positions), positions.ply
        values = Values.of_results(self.game, results)
        is_open = results == UNDECIDED
        for ply in np.unique(plies[is_open]).tolist():
            at = np.flatnonzero(is_open & (plies == ply))
            values[at] = self._read(ply, positions[at])
        return values

    def unpack(self, frame: bytes) -> ChanceChunk:
        return unpack_chunk(frame)

    def _read(self, ply: int, positions: Positions) -> Values:
        """The values of open positions of one ply."""
        blocks, patterns = index_of(self.game).locate(positions)
        keys, places = segment_keys(blocks, patterns), patterns % SEGMENT
        worths, draws = np.empty(len(keys), np.int64), np.full(len(keys), np.nan)
        for chunk, which in self.chunks_holding(ply, positions.x | positions.o, keys):
            segment = chunk.keys.searchsorted(keys[which], side="right") - 1
            if (chunk.keys[segment] != keys[which]).any():
                raise self.lost(f"a segment of ply {ply} is missing")
            worths[which] = chunk.worths[segment, places[which]]
            if chunk.draws.size:
                draws[which] = chunk.draws[segment, places[which]]
        return stakes_of(self.game).values(ply, marks_in(positions.x), worths, draws)
