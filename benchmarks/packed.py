"""The packed store: builds, checks and lookups. About 12 minutes, or 25 with a baseline.

A baseline is another solver, run as `PROGRAM BOARD K SAMPLES` on the same threads. It prints lines
of `sample BOARD win|draw|loss PLIES` for the player to move, and `ply N BOARDS CLASSES …`.
"""

import argparse
import json
import os
from pathlib import Path
from statistics import median, quantiles

from measure import TTT, Run, check, medians, report, scratch, seconds_of, timed
from rows import played_positions

from catalog import Catalog
from catalog.support.machine import cores

# Boards, classes, winner and plies; then the most time allowed, as a multiple of the baseline's.
GAMES = {
    ("4x5", 4): ((674_794_169, 168_720_724, "draw", None), 3),
    ("5x5", 4): ((135_554_807_014, 16_945_183_521, "draw", None), 1),
    ("3x3x3", 3): ((303_485_601_145, 6_325_449_982, "first", 7), 1),
}


def compare(catalog: Catalog, spec: str, output: str) -> None:
    lines = [line.split() for line in output.splitlines()]
    plies = {int(line[1]): (int(line[2]), int(line[3])) for line in lines if line[0] == "ply"}
    counted = {row.ply: (row.boards, row.classes) for row in catalog.count(spec, by="ply")}
    check(f"{spec}, counts by ply", counted, {ply: n for ply, n in plies.items() if n[0]})
    samples = [line[1:] for line in lines if line[0] == "sample"]
    found = catalog.lookup_array([board for board, _, _ in samples], spec, first="x")
    wrong = 0
    for (_, *expected), winner, turn, left in zip(
        samples, found.winner, found.turn, found.plies, strict=True
    ):
        value = (
            ["draw", "-1"] if winner == "draw" else ["win" if winner == turn else "loss", str(left)]
        )
        wrong += value != expected
    check(f"{spec}, {len(samples):,} of the baseline's positions", wrong, 0)


def measured_build(spec: str, path: Path) -> Run:
    before = path.stat().st_size if path.exists() else 0
    build = timed(TTT, "build", spec, "-f", "json", "--db", path)
    report(f"{spec}, build", build.seconds, "s")
    report(f"{spec}, CPU", build.cpu_seconds, "s")
    report(f"{spec}, memory", build.megabytes, "MB", most=8000)
    report(f"{spec}, disk", (path.stat().st_size - before) / 1e6, "MB", most=1000)
    return build


def other_games(path: Path) -> None:
    """Five in a row, and Harary's T, whose figures are known too."""
    with Catalog(path) as catalog:
        for spec in ("5x5", "5x5,shape=XXX/.X."):
            measured_build(spec, path)
        check("5x5, boards", catalog.count("5x5")[0].boards, 158_977_021_146)
        check("5x5, value", catalog.lookup(None, "5x5").winner, "draw")
        check(
            "5x5, drawn boards",
            catalog.count("5x5", terminal=True, winner="draw")[0].boards,
            3_126_376,
        )
        check(
            "the T takes four of first's moves", catalog.lookup(None, "5x5,shape=XXX/.X.").plies, 7
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", help="another solver to run side by side")
    parser.add_argument("--keep", type=Path, help="build into this new catalogue, and keep it")
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = str(cores())
    with scratch() as folder, Catalog(options.keep or folder / "packed.db") as catalog:
        db = ("--db", catalog.path)
        # This fills numba's cache, and gives the cold lookup its 3x3 to compare with.
        timed(TTT, "build", "2x2", "--storage", "packed", *db)
        timed(TTT, "build", "classic", *db)
        for (board, k), (expected, most) in GAMES.items():
            spec = f"{board},k={k}"
            build = measured_build(spec, catalog.path)
            (built,) = json.loads(build.output)
            check(
                f"{spec}, counts and value",
                tuple(built[key] for key in ("boards", "classes", "winner", "plies")),
                expected,
            )
            if options.baseline:
                other = timed(options.baseline, board, k, 200)
                report(f"{spec}, baseline", other.seconds, "s")
                report(f"{spec}, baseline CPU", other.cpu_seconds, "s")
                report(f"{spec}, baseline memory", other.megabytes, "MB")
                report(
                    f"{spec}, build over baseline", build.seconds / other.seconds, "x", most=most
                )
                compare(catalog, spec, other.output)

        spec = "5x5,k=4"
        check("draws at ply 2", catalog.count(spec, ply=2, winner="draw")[0].boards, 292)
        replies = catalog.lookup(None, spec, moves="X13").moves
        check(
            "replies to the centre",
            [m.cell for m in replies if m.outcome == "draw"],
            [7, 9, 17, 19],
        )
        positions = played_positions(catalog, spec, 150)
        catalog.close()
        times = [1000 * seconds_of(catalog.lookup, position, spec) for position in positions]
        report("warm lookup, 5x5, new positions, median", median(times), "ms", most=5)
        report("warm lookup, 5x5, new positions, 95th percentile", quantiles(times, n=20)[-1], "ms")
        small, large, count = medians(
            (TTT, "lookup", "X../.O./...", *db),
            (TTT, "lookup", positions[8], "-v", spec, *db),
            (TTT, "count", "-v", spec, "--by", "ply,winner,turn,terminal,plies", *db),
        )
        report("cold lookup, 3x3", small, "s")
        report("cold lookup, 5x5, over 3x3", large / small, "x", most=1)
        report("count on 5x5, whole command", count, "s", most=1)
        report("verify on 5x5", timed(TTT, "verify", "-v", spec, *db).seconds, "s")
        other_games(folder / "others.db")


if __name__ == "__main__":
    main()
