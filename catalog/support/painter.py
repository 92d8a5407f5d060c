"""Who draws answers. Answers lie below the code that draws them, so the package names it here."""

from collections.abc import Callable
from typing import Any, Protocol


class Pictures(Protocol):
    def board_svg(self, lookup: Any, /) -> str: ...

    def notebook_html(self, answer: Any, /) -> str: ...


pictures: Callable[[], Pictures]
"""Loads the code that draws. `catalog/__init__.py` sets it."""
