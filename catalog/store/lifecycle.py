"""The life of a build: hidden while it is written, published by one update, swept when dead."""

from collections.abc import Iterable
from dataclasses import asdict

from sqlalchemy import Connection, delete, func, insert, select, update

from catalog.rules.variant import Rules
from catalog.solve.tallies import Tally
from catalog.store import schema
from catalog.store.connection import patiently
from catalog.store.packed.chunks import chunk_ids
from catalog.store.schema import BUILDING, BUILT, DROPPED, variants

SOLVER_VERSION = 1
"""Raise this when a change to the solver makes unfinished builds useless."""

_POSITIONS_PER_DELETE = 50_000
_CHUNKS_PER_DELETE = 5000
_PAGES_PER_VACUUM = 20_000
_RESUMABLE = (
    (variants.c.state == BUILDING)
    & (variants.c.storage == "packed")
    & (variants.c.solver == SOLVER_VERSION)
)


def begin_build(connection: Connection, rules: Rules, storage: str) -> int:
    row = insert(variants).values(
        name=rules.name,
        options=rules.to_json(),
        sentence=rules.sentence,
        storage=storage,
        state=BUILDING,
        stem=rules.stem,
        solver=SOLVER_VERSION,
    )
    build_id: int = connection.execute(row.returning(variants.c.id)).scalar_one()
    return build_id


def unfinished_build(connection: Connection, rules: Rules) -> int | None:
    """A packed build of these rules that can be resumed."""
    same = (variants.c.name == rules.name) & (variants.c.options == rules.to_json())
    build_id: int | None = connection.scalar(select(variants.c.id).where(_RESUMABLE & same))
    return build_id


def first_free_position(connection: Connection) -> int:
    """The lowest position id above all that are stored or reserved."""
    table = schema.layers
    owned = select(func.max(table.c.first_id + table.c.size)).join(variants)
    return connection.scalar(owned.where(variants.c.storage == "rows")) or 1


def record_layer(connection: Connection, build_id: int, ply: int, ids: range) -> None:
    row = {"variant_id": build_id, "ply": ply, "first_id": ids.start, "size": len(ids)}
    connection.execute(insert(schema.layers), row)


def write_tallies(connection: Connection, build_id: int, tallies: Iterable[Tally]) -> None:
    if rows := [{"variant_id": build_id, **asdict(tally)} for tally in tallies]:
        connection.execute(insert(schema.tallies), rows)


def publish(connection: Connection, build_id: int, name: str) -> None:
    """Make the build the variant of this name, in the same commit that retires any other."""
    others = (variants.c.name == name) & (variants.c.id != build_id)
    connection.execute(update(variants).where(others).values(state=DROPPED))
    connection.execute(update(variants).where(variants.c.id == build_id).values(state=BUILT))
    connection.commit()


def retire(connection: Connection, names: list[str]) -> None:
    connection.execute(update(variants).where(variants.c.name.in_(names)).values(state=DROPPED))
    connection.commit()


def sweep(connection: Connection) -> None:
    """Delete dropped and dead builds in short steps. Call it only while holding the writer lock."""
    # Any write clears away the empty journal that a killed writer can leave.
    connection.exec_driver_sql("PRAGMA user_version = 0")
    dead = select(variants.c.id).where(variants.c.state != BUILT, ~_RESUMABLE)
    for build_id in connection.scalars(dead).all():
        discard(connection, build_id)
    connection.commit()


def shrink(connection: Connection) -> None:
    """Give free pages back to the file system."""
    connection.commit()
    driver = connection.connection
    free = patiently(lambda: driver.execute("PRAGMA freelist_count").fetchone()[0])
    for _ in range(0, free, _PAGES_PER_VACUUM):
        patiently(lambda: driver.executescript(f"PRAGMA incremental_vacuum({_PAGES_PER_VACUUM})"))


def discard(connection: Connection, build_id: int) -> None:
    """Delete everything that a build wrote, in the order in which it wrote it.

    To shrink the file, SQLite searches the free pages, newest first, for the file's last page.
    Any other order makes that quadratic: minutes for a gigabyte.
    """
    this = variants.c.id == build_id
    connection.execute(update(variants).where(this).values(state=DROPPED))
    packed = select(schema.layers.c.ply).join(variants).where(this, variants.c.storage == "packed")
    for ply in sorted(connection.scalars(packed), reverse=True):
        delete_chunks(connection, chunk_ids(build_id, ply))
    # A ply that was never finished has chunks but no layer.
    delete_chunks(connection, chunk_ids(build_id))
    keys = [schema.edges.c.parent_id, schema.values.c.position_id, schema.positions.c.id]
    runs = select(schema.layers.c.first_id, schema.layers.c.size).join(variants)
    for first, size in sorted(connection.execute(runs.where(this, variants.c.storage == "rows"))):
        for start in range(first, first + size, _POSITIONS_PER_DELETE):
            last = min(start + _POSITIONS_PER_DELETE, first + size) - 1
            for key in keys:
                connection.execute(delete(key.table).where(key.between(start, last)))
            connection.commit()
    for small in (schema.tallies, schema.games, schema.layers):
        connection.execute(delete(small).where(small.c.variant_id == build_id))
    connection.execute(delete(variants).where(this))


def delete_chunks(connection: Connection, ids: range) -> None:
    key = schema.chunks.c.id
    some = select(key).where(key >= ids.start, key < ids.stop).limit(_CHUNKS_PER_DELETE)
    while connection.execute(delete(schema.chunks).where(key.in_(some))).rowcount:
        connection.commit()
    connection.commit()
