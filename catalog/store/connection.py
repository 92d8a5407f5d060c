"""Connections to the file, set up so that readers and one writer can share it."""

import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from sqlalchemy import Connection, Engine, NullPool, create_engine, event

BUSY_SECONDS = 30

# SQLite's own waiting is deaf to Ctrl-C, so it waits only this long at a time.
_SECONDS_PER_TRY = 0.25

Result = TypeVar("Result")


def error_code(error: BaseException | None) -> int:
    """SQLite's primary result code, from its own error or from SQLAlchemy's wrapper."""
    return getattr(getattr(error, "orig", error), "sqlite_errorcode", 0) & 0xFF


def patiently(
    action: Callable[[], Result], seconds: float = BUSY_SECONDS, rest: float = 0
) -> Result:
    """Try again for as long as the file is busy, up to `seconds`."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return action()
        except Exception as error:
            if error_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
        time.sleep(rest)


class _Writer(sqlite3.Connection):
    def commit(self) -> None:
        patiently(super().commit)

    def close(self) -> None:
        # While a traceback holds a cursor, closing alone would keep the locks and the journal.
        with suppress(sqlite3.Error):
            self.rollback()
        super().close()


def open_engine(path: Path, write: bool = False) -> Engine:
    """An engine that writes in real transactions, or one that cannot write."""

    def connect() -> sqlite3.Connection:
        # Readers ask for rw so that they can roll back the journal of a killed build. SQLite falls
        # back to ro by itself. With a write-ahead log, rw would change the file on closing.
        mode = "rwc" if write else "ro" if Path(f"{path}-wal").exists() else "rw"
        connection = sqlite3.connect(
            f"file:{quote(os.fsencode(path))}?mode={mode}",
            uri=True,
            timeout=_SECONDS_PER_TRY,
            isolation_level=None,
            check_same_thread=False,
            factory=_Writer if write else sqlite3.Connection,
        )
        if write:
            patiently(lambda: _prepare_to_write(connection))
        else:
            connection.execute("PRAGMA query_only = ON")
        return connection

    engine = create_engine("sqlite://", creator=connect, poolclass=NullPool)
    if write:
        event.listen(engine, "begin", _begin)
    return engine


def _prepare_to_write(connection: sqlite3.Connection) -> None:
    if not connection.execute("PRAGMA page_count").fetchone()[0]:
        connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
    # Spilling the cache would lock readers out until the commit.
    connection.executescript(
        "PRAGMA cache_spill = OFF; PRAGMA cache_size = -200000; PRAGMA secure_delete = OFF"
    )


def _begin(link: Connection) -> None:
    # A commit that waits for a slow reader shuts out all new ones. Waiting here does not.
    driver = link.connection
    patiently(lambda: driver.executescript("BEGIN EXCLUSIVE; ROLLBACK"), rest=1)
    patiently(lambda: driver.execute("BEGIN IMMEDIATE"))
