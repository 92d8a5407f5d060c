"""From claims to questions for `proof`, and from its answers back to the claims' bounds.

The claim in hand is that of `search.attacker`. Two threads may narrow one claim at once. The worst
that can come of it is that a true bound is replaced by a looser true one.
"""

from typing import Any

from catalog.rules.positions import DRAW, SECOND
from catalog.solve.compiled import kernel_step
from catalog.solve.search.claims import NEVER, Method
from catalog.solve.search.kernels.state import (
    EVERYWHERE,
    FULL_EFFORT,
    REFUTED,
    THREATS_ONLY,
    UNANSWERED,
    Claims,
    Search,
)

Attempt = Any
"""A record of type ATTEMPT."""

_SHORTEST_FIRST = int(Method.SHORTEST_FIRST)
_LIKELY_MOVES = int(Method.LIKELY_MOVES)
_BLOCKING_ALONE = int(Method.BLOCKING_ALONE)


@kernel_step
def first_effort(attempt: Attempt) -> int:
    return THREATS_ONLY + 1 if attempt.method == _LIKELY_MOVES else FULL_EFFORT


@kernel_step
def plies_to_ask(search: Search, claims: Claims, attempt: Attempt) -> int:
    """Within how many plies to ask for a win next; or 0 if the attempt has nothing to ask."""
    attacker = search.attacker
    at_most = claims.at_most[attacker]
    if at_most <= claims.enough[attacker] or (at_most < NEVER) != attempt.is_for_distance:
        return 0
    if attacker == search.full_board_result:
        return 0  # This claim follows from the other.
    if attempt.method == _BLOCKING_ALONE and search.full_board_result != DRAW:
        return 0  # The defender never does more.
    longest: int = min(claims.horizon[attacker], at_most - 1)
    if claims.at_least[attacker] > longest:
        return 0
    if attempt.method == _SHORTEST_FIRST:
        return min(longest, _next_ending(search, claims, claims.at_least[attacker]))
    return longest


@kernel_step
def _can_end_at(search: Search, claims: Claims, plies: int) -> bool:
    """Whether the player who makes that ply can complete a line that wins for the attacker."""
    mover = claims.turn ^ ((plies - 1) & 1)
    return bool(search.can_end_game[mover, search.attacker])


@kernel_step
def _next_ending(search: Search, claims: Claims, plies: int) -> int:
    return plies if _can_end_at(search, claims, plies) else plies + 1


@kernel_step
def set_root(search: Search, claims: Claims, attempt: Attempt, plies: int, effort: int) -> None:
    """Put a question at the top of the path."""
    root = search.path[1]
    if search.attacker_is_x and search.attacker == SECOND:
        root.x, root.o = claims.o, claims.x
    else:
        root.x, root.o = claims.x, claims.o
    root.playable = claims.playable
    root.attacking = claims.turn == search.attacker
    root.plies = plies if _can_end_at(search, claims, plies) else plies - 1
    root.effort = effort
    root.last_move, root.last_attack = 0, EVERYWHERE
    has_no_lines = search.full_board_result != DRAW
    search.defender_only_blocks = has_no_lines or attempt.method == _BLOCKING_ALONE


@kernel_step
def note_answer(search: Search, claims: Claims, attempt: Attempt, plies: int, answer: int) -> bool:
    """Narrow the claims by the answer to a question. Returns whether it proved anything."""
    attacker, defender = search.attacker, 1 - search.attacker
    if answer == REFUTED:
        at_least = _next_ending(search, claims, plies + 1)
        if at_least > claims.plies_left:
            at_least = NEVER
            if defender == search.full_board_result:
                claims.at_least[defender] = claims.at_most[defender] = claims.plies_left
        claims.at_least[attacker] = max(claims.at_least[attacker], at_least)
        return True
    if answer == UNANSWERED or attempt.method == _BLOCKING_ALONE:
        return False
    claims.at_most[attacker] = min(claims.at_most[attacker], answer)
    claims.at_least[defender] = NEVER
    return True
