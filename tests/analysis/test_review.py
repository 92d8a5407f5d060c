from fractions import Fraction

import pytest

from catalog import Catalog, UnreachableError


@pytest.mark.parametrize(
    ("game", "mistakes"),
    [
        ("X1 O5 X9 O2 X8 O7 X3 O6 X4", []),
        ("X1 O5 X6 O8 X2 O3 X7 O4 X9", []),
        ("X1 O5 X9 O3 X7", ["O3"]),
        ("X1 O5 X6 O4 X3", ["O4"]),
        ("X1 O9 X3 O2 X7", ["O9"]),
    ],
)
def test_the_losing_move_is_found(cat, packed, game, mistakes):
    assert [move.move for move in cat.review(game).moves if move.verdict == "mistake"] == mistakes
    assert packed.review(game) == cat.review(game)


@pytest.mark.parametrize(
    ("game", "verdict", "reason", "better"),
    [
        ("X1 O5 X9 O3", "mistake", "allows a fork", ("O2", "O4", "O6", "O8")),
        ("X1 O5 X9 O3 X7", "best", "blocks and forks", ()),
        ("X1 O5 X2 O9", "mistake", "fails to block", ("O3",)),
        ("X1 O3 X2 O4 X5 O7 X6", "slower", "misses a win at once", ("X8", "X9")),
        ("O1 X4 O2 X5 O3", "best", "wins", ()),
    ],
)
def test_reasons(cat, game, verdict, reason, better):
    move = cat.review(game).moves[-1]
    assert (move.verdict, move.better) == (verdict, better)
    assert move.reason.startswith(reason)


def test_the_coin_game_keeps_luck_apart_from_skill(cat):
    moves = cat.review("X5 O6 X4 O2 O7 X8 O3 X9 X1", "coin").moves
    assert [tuple(256 * share for share in move.odds.to_dict().values()) for move in moves] == [
        (177, 70, 9), (154, 92, 10), (144, 96, 16), (128, 96, 32), (128, 64, 64), (96, 64, 96),
        (128, 128, 0), (256, 0, 0), (256, 0, 0),
    ]  # fmt: skip
    assert moves[6].reason == "leaves a 50% chance to lose at once"
    assert {move.skill for move in moves} == {0}
    assert (
        Fraction(107, 256) + sum(m.luck for m in moves[::2]) - sum(m.luck for m in moves[1::2]) == 1
    )
    assert cat.review("X1", "coin").moves[0].skill < 0


def test_play_with_bad_keys_a_hint_and_undo(ttt):
    ran = ttt(
        "play",
        "--opponent",
        "newell-simon",
        "--seed",
        1,
        stdin=b"u\n\xff\n\n0\n5\n5\nhint\nundo\n2\n3\n4\n6\n7\n8\n9\n",
    )
    assert ran.code == 0
    for words in (
        "no move of yours",
        "not a move",
        "no cell 0",
        "is taken",
        "rule 5",
        "You lose",
        "mistake",
    ):
        assert words in ran.out


def test_play_ends_quietly_with_the_input(ttt):
    ran = ttt("play", "--side", "second", "--seed", 1, "-v", "coin")
    assert (ran.code, "unfinished" in ran.out) == (0, True)
    assert ran.out == ttt("play", "--side", "second", "--seed", 1, "-v", "coin").out


def test_undo_does_not_draw_again(cat):
    match = cat.play("coin", seed=3)
    token = match.token
    with pytest.raises(UnreachableError, match="You drew"):
        match.move("XO".replace(token, "") + "5")
    match.move(5)
    match.reply()
    match.undo()
    assert (match.moves, match.token) == ((), token)


def test_a_review_can_start_from_a_board(cat):
    assert cat.review("O3 X7", board="X../.O./..X").moves == cat.review("1 5 9 3 7").moves[3:]


def test_a_mark_about_to_vanish_makes_no_threat(cat):
    *_, third_mark = cat.review("X1 O9 X6 O4 X2", "vanishing").moves
    assert (third_mark.board, "threat" in third_mark.reason) == ("XX./O.X/..O", False)
    assert "threat" in cat.review("X1 O9 X6 O4 X2").moves[-1].reason


def test_a_search_gives_the_review_and_the_games_of_a_table(cat, presets_file):
    game = "X1 O6 X12 O7 X5 O8"
    cat.build("3x4")
    with Catalog(presets_file, read_only=True) as unbuilt:
        assert unbuilt.lookup(variant="3x4").source == "search"
        assert unbuilt.review(game, "3x4") == cat.review(game, "3x4")
        odds = [catalog.odds("X.../.O../O..X", "3x4") for catalog in (unbuilt, cat)]
        assert odds[0] == odds[1]
