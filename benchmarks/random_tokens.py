"""Random tokens: packed builds, and positions solved from their sub-boards. About 2 minutes.

Name the sections to run: 4x4, 4x5 and sub-boards by default, and 5x5, which takes about ten minutes
and 25 GB of disk. A baseline is another solver, run as `PROGRAM BOARD K SAMPLES coin|bag` on the
same threads. It prints lines of `BOARD SCORE`, with first's score as a fraction.
"""

import argparse
import os
import random
from fractions import Fraction
from pathlib import Path
from statistics import median

from measure import TTT, Run, check, report, scratch, seconds_of, timed

from catalog import Catalog
from catalog.support.machine import cores

SCORES = {
    "coin,4x4": Fraction(-10766, 65536),
    "bag,4x4": Fraction(-5172, 48620),
    "coin,4x5": Fraction(-138648, 1048576),
}


def build(spec: str, path: Path) -> Run:
    """Build with the kernels compiled already, and check the result and the plan."""
    with Catalog(path) as catalog:
        (plan,) = catalog.build(spec, storage="packed", dry_run=True)
        run = timed(TTT, "build", spec, "--storage", "packed", "--db", path)
        report(f"{spec}, CPU", run.cpu_seconds, "s")
        report(f"{spec}, memory", run.megabytes, "MB", most=16_000)
        if run.cpu_seconds > 10:
            report(f"{spec}, CPU over the plan's", run.cpu_seconds / plan.core_seconds, "×", most=2)
        if spec in SCORES:
            check(f"{spec}, score", catalog.lookup(moves="", variant=spec).score, SCORES[spec])
        check(f"{spec}, verify", catalog.verify(spec, sample=5000)[0].problems, ())
    return run


def compare(spec: str, path: Path, ours: Run, baseline: str, most: float | None) -> None:
    tokens, board = spec.split(",")
    theirs = timed(baseline, board, 4, 50, tokens)
    report(f"{spec}, baseline", theirs.seconds, "s")
    report(f"{spec}, time over the baseline's", ours.seconds / theirs.seconds, "×", most=most)
    report(f"{spec}, CPU over the baseline's", ours.cpu_seconds / theirs.cpu_seconds, "×")
    samples = dict(map(str.split, theirs.output.splitlines()))
    with Catalog(path) as catalog:
        wrong = sum(catalog.lookup(b, spec).score != Fraction(s) for b, s in samples.items())
    check(f"{spec}, {len(samples):,} of the baseline's positions", wrong, 0)


def small_builds(folder: Path, baseline: str | None) -> None:
    for spec in ("coin,4x4", "bag,4x4"):
        run = build(spec, folder / f"{spec}.db")
        report(f"{spec}, build", run.seconds, "s", most=5)
        report(f"{spec}, file", (folder / f"{spec}.db").stat().st_size / 1e6, "MB")
        if baseline:
            compare(spec, folder / f"{spec}.db", run, baseline, most=None)


def middle_builds(folder: Path, baseline: str | None) -> None:
    for spec in ("coin,4x5", "bag,4x5"):
        run = build(spec, folder / f"{spec}.db")
        report(f"{spec}, build", run.seconds, "s")
        report(f"{spec}, file", (folder / f"{spec}.db").stat().st_size / 1e6, "MB", most=200)
        if baseline:
            compare(spec, folder / f"{spec}.db", run, baseline, most=3)


def large_build(folder: Path, baseline: str | None) -> None:
    spec, path = "coin,5x5,k=4", folder / "5x5.db"
    report(f"{spec}, build", build(spec, path).seconds, "s", most=3600)
    report(f"{spec}, file", path.stat().st_size / 1e6, "MB", most=2000)
    with Catalog(path) as table, Catalog(folder / "no-table.db") as no_table:
        chance, times, differing = random.Random(2), [], 0
        for empty in [*range(25, 0, -1)] * 3 + [17, 16] * 7:
            board = open_board(chance, empty)
            times.append(seconds_of(table.lookup, board, spec))
            if empty in (17, 16):  # These plies are stored, and within a sub-board's reach too.
                differing += table.lookup(board, spec).score != no_table.lookup(board, spec).score
    check(f"{spec}, stored plies 8 and 9 beside their sub-boards", differing, 0)
    report(f"{spec}, lookups at every ply, median", 1000 * median(times), "ms")
    report(f"{spec}, lookups at every ply, worst", max(times), "s", most=10)


def sub_boards(folder: Path, baseline: str | None) -> None:
    """Every move of random open positions, with no table."""
    chance = random.Random(1)
    cases = [("coin", 12), ("coin", 16), ("bag", 16), ("coin", 17), ("coin,p=0.123", 16)]
    with Catalog(folder / "empty.db") as catalog:
        for tokens, empty in cases:
            spec = f"{tokens},5x5,k=4"
            # The first lookup, with one empty cell, only loads the kernels.
            catalog.lookup("XXOOX/OOXXO/XXOOX/OOXXO/XXOO.", spec)
            times = [seconds_of(catalog.lookup, open_board(chance, empty), spec) for _ in range(3)]
            report(f"{spec}, {empty} empty cells, every move", median(times), "s", most=10)


def open_board(chance: random.Random, empty: int) -> str:
    """A random 5x5 board with so many empty cells, and no four in a row."""
    marks = ["."] * empty + ["X", "O"] * 13
    while True:
        cells = "".join(chance.sample(marks[:25], 25))
        board = "/".join(cells[start : start + 5] for start in range(0, 25, 5))
        if not has_four(board):
            return board


def has_four(text: str) -> bool:
    # With a gap after each row, a line is every 1st, 5th, 6th or 7th character.
    runs = (text[start::step][:4] for start in range(len(text)) for step in (1, 5, 6, 7))
    return any(run in ("XXXX", "OOOO") for run in runs)


SECTIONS = {"4x4": small_builds, "4x5": middle_builds, "sub-boards": sub_boards, "5x5": large_build}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=["4x4", "4x5", "sub-boards"])
    parser.add_argument("--baseline", metavar="PROGRAM")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no section {', '.join(unknown)}; there are {', '.join(SECTIONS)}")
    os.environ["OMP_NUM_THREADS"] = str(cores())
    with scratch() as folder:
        timed(TTT, "build", "coin,4x4,k=3", "--storage", "packed", "--db", folder / "compile.db")
        if arguments.baseline:
            timed(arguments.baseline, "3x3", 3, 0, "coin")
        for name in arguments.sections:
            SECTIONS[name](folder, arguments.baseline)


if __name__ == "__main__":
    main()
