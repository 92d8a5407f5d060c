"""Exact odds between players."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from catalog.analysis.answers import Comparison, Interval, Matchup
from catalog.analysis.odds.arena import Arena, can_merge, check_size, explore
from catalog.analysis.odds.matchup import Solution, solve_matchup
from catalog.analysis.players.player import TIES, Player, facing
from catalog.analysis.players.roster import PlayerSpec, Roster
from catalog.query.state import GameState
from catalog.rules.positions import Positions
from catalog.store.tablebases import Tablebases
from catalog.support.errors import InputError, one_of

DEFAULT_PLAYERS = ("random", "optimal")


def meet(players: tuple[Player, Player], roots: Positions, ties: str) -> Arena:
    """The arena of two players, who must answer everywhere in it, and the same way each time."""
    for player in players:
        player.remember()
    arena = explore(players, roots, can_merge(players, ties))
    for player in players:
        player.raise_if_failed()
        player.check_steady()
        player.raise_if_failed()
    return arena


def matchups(
    arena: Arena, roots: Positions, ties: str, moves: Sequence[str | None]
) -> list[Matchup]:
    """The odds from each root. `moves` names them."""
    solution = solve_matchup(arena, ties)
    extremes: list[Solution] = [
        solution if rule == ties or not solution.ties_matter else solve_matchup(arena, rule)
        for rule in ("decisive", "drawish")
    ]
    rows = []
    for move, root in zip(moves, arena.find(roots).tolist(), strict=True):
        low, high = sorted(extreme.odds[root].draw for extreme in extremes)
        spread = Interval(low, high) if high - low > 1e-11 else None
        names = arena.players[0].name, arena.players[1].name
        value = solution.odds[root], solution.scores[root]
        rows.append(Matchup(arena.game.rules.name, move, *names, *value, spread))
    return rows


def odds(
    tablebases: Tablebases,
    states: Iterable[GameState],
    first_player: PlayerSpec | None,
    second_player: PlayerSpec | None,
    ties: str,
    by_move: bool,
    timeout: float,
) -> list[Matchup]:
    """Every match-up from every state. All are sized before the first is solved."""
    ties, jobs = one_of("tie rule", ties, TIES), []
    for state in states:
        roster = Roster(tablebases, state.game, state.numbering, timeout, state.began)
        check_size(tablebases, state.game, state.position, True, "Exact odds")
        firsts, seconds = (
            [roster.player(spec) for spec in (DEFAULT_PLAYERS if given is None else [given])]
            for given in (first_player, second_player)
        )
        for second, first in product(seconds, firsts):
            players = facing(first, second)
            check_size(
                tablebases, state.game, state.position, can_merge(players, ties), "Exact odds"
            )
            jobs.append((state, players))
    return [row for job in jobs for row in _rows(*job, ties, by_move)]


def _rows(
    state: GameState, players: tuple[Player, Player], ties: str, by_move: bool
) -> list[Matchup]:
    game, position = state.game, state.position
    if not by_move:
        return matchups(meet(players, position, ties), position, ties, [None])
    moves = game.moves(position)
    if not len(moves):
        raise InputError("The game is over, so there are no moves to rank. Leave out --by-move.")
    children = game.play(position, moves)
    names = [state.name(action) for action in moves.action.tolist()]
    rows = matchups(meet(players, children, ties), children, ties, names)
    sign = 2 * int(position.turn[0]) - 1
    return sorted(rows, key=lambda row: sign * (row.score or round(_lead(row), 11)))


def _lead(row: Matchup) -> float:
    return row.odds.first - row.odds.second


def compare(rows: Iterable[Matchup]) -> Iterator[Comparison]:
    """Each variant for which the rows hold the whole random/optimal matrix."""
    found = {
        (row.variant, row.first_player, row.second_player): row for row in rows if not row.move
    }
    for variant in dict.fromkeys(key[0] for key in found):
        keys = [(variant, *pair) for pair in product(DEFAULT_PLAYERS, DEFAULT_PLAYERS)]
        if all(key in found for key in keys):
            random, second_knows, first_knows, optimal = (found[key] for key in keys)
            skill = (_lead(first_knows) - _lead(second_knows)) / 2
            yield Comparison(
                variant, _lead(optimal), _lead(random), optimal.odds.draw, random.odds.draw, skill
            )
