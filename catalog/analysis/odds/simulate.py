"""Games played out between two players, many at a time."""

from collections import Counter
from math import sqrt

import numpy as np

from catalog.analysis.answers import Interval, Length, Opening, Result, Simulation
from catalog.analysis.odds.arena import Arena, can_merge, check_size
from catalog.analysis.odds.exact import meet
from catalog.analysis.odds.matchup import solve_matchup
from catalog.analysis.players.player import (
    TIES,
    BestResponse,
    Player,
    draw_tokens,
    facing,
    first_in_choice,
    pick,
    weights_by_side,
)
from catalog.analysis.players.roster import PlayerSpec, Roster
from catalog.notation.printing import move_names
from catalog.query.answers import Odds
from catalog.rules.game import Game, Moves
from catalog.rules.positions import DRAW, UNDECIDED, WINNERS, Array, Positions, distinct, spans
from catalog.support.errors import InputError, LimitError, one_of
from catalog.support.progress import Progress

MAX_GAMES = 10_000_000
MAX_PLIES = 200
"""A played game of moving pieces is a draw at this length."""

_GAMES_AT_ONCE = 20_000
_OPENING_LENGTH, _OPENINGS_LISTED = 3, 10
_Z_95 = 1.959963984540054


def generator(seed: int) -> np.random.Generator:
    return np.random.default_rng([abs(seed), seed < 0])


class _Rehearsed(Player):
    """Plays the moves that solving the match-up kept."""

    def __init__(self, name: str, arena: Arena, played: Array) -> None:
        super().__init__(name, arena.game)
        self._arena = arena
        self._pairs = np.sort(arena.moves.parent[played] << 32 | arena.child[played])

    def weights(self, positions: Positions, moves: Moves) -> Array:
        parent, child = (
            self._arena.find(positions),
            self._arena.find(self.game.play(positions, moves)),
        )
        pairs = parent[moves.parent] << 32 | child
        at = np.searchsorted(self._pairs, pairs).clip(max=len(self._pairs) - 1)
        kept: Array = self._pairs[at] == pairs
        return kept.astype(np.int64)


def simulate(
    roster: Roster,
    specs: tuple[PlayerSpec, PlayerSpec],
    games: int,
    seed: int,
    ties: str,
    progress: Progress,
) -> Simulation:
    if games < 1:
        raise InputError("--games is a number from 1.")
    if games > MAX_GAMES:
        raise LimitError(f"--games is at most {MAX_GAMES:,}.")
    game, ties, notes = roster.game, one_of("tie rule", ties, TIES), list[str]()
    names = move_names(game, roster.numbering)
    players, exact = _prepare(roster, specs, ties, notes)
    record, random = _Record(game), generator(seed)
    for span in spans(games, _GAMES_AT_ONCE):
        progress("Playing", span.start / games)
        _play(players, span.stop - span.start, ties, random, record)
    if game.rules.pieces:
        notes.append(
            f"A game that reaches {MAX_PLIES} plies is a draw; the exact odds have no such limit."
        )
    results = (
        Result(name, count, count / games, _wilson(count, games), getattr(exact, name, None))
        for name, count in zip(WINNERS, record.results.tolist(), strict=True)
    )
    openings = (
        Opening(tuple(names[action] for action in actions if action >= 0), count)
        for actions, count in record.openings.most_common(_OPENINGS_LISTED)
    )
    boards, classes, swap_classes = record.met()
    return Simulation(
        game.rules.name,
        players[0].name,
        players[1].name,
        games,
        seed,
        tuple(results),
        tuple(Length(*pair) for pair in sorted(record.lengths.items())),
        boards,
        classes,
        swap_classes,
        tuple(openings),
        tuple(notes),
    )


def _prepare(
    roster: Roster, specs: tuple[PlayerSpec, PlayerSpec], ties: str, notes: list[str]
) -> tuple[tuple[Player, Player], Odds | None]:
    """The players, and their exact odds if those can be had."""
    game, plain = roster.game, (roster.player(specs[0]), roster.player(specs[1]))
    players = facing(*plain)
    try:
        check_size(roster.tablebases, game, game.start, can_merge(players, ties), "Exact odds")
        arena = meet(players, game.start, ties)
    except InputError as error:
        if any(f.kind == "timeout" for player in players for f in player.failures):
            raise
        if ties in ("decisive", "drawish"):
            raise InputError(
                f"--ties {ties} needs exact odds. {str(error).splitlines()[0]}"
            ) from None
        notes.append(f"No exact odds. {str(error).splitlines()[0]}")
        if any(isinstance(player, BestResponse) for player in players):
            notes.append("Without them, optimal plays any move that keeps the value.")
        return (roster.player(specs[0]), roster.player(specs[1])), None
    solution = solve_matchup(arena, ties)
    first, second = (_Rehearsed(p.name, arena, solution.played) if p.ties else p for p in players)
    return (first, second), solution.odds[0]


class _Record:
    def __init__(self, game: Game) -> None:
        self.game, self.results = game, np.zeros(len(WINNERS), np.int64)
        self.lengths: Counter[int] = Counter()
        self.openings: Counter[tuple[int, ...]] = Counter()
        self._keys = [game.symmetry.keys(game.start)]

    def see(self, positions: Positions) -> None:
        self._keys.append(self.game.symmetry.keys(positions))
        if sum(map(len, self._keys[1:])) > max(len(self._keys[0]), 1_000_000):
            self._keys = [distinct(np.concatenate(self._keys))]

    def met(self) -> tuple[int, int, int]:
        """The numbers of boards, classes and swap classes seen."""
        keys, symmetry = distinct(np.concatenate(self._keys)), self.game.symmetry
        positions = Positions.from_keys(keys, self.game.cells)
        classes, swap_classes = symmetry.canonical(positions), symmetry.swap_canonical(positions)
        return len(keys), len(distinct(classes)), len(distinct(swap_classes))


def _play(
    players: tuple[Player, Player],
    count: int,
    ties: str,
    random: np.random.Generator,
    record: _Record,
) -> None:
    game = record.game
    positions, live = game.start[np.zeros(count, int)], np.arange(count)
    openings = np.full((count, _OPENING_LENGTH), -1)
    for length in range(1, MAX_PLIES + 1):
        moves = game.moves(positions, np.full(len(positions), UNDECIDED))
        if game.rules.chance:
            tokens = draw_tokens(game, positions, random.random(len(positions)))
            moves = moves[game.token[moves.action] == tokens[moves.parent]]
        weights, mover = weights_by_side(players, positions, moves), players[(length - 1) % 2]
        mover.raise_if_failed()
        if ties == "first" and mover.ties:
            weights = first_in_choice(game, moves, weights > 0).astype(np.int64)
        moves = moves[pick(moves.parent, weights, random.random(len(positions)))]
        if length <= _OPENING_LENGTH:
            openings[live, length - 1] = moves.action
        positions = game.play(positions, moves)
        record.see(positions)
        results = game.results(positions)
        if length == MAX_PLIES:
            results[results == UNDECIDED] = DRAW
        over = results != UNDECIDED
        if over.any():
            record.results += np.bincount(results[over], minlength=len(WINNERS))
            record.lengths[length] += int(over.sum())
        positions, live = positions[~over], live[~over]
        if not len(live):
            break
    record.openings.update(map(tuple, openings.tolist()))


def _wilson(count: int, games: int) -> Interval:
    square = _Z_95**2
    centre = (count + square / 2) / (games + square)
    margin = _Z_95 * sqrt(count * (games - count) / games + square / 4) / (games + square)
    return Interval(centre - margin if count else 0.0, centre + margin if count < games else 1.0)
