"""The earlier signature, until the front has moved."""

from typing import Any

from catalog.notation.options import NO_OPTIONS
from catalog.query import bulk


def look_up_array(tablebases: Any, boards: Any, rules: Any, first: Any, turn: Any) -> Any:
    hints = bulk.Hints(first, turn)
    return bulk.look_up_array(tablebases, boards, rules, NO_OPTIONS, hints, bulk.Effort())
