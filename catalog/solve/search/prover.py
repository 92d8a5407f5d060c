"""Which question to ask next, and for how long.

A *goal* picks the claims that are still open for it, each with the plies to ask about. The prover
goes at them in *rounds*. A round allows each claim so many nodes for each of the tactics' attempts,
and the next round allows several times more. So an easy claim never waits for a hard one, nor the
right method for a wrong one, and the table carries each round's work into the next.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from math import inf
from time import monotonic
from typing import NamedTuple

import numpy as np

from catalog.rules.game import Game
from catalog.rules.positions import FIRST, SECOND, Array, O, X
from catalog.solve.evaluation import Detail
from catalog.solve.search.bounds import NEVER, Bounds, Family, Indexes
from catalog.solve.search.engine import QUICK_NODES, Engine
from catalog.solve.search.kernels.state import QUESTION, REFUTED
from catalog.solve.search.tactics import Attempt, Method, tokens_allowed

_FIRST_ROUND = 1 << 10
_FIRST_ROUND_FOR_A_WITNESS = 1 << 4
"""Usually the table has the witness, and the other moves should cost next to nothing."""
_ROUND_GROWTH = 4


class Open(NamedTuple):
    """Claims, and for each the question: is it a win within so many plies?"""

    claims: Indexes
    plies: Array


@dataclass(frozen=True)
class Prover:
    """Narrows bounds until `deadline`, by the clock `monotonic`, or until `must_stop` says so.

    With `quick`, it gives up on claims that take more than a moment.
    """

    engine: Engine
    deadline: float
    must_stop: Callable[[], bool]
    quick: bool = False

    def prove_values(self, bounds: Bounds) -> None:
        self._winners(bounds)
        self._distances(bounds)

    def prove(self, family: Family, detail: Detail) -> None:
        """Prove what `detail` asks, in order of use: no step takes all the time from the next."""
        parents, children = family.parents, family.children
        self._winners(parents)
        if detail == Detail.MOVES:
            self._with_share(1 / 4)._witnesses(family, Detail.WINNER)
            self._with_share(1 / 2)._distances(parents)
            family.pass_down()
            self._with_share(2 / 3)._winners(children)
            family.pass_up()
            self._with_share(1 / 2)._distances(parents)
            self._with_share(1 / 2)._witnesses(family, Detail.PLIES)
            self._with_share(1 / 2)._winners(children)
            self._with_share(1 / 2)._distances(children)
            self.prove_values(children)
        else:
            self._witnesses(family, Detail.WINNER)
            if detail == Detail.PLIES:
                self._distances(parents)
                self._witnesses(family, Detail.PLIES)
        family.pass_up()
        family.pass_down()

    def _with_share(self, share: float) -> "Prover":
        """A prover that has this share of the time that is left."""
        now = monotonic()
        return replace(self, deadline=now + share * (self.deadline - now))

    def _winners(self, bounds: Bounds) -> None:
        def undecided() -> Open:
            is_open = (bounds.at_least < NEVER) & (bounds.at_most == NEVER)
            if self.engine.tactics.mover_first:
                movers = 2 * np.arange(len(bounds)) + bounds.positions.turn
                is_open[movers ^ 1] &= ~is_open[movers]
            claims = np.flatnonzero(is_open)
            return Open(claims, bounds.plies_left[claims >> 1])

        self._pursue(bounds, undecided, self.engine.tactics.for_winner, _FIRST_ROUND)

    def _distances(self, bounds: Bounds) -> None:
        def inexact() -> Open:
            claims = np.flatnonzero((bounds.at_least < bounds.at_most) & (bounds.at_most < NEVER))
            return Open(claims, bounds.at_most[claims] - 1)

        self._pursue(bounds, inexact, self.engine.tactics.for_distance, _FIRST_ROUND)

    def _witnesses(self, family: Family, detail: Detail) -> None:
        """Find a *witness* for each position: a move that is proved to be as good as it is.

        For a win, that is a move that wins as fast. Otherwise it is one that holds out as long.
        """
        family.pass_down()
        parents, children, parent = family.parents, family.children, family.parent
        movers = 2 * parent + parents.positions.turn[parent]
        is_won, is_lost = parents.at_most[movers] < NEVER, parents.at_most[movers ^ 1] < NEVER
        # A player who wins by a full board needs only to hold out.
        is_won &= movers & 1 != self.engine.game.full_board_result
        if detail == Detail.WINNER:
            wanted = parents.winner_is_known[parent] & ~is_lost
        else:
            wanted = parents.is_exact[parent]
        claims = 2 * np.arange(len(children)) + np.where(is_won, movers & 1, (movers & 1) ^ 1)
        plies = np.where(is_won, parents.at_most[movers] - 1, parents.at_least[movers ^ 1] - 2)
        plies = np.minimum(plies, children.plies_left)

        def candidates() -> Open:
            wins, holds = children.at_most[claims] <= plies, children.at_least[claims] > plies
            has_witness = np.zeros(len(parents), bool)
            has_witness[parent[np.where(is_won, wins, holds)]] = True
            is_open = wanted & ~has_witness[parent] & ~wins & ~holds
            return Open(claims[is_open], plies[is_open])

        attempts = self.engine.tactics.for_winner
        self._pursue(children, candidates, attempts, _FIRST_ROUND_FOR_A_WITNESS)

    def _pursue(
        self, bounds: Bounds, goal: Callable[[], Open], attempts: tuple[Attempt, ...], nodes: int
    ) -> None:
        """Go round after round until the goal has no open claim, or time is up."""
        while nodes <= (QUICK_NODES if self.quick else inf):
            for method, share, most_nodes in attempts:
                nodes_each = int(min(nodes * share, most_nodes))
                tried = np.full(2 * len(bounds), False)
                while True:
                    claims, plies = goal()
                    if not len(claims) or self._is_over():
                        return
                    fresh = ~tried[claims]
                    if not fresh.any():
                        break
                    claims, plies = claims[fresh], plies[fresh]
                    tried[claims] = ~self._ask(bounds, Open(claims, plies), method, nodes_each)
            nodes *= _ROUND_GROWTH

    def _is_over(self) -> bool:
        return self.must_stop() or monotonic() > self.deadline

    def _ask(self, bounds: Bounds, asked: Open, method: Method, nodes_each: int) -> Array:
        """Put one question for each claim, and note the answers. Returns which were answered."""
        game = self.engine.game
        claims, plies = asked
        positions, attacker = bounds.positions[claims >> 1], claims & 1
        attacking = positions.turn == attacker
        # A win can come only on the move of a player who can complete a line that gives it.
        ends_game = _ends_game(game)[attacker]
        ends_on_odd_plies = np.where(attacking, ends_game[:, 0], ends_game[:, 1])
        ends_on_even_plies = np.where(attacking, ends_game[:, 1], ends_game[:, 0])

        def cannot_end_at(plies: Array) -> Array:
            return ~np.where(plies & 1, ends_on_odd_plies, ends_on_even_plies)

        if method is Method.SHORTEST_FIRST:
            fewest = bounds.at_least[claims]
            plies = np.minimum(plies, fewest + cannot_end_at(fewest))

        questions = np.zeros(len(claims), QUESTION)
        twins = (
            positions.swapped(attacker == SECOND)
            if self.engine.tactics.attacker_is_x
            else positions
        )
        questions["x"], questions["o"] = twins.x, twins.o
        questions["playable"] = game.playable_cells(positions.x | positions.o)
        questions["attacker"], questions["attacking"] = attacker, attacking
        questions["plies"] = plies - cannot_end_at(plies)
        # A player who wins by a full board has no lines to search for. Bounds works theirs out.
        questions["closed"] = attacker == game.full_board_result
        self.engine.answer(questions, method, nodes_each, self._is_over)

        answers = questions["answer"]
        won, refuted = answers > 0, answers == REFUTED
        if method is Method.BLOCKING_ALONE:
            won[:] = False
        if won.any():
            bounds.wins_within(claims[won], answers[won])
        if refuted.any():
            bounds.holds_for(claims[refuted], (plies + cannot_end_at(plies + 1))[refuted])
        answered: Array = won | refuted
        return answered


@lru_cache(maxsize=32)
def _ends_game(game: Game) -> Array:
    """For each winner: whether their own move can end the game so, and whether the other's can."""
    allowed = tokens_allowed(game)

    def can_end(completer: int, winner: int) -> bool:
        results = game.line_results[completer]
        return any(allowed[completer, token] and results[token] == winner for token in (X, O))

    return np.array([[can_end(p, p), can_end(1 - p, p)] for p in (FIRST, SECOND)])
