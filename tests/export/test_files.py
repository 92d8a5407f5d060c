import hashlib
import io
import re
from pathlib import Path

import duckdb
import networkx
import numpy as np
import pandas
import pytest

from catalog import InputError


def test_real_readers_get_real_types(cat):
    wanted = "score_numerator, score_denominator, winner"
    for name in ("p.csv", "p.csv.gz", "p.jsonl", "p.jsonl.gz", "p.parquet"):
        cat.export("positions", name, "bag", limit=3000)
        types = dict(row[:2] for row in duckdb.sql(f"DESCRIBE FROM '{name}'").fetchall())
        assert (types["board"], types["terminal"], types["score"]) == (
            "VARCHAR",
            "BOOLEAN",
            "DOUBLE",
        )
        assert types["ply"].endswith("INT")
        start = duckdb.sql(f"SELECT {wanted} FROM '{name}' WHERE ply = 0")
        assert start.fetchall() == [(5, 21, None)]
    frames = (
        pandas.read_parquet("p.parquet"),
        pandas.read_csv("p.csv.gz"),
        pandas.read_json("p.jsonl", lines=True),
    )
    assert all(frame.shape == (3000, 19) and frame.terminal.dtype == bool for frame in frames)
    assert (
        list(frames[0].best_moves[0]) == frames[1].best_moves[0].split() == frames[2].best_moves[0]
    )


@pytest.mark.parametrize(("variant", "slots"), [("classic", 9), ("coin", 18), ("morris", 41)])
def test_npz(cat, variant, slots):
    count = cat.export("positions", "p.npz", variant).rows
    with np.load("p.npz", allow_pickle=False) as file:
        data = dict(file)
    assert (data["planes"].shape, data["legal_mask"].shape) == ((count, 2, 3, 3), (count, slots))
    for at in range(0, count, 397):
        answer = cat.lookup(str(data["position"][at]), variant)
        assert data["planes"][at, 0].ravel().tolist() == [
            m == "X" for m in answer.board if m != "/"
        ]
        sign = 1 if answer.turn == "first" else -1
        assert data["legal_mask"][at].sum() == len(answer.moves)
        for move in answer.moves:
            slot = data["move_names"].tolist().index(move.move[1:] if answer.tokens else move.move)
            assert data["best_mask"][at, slot] == move.best
            assert data["move_mover_scores"][at, slot] == np.float32(sign * float(move.score))


def test_graphs(cat, packed):
    cat.export("graph", "all.graphml")
    graph = networkx.read_graphml("all.graphml")
    assert (len(graph), graph.number_of_edges(), graph.is_directed()) == (5478, 16167, True)
    start = {"board": ".../.../...", "turn": "first", "ply": 0, "terminal": False}
    assert graph.nodes["..._..._..."] == {
        **start,
        "position": ".../.../...",
        "winner": "draw",
        "score": 0.0,
    }
    assert cat.export("graph", "loops.graphml", "morris", classes=True).rows == 744
    assert not networkx.is_directed_acyclic_graph(networkx.read_graphml("loops.graphml"))
    assert packed.export("graph", "top.dot", board="X../.../...", depth=2).rows == 1 + 8 + 56
    assert Path("top.dot").read_text().count(" -> ") == 8 + 56


@pytest.mark.parametrize("format", ["parquet", "csv", "jsonl"])
def test_the_hub_folder_loads(cat, tmp_path, monkeypatch, format):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    import datasets

    cat.export("positions", "set", hub=True, split="80/10/10", format=format)
    loaded = datasets.load_dataset(str(tmp_path / "set"), cache_dir=str(tmp_path / "cache"))
    assert list(loaded) == ["train", "validation", "test"]
    assert sum(map(len, loaded.values())) == 5478
    assert set(loaded["test"]["split"]) == {"test"}
    assert loaded["test"].features["plies"].dtype == "int16"
    card = Path("set/README.md").read_text()
    assert hashlib.sha256(Path(f"set/data/test.{format}").read_bytes()).hexdigest() in card
    assert "ttt export positions -v classic --split 80/10/10 --seed 0 --hub" in card


@pytest.mark.parametrize("variant", ["morris", "vanish=2,2x3,k=2,blocked=1"])
def test_graphml_ids_are_name_tokens(cat, variant):
    nodes = cat.export("graph", "g.graphml", variant, classes=True).rows
    graph = networkx.read_graphml("g.graphml")
    assert len(graph) == len({position for _, position in graph.nodes("position")}) == nodes
    assert all(re.fullmatch(r"[A-Za-z0-9._:-]+", name) for name in graph)


@pytest.mark.parametrize("board", [["-ox------"], ["0,2,1,0,0,0,0,0,0", "--marks", "1,2,0"]])
def test_a_graph_reads_its_board_as_lookup_does(ttt, board):
    ran = ttt("export", "graph", *board, "--depth", "1")
    assert (ran.code, ran.out.count('".OX/.../..." -> '), [*Path().iterdir()]) == (0, 7, [])


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    import datasets

    return lambda: datasets.load_dataset(str(tmp_path / "set"), cache_dir=str(tmp_path / "cache"))


def test_another_export_of_the_same_name_is_not_taken_from_the_cache(cat, rows, load):
    for variant in ("classic", "misere"):
        cat.export("positions", "set", variant, ply=3, hub=True, force=True)
        assert load()["train"].to_list() == rows(cat, variant=variant, ply=3)


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_long_integers_load_exactly(cat, rows, load, format):
    cat.export("positions", "set", "coin,p=0.123", classes=True, hub=True, format=format)
    loaded, exact = load()["train"].to_list(), rows(cat, variant="coin,p=0.123", classes=True)
    assert max(len(row["score_denominator"]) for row in exact) > 20
    for key in ("score_numerator", "score_denominator", "plies", "winner"):
        assert [row[key] for row in loaded] == [row[key] for row in exact]


def test_a_blocked_first_cell_is_not_a_comment(cat):
    count = cat.export("positions", "p.csv", "blocked=1").rows
    assert len(pandas.read_csv("p.csv", comment="#").dropna(subset="turn")) == count
    assert duckdb.sql("SELECT count(*) FROM 'p.csv' WHERE board LIKE '#%'").fetchall() == [(count,)]


@pytest.mark.parametrize("format", ["csv", "jsonl", "json", "parquet"])
@pytest.mark.parametrize("options", [{"split": "90/10"}, {"ply": 40}])
def test_a_download_has_the_rows_of_the_file(cat, format, options):
    cat.export("positions", "p." + format, **options)
    sent, written = b"".join(cat.download(format=format, **options)), Path("p." + format)
    if format == "parquet":
        assert pandas.read_parquet(io.BytesIO(sent)).equals(pandas.read_parquet(written))
    else:
        assert sent == written.read_bytes()


def test_a_download_is_refused_before_its_first_byte(cat):
    for options in ({"format": "npz"}, {"sample": 6000}, {"kind": "graph"}, {"plies": "x"}):
        with pytest.raises(InputError):
            cat.download(**options)
