"""Parquet and NumPy files, a batch of rows at a time."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from math import prod
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from catalog.notation.tables.formats.records import SAMPLE_ROWS, Records, Row
from catalog.notation.tables.formats.sources import InputFile
from catalog.support.errors import InputError, LimitError, require_extra

VARIANT_KEY = "ttt_variant"
"""Names the variant in an export: in Parquet's metadata, or the comment of an .npz."""

_ROWS_AT_ONCE = 1000
_MAX_BYTES_IN_A_ROW = 100_000
_MAX_BYTES_BY_COLUMNS = 200_000_000
_NOT_BY_ROW = ("move_names",)


def is_parquet(file: InputFile) -> bool:
    return file.head.startswith(b"PAR1")


def parquet_records(file: InputFile) -> list[Records]:
    require_extra("data", "Reading Parquet", "pyarrow")
    from pyarrow import ArrowException, parquet

    file.keep()

    def rows() -> Iterator[Row]:
        with _damage_named(file, "Parquet", ArrowException):
            for batch in parquet.ParquetFile(file.binary()).iter_batches(_ROWS_AT_ONCE):
                columns = (column.to_pylist() for column in batch.columns)
                yield from map(list, zip(*columns, strict=True))

    with _damage_named(file, "Parquet", ArrowException):
        opened = parquet.ParquetFile(file.binary())
        titles, entries = opened.schema_arrow.names, opened.metadata.metadata or {}
    variant = entries.get(VARIANT_KEY.encode(), b"").decode(errors="replace")
    return [Records(list(islice(rows(), SAMPLE_ROWS)), rows, titles, variant=variant)]


def is_numpy(file: InputFile) -> bool:
    return file.head.startswith((npy.MAGIC_PREFIX, b"PK\x03\x04"))


def numpy_records(file: InputFile) -> list[Records]:
    """A column for each array that is as long as the first."""
    file.keep()
    with _damage_named(file, "NumPy", zipfile.BadZipFile):
        arrays = _arrays_in(file)
    lengths = [array.shape[0] for array in arrays.values() if array.shape]
    length = max(lengths, key=lengths.count, default=0)
    titles = [name for name, array in arrays.items() if array.shape[:1] == (length,)]
    left_out = [name for name in arrays if name not in titles]

    def rows() -> Iterator[Row]:
        with _damage_named(file, "NumPy", zipfile.BadZipFile):
            columns = [array for name, array in _arrays_in(file).items() if name in titles]
            yield from map(list, zip(*columns, strict=True))

    notes = [f"The array {name!r} has another length, and went unread." for name in left_out]
    sample = list(islice(rows(), SAMPLE_ROWS))
    return [Records(sample, rows, titles, notes=tuple(notes), variant=_variant_in_comment(file))]


def _variant_in_comment(file: InputFile) -> str:
    if file.head.startswith(npy.MAGIC_PREFIX):
        return ""
    key, _, name = zipfile.ZipFile(file.binary()).comment.decode(errors="replace").partition("=")
    return name if key == VARIANT_KEY else ""


def _arrays_in(file: InputFile) -> dict[str, "_StoredArray"]:
    if file.head.startswith(npy.MAGIC_PREFIX):
        return {"input": _StoredArray(file.binary())}
    archive = zipfile.ZipFile(file.binary()) if zipfile.is_zipfile(file.binary()) else None
    names = [name for name in archive.namelist() if name.endswith(".npy")] if archive else []
    if archive is None or not names:
        raise InputError("The file is a workbook or archive, not text. Save it as CSV.")
    members = {name.removesuffix(".npy"): name for name in names}
    return {
        title: _StoredArray(archive.open(name))
        for title, name in members.items()
        if title not in _NOT_BY_ROW
    }


class _StoredArray:
    """An array in the .npy format, read a few rows at a time where `np.load` would hold it all."""

    def __init__(self, stream: IO[bytes]) -> None:
        is_first_version = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        self.shape, self._is_by_columns, self._type = read_header(stream)
        self._stream = stream
        if self._type.hasobject:
            raise InputError("The file holds pickled objects. Save arrays of numbers or text.")

    def __iter__(self) -> Iterator[Any]:
        rows, row_shape = self.shape[0], self.shape[1:]
        row_bytes = prod(row_shape) * self._type.itemsize
        # An array that is stored column by column has no row until it has all been read.
        step = rows if self._is_by_columns else _ROWS_AT_ONCE
        if row_bytes > _MAX_BYTES_IN_A_ROW or step * row_bytes > _MAX_BYTES_BY_COLUMNS:
            raise LimitError(f"An array of the shape {self.shape} is too large to read by rows.")
        for start in range(0, rows, step):
            count = min(step, rows - start)
            flat = np.frombuffer(self._stream.read(count * row_bytes), self._type)
            part = flat.reshape(count, *row_shape, order="F" if self._is_by_columns else "C")
            yield from (part.astype(str) if part.dtype.kind == "S" else part).tolist()


@contextmanager
def _damage_named(file: InputFile, kind: str, damage: type[Exception]) -> Iterator[None]:
    with file.reading():
        try:
            yield
        except (damage, ValueError, NotImplementedError) as error:
            raise InputError(f"The {kind} file is damaged or cut short: {error}") from None
