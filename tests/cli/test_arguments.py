from pathlib import Path

import pytest
from support import run


@pytest.mark.parametrize(
    "board", ["-ox------", "-xo------", "--xo-----", "-o-/-x-/---", "-OX------"]
)
@pytest.mark.parametrize(
    "command", [["lookup"], ["odds"], ["export", "graph", "--depth", "1"]], ids=lambda c: c[0]
)
def test_a_board_may_start_with_a_dash(ttt, command, board):
    ran = ttt(*command, board)
    assert (ran.code, ran.out) == (0, ttt(*command, board.replace("-", ".")).out)
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("board", [["-ox------ X to move"], ["--marks", "b,o,-", "-ob------"]])
def test_so_may_one_with_words_or_other_marks(ttt, board):
    graph = ("export", "graph", "--depth", "1")
    assert ttt(*graph, *board).out == ttt(*graph, ".OX......").out
    assert list(Path().iterdir()) == []


def test_a_short_option_may_still_be_joined_to_its_value(ttt):
    assert ttt("export", "uci", "-obox.csv", "-vclassic").code == 0
    assert len(Path("box.csv").read_text().splitlines()) == 958
    assert ttt("export", "uci", "-o-").out == Path("box.csv").read_text()


@pytest.mark.parametrize(
    "arguments",
    [
        "count -v misere -v classic",
        "count -vmisere --variant=classic",
        "count --terminal --no-terminal",
        "lookup --moves X1 --moves X2",
        "games -f csv -f json",
    ],
)
def test_an_option_with_two_values_is_refused(ttt, arguments):
    ran = ttt(*arguments.split())
    assert (ran.code, ran.out, "given twice" in ran.err) == (2, "", True)


def test_an_option_may_be_repeated_where_that_is_no_contradiction(ttt):
    assert ttt("count", "-v", "coin", "-v", "coin", "--by", "ply", "--by", "turn").code == 0


@pytest.mark.parametrize("command", [[], ["lookup"], ["export"], ["sql"]], ids=str)
def test_h_is_help(command):
    assert run(*command, "-h").out == run(*command, "--help").out != ""


def test_a_carriage_return_is_quoted_in_csv(ttt):
    assert ttt("sql", "SELECT 'a' || char(13) || 'b' AS c", "-f", "csv").out == 'c\n"a\rb"\n'
