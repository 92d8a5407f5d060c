"""Text with a row on each line: CSV and its kin, fields split by spaces, and ARFF."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, dropwhile, groupby, islice, repeat

from catalog.notation.boards.grids import is_rule
from catalog.notation.tables.formats.records import (
    SAMPLE_ROWS,
    BadRow,
    Records,
    Row,
    numbers_the_rows,
)
from catalog.notation.tables.formats.sources import (
    MAX_LINE_CHARACTERS,
    TOO_LONG,
    InputFile,
    too_long,
)
from catalog.support.cells import unguarded
from catalog.support.errors import InputError

SPACES, WHOLE_LINES = " ", "\0"
_DELIMITERS = (",", "\t", ";", "|", SPACES, WHOLE_LINES)
_MAX_LINES_IN_A_ROW = 2000
_SAMPLE_LINES = 5000
_ROWS_THAT_SHOW_THE_WIDTH = 10
_LINES_AT_ONCE = 500
_MAX_LINES_IN_A_DRAWING = 40
_ATTRIBUTE = re.compile(r"""\s*@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))""", re.IGNORECASE)


def delimited_records(file: InputFile) -> list[Records]:
    """A way to read the file for each delimiter that its first lines hold."""
    lines = _head_lines(file)
    notes: tuple[str, ...] = ()
    skipped = len(lines) - len([*dropwhile(lambda line: not line, lines)])
    if skipped == len(lines):
        raise InputError("The file is empty: it holds no boards.")
    start = "\n".join(lines[skipped : skipped + SAMPLE_ROWS])
    delimiters = [d for d in _DELIMITERS if d in start or d == WHOLE_LINES]
    if declared := re.fullmatch(r'"?sep=(.)"?', lines[skipped]):
        skipped, delimiters = skipped + 1, [declared[1]]
    elif _is_markdown(lines[skipped:]):
        delimiters = ["|"]
    elif preface := _preface(lines):
        skipped, notes = preface, (f"{preface} lines down to the row of dashes went unread.",)

    def rows(delimiter: str) -> Iterator[Row]:
        return _rows(islice(file.lines(), skipped, None), delimiter)

    def drawings() -> Iterator[Row]:
        return _paragraphs(islice(file.lines(), skipped, None))

    drawn = list(islice(_paragraphs(lines[skipped:]), SAMPLE_ROWS))
    may_be_drawn = drawn and 0 < drawn[0][0].count("\n") < _MAX_LINES_IN_A_DRAWING - 1
    ways = [Records(drawn, drawings, is_whole_lines=True, is_last_resort=True)]
    return (ways if may_be_drawn else []) + [
        Records(
            list(islice(_rows(lines[skipped:], delimiter), SAMPLE_ROWS + 1)),
            partial(rows, delimiter),
            is_whole_lines=delimiter == WHOLE_LINES,
            is_last_resort=delimiter == SPACES,
            notes=notes,
        )
        for delimiter in delimiters
    ]


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    """The rows, with a header set right over its columns."""
    rows = _split_lines(lines, delimiter)
    header, *body = list(islice(rows, _ROWS_THAT_SHOW_THE_WIDTH)) or [[]]
    if delimiter == "|" and body and _is_markdown(["|".join(header), "|".join(body[0])]):
        del body[0]
    widths = {len(row) for row in body if row not in ([], [""])}
    if header[:1] == ["#"] and widths == {len(header) - 1}:
        # NumPy writes its header as a comment.
        header = header[1:]
    elif widths == {len(header) + 1} and _leaves_row_numbers_untitled(header, body):
        header = ["", *header]
    return chain([header], body, rows)


def _is_markdown(lines: list[str]) -> bool:
    """Titles between bars, and a rule under them. A drawn board has marks there instead."""
    titles, rule, *_ = [*lines[:2], ""]
    has_words = re.search("[a-z][0-9]|[acdf-np-wyz]", titles.lower())
    cells = rule.strip().removeprefix("|").removesuffix("|").split("|")
    return bool(has_words) and "|" in titles and len(cells) > 1 and all(map(is_rule, cells))


def _leaves_row_numbers_untitled(header: Row, body: list[Row]) -> bool:
    """As R and a printed data frame do: the first title is then a cell's, not the numbers'."""
    return bool(header) and header[0][-1:].isdigit() and numbers_the_rows(body)


def _paragraphs(lines: Iterable[str]) -> Iterator[Row]:
    """Boards that take several lines each, with an empty line between them."""
    for is_filled, group in groupby(lines, bool):
        while is_filled and (paragraph := list(islice(group, _MAX_LINES_IN_A_DRAWING))):
            yield ["\n".join(paragraph)]


def _head_lines(file: InputFile) -> list[str]:
    *lines, last = file.head_text.split("\n", _SAMPLE_LINES)
    is_whole = file.is_all_in_head and len(lines) < _SAMPLE_LINES
    if (last and is_whole) or not lines:
        lines.append(last)
    return [TOO_LONG if len(line) > MAX_LINE_CHARACTERS else line for line in lines]


def _preface(lines: list[str]) -> int:
    """How many lines a long preface takes, if a row of dashes ends it."""
    rules = [at for at, line in enumerate(lines[:SAMPLE_ROWS]) if re.fullmatch("-{20,}", line)]
    if len(rules) != 1:
        return 0
    sentences = sum(bool(re.search("[a-z]{4} [a-z]+ [a-z]{4}", line)) for line in lines[: rules[0]])
    return rules[0] + 1 if sentences >= 5 else 0


def is_arff(file: InputFile) -> bool:
    lines = (line.strip() for line in _head_lines(file))
    first = next((line for line in lines if line and not line.startswith("%")), "")
    return first.lower().startswith("@relation")


def arff_records(file: InputFile) -> list[Records]:
    """Weka's format: a line for each attribute, and after `@data`, CSV in single quotes."""
    lines = _head_lines(file)
    data = next((at for at, line in enumerate(lines) if line.strip().lower() == "@data"), None)
    if data is None:
        raise InputError("The ARFF file has no line @data.")
    attributes = filter(None, map(_ATTRIBUTE.match, lines[:data]))
    titles = ["".join(filter(None, attribute.groups())) for attribute in attributes]

    def rows_of(all_lines: Iterable[str]) -> Iterator[Row]:
        for line in map(str.strip, islice(all_lines, data + 1, None)):
            if line.startswith("{"):
                yield BadRow([], InputError("Sparse ARFF rows are not read. Save the data as CSV."))
            elif line and not line.startswith("%"):
                quote = "'" if "'" in line else '"'
                yield next(csv.reader([line], quotechar=quote, skipinitialspace=True))

    sample = list(islice(rows_of(lines), SAMPLE_ROWS))
    note = "In a board, ARFF's ? for a missing value is read as an empty cell."
    notes = (note,) if any("?" in row for row in sample) else ()
    return [Records(sample, lambda: rows_of(file.lines()), titles, notes=notes)]


def _split_lines(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    """Split lines into cells. Most runs of lines have no quotes, and need no more than a split."""
    source = iter(lines)
    separator = None if delimiter == SPACES else delimiter

    def runs() -> Iterator[Iterable[Row]]:
        while run := list(islice(source, _LINES_AT_ONCE)):
            text = "".join(run)
            if '"' in text or "'" in text or TOO_LONG in text:
                yield _quoted_rows(deque(run), source, delimiter)
            else:
                yield map(str.split, run, repeat(separator))

    return chain.from_iterable(runs())


def _quoted_rows(lines: deque[str], later: Iterator[str], delimiter: str) -> Iterator[Row]:
    """The rows that start in `lines`. A quoted cell may run on into `later` ones.

    A quote that never closes spoils only its own line, where `csv` would swallow the rest.
    """
    separator = None if delimiter == SPACES else delimiter
    while lines:
        line = lines.popleft()
        if line is TOO_LONG:
            yield BadRow([], too_long())
            continue
        taken, size = [line], len(line)
        cells = _quoted_cells(line, delimiter) if '"' in line else None
        while cells == [] and len(taken) <= _MAX_LINES_IN_A_ROW and size <= MAX_LINE_CHARACTERS:
            if (more := lines.popleft() if lines else next(later, None)) is None:
                break
            taken.append(more)
            size += len(more)
            if '"' in more:
                cells = _quoted_cells("\n".join(taken), delimiter)
        if not cells:
            lines.extendleft(reversed(taken[1:]))
            cells = line.split(separator)
        yield [*map(unguarded, cells)] if any("'" in part for part in taken) else cells


def _quoted_cells(text: str, delimiter: str) -> list[str] | None:
    """The cells; an empty list if a quote is still open; None if the quoting is broken."""

    def cells_of(record: str) -> list[str]:
        options = {"delimiter": delimiter, "skipinitialspace": delimiter == SPACES}
        return next(csv.reader([record], strict=True, **options))  # type: ignore[arg-type]

    try:
        cells = cells_of(text)
        if f'{delimiter} "' in text and any(cell.startswith(' "') for cell in cells):
            # Only a space before a quote is dropped: others may be empty cells of a board.
            return cells_of(text.replace(f'{delimiter} "', f'{delimiter}"'))
    except csv.Error as error:
        return [] if "unexpected end" in str(error) else None
    return cells
