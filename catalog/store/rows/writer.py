"""Writing the row store, a layer at a time."""

from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass, fields
from fractions import Fraction

import numpy as np
from sqlalchemy import Connection, Table, insert

from catalog.notation.printing import print_boards
from catalog.rules.game import Game
from catalog.rules.positions import WINNERS, Array, spans
from catalog.solve.layered.backward import SolvedLayer, solve_layers
from catalog.solve.layered.census import take_census
from catalog.solve.tallies import Tally, multiplicities, tally_layer
from catalog.store import lifecycle, schema
from catalog.store.rows.reader import move_codes
from catalog.store.sizing import MAX_ROW_POSITIONS
from catalog.support.background import ahead
from catalog.support.progress import Progress

_POSITIONS_PER_STEP = 20_000
_VALUES_PER_STATEMENT = 12_000
_ROWS_PER_COMMIT = 1_500_000
_CENSUS_SHARE = 0.1

Insert = tuple[str, list[tuple[object, ...]]]


@dataclass(frozen=True)
class _Step:
    """Statements ready to run, and how many positions of which ply they complete."""

    inserts: list[Insert]
    ply: int
    positions: int = 0
    rows: int = 0


def build_rows(connection: Connection, game: Game, expected: float, progress: Progress) -> int:
    """Write a variant of about `expected` positions under a hidden id, and return the id."""
    census = take_census(
        game,
        2 * MAX_ROW_POSITIONS,
        lambda found: progress("Finding positions", _CENSUS_SHARE * min(found / expected, 1)),
    )
    build_id = lifecycle.begin_build(connection, game.rules, "rows")
    first_ids, first = {}, lifecycle.first_free_position(connection)
    for ply, keys in reversed(list(enumerate(census.layers))):
        lifecycle.record_layer(connection, build_id, ply, range(first, first + len(keys)))
        first_ids[ply], first = first, first + len(keys)
    for tally in census.games or ():
        counts = {"games": str(tally.games), "classes": str(tally.classes)}
        row = {"variant_id": build_id, "winner": tally.winner, "length": tally.length, **counts}
        connection.execute(insert(schema.games), row)

    effort = [2 + game.cells - ply for ply in range(len(census.layers))]
    total = sum(len(keys) * each for keys, each in zip(census.layers, effort, strict=True))
    done = uncommitted = 0
    for step in ahead(_steps(game, census.layers, build_id, first_ids)):
        share = _CENSUS_SHARE + (1 - _CENSUS_SHARE) * done / total
        progress(f"Solving and storing ply {step.ply}", share)
        for statement, arguments in step.inserts:
            connection.exec_driver_sql(statement, arguments)
        done += step.positions * effort[step.ply]
        uncommitted += step.rows
        if uncommitted >= _ROWS_PER_COMMIT:
            connection.commit()
            uncommitted = 0
    return build_id


def _steps(
    game: Game, layers: list[Array], build_id: int, first_ids: Mapping[int, int]
) -> Iterator[_Step]:
    for layer in solve_layers(game, layers):
        for span in spans(len(layer.keys), _POSITIONS_PER_STEP):
            yield _positions_step(game, build_id, layer, span, first_ids)
        tallies = np.array([*map(astuple, tally_layer(game, layer.ply, layer.keys, layer.values))])
        columns = {field.name: tallies[:, at] for at, field in enumerate(fields(Tally))}
        yield _Step(_inserts(schema.tallies, variant_id=build_id, **columns), layer.ply)


def _positions_step(
    game: Game, build_id: int, layer: SolvedLayer, span: slice, first_ids: Mapping[int, int]
) -> _Step:
    """Some of a layer's positions, with their values and edges."""
    positions, values = layer.positions[span], layer.values[span]
    first = first_ids[layer.ply]
    ids = np.arange(first + span.start, first + span.stop)
    boards, classes = multiplicities(game, positions)
    inserts = _inserts(
        schema.positions,
        id=ids,
        variant_id=build_id,
        board=np.array(print_boards(game.rules, positions), object),
        turn=positions.turn,
        ply=layer.ply,
        boards=boards,
        classes=classes,
    )
    columns = {"position_id": ids, "winner": values.winner, "plies": values.plies}
    if game.rules.chance:
        scores, which = np.unique(values.score, return_inverse=True)
        exact = [str(Fraction(score, game.denominator)) for score in scores.tolist()]
        columns["score"] = np.array(exact, object)[which]
        columns |= {f"odds_{name}": values.odds[:, code] for code, name in enumerate(WINNERS)}
    inserts += _inserts(schema.values, **columns)
    edges = slice(*np.searchsorted(layer.moves.parent, np.array([span.start, span.stop], np.int32)))
    moves = layer.moves[edges]
    inserts += _inserts(
        schema.edges,
        parent_id=moves.parent.astype(np.int64) + first,
        move=move_codes(game)[moves.action],
        child_id=layer.child[edges].astype(np.int64) + first_ids[layer.child_ply],
    )
    return _Step(inserts, layer.ply, len(ids), 2 * len(ids) + len(moves))


def _inserts(table: Table, **columns: Array | int) -> list[Insert]:
    """Statements of many rows each. A plain integer is the same in every row."""
    row = ",".join(str(c) if isinstance(c, int) else "?" for c in columns.values())
    grid = np.stack([column for column in columns.values() if not isinstance(column, int)], axis=1)
    inserts = []
    # Large statements first, then small ones, so that SQLite compiles only a few shapes.
    for rows in (_VALUES_PER_STATEMENT // grid.shape[1], 50, 1):
        whole = len(grid) // rows * rows
        groups, grid = grid[:whole].reshape(-1, rows * grid.shape[1]), grid[whole:]
        if whole:
            # OR FAIL spares SQLite a journal for each statement; an error rolls back everything.
            head = f"INSERT OR FAIL INTO {table.name} ({','.join(columns)}) VALUES "
            inserts.append((head + ",".join([f"({row})"] * rows), [*map(tuple, groups.tolist())]))
    return inserts
