"""Lookups in bulk, exports, simulation and training. About 5 minutes.

Give it a catalogue to work in. It builds 4x4, 4x4,k=3 and 5x5,k=4 there if they are missing.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from measure import TTT, check, report, scratch, seconds_of, timed

from catalog import Catalog


def bulk_lookups(folder: Path, path: Path) -> None:
    runs = []
    for count in (100_000, 1_000_000):
        sample, boards = folder / f"{count}.csv", folder / "boards.txt"
        timed(
            TTT, "export", "positions", "-v", "4x4", "--sample", count, "-o", sample, "--db", path
        )
        # A child's peak memory starts from this process's, so the shuffling is done in another.
        timed("sh", "-c", 'tail -n +2 "$1" | cut -d, -f1 | shuf > "$2"', "sh", sample, boards)
        runs.append(
            timed(
                TTT,
                "lookup",
                "--file",
                boards,
                "-v",
                "4x4",
                "-f",
                "csv",
                "--db",
                path,
                keep_output=False,
            )
        )
        report(
            f"lookup --file, {count:,} boards of 4x4",
            count / runs[-1].seconds,
            "rows/s",
            least=20_000,
        )
    report("ten times the rows: time", runs[1].seconds / runs[0].seconds, "x", most=10)
    report("ten times the rows: memory", runs[1].megabytes / runs[0].megabytes, "x", most=1.05)


def arrays(folder: Path, path: Path) -> None:
    boards = (folder / "boards.txt").read_text().split()
    marks = np.frombuffer("".join(boards).replace("/", "").encode(), np.uint8).reshape(-1, 16)
    numbers = (marks == ord("X")).astype(np.int8) - (marks == ord("O"))
    for name, given in (("strings", boards), ("numbers", numbers)):
        with Catalog(path) as catalog:
            rate = len(given) / seconds_of(catalog.lookup_array, given, "4x4")
        report(f"lookup_array, a million {name}", rate, "rows/s", least=200_000)


def exports(folder: Path, path: Path) -> None:
    export = (TTT, "export", "positions", "--db", path, "--force", "-o", folder / "out.parquet")
    run = timed(*export, "-v", "4x4")
    report("all of 4x4 to Parquet", 9_722_011 / run.seconds, "rows/s", least=300_000)
    report("all of 4x4 to Parquet, memory", run.megabytes, "MB", most=1000)
    run = timed(*export, "-v", "5x5,k=4", "--sample", 1_000_000)
    report("a million sampled positions of 5x5,k=4", run.seconds, "s", most=300)
    report("a million sampled positions of 5x5,k=4, memory", run.megabytes, "MB")


def players(folder: Path, path: Path) -> None:
    model, db = folder / "model.npz", ("--db", path, "-f", "json")
    report(
        "simulate, 10,000 games, whole command", timed(TTT, "simulate", *db).seconds, "s", most=1.5
    )
    for spec in ("classic", "coin", "4x4,k=3", "5x5,k=4"):
        run = timed(TTT, "train", "-v", spec, "-o", model, "--force", *db)
        report(f"train {spec}", run.seconds, "s", most=60 if spec in ("classic", "coin") else None)
        report(
            f"train {spec}, move accuracy",
            100 * json.loads(run.output)["curve"][-1]["accuracy"],
            "%",
        )
        if spec == "classic":
            check(
                "the model never loses",
                json.loads(timed(TTT, "audit", model, *db).output)["can_lose"],
                False,
            )
        if spec == "coin":
            odds = timed(
                TTT, "odds", "-v", spec, "--first-player", model, "--second-player", "optimal", *db
            )
            shares = json.loads(odds.output)[0]["odds"]
            report(
                "its score falls short of 107/256 by",
                107 / 256 - shares["first"] + shares["second"],
                most=0.02,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogue", type=Path)
    path = parser.parse_args().catalogue
    timed(TTT, "build", "classic", "coin", "4x4", "4x4,k=3", "5x5,k=4", "--db", path)
    with scratch() as folder:
        for part in (bulk_lookups, exports, players, arrays):
            part(folder, path)


if __name__ == "__main__":
    main()
