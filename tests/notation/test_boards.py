import itertools
import json
import random

import numpy as np
import pytest

from catalog import CatalogError, InputError

ONE_BOARD = [
    "|X|O| |\n|-|-|-|\n| |X| |\n| | |O|",
    "| | | |\n|-|-|-|\n|X|O| |\n| |X| |\n| | |O|",
    "---------\n| X O   |\n|   X   |\n|     O |\n---------",
    "X | O |  \n- + - + -\n  | X |  \n- + - + -\n  |   | O",
    "3 X O .\n2 . X .\n1 . . O\n  a b c",
    "   0  1  2\n0  X  O   \n1     X   \n2        O",
    "board = [['X', 'O', ''], ['', 'X', ''], ['', '', 'O']]",
    "[[X, O, ], [, X, ], [, , O]]",
    "XO..X...O",
    "xo-/-x-/--o",
    "XO_ _X_ __O",
    "XO  X   O",
    "xo++x+++o",
    "x,o,b,b,x,b,b,b,o",
    "X;O;;;X;;;;O",
    "1 -1 0 0 1 0 0 0 -1",
    "120010002",
    "[1, 2, 0, 0, 1, 0, 0, 0, 2]",
    '[["X","O",null],[null,"X",null],[null,null,"O"]]',
    "[['X', 'O', ' '], [' ', 'X', ' '], [' ', ' ', 'O']]",
    '["XO "," X ","  O"]',
    '["X","O",2,3,"X",5,6,7,"O"]',
    "['x','o','e','e','x','e','e','e','o']",
    "X0./.X./..0",
    "хо./.х./..о",
    "❌⭕⬜\n⬜❌⬜\n⬜⬜⭕",
    "xo.\r\n.x.\r\n..o\r\n",
    " X | O |   \n---+---+---\n   | X |   \n---+---+---\n   |   | O ",
    " X | O | 3\n---+---+---\n 4 | X | 6\n---+---+---\n 7 | 8 | O",
    "| X | O |   |\n|---|---|---|\n|   | X |   |\n|   |   | O |",
    "[X][O][ ]\n[ ][X][ ]\n[ ][ ][O]",
    "[[ 1 -1  0]\n [ 0  1  0]\n [ 0  0 -1]]",
    "XO.|.X.|..O",
    "1 -1 0; 0 1 0; 0 0 -1",
    "[1 -1 0; 0 1 0; 0 0 -1]",
    "array([[ 1., -1.,  0.],\n       [ 0.,  1.,  0.],\n       [ 0.,  0., -1.]], dtype=float32)",
    "[['X' 'O' ' ']\n [' ' 'X' ' ']\n [' ' ' ' 'O']]",
    "  a b c\n1 X O .\n2 . X .\n3 . . O",
    "_X_|_O_|___\n___|_X_|___\n   |   | O ",
    "     |     |\n  X  |  O  |\n_____|_____|_____\n     |     |\n     |  X  |\n_____|_____|_____\n"
    "     |     |\n     |     |  O\n     |     |",
    "| a | b | c |\n|:-:|:-:|:-:|\n| X | O |   |\n|   | X |   |\n|   |   | O |",
    "```\nXO.\n.X.\n..O\n```",
    "XO\n X\n  O",
    "X|O|-\n-|X|-\n-|-|O",
    "X\tO\t\n\tX\t\n\t\tO",
    "ＸＯ．．Ｘ…Ｏ",
    "❌⭕3️⃣\n4️⃣❌6️⃣\n7️⃣8️⃣⭕",
]


@pytest.mark.parametrize("text", ONE_BOARD)
def test_one_board_in_many_notations(ttt, text):
    assert ttt("lookup", text, "-f", "json").json["board"] == "XO./.X./..O"
    assert ttt("lookup", "-", "-f", "json", stdin=text).json["board"] == "XO./.X./..O"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["-X--O----"], {"board": ".X./.O./..."}),
        (["--X-O----"], {"board": "..X/.O./..."}),
        (["---------"], {"board": ".../.../..."}),
        (["-1,1,0,0,1,0,0,0,0"], {"board": "OX./.X./..."}),
        (["2_x--------"], {"board": "X../.../...", "turn": "second"}),
        ([". O .\nXXO\nOX .", "-v", "coin"], {"board": ".O./XXO/OX."}),
        (["XXX/OOX/OOX"], {"winner": "first"}),
        (["XOX/OXO/XOX"], {"winner": "first"}),
        (["O.O/XXX/.O."], {"winner": "second", "tokens": {"first": "O", "second": "X"}}),
        (["OX./.O./..."], {"winner": "first", "best": ["X9"]}),
        (["X../X.O/.O."], {"best": ["X7"]}),
        (["XO./O../..."], {"best": ["X5", "X6", "X8"]}),
        (["X.../.O../..../....", "-v", "4x4,k=2"], {"board": "X.../.O../..../...."}),
        (["X.O....", "-v", "fano"], {"board": "X.O...."}),
        (["X./..//.O/..", "-v", "2x2x2"], {"board": "X./..//.O/.."}),
    ],
)
def test_answers(ttt, arguments, expected):
    answer = ttt("lookup", *arguments, "-f", "json").json
    answer["best"] = [move["move"] for move in answer["moves"] if move["best"]]
    assert {key: answer[key] for key in expected} == expected


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["XXX/OOO/..."], 3, "both X and O have a line"),
        (["XX./.../..."], 3, "too many X"),
        (["XOOX/OXXO/OXXO/XO.X"], 3, "share no cell"),
        (["XXX/OO./O..", "--turn", "x"], 3, "went on after X had won"),
        (["X../.../...", "-v", "gravity"], 3, "floating"),
        ([".../X../O..", "-v", "gravity", "--first", "x"], 3, "no order of legal moves"),
        (["XX./X.X/.XX", "-v", "bag"], 3, "the bag held"),
        (["O../.../...", "-v", "notakto"], 3, "only X"),
        (["O../.../...", "-v", "goal=breaker"], 3, "too many O"),
        (["XO.X", "-v", "classic"], 2, "4 cells, and classic has 9"),
        (["XO./.X./..O/..."], 2, "-v 4x3"),
        (["XO./.X./..O/...", "-v", "3x4"], 2, "4 rows of 3"),
        (["XQ./.../..."], 2, "'Q' is not a mark"),
        (["XO./.X/..O"], 2, "Row 2 is short"),
        (["X13/456/789"], 2, "its own number"),
        (["[1, 0, null, null, 1, null, null, null, null]"], 2, "may be empty"),
        (["X  O  X  O  X  O  X  O  X"], 2, "-v"),
        ([""], 2, "No board given"),
        (["X" * 10_000_000], 2, "at most"),
        (["[" * 10_000 + "]" * 10_000], 2, "nested"),
        (["X" * 81], 2, "limit is 64"),
        (["X../.../...", "--first", "x", "-v", "coin"], 2, "own tokens"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_refusals(ttt, arguments, code, words):
    ran = ttt("lookup", *arguments)
    assert (ran.code, ran.out) == (code, "")
    assert words in ran.err


def test_lists_and_arrays(cat):
    grid = [[1, -1, 0], [0, 1, 0], [0, 0, -1]]
    for board in (grid, np.array(grid), np.array(grid, float).ravel(), ("XO ", " X ", "  O")):
        assert cat.lookup(board).board == "XO./.X./..O"
    deep = []
    for _ in range(10_000):
        deep = [deep]
    for board in (deep, np.zeros((3000, 3000)), 5, {"a": 1}, [1, [2]]):
        with pytest.raises(InputError):
            cat.lookup(board)


def test_how_many_grids_are_accepted(cat):
    grids = np.array(list(itertools.product((0, 1, 2), repeat=9)))
    assert cat.lookup_array(grids, first="x").reachable.sum() == 5478
    assert cat.lookup_array(grids).reachable.sum() == 8533


def spelled(rows, marks):
    return [[marks["XO.".index(mark)] for mark in row] for row in rows]


WRITERS = [
    lambda rows: "".join(rows).lower().replace(".", "-"),
    lambda rows: "".join(rows).replace(".", " "),
    lambda rows: "\n".join(rows).replace(".", " "),
    lambda rows: "\r\n".join(" ".join(row) for row in rows),
    lambda rows: ",".join("".join(rows)).replace(".", ""),
    lambda rows: "\n".join(";".join(row) for row in spelled(rows, "120")),
    lambda rows: json.dumps(spelled(rows, ["X", "O", None])),
    lambda rows: repr(spelled(rows, ["x", "o", ""])),
    lambda rows: repr([row.replace(".", " ") for row in rows]),
    lambda rows: str(np.array(spelled(rows, [1, -1, 0]))),
    lambda rows: repr(np.array(spelled(rows, [1.0, 2.0, 0.0]))),
    lambda rows: "\n".join(map("".join, spelled(rows, "❌⭕⬜"))),
    lambda rows: "\n---+---+---\n".join(f" {' | '.join(r)} " for r in spelled(rows, "XO ")),
    lambda rows: "\n".join(f"| {' | '.join(r)} |" for r in spelled(rows, "XO ")),
    lambda rows: " ".join(str(n) if m == "." else m for n, m in enumerate("".join(rows), 1)),
]


@pytest.mark.parametrize("variant", [None, "3x4", "coin"])
def test_any_position_in_any_notation_reads_back(cat, ttt, variant):
    rng, options = random.Random(5), ["-v", variant] if variant else []
    for _ in range(12):
        answer = cat.lookup(None, variant)
        while True:
            for write in WRITERS:
                text = write(answer.board.split("/"))
                assert cat.lookup(text, variant).board == answer.board, text
            if answer.terminal:
                break
            answer = cat.lookup(rng.choice(answer.moves).position, variant)
            if rng.random() < 0.2:
                printed = ttt("lookup", answer.position, *options).out
                assert cat.lookup(printed, variant).board == answer.board, printed


def test_arbitrary_text_gives_an_answer_or_a_named_error(cat):
    rng, outcomes = random.Random(7), set()
    pieces = [
        *"XOxo.-_ 0129/|,;:[]()'\"\n\t+│─❌²٣\0\ud800",
        "-1",
        "null",
        "---",
        "a1",
        "X1",
        "array(",
        "1_",
    ]
    for _ in range(3000):
        text = list(rng.choice(ONE_BOARD)) if rng.random() < 0.5 else []
        for _ in range(rng.randint(1, 3) if text else rng.randint(0, 14)):
            at = rng.randint(0, len(text))
            text[at : at + rng.randint(0, 2)] = rng.choice(pieces)
        for board, moves in (("".join(text), None), (None, "".join(text))):
            try:
                cat.lookup(board, rng.choice([None, "fano", "morris"]), moves=moves)
                outcomes.add(0)
            except CatalogError as error:
                outcomes.add(error.exit_code)
    assert outcomes >= {0, 2, 3}


def test_our_own_output_keeps_the_turn_and_who_began(cat, ttt):
    assert cat.lookup(ttt("lookup", "--moves", "O1 X5").out).position == "O../.X./...:oo"
