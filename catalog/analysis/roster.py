"""From a player's name to the player."""

import importlib
import os
import sys
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from catalog.analysis.model import load_model
from catalog.analysis.newell_simon import NewellSimon
from catalog.analysis.outsiders import FunctionPlayer, Position, TablePlayer
from catalog.analysis.players import PerfectPlayer, Player, RandomPlayer
from catalog.analysis.watchdog import Raised, call_each
from catalog.errors import InputError, quoted, unknown
from catalog.rules.game import Game
from catalog.rules.positions import X
from catalog.store.shelf import Shelf

BUILT_IN = ("random", "perfect", "optimal", "newell-simon")

PlayerSpec = str | os.PathLike[str] | Callable[[Position], Any]

_MOVES_PER_IMPORT = 6


@dataclass(frozen=True)
class Roster:
    """Makes players for one game. `timeout` is the seconds that a function has for a move."""

    shelf: Shelf
    game: Game
    numbering: str = "one"
    timeout: float = 5
    began: int = X

    def player(self, spec: PlayerSpec) -> Player:
        if not 0 < self.timeout < float("inf"):
            raise InputError("--timeout is a number of seconds above 0.")
        if callable(spec):
            return self._function(getattr(spec, "__name__", type(spec).__name__), spec)
        name = os.fspath(spec)
        if name.lower() in BUILT_IN:
            return self._built_in(name.lower())
        if os.path.isfile(name):  # noqa: PTH113
            if name.endswith(".py"):
                raise InputError(f"Name the function too, as in {name}:choose.")
            if zipfile.is_zipfile(name) or name.endswith(".npz"):
                return load_model(name, self.game)
            return TablePlayer(name, self.game, self.numbering, self.began)
        source, _, function = name.rpartition(":")
        if source and all(map(str.isidentifier, function.split("."))):
            return self._function(name, self._load(source, function))
        if "." in name:
            raise InputError(f"There is no file {quoted(name, 200)}.")
        raise unknown("player", name, (*BUILT_IN, "FILE.py:FUNCTION", "FILE.csv", "MODEL.npz"))

    def _built_in(self, name: str) -> Player:
        rules = self.game.rules
        if name == "random":
            return RandomPlayer(name, self.game)
        if name != "newell-simon":
            return PerfectPlayer(name, self.shelf.solved(rules), hurry=name == "perfect")
        if rules.options():
            raise InputError(f"newell-simon plays only classic, not {rules.name}. Try perfect.")
        return NewellSimon(name, self.game)

    def _function(self, name: str, function: Callable[[Position], Any]) -> Player:
        return FunctionPlayer(name, self.game, self.numbering, self.began, function, self.timeout)

    def _load(self, source: str, function: str) -> Callable[[Position], Any]:
        def load(_: None) -> Any:
            # As `python file.py` and `python -m module` would, so that it finds its neighbours.
            folder = str(Path(source).resolve().parent if source.endswith(".py") else Path.cwd())
            if folder not in sys.path:
                sys.path.insert(0, folder)
            module = (
                _run_file(source) if source.endswith(".py") else importlib.import_module(source)
            )
            return reduce(getattr, function.split("."), module)

        patience = _MOVES_PER_IMPORT * self.timeout
        for loaded in call_each(load, [None], patience):
            if isinstance(loaded, Raised):
                raise InputError(f"Cannot load {source}:{function}: {loaded.message}")
            if not callable(loaded):
                raise InputError(f"{source}:{function} is not a function.")
            return loaded  # type: ignore[no-any-return]
        raise InputError(f"Loading {source} timed out after {patience:g} s. Raise --timeout.")


def _run_file(path: str) -> ModuleType:
    # Dataclasses and pickle look a module up by name, so it must be registered under one.
    module = ModuleType(f"player_{Path(path).stem}")
    module.__file__ = str(Path(path).resolve())
    sys.modules[module.__name__] = module
    exec(compile(Path(path).read_bytes(), module.__file__, "exec"), vars(module))
    return module
