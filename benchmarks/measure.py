"""What the benchmarks share: timing a process, and printing a figure beside its target."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

TTT = str(Path(sys.executable).with_name("ttt"))

_missed: list[str] = []


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def timed(*command: object, keep_output: bool = True) -> Run:
    """Run a command to its end. The memory is the peak of the largest process."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        stdout = output if keep_output else subprocess.DEVNULL
        process = subprocess.Popen([*map(str, command)], stdout=stdout, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, status
        for file in (output, errors):
            file.seek(0)
        if status:
            sys.exit(f"{command} failed:\n{errors.read()}")
        return Run(
            seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, output.read()
        )


def seconds_of(job: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - start


def medians(*commands: tuple[object, ...], rounds: int = 41) -> list[float]:
    """The median time of each command. They take turns, so that drift affects all alike."""
    times = [[timed(*command).seconds for command in commands] for _ in range(rounds)]
    return [median(column) for column in zip(*times, strict=True)]


def report(
    name: str, value: float, unit: str = "", most: float | None = None, least: float | None = None
) -> None:
    target = f"at most {most:,}" if most is not None else f"at least {least:,}" if least else ""
    met = (most is None or value <= most) and (least is None or value >= least)
    shown = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    print(f"{name:<58}{shown:>10} {unit:<7}{target}{'' if met else '  MISSED'}", flush=True)
    _missed.extend([] if met else [name])


def check(name: str, found: object, expected: object) -> None:
    print(f"{name:<58}{'right' if found == expected else f'WRONG: {found}':>10}", flush=True)
    _missed.extend([] if found == expected else [name])


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder to work in. On leaving it, exit with 1 if anything was missed or wrong."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)
    if _missed:
        sys.exit(f"Missed: {'; '.join(_missed)}")
