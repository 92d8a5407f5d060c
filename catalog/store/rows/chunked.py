"""The reader of scheme rows-2, whose every answer comes from checksummed chunks."""

from catalog.solve.layered.census import GameTally
from catalog.store.rows.layer import Layer, layer_chunk_ids, unpack_chunk
from catalog.store.rows.reader import RowTable


class ChunkedRows(RowTable):
    @property
    def position_ids(self) -> dict[int, range]:
        return self.layers

    def read_layer(self, ply: int) -> Layer:
        ids = layer_chunk_ids(self.build_id, ply, len(self.layers[ply]))
        return Layer.join([unpack_chunk(self.game, self.frame(chunk_id)) for chunk_id in ids])

    def games(self) -> list[GameTally] | None:
        return self.summary.games or None
