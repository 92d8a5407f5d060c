"""What stands beside a board may change the answer, so it is used or it is named."""

from pathlib import Path

import pytest

CELLS = "c0,c1,c2,c3,c4,c5,c6,c7,c8"


def read(cat, content, variant=None):
    Path("boards.txt").write_text(content)
    found = cat.lookup_file("boards.txt", variant)
    rows = [{key.removeprefix("ttt_"): value for key, value in row.items()} for row in found]
    return rows, " ".join(found.notes)


@pytest.mark.parametrize("players", ["01", "12"])
def test_boards_in_the_movers_view_are_answered_for_the_mover(cat, players):
    lines = f"1,1,0,-1,-1,0,0,0,0,{players[0]}\n-1,0,0,0,0,0,0,0,0,{players[1]}\n"
    rows, notes = read(cat, f"{CELLS},current_player\n{lines}")
    assert list(rows[0]["best_moves"]) == ["X3"]
    assert "'current_player' was not used" in notes


@pytest.mark.parametrize(
    ("content", "title"),
    [
        (f"{CELLS},curr_player\n-1,-1,0,1,1,0,0,0,0,-1\n", "curr_player"),
        ("rules,board\nmisere tic-tac-toe,X........\n", "rules"),
        ("house_rules,board\nmisere,X........\n", "house_rules"),
        ("moves,turn\n5 1,O\n", "turn"),
    ],
)
def test_a_column_that_is_left_unused_is_named(cat, content, title):
    assert f"'{title}' was not used" in read(cat, content)[1]


@pytest.mark.parametrize(
    ("content", "variant", "boards"),
    [
        ("moves\n4 0 8\n4 1 7\n0 4\n4 2 9\n", None, ["O../.X./..X", ".O./.X./.X."]),
        ('moves\n"(2,2) (1,1)"\n"(1,3) (3,1)"\n"(2,2) (0,1)"\n', None, ["O../.X./..."]),
        ("board\n1________\n12.......\n", None, ["X../.../...", "XO./.../..."]),
        (f"{CELLS}\n#,1,,,#,,,,\n#,1,2,,#,,,,\n", "blocked=1+5", ["#X./.#./...", "#XO/.#./..."]),
        ("1a,2a,3a,1b,2b,3b,1c,2c,3c\nb,b,o,x,b,b,b,b,b\n", None, [".X./.../O.."]),
    ],
    ids=["a 9 from 0", "a 0 in pairs", "two blanks", "blocked", "digits first"],
)
def test_an_odd_symbol_does_not_change_the_other_rows(cat, content, variant, boards):
    rows, _ = read(cat, content, variant)
    assert [row["board"] for row in rows[: len(boards)]] == boards


@pytest.mark.parametrize("suffix", ["npz", "parquet"])
def test_our_own_export_is_read_in_its_variant(cat, suffix):
    cat.export("positions", f"own.{suffix}", "misere", ply=1)
    found = cat.lookup_file(f"own.{suffix}")
    assert sorted(row["ttt_winner"] for row in found) == ["draw"] + ["second"] * 8
    found = cat.lookup_file(f"own.{suffix}", "classic")
    assert {row["ttt_winner"] for row in found} == {"draw"}
    assert "The file is an export of 'misere', read as classic." in found.notes


def test_a_single_board_keeps_or_names_its_variant_and_mover(ttt, cat):
    assert "Add -v misere" in ttt("lookup", '{"board": "X........", "rules": "misere"}').err
    printed = ttt("lookup", "-v", "misere", "X........").out
    for text, words in (
        ('{"board": "X........", "variant": "reverse"}', "'variant' was not used"),
        ('{"board": "OO.XX....", "whoseMove": "O"}', "'whose_move' was not used"),
        (printed, "add -v misere"),
    ):
        assert words in " ".join(cat.lookup(text).notes)


def test_a_full_column_is_named_in_the_numbering_used(ttt):
    ran = ttt("lookup", "-v", "gravity", "--numbering", "column-zero", "--moves", "0000")
    assert "column 0 is full" in ran.err
