"""Exports as a stream of bytes, within what one request may cost."""

import io
from collections.abc import Iterator
from typing import IO, Any, cast

import numpy as np

from catalog.export.columns import length_of, rows_of
from catalog.export.dataset import Dataset, Request
from catalog.export.selection import scan_cost
from catalog.export.writing import table_writer
from catalog.store.table import StoredTable
from catalog.support.errors import LimitError

MAX_ROWS = 300_000
MAX_PACKED_ROWS = 10_000
MEDIA_TYPES = {
    "csv": "text/csv",
    "jsonl": "application/x-ndjson",
    "json": "application/json",
    "parquet": "application/vnd.apache.parquet",
}

_MAX_SCANNED = 10_000_000
_MAX_BOARDS_FOR_GAMES = 200_000


class _Tap(io.RawIOBase):
    """A file that holds what is written until it is drained."""

    def __init__(self) -> None:
        self._held: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._held.append(bytes(data))
        return len(self._held[-1])

    def drain(self) -> bytes:
        held, self._held = self._held, []
        return b"".join(held)


def checked_dataset(solved: StoredTable, request: Request, limit: int | None) -> Dataset:
    most = MAX_PACKED_ROWS if solved.storage == "packed" else MAX_ROWS
    selection, games = request.selection(), request.kind == "games"
    if games:
        costly = solved.boards > _MAX_BOARDS_FOR_GAMES
    else:
        # A limit ends a scan early, unless the scan is what picks a sample or reads a packed ply.
        ends_early = limit and not request.sample and solved.storage == "rows"
        costly = not ends_early and scan_cost(solved, selection) > _MAX_SCANNED
    dataset = None if costly else Dataset(solved, request)
    if dataset is None or min(dataset.most_rows, limit or dataset.most_rows) > most:
        size = f"up to {dataset.most_rows:,} rows" if dataset else "a long search"
        raise LimitError(
            f"That is {size}, and one request gives at most {most:,} rows, from a short search. "
            "Narrow it with ply, sample or limit, or use the command ttt export."
        )
    return dataset


def stream(dataset: Dataset, format: str, limit: int | None) -> Iterator[bytes]:
    tap, left = _Tap(), limit or MAX_ROWS
    with table_writer(cast(IO[bytes], tap), dataset, format, dataset.kind != "uci") as write:
        for batch in dataset.batches():
            write(batch if length_of(batch) <= left else rows_of(batch, np.arange(left)))
            left -= length_of(batch)
            yield tap.drain()
            if left <= 0:
                break
    yield tap.drain()
