"""Work on other threads, taken in order. NumPy, SQLite, zstd and the kernels release the GIL."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice, repeat, takewhile
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def in_order(work: Callable[[Job], Result], jobs: Iterable[Job], threads: int) -> Iterator[Result]:
    """The result of each job, with only a few finished ones waiting at a time."""
    pool = ThreadPoolExecutor(threads)
    running: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            running.append(pool.submit(work, job))
            if len(running) > 2 * threads + 2:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        # Not waiting lets Ctrl-C through while a kernel runs or compiles.
        pool.shutdown(wait=False, cancel_futures=True)


def ahead(items: Iterator[Result]) -> Iterator[Result]:
    """The same items, made on another thread while the last ones are used."""
    boxed = in_order(lambda _: [*islice(items, 1)], repeat(None), threads=1)
    return (box[0] for box in takewhile(bool, boxed))
