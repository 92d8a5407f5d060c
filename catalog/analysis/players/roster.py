"""From a player's name to the player."""

import os
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from catalog.analysis.players.bot_process import Position
from catalog.analysis.players.bots import Bot
from catalog.analysis.players.model import load_model
from catalog.analysis.players.move_table import MoveTable
from catalog.analysis.players.newell_simon import NewellSimon
from catalog.analysis.players.player import PerfectPlayer, Player, RandomPlayer
from catalog.analysis.players.watchdog import Ask, BotProcess, in_thread
from catalog.rules.game import Game
from catalog.rules.positions import X
from catalog.store.tablebases import Tablebases
from catalog.support.errors import InputError, quoted, unknown

BUILT_IN = ("random", "perfect", "optimal", "newell-simon")

PlayerSpec = str | os.PathLike[str] | Callable[[Position], Any]


@dataclass(frozen=True)
class Roster:
    """Makes players for one game. `timeout` is the seconds that a function has for a move."""

    tablebases: Tablebases
    game: Game
    numbering: str = "one"
    timeout: float = 5
    began: int = X

    def player(self, spec: PlayerSpec) -> Player:
        if not 0 < self.timeout < 1e6:
            raise InputError("--timeout is a number of seconds above 0.")
        if callable(spec):
            return self._outsider(
                getattr(spec, "__name__", type(spec).__name__), in_thread(spec, self.timeout)
            )
        name = os.fspath(spec)
        if name.lower() in BUILT_IN:
            return self._built_in(name.lower())
        if os.path.isfile(name):  # noqa: PTH113
            if name.endswith(".py"):
                raise InputError(f"Name the function too, as in {name}:choose.")
            if zipfile.is_zipfile(name) or name.endswith(".npz"):
                return load_model(name, self.game)
            return self._outsider(
                name, MoveTable(name, self.game.rules, self.numbering, self.began), steady=True
            )
        source, _, function = name.rpartition(":")
        if source and all(map(str.isidentifier, function.split("."))):
            return self._outsider(name, BotProcess(source, function, self.timeout))
        if "." in name:
            raise InputError(f"There is no file {quoted(name, 200)}.")
        raise unknown("player", name, (*BUILT_IN, "FILE.py:FUNCTION", "FILE.csv", "MODEL.npz"))

    def _built_in(self, name: str) -> Player:
        rules = self.game.rules
        if name == "random":
            return RandomPlayer(name, self.game)
        if name != "newell-simon":
            return PerfectPlayer(name, self.tablebases.solved(rules), hurry=name == "perfect")
        if rules.options():
            raise InputError(f"newell-simon plays only classic, not {rules.name}. Try perfect.")
        return NewellSimon(name, self.game)

    def _outsider(self, name: str, ask: Ask, steady: bool = False) -> Player:
        return Bot(name, self.game, ask, self.numbering, self.began, steady)
