"""Complete games. They are numbered in move order, so any of them can be found by its number."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from catalog.export.columns import Batch, Boards, Numbers, WordLists, Words
from catalog.export.selection import Selection, refuse_if_huge
from catalog.export.shuffle import mixed, shuffled
from catalog.notation.printing import board_bytes, move_names
from catalog.rules.game import Game, Moves
from catalog.rules.positions import UNDECIDED, WINNERS, Array, Positions, spans
from catalog.solve.layered.census import repeated_moves
from catalog.store.table import StoredTable
from catalog.support.errors import LimitError

_GAMES_PER_BATCH = 50_000
_POSITIONS_AT_ONCE = 50_000


Counts = dict[int, tuple[Array, Array]]
"""For each ply: its classes' keys in order, and the number of games that go on from each."""


class GameList:
    """The games whose last position passes the selection's filters."""

    def __init__(self, solved: StoredTable, selection: Selection) -> None:
        self._solved, self._game, self._selection = solved, solved.game, selection
        if solved.storage == "rows":
            tallies = solved.games()
            if tallies is None:
                raise LimitError(
                    f"{solved.rules.name} has infinitely many games: play can loop.\n"
                    "Export its moves or its graph instead."
                )
            self._longest = max(tally.length for tally in tallies)
            total = sum(
                tally.games if selection.unit == "boards" else tally.classes
                for tally in tallies
                if selection.where.keeps(min(tally.length, self._game.last_ply), tally.winner, 0)
            )
        else:
            self._longest = max(tally.ply for tally in solved.tallies)
            total = int(self._below[0][1][0])
        selection.check_sample(total, "games")
        self._total, self.size = total, selection.sample or total
        refuse_if_huge(self.size, "games")
        if total >= 2**62:
            raise LimitError(f"{total:,} games are too many to sample: the limit is 2^62.")

    def batches(self) -> Iterator[tuple[Array, Batch]]:
        """Each game's family for the split, and the rows."""
        for span in spans(self.size, _GAMES_PER_BATCH):
            numbers = np.arange(span.start, span.stop)
            if self._selection.sample:
                numbers = shuffled(numbers, self._total, self._selection.seed)
            yield game_rows(self._game, self._actions(numbers))

    def _moves(self, positions: Positions, table: Counts) -> tuple[Moves, Array]:
        """The moves that count as different, and the number of games that go on from each."""
        game = self._game
        moves = game.moves(positions)
        children = game.play(positions, moves)
        keys, plies = game.symmetry.canonical(children), children.ply
        counts = np.zeros(len(keys), np.int64)
        for ply in np.flatnonzero(np.bincount(plies)).tolist():
            known, below = table[ply]
            counts[plies == ply] = below[np.searchsorted(known, keys[plies == ply])]
        if self._selection.unit == "classes":
            counts[repeated_moves(moves.parent, keys)] = 0
        return moves, counts

    @cached_property
    def _below(self) -> Counts:
        """Counted from the last ply back."""
        game, where, table = self._game, self._selection.where, Counts()
        for ply in sorted({tally.ply for tally in self._solved.tallies}, reverse=True):
            positions = Positions.join(list(self._solved.classes(ply)))
            keys = np.sort(game.symmetry.keys(positions))
            positions = Positions.from_keys(keys, game.cells)
            results = game.results(positions)
            ended = where.keeps(ply, results, np.where(results == UNDECIDED, 1, 0)).astype(np.int64)
            table[ply] = keys, ended
            # Moving pieces stay within their ply, so its counts take a pass for each further move.
            for _ in range(self._longest - ply if ply == game.last_ply else 1):
                counts = ended.copy()
                for span in spans(len(positions), _POSITIONS_AT_ONCE):
                    moves, below = self._moves(positions[span], table)
                    np.add.at(counts[span], moves.parent, below)
                table[ply] = keys, counts
        return table

    def _actions(self, numbers: Array) -> Array:
        game, live = self._game, np.arange(len(numbers))
        positions, actions = (
            game.start[np.zeros_like(live)],
            np.full((len(live), self._longest), -1),
        )
        for step in range(self._longest):
            going = game.results(positions) == UNDECIDED
            live, positions, numbers = live[going], positions[going], numbers[going]
            keys, which = np.unique(game.symmetry.keys(positions), return_inverse=True)
            moves, counts = self._moves(Positions.from_keys(keys, game.cells), self._below)
            ends = np.cumsum(counts)
            first = np.searchsorted(moves.parent, which)
            wanted = numbers + ends[first] - counts[first]
            chosen = np.searchsorted(ends, wanted, side="right")
            numbers = wanted - ends[chosen] + counts[chosen]
            actions[live, step] = moves.action[chosen]
            positions = game.play(positions, Moves(np.arange(len(live)), moves.action[chosen]))
        return actions


def game_rows(game: Game, actions: Array) -> tuple[Array, Batch]:
    """The families and rows of games, given as rows of actions padded with -1."""
    count, longest = actions.shape
    positions, family = game.start[np.zeros(count, int)], np.zeros(count, np.uint64)
    for step in actions.T:
        live = np.flatnonzero(step >= 0)
        after = game.play(positions, Moves(live, step[live]))
        positions.x[live], positions.o[live], positions.turn[live] = after.x, after.o, after.turn
        family[live] = mixed(family[live]) ^ game.symmetry.swap_canonical(after).astype(np.uint64)
    owner, nth = np.nonzero(actions >= 0)
    return family, {
        "moves": WordLists(count, owner, Words(actions[owner, nth], move_names(game)), longest),
        "length": Numbers(np.count_nonzero(actions >= 0, axis=1).astype(np.int16)),
        "winner": Words(game.results(positions), WINNERS),
        "board": Boards(board_bytes(game.rules, positions)),
    }
