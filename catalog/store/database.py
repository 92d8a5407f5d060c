"""The SQLite file: opening it, telling a catalogue from other files, and naming its failures."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Executable
from sqlalchemy.exc import DBAPIError

from catalog.store.connection import BUSY_SECONDS, error_code, open_engine, patiently
from catalog.store.lock import writer_lock
from catalog.store.schema import APPLICATION_ID, REVISIONS
from catalog.support.errors import StorageError
from catalog.support.progress import Progress, silent

_SMALLEST_PAGE = 512


def default_path() -> Path:
    if given := os.environ.get("TTT_DB"):
        return Path(given)
    from platformdirs import user_data_path

    return user_data_path("tictactoe-catalog", appauthor=False) / "catalog.db"


class Database:
    """One catalogue file. It may be shared between threads, and is not opened until it is used."""

    def __init__(self, path: Path, read_only: bool, busy_seconds: float = BUSY_SECONDS) -> None:
        self.path = Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111
        self.read_only = read_only
        self._busy_seconds = busy_seconds
        self.stamp: tuple[int, int] | None = None
        """Identifies the file as it was when it was last found to be a catalogue."""
        self._reader: tuple[int, Connection] | None = None
        # One reader at a time: overlapping reads in one process would starve another's commit.
        self._reading = threading.RLock()

    def close(self) -> None:
        with self._reading:
            if self._reader:
                self._reader[1].close()
            self._reader = self.stamp = None

    def damaged(self, what: str) -> StorageError:
        return StorageError(
            f"{self.path} is damaged: {what}.\nRestore it from a copy, or build it again."
        )

    def rows(self, query: str | Executable, arguments: Sequence[Any] = ()) -> Sequence[Any]:
        """All rows of one query. Text goes straight to the driver, for the paths of a lookup."""
        with self._reading, self.failures_named():
            return patiently(lambda: self._fetch(query, arguments), self._busy_seconds)

    def _fetch(self, query: str | Executable, arguments: Sequence[Any]) -> Sequence[Any]:
        if not self._reader or self._reader[0] != os.getpid():
            self._reader = os.getpid(), open_engine(self.path).connect()
        if isinstance(query, str):
            found: list[Any] = self._reader[1].connection.execute(query, arguments).fetchall()
            return found
        return self._reader[1].execute(query).all()

    def exists(self) -> bool:
        """Whether there is a catalogue here. Brings an older one up to date.

        A file that has changed is opened and checked again, as it may be another file altogether.
        """
        try:
            status = self.path.stat()
            stamp = status.st_ino, status.st_mtime_ns
        except OSError:
            stamp = None
        if stamp is None or stamp != self.stamp:
            self.close()
            revision = self._revision()
            if revision is None:
                return False
            if revision != REVISIONS[-1]:
                with self.writing(BUSY_SECONDS):
                    pass
            self.stamp = stamp
        return True

    def has_leftovers(self) -> bool:
        """Whether a writer's side files are here: it is at work, or was killed."""
        return any(Path(f"{self.path}-{side}").exists() for side in ("journal", "lock"))

    @contextmanager
    def writing(self, patience: float, progress: Progress = silent) -> Iterator[Connection]:
        """Wait for this writer's turn, and connect to a catalogue of the current format."""
        if self.read_only:
            raise StorageError(f"{self.path} was opened read-only. Open it without read_only.")
        self.close()
        self._revision()
        with self.failures_named():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with (
                writer_lock(self.path, patience, lambda: progress("Waiting for another build", 0)),
                open_engine(self.path, write=True).connect() as connection,
            ):
                if self._revision() != REVISIONS[-1]:
                    _migrate(connection)
                yield connection

    @contextmanager
    def failures_named(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            raise self.explain(error.orig) from error
        except sqlite3.Error as error:
            raise self.explain(error) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            raise StorageError(
                f"Cannot use {self.path}: {error.strerror}.\nChoose another place with --db."
            ) from error

    def explain(self, error: BaseException | None) -> StorageError:
        code = error_code(error)
        if code == sqlite3.SQLITE_NOTADB:
            return self._foreign()
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            return StorageError(f"{self.path} is busy: another program holds it. Try again later.")
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            return StorageError(
                f"Cannot use {self.path}: the disk is full or failing ({error}).\n"
                "Built variants are unchanged. Free some space, or choose another disk with --db."
            )
        if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
            return StorageError(
                f"Cannot use {self.path}: {error}.\nChoose another place with --db."
            )
        return self.damaged(str(error))

    def _foreign(self) -> StorageError:
        return StorageError(f"{self.path} is not a catalogue.\nName another file with --db.")

    def _revision(self) -> str | None:
        """The file's format, or None if it is missing or empty. Refuses what is neither."""
        with self.failures_named():
            try:
                size = self.path.stat().st_size
            except FileNotFoundError:
                return None
            if not self.path.is_file() or 0 < size < _SMALLEST_PAGE:
                raise self._foreign()
        ((application, page_size, tables),) = self.rows(
            "SELECT application_id, page_size, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_page_size"
        )
        if not application and not tables:
            return None
        if application != APPLICATION_ID:
            raise self._foreign()
        # SQLite notices missing pages by itself, but not a missing part of the last one.
        if self.path.stat().st_size % page_size and not Path(f"{self.path}-journal").exists():
            raise self.damaged("it is cut short")
        versions = self.rows("SELECT version_num FROM alembic_version")
        if len(versions) != 1:
            raise self.damaged("it has no format version")
        if versions[0][0] not in REVISIONS:
            raise StorageError(
                f"{self.path} comes from a newer release.\nUpgrade tictactoe-catalog to read it."
            )
        return str(versions[0][0])


def _migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "catalog.migrations:")
    with connection.begin():
        command.upgrade(config, "head")
