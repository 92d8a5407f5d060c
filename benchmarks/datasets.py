"""Exports: whole tables, large samples and puzzles. About 2 minutes, once the tables are built.

Give it a catalogue to work in. It builds 4x4 and 5x5,k=4 there if they are missing.
"""

import argparse
from pathlib import Path
from typing import Any

from measure import TTT, Run, report, scratch, seconds_of, timed

from catalog import Catalog

PUZZLES = ("--outcome", "win", "--plies", "3-7", "--safe-moves", 1, "--balance", "plies")


def export(folder: Path, catalogue: Path, variant: str, *options: object) -> Run:
    output = ("--force", "-o", folder / "out.parquet")
    return timed(TTT, "export", "positions", "-v", variant, "--db", catalogue, *output, *options)


def whole(folder: Path, catalogue: Path) -> None:
    run = export(folder, catalogue, "4x4")
    report("all of 4x4 to Parquet", 9_722_011 / run.seconds, "rows/s", least=300_000)
    report("all of 4x4 to Parquet, memory", run.megabytes, "MB", most=1000)


def sampled(folder: Path, catalogue: Path) -> None:
    # The first large lookup compiles kernels, once for good.
    export(folder, catalogue, "5x5,k=4", "--sample", 100_000)
    run = export(folder, catalogue, "5x5,k=4", "--sample", 1_000_000)
    report("a million sampled positions of 5x5,k=4", run.seconds, "s", most=30)
    report("a million sampled positions of 5x5,k=4, memory", run.megabytes, "MB")


def puzzles(folder: Path, catalogue: Path) -> None:
    thousand = (*PUZZLES, "--classes", "--sample", 1000)
    run = export(folder, catalogue, "5x5,k=4", *thousand)
    report("1,000 puzzles from the table of 5x5,k=4", run.seconds, "s")
    for variant in ("5x5,k=4", "connect4"):
        export(folder, folder / "empty.db", variant, "--sample", 1)
        run = export(folder, folder / "empty.db", variant, *thousand)
        report(f"1,000 puzzles of {variant}, searched", run.seconds, "s")
    with Catalog(catalogue) as catalog:

        def one_puzzle(seed: int) -> bytes:
            filters: dict[str, Any] = {"outcome": "win", "plies": "3-7", "safe_moves": 1}
            return b"".join(
                catalog.download("positions", "5x5,k=4", sample=1, seed=seed, **filters)
            )

        times = sorted(seconds_of(one_puzzle, seed) for seed in range(21))
    report("one puzzle from the table of 5x5,k=4, median", 1000 * times[10], "ms")


def main() -> None:
    sections = {section.__name__: section for section in (whole, sampled, puzzles)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogue", type=Path)
    parser.add_argument("sections", nargs="*", help=f"Some of {', '.join(sections)}. Default: all.")
    arguments = parser.parse_args()
    timed(TTT, "build", "4x4", "5x5,k=4", "--db", arguments.catalogue)
    with scratch() as folder:
        for name in arguments.sections or sections:
            sections[name](folder, arguments.catalogue)


if __name__ == "__main__":
    main()
