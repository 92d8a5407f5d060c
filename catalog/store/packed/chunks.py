"""The bytes of the packed store. This format is frozen.

A ply owns a run of chunk ids. The first is its directory; the rest hold its segments in key order.
Each is one zstd frame, with the CRC-32 of its id (8 bytes) and the frame. Integers are
little-endian.

    directory   int64 CRC-32 of the ply's tallies, then int64 first key of each later chunk
    chunk       uint32 n; uint8 width; n int64 steps from key to key (from 0) and n uint16 sizes,
                each stored a byte plane at a time; then the segments' values

A value is stored as its plies, 0 for a draw: the parity says who wins. It takes `width` bits, 4
(the low half of a byte first) or 8. Pairs compress better, as Huffman spends a bit on each byte.
"""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass
from itertools import pairwise

import numpy as np
import zstandard

from catalog.rules.positions import Array
from catalog.solve.tallies import Tally

_VALUES_PER_CHUNK = 80_000
_SEGMENT_COST = 10
_COMPRESSION = zstandard.ZstdCompressionParameters.from_level(1, min_match=7, hash_log=12)


@dataclass(frozen=True)
class Chunk:
    """Segments by key. The values of segment i run from `starts[i]` to `starts[i + 1]`."""

    keys: Array
    starts: Array
    width: int
    octets: Array

    def plies(self, at: Array) -> Array:
        plies: Array = (
            self.octets[at] if self.width == 8 else self.octets[at >> 1] >> 4 * (at & 1) & 15
        )
        return plies

    def all_plies(self) -> Array:
        if self.width == 8:
            return self.octets
        return np.stack((self.octets & 15, self.octets >> 4), axis=1).ravel()[: self.starts[-1]]


def chunk_ids(build_id: int, ply: int | None = None) -> range:
    """The ids that a build, or one ply of it, may use. No other build ever gets them."""
    if ply is None:
        return range(build_id << 32, build_id + 1 << 32)
    return range((build_id << 32) + (ply << 27), (build_id << 32) + (ply + 1 << 27))


def checksum(chunk_id: int, frame: bytes) -> int:
    return zlib.crc32(frame, zlib.crc32(chunk_id.to_bytes(8, "little")))


def tallies_checksum(tallies: Iterable[Tally]) -> int:
    return zlib.crc32(np.array(sorted(map(astuple, tallies)), "<i8").tobytes())


def pack_directory(first_keys: list[int], tallies: list[Tally]) -> bytes:
    return zstandard.compress(np.array([tallies_checksum(tallies), *first_keys], "<i8").tobytes())


def unpack_directory(frame: bytes) -> tuple[int, Array]:
    numbers = np.frombuffer(zstandard.decompress(frame), "<i8")
    return int(numbers[0]), numbers[1:]


def pack_chunks(keys: Array, sizes: Array, plies: Array) -> Iterator[tuple[int, bytes]]:
    """Cut segments into chunks of even size, and give the first key and the frame of each."""
    if not len(keys):
        return
    compressor = zstandard.ZstdCompressor(compression_params=_COMPRESSION)
    starts = np.concatenate(([0], np.cumsum(sizes)))
    weight = starts + _SEGMENT_COST * np.arange(len(starts))
    marks = np.linspace(0, weight[-1], -(-weight[-1] // _VALUES_PER_CHUNK) + 1)
    cuts = np.unique(np.searchsorted(weight, marks)).tolist()
    for first, last in pairwise(cuts):
        steps = np.diff(keys[first:last], prepend=0)
        width, body = _narrowed(plies[starts[first] : starts[last]])
        head = (last - first).to_bytes(4, "little") + bytes([width])
        head += _byte_planes(steps, "<i8") + _byte_planes(sizes[first:last], "<u2")
        stream = compressor.compressobj(len(head) + len(body))
        # The head gets a block of its own, to keep its bytes out of the values' Huffman table.
        frame = stream.compress(head) + stream.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK)
        yield int(keys[first]), frame + stream.compress(body) + stream.flush()


def unpack_chunk(frame: bytes) -> Chunk:
    data = zstandard.decompress(frame)
    count = int.from_bytes(data[:4], "little")
    octets = np.frombuffer(data, np.uint8, offset=5)
    planes = octets[: 10 * count].reshape(10, count)
    starts = np.zeros(count + 1, np.int64)
    np.cumsum(planes[8:].T.copy().view("<u2"), out=starts[1:])
    return Chunk(planes[:8].T.copy().view("<i8").cumsum(), starts, data[4], octets[10 * count :])


def _narrowed(plies: Array) -> tuple[int, bytes]:
    if plies.max() > 15:
        return 8, plies.tobytes()
    pairs = np.frombuffer(plies.tobytes() + bytes(len(plies) % 2), "<u2")
    return 4, (pairs | pairs >> 4).astype(np.uint8).tobytes()


def _byte_planes(numbers: Array, kind: str) -> bytes:
    return numbers.astype(kind)[:, None].view(np.uint8).T.tobytes()
