"""The ways in which text can be cut into rows of cells."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, zip_longest

from catalog.notation.marks import MARK_OF, meaning

_BOX = re.compile("[\u2500-\u2570\u2574-\u257f]")
_UPRIGHTS = str.maketrans("│┃║¦┆┊", "||||||")
_RULE = re.compile(r"[\s|+:=_\-—–\u2500-\u257f]*")
_RULE_STROKE = re.compile(r"[=\u2500-\u257f]|[-—–]{2}|- ?\+|—|:-|-:")
_MARKDOWN_RULE = re.compile(r"[\s|-]*-[\s|-]*")
_BRACKETED = re.compile(r"\[([^][]?|\s*[^][\s,]*\s*)\]")
_VALUE_NOTE = re.compile(r"(?:[XO] )?(?:win|draw|loss|[WDL+-])[ 0-9.]*|[XO] [0-9.]+")

Rows = list[list[str]]


@dataclass(frozen=True)
class Layout:
    """One way to cut the text. A `fallback` counts only if no other way gives a board."""

    rows: Rows
    fallback: bool = False
    note: str | None = None


def layouts_of(text: str) -> Iterator[Layout]:
    """Every plausible layout, the likeliest first."""
    lines = [line for line in text.translate(_UPRIGHTS).split("\n") if line]
    if _BOX.search(text) and any("|" in line for line in lines):
        # Whatever is printed around a drawn grid is not part of it.
        lines = [line for line in lines if "|" in line or _BOX.search(line)]
    unlabelled = _without_labels(lines) or (_without_labels(lines[::-1]) or [])[::-1]
    if unlabelled:
        yield from _cut(unlabelled)
        # A printed data frame shows a blank cell only by where the others stand.
        ends = [label.end() for label in re.finditer(r"\S+", lines[0])]
        yield Layout([[line[end - 1 : end] for end in ends] for line in lines[1:]], fallback=True)
    for layout in _cut(lines):
        yield Layout(layout.rows, layout.fallback or bool(unlabelled), layout.note)


def _cut(lines: list[str]) -> Iterator[Layout]:
    text = "\n".join(lines)
    if "[" in text and not _BRACKETED.sub("", text).strip():
        yield Layout([_BRACKETED.findall(line) for line in lines if line.strip()])
    elif sum("|" in line for line in lines) > 1:
        yield from _drawn([line for line in lines if line.strip()])
    else:
        rows = [row for line in lines for row in line.split("/") if row]
        separators = [s for s in ";|,\t" if s in text]
        if len(separators) > 1 and len(rows) == 1:
            rows = [row for row in rows[0].split(separators.pop(0)) if row.strip()]
        if separators:
            yield from _separated(rows, separators[-1])
        else:
            yield from _spaced(rows, trimmed="/" not in text)


def _without_labels(lines: list[str]) -> list[str] | None:
    """The lines without a header of column names, and without the row names if there are some."""
    head = "".join(re.findall(r"[^\s|,;]", lines[0])).lower() if len(lines) > 2 else ""
    if len(head) < 2 or not _counts(head):
        return None
    body = [line for line in lines[1:] if line.strip()]
    label = re.compile(r"\s*\|?\s*(\w)(?:[ :,;\t]|(?=\|))")
    names = [label.match(line) for line in body if not _is_rule(line)]
    if all(names) and _counts("".join(name[1] for name in names if name).lower()):
        return [line if _is_rule(line) else label.sub("", line, 1) for line in body]
    return body if head.isalpha() or (body and _is_rule(body[0])) else None


def _counts(names: str) -> bool:
    runs = ("abcdefghij", "123456789", "0123456789")
    return any(run.startswith(order) for run in runs for order in (names, names[::-1]))


def _is_rule(line: str) -> bool:
    return bool(_RULE.fullmatch(line) and _RULE_STROKE.search(line))


def _drawn(lines: list[str]) -> Iterator[Layout]:
    """Grids with uprights between the cells: ASCII art, Markdown and box drawing."""
    lines = ["---" if "|" not in line and _RULE.fullmatch(line) else line for line in lines]
    content = [line.strip() for line in lines if not _is_rule(line)]
    framed = all(re.fullmatch(r"\|.*\|", line) for line in content)
    if framed:
        yield from _between_uprights(
            [line if _is_rule(line) else line.strip()[1:-1] for line in lines]
        )
        inside = [line[1:-1] for line in content]
        if not any("|" in line for line in inside):
            yield from _spaced(inside, trimmed=False)
            if not "".join(line[::2] for line in inside).strip():
                yield Layout([list(line[1::2]) for line in inside])
    for layout in _between_uprights(lines):
        yield Layout(layout.rows, layout.fallback or framed)


def _between_uprights(lines: list[str]) -> Iterator[Layout]:
    def cells(line: str) -> list[str]:
        return [part.strip().strip("_*") for part in line.split("|")]

    def divides(line: str) -> bool:
        return _is_rule(line) or bool("__" in line and _RULE.fullmatch(line))

    bands = [[*map(cells, band)] for rule, band in groupby(lines, divides) if not rule]
    merged = [[*map(_one_cell, zip_longest(*band, fillvalue=""))] for band in bands]
    tall = len(bands) > 1 and len({len(band) for band in bands[:-1]}) == 1 and len(bands[0]) > 1
    if tall:
        yield Layout(merged)
    yield Layout([cells(line) for line in lines if not _is_rule(line)], fallback=tall)
    # Markdown's second line is a rule, however short, and its first may be a mere heading.
    if len(lines) > 2 and (_is_rule(lines[1]) or _MARKDOWN_RULE.fullmatch(lines[1])):
        rows = [cells(line) for line in (lines[0], *lines[2:]) if not _is_rule(line)]
        yield Layout(rows, fallback=tall)
        if rows and len(bands) < 3 and not any(meaning(cell) in ("X", "O") for cell in rows[0]):
            yield Layout(rows[1:])
    yield Layout(merged, fallback=True)


def _one_cell(parts: tuple[str, ...]) -> str:
    """A cell drawn several lines high. Lookups print a value under the first."""
    return " ".join(p for at, p in enumerate(parts) if p and not (at and _VALUE_NOTE.fullmatch(p)))


def _separated(rows: list[str], separator: str) -> Iterator[Layout]:
    cells = [row.split(separator) for row in rows if row.strip() or separator in row]
    parts = [part for row in cells for part in row if part]
    if any(meaning(part) is None for part in parts) or all(len(p.strip()) > 2 for p in parts):
        yield from _spaced(parts, trimmed=False)
    yield Layout(cells)
    if cells and not any(row[-1].strip() for row in cells):
        yield Layout([row[:-1] for row in cells], fallback=True)
        if not any(row[0].strip() for row in cells):
            yield Layout([row[1:-1] for row in cells], fallback=True)


def _spaced(rows: list[str], trimmed: bool) -> Iterator[Layout]:
    """Cells of one character or one word, where a space may divide cells or be one."""
    text = "".join(rows)
    has_blanks = any(MARK_OF.get(c) == "." or c.isdigit() for c in text.replace("0", ""))
    has_blanks |= "0" in text and not any(MARK_OF.get(c) == "X" for c in text)
    words = [row.split() for row in rows if row.strip()]
    if not has_blanks:
        yield Layout([list(row) for row in rows])
    if all(meaning(word) is not None and len(word) < 6 for row in words for word in row):
        yield Layout(words)
    cell = "-1|." if "-1" in text and not text.strip("-01 ") else "."
    yield Layout([re.findall(cell, "".join(row)) for row in words])
    if has_blanks:
        yield Layout([list(row) for row in rows], True, "Spaces were read as empty cells.")
    elif trimmed and len(rows) > 1 and " " in text:
        yield from _padded(rows)


def _padded(rows: list[str]) -> Iterator[Layout]:
    """Rows whose last empty cells were spaces that an editor removed."""
    width = max(map(len, rows))
    note = "Spaces were read as empty cells, and short rows were filled with more."
    if not "".join(row[1::2] for row in rows).strip():
        yield Layout([list(row.ljust(width)[::2]) for row in rows], True, note)
    yield Layout([list(row.ljust(max(width, len(rows)))) for row in rows], True, note)
    if width > len(rows):
        yield Layout([list(row) for row in textwrap.dedent("\n".join(rows)).split("\n")], True)
