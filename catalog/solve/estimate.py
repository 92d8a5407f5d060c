"""The size of a game, estimated in a few milliseconds before any of it is built."""

from dataclasses import dataclass
from math import comb

import numpy as np

from catalog.rules.game import Game
from catalog.rules.positions import UNDECIDED, Positions, bitboards_of

_WALKERS = 600


@dataclass(frozen=True)
class Estimate:
    """Rough numbers of boards, and of the positions and edges that a row store would hold."""

    boards: float
    positions: float
    edges: float
    widest_layer_edges: float


def estimate_size(game: Game) -> Estimate:
    """Count the ways to lay out each ply's marks, and thin them by how often random play ends.

    Random play spreads evenly over the layouts, so the share of games still open at a ply is the
    share of layouts without a line. The survivors are resampled, so small shares stay visible.
    """
    random = np.random.default_rng(0)
    line_length = min(map(len, game.rules.winning_sets))
    walkers, alive = game.start, 1.0
    boards, edges = [], []
    for ply, layouts in enumerate(_layouts(game)):
        results = game.results(walkers)
        moves = game.moves(walkers, results)
        still_open = float(np.mean(results == UNDECIDED))
        # Of a finished board's possible last moves, only those on its line were really the last.
        last_moves = max(ply / (2 if game.rules.owned else 1) / line_length, 1)
        boards.append(layouts * min(alive * (still_open + (1 - still_open) * last_moves), 1))
        edges.append(layouts * alive * len(moves) / len(walkers))
        if not len(moves):
            break
        alive *= still_open
        walkers = game.play(walkers, moves[random.integers(len(moves), size=_WALKERS)])
    merged = game.symmetry.order * (2 if game.rules.swap_sound else 1)
    return Estimate(sum(boards), sum(boards) / merged, sum(edges) / merged, max(edges) / merged)


def random_layouts(game: Game, ply: int, count: int, random: np.random.Generator) -> Positions:
    """Boards with the own marks of a ply, all equally likely, with lines or not."""
    order = random.permuted(np.tile(np.arange(game.cells, dtype=np.int8), (count, 1)), axis=1)
    x = bitboards_of(order < (ply + 1) // 2)
    return Positions(x, bitboards_of(order < ply) ^ x, np.full(count, ply % 2))


def _layouts(game: Game) -> list[int]:
    """For each ply, the positions with a possible number of each token, lines or not."""
    rules = game.rules
    if rules.gravity and rules.sides:
        rows, columns = rules.sides
        shapes = [1]
        for _ in range(columns):
            shapes = np.convolve(shapes, [1] * (rows + 1)).tolist()
    else:
        shapes = [comb(game.cells, ply) for ply in range(game.cells + 1)]
    layouts = []
    for ply in range(game.last_ply + 1):
        xs = range(max(ply - game.supply[1], 0), min(ply, game.supply[0]) + 1)
        colourings = comb(ply, ply // 2) if rules.owned else sum(comb(ply, n) for n in xs)
        turns = 2 if rules.pieces and ply == game.last_ply else 1
        layouts.append(shapes[ply] * colourings * turns)
    return layouts
