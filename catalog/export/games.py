"""Complete games. They are numbered in move order, so any of them can be found by its number."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from catalog.errors import InputError, LimitError
from catalog.export.columns import Batch, Boards, Numbers, WordLists, Words
from catalog.export.selection import Selection, refuse_if_huge
from catalog.export.shuffle import mixed, shuffled
from catalog.notation.printing import board_bytes, move_names
from catalog.rules.game import Moves
from catalog.rules.positions import UNDECIDED, WINNERS, Array, Positions, spans
from catalog.solve.census import repeated_moves
from catalog.store.solved import SolvedVariant

_GAMES_PER_BATCH = 50_000
_POSITIONS_AT_ONCE = 50_000


class GameList:
    """The games whose last position passes the selection's filters."""

    def __init__(self, solved: SolvedVariant, selection: Selection) -> None:
        self._solved, self._game, self._selection = solved, solved.game, selection
        tallies = solved.games()
        if tallies is None:
            raise LimitError(
                f"{solved.rules.name} has infinitely many games: play can loop.\n"
                "Export its moves or its graph instead."
            )
        if selection.unit == "swap classes":
            raise InputError("Games have no swap classes. Use --classes.")
        self._longest = max(tally.length for tally in tallies)
        self._total = sum(
            tally.games if selection.unit == "boards" else tally.classes
            for tally in tallies
            if selection.where.keeps(min(tally.length, self._game.last_ply), tally.winner, 0)
        )
        selection.check_sample(self._total, "games")
        self.size = selection.sample or self._total
        refuse_if_huge(self.size, "games")
        if self._total >= 2**62:
            raise LimitError(f"{self._total:,} games are too many to sample: the limit is 2^62.")
        self._below: dict[int, tuple[Array, Array]] = {}

    def batches(self) -> Iterator[tuple[Array, Batch]]:
        """Each game's family for the split, and the rows."""
        self._count()
        for span in spans(self.size, _GAMES_PER_BATCH):
            numbers = np.arange(span.start, span.stop)
            if self._selection.sample:
                numbers = shuffled(numbers, self._total, self._selection.seed)
            yield self._rows(numbers)

    def _moves(self, positions: Positions) -> tuple[Moves, Array]:
        """The moves that count as different, and the number of games that go on from each."""
        game = self._game
        moves = game.moves(positions)
        children = game.play(positions, moves)
        keys, plies = game.symmetry.canonical(children), children.ply
        counts = np.zeros(len(keys), np.int64)
        for ply in np.flatnonzero(np.bincount(plies)).tolist():
            known, below = self._below[ply]
            counts[plies == ply] = below[np.searchsorted(known, keys[plies == ply])]
        if self._selection.unit == "classes":
            counts[repeated_moves(moves.parent, keys)] = 0
        return moves, counts

    def _count(self) -> None:
        """The number of games that go on from each class, from the last ply back."""
        game, where = self._game, replace(self._selection.where, terminal=True)
        for ply in sorted({tally.ply for tally in self._solved.tallies}, reverse=True):
            positions = Positions.join(list(self._solved.classes(ply)))
            results = game.results(positions)
            ended = where.keeps(ply, results, np.where(results == UNDECIDED, 1, 0)).astype(np.int64)
            self._below[ply] = game.symmetry.keys(positions), ended
            # Moving pieces stay within their ply, so its counts take a pass for each further move.
            for _ in range(self._longest - ply if ply == game.last_ply else 1):
                counts = ended.copy()
                for span in spans(len(positions), _POSITIONS_AT_ONCE):
                    moves, below = self._moves(positions[span])
                    np.add.at(counts[span], moves.parent, below)
                self._below[ply] = self._below[ply][0], counts

    def _rows(self, numbers: Array) -> tuple[Array, Batch]:
        game, count = self._game, len(numbers)
        positions, numbers = game.start[np.zeros(count, int)], numbers.copy()
        actions, family = np.full((count, self._longest), -1), np.zeros(count, np.uint64)
        live = np.arange(count)
        for step in range(self._longest):
            live = live[game.results(positions[live]) == UNDECIDED]
            keys, which = np.unique(game.symmetry.keys(positions[live]), return_inverse=True)
            moves, counts = self._moves(Positions.from_keys(keys, game.cells))
            ends = np.cumsum(counts)
            first = np.searchsorted(moves.parent, which)
            wanted = numbers[live] + ends[first] - counts[first]
            chosen = np.searchsorted(ends, wanted, side="right")
            numbers[live] = wanted - ends[chosen] + counts[chosen]
            actions[live, step] = moves.action[chosen]
            after = game.play(positions, Moves(live, moves.action[chosen]))
            positions.x[live], positions.o[live], positions.turn[live] = (
                after.x,
                after.o,
                after.turn,
            )
            family[live] = mixed(family[live]) ^ game.symmetry.swap_canonical(after).astype(
                np.uint64
            )
        owner, nth = np.nonzero(actions >= 0)
        return family, {
            "moves": WordLists(
                count, owner, Words(actions[owner, nth], move_names(game)), self._longest
            ),
            "length": Numbers(np.count_nonzero(actions >= 0, axis=1).astype(np.int16)),
            "winner": Words(game.results(positions), WINNERS),
            "board": Boards(board_bytes(game.rules, positions)),
        }
