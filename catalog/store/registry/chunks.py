"""Chunks: numbered, checksummed runs of bytes, in which both stores keep their values.

The bytes of a chunk are its *frame*. A frame never holds an id, so it can be copied to another.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from catalog.store.registry.checksums import chunk_checksum

if TYPE_CHECKING:
    from sqlalchemy import Connection

BYTES_PER_COMMIT = 16_000_000
"""Uncommitted chunks wait in memory, so a writer commits after about this many."""

_IDS_PER_BUILD = 1 << 32
_IDS_PER_PLY = 1 << 27


def chunk_ids(build_id: int, ply: int | None = None) -> range:
    """The ids that a build, or one ply of a packed build, may use. No other ever gets them."""
    first = build_id * _IDS_PER_BUILD
    if ply is None:
        return range(first, first + _IDS_PER_BUILD)
    return range(first + ply * _IDS_PER_PLY, first + (ply + 1) * _IDS_PER_PLY)


def write_chunks(connection: Connection, first_id: int, frames: Iterable[bytes]) -> None:
    rows = [
        (chunk_id, chunk_checksum(chunk_id, frame), frame)
        for chunk_id, frame in enumerate(frames, first_id)
    ]
    if rows:
        connection.exec_driver_sql("INSERT INTO stored_chunks VALUES (?, ?, ?)", rows)
