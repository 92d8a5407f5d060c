"""Which claims to work on next, and for how long.

Work goes in *rounds*. A round allows each open claim so many nodes for each of the tactics'
methods, and the next round allows several times more. So an easy claim never waits for a hard one,
nor the right method for a wrong one, and the table carries each round's work into the next.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from time import monotonic

import numpy as np

from catalog.rules.positions import DRAW, Mask
from catalog.solve.evaluation import Detail
from catalog.solve.search.bounds import Bounds, Family
from catalog.solve.search.claims import NEVER
from catalog.solve.search.engine import QUICK_NODES, Engine

_FIRST_ROUND = 1 << 8
_FIRST_ROUND_FOR_A_WITNESS = 1 << 4
"""Usually the table has the witness, and the other moves should cost next to nothing."""
_ROUND_GROWTH = 4


@dataclass(frozen=True)
class Prover:
    """Narrows bounds until `deadline`, by the clock `monotonic`, or until `must_stop` says so.

    With `quick`, it gives up on claims that take more than a moment.
    """

    engine: Engine
    deadline: float
    must_stop: Callable[[], bool]
    quick: bool = False

    def prove(self, family: Family, detail: Detail) -> None:
        """Prove what `detail` asks, the most useful first."""
        if detail == Detail.WINNER:
            self._winners(family.parents)
            self._witnesses(family, Detail.WINNER)
        elif self.quick:
            self._all_that_is_easy(family, detail)
        elif detail == Detail.PLIES:
            self._winners(family.parents)
            self._witnesses(family, Detail.WINNER)
            self.values(family.parents)
            self._witnesses(family, Detail.PLIES)
        else:
            self._every_move(family)
        family.pass_up()
        family.pass_down()

    def _all_that_is_easy(self, family: Family, detail: Detail) -> None:
        self.values(family.parents)
        if detail == Detail.PLIES:
            self._witnesses(family, Detail.PLIES)
        else:
            family.pass_down()
            self.values(family.children)

    def _every_move(self, family: Family) -> None:
        """The position's winner may take all the time. No later step takes it all from the next."""
        self._winners(family.parents)
        self._with_share(1 / 2)._witnesses(family, Detail.WINNER)
        self._with_share(1 / 2).values(family.parents)
        self._with_share(1 / 4)._witnesses(family, Detail.PLIES)
        self._with_share(2 / 3)._winners(family.children)
        self.values(family.children)

    def _with_share(self, share: float) -> Prover:
        """A prover that has this share of the time that is left."""
        now = monotonic()
        return replace(self, deadline=now + share * (self.deadline - now))

    def values(self, bounds: Bounds) -> None:
        """Prove who wins, and in exactly how many plies."""
        bounds.records["horizon"], bounds.records["enough"] = bounds.plies_left[:, None], 0
        self._work_on(bounds, lambda: ~bounds.is_exact, _FIRST_ROUND, QUICK_NODES)

    def _winners(self, bounds: Bounds) -> None:
        bounds.records["horizon"] = bounds.records["enough"] = bounds.plies_left[:, None]
        self._work_on(bounds, lambda: ~bounds.winner_is_known, _FIRST_ROUND, QUICK_NODES)

    def _witnesses(self, family: Family, detail: Detail) -> None:
        """Find a *witness* for each position: a move that is proved to be as good as it is.

        For a win, that is a move that wins as fast. Otherwise it is one that holds out as long.
        """
        family.pass_down()
        parents, children, parent = family.parents, family.children, family.parent
        child, mover = np.arange(len(children)), parents.records["turn"][parent]
        is_won = parents.at_most[parent, mover] < NEVER
        if self.engine.game.full_board_result != DRAW:
            # A player who wins by a full board needs only to hold out.
            is_won &= mover != self.engine.game.full_board_result
        if detail == Detail.WINNER:
            is_lost = parents.at_most[parent, 1 - mover] < NEVER
            is_wanted = parents.winner_is_known[parent] & ~is_lost
        else:
            is_wanted = parents.is_exact[parent]

        player = np.where(is_won, mover, 1 - mover)
        as_fast, as_long = parents.at_most[parent, player] - 1, parents.at_least[parent, player] - 2
        horizon = np.minimum(np.where(is_won, as_fast, as_long), children.plies_left)
        children.records["horizon"] = 0
        children.records["horizon"][child, player] = horizon
        children.records["enough"] = children.records["horizon"]

        def candidates() -> Mask:
            wins = children.at_most[child, player] <= horizon
            holds = children.at_least[child, player] > horizon
            has_witness = np.zeros(len(parents), bool)
            has_witness[parent[np.where(is_won, wins, holds)]] = True
            is_open: Mask = is_wanted & ~(has_witness[parent] | wins | holds)
            return is_open

        self._work_on(children, candidates, _FIRST_ROUND_FOR_A_WITNESS, _FIRST_ROUND_FOR_A_WITNESS)

    def _work_on(self, bounds: Bounds, is_open: Callable[[], Mask], first: int, last: int) -> None:
        """Go round after round until no position is open, or time is up.

        The rounds of `first` to `last` nodes are made in one call, and later ones singly.
        """
        while (open_now := is_open()).any() and not self._is_over():
            if self.quick and last > QUICK_NODES:
                return
            bounds.records["closed"] = ~open_now
            attempts = self.engine.tactics.attempts(first, last, _ROUND_GROWTH)
            self.engine.narrow(bounds.records, attempts, self._is_over)
            first = last = last * _ROUND_GROWTH

    def _is_over(self) -> bool:
        return self.must_stop() or monotonic() > self.deadline
