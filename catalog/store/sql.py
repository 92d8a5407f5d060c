"""A user's own SQL, which may read and nothing else."""

import sqlite3
import time
from collections.abc import Iterator
from typing import Any

from catalog.errors import InputError, LimitError
from catalog.store.database import Database, open_engine

_MAX_VALUE_BYTES = 10_000_000
_MAX_QUERY_CHARACTERS = 100_000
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
        self._database, self._timeout, self._refused = database, timeout, False
        self._deadline = time.monotonic() + timeout
        self._rows = self._run(query)
        self.columns: tuple[str, ...] = next(self._rows)

    def __next__(self) -> tuple[Any, ...]:
        return next(self._rows)

    def _run(self, query: str) -> Iterator[tuple[Any, ...]]:
        with self._database.failures_named():
            connection = open_engine(self._database.path).raw_connection()
        try:
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
            connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
            connection.set_authorizer(self._authorise)
            connection.set_progress_handler(self._overdue, 1000)
            cursor = connection.execute(query)
            if not cursor.description:
                raise InputError("No query given. Try: SELECT * FROM variants")
            yield tuple(column[0] for column in cursor.description)
            for row in cursor:
                if self._overdue():
                    raise self._too_slow()
                yield row
        except (sqlite3.Error, ValueError) as error:
            raise self._explain(error) from None
        finally:
            connection.close()

    def _overdue(self) -> bool:
        return time.monotonic() > self._deadline

    def _authorise(self, action: int, subject: str | None, *_: object) -> int:
        # SQLite asks to update sqlite_master when it first sets up a table-valued function.
        allowed = (
            action in _READS
            or (action == sqlite3.SQLITE_PRAGMA and (subject or "").lower() in _SCHEMA_PRAGMAS)
            or (action == sqlite3.SQLITE_UPDATE and subject == "sqlite_master")
        )
        self._refused |= not allowed
        return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY

    def _too_slow(self) -> LimitError:
        return LimitError(
            f"The query ran for more than {self._timeout:g} s. Narrow it, or raise --timeout."
        )

    def _explain(self, error: Exception) -> BaseException:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_INTERRUPT:
            # sqlite3 swallows a Ctrl-C that lands in the progress handler, and just stops.
            return self._too_slow() if self._overdue() else KeyboardInterrupt()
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
