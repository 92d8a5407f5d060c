"""Grading, reviews by search, simulation and training. About 4 minutes.

Give it a catalogue to work in, and any of the sections. It builds there what a section needs.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from measure import TTT, Run, check, report, scratch, timed

from catalog import Catalog

_CONNECT_FOUR_GAME = "4 4 4 4 4 3 5 5 3 3 5 5 2 1 6 7 6 6 2 2"
_ROWS_AT_ONCE = 50_000


def _ttt(path: Path, *arguments: object) -> Run:
    return timed(TTT, *arguments, "--db", path, "-f", "json")


def _write_log(log: Path, side: int, rows: int) -> None:
    """Random boards of every ply, each with a random empty cell as its move."""
    random, cells = np.random.default_rng(0), side * side
    with log.open("w") as file:
        print("model,board,move", file=file)
        # In parts, because a child's peak memory starts from this process's.
        for _ in range(rows // _ROWS_AT_ONCE):
            order = random.permuted(np.tile(np.arange(cells), (_ROWS_AT_ONCE, 1)), axis=1)
            plies = random.integers(cells - side, size=(_ROWS_AT_ONCE, 1))
            marks = np.where(order < plies, np.where(order % 2, "O", "X"), ".")
            boards = marks.view(f"U{cells}")[:, 0].tolist()
            moves = ((order == plies).argmax(axis=1) + 1).tolist()
            for number, (board, move) in enumerate(zip(boards, moves, strict=True)):
                file.write(f"model-{number % 7},{board},{move}\n")


def grade(folder: Path, path: Path) -> None:
    _ttt(path, "build", "classic", "4x4")
    log = folder / "log.csv"
    for spec, side in (("classic", 3), ("4x4", 4)):
        runs = []
        for rows in (100_000, 1_000_000):
            _write_log(log, side, rows)
            runs.append(_ttt(path, "grade", log, "-v", spec, "--by", "model,ply"))
        report(f"grade, a million rows of {spec}", rows / runs[1].seconds, "rows/s", least=100_000)
        report("ten times the rows: memory", runs[1].megabytes / runs[0].megabytes, "x", most=1.25)
        grades = json.loads(runs[1].output)
        check("every row is counted", sum(row["moves"] for row in grades), rows)
        run = _ttt(path, "grade", log, "-v", spec, "-o", folder / "verdicts.csv", "--force")
        report("the same with -o", rows / run.seconds, "rows/s")


def review(folder: Path, path: Path) -> None:
    fresh = folder / "fresh.db"
    with Catalog(fresh) as catalog:
        # The search compiles on first use, which is not what is measured.
        catalog.lookup(variant="connect4", moves=_CONNECT_FOUR_GAME)
    run = _ttt(fresh, "review", "-v", "connect4", _CONNECT_FOUR_GAME, "--timeout", 3)
    verdicts = [move["verdict"] for move in json.loads(run.output)["moves"]]
    report("review 20 moves of connect4, 3 s for each", run.seconds, "s")
    report("verdicts proved", len(verdicts) - verdicts.count("unknown"), "of 20")


def simulate(folder: Path, path: Path) -> None:
    _ttt(path, "build", "classic")
    report("simulate, 10,000 games, whole command", _ttt(path, "simulate").seconds, "s", most=1.5)


def train(folder: Path, path: Path) -> None:
    model = folder / "model.npz"
    for spec in ("classic", "coin", "4x4,k=3", "5x5,k=4"):
        if spec != "5x5,k=4":
            _ttt(path, "build", spec)
        run = _ttt(path, "train", "-v", spec, "-o", model, "--force")
        report(f"train {spec}", run.seconds, "s", most=60 if spec in ("classic", "coin") else None)
        # There is an accuracy only if the variant is built, and 5x5,k=4 takes long to build.
        if (accuracy := json.loads(run.output)["curve"][-1]["accuracy"]) is not None:
            report(f"train {spec}, move accuracy", 100 * accuracy, "%")
        if spec == "classic":
            audit = json.loads(_ttt(path, "audit", model).output)
            check("the model never loses", audit["can_lose"], False)
        if spec == "coin":
            players = ("--first-player", model, "--second-player", "optimal")
            odds = json.loads(_ttt(path, "odds", "-v", spec, *players).output)[0]["odds"]
            shortfall = 107 / 256 - (odds["first"] - odds["second"])
            report("its score falls short of 107/256 by", shortfall, most=0.02)


def main() -> None:
    sections = {section.__name__: section for section in (grade, review, simulate, train)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogue", type=Path)
    parser.add_argument("sections", nargs="*", help=f"Any of {', '.join(sections)}; else all.")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(sections):
        parser.error(f"unknown section: {', '.join(unknown)}")
    with scratch() as folder:
        for name in arguments.sections or sections:
            sections[name](folder, arguments.catalogue)


if __name__ == "__main__":
    main()
