"""One game's compiled search and its transposition table, shared by the whole process.

A table starts small, so that an easy search never pays for a large one, and grows with the nodes
that are searched, up to LARGEST_TABLE. The engines used last are kept, within KEPT_BYTES in all.
"""

import os
from collections import OrderedDict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from threading import Event, Lock

import numpy as np

from catalog.rules.game import Game
from catalog.rules.positions import Array
from catalog.rules.variant import Rules
from catalog.solve.compiled import compile_kernels
from catalog.solve.search.kernels.proof import compiled_for
from catalog.solve.search.kernels.state import QUESTION, SEARCH
from catalog.solve.search.kernels.table import BUCKET_BYTES, BUSY_SLOTS, ENTRY_BYTES
from catalog.solve.search.pruning import ALL_PRUNING, Pruning
from catalog.solve.search.tactics import Method, describe, tactics_for
from catalog.support.machine import cores, memory_bytes
from catalog.support.progress import Progress

SMALLEST_TABLE = 2 << 20
LARGEST_TABLE = 512 << 20
KEPT_BYTES = LARGEST_TABLE + (128 << 20)
_KEPT_ENGINES = 16
_GROWTH = 16
_SHARE_OF_MEMORY = 4
"""No table takes more than one part in this many of the machine's memory."""

QUICK_NODES = 1 << 16
"""This many nodes take some hundredths of a second: too few to be worth a second thread."""

_SECONDS_BETWEEN_CHECKS = 0.05


class _Table:
    """Zeroed memory for the buckets. The system gives it a page at a time, as it is touched."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.bucket_count = size // BUCKET_BYTES
        self._memory = np.zeros(size + BUCKET_BYTES, np.uint8)
        start = self._memory.ctypes.data
        self.address = start + (-start % BUCKET_BYTES)


class Engine:
    """Answers questions about one game. Any number of threads may use it at once."""

    def __init__(self, game: Game, pruning: Pruning) -> None:
        self.game, self.tactics, self._pruning = game, tactics_for(game), pruning
        self.nodes_visited = 0
        self._kernels = compiled_for(self.tactics.module)
        self._table = _Table(SMALLEST_TABLE)
        self._growing = Lock()
        self._idle_searches: list[Array] = []

    @property
    def table_bytes(self) -> int:
        return self._table.size

    def forget(self) -> None:
        self._table, self.nodes_visited = _Table(SMALLEST_TABLE), 0

    def get_ready(self, progress: Progress, cancelled: Event) -> bool:
        """Compile the kernels, or load them. Returns False if that was cancelled."""
        if self._kernels not in _ready:
            if not compile_kernels(self._first_calls, progress, cancelled):
                return False
            _ready.add(self._kernels)
        return True

    def _first_calls(self) -> None:
        with self._search(self._table) as search:
            self._kernels.copy_table(search, 0, 0)
            self._kernels.answer_questions(search, np.zeros(0, QUESTION), False, False, 0, 0)

    def answer(
        self, questions: Array, method: Method, nodes_each: int, must_stop: Callable[[], bool]
    ) -> None:
        """Spend up to `nodes_each` on each question, and fill in the answers that are found.

        `must_stop` is called now and then, from the calling thread.
        """
        if nodes_each <= QUICK_NODES:
            while not self._work(questions, method, nodes_each) and not must_stop():
                pass
            return
        threads = cores()
        busy_list = np.zeros(BUSY_SLOTS, np.int64) if threads > 1 else None

        def work(thread: int) -> None:
            # Threads start from both ends, and join forces on the question at which they meet.
            while not self._work(questions, method, nodes_each, thread % 2 == 1, busy_list):
                pass

        self._grow_table(nodes_each)
        with ThreadPoolExecutor(threads, "search") as pool:
            try:
                jobs = [pool.submit(work, thread) for thread in range(threads)]
                while wait(jobs, _SECONDS_BETWEEN_CHECKS).not_done and not must_stop():
                    pass
            finally:
                questions["closed"] = True
        for job in jobs:
            job.result()

    def _work(
        self,
        questions: Array,
        method: Method,
        nodes_each: int,
        backwards: bool = False,
        busy_list: Array | None = None,
    ) -> bool:
        """Work on the questions for a while. Returns whether they are all closed."""
        self._grow_table(0)
        with self._search(self._table) as search:
            search["busy_list"] = 0 if busy_list is None else busy_list.ctypes.data
            only_blocks = method is Method.BLOCKING_ALONE or not self._both_have_lines
            search["defender_only_blocks"] = only_blocks
            search["nodes_visited"] = 0
            deepen = method is Method.LIKELY_MOVES
            all_closed = self._kernels.answer_questions(
                search, questions, backwards, deepen, nodes_each, QUICK_NODES
            )
            self.nodes_visited += int(search["nodes_visited"][0])
        return all_closed

    @property
    def _both_have_lines(self) -> bool:
        return self.game.line_results[1][1] != -1

    @contextmanager
    def _search(self, table: _Table) -> Iterator[Array]:
        """Lend out one thread's memory, set to use a table, which lives as long as the loan."""
        try:
            search = self._idle_searches.pop()
        except IndexError:
            search = np.zeros(1, SEARCH)
            describe(self.game, self._pruning, search[0])
        search["table"], search["bucket_count"] = table.address, table.bucket_count
        yield search
        self._idle_searches.append(search)

    def _grow_table(self, nodes_to_come: int) -> None:
        """Move to a larger table if this one may be getting full."""
        if (self.nodes_visited + nodes_to_come) * ENTRY_BYTES < 2 * self._table.size:
            return
        with self._growing:
            old = self._table
            size = min(old.size * _GROWTH, _largest_table())
            if (
                size > old.size
                and (self.nodes_visited + nodes_to_come) * ENTRY_BYTES >= 2 * old.size
            ):
                new = _Table(size)
                with self._search(new) as search:
                    self._kernels.copy_table(search, old.address, old.bucket_count)
                self._table = new
                _engines.trim()


@cache
def _largest_table() -> int:
    """A power of two, as the count of buckets must be."""
    affordable = 1 << ((memory_bytes() // _SHARE_OF_MEMORY).bit_length() - 1)
    return min(LARGEST_TABLE, affordable)


class _RecentEngines:
    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._lock = Lock()
        self._by_game: OrderedDict[tuple[Rules, Pruning], Engine] = OrderedDict()

    def get(self, game: Game, pruning: Pruning) -> Engine:
        key = game.rules, pruning
        with self._lock:
            if key in self._by_game:
                self._by_game.move_to_end(key)
                return self._by_game[key]
            engine = self._by_game[key] = Engine(game, pruning)
        self.trim()
        return engine

    def trim(self) -> None:
        """Let go of the engines used longest ago. A search that is using one keeps it meanwhile."""
        with self._lock:
            engines = self._by_game.values()
            while len(engines) > _KEPT_ENGINES or sum(e.table_bytes for e in engines) > KEPT_BYTES:
                self._by_game.popitem(last=False)


_engines = _RecentEngines()
_ready: set[object] = set()

if hasattr(os, "register_at_fork"):
    # The child has none of the threads that may have held a lock.
    os.register_at_fork(after_in_child=_engines.clear)


def engine_for(game: Game, pruning: Pruning = ALL_PRUNING) -> Engine:
    return _engines.get(game, pruning)
