"""Progress on stderr: a bar in a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from catalog.support.progress import Announcement, Progress, say_seconds

from .output import printable, remark

_QUIET_SECONDS = 1
_SECONDS_BETWEEN_LINES = 5
# The first steps of a job say little about its speed.
_TELLING_SHARE, _TELLING_SECONDS = 0.02, 30


class _Reporter:
    def __init__(self, cleanup: ExitStack, bar: bool) -> None:
        self._cleanup = cleanup
        self._draws_bar = bar and sys.stderr.isatty()
        self._due = time.monotonic() + _QUIET_SECONDS
        self._origin: tuple[float, float] | None = None
        self._bar: Any = None
        self._last_line = ""

    def __call__(self, stage: str, done: float) -> None:
        if isinstance(stage, Announcement):
            remark(stage)
            return
        now = time.monotonic()
        # Time left is measured from the first real progress, as a resumed build starts part-way.
        # A fraction that falls belongs to another job, such as the next position's search.
        if done and (not self._origin or done < self._origin[1]):
            self._origin = now, done
        if now < self._due:
            return
        since, start = self._origin or (now, done)
        left = ""
        if done > start and (done - start > _TELLING_SHARE or now - since > _TELLING_SECONDS):
            left = f"about {say_seconds((now - since) * (1 - done) / (done - start))} left"
        if self._draws_bar:
            self._draw(stage, done, left)
            return
        line = ", ".join(filter(None, (stage, f"{done:.0%}", left)))
        if line != self._last_line:
            remark(line)
            self._last_line, self._due = line, now + _SECONDS_BETWEEN_LINES

    def _draw(self, stage: str, done: float, left: str) -> None:
        from rich import progress
        from rich.console import Console

        if not self._bar:
            bar = progress.Progress(
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(bar_width=None),
                progress.TaskProgressColumn(),
                progress.TextColumn("{task.fields[left]}"),
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            bar.add_task(printable(stage), total=1, left="")
            self._bar = self._cleanup.enter_context(bar)
        self._bar.update(0, description=printable(stage), completed=done, left=left)


@contextmanager
def shown_progress(bar: bool = True) -> Iterator[Progress]:
    with ExitStack() as cleanup:
        yield _Reporter(cleanup, bar)
