"""JSON: a value on each line, one list of any length, or one object that holds the rows."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from catalog.notation.tables.formats.records import SAMPLE_ROWS, BadRow, ObjectRow, Records, Row
from catalog.notation.tables.formats.sources import (
    MAX_LINE_CHARACTERS,
    TOO_LONG,
    InputFile,
    too_long,
)
from catalog.support.errors import InputError, LimitError, quoted

MAX_OBJECT_CHARACTERS = 20_000_000

_MAX_DEPTH = 50
_DECODER = json.JSONDecoder()
_BETWEEN_ITEMS = re.compile(r"[\s,]*")

Items = Iterator[Any]
"""The values of a file. One that cannot be read is an InputError in its place."""


def is_json_lines(file: InputFile) -> bool:
    """Objects, each on a line of its own. Lines that hold lists are read as text."""
    lines = file.head_text.lstrip().split("\n", 3)[:3]
    if lines[0].strip() in ("[", "{") or re.match(r"\[\s*\{", lines[0]):
        return False
    return any(re.match(r'\s*\{\s*".*\}', line) for line in lines) and not is_json_object(file)


def json_lines_records(file: InputFile) -> list[Records]:
    def items(lines: Iterable[str]) -> Items:
        return (_parsed(line) for line in lines if line.strip())

    head = file.head_text.split("\n", 10 * SAMPLE_ROWS)[: 10 * SAMPLE_ROWS]
    return [_records(items(head), lambda: items(file.lines()))]


def is_json_list(file: InputFile) -> bool:
    """One list of boards or objects, which the first line does not close unless it is all."""
    text = file.head_text.lstrip()
    if not re.match(r'\[\s*[\[{"]', text):
        return False
    first_line, _, rest = text.partition("\n")
    is_closed = first_line.count("[") == first_line.count("]")
    return not (is_closed and rest.strip()) and not isinstance(next(_items([text]), ""), InputError)


def json_list_records(file: InputFile) -> list[Records]:
    as_rows = _records(_items([file.head_text]), lambda: _items(file.blocks()))
    if len(file.head_text) > 2000:
        return [as_rows]
    # A short list may be the rows of one board.
    whole = [file.head_text.strip()]
    return [as_rows, Records([whole], lambda: iter([whole]), ["input"], is_last_resort=True)]


def is_json_object(file: InputFile) -> bool:
    """One object, spread over lines, or on one line that holds many rows."""
    text = file.head_text.strip()
    if not re.match(r'\{\s*"', text):
        return False
    if "\n" in text:
        return text.partition("\n")[0].strip() == "{"
    parsed = _parsed(text)
    return not isinstance(parsed, dict) or any(_tables_in(parsed))


def json_object_records(file: InputFile) -> list[Records]:
    text = ""
    for block in file.blocks():
        text += block
        if len(text) > MAX_OBJECT_CHARACTERS:
            raise LimitError(
                f"A file that is one JSON object is at most {MAX_OBJECT_CHARACTERS:,} characters "
                "long.\nSave its rows as a list, or one on each line."
            )
    document = _parsed(text)
    if isinstance(document, InputError):
        raise document
    tables = [[document], *_tables_in(document)]
    return [_records(iter(rows), rows.__iter__) for rows in tables]


def _tables_in(document: dict[str, Any]) -> Iterator[list[Any]]:
    """Each way in which one object may hold rows."""
    values = list(document.values())
    settings = {key: value for key, value in document.items() if not isinstance(value, list | dict)}
    if not settings and len({len(value) for value in values}) == 1:
        # A list or an object for each column, as pandas writes.
        columns = [value.values() if isinstance(value, dict) else value for value in values]
        yield [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]
    for value in values:
        if isinstance(value, list) and value and isinstance(value[0], str | list | dict):
            rows = [settings | _as_object(item) for item in value]
            if len(values) > 1 or isinstance(value[0], dict):
                yield rows
    if len(document) > 1 and all(len(key) >= 9 for key in document):
        yield [{"input": key, "value": value} for key, value in document.items()]


def _parsed(text: str) -> Any:
    if text is TOO_LONG:
        return too_long()
    with suppress(ValueError, RecursionError):
        value = json.loads(text)
        if not _nests_deeply(value, text):
            return value
    return _unreadable(text)


def _unreadable(text: str) -> InputError:
    return InputError(f"The line is not a JSON object that can be read: {quoted(text, 200)}.")


def _nests_deeply(value: Any, text: str) -> bool:
    def is_deeper(inner: Any, room: int) -> bool:
        if not isinstance(inner, dict | list):
            return False
        items = inner.values() if isinstance(inner, dict) else inner
        return room == 0 or any(is_deeper(item, room - 1) for item in items)

    return text.count("[") + text.count("{") > _MAX_DEPTH and is_deeper(value, _MAX_DEPTH)


def _items(blocks: Iterable[str]) -> Items:
    """The items of one list, holding little more than one of them at a time."""
    more = iter(blocks)
    text, at = next(more, "").lstrip().removeprefix("["), 0
    while True:
        while len(text) - at < MAX_LINE_CHARACTERS and (block := next(more, None)):
            text, at = text[at:] + block, 0
        gap = _BETWEEN_ITEMS.match(text, at)
        start = gap.end() if gap else at
        if text[start : start + 1] == "]" and not text[start + 1 :].strip():
            return
        try:
            item, at = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError):
            rest = quoted(text[start:], 200)
            yield InputError(f"The JSON list is broken or cut short, and unread from here: {rest}.")
            return
        yield _unreadable(text[start:at]) if _nests_deeply(item, text[start:at]) else item


def _as_object(item: Any) -> dict[str, Any]:
    if isinstance(item, dict):
        return item
    if isinstance(item, list) and _is_a_tuple(item):
        return {f"column_{number}": cell for number, cell in enumerate(item, 1)}
    return {"input": item}


def _is_a_tuple(item: list[Any]) -> bool:
    """As in `[board, move]`: unlike a board's cells or rows, its parts are of different kinds."""
    are_large = {isinstance(part, list) or len(str(part)) >= 9 for part in item[:8]}
    return len(item) < 8 and len(are_large) == 2


def _records(first_items: Items, items: Callable[[], Items]) -> Records:
    sample = list(islice(first_items, SAMPLE_ROWS))
    objects = [_as_object(item) for item in sample if not isinstance(item, InputError)]
    titles = list(dict.fromkeys(key for entries in objects for key in entries))

    def row_of(item: Any) -> Row:
        if isinstance(item, InputError):
            return BadRow([], item)
        entries = _as_object(item)
        if list(entries) == titles:
            return list(entries.values())
        return ObjectRow([entries.get(title) for title in titles], entries)

    return Records([*map(row_of, sample)], lambda: map(row_of, items()), titles)
