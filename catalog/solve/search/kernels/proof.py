"""The depth-first search that answers a question, whatever the game.

A module of *tactics* knows one family of games, and gives two steps:

`size_up(search, parent, node)`  returns the answer if that needs no search. Otherwise it returns
                                 UNANSWERED, and fills in the node's key, zone and candidates.
`list_moves(search, node)`       lists the moves worth trying, best first. A move that it leaves
                                 out is no better than one that it lists, unless the effort is
                                 THREATS_ONLY or less: then it lists the attacker's threats alone.

`compiled_for` makes a copy of the kernels here for one such module.
"""

from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from numpy import int64

from catalog.rules.positions import Array
from catalog.solve import compiled
from catalog.solve.compiled import kernel, kernel_step, popcount
from catalog.solve.search import pruning
from catalog.solve.search.kernels import table
from catalog.solve.search.kernels.machine_words import load, store
from catalog.solve.search.kernels.state import (
    CELL,
    EVERYWHERE,
    FULL_EFFORT,
    PLACES_O,
    PUT_OFF,
    QUESTION,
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
_QUESTION_BYTES = QUESTION.itemsize
_CLOSED_OFFSET = 8 * QUESTION.names.index("closed")  # type: ignore[union-attr]

_DEEPEST_SHARED = 14
"""Threads divide up the moves of nodes to this depth."""

# `compiled_for` gives these their values, in its copies of the functions below.
size_up: Callable[[Search, Node, Node], int]
list_moves: Callable[[Search, Node], None]
TRIES_THREATS_FIRST: bool


def answer_questions(
    searches: Array, questions: Array, backwards: bool, deepen: bool, nodes_each: int, nodes: int
) -> bool:
    """Spend up to `nodes_each` on each open question and close it. Returns whether all are closed.

    No question is begun once `nodes` are spent. With `deepen`, the effort starts low and grows.
    """
    search = searches[0]
    last_node = search.nodes_visited + nodes
    for turn in range(len(questions)):
        number = len(questions) - 1 - turn if backwards else turn
        question = questions[number]
        search.closed_flag = questions.ctypes.data + number * _QUESTION_BYTES + _CLOSED_OFFSET
        if load(search.closed_flag):
            continue
        if search.nodes_visited > last_node:
            return False
        search.attacker = question.attacker
        search.node_limit = search.nodes_visited + nodes_each
        search.stopped = False
        effort = THREATS_ONLY + 1 if deepen else FULL_EFFORT
        while effort <= FULL_EFFORT and not search.stopped:
            _set_root(search, question, effort)
            # For a plain 1 numba would make a second `prove`, which crashes once it is cached.
            answer = prove(search, int64(1))
            if answer != UNANSWERED:
                question.answer = answer
                break
            effort += 1
        store(search.closed_flag, 1)
    return True


def prove(search: Search, depth: int) -> int:
    """Answer the question that `search.path[depth]` holds."""
    node = search.path[depth]
    search.nodes_visited += 1
    if search.nodes_visited > search.node_limit or load(search.closed_flag):
        search.stopped = True
        return UNANSWERED
    answer = size_up(search, search.path[depth - 1], node)
    if answer != UNANSWERED:
        return answer
    if not (node.attacking or node.is_forced) and node.effort <= THREATS_ONLY:
        return UNANSWERED  # The attacker has run out of threats.

    # A forced move is quicker to make than to look up.
    uses_table = search.pruning & _TABLE != 0 and not node.is_forced
    is_turned = uses_table and _turn_key_to_standard(search, node)
    if uses_table:
        table.recall(search, node)
        if 0 < node.wins_within <= node.plies:
            node.zone = EVERYWHERE if is_turned else node.known_zone
            return int(node.wins_within)
        if node.holds_for >= node.plies:
            return REFUTED
        if node.vain_effort >= node.effort and node.vain_plies >= node.plies:
            return UNANSWERED

    nodes_before, effort = search.nodes_visited, node.effort
    child = search.path[depth + 1]
    shares_work = search.busy_list != 0 and depth <= _DEEPEST_SHARED
    deciding_move = -1
    # The attacker first tries threats alone: they are few, and such a win has a small zone.
    if TRIES_THREATS_FIRST and node.attacking and not node.is_forced:
        node.effort = min(effort, THREATS_ONLY)

    while True:
        node.move_count = 0
        list_moves(search, node)
        if uses_table and not is_turned and node.best_move:
            _bring_to_front(node, node.best_move - 1)
        # This is the answer if no move decides otherwise.
        if not node.attacking:
            answer = 1
        else:
            answer = REFUTED if node.effort > THREATS_ONLY or node.is_forced else UNANSWERED
        replies_left = EVERYWHERE
        rank = -1
        while rank + 1 < node.move_count:
            rank += 1
            move = node.moves[rank]
            if not replies_left & (1 << (move & CELL)):
                continue
            _make_move(search, node, move, child)
            if TRIES_THREATS_FIRST and node.attacking:
                child.effort = _effort_left(search, node, move, rank)
                if child.effort < 0:
                    answer = UNANSWERED
                    continue
            if shares_work and node.effort > THREATS_ONLY:
                slot, note = table.busy_slot(search, child.x, child.o)
                if rank > 0 and not move & PUT_OFF and load(slot) == note:
                    node.moves[node.move_count] = move | PUT_OFF
                    node.move_count += 1
                    continue
                store(slot, note)
            else:
                slot = 0
            after = prove(search, depth + 1)
            if slot:
                store(slot, 0)
            if search.stopped:
                return UNANSWERED

            if node.attacking:
                if after > 0:
                    answer, deciding_move = after + 1, move
                    node.zone |= child.zone | (1 << (move & CELL))
                    break
                if after == UNANSWERED:
                    answer = UNANSWERED
            elif after > 0:
                answer = max(answer, after + 1)
                node.zone |= child.zone
                if search.pruning & _ZONES:
                    replies_left &= child.zone
            else:
                answer, deciding_move = after, move
                break
        if answer != UNANSWERED or node.effort == effort or effort == THREATS_ONLY + 1:
            break
        node.effort = effort

    if uses_table:
        node.effort = effort
        _note_answer(node, answer, deciding_move, is_turned)
        table.remember(search, node, _bit_length(search.nodes_visited - nodes_before))
    return answer


def copy_table(searches: Array, old_table: int, old_bucket_count: int) -> None:
    table.copy_entries(searches[0], old_table, old_bucket_count)


@kernel_step
def _set_root(search: Search, question: Any, effort: int) -> None:
    root = search.path[1]
    root.x, root.o, root.playable = question.x, question.o, question.playable
    root.attacking, root.plies = question.attacking, question.plies
    root.effort = effort
    root.last_attack = EVERYWHERE


@kernel_step
def _make_move(search: Search, node: Node, move: int, child: Node) -> None:
    taken = 1 << (move & CELL)
    child.x = node.x if move & PLACES_O else node.x | taken
    child.o = node.o | taken if move & PLACES_O else node.o
    child.playable = (node.playable ^ taken) | search.above[move & CELL]
    child.attacking = not node.attacking
    child.plies = node.plies - 1
    child.effort = node.effort
    child.last_attack = taken if node.attacking else node.last_attack


@kernel_step
def _effort_left(search: Search, node: Node, move: int, rank: int) -> int:
    """The effort for what follows a move of the attacker's, or -1 if the move costs too much.

    Blocks are free, and so are threats that build on the last move. Other moves cost more the
    further down the list they are, so that promising lines of play are followed deepest.
    """
    effort: int = node.effort
    if node.is_forced or effort == FULL_EFFORT:
        return effort
    if effort <= THREATS_ONLY:
        return effort - search.tuning[2] if move & STARTS_AFRESH else effort
    effort -= search.tuning[0] + _bit_length(rank + search.tuning[1])
    return effort if effort > THREATS_ONLY else -1


@kernel_step
def _bit_length(number: int) -> int:
    length = 0
    while number >> length:
        length += 1
    return length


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
def _note_answer(node: Node, answer: int, deciding_move: int, is_turned: bool) -> None:
    """Add an answer to what the table knew. Cells mean nothing under a key that was turned."""
    if answer > 0:
        node.wins_within = answer
        node.known_zone = EVERYWHERE if is_turned else node.zone
    elif answer == REFUTED:
        node.holds_for = node.plies
    else:
        node.vain_effort, node.vain_plies = node.effort, node.plies
    if deciding_move != -1 and not is_turned:
        node.best_move = (deciding_move & _TOKEN_AND_CELL) + 1


@kernel_step
def _turn_key_to_standard(search: Search, node: Node) -> bool:
    """Key an early position by the least of its orientations. Returns whether that was done."""
    if popcount(node.x | node.o) > search.symmetric_marks or not search.pruning & _SYMMETRY:
        return False
    node.key_x, node.key_o = node.x, node.o
    for symmetry in range(1, search.symmetry_count):
        x = _image(search, symmetry, node.x)
        if x <= node.key_x:
            o = _image(search, symmetry, node.o)
            if x < node.key_x or o < node.key_o:
                node.key_x, node.key_o = x, o
    return True


@kernel_step
def _image(search: Search, symmetry: int, marks: Bitboard) -> Bitboard:
    image = 0
    while marks:
        cell, marks = lowest_cell(marks)
        image |= 1 << search.symmetries[symmetry, cell]
    return image


class Kernels(NamedTuple):
    answer_questions: Callable[[Array, Array, bool, bool, int, int], bool]
    copy_table: Callable[[Array, int, int], None]


@cache
def compiled_for(tactics: ModuleType) -> Kernels:
    """This module's kernels, with the steps of one module of tactics built in.

    Numba fixes a function's globals when it compiles it, so each copy gets globals of its own.
    It caches by a function's name and notices edits only to the function's own file, so the name
    tells the tactics and a digest of all the source that goes in.
    """
    names = {
        **globals(),
        "size_up": tactics.size_up,
        "list_moves": tactics.list_moves,
        "TRIES_THREATS_FIRST": tactics.TRIES_THREATS_FIRST,
    }
    label = f"{tactics.__name__.rpartition('.')[2]}_{_source_digest()}"

    def copy_of(function: Callable[..., Any]) -> Any:
        copy = FunctionType(function.__code__, names)
        copy.__qualname__ = f"{function.__name__}_{label}"
        return copy

    names["prove"] = compiled.recursive_step(copy_of(prove))
    return Kernels(kernel(copy_of(answer_questions)), kernel(copy_of(copy_table)))


def _source_digest() -> str:
    files = [*sorted(Path(__file__).parent.glob("*.py")), compiled.__file__, pruning.__file__]
    return sha256(b"".join(Path(file).read_bytes() for file in files)).hexdigest()[:12]
