"""Tactics for Connect Four and its kin: own marks fall down columns, and a straight row wins.

Needs: own tokens; gravity with no blocked cell; each player's line wins for that player; lines are
equally long runs in at most four directions. The attacker's marks are always X here.

     0  1  2  3  4  5  6      A direction's *stride* is the step from a cell to the next on a line:
     7  8  9 10 11 12 13      here 1, 6, 7 and 8. Each direction has a lane, in which a line is
    14 15 16 17 18 19 20      the bit of its first cell. So four shifts look at every line at once.
    21 22 23 24 25 26 27
"""

from numpy import int64, uint64

from catalog.solve.compiled import kernel_step, popcount
from catalog.solve.search.kernels import table
from catalog.solve.search.kernels.machine_words import (
    Lanes,
    count_in_lanes,
    lanes_of,
    union_of_lanes,
)
from catalog.solve.search.kernels.state import (
    CELL,
    EVERYWHERE,
    MOST_CELLS,
    PLACES_O,
    REFUTED,
    UNANSWERED,
    Bitboard,
    Node,
    Search,
    list_move,
    lowest_cell,
)
from catalog.solve.search.pruning import Pruning

_FORCED_MOVES = int(Pruning.FORCED_MOVES)
_FOLLOW_UP = int(Pruning.FOLLOW_UP)

# What a move gains in priority for each of these. They were tuned by counting nodes.
_DECISIVE = 1 << 20
_THREAT_TO_BLOCK = 90
_STANDING_THREAT = 32
_STANDING_THREAT_IN_OWN_ROW = 32
_OWN_THREAT_GIVEN_AWAY = -128
_SAFE_REPLY = -12
_FOLLOWS_LAST_MOVE = 10
_BEGUN_LINE_CONTINUED = 8
_OWN_ROW = 4
_LINE_SPOILED = 4
_LINE_THROUGH_CELL = 4


@kernel_step
def size_up(search: Search, parent: Node, node: Node) -> int:
    mover, other = (node.x, node.o) if node.attacking else (node.o, node.x)
    empty = search.full & ~(mover | other)
    node.zone = EVERYWHERE
    if node.plies < 1 or not empty:
        return REFUTED
    node.movers_threats = _threats(search, mover, empty)
    if node.movers_threats & node.playable:
        return 1 if node.attacking else REFUTED

    threats = _threats(search, other, empty)
    node.candidates, node.is_forced = node.playable, False
    if search.pruning & _FORCED_MOVES:
        node.candidates = _moves_that_do_not_lose(search, node.playable, threats)
        if not node.candidates:
            return REFUTED if node.attacking or node.plies < 2 else 2
        if node.plies < (3 if node.attacking else 4):
            return REFUTED
        node.is_forced = popcount(node.candidates) == 1

    if search.pruning & _FOLLOW_UP and not threats & node.playable:
        holds, wins_within = _follow_up(search, mover, other, node.playable, threats)
        if node.attacking and holds:
            return REFUTED
        if not node.attacking and 0 < wins_within <= node.plies:
            return wins_within
    node.key_x, node.key_o, node.key_kind = node.x, node.o, node.attacking
    return UNANSWERED


@kernel_step
def _in_every_lane(word: int) -> Lanes:
    return lanes_of(word, word, word, word)


@kernel_step
def _directions(search: Search) -> tuple[Lanes, Lanes]:
    """Each direction's stride, and the cells at which its lines start."""
    strides, starts = search.strides, search.line_starts
    return (
        lanes_of(strides[0], strides[1], strides[2], strides[3]),
        lanes_of(starts[0], starts[1], starts[2], starts[3]),
    )


@kernel_step
def _complete_lines(search: Search, marks: Bitboard) -> Lanes:
    strides, complete = _directions(search)
    next_cells = _in_every_lane(marks)
    for _ in range(search.line_length):
        complete = complete & next_cells
        next_cells = next_cells >> strides
    return complete


@kernel_step
def _threats(search: Search, marks: Bitboard, empty: Bitboard) -> Bitboard:
    """The empty cells that would complete a line of these marks, playable yet or not."""
    strides, complete = _directions(search)
    nearly_complete = complete
    next_cells = _in_every_lane(marks)
    for _ in range(search.line_length):
        nearly_complete = (nearly_complete & next_cells) | complete
        complete = complete & next_cells
        next_cells = next_cells >> strides
    their_cells = nearly_complete
    for _ in range(search.line_length - 1):
        their_cells = (their_cells << strides) | nearly_complete
    threats: Bitboard = union_of_lanes(their_cells) & empty
    return threats


@kernel_step
def _just_under(search: Search, cells: Bitboard) -> Bitboard:
    under: Bitboard = cells << search.columns
    return under


@kernel_step
def _shifted_up(cells: Bitboard, shift: int) -> Bitboard:
    """A plain `>>` would copy the last cell of a board of 64, which is the sign."""
    return int64(uint64(cells) >> uint64(shift))  # type: ignore[return-value]


@kernel_step
def _just_over(search: Search, cells: Bitboard) -> Bitboard:
    return _shifted_up(cells, search.columns)


@kernel_step
def _all_over(search: Search, cells: Bitboard) -> Bitboard:
    over, shift = _just_over(search, cells), search.columns
    while shift < MOST_CELLS:
        over |= _shifted_up(over, shift)
        shift *= 2
    return over


@kernel_step
def _moves_that_do_not_lose(search: Search, playable: Bitboard, threats: Bitboard) -> Bitboard:
    """The moves after which the other player, whose threats are given, cannot win at once."""
    must_block = playable & threats
    if popcount(must_block) > 1:
        return 0
    return (must_block if must_block else playable) & ~_just_under(search, threats)


@kernel_step
def _follow_up(
    search: Search, leader: Bitboard, follower: Bitboard, playable: Bitboard, threats: Bitboard
) -> tuple[bool, int]:
    """Whether the player who is not to move holds by following, and within how many plies they win.

    The *follower* answers each move of the *leader* with the cell above it, and so gets the top
    row and every second row below. Such cells that are playable now are answered with each other.
    That takes an even number of empty cells. With an odd number the follower needs a threat in one
    of the leader's rows: its column ends there, so in it the two swap rows.
    """
    empty = search.full & ~(leader | follower)
    claimed = empty & search.follower_rows
    if popcount(empty) & 1 == 0:
        return _share_out(search, leader, follower, playable, threats, claimed)
    column_ends = threats & ~claimed
    while column_ends:
        end, column_ends = lowest_cell(column_ends)
        column = search.left_column << (end % search.columns)
        swapped = claimed ^ (column & empty)
        holds, wins_within = _share_out(search, leader, follower, playable, threats, swapped)
        if holds:
            return holds, wins_within
    return False, 0


@kernel_step
def _share_out(
    search: Search,
    leader: Bitboard,
    follower: Bitboard,
    playable: Bitboard,
    threats: Bitboard,
    claimed: Bitboard,
) -> tuple[bool, int]:
    """Fill the board as following would, and see who has a line first."""
    empty = search.full & ~(leader | follower)
    contested = claimed & playable
    claimed ^= contested
    never_played = _all_over(search, threats & claimed)
    leaders_cells = leader | (empty & ~claimed & ~never_played)
    followers_lines = _complete_lines(search, follower | claimed)

    # A line straight above one of the follower's is completed too late.
    follower_has_a_line = union_of_lanes(followers_lines) != 0
    too_late, shift = followers_lines >> _in_every_lane(search.columns), search.columns
    while shift < MOST_CELLS:
        too_late = too_late | (too_late >> _in_every_lane(shift))
        shift *= 2
    in_time = too_late ^ _in_every_lane(EVERYWHERE)

    if popcount(contested) == 2:
        first, second = lowest_cell(contested)
        with_first = _complete_lines(search, leaders_cells & ~second)
        leaders_lines = with_first | _complete_lines(search, leaders_cells & ~(1 << first))
    else:
        leaders_lines = _complete_lines(search, leaders_cells)
    if union_of_lanes(leaders_lines & in_time):
        return False, 0
    return True, popcount(empty & ~never_played) if follower_has_a_line else 0


@kernel_step
def list_moves(search: Search, node: Node) -> None:
    token = 0 if node.attacking else PLACES_O
    if node.is_forced:
        cell, _ = lowest_cell(node.candidates)
        list_move(node, cell | token, 0)
        return
    cells = node.candidates
    while cells:
        cell, cells = lowest_cell(cells)
        x, o = _after(node, cell)
        table.expect(search, x, o)
    cells, priority = node.candidates, 0
    while cells:
        cell, cells = lowest_cell(cells)
        if priority == _DECISIVE:
            list_move(node, cell | token, 0)
        else:
            priority = _promise(search, node, cell)
            list_move(node, cell | token, priority)
    if priority != _DECISIVE:
        _put_known_answer_first(search, node)


@kernel_step
def _after(node: Node, cell: int) -> tuple[Bitboard, Bitboard]:
    if node.attacking:
        return node.x | (1 << cell), node.o
    return node.x, node.o | (1 << cell)


@kernel_step
def _promise(search: Search, node: Node, cell: int) -> int:
    """How good a move looks. It is _DECISIVE if `size_up` will need no search after it."""
    taken = 1 << cell
    mover, other = (node.x, node.o) if node.attacking else (node.o, node.x)
    empty = search.full & ~(mover | other | taken)
    playable = (node.playable ^ taken) | search.above[cell]
    threats = _threats(search, mover | taken, empty)
    safe_replies = _moves_that_do_not_lose(search, playable, threats)
    if not safe_replies:
        return _DECISIVE
    if search.pruning & _FOLLOW_UP and not threats & playable:
        holds, wins_within = _follow_up(search, other, mover | taken, playable, threats)
        if (0 < wins_within < node.plies) if node.attacking else holds:
            return _DECISIVE

    # When the columns fill by following, each player gets every second row.
    own_rows = search.follower_rows if popcount(empty) & 1 == 0 else ~search.follower_rows
    standing = threats & ~playable
    through = _lines_touching(search, taken)
    continued = through & _complete_lines(search, ~other) & _lines_touching(search, mover)
    spoiled = through & _complete_lines(search, ~mover)
    promise: int = (
        _THREAT_TO_BLOCK * popcount(threats & playable)
        + _STANDING_THREAT * popcount(standing)
        + _STANDING_THREAT_IN_OWN_ROW * popcount(standing & own_rows)
        + _OWN_THREAT_GIVEN_AWAY * popcount(search.above[cell] & node.movers_threats)
        + _SAFE_REPLY * popcount(safe_replies)
        + _FOLLOWS_LAST_MOVE * popcount(taken & _just_over(search, node.last_move))
        + _BEGUN_LINE_CONTINUED * count_in_lanes(continued)
        + _OWN_ROW * popcount(taken & own_rows)
        + _LINE_SPOILED * count_in_lanes(spoiled)
        + _LINE_THROUGH_CELL * search.lines_through[cell]
    )
    return promise


@kernel_step
def _lines_touching(search: Search, marks: Bitboard) -> Lanes:
    strides, _ = _directions(search)
    touching = _in_every_lane(marks)
    for _ in range(search.line_length - 1):
        touching = touching | (touching >> strides)
    return touching


@kernel_step
def _put_known_answer_first(search: Search, node: Node) -> None:
    """If the table already holds a move that decides the node, try it before any other."""
    for rank in range(node.move_count):
        move = node.moves[rank]
        x, o = _after(node, move & CELL)
        wins_within, holds_for = table.glance(search, x, o, 1 - node.attacking)
        if (0 < wins_within < node.plies) if node.attacking else (holds_for >= node.plies - 1):
            node.moves[rank] = node.moves[0]
            node.moves[0] = move
            node.best_move = 0
            return
