from xml.etree import ElementTree

import pytest
from plain import Plain


@pytest.mark.parametrize("side", ["first", "second"])
def test_a_strategy_covers_what_it_meets_and_nothing_else(cat, rows, side):
    plain, table = Plain(), rows(cat, "strategy", side=side)

    def met_with(move_at, position=("." * 9, 0)):
        children, met = plain.children[position], set()
        if children and ("first", "second")[position[1]] == side:
            child = children[move_at[position[0]]]
            assert plain.value(child)[0] == plain.value(position)[0]
            children, met = {"": child}, {position[0]}
        return met.union(*(met_with(move_at, child) for child in children.values()))

    moves = {row["position"].replace("/", ""): row["move"] for row in table}
    every = rows(cat, terminal=False)
    lowest_best = {row["board"].replace("/", ""): row["best_moves"][0] for row in every}
    assert len(met_with(moves)) == len(table) < len(met_with(lowest_best))


@pytest.mark.parametrize(
    ("variant", "side"),
    [("classic", "second"), ("misere", None), ("morris", "first"), ("bag,2x3", "second"),
     ("wild", "first"), ("vanishing", "first")],
)  # fmt: skip
def test_audit_certifies_it(cat, variant, side):
    cat.export("strategy", "strategy.csv", variant, side=side)
    assert cat.audit("strategy.csv", variant).certified


@pytest.mark.parametrize(("side", "boards_inside"), [("first", 8), ("second", 9)])
def test_the_sheet_nests_a_board_in_each_cell_that_the_opponent_can_take(cat, side, boards_inside):
    cat.export("strategy", "sheet.svg", side=side)
    page = ElementTree.parse("sheet.svg").find("{*}g")
    assert len(page.findall("{*}g")) == boards_inside
    assert {len(board.findall("{*}g")) for board in page.findall("{*}g")} == {boards_inside - 2}
