"""Can a player ever lose, or miss a win? It is tried against every possible opponent."""

from collections.abc import Iterator

import numpy as np

from catalog.analysis.answers import Audit, Finding, Matchup, SideAudit
from catalog.analysis.grading.review import effect
from catalog.analysis.odds.arena import Arena, check_size, explore
from catalog.analysis.odds.exact import DEFAULT_PLAYERS, matchups
from catalog.analysis.players.player import Player, RandomPlayer, facing
from catalog.analysis.players.roster import PlayerSpec, Roster
from catalog.notation.printing import move_names
from catalog.query.evaluate import evaluate
from catalog.query.reading import position_texts
from catalog.rules.positions import UNDECIDED, WINNERS, Array, Positions
from catalog.solve.evaluation import Evaluation
from catalog.solve.values import choices_of, mover_scores
from catalog.store.table import StoredTable

MAX_LISTED = 1000


def audit(roster: Roster, spec: PlayerSpec, everywhere: bool) -> Audit:
    check_size(roster.tablebases, roster.game, roster.game.start, False, "An audit")
    solved = roster.tablebases.solved(roster.game.rules)
    sides = []
    for side in range(2):
        player = roster.player(spec)
        player.remember()
        sides.append(_Side(solved, roster, player, side).report(everywhere))
    certified = not any(side.mistake_count or side.failure_count for side in sides)
    can_lose = any(side.can_lose for side in sides)
    return Audit(solved.rules.name, player.name, everywhere, certified, can_lose, tuple(sides))


class _Side:
    def __init__(self, solved: StoredTable, roster: Roster, player: Player, side: int) -> None:
        self.solved, self.game, self.roster = solved, solved.game, roster
        self.player, self.side = player, side
        self.names = move_names(self.game, roster.numbering)
        self.arena = explore(self._pair(RandomPlayer("anyone", self.game)), self.game.start, False)
        # A ring's first move into a position, taking games in cell order, ends a shortest game.
        self.arrival = np.full(len(self.arena.keys), -1)
        ring, moves = np.zeros(1, np.int64), self.arena.moves
        while len(ring):
            starts, stops = (np.searchsorted(moves.parent, ring + step) for step in (0, 1))
            edges = np.concatenate([np.arange(*ends) for ends in zip(starts, stops, strict=True)])
            edges = edges[self.arrival[self.arena.child[edges]] < 0]
            edges = edges[np.sort(np.unique(self.arena.child[edges], return_index=True)[1])]
            ring = self.arena.child[edges]
            self.arrival[ring] = edges

    def _pair(self, opponent: Player) -> tuple[Player, Player]:
        return (opponent, self.player) if self.side else (self.player, opponent)

    def report(self, everywhere: bool) -> SideAudit:
        game, player = self.game, self.player
        arena = (
            explore(self.arena.players, self._all_positions(), False) if everywhere else self.arena
        )
        own = np.flatnonzero((arena.positions.turn == self.side) & (arena.results == UNDECIDED))
        own = own[np.lexsort((arena.keys[own], arena.positions.ply[own]))] if everywhere else own
        found = evaluate(self.solved, arena.positions[own])
        weights = player.weights(found.positions, found.moves)
        repeats = player.check_steady()

        played, winning = weights > 0, found.after.winner == self.side
        slow = played & found.safe & ~found.best & winning
        stalling = slow & _stalls(self.solved, arena, self.side)[own][found.moves.parent]
        wrong = played & ~found.safe | stalling
        choices = choices_of(game, found.moves)
        total, right = (np.bincount(choices, w) for w in (weights, weights * found.safe))
        matters = (np.bincount(choices, ~found.safe) > 0) & (total > 0)
        losses = np.flatnonzero(self.arena.results == 1 - self.side)
        return SideAudit(
            side=WINNERS[self.side],
            positions=len(own),
            repeats=repeats,
            decisions=int(matters.sum()),
            accuracy=float(np.mean(right[matters] / total[matters])) if matters.any() else None,
            can_lose=bool(len(losses)),
            losing_line=self._line(losses[0]) if len(losses) else None,
            mistake_count=int(wrong.sum()),
            slow_win_count=int((slow & ~stalling).sum()),
            failure_count=len(player.failures),
            mistakes=self._findings(found, wrong, stalling),
            slow_wins=self._findings(found, slow & ~stalling, stalling),
            failures=tuple(player.failures[:MAX_LISTED]),
            odds=() if player.failures else tuple(self._odds()),
        )

    def _all_positions(self) -> Positions:
        plies = sorted({tally.ply for tally in self.solved.tallies})
        classes = Positions.join([batch for ply in plies for batch in self.solved.classes(ply)])
        return self.game.symmetry.orientations(classes)[1]

    def _odds(self) -> Iterator[Matchup]:
        start = self.game.start
        for opponent in DEFAULT_PLAYERS:
            # Only the opponent adapts: the odds are those of the very player that was audited.
            players = self._pair(facing(self.player, self.roster.player(opponent))[1])
            yield from matchups(explore(players, start, False), start, "uniform", [None])

    def _line(self, number: int) -> tuple[str, ...]:
        line = []
        while number:
            line.append(self.names[self.arena.moves.action[self.arrival[number]]])
            number = self.arena.moves.parent[self.arrival[number]]
        return tuple(reversed(line))

    def _findings(self, found: Evaluation, which: Array, stalling: Array) -> tuple[Finding, ...]:
        listed = np.flatnonzero(which)[:MAX_LISTED]
        positions = found.positions[found.moves.parent[listed]]
        met = self.arena.find(positions)
        choices, scores = choices_of(self.game, found.moves), mover_scores(found.mover, found.after)
        findings = []
        for index, (at, text) in enumerate(
            zip(listed, position_texts(self.solved, positions), strict=True)
        ):
            position, action = positions[index : index + 1], int(found.moves.action[at])
            near = slice(
                *np.searchsorted(found.moves.parent, found.moves.parent[at] + np.arange(2))
            )
            good = (found.best if found.safe[at] else found.safe)[near] & (
                choices[near] == choices[at]
            )
            reason = effect(found, at, int(scores[near][good][0]), int(scores[at]))
            if stalling[at]:
                reason = "keeps the win but can be made to go round for ever"
            if why := self.player.explain(position, action):
                reason += f" ({why})"
            better = tuple(self.names[other] for other in found.moves.action[near][good])
            line = self._line(met[index]) if met[index] >= 0 else None
            findings.append(Finding(text, self.names[action], better, reason, line))
        return tuple(findings)


def _stalls(solved: StoredTable, arena: Arena, side: int) -> Array:
    """The won positions from which the opponent can surely keep the player from ever finishing."""
    size, parent = len(arena.keys), arena.moves.parent
    if not solved.rules.pieces:
        return np.zeros(size, bool)
    stuck: Array = (solved.values(arena.positions).winner == side) & (arena.results == UNDECIDED)
    while True:
        stays, leaves = (
            np.bincount(parent[stuck[arena.child] == b], minlength=size) for b in (1, 0)
        )
        still = stuck & (stays > 0) & ((arena.positions.turn != side) | (leaves == 0))
        if (still == stuck).all():
            return stuck
        stuck = still
