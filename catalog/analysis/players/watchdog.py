"""Asking a user's function, which may print, raise, crash or never return."""

import ctypes
import json
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from catalog.analysis.players import bot_process
from catalog.analysis.players.bot_process import Position, Reply, attempt
from catalog.support.errors import InputError

_MOVES_PER_IMPORT = 6

Ask = Callable[[list[Position]], list[Reply]]
"""Gives a reply to each position. The list stops short at a call that timed out."""


def _collect(replies: SimpleQueue[Reply], count: int, timeout: float) -> list[Reply]:
    collected: list[Reply] = []
    with suppress(Empty):
        while len(collected) < count:
            collected.append(replies.get(timeout=timeout))
    return collected


def in_thread(function: Callable[[Position], Any], timeout: float) -> Ask:
    """For a function of the caller's own process. A hang inside C code cannot be cut short."""

    def ask(questions: list[Position]) -> list[Reply]:
        replies, waiting = SimpleQueue[Reply](), questions[::-1]

        def work() -> None:
            with suppress(IndexError, SystemExit):
                while True:
                    replies.put(attempt(function, waiting.pop()))

        worker, collected = threading.Thread(target=work, daemon=True), []
        worker.start()
        try:
            collected = _collect(replies, len(questions), timeout)
        finally:
            if len(collected) < len(questions):
                waiting.clear()
                # A thread cannot be killed, but this ends one that loops in Python.
                thread, error = ctypes.c_ulong(worker.ident or 0), ctypes.py_object(SystemExit)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, error)
        return collected

    return ask


class BotProcess:
    """A function named by its file or module, run in a process of its own that can be killed."""

    def __init__(self, source: str, name: str, timeout: float) -> None:
        command = [sys.executable, "-uP", bot_process.__file__, source, name, json.dumps(sys.path)]
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self._process, self._timeout, self._replies = process, timeout, SimpleQueue[Reply]()
        self._stop = weakref.finalize(self, _end, process)
        threading.Thread(target=_listen, args=(process.stdout, self._replies), daemon=True).start()
        patience = _MOVES_PER_IMPORT * timeout
        loaded, why = (self._take(1, patience) or [(False, f"it timed out after {patience:g} s")])[
            0
        ]
        if not loaded:
            self._stop()
            raise InputError(f"Cannot load {source}:{name}: {why}")

    def __call__(self, questions: list[Position]) -> list[Reply]:
        line = json.dumps([(q.board, q.turn, q.token, q.legal_moves) for q in questions])
        with suppress(OSError, ValueError):
            print(line, file=self._process.stdin, flush=True)
        return self._take(len(questions), self._timeout)

    def _take(self, count: int, timeout: float) -> list[Reply]:
        taken: list[Reply] = []
        try:
            while len(taken) < count and ENDED not in taken[-1:]:
                taken.append(self._replies.get(timeout=timeout))
        except Empty:
            pass
        finally:
            if len(taken) < count:
                self._stop()
        return taken


ENDED: Reply = (False, "its process ended without an answer.")


def _listen(lines: Iterable[str], replies: SimpleQueue[Reply]) -> None:
    with suppress(ValueError):
        for line in lines:
            returned, answer = json.loads(line)
            replies.put((returned, answer))
    replies.put(ENDED)


def _end(process: subprocess.Popen[str]) -> None:
    process.kill()
    process.wait()
    with suppress(OSError):
        if process.stdin:
            process.stdin.close()
