"""A user's file as lines, and its lines as delimited records, in constant memory."""

import csv
import gzip
import io
import os
import re
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any

from catalog.notation.encoding import encoding_of
from catalog.support.errors import InputError, LimitError, quoted

Source = str | os.PathLike[str] | IO[bytes] | IO[str]

MAX_LINE_CHARACTERS = 100_000
TOO_LONG = "\0(a line that is too long)"
"""Stands for a line over the limit, so that it can become a bad row."""

_MAX_LINES_IN_A_CELL = 100
_MAX_SKIPPED_PIECES = 1000
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[^][{},"]+|.')
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or archive",
    b"PAR1": "Parquet",
    b"\xd0\xcf\x11\xe0": "a workbook",
}


def too_long() -> LimitError:
    return LimitError(f"The line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters.")


def lines_of(source: Source) -> Iterator[str]:
    """The lines of a path or an open file, without their endings, whatever the encoding."""
    try:
        with ExitStack() as opened:
            text = _as_text(source, opened)
            while line := text.readline(MAX_LINE_CHARACTERS):
                if len(line) == MAX_LINE_CHARACTERS and line[-1] not in "\r\n":
                    _skip_line(text)
                    line = TOO_LONG
                yield line.rstrip("\r\n")
    except (OSError, EOFError, zlib.error) as error:
        name = quoted(getattr(source, "name", source) if hasattr(source, "read") else source, 200)
        raise InputError(
            f"Cannot read {name}: {getattr(error, 'strerror', None) or error}."
        ) from None


def _as_text(source: Source, opened: ExitStack) -> IO[str]:
    stream: Any = source
    if isinstance(source, str | os.PathLike):
        stream = opened.enter_context(Path(source).open("rb"))  # noqa: SIM115
    elif isinstance(source.read(0), str):
        return stream  # type: ignore[no-any-return]
    elif not hasattr(source, "peek"):
        stream = io.BufferedReader(stream)
        opened.callback(_let_go, stream)
    if stream.peek(2)[:2] == b"\x1f\x8b":
        stream = opened.enter_context(gzip.GzipFile(fileobj=stream))
    head = stream.peek(200)
    if kind := _NOT_TEXT.get(head[:4]):
        raise InputError(f"The file is {kind}, not text. Save it as CSV.")
    text = io.TextIOWrapper(stream, *encoding_of(head))
    opened.callback(_let_go, text)
    return text


def _let_go(wrapper: Any) -> None:
    """Detach, so that the stream under the wrapper stays its owner's to close."""
    with suppress(ValueError):
        wrapper.detach()


def _skip_line(text: IO[str]) -> None:
    for _ in range(_MAX_SKIPPED_PIECES):
        if text.readline(MAX_LINE_CHARACTERS)[-1:] in ("", "\n", "\r"):
            return
    raise too_long()


def records_of(lines: Iterable[str], delimiter: str | None) -> Iterator[list[str]]:
    """Split lines into cells; with no delimiter, a line is one cell.

    A quote that never closes spoils only its own line, where `csv` would swallow the rest.
    """
    source, waiting = iter(lines), deque[str]()

    def take() -> str | None:
        return waiting.popleft() if waiting else next(source, None)

    while (line := take()) is not None:
        if '"' not in line:
            yield line.split(delimiter) if delimiter else [line]
            continue
        taken = [line]
        while (cells := _quoted_record(taken, delimiter or "\0")) == []:
            if len(taken) > _MAX_LINES_IN_A_CELL or (more := take()) is None:
                break
            taken.append(more)
        if not cells:
            waiting.extendleft(reversed(taken[1:]))
        yield cells or (line.split(delimiter) if delimiter else [line])


def _quoted_record(lines: list[str], delimiter: str) -> list[str] | None:
    """The cells; an empty list if a quote is still open; None if the quoting is broken."""
    text = "\n".join(lines)
    try:
        cells = next(csv.reader([text], delimiter=delimiter, strict=True))
        if any(cell.startswith(' "') for cell in cells):
            # Only a space before a quote is dropped: others may be empty cells of a board.
            closer = text.replace(f'{delimiter} "', f'{delimiter}"')
            cells = next(csv.reader([closer], delimiter=delimiter, strict=True))
        return cells
    except csv.Error as error:
        return [] if "unexpected end" in str(error) else None


def list_items(lines: Iterable[str]) -> Iterator[str]:
    """The items of a JSON list that is spread over lines in any way, one to a line."""
    item, depth = "", 0
    for line in lines:
        if line == TOO_LONG or len(item) > MAX_LINE_CHARACTERS:
            raise too_long()
        for token in _JSON_TOKEN.findall(line):
            depth += (token in ("[", "{")) - (token in ("]", "}"))
            if (depth, token) not in ((1, ","), (1, "["), (0, "]")):
                item += token
            elif item.strip():
                yield item
                item = ""
    if item.strip():
        yield item
