"""The depth-first search that answers a question, whatever the game.

A module of *tactics* knows one family of games, and gives two steps:

`size_up(search, parent, node)`  returns the answer if that needs no search. Otherwise it returns
                                 UNANSWERED, and fills in the node's key, zone and candidates.
`list_moves(search, node)`       lists the moves worth trying, best first. A move that it leaves
                                 out is no better than one that it lists; but in a pass of
                                 THREATS_ONLY or less, it lists the attacker's threats alone.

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
from catalog.solve.search import claims, pruning
from catalog.solve.search.kernels import questions, table, visit
from catalog.solve.search.kernels.machine_words import load, store
from catalog.solve.search.kernels.state import FULL_EFFORT, THREATS_ONLY, UNANSWERED, Node, Search

_RECORD_BYTES = claims.CLAIMS.itemsize
_CLOSED_OFFSET = claims.CLAIMS.fields["closed"][1]  # type: ignore[index]

# `compiled_for` puts the tactics' own in their place.
size_up: Callable[[Search, Node, Node], int] = NotImplemented
list_moves: Callable[[Search, Node], None] = NotImplemented


def prove(search: Search, depth: int) -> int:
    """Answer the question that `search.path[depth]` holds."""
    parent, node, child = search.path[depth - 1], search.path[depth], search.path[depth + 1]
    search.nodes_visited += 1
    if search.nodes_visited > search.node_limit or load(search.closed_flag):
        search.stopped = True
        return UNANSWERED
    answer = size_up(search, parent, node)
    if answer != UNANSWERED:
        return answer
    if node.effort <= THREATS_ONLY and not (node.attacking or node.is_forced):
        return UNANSWERED  # The attacker has run out of threats.
    if visit.look_up(search, node):
        return int(node.answer)

    nodes_before = search.nodes_visited
    visit.plan_first_pass(search, node)
    while True:
        node.move_count = 0
        list_moves(search, node)
        visit.begin_pass(node)
        while visit.make_next_move(search, node, child, depth):
            is_decided = visit.take_in(search, node, child, prove(search, depth + 1))
            if search.stopped:
                return UNANSWERED
            if is_decided:
                break
        if not visit.plan_next_pass(search, node):
            break
    visit.settle_zone(node)
    visit.write_down(search, node, search.nodes_visited - nodes_before)
    return int(node.answer)


def make_attempt(search: Search, record: Any, attempt: Any) -> None:
    """Narrow the attacker's claim by one method, for as long as that brings answers."""
    search.node_limit = search.nodes_visited + attempt.nodes
    search.stopped = False
    effort = questions.first_effort(attempt)
    while True:
        plies = questions.plies_to_ask(search, record, attempt)
        if not plies:
            return
        questions.set_root(search, record, attempt, plies, effort)
        # For a plain 1 numba would make a second `prove`, which crashes once it is cached.
        answer = prove(search, int64(1))  # type: ignore[arg-type]
        if answer == UNANSWERED and not search.stopped and effort < FULL_EFFORT:
            effort += 1
        elif not questions.note_answer(search, record, attempt, plies, answer):
            return


def narrow_claims(searches: Array, records: Array, attempts: Array, step: int, nodes: int) -> bool:
    """Make the attempts on each position that is not closed, and close it.

    `step` is 1 to go from first to last, or -1. No position is begun once `nodes` are spent.
    Returns whether all are closed.
    """
    search = searches[0]
    search.nodes_visited = 0
    for done in range(len(records)):
        number = done if step == 1 else len(records) - 1 - done
        search.closed_flag = records.ctypes.data + number * _RECORD_BYTES + _CLOSED_OFFSET
        if load(search.closed_flag):
            continue
        if search.nodes_visited > nodes:
            return False
        record = records[number]
        for attempt in attempts:
            for side in range(2):
                search.attacker = record.turn ^ side
                make_attempt(search, record, attempt)
                if search.stopped and search.finishes_movers_claim_first:
                    break
        store(search.closed_flag, 1)
    return True


def copy_table(searches: Array, old_table: int, old_bucket_count: int) -> None:
    table.copy_entries(searches[0], old_table, old_bucket_count)


class Kernels(NamedTuple):
    narrow_claims: Callable[[Array, Array, Array, int, int], bool]
    copy_table: Callable[[Array, int, int], None]


@cache
def compiled_for(tactics: ModuleType) -> Kernels:
    """This module's kernels, with the steps of one module of tactics built in.

    Numba fixes a function's globals when it compiles it, so each copy gets globals of its own.
    It caches by a function's name and notices edits only to the function's own file, so the name
    tells the tactics and a digest of all the source that goes in.
    """
    names = globals() | {"size_up": tactics.size_up, "list_moves": tactics.list_moves}
    family = tactics.__name__.rpartition(".")[2]

    def copy_of(function: Callable[..., Any], label: str) -> Any:
        copy = FunctionType(function.__code__, names)
        copy.__qualname__ = f"{function.__name__}_{label}_{_source_digest()}"
        return copy

    names["prove"] = compiled.recursive_step(copy_of(prove, family))
    names["make_attempt"] = compiled.pasted_step(copy_of(make_attempt, family))
    return Kernels(
        compiled.kernel(copy_of(narrow_claims, family)),
        compiled.kernel(copy_of(copy_table, "any")),
    )


@cache
def _source_digest() -> str:
    files = sorted(Path(__file__).parent.glob("*.py"))
    files += [Path(str(module.__file__)) for module in (compiled, claims, pruning)]
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]
