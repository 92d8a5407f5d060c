"""How long jobs report on themselves, and how counts, sizes and times are put into words."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with what is being done and the fraction of the whole job that is finished."""


class Announcement(str):
    """A report that the user must see, such as what a long job will take. Others may be skipped."""


def silent(stage: str, done: float) -> None:
    """The progress report that nobody reads."""


def say_bytes(size: float) -> str:
    for unit, scale in (("PB", 1e15), ("TB", 1e12), ("GB", 1e9)):
        if size >= scale:
            return f"{size / scale:,.1f} {unit}"
    return f"{size / 1e6:.0f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"


def say_seconds(seconds: float) -> str:
    for unit, scale in (("days", 86400), ("hours", 3600), ("min", 60)):
        if seconds >= 2 * scale:
            return f"{seconds / scale:,.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"


def say_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
