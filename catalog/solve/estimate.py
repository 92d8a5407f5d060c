"""The size of a game, estimated in a few milliseconds before any of it is built."""

from dataclasses import dataclass
from math import comb, factorial

import numpy as np

from catalog.rules.game import Game
from catalog.rules.positions import UNDECIDED, Positions, bitboards_of, cells_of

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
        last_moves = max(ply / (2 if game.traits.own_tokens else 1) / line_length, 1)
        boards.append(float(layouts) * min(alive * (still_open + (1 - still_open) * last_moves), 1))
        edges.append(float(layouts) * alive * len(moves) / len(walkers))
        if not len(moves):
            break
        alive *= still_open
        walkers = game.play(walkers, moves[random.integers(len(moves), size=_WALKERS)])
    merged = game.symmetry.order * (2 if game.traits.tokens_interchangeable else 1)
    return Estimate(sum(boards), sum(boards) / merged, sum(edges) / merged, max(edges) / merged)


def random_layouts(game: Game, ply: int, count: int, random: np.random.Generator) -> Positions:
    """Boards with the own marks of a ply, all equally likely, with lines or not."""
    open_cells = cells_of(game.full)
    in_order = np.tile(np.arange(len(open_cells), dtype=np.int8), (count, 1))
    # Each cell's place in the order of filling. A blocked cell's turn never comes.
    order = np.full((count, game.cells), game.cells, np.int8)
    order[:, open_cells] = random.permuted(in_order, axis=1)
    x = bitboards_of(order < (ply + 1) // 2)
    return Positions(x, bitboards_of(order < ply) ^ x, np.full(count, ply % 2))


def _layouts(game: Game) -> list[int]:
    """For each ply, the positions with a possible number of each token, lines or not."""
    traits, layouts = game.traits, []
    for ply, occupied_sets in enumerate(_occupied_sets(game)[: game.last_ply + 1]):
        xs = range(max(ply - game.supply[1], 0), min(ply, game.supply[0]) + 1)
        colourings = comb(ply, ply // 2) if traits.own_tokens else sum(comb(ply, n) for n in xs)
        if not traits.board_fixes_position:
            # Every order of the marks is another position.
            colourings = factorial(ply)
        turns = 2 if traits.can_loop and ply == game.last_ply else 1
        layouts.append(occupied_sets * colourings * turns)
    return layouts


def _occupied_sets(game: Game) -> list[int]:
    """For each ply, the sets of cells that its marks can take up."""
    if not game.traits.marks_fall:
        return [comb(game.open_cells, ply) for ply in range(game.open_cells + 1)]
    by_ply = np.ones(1, object)
    for column in game.columns:
        by_ply = np.convolve(by_ply, np.ones(len(column) + 1, object))
    return list(by_ply)
