from xml.etree import ElementTree

import pytest
from plain import Plain


@pytest.mark.parametrize("side", ["first", "second"])
def test_a_strategy_covers_what_it_meets_and_nothing_else(cat, rows, side):
    plain, table = Plain(), rows(cat, "strategy", side=side)
    moves = {row["position"].replace("/", ""): row["move"] for row in table}
    met = set()

    def follow(position):
        children = plain.children[position]
        if children and ("first", "second")[position[1]] == side:
            met.add(position[0])
            children = {"": children[moves[position[0]]]}
            assert plain.value(children[""])[0] == plain.value(position)[0]
        for child in children.values():
            follow(child)

    follow(("." * 9, 0))
    assert len(met) == len(table) <= {"first": 60, "second": 300}[side]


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
