"""The lock that makes writers take turns. The system releases it when its holder dies.

It is a file of its own: a lock on the catalogue would shut out readers, and closing any second
handle to the catalogue would drop SQLite's own locks.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from catalog.store.file.connection import side_file
from catalog.support.errors import BusyError


@contextmanager
def writer_lock(catalogue: Path, patience: float, waiting: Callable[[], None]) -> Iterator[None]:
    """Hold the lock, waiting up to `patience` seconds for it. `waiting` is called before a wait."""
    path = side_file(catalogue, "lock")
    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        waiting()
        try:
            lock.acquire(timeout=patience)
        except Timeout:
            raise BusyError(
                f"{catalogue} is busy: another build is writing to it. Try again when that ends."
            ) from None
    try:
        yield
    finally:
        # The file goes while it is still held. A waiter that had opened it notices, and retries.
        with suppress(OSError):
            path.unlink()
        lock.release()
