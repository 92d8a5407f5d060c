"""Writers that take batches and give the same bytes every time."""

import gzip
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, cast

import numpy as np

from catalog.export.columns import Batch, length_of
from catalog.rules.positions import Array

TEXT_FORMATS = ("csv", "jsonl", "json")
FORMATS = (*TEXT_FORMATS, "parquet", "npz")

_ROWS_PER_GROUP = 250_000

Write = Callable[[Batch], None]


@contextmanager
def compressed(stream: IO[bytes], wanted: bool) -> Iterator[IO[bytes]]:
    if not wanted:
        yield stream
        return
    with gzip.GzipFile("", "wb", compresslevel=4, fileobj=stream, mtime=0) as zipped:
        yield cast(IO[bytes], zipped)


@contextmanager
def csv_writer(stream: IO[bytes], header: bool = True) -> Iterator[Write]:
    def write(batch: Batch) -> None:
        nonlocal header
        lines = [*map(",".join, zip(*(column.csv() for column in batch.values()), strict=True))]
        stream.write("\n".join([*[",".join(batch)] * header, *lines, ""]).encode())
        header = False

    yield write


@contextmanager
def json_writer(stream: IO[bytes], as_list: bool) -> Iterator[Write]:
    opening, between, closing = ("[\n", ",\n", "\n]\n") if as_list else ("", "\n", "\n")
    started = False

    def write(batch: Batch) -> None:
        nonlocal started
        template = "{" + ", ".join(f'"{name}": %s' for name in batch) + "}"
        lines = [template % row for row in zip(*(c.json() for c in batch.values()), strict=True)]
        if lines:
            stream.write(((between if started else opening) + between.join(lines)).encode())
            started = True

    yield write
    stream.write(closing.encode() if started else b"[]\n" * as_list)


def record_batch(batch: Batch) -> Any:
    import pyarrow

    return pyarrow.record_batch({name: column.arrow(pyarrow) for name, column in batch.items()})


@contextmanager
def parquet_writer(stream: IO[bytes]) -> Iterator[Write]:
    import pyarrow
    from pyarrow import parquet

    waiting: list[Any] = []
    writer: Any = None

    def flush() -> None:
        if any(map(len, waiting)):
            writer.write_table(pyarrow.Table.from_batches(waiting))
        waiting.clear()

    def write(batch: Batch) -> None:
        nonlocal writer
        waiting.append(record_batch(batch))
        if writer is None:
            opened = parquet.ParquetWriter(stream, waiting[0].schema, compression="zstd")
            writer = closing.enter_context(opened)
        if sum(map(len, waiting)) >= _ROWS_PER_GROUP:
            flush()

    with ExitStack() as closing:
        yield write
        flush()


@contextmanager
def npz_writer(
    stream: IO[bytes], constants: dict[str, Array], scratch: Path | None
) -> Iterator[Write]:
    """A zip holds its arrays one after another, so each waits in a temporary file of its own."""
    spools: dict[str, tuple[IO[bytes], Array]] = {}
    rows = 0

    def write(batch: Batch) -> None:
        nonlocal rows
        rows += length_of(batch)
        for name, column in batch.items():
            array = column.numpy()
            if name not in spools:
                spool = closing.enter_context(tempfile.TemporaryFile(dir=scratch))  # noqa: SIM115
                spools[name] = spool, array[:0].copy()
            spools[name][0].write(array.tobytes())

    def member(name: str) -> IO[bytes]:
        # ZipInfo's own date is fixed, where the archive's default is the present.
        entry = zipfile.ZipInfo(f"{name}.npy")
        entry.compress_type = zipfile.ZIP_DEFLATED
        return archive.open(entry, "w", force_zip64=True)

    with ExitStack() as closing:
        yield write
        archive = closing.enter_context(zipfile.ZipFile(stream, "w"))
        for name, (spool, like) in spools.items():
            header = {
                "descr": like.dtype.str,
                "fortran_order": False,
                "shape": (rows, *like.shape[1:]),
            }
            with member(name) as file:
                np.lib.format.write_array_header_1_0(file, header)
                spool.seek(0)
                shutil.copyfileobj(spool, file)
        for name, array in constants.items():
            with member(name) as file:
                np.save(file, array, allow_pickle=False)
