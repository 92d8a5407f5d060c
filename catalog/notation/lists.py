"""Lists as JSON, Python, NumPy and MATLAB print them."""

import re
from typing import Any

from catalog.support.errors import InputError, LimitError

MAX_DEPTH = 6

_WRAPPER = re.compile(r"^\s*(?:\w+\s*=\s*)?(?:(?:\w+\.)*(?:array|tensor|matrix))?(?=[(\[])", re.I)
_KEYWORD = re.compile(r",\s*(?:dtype|device)=[^,)]*")
_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")
_STRING = r""""[^"]*"|'[^']*'"""
_TOKEN = re.compile(r"""[][(){},;]|"[^"]*"|'[^']*'|[^][(){},;\s]+""")


def too_deep() -> LimitError:
    return LimitError(f"The lists are nested more than {MAX_DEPTH} deep, which no board is.")


def parse_list(text: str) -> list[Any] | None:
    """The nested lists of strings in the text, or None if it is no list."""
    text = _SCALAR.sub(r"\1", _KEYWORD.sub("", _WRAPPER.sub("", text))).strip()
    if not text.startswith(("[", "(", "{")):
        return None
    stack: list[list[Any]] = [[]]
    previous, blank_cells = "", bool(re.search(r"[\[,]\s*,", re.sub(_STRING, "s", text)))
    for token in _TOKEN.findall(text):
        if token in "[({":
            if len(stack) > MAX_DEPTH:
                raise too_deep()
            stack.append([])
        elif token in "])}":
            if len(stack) == 1:
                raise InputError(f"The board has a {token} that closes nothing.")
            closed = stack.pop()
            # A last comma is Python's habit, unless other cells are left blank in the same way.
            closed += [""] * (previous == "," and blank_cells)
            stack[-1].append(closed)
        elif token in ",;":
            if previous in "[({,;":
                stack[-1].append("")
        else:
            quoted = len(token) > 1 and token[0] == token[-1] and token[0] in "'\""
            stack[-1].append(token[1:-1] if quoted else token)
        previous = token
    if len(stack) > 1:
        raise InputError("The board has a bracket that is never closed.")
    return stack[0]
