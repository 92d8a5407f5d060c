"""How much may be spent on the positions of a file or an array, and what a search then proves."""

from dataclasses import dataclass, field

from catalog.query.oracles import oracle_for
from catalog.rules.positions import Positions
from catalog.rules.variant import Rules
from catalog.solve.evaluation import Detail, Evaluation
from catalog.solve.oracle import Budget, Oracle, Table, evaluate_by_values
from catalog.solve.values import Values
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

    def evaluate(self, oracle: Oracle, positions: Positions, values: Values | None) -> Evaluation:
        """Pass the `values` that a table gave when the positions were read."""
        if values is not None and holds_every_position(oracle):
            return evaluate_by_values(oracle, positions, values)
        return oracle.evaluate(positions, self.detail)

    def ran_out(self, rules: Rules) -> NotSolvedError:
        return NotSolvedError(
            f"Not proved within {self.budget.timeout:g} s.\n"
            f"Raise --timeout, ask less with --detail winner, or run: ttt build {rules.name}"
        )


def holds_every_position(oracle: Oracle | None) -> bool:
    """A table that keeps only its early plies is as slow as a search, and may run out of time."""
    return isinstance(oracle, Table) and getattr(oracle, "keep_plies", None) is None
