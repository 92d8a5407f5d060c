"""Temporal-difference learning on after-states, by self-play in many games at once."""

import os
from contextlib import suppress

import numpy as np

from catalog.analysis.answers import Checkpoint, Training
from catalog.analysis.odds.simulate import MAX_PLIES, generator
from catalog.analysis.players.model import Model, untrained
from catalog.analysis.players.player import draw_tokens, pick
from catalog.query.evaluate import evaluate
from catalog.rules.game import Game, game_of
from catalog.rules.positions import UNDECIDED, Array, Positions, distinct
from catalog.rules.variant import Rules
from catalog.solve.evaluation import Evaluation
from catalog.solve.values import choices_of, highest
from catalog.store.table import StoredTable
from catalog.store.tablebases import Tablebases
from catalog.support.destination import new_file
from catalog.support.errors import InputError, NotBuiltError
from catalog.support.progress import Progress

_GAMES_AT_ONCE = 256
_CHECKPOINTS = 10
_TEST_GAMES = 500
_FIRST_RATE, _LAST_RATE = 2.0, 0.2
# Without chance, each ply takes a little off a win, so that the model hurries.
_DISCOUNT = 0.98


def train(
    tablebases: Tablebases,
    rules: Rules,
    output: str | os.PathLike[str],
    games: int,
    seed: int,
    force: bool,
    progress: Progress,
) -> Training:
    if games < 1:
        raise InputError("--games is a number from 1.")
    if output == "-":
        raise InputError("A model is a file. Name it with -o.")
    game, test = game_of(rules), None
    with suppress(NotBuiltError):
        test = _test_positions(tablebases.solved(rules))
    with new_file(output, tablebases.database.path, force) as file:
        learner, curve = _Learner(game, seed, min(games, _GAMES_AT_ONCE)), []
        for goal in sorted({-(-games * n // _CHECKPOINTS) for n in range(1, _CHECKPOINTS + 1)}):
            while learner.finished < goal:
                done = learner.finished / games
                progress("Learning by self-play", done)
                learner.step(_FIRST_RATE + (_LAST_RATE - _FIRST_RATE) * done)
            curve.append(_checkpoint(learner.model, goal, test))
        learner.model.save(file)
    return Training(
        rules.name, os.fspath(output), games, seed, curve[-1].estimated_score, tuple(curve)
    )


class _Learner:
    def __init__(self, game: Game, seed: int, count: int) -> None:
        self.game, self.model, self.random = game, untrained(game), generator(seed)
        self.positions, self.lengths = game.start[np.zeros(count, int)], np.zeros(count, int)
        # Each table explores at its own rate, so both good and wild play are always being seen.
        self.exploration = np.linspace(0, 1, count + 1)[1:] ** 2
        self.finished = 0
        self._uses = np.zeros(len(self.model.table), np.float32)

    def step(self, rate: float) -> None:
        """Move each position's estimate toward that of its best after-states, then play a move."""
        game, positions, count = self.game, self.positions, len(self.positions)
        moves = game.moves(positions, np.full(count, UNDECIDED))
        children, choices = game.play(positions, moves), choices_of(game, moves)
        after = self.model.estimate(children)
        best = highest(choices, after * (1 - 2 * positions.turn[moves.parent]))
        by_token = np.zeros(2 * count)
        by_token[choices[best]] = after[best]
        allowed = best | (self.random.random(count) < self.exploration)[moves.parent]
        if game.rules.chance:
            weights = game.token_weights(positions)
            target = (by_token.reshape(-1, 2) * weights).sum(axis=1) / weights.sum(axis=1)
            drawn = draw_tokens(game, positions, self.random.random(count))
            allowed &= game.token[moves.action] == drawn[moves.parent]
        else:
            target = _DISCOUNT * by_token[::2]
        self._learn(rate * (target - self.model.guess(positions)))

        positions = children[
            pick(moves.parent, allowed.astype(np.int64), self.random.random(count))
        ]
        self.lengths += 1
        going = (game.results(positions) == UNDECIDED) & (self.lengths < MAX_PLIES)
        self.positions = Positions(positions.x * going, positions.o * going, positions.turn * going)
        self.lengths *= going
        self.finished += count - int(going.sum())

    def _learn(self, changes: Array) -> None:
        entries = self.model.entries(self.positions)
        tuples, entries = entries.shape[1], entries.ravel()
        # An entry that many games share moves by their mean, not by their sum.
        np.add.at(self._uses, entries, np.float32(1))
        steps = np.repeat(changes.astype(np.float32), tuples) / (tuples * self._uses[entries])
        np.add.at(self.model.table, entries, steps)
        self._uses[entries] = 0


def _test_positions(solved: StoredTable) -> Evaluation:
    """The distinct open positions of some random games, the same for every seed."""
    game, random, met = solved.game, generator(0), []
    positions = game.start[np.zeros(_TEST_GAMES, int)]
    for _ in range(2 * game.cells):
        met.append(game.symmetry.keys(positions))
        moves = game.moves(positions)
        chosen = pick(moves.parent, np.ones(len(moves), np.int64), random.random(len(positions)))
        positions = game.play(positions, moves[chosen])
        positions = positions[game.results(positions) == UNDECIDED]
    return evaluate(solved, Positions.from_keys(distinct(np.concatenate(met)), game.cells))


def _checkpoint(model: Model, games: int, test: Evaluation | None) -> Checkpoint:
    start = float(model.guess(model.game.start)[0])
    if test is None:
        return Checkpoint(games, start, None, None)
    exact = (test.values.score / model.game.denominator).astype(float)
    error = float(np.abs(model.guess(test.positions) - exact).mean())
    choices = choices_of(model.game, test.moves)
    matters = np.bincount(choices, ~test.safe) > 0
    right = np.bincount(choices, model.weights(test.positions, test.moves) * test.safe)[matters]
    return Checkpoint(games, start, error, float(right.mean()) if len(right) else None)
