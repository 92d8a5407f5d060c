"""An n-tuple network: a position's estimated score is the tanh of a sum of table entries.

Each tuple is a few cells, whose marks and the turn pick one entry of the tuple's table. Tuples that
are images of each other under a symmetry share a table.
"""

import zipfile
import zlib
from collections.abc import Iterator
from itertools import combinations, product
from typing import IO

import numpy as np

from catalog.analysis.players.player import Player, first_in_choice
from catalog.rules.game import Game, Moves
from catalog.rules.geometry import Cells
from catalog.rules.positions import UNDECIDED, Array, Positions, planes_of, spans
from catalog.solve.values import Values, choices_of, highest
from catalog.support.errors import InputError

FORMAT = 1

_WHOLE_BOARD = 12
_LONGEST_TUPLE = 8
_MAX_TUPLES = 160
_MAX_SHARED = 48
_MAX_FILE_BYTES = 200_000_000
_POSITIONS_AT_ONCE = 1024


class Model(Player):
    """`places[c, t]` is what a mark on cell c adds to tuple t's index; `starts[t]` is its table."""

    def __init__(self, name: str, game: Game, places: Array, starts: Array, table: Array) -> None:
        super().__init__(name, game)
        self.places, self.starts, self.table = places, starts, table
        # As floats, the indexes are one matrix product. They stay exact, being under 2^24.
        self._to_index = np.vstack((places, np.ones(len(starts)), starts)).astype(np.float32)

    def entries(self, positions: Positions) -> Array:
        """The entry of the table that each tuple picks for each position."""
        cells = self.game.cells
        marks = np.ones((len(positions), cells + 2), np.float32)
        marks[:, :cells] = planes_of(positions.x, cells) + 2 * planes_of(positions.o, cells)
        marks[:, cells] = positions.turn
        entries: Array = (marks @ self._to_index).astype(np.intp)
        return entries

    def guess(self, positions: Positions) -> Array:
        parts = spans(len(positions), _POSITIONS_AT_ONCE)
        sums = [self.table.take(self.entries(positions[part])).sum(axis=1) for part in parts]
        scores: Array = np.tanh(np.concatenate(sums))
        return scores

    def estimate(self, positions: Positions) -> Array:
        """Scores for first: the rules' for finished positions, and short of ±1 for the others."""
        results = self.game.results(positions)
        odds = Values(results, results).odds
        return np.where(
            results == UNDECIDED, 0.999 * self.guess(positions), odds[:, 0] - odds[:, 1]
        )

    def weights(self, positions: Positions, moves: Moves) -> Array:
        sign = 1 - 2 * positions.turn[moves.parent]
        gains = self.estimate(self.game.play(positions, moves)) * sign
        best = highest(choices_of(self.game, moves), gains)
        return first_in_choice(self.game, moves, best).astype(np.int64)

    def explain(self, position: Positions, action: int) -> str:
        after = self.game.play(position, Moves(np.array([0]), np.array([action])))
        return f"estimated score {self.estimate(after)[0]:+.2f}"

    def save(self, file: IO[bytes]) -> None:
        rules = self.game.rules
        np.savez_compressed(
            file,
            format=FORMAT,
            variant=rules.name,
            rules=rules.to_json(),
            places=self.places,
            starts=self.starts,
            table=self.table,
        )


def load_model(path: str, game: Game) -> Model:
    try:
        with np.load(path, allow_pickle=False) as file:
            if sum(entry.file_size for entry in file.zip.infolist()) > _MAX_FILE_BYTES:
                raise ValueError("it is too large")
            if file["format"] != FORMAT:
                raise ValueError("it comes from a newer release")
            if str(file["rules"]) != game.rules.to_json():
                trained_for = str(file["variant"])[:100]
                raise InputError(
                    f"{path} plays {trained_for}, not {game.rules.name}. Add -v {trained_for}."
                )
            places, starts, table = file["places"], file["starts"], file["table"].astype(np.float32)
        last = 2 * places.sum(axis=0) + starts + 1
        fits = (
            places.shape == (game.cells, len(starts))
            and table.ndim == 1
            and last.max() < len(table)
        )
        if not fits or min(places.min(), starts.min()) < 0 or not np.isfinite(table).all():
            raise ValueError("its tables do not fit together")
    except (
        OSError,
        ValueError,
        KeyError,
        TypeError,
        EOFError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        reason = "it is not a zip of arrays" if "pickle" in str(error) else str(error).strip("'.")
        raise InputError(f"{path} is not a model from ttt train: {reason}.") from None
    return Model(path, game, places, starts, table)


def untrained(game: Game) -> Model:
    group = game.symmetry.permutations.tolist()
    group = group if len(group) <= _MAX_SHARED else group[:1]
    covered: set[frozenset[int]] = set()
    tuples: list[tuple[Cells, int]] = []
    size = 0
    for cells in _candidates(game):
        images = sorted({tuple(g[cell] for cell in cells) for g in group})
        if frozenset(cells) not in covered and len(tuples) + len(images) <= _MAX_TUPLES:
            covered.update(map(frozenset, images))
            tuples += [(image, size) for image in images]
            size += 2 * 3 ** len(cells)
    places = np.zeros((game.cells, len(tuples)), np.int64)
    for at, (cells, _) in enumerate(tuples):
        places[list(cells), at] = 2 * 3 ** np.arange(len(cells))
    starts = np.array([start for _, start in tuples])
    return Model("model", game, places, starts, np.zeros(size, np.float32))


def _candidates(game: Game) -> Iterator[Cells]:
    """Tuples, the most useful first: lines, patches of the grid, then crossing lines for forks."""
    if game.cells <= _WHOLE_BOARD:
        yield tuple(range(game.cells))
        return
    lines, sides = game.rules.winning_sets, game.rules.sides or ()
    yield from (line[:_LONGEST_TUPLE] for line in lines)
    for height, width in ((2, 4), (4, 2), (2, 3), (3, 2)) if len(sides) == 2 else ():
        for top, left in product(range(sides[0] - height + 1), range(sides[1] - width + 1)):
            patch = product(range(top, top + height), range(left, left + width))
            yield tuple(row * sides[1] + column for row, column in patch)
    for one, other in combinations(lines[:100], 2):
        both = {*one, *other}
        if len(both) <= min(_LONGEST_TUPLE, len(one) + len(other) - 1):
            yield tuple(sorted(both))
