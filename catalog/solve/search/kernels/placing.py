"""Tactics for games in which a player puts their own mark on any empty cell, and a line wins.

Needs: own tokens; any empty cell may be taken; each player's line wins for that player, or the
defender's lines count for nothing. Then *one more mark never harms its owner*, on which every rule
here rests. It is false under misère, with shared tokens, and with gravity.

The attacker's marks are always X here.
"""

from numpy import uint64 as unsigned

from catalog.rules.positions import O, X
from catalog.solve.compiled import kernel_step, popcount
from catalog.solve.search.kernels.lines import (
    key_without_dead_cells,
    sift_lines,
    threats_building_on,
)
from catalog.solve.search.kernels.state import (
    EVERYWHERE,
    PLACES_O,
    REFUTED,
    STARTS_AFRESH,
    THREATS_ONLY,
    UNANSWERED,
    Bitboard,
    Node,
    Search,
    list_move,
    lowest_cell,
)
from catalog.solve.search.pruning import Pruning

TRIES_THREATS_FIRST = True

_FORCED_MOVES = int(Pruning.FORCED_MOVES)
_DEAD_CELLS = int(Pruning.DEAD_CELLS)
_DOMINATED_CELLS = int(Pruning.DOMINATED_CELLS)
_PAIRING = int(Pruning.PAIRING)
_POTENTIAL = int(Pruning.POTENTIAL)

# A line that lacks n marks has a *potential* of 2⁻ⁿ, in units of 2⁻¹⁶ and rounded up.
_POTENTIAL_BITS = 16
_WHOLE = 1 << _POTENTIAL_BITS
_HALF = _WHOLE // 2


@kernel_step
def size_up(search: Search, parent: Node, node: Node) -> int:
    attacker_moves = (node.plies + node.attacking) >> 1
    defender_moves = attacker_moves - node.attacking
    node.zone = EVERYWHERE
    sift_lines(search, parent, node, X, attacker_moves)
    if not node.live_cells[X]:
        return REFUTED
    # A zone must allow for one more mark of the defender's, so lines that lack it stay live.
    sift_lines(search, parent, node, O, -1 if search.defender_only_blocks else defender_moves + 1)

    mover, other = (X, O) if node.attacking else (O, X)
    if node.one_short[mover]:
        return 1 if node.attacking else REFUTED
    threats = node.one_short[other]
    node.is_forced = threats != 0 and search.pruning & _FORCED_MOVES != 0
    node.zone = _zone_of_this_ply(search, node)
    if node.is_forced:
        if popcount(threats) > 1:
            return REFUTED if node.attacking else 2
        node.candidates = threats
        return UNANSWERED

    node.key_kind = 2 * search.defender_only_blocks + node.attacking
    node.key_x, node.key_o, node.candidates = node.x, node.o, node.playable
    if node.effort > THREATS_ONLY and _defender_spoils_every_line(search, node):
        return REFUTED
    if search.pruning & _DEAD_CELLS:
        key_without_dead_cells(node)
        node.candidates &= node.live_cells[X] | node.live_cells[O]
        node.plies = min(node.plies, popcount(node.candidates))
    return UNANSWERED


@kernel_step
def _zone_of_this_ply(search: Search, node: Node) -> Bitboard:
    """Where one more O would spoil the attack at this ply. `proof` adds the plies that follow.

    A defender who must block is helped by a mark that blocks for them, or that lets them win
    instead. A defender who is free to move might be helped anywhere, if their lines count.
    """
    if node.attacking:
        return 0
    if node.is_forced:
        zone: Bitboard = node.one_short[X] | node.two_short[O]
        return zone
    return 0 if search.defender_only_blocks else EVERYWHERE


@kernel_step
def _defender_spoils_every_line(search: Search, node: Node) -> bool:
    """Whether blocking alone is sure to stop the attacker.

    Erdős and Selfridge: a defender who always takes the cell of most potential never lets the total
    grow over a round, and a complete line would have a potential of 1.
    """
    if search.pruning & _PAIRING and search.pruning & _DEAD_CELLS:
        while _drop_lines_with_a_private_pair(search, node):
            pass
    node.potential = 0
    for number in range(node.first_line[X], node.first_line[O]):
        node.potential += _potential_of(popcount(search.lines[unsigned(number)] & ~node.x))
    if search.pruning & _POTENTIAL:
        return bool(node.potential < (_HALF if node.attacking else _WHOLE))
    return bool(node.potential == 0)


@kernel_step
def _potential_of(lacking: int) -> int:
    return _WHOLE >> min(lacking, _POTENTIAL_BITS)


@kernel_step
def _drop_lines_with_a_private_pair(search: Search, node: Node) -> bool:
    """Drop the attacker's lines that have two empty cells on no other live line, if there are any.

    If the attacker takes one of the two, the defender takes the other and nothing else changes.
    """
    seen = shared = node.live_cells[O] | node.x
    for number in range(node.first_line[X], node.first_line[O]):
        line = search.lines[unsigned(number)]
        shared |= seen & line
        seen |= line
    if popcount(seen & ~shared) < 2:
        return False
    # The lines that stay close up towards O's, which then need not move.
    start, live_cells = node.first_line[O], 0
    for number in range(node.first_line[O] - 1, node.first_line[X] - 1, -1):
        line = search.lines[unsigned(number)]
        if popcount(line & ~shared) < 2:
            start -= 1
            search.lines[unsigned(start)] = line
            live_cells |= line
    dropped_any: bool = start != node.first_line[X]
    node.first_line[X], node.live_cells[X] = start, live_cells
    node.two_short[X] &= live_cells
    return dropped_any


@kernel_step
def list_moves(search: Search, node: Node) -> None:
    if node.is_forced:
        cell, _ = lowest_cell(node.candidates)
        list_move(node, cell if node.attacking else cell | PLACES_O, 0)
    elif node.effort <= THREATS_ONLY:
        _list_threats(search, node)
    else:
        _weigh_cells(search, node)
        cells = _cells_worth_attacking(search, node) if node.attacking else node.candidates
        while cells:
            cell, cells = lowest_cell(cells)
            list_move(node, cell if node.attacking else cell | PLACES_O, search.weights[1, cell])


@kernel_step
def _list_threats(search: Search, node: Node) -> None:
    # With two moves left, the first must make two threats.
    cells = node.forks[X] if node.plies < 5 else node.two_short[X]
    cells &= node.candidates
    building = threats_building_on(search, node, X, node.last_attack) if cells else 0
    while cells:
        cell, cells = lowest_cell(cells)
        is_fork = (node.forks[X] >> cell) & 1
        if is_fork or (building >> cell) & 1:
            list_move(node, cell, 1 + is_fork)
        else:
            list_move(node, cell | STARTS_AFRESH, 0)


@kernel_step
def _weigh_cells(search: Search, node: Node) -> None:
    """Find each candidate's potential, its priority, and the cells that are on all of its lines."""
    cells = node.candidates
    while cells:
        cell, cells = lowest_cell(cells)
        search.weights[0, cell] = search.weights[1, cell] = 0
        search.companions[cell] = node.candidates
    for number in range(node.first_line[X], node.first_line[2]):
        is_attackers = number < node.first_line[O]
        gaps = search.lines[unsigned(number)] & node.playable
        lacking = popcount(gaps)
        potential = _potential_of(lacking) if is_attackers else 0
        priority = search.tuning[8 + 12 * node.attacking + 6 * is_attackers + min(lacking, 6) - 1]
        cells = gaps
        while cells:
            cell, cells = lowest_cell(cells)
            search.weights[0, unsigned(cell)] += potential
            search.weights[1, unsigned(cell)] += priority
            search.companions[unsigned(cell)] &= gaps


@kernel_step
def _cells_worth_attacking(search: Search, node: Node) -> Bitboard:
    """The candidates, less those after which the potential is too low, and the dominated ones."""
    if node.plies < 5 and search.pruning & _FORCED_MOVES:
        forks: Bitboard = node.forks[X] & node.candidates
        return forks
    heaviest = runner_up = 0
    cells = node.candidates
    while cells:
        cell, cells = lowest_cell(cells)
        runner_up = max(runner_up, min(heaviest, search.weights[0, cell]))
        heaviest = max(heaviest, search.weights[0, cell])

    worthwhile = 0
    cells = node.candidates
    while cells:
        cell, cells = lowest_cell(cells)
        gain = search.weights[0, cell]
        best_reply = runner_up if gain == heaviest else heaviest
        if search.pruning & _POTENTIAL and node.potential + gain - best_reply < _HALF:
            continue
        if search.pruning & _DOMINATED_CELLS and _is_dominated(search, cell):
            continue
        worthwhile |= 1 << cell
    return worthwhile


@kernel_step
def _is_dominated(search: Search, cell: int) -> bool:
    """Whether another cell is on all of this one's lines. Of equal cells, the first is kept."""
    others = search.companions[cell] ^ (1 << cell)
    while others:
        other, others = lowest_cell(others)
        is_equal = (search.companions[other] >> cell) & 1
        if other < cell or not is_equal:
            return True
    return False
