"""Checks of what the stores hold besides values: the file, the edges, the chunks, the tallies."""

from collections.abc import Iterator

import numpy as np

from catalog.notation.printing import print_boards
from catalog.rules.positions import Array, Positions, spans
from catalog.solve.layered.census import take_census
from catalog.solve.tallies import multiplicities, tally_layer
from catalog.store.database import Database
from catalog.store.packed import chunks
from catalog.store.packed.reader import PackedTable
from catalog.store.rows.reader import RowTable, move_codes
from catalog.store.schema import VIEWS
from catalog.store.sizing import MAX_ROW_POSITIONS
from catalog.support.errors import StorageError

_POSITIONS_AT_ONCE = 20_000


def file_problems(database: Database, thorough: bool) -> list[str]:
    """What SQLite finds wrong. The thorough check also compares indexes with their tables."""
    try:
        found = database.rows(f"PRAGMA {'integrity' if thorough else 'quick'}_check(5)")
        for view in VIEWS:
            database.rows(f"SELECT * FROM {view} LIMIT 0")
    except StorageError as error:
        return [str(error).splitlines()[0]]
    return [f"SQLite reports: {' '.join(text.split())}" for (text,) in found if text != "ok"]


def chunk_problems(solved: PackedTable, ply: int) -> Iterator[str]:
    """Read every chunk of a ply, which raises StorageError on a damaged one."""
    tallies = [tally for tally in solved.tallies if tally.ply == ply]
    if solved.directory(ply)[0] != chunks.tallies_checksum(tallies):
        yield f"The tallies of ply {ply} fail their checksum."
    if len(solved.layers.get(ply, ())) != 1 + len(solved.data_ids(ply)):
        yield f"The list of chunks of ply {ply} is wrong."
    for chunk_id in solved.data_ids(ply):
        solved.frame(chunk_id)


def game_problems(solved: RowTable) -> Iterator[str]:
    census = take_census(solved.game, 2 * MAX_ROW_POSITIONS, lambda found: None)
    if set(census.games or ()) != set(solved.games() or ()):
        yield "The counts of games are wrong."
    if [*map(len, census.layers)] != [len(solved.layers[ply]) for ply in sorted(solved.layers)]:
        yield "The stored positions are not those that the rules reach."


def row_problems(solved: RowTable, ply: int, chosen: Array) -> Iterator[str]:
    """Recount a ply, and compare the chosen positions' rows and edges with the rules."""
    game, (keys, values) = solved.game, solved.layer(ply)
    positions = Positions.from_keys(keys, game.cells)
    if (np.diff(keys) <= 0).any() or (game.stored_keys(positions) != keys).any():
        yield f"A board of ply {ply} is out of place."
        return
    if sorted(tally_layer(game, ply, keys, values)) != [t for t in solved.tallies if t.ply == ply]:
        yield f"The tallies of ply {ply} do not match its positions."
    stray = "coalesce(score, odds_first, odds_second, odds_draw) IS NOT NULL"
    query = f"SELECT 1 FROM stored_values WHERE position_id BETWEEN ? AND ? AND {stray} LIMIT 1"
    own = solved.layers[ply]
    if not game.rules.chance and solved.database.rows(query, (own[0], own[-1])):
        yield f"A position of ply {ply} has odds, in a game without chance."
    child_ply = min(ply + 1, max(solved.layers))
    for span in spans(len(chosen), _POSITIONS_AT_ONCE):
        some, ids = positions[chosen[span]], chosen[span] + solved.layers[ply].start
        expected = np.stack((ids, some.ply, *multiplicities(game, some)))
        stored = _columns(solved, "stored_positions", ("id", "ply", "boards", "classes"), ids)
        yield from _compare(solved, "row", stored, expected, ids, some)

        moves = game.moves(some)
        child = np.searchsorted(
            solved.layer(child_ply)[0], game.stored_keys(game.play(some, moves))
        )
        child += solved.layers[child_ply].start
        expected = np.stack((ids[moves.parent], move_codes(game)[moves.action], child))
        stored = _columns(solved, "stored_edges", ("parent_id", "move", "child_id"), ids)
        yield from _compare(solved, "edges", stored, expected, ids, some)


def _columns(solved: RowTable, table: str, names: tuple[str, ...], ids: Array) -> Array:
    """Integer columns of the rows whose first column is among `ids`, in key order."""
    joined = ", ".join(f"group_concat(CAST({name} AS INTEGER))" for name in names)
    query = f"SELECT {joined} FROM {table} WHERE {names[0]} IN (SELECT value FROM json_each(?))"
    (texts,) = solved.database.rows(query, [str(ids.tolist())])
    found = np.stack([*map(solved.numbers, texts)])
    return found[:, np.lexsort(found[1::-1])]


def _compare(
    solved: RowTable, what: str, stored: Array, expected: Array, ids: Array, some: Positions
) -> Iterator[str]:
    if not np.array_equal(stored, expected):
        differing = {*map(tuple, stored.T.tolist())} ^ {*map(tuple, expected.T.tolist())}
        wrong = np.isin(ids, [row[0] for row in differing])
        for board in print_boards(solved.rules, some[wrong]):
            yield f"The {what} of {board} and the rules disagree."
