"""Running a user's code: it may print, raise, exit or never return."""

import ctypes
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from typing import Any


class Raised:
    """Stands for the result of a call that raised."""

    def __init__(self, error: BaseException) -> None:
        self.message = f"{type(error).__name__}: {' '.join(str(error).split())[:200]}".rstrip(": ")


def call_each(
    function: Callable[[Any], Any], arguments: Sequence[Any], timeout: float
) -> list[Any]:
    """The result for each argument. The list stops short at a call that outlasts `timeout`."""
    results: list[Any] = []
    abandoned = threading.Event()

    def work() -> None:
        for argument in arguments:
            try:
                results.append(function(argument))
            except BaseException as error:
                results.append(Raised(error))
            if abandoned.is_set():
                return

    worker = threading.Thread(target=work, daemon=True)
    # Whatever the code prints must not end up among the results on stdout.
    with redirect_stdout(sys.stderr):
        worker.start()
        answered, since = 0, time.monotonic()
        try:
            while worker.is_alive():
                worker.join(min(timeout / 4, 0.1))
                if len(results) > answered:
                    answered, since = len(results), time.monotonic()
                elif time.monotonic() - since > timeout:
                    return results[:answered]
        finally:
            if worker.is_alive():
                abandoned.set()
                # A thread cannot be killed, but this ends one that loops in Python.
                thread, error = ctypes.c_ulong(worker.ident or 0), ctypes.py_object(SystemExit)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, error)
    return results
