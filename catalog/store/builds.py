"""The life of a build: hidden while it is written, published by one update, swept when dead."""

from collections.abc import Iterable
from dataclasses import asdict

from sqlalchemy import Connection, delete, func, insert, select, update

from catalog.rules.variant import Rules
from catalog.solve.tallies import Tally
from catalog.store import schema
from catalog.store.schema import BUILDING, BUILT, DROPPED, variants

SOLVER_VERSION = 1
"""Raise this when a change to the solver makes unfinished builds useless."""

_IDS_PER_DELETE = {"rows": 50_000, "packed": 20_000}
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


def reserve_ids(
    connection: Connection, build_id: int, storage: str, sizes: dict[int, int]
) -> dict[int, int]:
    """Give each ply a run of ids that no other build owns, and return where each run starts."""
    table = schema.layers
    owned = select(func.max(table.c.first_id + table.c.size)).join(variants)
    first = connection.scalar(owned.where(variants.c.storage == storage)) or 1
    if storage == "packed":
        # Chunk rows do not name their variant, so no id may ever come back in another build.
        first = build_id << 32
    starts = {}
    for ply in sorted(sizes, reverse=True):
        row = {"variant_id": build_id, "ply": ply, "first_id": first, "size": sizes[ply]}
        connection.execute(insert(table), row)
        starts[ply], first = first, first + sizes[ply]
    return starts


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
    dead = select(variants.c.id, variants.c.storage).where(variants.c.state != BUILT, ~_RESUMABLE)
    for build_id, storage in connection.execute(dead).all():
        _delete_build(connection, build_id, storage)
    connection.commit()


def shrink(connection: Connection) -> None:
    """Give free pages back to the file system."""
    connection.commit()
    driver = connection.connection
    free = driver.execute("PRAGMA freelist_count").fetchone()[0]
    for _ in range(0, free, _PAGES_PER_VACUUM):
        driver.executescript(f"PRAGMA incremental_vacuum({_PAGES_PER_VACUUM})")


def _delete_build(connection: Connection, build_id: int, storage: str) -> None:
    keys = [schema.edges.c.parent_id, schema.values.c.position_id, schema.positions.c.id]
    table, step = schema.layers, _IDS_PER_DELETE[storage]
    runs = select(table.c.first_id, table.c.size).where(table.c.variant_id == build_id)
    for first, size in connection.execute(runs).all():
        for start in range(first, first + size, step):
            last = min(start + step, first + size) - 1
            for key in keys if storage == "rows" else [schema.chunks.c.id]:
                connection.execute(delete(key.table).where(key.between(start, last)))
            connection.commit()
    for small in (schema.tallies, schema.games, schema.layers):
        connection.execute(delete(small).where(small.c.variant_id == build_id))
    connection.execute(delete(variants).where(variants.c.id == build_id))
