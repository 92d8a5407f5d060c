"""How much may be spent on the positions of a file or an array, and what a search then proves."""

from dataclasses import dataclass, field

from catalog.query.oracles import oracle_for, remedy_for
from catalog.rules.variant import Rules
from catalog.solve.evaluation import Detail
from catalog.solve.oracle import Budget, Oracle
from catalog.store.tablebases import Tablebases
from catalog.support.errors import NotSolvedError

SEARCHED_AT_ONCE = 16
"""Few, so that the answers of a slow search come out as it goes."""


@dataclass(frozen=True)
class Effort:
    """The options --timeout, --no-search and --detail."""

    budget: Budget = field(default_factory=Budget)
    search: bool = True
    detail: Detail = Detail.MOVES

    def oracle(self, tablebases: Tablebases, rules: Rules) -> Oracle:
        return oracle_for(tablebases, rules, self.budget, self.search)

    def ran_out(self, tablebases: Tablebases, rules: Rules) -> NotSolvedError:
        remedy = remedy_for(tablebases, rules, self.budget)
        return NotSolvedError(f"Not proved within {self.budget.timeout:g} s.\n{remedy}")
