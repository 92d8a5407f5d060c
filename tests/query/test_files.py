import csv
import gzip
import io
import itertools
import json
from pathlib import Path

import pytest

from catalog import InputError

BOARDS = ["XXO/OX./O..", "X../.../...", "OX./.O./...", "XXX/OO./..."]
FLAT = [board.replace("/", "") for board in BOARDS]
ADDED = [
    "board",
    "turn",
    "winner",
    "winner_token",
    "plies",
    "score",
    "best_moves",
    "notes",
    "error",
]


def table(header, row, delimiter=","):
    return "".join(delimiter.join(cells) + "\n" for cells in [*header, *map(row, FLAT)])


def one_hot(board):
    return [str(int(mark == token)) for token in "XO" for mark in board]


FILES = {
    "lines": "\n".join(BOARDS),
    "lines with spaces": "\n".join(FLAT).replace(".", " "),
    "mixed lines": "XXO/OX./O..\n[1,0,0,0,0,0,0,0,0]\no,x,b,b,o,b,b,b,b\nXXX OO_ ___\n",
    "one column": table([["id", "state", "note"]], lambda b: ["7", b, '"a, ""b""\nc"']),
    "no header": table([], lambda b: ["7", b.replace(".", " "), "fine"], "\t"),
    "title": table([["My games", ""], ["", ""], ["id", "grid"]], lambda b: ["7", b], ";") + ";\n\n",
    "cells": table([], lambda b: [*b.lower().replace(".", "b"), "positive"]),
    "blank cells": table([[f"c{n}" for n in range(9)]], lambda b: [m.strip(".") for m in b]),
    "numbers beside a label": table(
        [["won", *(f"v{n}" for n in range(1, 10))]],
        lambda b: ["1", *(str("O.X".index(m) - 1) for m in b)],
    ),
    "pandas header": table([[*map(str, range(9))]], lambda b: [str(".XO".index(m)) for m in b]),
    "one-hot": table([[f"{t}{n}" for t in "xo" for n in range(1, 10)]], one_hot),
    "one-hot, no header": table([], one_hot),
    "one-hot, interleaved": table(
        [[f"c{n}_{t}" for n in range(9) for t in "xo"]],
        lambda b: [str(int(m == t)) for m in b for t in "XO"],
    ),
    "one-hot, interleaved, no header": table(
        [], lambda b: [str(int(m == t)) for m in b for t in "XO"]
    ),
    "cells named out of order": table(
        [["BL", "BM", "BR", "ML", "MM", "MR", "TL", "TM", "TR"]], lambda b: b[6:] + b[3:6] + b[:3]
    ),
    "savetxt": table([], lambda b: [f"{'O.X'.index(m) - 1:.18e}" for m in b]),
    "json list": json.dumps([{"state": board, "note": "a ], b"} for board in FLAT], indent=2),
    "json lines": "".join(json.dumps({"id": 1, "cells": list(b)}) + "\n" for b in FLAT),
}
SAVED = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize(("name", "saved"), [*itertools.product(FILES, SAVED)])
def test_files_as_people_save_them(ttt, name, saved):
    ran = ttt("lookup", "--file", "-", "-f", "json", stdin=SAVED[saved](FILES[name]))
    assert [row["board"] for row in ran.json] == BOARDS
    assert [row["winner_token"] for row in ran.json] == ["X", None, "O", "X"]
    assert (ran.code, "1 read as O having begun" in ran.err) == (0, True)


def test_the_users_rows_and_columns_are_kept_and_bad_rows_do_not_stop_the_run(ttt):
    text = (
        "board,winner,note\nXQ./.../...,-1,=1+1\n"
        'XXO/OX./O..,me,"open\nXXX/OOO/...,,@x\n-X--O----,,é\n'
    )
    ran = ttt("lookup", "--file", "-", "-f", "csv", stdin=text.encode("cp1252"))
    header, *rows = csv.reader(io.StringIO(ran.out))
    assert ran.code == 1
    assert header == ["board", "winner", "note", "ttt_board", "turn", "ttt_winner", *ADDED[3:]]
    assert [row[:3] for row in rows] == [
        ["XQ./.../...", "-1", "'=1+1"],
        ["XXO/OX./O..", "me", '"open'],
        ["XXX/OOO/...", "", "'@x"],
        ["'-X--O----", "", "é"],
    ]
    assert [bool(row[-1]) for row in rows] == [True, False, True, False]
    assert rows[1][3:10] == ["XXO/OX./O..", "first", "first", "X", "1", "1", "X8 X9"]
    again = ttt("lookup", "--file", "-", "-f", "json", stdin=ran.out).json
    assert (again[3]["ttt_ttt_board"], again[0]["note"]) == (".X./.O./...", "=1+1")


@pytest.mark.parametrize(
    "text",
    [
        "id,pos\n1,N/A\n2,XO..X...O\n",
        "name,pos\nsome,thing\nother,XO..X...O\n",
        "1,wrong\n2,XO..X...O\n",
        "XQZ/QQ./...\nXO..X...O\n",
        "NA,NA,NA,NA,X,NA,NA,NA,NA\nX,O,X,O,X,O,X,O,X\n",
    ],
)
def test_a_bad_first_row_is_not_taken_for_the_header(cat, text):
    assert [bool(row["error"]) for row in cat.lookup_file(io.StringIO(text))] == [True, False]


def test_two_places_for_the_board_need_a_choice(cat):
    Path("two.csv").write_text("before,after\nX........,XO.......\n")
    with pytest.raises(InputError, match="--columns 1 or --columns 2"):
        cat.lookup_file("two.csv")
    for columns in ("after", "2", [2]):
        assert next(cat.lookup_file("two.csv", columns=columns))["board"] == "XO./.../..."
    with pytest.raises(InputError, match="Did you mean after"):
        cat.lookup_file("two.csv", columns="aftr")


@pytest.mark.parametrize(
    ("content", "code", "words"),
    [
        (b"", 2, "empty"),
        (b"name,age\nsome,3\n", 2, "No board"),
        (b"PK\x03\x04", 2, "Save it as CSV"),
        (b"X" * 10_000_000, 2, "longer than the limit"),
        (b"X........\n" + b"X" * 10_000_000 + b"\nXO.......", 1, "2 answered, 1 bad"),
        (b'{"board": "X........"}\n{"board": ' + b"[" * 10_000 + b"]" * 10_000 + b"}", 1, "1 bad"),
        (b"X" + b"." * 24, 4, "ttt build 5x5"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_faulty_files(ttt, content, code, words):
    ran = ttt("lookup", "--file", "-", "-f", "jsonl", stdin=content)
    assert (ran.code, words in ran.err) == (code, True)


def test_rows_are_answered_before_the_file_ends(cat):
    class Endless(io.RawIOBase):
        def readable(self):
            return True

        def readinto(self, buffer):
            buffer[:10] = b"X........\n"
            return 10

    rows = cat.lookup_file(io.BufferedReader(Endless()))
    assert [row["best_moves"] for row in itertools.islice(rows, 9000)] == [["O5"]] * 9000


def test_uci_labels(cat, published):
    rows = list(cat.lookup_file(published / "uci_datahub.csv"))
    assert len(rows) == 958
    assert all((row["class"] == "true") == (row["winner"] == "first") for row in rows)


def test_tictacnet_scores_and_masks(cat, published):
    safe = {row["board"]: row["safe_moves"] for row in cat.batches().read_all().to_pylist()}
    rows = list(cat.lookup_file(published / "tictacnet_onehot.csv"))
    assert len(rows) == 4520
    for row in rows:
        assert row["score"] == row["ttt_score"]
        assert [int(move[1:]) for move in safe[row["board"]]] == [
            n for n in range(1, 10) if row[f"m{n}"] == "1"
        ]


def test_a_blank_one_hot_cell_is_noted(ttt):
    header = ",".join(f"{token}{cell}" for token in "xo" for cell in range(1, 10))
    whole = ",".join(one_hot("X...O...."))
    Path("hot.csv").write_text(f"{header}\n{whole}\n{whole.replace('0', '', 1)}\n")
    rows = json.loads(ttt("lookup", "--file", "hot.csv", "-f", "json").out)
    assert [row["board"] for row in rows] == ["X../.O./..."] * 2
    assert [row["notes"] for row in rows] == [[], ["A blank one-hot cell was read as 0."]]
