"""Figures that were published, or computed by a separate solver."""

from collections import Counter
from fractions import Fraction

import pytest

from catalog.rules.game import game_of
from catalog.rules.spec import parse_spec
from catalog.solve.layered.census import take_census

DRAW = ("draw", None)


@pytest.mark.parametrize(
    ("spec", "boards", "classes", "swap_classes", "finished", "start"),
    [
        ("classic", 5478, 765, 608, (626, 316, 16), DRAW),
        ("coin", 18753, 2694, 1359, (3820, 3808, 32), Fraction(107, 256)),
        ("coin-owner", 18753, 2694, 1359, (3814, 3814, 32), Fraction(41, 512)),
        ("bag", 17713, 2528, 1276, (3312, 3304, 32), Fraction(5, 21)),
        ("misere", 5478, 765, None, (316, 626, 16), DRAW),
        ("wild", 18753, 2694, 1359, (3820, 3808, 32), ("first", 7)),
        ("notakto", 450, 87, None, (108, 112, 0), ("first", 6)),
        ("terni-lapilli", 5390, 744, None, (268, 148, 0), DRAW),
        ("morris", 5390, 744, None, (268, 148, 0), ("first", 9)),
        ("picaria", 5390, 744, None, (268, 148, 0), DRAW),
        ("achi", 5716, 793, None, (692, 324, 0), ("first", 11)),
        ("fano", 715, 14, None, (70, 28, 0), ("first", 7)),
        ("2x2x2", 233, 11, None, (168, 0, 0), ("first", 3)),
        ("3x4", 111973, 28275, None, (20312, 12070, 28), ("first", 7)),
        ("4x4,gravity", 161029, 80541, None, (13006, 8398, 5336), DRAW),
        ("vanishing", 128170, 16030, None, (6768, 5328, 0), ("first", 13)),
        ("wrap", 5194, None, None, None, ("first", 7)),
        ("blocked=1", 2023, None, None, None, DRAW),
        ("blocked=2", 2003, None, None, None, DRAW),
        ("blocked=5", 2043, None, None, None, DRAW),
        ("tokens=free,goal=order", 18753, None, None, None, ("first", 5)),
    ],
)
def test_positions(cat, spec, boards, classes, swap_classes, finished, start):
    (variant,) = cat.build(spec)
    (count,) = cat.count(spec, swap=True)
    assert count.boards == boards
    assert classes in (None, count.classes)
    assert swap_classes in (None, count.swap_classes)
    ended = {row.winner: row.boards for row in cat.count(spec, terminal=True, by=["winner"])}
    assert finished in (None, tuple(ended.get(name, 0) for name in ("first", "second", "draw")))
    assert start == (variant.score if variant.winner is None else (variant.winner, variant.plies))


def test_classic_by_ply(cat):
    rows = cat.count(by="ply")
    assert [row.boards for row in rows] == [1, 9, 72, 252, 756, 1260, 1520, 1140, 390, 78]
    assert [row.classes for row in rows] == [1, 3, 12, 38, 108, 174, 204, 153, 57, 15]
    won = [cat.count(ply=ply, winner="first")[0].classes for ply in range(10)]
    assert won == [0, 0, 7, 9, 85, 67, 139, 70, 23, 12]
    assert [row.classes for row in cat.count(terminal=True, by="winner")] == [91, 44, 3]


def test_vanishing_marks(cat):
    start = cat.lookup(None, "vanishing")
    assert [move.move for move in start.moves if move.winner == "first"] == ["X2", "X4", "X6", "X8"]
    outcomes = Counter()
    for row in cat.count("vanishing", terminal=False, by="turn,winner"):
        outcome = "draw" if row.winner == "draw" else "win" if row.winner == row.turn else "loss"
        outcomes[outcome] += row.boards
    assert outcomes == {"win": 78613, "loss": 24268, "draw": 13193}
    longest = "SELECT max(plies) FROM positions WHERE variant = 'vanishing'"
    assert [*map(tuple, cat.sql(longest))] == [(17,)]
    assert cat.lookup(None, "vanishing,reuse").winner == "draw"


def test_classic_games(cat):
    assert [row.to_dict() for row in cat.games()] == [{"games": 255168, "classes": 26830}]
    assert [row.games for row in cat.games(by="winner")] == [131184, 77904, 46080]
    won = {r.length: r.games for r in cat.games(by="length,winner") if r.winner != "draw"}
    assert won == {5: 1440, 6: 5328, 7: 47952, 8: 72576, 9: 81792}


def test_4x4_with_three_in_a_row(packed):
    (variant,) = packed.build("4x4,k=3", storage="packed")
    assert (variant.boards, variant.classes) == (6036001, 756387)
    assert (variant.winner, variant.plies) == ("first", 5)


def test_4x5_with_gravity():
    game = game_of(parse_spec("4x5,k=4,gravity"))
    layers = take_census(game, 10**7, lambda size: None).layers
    assert sum(game.symmetry.orbit_sizes(game.from_keys(keys)).sum() for keys in layers) == 3945711


def test_4x4_games():
    games = take_census(game_of(parse_spec("4x4")), 10**7, lambda size: None).games
    by_winner = [sum(tally.games for tally in games if tally.winner == w) for w in range(3)]
    assert by_winner == [3225291101568, 3106180802304, 8707262054400]


def test_4x4(packed):
    (variant,) = packed.build("4x4", storage="packed")
    assert (variant.boards, variant.classes, variant.winner) == (9722011, 1217977, "draw")
    assert packed.count("4x4", terminal=True, winner="draw")[0].boards == 5356
    assert [row.classes for row in packed.count("4x4", by="ply")] == [
        1, 3, 33, 219, 1413, 5514, 20122, 50215, 112379, 179510, 245690, 245690, 193318, 110452,
        41870, 10489, 1059,
    ]  # fmt: skip
    won = [packed.count("4x4", ply=ply, winner="first")[0].classes for ply in range(6, 16)]
    assert won == [1100, 280, 26771, 11535, 91567, 36362, 78138, 26146, 12900, 3774]


@pytest.mark.parametrize(("spec", "move"), [("misere", "X5"), ("notakto", "X5")])
def test_only_the_centre_will_do(cat, spec, move):
    answer = cat.lookup(None, spec)
    assert [m.move for m in answer.moves if m.winner == answer.winner] == [move]


@pytest.mark.parametrize(
    ("spec", "own_moves"),
    [
        ("2x2,shape=XX", 2),
        ("3x3,shape=XX/X.", 3),
        ("4x4,shape=XXX", 3),
        ("4x4,shape=XXX/X..", 4),
        ("3x3,shape=XX./.XX", 5),
        ("2x2,shape=XX/X.", None),
        ("3x3,shape=XXX", None),
        ("3x3,shape=XXX/X..", None),
        ("4x4,shape=XXX/.X.", None),
        ("4x4,shape=XX/XX", None),
    ],
)
def test_harary_numbers(packed, cat, spec, own_moves):
    (variant,) = packed.build(spec, storage="packed") if "4x4" in spec else cat.build(spec)
    assert (variant.winner, variant.plies) == (("first", 2 * own_moves - 1) if own_moves else DRAW)


def test_the_swap_merges_rows_only_where_it_is_sound(cat):
    cat.build("coin,p=0.501")
    rows = dict(cat.sql("SELECT variant, count(*) FROM positions WHERE ply >= 0 GROUP BY 1"))
    assert [rows[name] for name in ("classic", "coin", "coin-owner", "bag")] == [
        765,
        1359,
        2694,
        1276,
    ]
    assert rows["3x3,tokens=coin,p=501/1000"] == 2694
    assert (cat.lookup(".X./.O./...").winner, cat.lookup(".O./.X./...").winner) == ("draw", "first")
