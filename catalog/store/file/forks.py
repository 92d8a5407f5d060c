"""Locks that make it safe to fork a process in which other threads use a catalogue.

A child has only the thread that forked. A lock that another thread held then, ours or one inside
SQLite, would stay held in the child for ever. So a fork first waits until it can take each one.
"""

import os
import sys
import threading
import time
from functools import cached_property
from weakref import WeakSet

_LONGEST_WAIT_SECONDS = 60

_locks: "WeakSet[ForkSafeLock]" = WeakSet()
_listing = threading.RLock()
_this_fork = threading.local()


class ForkSafeLock:
    """A reentrant lock that is free in a forked child.

    A thread may take an inner lock while it holds an `outer` one, and never the other way round.
    """

    def __init__(self, outer: bool = False) -> None:
        self.outer = outer
        self.lock = threading.RLock()
        with _listing:
            _locks.add(self)

    def __enter__(self) -> None:
        self.lock.acquire()

    def __exit__(self, *_: object) -> None:
        self.lock.release()


def _take_locks() -> None:
    _this_fork.taken = []
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    with _listing:
        outer_first = sorted(_locks, key=lambda each: not each.outer)
    for each in outer_first:
        if each.lock.acquire(timeout=max(deadline - time.monotonic(), 1)):
            _this_fork.taken.append(each)


def _release_locks() -> None:
    while _this_fork.taken:
        _this_fork.taken.pop().lock.release()


def _free_locks_in_child() -> None:
    global _listing
    _listing = threading.RLock()
    for each in set(_locks) - set(_this_fork.taken):
        each.lock = threading.RLock()
    _release_locks()
    if sys.version_info < (3, 12):
        _free_cached_properties()


def _free_cached_properties() -> None:
    """Before Python 3.12, each `cached_property` holds a lock of its own while it computes."""
    modules = [module for name, module in sys.modules.items() if name.startswith("catalog.")]
    classes = {item for m in modules for item in vars(m).values() if isinstance(item, type)}
    for owner in classes:
        for attribute in vars(owner).values():
            if isinstance(attribute, cached_property):
                vars(attribute)["lock"] = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_take_locks, after_in_parent=_release_locks, after_in_child=_free_locks_in_child
    )
