import numpy as np
import pytest

from catalog import InputError
from catalog.notation.printing import (
    longest_text,
    move_names,
    parse_positions,
    print_keys,
    print_positions,
)
from catalog.rules.game import game_of
from catalog.rules.positions import Positions
from catalog.rules.spec import parse_spec


def positions_in_play(game):
    rng, met = np.random.default_rng(0), [game.start]
    while len(met) < 30 and len(moves := game.moves(met[-1])):
        met.append(game.play(met[-1], moves[rng.integers(len(moves), size=8)]))
    return Positions.join(met)


@pytest.mark.parametrize(
    "spec",
    ["classic", "fano", "3x13", "5x8", "8x8", "qubic", "blocked=1+9", "vanishing", "8x8,vanish=9"],
)
def test_a_position_its_key_and_its_text_say_the_same(spec):
    rules = parse_spec(spec)
    game = game_of(rules)
    positions = positions_in_play(game)
    keys, texts = game.symmetry.keys(positions), print_positions(rules, positions)
    assert print_keys(rules, keys) == texts
    assert print_keys(rules, keys[:0]) == []
    assert (game.symmetry.keys(parse_positions(rules, texts, positions.turn)) == keys).all()
    assert max(map(len, texts)) <= longest_text(rules)
    boards = [text.partition("@")[0] for text in print_keys(rules, np.sort(keys))]
    assert boards == sorted(boards)


@pytest.mark.parametrize(
    "text", ["XO./.../...@1-10", "XO./.../...@1", "XO./.../..@1-2", "XO./.../...@1-x"]
)
def test_a_spoilt_text_is_no_position(text):
    with pytest.raises(ValueError):
        parse_positions(parse_spec("vanishing"), [text], np.zeros(1, int))


def test_moves_are_named_by_column_in_connect4_alone():
    def name_of_bottom_right(spec, numbering=None):
        return move_names(game_of(parse_spec(spec)), numbering)[-2]

    assert name_of_bottom_right("connect4") == "X7"
    assert name_of_bottom_right("connect4", "one") == "X42"
    assert name_of_bottom_right("4x4,gravity") == "X16"
    assert name_of_bottom_right("4x4,gravity", "column") == "X4"
    with pytest.raises(InputError, match="needs gravity"):
        name_of_bottom_right("4x4", "column")
