"""Writing the packed store, and resuming from the last ply that a stopped build finished."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sqlalchemy import Connection, func, insert, select

from catalog.rules.game import Game
from catalog.solve.packed.index import WON, plies_of
from catalog.solve.packed.sweep import Layer, PlySolver, Unit
from catalog.store import lifecycle, schema
from catalog.store.database import Database
from catalog.store.packed import chunks
from catalog.store.packed.reader import PackedTable
from catalog.store.sizing import cores, packed_efforts
from catalog.support.background import in_order
from catalog.support.errors import StorageError
from catalog.support.progress import Progress

_BYTES_PER_COMMIT = 16_000_000


def build_packed(connection: Connection, database: Database, game: Game, progress: Progress) -> int:
    """Write a variant under a hidden id, or go on with one that was begun, and return the id."""
    build_id, top, below = _resume(connection, database, game, progress)
    efforts, resumed = packed_efforts(game), "Resumed. " * (top <= game.cells)

    def report(ply: int, part: float) -> None:
        done = sum(efforts[ply + 1 :]) + part * efforts[ply]
        progress(f"{resumed}Solving and storing ply {ply}", done / sum(efforts))

    for ply in reversed(range(top)):
        report(ply, 0)
        solver = PlySolver(game, ply, cores())
        below = _write_ply(connection, build_id, solver, below, partial(report, ply))
    return build_id


def _write_ply(
    connection: Connection,
    build_id: int,
    solver: PlySolver,
    below: Layer | None,
    report: Callable[[float], None],
) -> Layer:
    def work(span: slice) -> tuple[Unit, list[tuple[int, bytes]]]:
        unit = solver.solve(span, below)
        return unit, [*chunks.pack_chunks(*unit.segments(solver.blocks), plies_of(unit.values))]

    def write(first_id: int, frames: list[bytes]) -> None:
        rows = [
            {"id": chunk_id, "checksum": chunks.checksum(chunk_id, frame), "data": frame}
            for chunk_id, frame in enumerate(frames, first_id)
        ]
        if rows:
            connection.execute(insert(schema.chunks), rows)

    ids, layer = chunks.chunk_ids(build_id, solver.ply), solver.empty_layer()
    by_value = np.zeros((2, WON + 1), np.int64)
    first_keys: list[int] = []
    uncommitted = 0
    for unit, packed in in_order(work, solver.units(), cores()):
        layer.add(unit)
        by_value += unit.tallies
        write(ids[1 + len(first_keys)], [frame for _, frame in packed])
        first_keys += [key for key, _ in packed]
        uncommitted += sum(len(frame) for _, frame in packed)
        if uncommitted > _BYTES_PER_COMMIT:
            connection.commit()
            uncommitted = 0
        report(unit.span.stop / len(solver.blocks))
    tallies = solver.tallies(by_value)
    write(ids[0], [chunks.pack_directory(first_keys, tallies)])
    lifecycle.write_tallies(connection, build_id, tallies)
    lifecycle.record_layer(connection, build_id, solver.ply, ids[: 1 + len(first_keys)])
    connection.commit()
    return layer


def _resume(
    connection: Connection, database: Database, game: Game, progress: Progress
) -> tuple[int, int, Layer | None]:
    """A build's id, the lowest ply that it has finished, and that ply's values."""
    build_id = lifecycle.unfinished_build(connection, game.rules)
    if build_id is not None:
        table = schema.layers
        top = connection.scalar(select(func.min(table.c.ply)).where(table.c.variant_id == build_id))
        if top is not None:
            unfinished = range(chunks.chunk_ids(build_id)[0], chunks.chunk_ids(build_id, top)[0])
            lifecycle.delete_chunks(connection, unfinished)
            progress(f"Resuming after ply {top}", 0)
            try:
                return build_id, top, _load_ply(PackedTable(database, build_id, game.rules), top)
            except StorageError:
                progress("The stopped build is damaged, so starting again", 0)
        lifecycle.discard(connection, build_id)
    return lifecycle.begin_build(connection, game.rules, "packed"), game.cells + 1, None


def _load_ply(stored: PackedTable, ply: int) -> Layer:
    for finished in range(ply + 1, stored.game.cells + 1):
        for chunk_id in stored.data_ids(finished):
            stored.frame(chunk_id)
    solver = PlySolver(stored.game, ply, cores())
    layer = solver.empty_layer()
    for unit in in_order(partial(solver.solve, below=None, solving=False), solver.units(), cores()):
        layer.add(unit)
    filled = 0
    for chunk in map(stored.chunk, stored.data_ids(ply)):
        values = stored.codes[chunk.all_plies()]
        layer.values[filled : filled + len(values)] = values
        filled += len(values)
    if filled != layer.size:
        raise stored.lost(f"ply {ply} has the wrong number of values")
    return layer
