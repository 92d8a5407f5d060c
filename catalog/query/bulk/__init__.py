"""Many positions at once: the rows of a file or an array, and their answers."""

from catalog.query.bulk.answering import look_up_file
from catalog.query.bulk.arrays import look_up_array
from catalog.query.bulk.effort import Effort
from catalog.query.bulk.rows import Hints

__all__ = ["Effort", "Hints", "look_up_array", "look_up_file"]


def FileLookup(tablebases, table, rules, hints, strict=True):  # type: ignore[no-untyped-def]
    """The earlier signature, until the front has moved."""
    from catalog.query.bulk.answering import answer_table

    return answer_table(tablebases, table, rules, hints, Effort(), strict)
