"""One suite over every preset and over seeded random specs, against the plain solver."""

import csv
import random
from collections import Counter
from fractions import Fraction
from functools import cache

import pytest
from plain import PRESETS, SIDES, Plain

from catalog import InputError
from catalog.rules.spec import parse_spec


def random_variants(count):
    rng, found = random.Random(2), {}
    while len(found) < count:
        board = rng.choice([(2, 2), (2, 3), (3, 2), (3, 3), (2, 4), (1, 5), (2, 2, 2), (2, 1, 3)])
        choices = {
            "k": [1, 2, 2, 3, 3],
            "shape": ["XX", "XX/X.", "XXX/X.."],
            "tokens": ["coin", "bag", "free", "shared"],
            "p": [Fraction(1, 3), Fraction(999, 1000), Fraction(1), Fraction(0)],
            "bag": [(2, 2), (4, 1), (0, 3), (1000, 999)],
            "goal": ["owner", "misere", "breaker"],
            "gravity": [True],
            "pieces": [1, 2, 3],
            "move": ["fly"],
        }
        options = {key: rng.choice(values) for key, values in choices.items() if rng.random() < 0.4}
        words = [f"{k}={':'.join(map(str, v)) if k == 'bag' else v}" for k, v in options.items()]
        spec = ",".join(["x".join(map(str, board)), *words])
        try:
            parse_spec(spec)
        except InputError:
            continue
        found[spec] = {"board": board, **options}
    return found


VARIANTS = {
    **PRESETS,
    "coin,p=0.501": {"tokens": "coin", "p": Fraction(501, 1000)},
    "bag,2x4,k=3,bag=1000000:999999": {
        "board": (2, 4),
        "k": 3,
        "tokens": "bag",
        "bag": (10**6, 999999),
    },
    "2x3,coin,p=0": {"board": (2, 3), "tokens": "coin", "p": Fraction(0)},
    "shape=XX/X.,goal=breaker": {"shape": "XX/X.", "goal": "breaker"},
    "morris,misere": {"pieces": 3, "goal": "misere"},
    "fano,bag": {**PRESETS["fano"], "tokens": "bag"},
    **random_variants(40),
}


@pytest.fixture(scope="module", params=VARIANTS)
def variant(request, cat):
    cat.build(request.param)
    return request.param, Plain(**VARIANTS[request.param])


def written(plain, position):
    board, turn = position
    return f"{board}:{'xo'[turn]}x" if plain.tokens == "own" else board


def sample(plain, count):
    return random.Random(1).sample(sorted(plain.children), min(count, len(plain.children)))


def test_every_position_in_every_orientation(cat, variant):
    spec, plain = variant
    cat.export("positions", "all.csv", spec)
    with open("all.csv") as file:
        rows = list(csv.DictReader(file))
    found = {(row["board"].replace("/", ""), SIDES.index(row["turn"])): row for row in rows}
    assert len(found) == len(rows) == cat.count(spec)[0].boards
    assert found.keys() == plain.children.keys()
    for position, row in found.items():
        winner, plies, odds = plain.value(position)
        assert (row["winner"] or None, int(row["plies"]) if row["plies"] else None) == (
            winner,
            plies,
        )
        assert (
            Fraction(int(row["score_numerator"]), int(row["score_denominator"]))
            == odds[0] - odds[1]
        )
        for name, exact in zip((*SIDES, "draw"), odds, strict=True):
            assert abs(float(row[f"odds_{name}"]) - exact) < 1e-12
    assert len({(row["canonical"], row["turn"]) for row in rows}) == cat.count(spec)[0].classes
    twins = Counter(key[0] for key in {(r["winner"], r["swap_canonical"], r["turn"]) for r in rows})
    assert {
        row.winner or "": row.swap_classes for row in cat.count(spec, by="winner", swap=True)
    } == twins


def test_each_stored_value_follows_from_its_children(cat, variant):
    (check,) = cat.verify(variant[0], sample=10**6)
    assert (check.problems, check.complete) == ((), True)


def test_lookups(cat, variant):
    spec, plain = variant
    for position in sample(plain, 25):
        answer = cat.lookup(written(plain, position), spec, line=True, parents=True, witness=True)
        children = plain.children[position]
        assert {move.move: move.board.replace("/", "") for move in answer.moves} == {
            move: child[0] for move, child in children.items()
        }
        gains = [move.score * (1 - 2 * position[1]) for move in answer.moves]
        assert gains == sorted(gains, reverse=True)
        for move in answer.moves[:3]:
            after, odds = cat.lookup(move.position, spec), plain.value(children[move.move])[2]
            assert move.score == after.score == odds[0] - odds[1]
            assert (after.tokens, after.turn != answer.turn) == (answer.tokens, True)
        parents = [
            move for moves in plain.children.values() for move, c in moves.items() if c == position
        ]
        assert sorted(step.move for step in answer.parents) == sorted(parents)
        assert follow(plain, plain.start, answer.witness) == position
        if answer.plies is not None:
            assert len(answer.line) == answer.plies
        if answer.winner:
            assert (plain.result(follow(plain, position, answer.line)) or "draw") == answer.winner


def follow(plain, position, steps):
    for step in steps:
        position = plain.children[position][step.move]
    return position


def test_games(cat, variant):
    spec, plain = variant

    @cache
    def endings(position):
        if result := plain.result(position):
            return Counter({(result, 0): 1})
        total = Counter()
        for child in plain.children[position].values():
            total.update({(w, length + 1): n for (w, length), n in endings(child).items()})
        return total

    rows = cat.games(spec, by=["winner", "length"])
    if rows[0].infinite:
        with pytest.raises(RecursionError):
            endings(plain.start)
    else:
        assert {(row.winner, row.length): row.games for row in rows} == endings(plain.start)
