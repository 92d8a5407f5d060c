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

from catalog.analysis.players.bots import worker
from catalog.analysis.players.bots.worker import Question, Reply, attempt
from catalog.support.errors import InputError

Ask = Callable[[list[Question]], list[Reply]]
"""Gives a reply to each question. The list stops short at a call that timed out, or at ENDED."""

ENDED: Reply = (False, "its process ended without an answer.")

_TIMEOUTS_TO_LOAD = 6


def in_thread(function: Callable[[Question], Any], timeout: float) -> Ask:
    """For a function of the caller's own process. A hang inside C code cannot be cut short."""

    def ask(questions: list[Question]) -> list[Reply]:
        waiting, replies = questions[::-1], SimpleQueue[Reply]()

        def work() -> None:
            with suppress(IndexError, SystemExit):
                while True:
                    replies.put(attempt(function, waiting.pop()))

        def stop() -> None:
            waiting.clear()
            # A thread cannot be killed, but this ends one that loops in Python.
            ident, error = ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, error)

        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        return _collect(replies, len(questions), timeout, stop)

    return ask


class WorkerProcess:
    """A function named by its file or module, run in a process of its own that can be killed."""

    def __init__(self, source: str, name: str, timeout: float) -> None:
        command = [sys.executable, "-uP", worker.__file__, source, name, json.dumps(sys.path)]
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self._process = process
        self._timeout = timeout
        self._replies = SimpleQueue[Reply]()
        self._stop = weakref.finalize(self, _end, process)
        threading.Thread(target=_listen, args=(process.stdout, self._replies), daemon=True).start()

        patience = _TIMEOUTS_TO_LOAD * timeout
        replies = _collect(self._replies, 1, patience, self._stop)
        has_loaded, why = replies[0] if replies else (False, f"it timed out after {patience:g} s")
        if not has_loaded:
            self._stop()
            raise InputError(f"Cannot load {source}:{name}: {why}")

    def __call__(self, questions: list[Question]) -> list[Reply]:
        line = json.dumps([list(vars(question).values()) for question in questions])
        # If the process is gone, its listener says so.
        with suppress(OSError, ValueError):
            print(line, file=self._process.stdin, flush=True)
        return _collect(self._replies, len(questions), self._timeout, self._stop)


def _collect(
    replies: SimpleQueue[Reply], count: int, timeout: float, stop: Callable[[], object]
) -> list[Reply]:
    """Wait for each of `count` replies. If one does not come, `stop` whatever should give it."""
    collected: list[Reply] = []
    try:
        with suppress(Empty):
            while len(collected) < count and collected[-1:] != [ENDED]:
                collected.append(replies.get(timeout=timeout))
    finally:
        if len(collected) < count:
            stop()
    return collected


def _listen(lines: Iterable[str], replies: SimpleQueue[Reply]) -> None:
    with suppress(ValueError):
        for line in lines:
            has_returned, answer = json.loads(line)
            replies.put((has_returned, answer))
    replies.put(ENDED)


def _end(process: subprocess.Popen[str]) -> None:
    process.kill()
    process.wait()
    with suppress(OSError):
        if process.stdin:
            process.stdin.close()
