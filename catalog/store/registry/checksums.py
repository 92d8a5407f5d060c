"""The checksums of the file. They are all CRC-32, and are frozen."""

import json
import zlib


def checksum_of(values: object) -> int:
    """The checksum of numbers, text and nulls, in nested lists, as SQLite gives them back."""
    return zlib.crc32(json.dumps(values, default=repr).encode())


def chunk_checksum(chunk_id: int, frame: bytes) -> int:
    """It takes in the id, so that a chunk cannot pass for another."""
    return zlib.crc32(frame, zlib.crc32(chunk_id.to_bytes(8, "little")))
