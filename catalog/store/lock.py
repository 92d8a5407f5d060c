"""The lock that makes writers take turns. The system releases it when its holder dies.

It is a file of its own: a lock on the catalogue would shut out readers, and closing any second
handle to the catalogue would drop SQLite's own locks.
"""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from catalog.support.errors import StorageError


@contextmanager
def writer_lock(catalogue: Path, patience: float, waiting: Callable[[], None]) -> Iterator[None]:
    path = catalogue.with_name(catalogue.name + "-lock")
    deadline = time.monotonic() + patience
    while (handle := _try_lock(path)) is None:
        if time.monotonic() > deadline:
            raise StorageError(
                f"{catalogue} is busy: another build is writing to it. Try again when that ends."
            )
        waiting()
        time.sleep(0.05)
    try:
        yield
    finally:
        with suppress(OSError):
            path.unlink()
        os.close(handle)


def _try_lock(path: Path) -> int | None:
    handle = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # The last holder may have removed this file while we opened it.
        if os.path.samestat(os.fstat(handle), path.stat()):
            return handle
    except (BlockingIOError, PermissionError, FileNotFoundError):
        pass
    os.close(handle)
    return None
