"""Finding the delimiter, the header and the board in the first lines of a table."""

from dataclasses import dataclass
from typing import Any

from catalog.notation.boards import Written
from catalog.notation.tables.columns import BoardColumns, candidates, chosen_columns
from catalog.notation.tables.records import TOO_LONG, too_long
from catalog.rules.variant import Rules
from catalog.support.errors import InputError

SAMPLE_LINES = 80
_MAX_COLUMNS = 1000


@dataclass(frozen=True)
class Guess:
    """A way to read the sample. `heading` indexes its records, and is -1 if there is none."""

    delimiter: str | None
    where: BoardColumns
    heading: int
    boards: tuple[str | None, ...]
    merit: tuple[bool, int, int, int, int]


def best_guess(
    samples: dict[str | None, list[list[Any]]],
    rules: Rules | None,
    wanted: list[str],
    heading: int | None = None,
) -> Guess:
    guesses, complaints = [], []
    for delimiter, rows in samples.items():
        if any(len(row) > _MAX_COLUMNS for row in rows):
            continue
        places = set() if wanted else set(candidates(rows, rules))
        if delimiter is None and not wanted:
            places.add(BoardColumns((0,)))
        for row in sorted(rows[:20], key=len, reverse=True) if wanted else ():
            try:
                places.add(chosen_columns(wanted, [*map(str, row)], rules))
            except InputError as error:
                complaints.append((len(row), error))
        ordered = sorted(places, key=lambda where: where.at)
        guesses += [_judge(delimiter, where, rows, rules, heading, wanted) for where in ordered]
    if not guesses and complaints:
        raise max(complaints, key=lambda complaint: complaint[0])[1]
    best = max(guesses, key=lambda guess: guess.merit, default=None)
    if best is None or not (any(best.boards) or wanted):
        raise _no_boards(samples, guesses, rules)
    for rival in guesses:
        alike = rival.merit == best.merit and rival.delimiter == best.delimiter
        if alike and rival.boards != best.boards:
            one, other = (_numbers(guess.where) for guess in (best, rival))
            raise InputError(
                f"The board may be in column {one} or in column {other}.\n"
                f"Choose with --columns {one} or --columns {other}."
            )
    return best


def _judge(
    delimiter: str | None,
    where: BoardColumns,
    rows: list[list[Any]],
    rules: Rules | None,
    heading: int | None,
    wanted: list[str],
) -> Guess:
    read = [where.read(row, rules) if any(str(c).strip() for c in row) else None for row in rows]
    if heading is None:
        headings = [at for at, row in enumerate(rows) if where.is_heading(row)]
        first = next(
            (at for at, b in enumerate(read) if isinstance(b, Written) and at not in headings),
            len(rows),
        )
        words, width = (
            {w.strip().lower() for w in wanted if not w.strip().isdigit()},
            max(map(len, rows)),
        )

        def standing(at: int) -> tuple[bool, int, int, int]:
            """A title fills few cells. Of equals the first is the header, and the rest bad rows."""
            asked_for = any(cell.strip().lower() in words for cell in rows[at])
            return (
                asked_for,
                where.naming(rows[at]),
                min(sum(map(bool, rows[at])), max(width - 1, 2)),
                -at,
            )

        heading = max((at for at in headings if at < first), key=standing, default=-1)
    boards = tuple(b.marks if isinstance(b, Written) else None for b in read[heading + 1 :])
    found = [board for board in boards if board]
    # Neighbouring columns of 0s and 1s read as boards too, but seldom as balanced ones.
    likely = [
        b for b in found if abs(b.count("X") - b.count("O")) <= 1 or (rules and not rules.owned)
    ]
    naming = where.naming(rows[heading]) if heading >= 0 and found else 0
    merit = (
        bool(naming) or any(b.strip(".") for b in found),
        naming,
        len(likely),
        len(found),
        len(where.at),
    )
    return Guess(delimiter, where, heading, boards, merit)


def _no_boards(
    samples: dict[str | None, list[list[Any]]], guesses: list[Guess], rules: Rules | None
) -> InputError:
    if [TOO_LONG] in samples.get(None, ()):
        return too_long()
    reason = ""
    if sum(any(row) for row in samples.get(None, ())) == 1 and any(g.heading == 0 for g in guesses):
        return InputError("The file has a header and no rows.")
    for guess in sorted(guesses, key=lambda guess: guess.heading < 0):
        rows = samples[guess.delimiter]
        named = guess.heading >= 0 and guess.where.naming(rows[guess.heading])
        for row in rows[guess.heading + 1 :][:1] if named or len(samples) == 1 else ():
            reason = reason or " " + str(guess.where.read(row, rules)).splitlines()[0]
    return InputError(
        f"No board was found in the first {SAMPLE_LINES} lines.{reason}\n"
        "Name the board's columns with --columns, or its size with -v."
    )


def _numbers(where: BoardColumns) -> str:
    first, last = where.at[0] + 1, where.at[-1] + 1
    in_a_run = len(where.at) > 1 and where.at == tuple(range(first - 1, last))
    return f"{first}-{last}" if in_a_run else ",".join(str(at + 1) for at in where.at)
