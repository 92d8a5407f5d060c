"""Reading the packed store."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import pairwise

import numpy as np

from catalog.rules.positions import Array, Positions, spans
from catalog.rules.reach import Fault, faults
from catalog.rules.variant import Rules
from catalog.solve.layered.census import GameTally
from catalog.solve.packed.index import (
    KEPT,
    PlyIndex,
    Ranking,
    codes_by_plies,
    decode_values,
    plain_values,
)
from catalog.solve.values import Values
from catalog.store.database import Database
from catalog.store.packed import chunks
from catalog.store.table import StoredTable
from catalog.support.errors import InputError

_CHUNKS_CACHED = 512
_BOARDS_PER_BATCH = 50_000


class PackedTable(StoredTable):
    storage = "packed"

    def __init__(self, database: Database, build_id: int, rules: Rules) -> None:
        super().__init__(database, build_id, rules)
        self.index = cache(partial(PlyIndex, self.game))
        self.codes = codes_by_plies(self.game)
        self.directory = cache(self._directory)
        self._cached_chunk = lru_cache(_CHUNKS_CACHED)(self.chunk)

    def probe(self, positions: Positions) -> Values:
        values = Values.missing(self.game, len(positions))
        reachable = np.flatnonzero(faults(self.game, positions) == Fault.NONE)
        positions = positions[reachable]
        codes, plies = plain_values(self.game, positions), positions.ply
        kept = codes == KEPT
        for ply in np.flatnonzero(np.bincount(plies[kept])).tolist():
            at = np.flatnonzero(kept & (plies == ply))
            codes[at] = self._read(ply, *self.index(ply).locate(positions[at]))
        values[reachable] = decode_values(self.game, codes, positions.turn, plies)
        return values

    def classes(self, ply: int) -> Iterator[Positions]:
        game, index, sets = self.game, self.index(ply), Ranking(self.game.cells, ply)
        size = index.patterns.size
        for listing in spans(sets.size, 1_000_000 // game.symmetry.order):
            occupied = sets.unrank(np.arange(listing.start, listing.stop))
            blocks = occupied[index.blocks_of(occupied)[0] == occupied]
            # A class never spans two blocks, so whole blocks can be made distinct on their own.
            for group in spans(len(blocks), _BOARDS_PER_BATCH // size):
                found = []
                for span in spans((group.stop - group.start) * size, _BOARDS_PER_BATCH):
                    block, rank = np.divmod(np.arange(span.start, span.stop), size)
                    boards = index.boards(blocks[group][block], rank)
                    found.append(game.stored_keys(boards[faults(game, boards) == Fault.NONE]))
                keys = np.unique(np.concatenate(found))
                for span in spans(len(keys), _BOARDS_PER_BATCH) if len(keys) else ():
                    yield Positions.from_keys(keys[span], game.cells)

    def games(self) -> list[GameTally] | None:
        raise InputError(
            f"{self.rules.name} is packed, and the packed store has no counts of games.\n"
            "Use ttt count for positions, or build a small enough variant with --storage rows."
        )

    def frame(self, chunk_id: int) -> bytes:
        """The compressed bytes of a chunk, checked against its checksum."""
        rows = self.database.rows(
            "SELECT checksum, data FROM stored_chunks WHERE id = ?", [chunk_id]
        )
        if not rows:
            raise self.lost(f"chunk {chunk_id} is missing")
        expected, frame = rows[0]
        if not isinstance(frame, bytes) or chunks.checksum(chunk_id, frame) != expected:
            raise self.lost(f"chunk {chunk_id} fails its checksum")
        return frame

    def chunk(self, chunk_id: int) -> chunks.Chunk:
        return chunks.unpack_chunk(self.frame(chunk_id))

    def data_ids(self, ply: int) -> Sequence[int]:
        """The ids of a ply's chunks of values."""
        return chunks.chunk_ids(self.build_id, ply)[1 : 1 + len(self.directory(ply)[1])]

    def _directory(self, ply: int) -> tuple[int, Array]:
        return chunks.unpack_directory(self.frame(chunks.chunk_ids(self.build_id, ply)[0]))

    def _read(self, ply: int, keys: Array, places: Array) -> Array:
        order = np.argsort(keys)
        keys, places, ids = keys[order], places[order], self.data_ids(ply)
        number = np.searchsorted(self.directory(ply)[1], keys, side="right") - 1
        if number[0] < 0:
            raise self.lost(f"a segment of ply {ply} is missing")
        plies = np.empty(len(keys), np.uint8)
        cuts = [*np.flatnonzero(np.diff(number, prepend=-1)).tolist(), len(keys)]
        for first, last in pairwise(cuts):
            chunk = self._cached_chunk(ids[number[first]])
            segment = chunk.keys.searchsorted(keys[first:last], side="right") - 1
            at = chunk.starts[segment] + places[first:last]
            if (
                (chunk.keys[segment] != keys[first:last]) | (at >= chunk.starts[segment + 1])
            ).any():
                raise self.lost(f"a segment of ply {ply} is missing")
            plies[order[first:last]] = chunk.plies(at)
        codes: Array = self.codes[plies]
        return codes
