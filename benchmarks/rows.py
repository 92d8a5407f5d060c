"""The row store: builds, lookups, counts and copies.

Name the sections to run, or none for all: builds (1 minute), lookups (2), copies (1),
openspiel (3), random_tokens (4).
"""

import json
import random
import sys
from pathlib import Path
from statistics import median

from measure import TTT, Run, check, medians, report, scratch, seconds_of, timed

from catalog import Catalog

SEARCH = """
import pyspiel
values = {}
def value(state):
    key = str(state)
    if key not in values:
        if state.is_terminal():
            values[key] = state.returns()[0]
        else:
            after = [value(state.child(action)) for action in state.legal_actions()]
            values[key] = min(after) if state.current_player() else max(after)
    return values[key]
value(pyspiel.load_game("mnk(m=4,n=4,k=3)").new_initial_state())
print(len(values))
"""
IMPORTS = (sys.executable, "-c", "import typer, rich.console, sqlalchemy, numpy")
RANDOM_TOKENS = {"coin,4x4": 42_658_929, "coin-owner,4x4": 42_658_929, "bag,4x4": 41_475_189}


def played_positions(catalog: Catalog, variant: str, games: int) -> list[str]:
    """The open positions of seeded random games."""
    rng, positions = random.Random(0), []
    for _ in range(games):
        answer = catalog.lookup(None, variant)
        while answer.moves:
            positions.append(answer.position)
            answer = catalog.lookup(rng.choice(answer.moves).position, variant)
    return positions


def fresh_builds(spec: str, path: Path, count: int) -> list[Run]:
    runs = []
    for _ in range(count):
        path.unlink(missing_ok=True)
        runs.append(timed(TTT, "build", spec, "--db", path, "-f", "json"))
    return runs


def middle(runs: list[Run]) -> Run:
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def built(spec: str, folder: Path) -> Path:
    """A catalogue of this one variant, which an earlier section may have left."""
    path = folder / f"{spec}.db"
    timed(TTT, "build", spec, "--db", path)
    return path


def builds(folder: Path) -> None:
    report(
        "build, all presets", timed(TTT, "build", "--db", folder / "all.db").seconds, "s", most=5
    )
    path = folder / "4x4.db"
    build = middle(fresh_builds("4x4", path, 3))
    report("4x4, build", build.seconds, "s", most=15)
    report("4x4, memory", build.megabytes, "MB", most=1000)
    report("4x4, disk", path.stat().st_size / 1e6, "MB", most=350)


def lookups(folder: Path) -> None:
    small, large = built("classic", folder), built("4x4", folder)
    imports, cold_small, cold_large, count = medians(
        IMPORTS,
        (TTT, "lookup", "X../.O./...", "--db", small),
        (TTT, "lookup", "X.../.O../..../....", "--db", large),
        (TTT, "count", "-v", "4x4", "--by", "ply,winner", "--swap", "--db", large),
        rounds=21,
    )
    report("importing the dependencies", imports, "s")
    report("cold lookup, classic, over the imports", cold_small / imports, "x", most=1.3)
    report("cold lookup, 4x4, over the imports", cold_large / imports, "x", most=1.3)
    report("count on 4x4, whole command", count, "s", most=1)
    for variant, most in {"classic": 0.2, "coin": 1, "morris": 1, "4x4": 1}.items():
        with Catalog(built(variant, folder)) as catalog:
            positions = [*dict.fromkeys(played_positions(catalog, variant, 200))]
            catalog.close()  # This forgets the answers.
            for turn in ("first", "second"):
                times = [seconds_of(catalog.lookup, position, variant) for position in positions]
                name = f"warm lookup, {variant}, {turn} time, median"
                report(name, 1000 * median(times), "ms", most=most)


def copies(folder: Path) -> None:
    source, target = built("4x4", folder), folder / "copy.db"
    copy = timed(TTT, "copy", "4x4", "--db", source, "--to", target)
    report("4x4, copy", copy.seconds, "s")
    report("4x4, copy, memory", copy.megabytes, "MB")
    report("4x4, verify", timed(TTT, "verify", "--db", target).seconds, "s")
    report("4x4, drop", timed(TTT, "drop", "4x4", "--db", target).seconds, "s")


def openspiel(folder: Path) -> None:
    path = folder / "4x4,k=3.db"
    # Builds before and after the search, as a shared machine's speed drifts within minutes.
    runs = fresh_builds("4x4,k=3", path, 3)
    search = timed(sys.executable, "-c", SEARCH)
    build = middle(runs + fresh_builds("4x4,k=3", path, 2))
    boards = json.loads(build.output)[0]["boards"]
    check("4x4,k=3 boards, against OpenSpiel", boards, int(search.output))
    report("4x4,k=3, memoised search over OpenSpiel", search.seconds, "s")
    report("4x4,k=3, build", build.seconds, "s")
    report("4x4,k=3, speed-up", search.seconds / build.seconds, "x", least=15)


def random_tokens(folder: Path) -> None:
    path = folder / "random.db"
    for spec, boards in RANDOM_TOKENS.items():
        (build,) = fresh_builds(spec, path, 1)
        check(f"{spec}, boards", json.loads(build.output)[0]["boards"], boards)
        report(f"{spec}, build", build.seconds, "s")
        report(f"{spec}, memory", build.megabytes, "MB", most=4000)
        report(f"{spec}, disk", path.stat().st_size / 1e6, "MB")


if __name__ == "__main__":
    sections = {each.__name__: each for each in (builds, lookups, copies, openspiel, random_tokens)}
    with scratch() as folder:
        for name in sys.argv[1:] or sections:
            sections[name](folder)
