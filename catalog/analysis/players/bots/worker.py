"""A user's function, as the library calls it. Run as a module, it serves one over stdin and stdout.

It imports nothing heavy, so that the process starts quickly.
"""

import importlib
import json
import os
import sys
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from numbers import Number
from pathlib import Path
from types import ModuleType
from typing import Any

Reply = tuple[bool, Any]
"""Whether the call returned; then its answer as plain data, or else what it raised."""

_LONGEST_MESSAGE = 200


@dataclass(frozen=True)
class Question:
    """What a user's function is asked. `token` is None where the mover may pick it.

    `position` is the board with all that a lookup needs beside it, such as the ages of its marks.
    """

    board: str
    turn: str
    token: str | None
    legal_moves: tuple[str, ...]
    position: str


def attempt(action: Callable[..., Any], *arguments: Any) -> Reply:
    try:
        return True, _plain(action(*arguments))
    except BaseException as error:
        return False, _described(error)


def _described(error: BaseException) -> str:
    """The error in one line, with its place if that is in the user's code."""
    words = " ".join(str(error).split())[:_LONGEST_MESSAGE]
    message = f"{type(error).__name__}: {words}".rstrip(": ")
    place = traceback.extract_tb(error.__traceback__)[-1]
    if place.filename == __file__ or place.filename.startswith("<"):
        return message
    return f"{message} ({Path(place.filename).name}, line {place.lineno})"


def _plain(answer: Any) -> Any:
    """Numbers, text and lists alone. A mapping becomes {"shares": [[move, share], …]}."""
    if hasattr(answer, "tolist"):
        answer = answer.tolist()
    if isinstance(answer, Mapping):
        return {"shares": _plain(list(answer.items()))}
    if isinstance(answer, set | frozenset):
        return {"shares": [[_plain(move), 1] for move in answer]}
    if isinstance(answer, list | tuple):
        return [_plain(item) for item in answer]
    if answer is None or isinstance(answer, str | int | float):
        return answer
    if isinstance(answer, Number):
        return float(answer)  # type: ignore[arg-type]
    return str(answer)


def _load(source: str, name: str) -> Any:
    # As `python file.py` and `python -m module` would, so that it finds its neighbours.
    if not source.endswith(".py"):
        sys.path.insert(0, str(Path.cwd()))
        module = importlib.import_module(source)
    else:
        path = Path(source).resolve()
        sys.path.insert(0, str(path.parent))
        # Dataclasses and pickle look a module up by name, so it must be registered under one.
        module = sys.modules[f"player_{path.stem}"] = ModuleType(f"player_{path.stem}")
        module.__file__ = str(path)
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    function = reduce(getattr, name.split("."), module)
    if not callable(function):
        raise TypeError(f"{name} is not a function")
    return function


def _serve(source: str, name: str, search_path: str) -> None:
    """Say whether the function loaded. Then each line in is a list of questions to reply to."""
    # The pipes get new descriptors, so that nothing the function reads or prints can touch them.
    questions = os.fdopen(os.dup(0))
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.argv, sys.path = [source], json.loads(search_path)
    loaded: list[Any] = []
    print(json.dumps(attempt(lambda: loaded.append(_load(source, name)))), file=replies)
    for line in questions:
        for board, turn, token, legal_moves, position in json.loads(line):
            question = Question(board, turn, token, tuple(legal_moves), position)
            print(json.dumps(attempt(loaded[0], question)), file=replies)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
