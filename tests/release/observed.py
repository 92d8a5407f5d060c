"""What a program can see of a release: its names, and its answers from a sample catalogue.

To pin a release, run this file with that release installed:

    python tests/release/observed.py tests/release/0001
"""

import gzip
import inspect
import io
import json
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import typer
from fastapi.testclient import TestClient

import catalog
from catalog import Catalog
from catalog.cli.app import app
from catalog.web.server import create_app

RULES_FILES = {
    "triangle": "points = 6\nlines = [[1, 2, 3], [3, 4, 5], [5, 6, 1]]",
    "rows-only": 'board = "3x3"\nlines = [[1, 2, 3], [4, 5, 6], [7, 8, 9]]',
}
ROW_SPECS = ("classic", "coin,2x3", "bag,2x3", "coin-owner,2x3,p=1/3", "morris", "3x3,gravity")
PACKED_SPECS = ("misere", "3x4")
GAMES = {
    "classic": "X1 O5 X9 O3",
    "coin,2x3": "O1 X2",
    "bag,2x3": "X5 O1",
    "coin-owner,2x3,p=1/3": "X1 O2",
    "morris": "X1 O2 X3 O5 X8 O9 X1-4",
    "3x3,gravity": "X8 O5 X7",
    "misere": "X5 O1 X2",
    "3x4": "X1 O6 X12",
    "triangle": "X1 O2",
}
ROUTES = (
    "/api/lookup?variant=classic&board=X../.O./...&line=true",
    "/api/count?variant=3x4&by=ply",
    "/api/games?variant=classic&by=winner",
    "/api/odds?variant=coin,2x3",
    "/api/review?variant=classic&moves=X1 O2",
    "/api/rules?variant=morris",
    "/api/export?variant=classic&limit=3&format=json",
)


def build_sample(folder):
    with Catalog(folder / "sample.db") as sample:
        sample.build(*ROW_SPECS)
        sample.build(*PACKED_SPECS, storage="packed")
        (folder / "triangle.toml").write_text(RULES_FILES["triangle"])
        sample.build(folder / "triangle.toml")
    return sample.path


def names(path):
    """Each public name, with the parameters that it takes."""
    methods = dict(inspect.getmembers(Catalog, inspect.isfunction))
    commands = typer.main.get_command(app).commands
    with closing(sqlite3.connect(path)) as file:
        views = [
            name for (name,) in file.execute("SELECT name FROM sqlite_master WHERE type='view'")
        ]
        columns = {v: [row[1] for row in file.execute(f"PRAGMA table_info({v})")] for v in views}
    return {
        "exported": dict.fromkeys(catalog.__all__, True),
        "methods": {
            name: _parameters(method)
            for name, method in methods.items()
            if name == "__init__" or not name.startswith("_")
        },
        "commands": {
            name: {flag: True for p in command.params for flag in (*p.opts, *p.secondary_opts)}
            for name, command in commands.items()
        },
        "routes": {
            f"{verb} {route}": {p["name"]: True for p in about.get("parameters", ())}
            for route, verbs in create_app(path).openapi()["paths"].items()
            for verb, about in verbs.items()
        },
        "views": {
            view: {name: place for place, name in enumerate(titles)}
            for view, titles in columns.items()
        },
    }


def _parameters(method):
    """Each parameter's place, or "keyword" where a caller must name it."""
    return {
        name: "keyword" if parameter.kind == parameter.KEYWORD_ONLY else place
        for place, (name, parameter) in enumerate(inspect.signature(method).parameters.items())
    }


def answers(sample):
    """The JSON of each kind of answer, from a catalogue that `build_sample` wrote."""
    found = {"variants": {v.variant: v.to_dict() for v in sample.variants() if v.built}}
    for spec, moves in GAMES.items():
        exported = io.BytesIO()
        sample.export("positions", exported, spec, format="jsonl", sample=4, seed=1)
        found[spec] = {
            "start": sample.lookup(variant=spec),
            "lookup": sample.lookup(None, spec, moves=moves, line=True, parents=True, witness=True),
            "count": sample.count(spec, by="ply,winner"),
            "review": sample.review(moves, spec),
            "verify": sample.verify(spec),
            "export": [json.loads(line) for line in exported.getvalue().splitlines()],
        }
    found["others"] = {
        "games": sample.games("classic", by="winner"),
        "array": sample.lookup_array(["XXO/OX./O..", "X../.../..."]),
        "file": list(sample.lookup_file(io.BytesIO(b"board\nXXO/OX./O..\n"))),
        "odds": sample.odds(variant="coin,2x3"),
        "simulate": sample.simulate(games=20),
        "audit": sample.audit("perfect", "triangle"),
    }
    found["views"] = {
        view: list(sample.sql(f"SELECT {columns} FROM {view} ORDER BY {columns} LIMIT 5"))
        for view, columns in {
            "variants": "variant, storage, boards, classes, winner, plies",
            "positions": "variant, board, turn, ply, winner, plies, exact_score",
            "edges": "variant, parent, move, child",
            "tallies": "variant, ply, winner, boards, classes",
        }.items()
    }
    with TestClient(create_app(sample.path)) as client:
        found["routes"] = {route: client.get(route).json() for route in ROUTES}
        found["routes"]["/healthz"] = dict.fromkeys(client.get("/healthz").json(), True)
    return json.loads(json.dumps(found, default=lambda answer: answer.to_dict()))


def pin(destination):
    with tempfile.TemporaryDirectory() as scratch:
        path = build_sample(Path(scratch))
        with Catalog(path) as sample:
            observed = {"names": names(path), "answers": answers(sample)}
            # Built last, because format 0001 was released unable to list a catalogue that held it.
            (path.parent / "rows-only.toml").write_text(RULES_FILES["rows-only"])
            sample.build(path.parent / "rows-only.toml")
        destination.mkdir(exist_ok=True)
        (destination / "sample.db.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
    (destination / "names.json").write_text(json.dumps(observed["names"], indent=1) + "\n")
    text = json.dumps(observed["answers"]).encode()
    (destination / "answers.json.gz").write_bytes(gzip.compress(text, mtime=0))


if __name__ == "__main__":
    pin(Path(sys.argv[1]))
