"""Writing the row store, a layer at a time."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import chain

import numpy as np
from sqlalchemy import Connection, Table, insert

from catalog.notation.printing import print_boards
from catalog.progress import Progress
from catalog.rules.game import Game
from catalog.rules.positions import WINNERS, Array, spans
from catalog.solve.backward import SolvedLayer, solve_layers
from catalog.solve.census import take_census
from catalog.solve.tallies import multiplicities, tally_layer
from catalog.store import builds, schema
from catalog.store.sizing import MAX_ROW_POSITIONS

_POSITIONS_PER_STEP = 20_000
_ROWS_PER_STATEMENT = 400
_ROWS_PER_COMMIT = 1_500_000
_CENSUS_SHARE = 0.1


def move_codes(game: Game) -> Array:
    """Each action as the edges table writes it."""
    codes: Array = 128 * (game.source + 1) + 2 * (game.cell + 1) + game.token
    return codes


def build_rows(connection: Connection, game: Game, expected: float, progress: Progress) -> int:
    """Write a variant of about `expected` positions under a hidden id, and return the id."""
    census = take_census(
        game,
        2 * MAX_ROW_POSITIONS,
        lambda found: progress("Finding positions", _CENSUS_SHARE * min(found / expected, 1)),
    )
    sizes = {ply: len(keys) for ply, keys in enumerate(census.layers)}
    build_id = builds.begin_build(connection, game.rules, "rows")
    first_ids = builds.reserve_ids(connection, build_id, "rows", sizes)
    for tally in census.games or ():
        counts = {"games": str(tally.games), "classes": str(tally.classes)}
        row = {"variant_id": build_id, "winner": tally.winner, "length": tally.length, **counts}
        connection.execute(insert(schema.games), row)

    effort = {ply: 2 + game.cells - ply for ply in sizes}
    total, done, pending = sum(sizes[ply] * effort[ply] for ply in sizes), 0, 0
    for layer in solve_layers(game, census.layers):
        for span in spans(len(layer.keys), _POSITIONS_PER_STEP):
            share = _CENSUS_SHARE + (1 - _CENSUS_SHARE) * done / total
            progress(f"Solving and storing ply {layer.ply}", share)
            pending += _write_positions(connection, game, build_id, layer, span, first_ids)
            done += (span.stop - span.start) * effort[layer.ply]
            if pending >= _ROWS_PER_COMMIT:
                connection.commit()
                pending = 0
        tallies = tally_layer(game, layer.ply, layer.keys, layer.values)
        builds.write_tallies(connection, build_id, tallies)
    return build_id


def _write_positions(
    connection: Connection,
    game: Game,
    build_id: int,
    layer: SolvedLayer,
    span: slice,
    first_ids: Mapping[int, int],
) -> int:
    """Write some of a layer's positions with their values and edges, and count the rows."""
    positions, values = layer.positions[span], layer.values[span]
    first = first_ids[layer.ply]
    ids = np.arange(first + span.start, first + span.stop)
    boards, classes = multiplicities(game, positions)
    _insert(
        connection,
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
    _insert(connection, schema.values, **columns)
    edges = slice(*np.searchsorted(layer.moves.parent, np.array([span.start, span.stop], np.int32)))
    moves = layer.moves[edges]
    _insert(
        connection,
        schema.edges,
        parent_id=moves.parent.astype(np.int64) + first,
        move=move_codes(game)[moves.action],
        child_id=layer.child[edges].astype(np.int64) + first_ids[layer.child_ply],
    )
    return 2 * len(ids) + len(moves)


def _insert(connection: Connection, table: Table, **columns: Array | int) -> None:
    """Insert many rows to a statement. A plain integer is the same in every row."""
    row = ",".join(str(c) if isinstance(c, int) else "?" for c in columns.values())
    lists = [column.tolist() for column in columns.values() if not isinstance(column, int)]
    flat = tuple(chain.from_iterable(zip(*lists, strict=True)))
    step = _ROWS_PER_STATEMENT * len(lists)
    groups = [flat[start : start + step] for start in range(0, len(flat), step)]
    for batch in filter(None, (groups[:-1], groups[-1:])):
        rows = ",".join([f"({row})"] * (len(batch[0]) // len(lists)))
        # OR FAIL spares SQLite a journal for each statement; an error rolls back everything.
        statement = f"INSERT OR FAIL INTO {table.name} ({','.join(columns)}) VALUES {rows}"
        connection.exec_driver_sql(statement, batch)
