"""The ways in which text can be cut into rows of cells.

Text seldom says how it is cut: a space may divide two cells, or be an empty one. So every plausible
*layout* is offered, and the one that gives a board is taken.
"""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace

from catalog.notation.boards import grids
from catalog.notation.boards.grids import Rows
from catalog.notation.boards.marks import BLOCKED, EMPTY, Coding, meaning
from catalog.notation.boards.shape import Sides

CLEAR, LIKELY, FALLBACK, LAST_RESORT = range(4)
"""Ranks. A layout counts only if none of a lower rank gives a board."""

_BOX = re.compile("[\u2500-\u2570\u2574-\u257f]")
_UPRIGHTS = str.maketrans("│┃║¦┆┊", "||||||")
_BRACKETED_CELL = re.compile(r"\[([^][]?|\s*[^][\s,]+\s*|\s+)\]")
_SEPARATORS = ";|,\t"
_LONGEST_MARK_WORD = 5


@dataclass(frozen=True)
class Layout:
    rows: Rows
    rank: int = LIKELY
    note: str | None = None

    def at_best(self, rank: int) -> "Layout":
        return replace(self, rank=max(self.rank, rank))


@dataclass(frozen=True)
class Cutter:
    """Cuts text for a board with these `sides`, written in this `coding`, where they are known."""

    sides: Sides | None
    coding: Coding | None

    def layouts(self, text: str) -> Iterator[Layout]:
        """Every plausible layout, the likeliest first."""
        lines = [line for line in text.translate(_UPRIGHTS).split("\n") if line]
        if _BOX.search(text) and any("|" in line for line in lines):
            # Whatever is printed around a drawn grid is not part of it.
            lines = [line for line in lines if "|" in line or _BOX.search(line)]
        if len(lines) > 1 and (self.sides is None or len(self.sides) == 3):
            yield from self._layers_side_by_side(lines)
        yield from self._one_grid(lines)

    def _layers_side_by_side(self, lines: list[str]) -> Iterator[Layout]:
        blocks = grids.side_by_side(lines)
        if len(blocks) not in ((self.sides[0],) if self.sides else (3, 4)):
            return
        shape = self.sides[1:] if self.sides else (len(blocks), len(blocks))
        rows: Rows = []
        for block in blocks:
            dedented = textwrap.dedent("\n".join(block)).split("\n")
            layers = (layout.rows for layout in self._one_grid(dedented))
            layer = next((layer for layer in layers if self._is_layer(layer, shape)), None)
            if layer is None:
                return
            rows += layer
        yield Layout(rows, CLEAR, "The blocks side by side were read as layers, from the left.")

    def _is_layer(self, rows: Rows, shape: Sides) -> bool:
        has_shape = [len(row) for row in rows] == [shape[1]] * shape[0]
        return has_shape and all(self._is_mark(cell) for row in rows for cell in row)

    def _one_grid(self, lines: list[str]) -> Iterator[Layout]:
        labelled = list(self._labelled(lines))
        yield from labelled
        is_surely_labelled = any(layout.rank == LIKELY for layout in labelled)
        for layout in self._unlabelled(lines):
            yield layout.at_best(FALLBACK) if is_surely_labelled else layout

    def _labelled(self, lines: list[str]) -> Iterator[Layout]:
        """A grid with column labels above it, below it or both, and perhaps row labels."""
        filled = [line for line in lines if line.strip()]
        ends = (filled[0], filled[-1]) if len(filled) > 2 else ()
        heading = next((line for line in ends if grids.column_labels(line)), None)
        if heading is None:
            return
        body = [line for line in filled if line.strip() != heading.strip()]
        bare = grids.without_row_labels(body)
        # A row of digits may as well be cells, unless something sets it apart.
        is_apart = bool(body) and (grids.is_rule(body[0]) or grids.is_rule(body[-1]))
        are_labels = bare or is_apart or any(map(str.isalpha, heading))
        for layout in self._unlabelled(bare or body):
            yield layout if are_labels else layout.at_best(FALLBACK)
        if aligned := grids.under_labels(heading, body):
            yield Layout(aligned, FALLBACK if "|" in "".join(body[1:]) and not bare else LIKELY)

    def _unlabelled(self, lines: list[str]) -> Iterator[Layout]:
        text = "\n".join(lines)
        filled = [line for line in lines if line.strip()]
        if "[" in text and not _BRACKETED_CELL.sub("", text).strip():
            yield Layout([_BRACKETED_CELL.findall(line) for line in filled])
        elif sum("|" in line for line in lines) > 1:
            yield from self._drawn(grids.with_plain_rules(filled))
        else:
            rows = [row for line in lines for row in line.split("/") if row]
            separators = [separator for separator in _SEPARATORS if separator in text]
            if len(separators) > 1 and len(rows) == 1:
                # As in `1,0,0;0,2,0;0,0,1`, the first kind divides rows.
                rows = [row for row in rows[0].split(separators.pop(0)) if row.strip()]
            if separators:
                yield from self._separated(rows, separators[-1])
            else:
                yield from self._spaced(rows, may_be_trimmed="/" not in text)

    def _drawn(self, lines: list[str]) -> Iterator[Layout]:
        """Grids with uprights: ASCII art, Markdown and box drawing, with or without a frame."""
        content = [line.strip() for line in lines if not grids.is_rule(line)]
        is_framed = all(re.fullmatch(r"\|.*\|", line) for line in content)
        if is_framed:
            unframed = [line if grids.is_rule(line) else line.strip()[1:-1] for line in lines]
            yield from self._between_uprights(unframed)
            inside = [line[1:-1] for line in content]
            if not any("|" in line for line in inside):
                yield from self._spaced(inside, may_be_trimmed=False)
                if not "".join(line[::2] for line in inside).strip():
                    yield Layout([list(line[1::2]) for line in inside])
        for layout in self._between_uprights(lines):
            yield layout.at_best(FALLBACK) if is_framed else layout

    def _between_uprights(self, lines: list[str]) -> Iterator[Layout]:
        for rows, is_fallback in grids.between_uprights(lines, self.coding):
            yield Layout(rows, FALLBACK if is_fallback else LIKELY)

    def _separated(self, rows: list[str], separator: str) -> Iterator[Layout]:
        cells = [row.split(separator) for row in rows if row.strip() or separator in row]
        parts = [part for row in cells for part in row if part]
        if not all(map(self._is_mark, parts)) or all(len(part.strip()) > 2 for part in parts):
            # As in `XO.,.X.,..O`, the separator divides whole rows.
            yield from self._spaced(parts, may_be_trimmed=False)
        yield Layout(cells)
        if cells and not any(row[-1].strip() for row in cells):
            yield Layout([row[:-1] for row in cells], FALLBACK)
            if not any(row[0].strip() for row in cells):
                yield Layout([row[1:-1] for row in cells], FALLBACK)

    def _spaced(self, rows: list[str], may_be_trimmed: bool) -> Iterator[Layout]:
        """Cells of one character or one word, where a space may divide cells or be one."""
        text = "".join(rows)
        has_empty_mark = self._has_empty_mark(text)
        characters = [list(row) for row in rows]
        words = [row.split() for row in rows if row.strip()]
        if not has_empty_mark:
            if may_be_trimmed and (aligned := self._square_in_wide_columns(rows)):
                yield from aligned
                return
            yield Layout(characters)
        if all(self._is_mark_word(word) for row in words for word in row):
            yield Layout(words)
        one_cell = "-1|." if "-1" in text and not text.strip("-01 ") else "."
        yield Layout([re.findall(one_cell, "".join(row)) for row in words])
        if has_empty_mark:
            yield Layout(characters, FALLBACK, "Spaces were read as empty cells.")
        elif may_be_trimmed and len(rows) > 1 and " " in text:
            yield from self._padded(rows)

    def _square_in_wide_columns(self, rows: list[str]) -> list[Layout]:
        """Three rows of cells that are three characters wide would otherwise fill a cube."""
        side = len(rows)
        if self.sides or side < 3 or max(map(len, rows)) != side * side:
            return []
        return [Layout(cells) for cells in grids.evenly_spaced(rows, side, side)]

    def _padded(self, rows: list[str]) -> Iterator[Layout]:
        """Rows whose empty cells are spaces, of which an editor may have removed the last."""
        longest = max(map(len, rows))
        width = self.sides[-1] if self.sides else len(rows)
        note = "Spaces were read as empty cells, and short rows were filled with more."
        if not "".join(row[1::2] for row in rows).strip():
            yield Layout([list(row.ljust(longest)[::2]) for row in rows], FALLBACK, note)
        yield Layout([list(row.ljust(max(longest, width))) for row in rows], FALLBACK, note)
        if longest > width:
            dedented = textwrap.dedent("\n".join(rows)).split("\n")
            yield Layout([list(row) for row in dedented], FALLBACK)
        for pitch in (2, 3, 4):
            for aligned in grids.evenly_spaced(rows, pitch, width):
                yield Layout(aligned, LAST_RESORT, note)

    def _has_empty_mark(self, text: str) -> bool:
        """Whether something other than a space stands for an empty cell."""
        if self.coding:
            return "" not in self.coding.marks or any(map(str.isdigit, text))
        meanings = {meaning(character) for character in set(text) if character.strip()}
        is_zero_empty = 0 in meanings and "X" not in meanings
        has_number = any(isinstance(found, int) and found for found in meanings)
        return EMPTY in meanings or BLOCKED in meanings or has_number or is_zero_empty

    def _is_mark(self, cell: str) -> bool:
        return meaning(cell, self.coding) is not None

    def _is_mark_word(self, word: str) -> bool:
        is_short = len(word) <= _LONGEST_MARK_WORD or "e+" in word or self.coding is not None
        return is_short and self._is_mark(word)
