"""The answers for a file of boards."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Any

from catalog.query.bulk import ADDED, FileLookup
from catalog.support.progress import say_count

from ..options import Format
from ..output import print_notes, print_rows, remark, stream_json


def show_file(rows: FileLookup, output: Format) -> None:
    if output in (Format.json, Format.jsonl):
        stream_json(rows, output)
    else:
        print_rows(rows._titles, _flat_rows(rows), output)
    print_notes(rows.notes)
    remark(
        f"{say_count(rows.rows, 'row')}: {rows.rows - rows.errors:,} answered, "
        f"{rows.errors:,} bad, {rows.o_began:,} read as O having begun."
    )


@lru_cache(maxsize=4096)
def _decimal(score: str | None) -> float | int | None:
    if score is None:
        return None
    return float(Fraction(score)) if "/" in score else int(score)


def _flat_rows(rows: FileLookup) -> Iterator[list[Any]]:
    own = rows.columns[: -len(ADDED)]
    known = set(rows.columns)
    for row in rows:
        *_, board, turn, winner, token, plies, score, best, notes, error = row.values()
        if late := [key for key in list(row)[: -len(ADDED)] if key not in known]:
            notes = [*notes, f"Left out {', '.join(late)}: use -f jsonl to keep every key."]
        answer = board, turn, winner, token, plies, _decimal(score), " ".join(best), " ".join(notes)
        yield [*map(row.get, own), *answer, error]
