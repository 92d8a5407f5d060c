"""Connections that read the file. They use `sqlite3` alone, which keeps a lookup quick to start."""

import os
import sqlite3
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

BUSY_SECONDS = 30

_SECONDS_BETWEEN_TRIES = 0.01

Result = TypeVar("Result")

lenient_text = partial(str, encoding="utf-8", errors="replace")
"""Damaged text should spoil its own row, not the whole query."""


def error_code(error: BaseException | None) -> int:
    """SQLite's primary result code, from its own error or from SQLAlchemy's wrapper."""
    return getattr(getattr(error, "orig", error), "sqlite_errorcode", 0) & 0xFF


def patiently(
    action: Callable[[], Result],
    seconds: float = BUSY_SECONDS,
    rest: float = _SECONDS_BETWEEN_TRIES,
) -> Result:
    """Try again for as long as the file is busy, up to `seconds`.

    SQLite can wait by itself, but is then deaf to Ctrl-C.
    """
    deadline = time.monotonic() + seconds
    while True:
        try:
            return action()
        except Exception as error:
            if error_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() >= deadline:
                raise
        time.sleep(rest)


def side_file(path: Path, kind: str) -> Path:
    """A file that stands beside the catalogue for a while, such as its journal or its lock."""
    return Path(f"{path}-{kind}")


def file_uri(path: Path, mode: str) -> str:
    return f"file:{quote(os.fsencode(path))}?mode={mode}"


def reading_uri(path: Path) -> str:
    # Readers ask for rw so that they can roll back the journal of a killed build. SQLite falls
    # back to ro by itself. With a write-ahead log, rw would change the file on closing.
    return file_uri(path, "ro" if side_file(path, "wal").exists() else "rw")


def open_reader(path: Path) -> sqlite3.Connection:
    """A connection that cannot write, and fails at once if the file is busy."""
    connection = sqlite3.connect(
        reading_uri(path), uri=True, timeout=0, isolation_level=None, check_same_thread=False
    )
    connection.text_factory = lenient_text
    connection.execute("PRAGMA query_only = ON")
    return connection
