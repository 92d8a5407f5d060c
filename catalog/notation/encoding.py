"""Text as editors and spreadsheets encode it, and cells that spreadsheets leave alone."""

import codecs
import re

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_NUMBER = re.compile(r"[+-]?(?:[0-9]+[.,]?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_WINDOWS = "catalog-windows-1252"


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_WINDOWS, _as_windows)


def encoding_of(head: bytes) -> tuple[str, str]:
    """The codec and error handler for a file that starts so. What is not UTF-8 is Windows-1252."""
    for mark, codec in _MARKS:
        if head.startswith(mark):
            return codec, "replace"
    for codec, high_bytes in (("utf-16-le", head[1:200:2]), ("utf-16-be", head[0:200:2])):
        if high_bytes.count(0) > len(high_bytes) / 2:
            return codec, "replace"
    return "utf-8-sig", _WINDOWS


def decode(data: bytes, encoding: str | None = None) -> str:
    return data.decode(encoding) if encoding else data.decode(*encoding_of(data))


def guarded(cell: str) -> str:
    """The cell with a leading apostrophe if a spreadsheet would run it as a formula."""
    return "'" + cell if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def unguarded(cell: str) -> str:
    """The inverse of `guarded`."""
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell
