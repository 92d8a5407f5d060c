import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from support import ROOT, finish, run, start, wait_until

from catalog import Catalog, InputError, NotBuiltError, StorageError
from catalog.store.packed import chunks

EVERY_KEY = "ply,winner,turn,terminal,plies"


@pytest.mark.parametrize(
    "spec",
    [
        "3x4",
        "4x4,k=3",
        "misere,3x4",
        "3x4,shape=XXX/X..",
        "3x5,k=4,misere",
        "2x2x2",
        "2x2x3",
        "1x1",
        "2x3,k=1",
        "fano",
        f"{ROOT}/docs/variants/affine-plane.toml",
    ],
)
def test_packed_and_rows_agree_everywhere(cat, packed, spec):
    cat.build(spec)
    assert packed.build(spec, storage="packed")[0].storage == "packed"
    assert packed.count(spec, by=EVERY_KEY) == cat.count(spec, by=EVERY_KEY)
    rows, other = cat._solved(spec), packed._solved(spec)
    for ply in rows.layers:
        for classes in rows.classes(ply):
            boards = rows.game.symmetry.orientations(classes)[1]
            # Orientations of a class share a value, so a large game needs only some of them.
            boards = boards if len(classes) < 5000 else classes.join((classes, boards[::13]))
            expected, found = rows.values(boards), other.probe(boards)
            assert np.array_equal(found.winner, expected.winner)
            assert np.array_equal(found.plies, expected.plies)


def test_lookups_agree(cat, packed):
    for board in ("..../..../....", "XO../.X../...O", "O.../..../....", "XXX./OO../...."):
        options = {"line": True, "parents": True, "witness": True}
        assert packed.lookup(board, "3x4", **options) == cat.lookup(board, "3x4", **options)


def test_4x5(packed):
    (variant,) = packed.build("4x5")
    assert (variant.storage, variant.winner) == ("packed", "draw")
    assert (variant.boards, variant.classes) == (674794169, 168720724)
    assert packed.verify("4x5", sample=5000)[0].problems == ()


@pytest.mark.parametrize("longest", [15, 25])
def test_chunks_keep_long_and_short_distances(longest):
    random = np.random.default_rng(0)
    sizes = random.integers(1, 1025, 401)
    keys, plies = (
        np.cumsum(random.integers(1, 1 << 33, 401)),
        random.integers(0, longest + 1, sizes.sum()),
    )
    found = [
        chunks.unpack_chunk(frame)
        for _, frame in chunks.pack_chunks(keys, sizes, plies.astype(np.uint8))
    ]
    assert len(found) > 1
    assert np.array_equal(np.concatenate([chunk.keys for chunk in found]), keys)
    assert np.array_equal(np.concatenate([chunk.all_plies() for chunk in found]), plies)
    assert np.array_equal(found[0].plies(np.arange(found[0].starts[-1])), found[0].all_plies())


def test_what_packed_cannot_do_names_the_alternative(packed):
    for job in (lambda: packed.games("3x4"), lambda: packed.count("3x4", swap=True)):
        with pytest.raises(InputError, match="--storage rows"):
            job()
    for spec in ("coin", "morris", "gravity", "goal=breaker"):
        with pytest.raises(InputError, match="--storage rows"):
            packed.build(spec, storage="packed")


def test_any_altered_chunk_is_an_error_and_never_a_wrong_value(tmp_path):
    path = tmp_path / "small.db"
    with Catalog(path) as catalog:
        catalog.build("classic", storage="packed")
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        for number, data in db.execute("SELECT id, data FROM stored_chunks").fetchall():
            altered = bytearray(data)
            altered[len(data) // 2] ^= 1
            db.execute("UPDATE stored_chunks SET data = ? WHERE id = ?", (altered, number))
            assert run("verify", "--db", path, "--sample", 1).code == 1
            with Catalog(path) as catalog, pytest.raises(StorageError, match="checksum"):
                catalog.export("positions", "all.csv")
            db.execute("UPDATE stored_chunks SET data = ? WHERE id = ?", (data, number))
        assert run("verify", "--db", path).code == 0
        db.execute("UPDATE stored_tallies SET boards = boards + 1 WHERE ply = 4")
        assert run("verify", "--db", path, "--sample", 1).code == 1


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_build_resumes(own, packed, stop):
    packed.build("4x5")

    def finished_plies():
        query = "SELECT count(*) FROM stored_layers l JOIN stored_variants v ON v.id = variant_id"
        return next(own.sql(f"{query} WHERE v.name = '4x5'"))[0]

    process = start("build", "4x5", "--db", own.path)
    wait_until(lambda: finished_plies() >= 7, process)
    process.send_signal(stop)
    assert finish(process).code in (-signal.SIGKILL, 130)
    kept = finished_plies()
    with pytest.raises(NotBuiltError):
        own.count("4x5")
    assert own.lookup("X../.../...").winner == "draw"
    assert own.variants()[-1].unfinished
    own.build("2x2")

    stages = []
    own.build("4x5", progress=lambda stage, done: stages.append(stage))
    assert {int(s.split()[-1]) for s in stages if "Solving" in s} == set(range(21 - kept))
    assert own.count("4x5", by=EVERY_KEY) == packed.count("4x5", by=EVERY_KEY)
    assert own.verify("4x5", sample=5000)[0].ok


def test_a_lookup_loads_neither_alembic_nor_an_extra(packed):
    script = (
        "import sys; from catalog.cli.app import run;"
        f"assert run(['lookup', '-v', '3x4', '--db', {str(packed.path)!r}]) == 0;"
        "assert not {'numba', 'alembic', 'pyarrow', 'fastapi'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).stderr == b""
