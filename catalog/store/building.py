"""Building and dropping variants: size them, take the writer's turn, write, publish, sweep."""

from contextlib import suppress
from functools import partial

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from catalog.rules.game import game_of
from catalog.rules.variant import Rules
from catalog.store import lifecycle
from catalog.store.database import Database
from catalog.store.rows.writer import build_rows
from catalog.store.schema import BUILT
from catalog.store.sizing import STORAGES, Plan, check_room, plan_build
from catalog.store.tablebases import Tablebases, is_resumable
from catalog.support.errors import InputError, LimitError, StorageError, one_of, require_extra
from catalog.support.progress import Progress, silent

# Seconds to wait for another writer.
LONG_PATIENCE, SHORT_PATIENCE = 120, 20


def build(
    tablebases: Tablebases,
    variants: list[Rules],
    storage: str | None = None,
    force: bool = False,
    progress: Progress = silent,
    patience: float = LONG_PATIENCE,
) -> None:
    """Build those that are missing. All are sized before the first is started."""
    storage, database = storage and one_of("storage", storage, STORAGES), tablebases.database

    def wanted(rules: Rules) -> bool:
        solved = None if force else tablebases.find(rules)
        return not solved or storage not in (None, solved.storage)

    plans = {rules: plan_build(game_of(rules), storage) for rules in variants if wanted(rules)}
    if not plans:
        _tidy(tablebases)
        return
    # What an unfinished build takes up will be swept or resumed, and is at most the whole file.
    unfinished = any(state != BUILT for _, state, _ in tablebases.states())
    for rules, plan in plans.items():
        check_room(rules, plan, database.path, database.path.stat().st_size if unfinished else 0)
        if plan.storage == "packed":
            require_extra("big", f"Building {rules.name}", "numba")
    total, done = sum(plan.seconds for plan in plans.values()), 0.0

    def report(rules: Rules, stage: str, part: float) -> None:
        progress(f"{rules.name}: {stage}", (done + part * plans[rules].seconds) / total)

    with database.writing(patience, progress) as connection:
        lifecycle.sweep(connection)
        for rules, plan in plans.items():
            # Another writer may have built it while this one waited.
            if wanted(rules):
                _build_one(connection, database, rules, plan, partial(report, rules))
            done += plan.seconds
        lifecycle.shrink(connection)


def drop(tablebases: Tablebases, variants: list[Rules]) -> list[str]:
    """Remove variants, or what stopped builds of them left, and give the space back."""
    if not variants:
        raise InputError("Name the variant to drop, as in: ttt drop 4x4")
    stored = {name for name, _, _ in tablebases.states()}
    for rules in variants:
        if rules.name not in stored:
            raise tablebases.not_built(rules, "Nothing was dropped.")
    names = list(dict.fromkeys(rules.name for rules in variants))
    with tablebases.database.writing(SHORT_PATIENCE) as connection:
        lifecycle.retire(connection, names)
        _clear_out(connection)
    return names


def _build_one(
    connection: Connection, database: Database, rules: Rules, plan: Plan, progress: Progress
) -> None:
    try:
        if plan.storage == "packed":
            from catalog.store.packed.writer import build_packed

            build_id = build_packed(connection, database, game_of(rules), progress)
        else:
            build_id = build_rows(connection, game_of(rules), plan.positions, progress)
        lifecycle.publish(connection, build_id, rules.name)
    except MemoryError:
        raise LimitError(f"{rules.name} ran out of memory. Built variants are unchanged.") from None
    except DBAPIError:
        # Most likely the disk is full, so do not leave the dead rows to the next build.
        with suppress(Exception):
            connection.rollback()
            _clear_out(connection)
        raise
    lifecycle.sweep(connection)


def _tidy(tablebases: Tablebases) -> None:
    """Sweep up after a dead build, if there was one and nobody is writing."""
    dead = (
        state != BUILT and not is_resumable(state, store) for _, state, store in tablebases.states()
    )
    if any(dead) or tablebases.database.has_leftovers():
        with suppress(StorageError), tablebases.database.writing(patience=0) as connection:
            _clear_out(connection)


def _clear_out(connection: Connection) -> None:
    lifecycle.sweep(connection)
    lifecycle.shrink(connection)
