"""Which columns of a table hold the board."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from catalog.notation.boards import Written, read_board
from catalog.notation.marks import MARK_OF, meaning
from catalog.rules.variant import Rules
from catalog.support.errors import InputError, quoted, unknown

_SIZES_WITHOUT_A_VARIANT = (9, 16, 25, 27)
_BOARD_TITLES = ("position", "board", "state", "boards", "grid", "input")
_TRUTHS = {"false": 0, "true": 1, "": 0}
_NO_VALUE = ("n/a", "#n/a", "na", "null", "none", "nan", "error", "missing", "unknown")
_ONE_HOT_TITLE = re.compile(r"(?:is)?[_ ]?([xo])[_ ]?(\d.*)|(.+)[_ =]([xo])")
_CELL_TITLE = re.compile(
    r".*\d\D?|[tmbcu][lmrc]|.*(?:left|middle|cent(?:er|re)|right).*|[ns]?[we]?|[a-i]"
)
_PLACE_TITLE = re.compile(
    r"([tmcb])([lmcr])|(top|middle|cent(?:er|re)|bottom)[-_ ]?(left|middle|cent(?:er|re)|right).*"
)
_WINDS = ("nw", "n", "ne", "w", "c", "e", "sw", "s", "se")
_SIGNED = {"0": ".", "1": "X", "-1": "O"}
_DIGITS = {"0": ".", "1": "X", "2": "O"}


@dataclass(frozen=True)
class BoardColumns:
    """One column with the whole board, one for each cell, or with `one_hot` X's and then O's."""

    at: tuple[int, ...]
    one_hot: bool = False

    def read(self, row: Sequence[Any], rules: Rules | None) -> Written | InputError:
        """The row's board, or why it has none."""
        try:
            return self._read(row, rules)
        except InputError as error:
            return error

    def _read(self, row: Sequence[Any], rules: Rules | None) -> Written:
        if max(self.at) >= len(row):
            raise InputError(f"The row has {len(row)} columns, too few to hold the board.")
        if len(self.at) == 1:
            cell = row[self.at[0]]
            return read_board(
                cell if isinstance(cell, list) else "" if cell is None else str(cell), rules
            )
        cells = [str(row[at]) for at in self.at]
        if self.one_hot:
            written = read_board(_from_one_hot(cells), rules)
            if all(map(str.strip, cells)):
                return written
            return replace(written, notes=(*written.notes, "A blank one-hot cell was read as 0."))
        for code in (MARK_OF, _SIGNED, _DIGITS):
            marks = "".join([code.get(cell, "") for cell in cells])
            if len(marks) == len(cells):
                return read_board(marks, rules)
        return read_board(cells, rules)

    def naming(self, titles: Sequence[str]) -> int:
        """How much these titles look like those of a board; 0 if not at all."""
        names = [titles[at].strip().lower() if at < len(titles) else "" for at in self.at]
        if len(names) == 1:
            known = names[0] in _BOARD_TITLES
            return 10 - _BOARD_TITLES.index(names[0]) if known else int("board" in names[0])
        if self.one_hot:
            return 3 * (_one_hot_by_titles(titles) == self)
        if not all(name and _CELL_TITLE.fullmatch(name) for name in names):
            return 0
        return 1 + (len({re.sub(r"\d+", "", name) for name in names}) == 1)

    def is_heading(self, row: Sequence[str]) -> bool:
        """Whether a row names these columns, as opposed to holding a board, even a faulty one."""
        cells = [row[at].strip().lower() for at in self.at if at < len(row)]
        if len(cells) < len(self.at) or any(cell in _NO_VALUE for cell in cells):
            return False
        counting = [[str(n + start) for n in range(len(row))] for start in (0, 1)]
        numbered = sorted(cells) in [sorted(run[: len(cells)]) for run in counting]
        if [*row] in counting or [*row] == ["", *counting[0][:-1]] or (numbered and len(cells) > 1):
            return True
        if any(re.fullmatch(r"[-+]?[0-9.]+", cell) for cell in row[:1]) and self.at[0]:
            return False
        if len(cells) == 1:
            text = re.sub(r"null|none|[\s,;|/[\]'\"]", "", cells[0])
            return (
                3 * sum(meaning(c) is not None for c in text) < 2 * len(text)
                and cells[0].count("/") < 2
            )
        return 2 * sum(meaning(cell) is not None or cell in _TRUTHS for cell in cells) < len(cells)


@lru_cache(maxsize=64)
def _bit(cell: str) -> int | None:
    bit = _TRUTHS.get(cell.strip().lower(), meaning(cell))
    return bit if isinstance(bit, int) and bit in (0, 1) else None


def _by_compass(titles: Sequence[str]) -> BoardColumns | None:
    """The cells of a 3x3 board, if titles such as TL, top-left or NW say which is which."""
    places = {}
    for at, title in enumerate(titles):
        if match := _PLACE_TITLE.fullmatch(title):
            row, column = match[1] or match[3], match[2] or match[4]
            places[
                "tmb".index(row[0].replace("c", "m")) * 3 + "lmr".index(column[0].replace("c", "m"))
            ] = at
        elif title in _WINDS:
            places[_WINDS.index(title)] = at
    return BoardColumns(tuple(places[cell] for cell in range(9))) if len(places) == 9 else None


def _from_one_hot(cells: list[str]) -> str:
    bits = [_bit(cell) for cell in cells]
    if None in bits:
        raise InputError(f"{quoted(cells[bits.index(None)])} in a one-hot column is not 0 or 1.")
    half = len(bits) // 2
    marks = "".join(
        [".XO!"[(x or 0) + 2 * (o or 0)] for x, o in zip(bits, bits[half:], strict=False)]
    )
    if "!" in marks:
        raise InputError(f"Cell {marks.index('!') + 1} is both X and O.")
    return marks


def _one_hot_by_titles(titles: Sequence[str]) -> BoardColumns | None:
    found: dict[str, dict[str, int]] = {"x": {}, "o": {}}
    for at, title in enumerate(titles):
        if match := _ONE_HOT_TITLE.fullmatch(title.strip().lower()):
            found[match[1] or match[4]][match[2] or match[3]] = at
    if len(found["x"]) < 2 or found["x"].keys() != found["o"].keys():
        return None
    cells = _in_cell_order(list(found["x"]))
    return BoardColumns(tuple(found[token][cell] for token in "xo" for cell in cells), True)


def _in_cell_order(names: list[str]) -> list[str]:
    """Titles that differ only in a number, sorted by it; any others as they stand."""
    if len({re.sub(r"\d+", "#", name) for name in names}) > 1:
        return names
    return sorted(names, key=lambda name: [int(n) for n in re.findall(r"\d{1,9}", name)])


def candidates(rows: Sequence[Sequence[Any]], rules: Rules | None) -> Iterator[BoardColumns]:
    """Every choice of columns that might hold the board, judging by the first rows of a table."""
    width = max(map(len, rows), default=0)
    sizes = [rules.cells] if rules else _SIZES_WITHOUT_A_VARIANT
    holds_marks = []
    for at in range(width):
        cells = [str(row[at]) for row in rows if at < len(row)]
        if any(len(cell) >= min(sizes) for cell in cells):
            yield BoardColumns((at,))
        marks = sum(meaning(cell) is not None or cell.lower() in _TRUTHS for cell in cells)
        holds_marks.append(marks >= len(cells) / 3)
    for row in rows:
        titles = [str(cell).strip().lower() for cell in row]
        if named := _one_hot_by_titles(titles) or (9 in sizes and _by_compass(titles)):
            yield named
            return
        for stem in {
            re.sub(r"\d+", "#", title) for title in titles if re.search(r"[a-z].*\d", title)
        }:
            alike = [title for title in titles if re.sub(r"\d+", "#", title) == stem]
            if len(set(alike)) == len(alike) in sizes:
                yield BoardColumns(tuple(map(titles.index, _in_cell_order(alike))))
    for size in sizes:
        for count, one_hot in ((size, False), (2 * size, True)):
            for start in range(width - count + 1):
                if all(holds_marks[start : start + count]):
                    run = tuple(range(start, start + count))
                    yield BoardColumns(run, one_hot)
                    if one_hot:
                        yield BoardColumns(run[::2] + run[1::2], one_hot)


def chosen_columns(
    wanted: Sequence[str], titles: Sequence[str], rules: Rules | None
) -> BoardColumns:
    """The columns that --columns names: titles or numbers from 1, singly or as FIRST-LAST."""
    names = [title.strip().lower() for title in titles]

    def find(word: str) -> int | None:
        if word.isdecimal() and len(word) < 9 and 1 <= int(word) <= len(names):
            return int(word) - 1
        return names.index(word) if word in names else None

    at: list[int] = []
    for word in (word.strip().lower() for word in wanted):
        cuts = [(word[: m.start()], word[m.end() :]) for m in re.finditer(r"-|\.\.|:", word)]
        for first, last in (map(find, ends) for ends in [(word, word), *cuts]):
            if first is not None and last is not None and first <= last:
                at += range(first, last + 1)
                break
        else:
            raise unknown("column", word, [quoted(name)[1:-1] for name in names[:30]])
    sizes = [rules.cells] if rules else _SIZES_WITHOUT_A_VARIANT
    if len(at) == 1 or len(at) in sizes:
        return BoardColumns(tuple(at))
    if len(at) / 2 not in sizes:
        raise InputError(
            f"--columns names {len(at)} columns. Give 1 for the whole board, {sizes[0]} for its "
            f"cells, or {2 * sizes[0]} for X's and then O's."
        )
    named = _one_hot_by_titles(titles)
    return named if named and set(named.at) == set(at) else BoardColumns(tuple(at), True)
