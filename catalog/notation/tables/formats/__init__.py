"""The formats of files, each recognised by one rule."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from catalog.notation.tables.formats import binary, delimited, json_files
from catalog.notation.tables.formats.records import BadRow, Records, Row
from catalog.notation.tables.formats.sources import InputFile
from catalog.support.errors import InputError

_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
_CELLS_OF_CLASSIC = 9


class Format(NamedTuple):
    recognises: Callable[[InputFile], bool]
    records: Callable[[InputFile], list[Records]]


_FORMATS = (
    Format(binary.is_parquet, binary.parquet_records),
    Format(binary.is_numpy, binary.numpy_records),
    Format(delimited.is_arff, delimited.arff_records),
    Format(json_files.is_json_lines, json_files.json_lines_records),
    Format(json_files.is_json_object, json_files.json_object_records),
    Format(json_files.is_json_list, json_files.json_list_records),
)


def records_of(file: InputFile) -> list[Records]:
    """Every plausible way to cut the file into rows."""
    if file.head.startswith(_OLD_WORKBOOK):
        raise InputError("The file is a workbook, not text. Save it as CSV.")
    for kind in _FORMATS:
        if kind.recognises(file):
            ways = kind.records(file)
            return [*ways, *filter(None, map(_spread_out, ways))]
    return delimited.delimited_records(file)


def _spread_out(records: Records) -> Records | None:
    """A matrix with a column for each number, as its rows may hold a label beside the board."""
    if records.titles != ["input"] or not all(map(_is_one_flat_list, records.sample)):
        return None
    widths = {len(row[0]) for row in records.sample}
    if len(widths) != 1 or (width := widths.pop()) <= _CELLS_OF_CLASSIC:
        return None

    def spread(row: Row) -> Row:
        return row[0] if _is_one_flat_list(row) else row

    def rows() -> Iterator[Row]:
        return map(spread, records.rows())

    titles = [f"column_{at + 1}" for at in range(width)]
    return Records([*map(spread, records.sample)], rows, titles, is_last_resort=True)


def _is_one_flat_list(row: Row) -> bool:
    is_a_list = not isinstance(row, BadRow) and isinstance(row[0], list)
    return is_a_list and not any(isinstance(cell, list | dict) for cell in row[0])
