"""Which oracle answers for a variant, and what is said when it cannot."""

from functools import lru_cache

from catalog.rules.game import Game, game_of
from catalog.rules.variant import Rules
from catalog.solve.oracle import Budget, Oracle
from catalog.store.tablebases import Tablebases
from catalog.support.errors import NotBuiltError

# What release 0.1 could build. These never change: its users' programs rest on them.
_FIRST_OPTIONS = {"board", "points", "k", "shape", "lines", "links", "tokens", "p", "bag"}
_FIRST_OPTIONS |= {"goal", "gravity", "pieces", "move"}
_FIRST_CELLS, _FIRST_PACKED_CELLS = 32, 27
_FIRST_ROW_POSITIONS, _FIRST_ROW_EDGES = 6_500_000, 150_000_000


def oracle_for(
    tablebases: Tablebases, rules: Rules, budget: Budget | None = None, search: bool = True
) -> Oracle:
    """The variant's table if it is built, or builds in a moment; else a search, if one applies.

    Raises NotBuiltError if there is neither.
    """
    try:
        return tablebases.solved(rules)
    except NotBuiltError:
        from catalog.solve.on_demand import on_demand_oracle

        if search and (oracle := on_demand_oracle(game_of(rules), budget or Budget())):
            return oracle
        raise


@lru_cache(maxsize=64)
def allows_partial(game: Game) -> bool:
    """Whether an answer may leave some moves unproved.

    A program written before there was a search builds a variant on NotBuiltError, and takes any
    answer to be whole. So what could be built then gets a whole answer or that error.
    """
    from catalog.solve.estimate import estimate_size

    options = game.rules.options()
    if game.cells > _FIRST_CELLS or options.keys() - _FIRST_OPTIONS:
        return True
    if options.get("goal") == "order":
        return True
    packable = not options.keys() & {"tokens", "gravity", "pieces"}
    packable &= options.get("goal") in (None, "misere")
    if packable and game.cells <= _FIRST_PACKED_CELLS:
        return False
    size = estimate_size(game)
    return size.positions > _FIRST_ROW_POSITIONS or size.edges > _FIRST_ROW_EDGES
