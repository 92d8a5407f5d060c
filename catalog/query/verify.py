"""Does every stored value follow from its children?

The step from children to parent is written again here, on purpose: a check that shared the
solver's code would share its mistakes.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from catalog.notation.printing import print_boards
from catalog.query.answers import Check
from catalog.rules.game import Game, Moves
from catalog.rules.positions import DRAW, UNDECIDED, Array, Positions, spans
from catalog.rules.variant import Rules
from catalog.solve.estimate import random_layouts
from catalog.solve.values import NO_PLIES, Values
from catalog.store import integrity
from catalog.store.packed.reader import PackedTable
from catalog.store.rows.reader import RowTable
from catalog.store.table import StoredTable
from catalog.store.tablebases import Tablebases
from catalog.support.errors import InputError, StorageError
from catalog.support.progress import Progress

_MAX_PROBLEMS = 10
_POSITIONS_AT_ONCE = 20_000
_PACKED_CHECKED_WHOLE = 2_000_000
_PACKED_SAMPLE = 50_000


def verify(
    tablebases: Tablebases, variants: list[Rules], sample: int | None, progress: Progress
) -> list[Check]:
    if sample is not None and sample < 1:
        raise InputError("--sample is a number of positions, from 1.")
    every = [tablebases.fresh(rules) for rules in variants]
    progress("Checking the file", 0)
    in_file = integrity.file_problems(tablebases.database, thorough=sample is None)
    checks = []
    for number, solved in enumerate(every):
        checker, problems = _Checker(solved, sample), list(in_file)
        try:
            for ply in range(solved.game.last_ply + 1):
                done = (number + ply / (solved.game.last_ply + 1)) / len(every)
                progress(f"{solved.rules.name}: Checking ply {ply}", done)
                problems += islice(checker.check_ply(ply), _MAX_PROBLEMS)
        except StorageError as error:
            solved.check_current()
            checker.whole = False
            problems.append(str(error).splitlines()[0])
        found = tuple(problems[:_MAX_PROBLEMS])
        checks.append(Check(solved.rules.name, not found, checker.checked, checker.whole, found))
    return checks


class _Checker:
    def __init__(self, solved: StoredTable, sample: int | None) -> None:
        self.solved, self.sample = solved, sample
        self.checked, self.whole = 0, True
        self.random = np.random.default_rng()

    def check_ply(self, ply: int) -> Iterator[str]:
        solved = self.solved
        if isinstance(solved, RowTable):
            yield from self._check_rows(solved, ply)
        elif isinstance(solved, PackedTable):
            yield from self._check_packed(solved, ply)

    def _quota(self, sample: int, ply: int) -> int:
        """A ply's even share of what is left of the sample."""
        plies_left = max(tally.ply for tally in self.solved.tallies) + 1 - ply
        return -((self.checked - sample) // plies_left) if plies_left > 0 else 0

    def _check_rows(self, solved: RowTable, ply: int) -> Iterator[str]:
        if ply == 0 and self.sample is None:
            yield from integrity.game_problems(solved)
        if ply not in solved.layers:
            if any(tally.ply == ply for tally in solved.tallies):
                yield f"Ply {ply} has tallies and no positions."
            return
        keys = solved.layer(ply)[0]
        chosen = np.arange(len(keys))
        if self.sample is not None and (quota := self._quota(self.sample, ply)) < len(keys):
            chosen, self.whole = np.sort(self.random.choice(chosen, quota, replace=False)), False
        yield from integrity.row_problems(solved, ply, chosen)
        for span in spans(len(chosen), _POSITIONS_AT_ONCE):
            yield from self._check_values(
                Positions.from_keys(keys[chosen[span]], solved.game.cells)
            )

    def _check_packed(self, solved: PackedTable, ply: int) -> Iterator[str]:
        yield from integrity.chunk_problems(solved, ply)
        if self.sample is None and sum(t.classes for t in solved.tallies) <= _PACKED_CHECKED_WHOLE:
            yield from self._recount(solved, ply)
            return
        self.whole = False
        for span in spans(self._quota(self.sample or _PACKED_SAMPLE, ply), _POSITIONS_AT_ONCE):
            drawn = random_layouts(solved.game, ply, span.stop - span.start, self.random)
            yield from self._check_values(drawn[solved.probe(drawn).found])

    def _recount(self, solved: PackedTable, ply: int) -> Iterator[str]:
        left = {
            (t.winner, t.plies): np.array([t.boards, t.classes])
            for t in solved.tallies
            if t.ply == ply
        }
        for positions in solved.classes(ply):
            yield from self._check_values(positions)
            values, orbits = solved.values(positions), solved.game.symmetry.orbit_sizes(positions)
            for value in set(zip(values.winner.tolist(), values.plies.tolist(), strict=True)):
                alike = (values.winner == value[0]) & (values.plies == value[1])
                left[value] = left.get(value, 0) - np.array([orbits[alike].sum(), alike.sum()])
        if any(counts.any() for counts in left.values()):
            yield f"The tallies of ply {ply} do not match its positions."

    def _check_values(self, positions: Positions) -> Iterator[str]:
        solved, game = self.solved, self.solved.game
        self.checked += len(positions)
        stored, results = solved.values(positions), game.results(positions)
        moves = game.moves(positions, results)
        after = solved.values(game.play(positions, moves))
        over = results != UNDECIDED
        ending = np.stack([results == result for result in range(3)], axis=1)
        right = (stored.winner == results) & (stored.plies == np.where(over, 0, NO_PLIES))
        right &= ~over | (stored.odds == ending).all(axis=1)
        margin = (ending[:, 0].astype(int) - ending[:, 1]).astype(game.score_type)
        right &= ~over | (stored.score == margin * game.denominator)
        if game.rules.chance:
            right[~over] &= _follows_by_chance(game, positions, stored, moves, after)[~over]
        else:
            right[~over] = _follows(positions, stored, moves, after)[~over]
        for board in print_boards(game.rules, positions[~right]):
            yield f"The value of {board} does not follow from the rules and its children."


def _follows(positions: Positions, stored: Values, moves: Moves, after: Values) -> Array:
    """A win needs one winning move and takes the fastest; a loss has only losing moves."""
    mover, count, never = positions.turn[moves.parent], len(positions), 10_000
    fastest, slowest = np.full(count, never), np.full(count, -never)
    wins, losses = after.winner == mover, after.winner == 1 - mover
    np.minimum.at(fastest, moves.parent[wins], after.plies[wins].astype(int) + 1)
    np.maximum.at(slowest, moves.parent[losses], after.plies[losses].astype(int) + 1)
    can_draw = np.bincount(moves.parent[after.winner == DRAW], minlength=count) > 0
    cases = [fastest < never, can_draw]
    winner = np.select(cases, [positions.turn, DRAW], 1 - positions.turn)
    plies = np.select(cases, [fastest, NO_PLIES], slowest)
    follows: Array = (stored.winner == winner) & (stored.plies == plies)
    return follows


def _follows_by_chance(
    game: Game, positions: Positions, stored: Values, moves: Moves, after: Values
) -> Array:
    """The score and odds are those of each token's best moves, weighted by the token's chance."""
    count, weights = len(positions), game.token_weights(positions)
    sign, total = 1 - 2 * positions.turn, weights.sum(axis=1)
    score: Array = np.zeros(count, game.score_type)
    odds = np.zeros((count, 3))
    for token in range(2):
        at = np.flatnonzero(game.token[moves.action] == token)
        parent = moves.parent[at]
        gain = after.score[at] * sign[parent]
        best: Array = np.full(count, -game.denominator, game.score_type)
        np.maximum.at(best, parent, gain)
        score += best * sign * weights[:, token]
        tied = gain == best[parent]
        ties = np.bincount(parent[tied], minlength=count)
        share = weights[:, token] / total.clip(1) / ties.clip(1)
        np.add.at(odds, parent[tied], after.odds[at[tied]] * share[parent[tied], None])
    follows: Array = (stored.score * total == score) & (abs(stored.odds - odds) < 1e-12).all(axis=1)
    return follows
