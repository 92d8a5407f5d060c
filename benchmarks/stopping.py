"""Interrupting, killing, resuming and dropping a build of 5x5,k=4. About 3 minutes."""

import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from measure import TTT, check, report, scratch, timed

from catalog import Catalog

SPEC = "5x5,k=4"


def build_for(path: Path, seconds: float, stop: signal.Signals) -> tuple[float, int]:
    """How long the build took to end once it was told to, and its largest journal in bytes."""
    with subprocess.Popen(
        [TTT, "build", SPEC, "--db", path],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        # A job in the background inherits an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as build:
        end, journal = time.monotonic() + seconds, 0
        while time.monotonic() < end and build.poll() is None:
            with suppress(FileNotFoundError):
                journal = max(journal, Path(f"{path}-journal").stat().st_size)
            time.sleep(0.005)
        build.send_signal(stop)
    return time.monotonic() - end, journal


def main() -> None:
    with scratch() as folder, Catalog(folder / "stopped.db") as catalog:
        path = catalog.path
        runs = [build_for(path, seconds, signal.SIGINT) for seconds in (2, 8, 15)]
        report("Ctrl-C, the slowest of three", max(wait for wait, _ in runs), "s", most=2)
        runs.append(build_for(path, 10, signal.SIGKILL))
        last = catalog.variants()[-1]
        check("after a kill, it is unfinished", (last.built, last.unfinished), (False, True))
        runs.append(build_for(path, 3600, signal.SIGKILL))
        report("the largest journal", max(journal for _, journal in runs) / 1e6, "MB", most=100)
        check("boards, once resumed", catalog.count(SPEC)[0].boards, 135_554_807_014)
        check("verify", catalog.verify(SPEC, sample=3000)[0].problems, ())
        report("drop", timed(TTT, "drop", SPEC, "--db", path).seconds, "s")
        report("disk after the drop", path.stat().st_size / 1e6, "MB", most=1)


if __name__ == "__main__":
    main()
