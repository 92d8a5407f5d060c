"""The steps of a visit to one node, which `proof.prove` takes in order.

A visit makes one or more *passes* over the node's moves. The attacker's first pass tries threats
alone: they are few, and such a win has a small zone. Each further pass takes more effort, up to
the node's own.
"""

from catalog.rules.positions import O, X
from catalog.solve.compiled import kernel_step, popcount
from catalog.solve.search.kernels import table
from catalog.solve.search.kernels.machine_words import load, store
from catalog.solve.search.kernels.state import (
    CELL,
    EVERYWHERE,
    FULL_EFFORT,
    PLACES_O,
    PUT_OFF,
    REFUTED,
    STARTS_AFRESH,
    THREATS_ONLY,
    UNANSWERED,
    Bitboard,
    Node,
    Search,
    lowest_cell,
)
from catalog.solve.search.pruning import Pruning

_TABLE, _SYMMETRY, _ZONES = int(Pruning.TABLE), int(Pruning.SYMMETRY), int(Pruning.ZONES)

_TOKEN_AND_CELL = PLACES_O | CELL
_NO_MOVE = -1
_TOO_COSTLY = -1

_QUIET_MOVE_COST = 4
"""The effort that the attacker's likeliest move costs, outside a sequence of threats."""
_EFFORT_FOR_NO_QUIET_MOVE = THREATS_ONLY + _QUIET_MOVE_COST
_EFFORT_STEP = 2

_DEEPEST_SHARED = 14
"""Threads divide up the moves of nodes down to this depth."""


@kernel_step
def look_up(search: Search, node: Node) -> bool:
    """Whether the table settles the node. If so it sets the answer, which may be UNANSWERED."""
    # A forced move is quicker to make than to look up.
    node.uses_table = search.pruning & _TABLE != 0 and not node.is_forced
    if not node.uses_table:
        node.best_move = node.vain_effort = 0
        return False
    _turn_key_to_standard(search, node)
    table.recall(search, node)
    if node.is_turned:
        node.best_move, node.known_zone = 0, EVERYWHERE
    if 0 < node.wins_within <= node.plies:
        node.answer, node.zone = node.wins_within, node.known_zone
        return True
    if node.holds_for >= node.plies:
        node.answer = REFUTED
        return True
    if node.vain_plies < node.plies:
        node.vain_effort = 0
    node.answer = UNANSWERED
    return bool(node.vain_effort and node.vain_effort >= node.effort)


@kernel_step
def _turn_key_to_standard(search: Search, node: Node) -> None:
    """Key an early position by the least of its orientations. Its cells then mean nothing."""
    is_early = popcount(node.x | node.o) <= search.symmetric_marks
    node.is_turned = is_early and search.pruning & _SYMMETRY != 0
    if not node.is_turned:
        return
    node.key_x, node.key_o = node.x, node.o
    for symmetry in range(1, search.symmetry_count):
        x = _image(search, symmetry, node.x)
        if x <= node.key_x:
            o = _image(search, symmetry, node.o)
            if x < node.key_x or o < node.key_o:
                node.key_x, node.key_o = x, o


@kernel_step
def _image(search: Search, symmetry: int, marks: Bitboard) -> Bitboard:
    image = 0
    while marks:
        cell, marks = lowest_cell(marks)
        image |= 1 << search.symmetries[symmetry, cell]
    return image


@kernel_step
def plan_first_pass(search: Search, node: Node) -> None:
    node.deciding_move, node.pass_effort = _NO_MOVE, node.effort
    if search.tries_threats_first and node.attacking and not node.is_forced:
        node.pass_effort = min(node.effort, THREATS_ONLY)
        if node.vain_effort >= THREATS_ONLY:
            node.pass_effort = _effort_after(search, node, node.vain_effort)


@kernel_step
def plan_next_pass(search: Search, node: Node) -> bool:
    """Raise the effort, if that could still bring an answer. Returns whether it did."""
    if node.answer != UNANSWERED or node.pass_effort == node.effort:
        return False
    node.pass_effort = _effort_after(search, node, node.pass_effort)
    return bool(node.pass_effort > _EFFORT_FOR_NO_QUIET_MOVE)


@kernel_step
def _effort_after(search: Search, node: Node, vain_effort: int) -> int:
    """A search of likely moves finds the shallow wins first. A full one would only lose by it."""
    if node.effort == FULL_EFFORT:
        return FULL_EFFORT
    effort: int = min(node.effort, max(vain_effort, _EFFORT_FOR_NO_QUIET_MOVE) + _EFFORT_STEP)
    return effort


@kernel_step
def begin_pass(node: Node) -> None:
    """Get ready to go through the listed moves, and set the answer that stands if none decides."""
    if node.best_move:
        _bring_to_front(node, node.best_move - 1)
    node.rank, node.replies_left = -1, EVERYWHERE
    if not node.attacking:
        node.answer = 1
    elif node.pass_effort > THREATS_ONLY or node.is_forced:
        node.answer = REFUTED
    else:
        node.answer = UNANSWERED


@kernel_step
def _bring_to_front(node: Node, token_and_cell: int) -> None:
    for rank in range(1, node.move_count):
        move = node.moves[rank]
        if move & _TOKEN_AND_CELL == token_and_cell:
            for place in range(rank, 0, -1):
                node.moves[place] = node.moves[place - 1]
            node.moves[0] = move
            return


@kernel_step
def make_next_move(search: Search, node: Node, child: Node, depth: int) -> bool:
    """Set the child's question to that after the next move worth trying, if there is one."""
    while node.rank + 1 < node.move_count:
        node.rank += 1
        move = node.moves[node.rank]
        taken = 1 << (move & CELL)
        if not node.replies_left & taken:
            continue
        child.effort = _effort_left(search, node, move)
        if child.effort == _TOO_COSTLY:
            node.answer = UNANSWERED
            continue
        child.x = node.x if move & PLACES_O else node.x | taken
        child.o = node.o | taken if move & PLACES_O else node.o
        if _leave_to_another_thread(search, node, child, depth):
            continue
        child.playable = (node.playable ^ taken) | search.above[move & CELL]
        child.attacking = not node.attacking
        child.plies = node.plies - 1
        child.last_move = taken
        child.last_attack = taken if node.attacking else node.last_attack
        return True
    return False


@kernel_step
def _effort_left(search: Search, node: Node, move: int) -> int:
    """The effort for what follows a move, or _TOO_COSTLY.

    The defender's moves are free, and so are blocks, and threats that build on the last move.
    Others cost more the further down the list they are, so likely play is followed deepest.
    """
    effort: int = node.pass_effort
    if effort == FULL_EFFORT or node.is_forced or not node.attacking:
        return effort
    if effort <= THREATS_ONLY:
        return effort - 1 if move & STARTS_AFRESH else effort
    effort -= _QUIET_MOVE_COST + search.cost_of_rank * _bit_length(node.rank)
    return effort if effort > THREATS_ONLY else _TOO_COSTLY


@kernel_step
def _bit_length(number: int) -> int:
    length = 0
    while number >> length:
        length += 1
    return length


@kernel_step
def _leave_to_another_thread(search: Search, node: Node, child: Node, depth: int) -> bool:
    """Put a move off, once, if another thread is searching it; otherwise note that this one is.

    The first move is never put off: it usually decides the node, so all threads help with it.
    """
    node.busy_slot = 0
    if not search.busy_list or depth > _DEEPEST_SHARED or node.pass_effort <= THREATS_ONLY:
        return False
    move = node.moves[node.rank]
    slot, note = table.busy_slot(search, child.x, child.o)
    if node.rank > 0 and not move & PUT_OFF and load(slot) == note:
        node.moves[node.move_count] = move | PUT_OFF
        node.move_count += 1
        return True
    store(slot, note)
    node.busy_slot = slot
    return False


@kernel_step
def take_in(search: Search, node: Node, child: Node, answer: int) -> bool:
    """Take in the answer after the move in hand. Returns whether it decides the node."""
    if node.busy_slot:
        store(node.busy_slot, 0)
    if node.attacking:
        if answer <= 0:
            if answer == UNANSWERED:
                node.answer = UNANSWERED
            return False
        node.answer = answer + 1
        # The table does not tell dead cells apart, so no zone may name one.
        is_a_pass = not child.last_move & (node.live_cells[X] | node.live_cells[O])
        node.zone |= EVERYWHERE if is_a_pass else child.zone | child.last_move
    elif answer > 0:
        node.answer = max(node.answer, answer + 1)
        node.zone |= child.zone
        if search.pruning & _ZONES and not child.zone & child.last_move:
            # The attack wins against this reply and any one mark outside its zone together.
            node.replies_left &= child.zone
        return False
    else:
        node.answer = answer
    node.deciding_move = node.moves[node.rank]
    return True


@kernel_step
def settle_zone(node: Node) -> None:
    """A win that makes use of every reply would fail if the defender could play elsewhere."""
    if not (node.attacking or node.is_forced) and node.replies_left == EVERYWHERE:
        node.zone = EVERYWHERE


@kernel_step
def write_down(search: Search, node: Node, nodes_spent: int) -> None:
    """Add the node's answer to what the table knew."""
    if not node.uses_table:
        return
    if node.answer > 0:
        node.wins_within = node.answer
        node.known_zone = EVERYWHERE if node.is_turned else node.zone
    elif node.answer == REFUTED:
        node.holds_for = node.plies
    else:
        node.vain_effort, node.vain_plies = node.effort, node.plies
    if node.deciding_move != _NO_MOVE and not node.is_turned:
        node.best_move = (node.deciding_move & _TOKEN_AND_CELL) + 1
    table.remember(search, node, _bit_length(nodes_spent))
