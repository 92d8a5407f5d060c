"""A uniform sample of games where they are too many to number, as in a large packed variant."""

from collections.abc import Iterator
from math import factorial

import numpy as np

from catalog.export.columns import Batch
from catalog.export.games import game_rows
from catalog.export.selection import MAX_DRAWS, Selection, refuse_if_huge
from catalog.export.shuffle import mixed, random_words
from catalog.rules.positions import UNDECIDED, Array, Positions
from catalog.store.table import StoredTable
from catalog.support.errors import InputError, LimitError

_TRIES_AT_ONCE = 100_000


class GameSample:
    """Fill the cells in random order, stop at the game's end, and keep the game or not.

    A game with e empty cells left begins e! of the orders, so keeping it with a chance in
    proportion to 1/e! makes all games equally likely.
    """

    def __init__(self, solved: StoredTable, selection: Selection) -> None:
        self._game, self._selection, name = solved.game, selection, solved.rules.name
        endings = selection.where.tallies(solved)
        if selection.sample is None:
            raise LimitError(
                f"{name} has more than {sum(t.boards for t in endings):,} such games.\n"
                "Take a uniform sample with --sample N."
            )
        if selection.unit != "boards":
            raise InputError(f"{name} is too large for classes of games. Leave out --classes.")
        selection.check_sample(sum(tally.boards for tally in endings), "finished boards")
        self.size, self._longest = selection.sample, max(tally.ply for tally in endings)
        refuse_if_huge(self.size, "games")
        cells = self._game.cells
        fewest = factorial(cells - self._longest)
        self._keep = np.array([fewest / factorial(cells - length) for length in range(cells + 1)])
        kept = len(self._try(0)[0])
        if kept * MAX_DRAWS < 10 * self.size * _TRIES_AT_ONCE:
            raise LimitError(
                f"Most games of {name} are of a length that random play hardly ever reaches.\n"
                "Sample the games of one shorter length with --ply N."
            )

    def batches(self) -> Iterator[tuple[Array, Batch]]:
        left, attempt, seen = self.size, 0, np.zeros(0, np.uint64)
        while left:
            actions, names = self._try(attempt)
            fresh = np.sort(np.unique(names, return_index=True)[1])
            fresh = fresh[~np.isin(names[fresh], seen)][:left]
            left, attempt, seen = left - len(fresh), attempt + 1, np.append(seen, names[fresh])
            yield game_rows(self._game, actions[fresh])

    def _try(self, attempt: int) -> tuple[Array, Array]:
        """The actions of the games that one round keeps, and a hash of each."""
        game, count = self._game, _TRIES_AT_ONCE
        words = random_words(count * (game.cells + 1), self._selection.seed, attempt).reshape(
            count, -1
        )
        order = np.argsort(words[:, 1:], axis=1)
        positions = Positions(*np.zeros((3, count), np.int64))
        winner, actions = np.full(count, UNDECIDED), np.full((count, self._longest), -1)
        names, live = np.zeros(count, np.uint64), np.arange(count)
        for ply in range(self._longest):
            (positions.o if ply % 2 else positions.x)[live] |= 1 << order[live, ply]
            positions.turn[live], actions[live, ply] = 1 - ply % 2, 2 * order[live, ply] + ply % 2
            names[live] = mixed(names[live] + order[live, ply].astype(np.uint64) + np.uint64(1))
            winner[live] = game.results(positions[live])
            live = live[winner[live] == UNDECIDED]
        kept = (winner != UNDECIDED) & self._selection.where.keeps(positions.ply, winner, 0)
        kept &= words[:, 0] / 2.0**64 < self._keep[positions.ply]
        return actions[kept], names[kept]
