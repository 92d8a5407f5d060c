"""A user's own SQL, which may read and nothing else."""

import sqlite3
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from catalog.store.connection import error_code, open_engine, patiently
from catalog.store.database import Database
from catalog.support.errors import InputError, LimitError

_MAX_VALUE_BYTES = 10_000_000
_MAX_QUERY_CHARACTERS = 100_000
_ROWS_AT_ONCE = 32
_READS = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
)
_SCHEMA_PRAGMAS = {"table_info", "table_xinfo", "table_list", "index_list", "index_info"}
_FILE_FAULTS = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_CANTOPEN,
)


class Rows(Iterator[tuple[Any, ...]]):
    """The rows of a query as tuples, fetched as they are asked for. `columns` names them."""

    def __init__(self, database: Database, query: str, timeout: float) -> None:
        if not 0 < timeout < float("inf"):
            raise InputError("--timeout is a number of seconds above 0.")
        if len(query) > _MAX_QUERY_CHARACTERS:
            raise LimitError(f"A query is at most {_MAX_QUERY_CHARACTERS:,} characters long.")
        self._database, self._timeout, self._refused = database, timeout, list[int]()
        self.notes = tuple(_packed_notes(database, query))
        self._deadline = time.monotonic() + timeout
        with database.failures_named():
            self._connection = open_engine(database.path).raw_connection()
        self._cursor, self._busy = self._connection.cursor(), threading.Lock()
        self._finish = weakref.finalize(self, _close, self._cursor, self._connection, self._busy)
        self._connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
        self._connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        self._connection.set_authorizer(partial(_authorise, self._refused))
        self._connection.set_progress_handler(partial(_overdue, self._deadline), 1000)
        self._guarded(lambda: patiently(lambda: self._cursor.execute(query)))
        if not self._cursor.description:
            raise InputError("No query given. Try: SELECT * FROM variants")
        self.columns: tuple[str, ...] = tuple(column[0] for column in self._cursor.description)
        # Unread rows hold a lock that keeps builds from committing, so the deadline ends it.
        timer = threading.Timer(min(timeout, threading.TIMEOUT_MAX), self._finish)
        timer.daemon = True
        timer.start()
        weakref.finalize(self, timer.cancel)
        self._fetched: deque[tuple[Any, ...]] = deque()
        self._exhausted = False
        self._fetch()

    def __next__(self) -> tuple[Any, ...]:
        if not self._fetched and not self._exhausted:
            self._fetch()
        if not self._fetched:
            raise StopIteration
        return self._fetched.popleft()

    def _fetch(self) -> None:
        self._fetched.extend(self._guarded(lambda: self._cursor.fetchmany(_ROWS_AT_ONCE)))
        self._exhausted = len(self._fetched) < _ROWS_AT_ONCE
        if self._exhausted:
            self._finish()

    def _guarded(self, action: Callable[[], Any]) -> Any:
        try:
            with self._busy:
                if _overdue(self._deadline):
                    raise self._too_slow()
                return action()
        except (sqlite3.Error, ValueError) as error:
            self._finish()
            raise self._explain(error) from None

    def _too_slow(self) -> LimitError:
        return LimitError(
            f"The query ran for more than {self._timeout:g} s. Narrow it, or raise --timeout."
        )

    def _explain(self, error: Exception) -> BaseException:
        code = error_code(error)
        if code == sqlite3.SQLITE_INTERRUPT:
            # sqlite3 swallows a Ctrl-C that lands in the progress handler, and just stops.
            return self._too_slow() if _overdue(self._deadline) else KeyboardInterrupt()
        if code in _FILE_FAULTS:
            return self._database.explain(error)
        if self._refused or code == sqlite3.SQLITE_READONLY or "modif" in str(error):
            return InputError(
                "sql is read-only: it cannot write, attach or set pragmas. Use SELECT."
            )
        return InputError(
            f"SQL error: {str(error)[:200].rstrip('.')}.\n"
            "The views are variants, positions, edges and tallies."
        )


def _packed_notes(database: Database, query: str) -> Iterator[str]:
    if "positions" in query.lower() or "edges" in query.lower():
        for (name,) in database.rows("SELECT variant FROM variants WHERE storage = 'packed'"):
            if f"'{name}'" in query:
                yield f"{name} is packed, so it has no rows here. Use tallies, lookup or export."


def _overdue(deadline: float) -> bool:
    return time.monotonic() > deadline


def _authorise(refused: list[int], action: int, subject: str | None, *_: object) -> int:
    # SQLite asks to update sqlite_master when it first sets up a table-valued function.
    if (
        action in _READS
        or (action == sqlite3.SQLITE_PRAGMA and (subject or "").lower() in _SCHEMA_PRAGMAS)
        or (action == sqlite3.SQLITE_UPDATE and subject == "sqlite_master")
    ):
        return sqlite3.SQLITE_OK
    refused.append(action)
    return sqlite3.SQLITE_DENY


def _close(cursor: Any, connection: Any, busy: threading.Lock) -> None:
    with busy:
        cursor.close()
        connection.close()
