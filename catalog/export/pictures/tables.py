"""An answer's JSON as HTML tables, with bars where a share or a size is easier seen than read.

Text takes the page's own colour, so it suits light and dark notebooks. A bar always has its
numbers beside it.
"""

from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element

from catalog.export.pictures.markup import add

MOST_ROWS = 100

Row = Mapping[str, Any]

_CELL = "padding:3px 10px;vertical-align:middle;border-bottom:1px solid #8884;"
_BAR_WIDTH = 110
_BLUE, _GREY, _ORANGE = "#3b76c4", "#b4bcc6", "#e08a2e"
_SHARES = {"accuracy", "random_accuracy", "share", "exact", "low", "high"}
_SIZES = {"boards", "games"}
_BOARDS = {"board", "position", "canonical", "swap_canonical"}
_MOST_ITEMS = 50


def add_rows(parent: Element, rows: Sequence[Row], total: int | None = None) -> None:
    """A table with a row for each answer. `total` is their number, if these are only the first."""
    shown = rows[:MOST_ROWS]
    titles = list(dict.fromkeys(title for row in shown for title in row))
    table = _new_table(parent)
    heading = add(add(table, "thead"), "tr")
    for title in titles:
        is_number = any(type(row.get(title)) in (int, float) for row in shown)
        add(heading, "th", _title(title), style=_aligned(is_number))
    body = add(table, "tbody")
    largest = {title: max(_size(row.get(title)) for row in shown) for title in _SIZES & {*titles}}
    for row in shown:
        line = add(body, "tr")
        for title in titles:
            cell = _add_cell(line, title, row.get(title))
            if largest.get(title) and len(shown) > 1:
                _add_bar(cell, [(_size(row.get(title)) / largest[title], _BLUE)])
    if more := (total or len(rows)) - len(shown):
        add_note(parent, f"… and {more:,} more. to_pandas() has them all.")


def add_fields(parent: Element, data: Row) -> None:
    """One answer: a line for each field, and then a table for each list of answers in it."""
    lists = {key: value for key, value in data.items() if _is_list_of_answers(value)}
    table = _new_table(parent)
    for key, value in data.items():
        if key not in lists and value not in (None, []):
            line = add(table, "tr")
            add(line, "th", _title(key), style=_aligned(False))
            _add_cell(line, key, value).set("style", _aligned(False))
    for key, rows in lists.items():
        add(parent, "div", _title(key), style="font-weight:bold;margin-top:10px")
        if any(_is_list_of_answers(value) for row in rows for value in row.values()):
            for row in rows[:MOST_ROWS]:
                add_fields(add(parent, "div", style="margin-left:20px"), row)
        else:
            add_rows(parent, rows)


def add_note(parent: Element, text: str) -> None:
    add(parent, "div", text, style="opacity:0.7;margin:4px 0")


def _new_table(parent: Element) -> Element:
    return add(parent, "table", style="border-collapse:collapse;margin:6px 0")


def _add_cell(line: Element, key: str, value: Any) -> Element:
    is_number = type(value) in (int, float)
    cell = add(line, "td", style=_aligned(is_number) + ("white-space:nowrap" if is_number else ""))
    if key.endswith("odds") and isinstance(value, Mapping):
        first, draw, second = value["first"], value["draw"], value["second"]
        _add_bar(cell, [(first, _BLUE), (draw, _GREY), (second, _ORANGE)])
        add(cell, "span", f"first {first:.1%} · draw {draw:.1%} · second {second:.1%}")
        return cell
    add(cell, "code" if key in _BOARDS else "span", _words(key, value))
    if key in ("accuracy", "share") and value is not None:
        _add_bar(cell, [(value, _BLUE), (1 - value, "#8883")])
    return cell


def _add_bar(cell: Element, parts: Sequence[tuple[float, str]]) -> None:
    style = f"display:inline-flex;width:{_BAR_WIDTH}px;height:10px;margin:0 8px"
    bar = add(cell, "span", style=style)
    for share, colour in parts:
        add(bar, "span", style=f"width:{share:.1%};background:{colour}")


def _words(key: str, value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return str(value) if key == "seed" else f"{value:,}"
    if isinstance(value, float):
        return f"{value:.1%}" if key in _SHARES else f"{value:.4g}"
    if isinstance(value, Mapping):
        if list(value) == ["low", "high"]:
            return " to ".join(_words(*bound) for bound in value.items())
        return ", ".join(f"{name}: {_words(name, part)}" for name, part in value.items())
    if isinstance(value, list):
        between = ", " if value and isinstance(value[0], list | Mapping) else " "
        items = between.join(_words(key, item) for item in value[:_MOST_ITEMS])
        return f"{items} …" if len(value) > _MOST_ITEMS else items
    return str(value)


def _is_list_of_answers(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], Mapping)


def _size(value: Any) -> int:
    return value if isinstance(value, int) else 0


def _title(key: str) -> str:
    return key.replace("_", " ")


def _aligned(is_number: bool) -> str:
    return f"{_CELL}text-align:{'right' if is_number else 'left'};"
