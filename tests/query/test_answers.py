import pickle
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def answers(cat):
    return [
        cat.lookup(variant="coin", line=True),
        cat.position(moves="X5"),
        cat.lookup_array(["X../.../..."] * 500, moves=True),
        cat.count(by="ply,winner"),
        cat.games(by="length"),
        cat.variants(),
        cat.rules("picaria"),
        cat.odds(),
        cat.review("X1 O2 X5"),
        cat.simulate(games=20),
        cat.audit("random", "fano"),
    ]


def test_every_repr_is_a_line_or_two(answers):
    for answer in answers:
        assert 20 < len(repr(answer)) <= 180, repr(answer)
    assert "position='.../.../...'" in repr(answers[0])


def test_every_answer_draws_itself_pickles_and_goes_to_pandas(answers):
    for answer in answers:
        assert "<table" in answer._repr_html_()
        assert repr(pickle.loads(pickle.dumps(answer))) == repr(answer)
        assert len(answer.to_pandas())


def test_a_data_frame_has_the_rows_that_one_expects(cat):
    assert cat.count(by="ply").to_pandas().boards.sum() == 5478
    moves = cat.lookup("XXO/OX./O..").to_pandas()
    assert (moves.move.tolist(), moves.score.tolist()) == (["X8", "X9", "X6"], [1, 1, 1])
    assert cat.lookup_array(["X../.../...", "XO./.../..."]).to_pandas().odds_draw.tolist() == [1, 0]


def test_a_lookup_is_drawn_to_a_file_and_never_over_one(cat, ttt):
    assert ttt("lookup", "-ox------", "-o", "board.svg").code == 0
    assert Path("board.svg").read_text() == cat.lookup(".OX/.../...").to_svg()
    assert ttt("lookup", "-o", "board.svg").code == 2
    assert ttt("lookup", "-o", "board.png").code == 2
    assert ttt("lookup", "-o", "board.svg", "--force").code == 0
    assert Path("board.svg").read_text() == ttt("lookup", "-o", "-").out


def test_the_terminal_shows_which_marks_go_next(cat, ttt):
    assert cat.lookup(None, "vanishing", moves="1 2 4 5 8").next_to_vanish == (1,)
    assert ttt("lookup", "-v", "vanishing", "--moves", "1 2 4 5 8 7").out.count("oldest") == 2
