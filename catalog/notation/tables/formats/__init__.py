"""The formats of files, each recognised by one rule."""

from collections.abc import Callable
from typing import NamedTuple

from catalog.notation.tables.formats import binary, delimited, json_files
from catalog.notation.tables.formats.records import Records
from catalog.notation.tables.formats.sources import InputFile
from catalog.support.errors import InputError

_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"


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
            return kind.records(file)
    return delimited.delimited_records(file)
