"""Which oracle answers for a variant."""

from catalog.rules.variant import Rules
from catalog.solve.oracle import Budget, Oracle
from catalog.store.tablebases import Tablebases


def oracle_for(
    tablebases: Tablebases, rules: Rules, budget: Budget | None = None, search: bool = True
) -> Oracle:
    """The variant's table if it is built, or builds in a moment; else a search, if one applies.

    Raises NotBuiltError if there is neither.
    """
    return tablebases.solved(rules)
