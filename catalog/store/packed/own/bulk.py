"""Reading a few values from each of many chunks, with no step in Python for each chunk.

`chunks` describes the bytes, and is the plain way to read them.
"""

import numpy as np
import zstandard

from catalog.rules.positions import Array
from catalog.solve.compiled import kernel, kernel_step
from catalog.store.packed.own.chunks import HEAD_BYTES, KEY_BYTES, SIZE_BYTES


def read_plies(frames: list[bytes], firsts: Array, keys: Array, places: Array) -> Array | None:
    """The stored plies at these places, or None if a chunk lacks one.

    `keys` are in order, and those from `firsts[i]` to `firsts[i + 1]` are in `frames[i]`.
    """
    starts = np.cumsum([0, *map(zstandard.frame_content_size, frames)])
    data = np.empty(starts[-1], np.uint8)
    stream = zstandard.ZstdDecompressor().stream_reader(b"".join(frames), read_across_frames=True)
    size = 0
    while more := stream.readinto(data[size:].data):
        size += more
    plies = np.empty(len(keys), np.uint8)
    is_whole = size == len(data) and _read_chunks(data, starts, firsts, keys, places, plies)
    return plies if is_whole else None


@kernel_step
def _number_at(planes: Array, count: int, size: int, at: int) -> int:
    """One of `count` numbers of `size` bytes that are stored a byte plane at a time."""
    number = 0
    for byte in range(size):
        number |= np.int64(planes[np.uint64(byte * count + at)]) << (8 * byte)  # type: ignore[assignment]
    return number


@kernel_step
def _read_chunk(chunk: Array, keys: Array, places: Array, plies: Array) -> bool:
    count, width = _number_at(chunk, 1, 4, 0), chunk[HEAD_BYTES - 1]
    steps = chunk[HEAD_BYTES:]
    sizes = steps[KEY_BYTES * count :]
    values = sizes[SIZE_BYTES * count :]

    segments_passed = key = start = size = 0
    for at in range(len(keys)):
        while segments_passed < count and (key < keys[at] or not segments_passed):
            start += size
            key += _number_at(steps, count, KEY_BYTES, segments_passed)
            size = _number_at(sizes, count, SIZE_BYTES, segments_passed)
            segments_passed += 1
        if key != keys[at] or places[at] >= size:
            return False
        place = start + places[at]
        if width == 8:
            plies[at] = values[place]
        else:
            plies[at] = (values[place >> 1] >> (4 * (place & 1))) & 15
    return True


@kernel
def _read_chunks(
    data: Array, starts: Array, firsts: Array, keys: Array, places: Array, plies: Array
) -> bool:
    for number in range(len(starts) - 1):
        own = slice(firsts[number], firsts[number + 1])
        chunk = data[starts[number] : starts[number + 1]]
        if not _read_chunk(chunk, keys[own], places[own], plies[own]):
            return False
    return True
