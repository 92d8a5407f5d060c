"""Reading a packed table of random tokens."""

import numpy as np

from catalog.rules.positions import (
    UNDECIDED,
    Bitboards,
    Indexes,
    Positions,
    bitboards_of,
    marks_in,
    planes_of,
)
from catalog.solve.packed.chance.index import index_of
from catalog.solve.packed.chance.stakes import stakes_of
from catalog.solve.values import Values
from catalog.store.packed.chance_chunks import SEGMENT, ChanceChunk, segment_keys, unpack_chunk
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

    def colourings(self, ply: int) -> int:
        return 1 << ply

    def boards_in(self, ply: int, occupied: Bitboards, numbers: Indexes) -> Positions:
        is_taken = planes_of(occupied, self.game.cells).astype(bool)
        is_x = np.zeros_like(is_taken)
        is_x[is_taken] = planes_of(numbers, ply).ravel()
        x = bitboards_of(is_x)
        return Positions(x, occupied ^ x, np.full(len(x), ply % 2))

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
