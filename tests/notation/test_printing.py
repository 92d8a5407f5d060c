import numpy as np
import pytest

from catalog.notation.printing import print_boards, print_keys
from catalog.rules.positions import Positions
from catalog.rules.spec import parse_spec


@pytest.mark.parametrize("spec", ["classic", "fano", "3x4", "3x3x3", "4x8", "2x2x2x2x2"])
def test_keys_print_as_their_positions_do(spec):
    rules = parse_spec(spec)
    end = 2 * 3**rules.cells
    keys = np.array([0, end - 1, *np.random.default_rng(0).integers(end, size=200)])
    boards = print_keys(rules, keys)
    assert boards == print_boards(rules, Positions.from_keys(keys, rules.cells))
    assert boards[1].replace("/", "") == "X" * rules.cells
    assert print_keys(rules, keys[:0]) == []
