"""SQLite's failures, put into words that name the cause and the remedy."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from catalog.store.file.connection import error_code
from catalog.store.file.format import OLDEST_SQLITE
from catalog.support.errors import BusyError, StorageError


class DamageError(StorageError):
    """The file does not hold what was written to it. `what` says how that showed."""

    what = ""


class DiskFullError(StorageError):
    """The disk refused a write."""


def damaged_file(path: Path, what: str) -> DamageError:
    error = DamageError(
        f"{path} is damaged: {what}.\nRestore it from a copy, or delete it and build again."
    )
    error.what = what
    return error


def not_a_catalogue(path: Path) -> StorageError:
    return StorageError(f"{path} is not a catalogue.\nName another file with --db.")


def require_recent_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        found = ".".join(map(str, sqlite3.sqlite_version_info))
        needed = ".".join(map(str, OLDEST_SQLITE))
        raise StorageError(
            f"This Python has SQLite {found}, and a catalogue needs {needed} or later.\n"
            "Upgrade the system's SQLite, or use a Python that brings its own."
        )


@contextmanager
def failures_named(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong with the file into a StorageError."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise StorageError(
            f"Cannot use {path}: {error.strerror}.\nChoose another place with --db."
        ) from error
    except UnicodeDecodeError as error:
        # sqlite3 raises this when SQLite's own message quotes a damaged part of the schema.
        raise damaged_file(path, "its schema is unreadable") from error
    except Exception as error:
        cause = getattr(error, "orig", error)
        if not isinstance(cause, sqlite3.Error):
            raise
        raise explain(path, error_code(cause), str(cause)) from error


def explain(path: Path, code: int, message: str) -> StorageError:
    """The error for one of SQLite's result codes."""
    if code == sqlite3.SQLITE_NOTADB:
        return not_a_catalogue(path)
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        return BusyError(f"{path} is busy: another program holds it. Try again later.")
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        return DiskFullError(
            f"Cannot use {path}: the disk is full or failing ({message}).\n"
            "Built variants are unchanged. Free some space, or choose another disk with --db."
        )
    if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
        return StorageError(f"Cannot use {path}: {message}.\nChoose another place with --db.")
    return damaged_file(path, " ".join(message.split())[:200])
