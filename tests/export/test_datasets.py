import hashlib
from collections import Counter
from pathlib import Path

import duckdb
import networkx
import numpy as np
import pandas
import pytest
from plain import PRESETS, Plain

from catalog import InputError
from catalog.export.dataset import Request
from catalog.export.long_games import GameSample


def rows(catalog, kind="positions", variant="classic", **options):
    return catalog.batches(kind, variant, **options).read_all().to_pylist()


def test_the_uci_file_has_the_published_checksum(cat, packed):
    for catalog in (cat, packed):
        catalog.export("uci", "uci.data", force=True)
        lines = sorted(Path("uci.data").read_bytes().splitlines(keepends=True))
        digest = "aa863cc3e0b502960e3b4d06ccf053cf49671ef648b9f12005a9adcb27be1025"
        assert hashlib.sha256(b"".join(lines)).hexdigest() == digest


def test_all_right_moves_are_listed(cat):
    plain, found = Plain(), rows(cat, terminal=False)
    assert (len(found), sum(len(row["safe_moves"]) > 1 for row in found)) == (4520, 2114)
    for row in found:
        position = (row["board"].replace("/", ""), row["ply"] % 2)
        safe = [
            m for m, c in plain.children[position].items() if plain.value(c)[0] == row["winner"]
        ]
        assert row["safe_moves"] == safe
        assert set(row["best_moves"]) <= set(safe)


@pytest.mark.parametrize("variant", ["classic", "coin", "coin-owner", "morris", "fano"])
@pytest.mark.parametrize("where", [{}, {"ply": 4}, {"winner": "first"}, {"ply": 40}])
def test_units_and_filters_agree_with_count(cat, variant, where):
    (count,) = cat.count(variant, swap=True, **where)
    classes = rows(cat, variant=variant, classes=True, **where)
    assert (len(classes), sum(row["orbit_size"] for row in classes)) == (
        count.classes,
        count.boards,
    )
    assert (
        cat.export("positions", "swap.csv", variant, swap=True, **where).rows == count.swap_classes
    )


@pytest.mark.parametrize("variant", ["bag", "achi"])
def test_moves(cat, variant):
    plain, found = Plain(**PRESETS[variant]), rows(cat, "moves", variant)
    assert len(found) == sum(map(len, plain.children.values()))
    for row in found[::17]:
        position = (row["board"].replace("/", ""), int(row["turn"] == "second"))
        child = plain.children[position][row["move"]]
        odds = plain.value(child)[2]
        assert row["child_board"].replace("/", "") == child[0]
        assert row["score"] == float(odds[0] - odds[1])
        assert row["probability"] == (
            float(plain.chances(position[0])[row["token"]]) if variant == "bag" else 1
        )


def test_games(cat):
    games = rows(cat, "games")
    assert len({tuple(game["moves"]) for game in games}) == len(games) == 255168
    assert Counter(game["winner"] for game in games) == {
        "first": 131184,
        "second": 77904,
        "draw": 46080,
    }
    assert len(rows(cat, "games", classes=True)) == 26830
    assert len(rows(cat, "games", winner="second", ply=6)) == 5328
    for game in rows(cat, "games", "coin", sample=50):
        answer = cat.lookup(None, "coin", moves=game["moves"])
        assert (answer.board, answer.winner) == (game["board"], game["winner"])
    with pytest.raises(InputError, match="infinitely many"):
        rows(cat, "games", "morris")


@pytest.mark.parametrize("variant", ["classic", "coin-owner", "morris"])
def test_a_split_never_separates_twins(cat, variant):
    found = rows(cat, variant=variant, split="80/10/10", seed=1)
    splits = {row["swap_canonical"]: row["split"] for row in found}
    assert all(row["split"] == splits[row["swap_canonical"]] for row in found)
    assert 0.74 < sum(row["split"] == "train" for row in found) / len(found) < 0.86
    assert all(
        row["split"] == splits[row["swap_canonical"]]
        for row in rows(cat, "positions", variant, split="80/10/10", seed=1, ply=5)
    )
    assert found != rows(cat, variant=variant, split="80/10/10", seed=2)


@pytest.mark.parametrize("unit", [{}, {"classes": True}])
def test_samples_are_uniform_and_without_repeats(cat, packed, unit):
    (total,) = cat.count("3x4")
    for catalog in (cat, packed):
        drawn = rows(catalog, variant="3x4", sample=10_000, seed=3, **unit)
        assert len({row["board"] for row in drawn}) == 10_000
        seen = Counter((row["ply"], row["winner"]) for row in drawn)
        for group in cat.count("3x4", by="ply,winner"):
            expected = 10_000 * (
                group.classes / total.classes if unit else group.boards / total.boards
            )
            assert abs(seen[group.ply, group.winner] - expected) < 4 * expected**0.5 + 2


def test_packed_and_rows_export_the_same(cat, packed):
    def by_board(catalog, **options):
        return {row["board"]: row for row in rows(catalog, **options)}

    assert by_board(packed) == by_board(packed, sample=5478) == by_board(cat)
    assert by_board(packed, swap=True) == by_board(cat, swap=True)


def test_games_of_packed_variants(cat, packed):
    assert rows(packed, "games", "3x4", sample=200) == rows(cat, "games", "3x4", sample=200)
    # Games too many to number are sampled another way, which a small variant can check.
    drawn = GameSample(packed._solved("3x4"), Request("games", sample=5000).selection())
    seen = Counter(n for _, batch in drawn.batches() for n in batch["length"].data.tolist())
    for row in cat.games("3x4", by="length"):
        expected = 5000 * row.games / cat.games("3x4")[0].games
        assert abs(seen[row.length] - expected) < 4 * expected**0.5 + 2
    packed.build("4x5")
    for game in rows(packed, "games", "4x5", sample=20):
        assert packed.lookup(None, "4x5", moves=game["moves"]).plies == 0


def test_real_readers_get_real_types(cat):
    wanted = "score_numerator, score_denominator, winner"
    for name in ("p.csv", "p.csv.gz", "p.jsonl", "p.jsonl.gz", "p.parquet"):
        cat.export("positions", name, "bag")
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
    assert all(frame.shape == (17713, 19) and frame.terminal.dtype == bool for frame in frames)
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
    assert graph.nodes[".../.../..."] == {**start, "winner": "draw", "score": 0.0}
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
