import itertools
from pathlib import Path

import pytest
from support import ROOT

from catalog import InputError, NotBuiltError
from catalog.rules.game import game_of
from catalog.rules.spec import parse_spec


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ("3x3,k=3", "classic"),
        ("coin,4x4", "4x4,tokens=coin"),
        (" 4X4 , Coin ", "4x4,tokens=coin"),
        ("coin,p=0.5", "coin"),
        ("coin,p=0.501", "3x3,tokens=coin,p=501/1000"),
        ("goal=owner,tokens=coin", "coin-owner"),
        ("bag,bag=5:5", "bag"),
        ("bag,4x4,bag=12:12", "4x4,tokens=bag,bag=12:12"),
        ("4x5,k=4", "4x5"),
        ("gravity,misere,k=3,4x4", "4x4,k=3,goal=misere,gravity"),
        ("notakto,goal=line", "3x3,tokens=shared"),
        ("terni-lapilli,move=slide", "morris"),
        ("picaria,move=fly", "terni-lapilli"),
        ("picaria,pieces=4,misere", "picaria,goal=misere,pieces=4"),
        ("fano,coin", "fano,tokens=coin"),
        ("4x4,shape=.X/.X/XX", "4x4,shape=XXX/X.."),
        ("shape=.xx/xx.", "3x3,shape=XX./.XX"),
    ],
)
def test_the_same_rules_have_one_name_which_is_a_spec(spec, name):
    assert parse_spec(spec).name == name
    assert parse_spec(name) == parse_spec(spec)


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("k=4", "Try k=3"),
        ("k=0", "from 1"),
        ("coin,p=2", "from 0 to 1"),
        ("coin,p=1/0", "from 0 to 1"),
        ("p=0.6", "tokens=coin"),
        ("clasic", "Did you mean classic"),
        ("gaol=misere", "Did you mean goal"),
        ("goal=miser", "Did you mean misere"),
        ("coin,bag", "disagree"),
        ("3x3,4x4", "disagree"),
        ("morris,gravity", "gravity"),
        ("morris,coin", "tokens=own"),
        ("wild,goal=breaker", "tokens=own"),
        ("3x3x3,gravity", "two dimensions"),
        ("fano,pieces=2", "move=fly"),
        ("fano,4x4", "resized"),
        ("picaria,4x4", "resized"),
        ("pieces=5", "pieces=4"),
        ("shape=X./.X", "edge to edge"),
        ("shape=XXXX", "does not fit"),
        ("0x3", "no cells"),
        ("9x9", "memory"),
        ("6x6,k=4", "memory"),
        ("99999x99999", "memory"),
        ("5x6,k=4", "TB of memory"),
        ("coin,5x5", "of disk"),
        ("", "No variant"),
        ("missing.toml", "Cannot read"),
    ],
)
def test_nonsense_is_refused_with_its_cause(ttt, spec, words):
    ran = ttt("build", spec)
    assert ran.code == 2
    assert words in ran.err
    assert len(ran.err.splitlines()) <= 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("points = 3\nlines = [[1, 2, 4]]", "unknown point 4"),
        ("points = 3\nlnes = [[1, 2]]", "Did you mean lines"),
        ("points = 3\nlines = [[1, 1]]", "twice"),
        ("points = 3\nlines = [1, 2]", "no list"),
        ("points = 3", "needs lines"),
        ("points = 3\nlines = [[1, 2]]\nlinks = [[1, 2, 3]]", "two points"),
        ("pieces = 3\nlinks = []", "needs links"),
        ("board = ", "not valid TOML"),
        (
            f"points = 14\nlines = {[*map(list, itertools.combinations(range(1, 15), 3))]}",
            "symmetries",
        ),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(cat, text, words):
    Path("mine.toml").write_text(text)
    with pytest.raises(InputError, match=words):
        cat.build("mine.toml")


@pytest.mark.parametrize(
    ("spec", "order"),
    [
        ("fano", 168),
        (f"{ROOT}/docs/variants/affine-plane.toml", 432),
        (f"{ROOT}/docs/variants/joined-grids.toml", 4),
        ("3x3x3", 48),
        ("2x2x2x2", 384),
        ("3x4", 4),
        ("1x5", 2),
        ("4x4,gravity", 2),
    ],
)
def test_group_orders(cat, spec, order):
    permutations = game_of(cat._tablebases.rules(spec)).symmetry.permutations
    assert len({*map(tuple, permutations)}) == len(permutations) == order


def test_an_edited_file_is_a_new_variant_and_the_old_one_needs_no_file(own):
    path = Path("mine.toml")
    path.write_text('board = "2x2"')
    (old,) = own.build(path)
    assert own.count("mine") == own.count(old.variant)
    path.write_text('board = "2x2"\ngoal = "misere"', encoding="utf-16")
    assert (old.winner, own.lookup(None, path).winner) == ("first", "second")
    path.unlink()
    assert own.lookup(None, old.variant).winner == "first"
    with pytest.raises(InputError, match=old.variant):
        own.count("mine")
    with pytest.raises(NotBuiltError):
        own.count("mine@000000")


def test_two_files_of_one_name_do_not_collide(own):
    for folder, board in (("a", "2x2"), ("b,c", "2x3")):
        Path(folder).mkdir()
        Path(folder, "same.toml").write_text(f'board = "{board}"')
    assert [variant.size for variant in own.build("a/same.toml", "b,c/same.toml")] == ["2x2", "2x3"]
