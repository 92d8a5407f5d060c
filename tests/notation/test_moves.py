import pytest

from catalog import InputError, UnreachableError


@pytest.mark.parametrize(
    ("moves", "numbering"),
    [
        ("X1 O5 X6", "one"),
        ("x1 → o5 -> x6", "one"),
        ("X1O5X6", "one"),
        ("1. X1 O5 2. X6", "one"),
        ("1 5 6", "one"),
        ("1,5,6", "one"),
        ("1-5-6", "one"),
        ("1) X-1 2) O-5 3) X-6.", "one"),
        ("array([1., 5., 6.])", "one"),
        ("1, 1\n2, 2; 2,3", "one"),
        ("[1, 5, 6]", "one"),
        ("a1 b2 c2", "one"),
        ("(1,1) (2,2), (2, 3)", "one"),
        ([1, "O5", (2, 3)], "one"),
        ("0 4 5", "zero"),
        ("[(0, 0), (1, 1), (1, 2)]", "zero"),
        ("7 5 6", "numpad"),
        ("[0] [4] [5]", "zero"),
        ("x(0,0) o(1,1) x(1,2)", "zero"),
        ("<C1R1>, <C2R2>, <C3R2>", "one"),
        ("r1c1 r2c2 r2c3", "one"),
        ('[{"row": 1, "column": 1}, {"row": 2, "column": 2}, {"column": 3, "row": 2}]', "one"),
        ([{"player": "X", "position": 0}, {"player": "O", "position": 4}, {"cell": 5}], "zero"),
        ("1 1\n2 2\n2 3", "one"),
        ("0 0, 1 1, 1 2", "zero"),
        ("1 5\n6", "one"),
        ("top left, center, middle-right", "one"),
        ("Move 1: X plays at row 1, column 1\nMove 2: O plays cell 5\nMove 3: X: c2", "one"),
        ("X 1 1\nO 2 2\nX 2 3", "one"),
        ("Player 1 plays 1, player 2 plays 5, player 1 takes 6", "one"),
        ("Move 1 X1 Move 2 O5 Move 3 X6", "one"),
        ("- X -> left-top\n- O -> 5\n- X -> second row, third column", "one"),
        ('[["X", 1], ["O", 5], ["X", 6]]', "one"),
        ('{"moves": [1, 5, 6]}', "one"),
        ("tensor([0, 4, 5], device='cuda:0', dtype=torch.int64)", "zero"),
        ("[np.int64(0), np.int64(4), np.int64(5)]", "zero"),
        ("[[1 1]\n [2 2]\n [2 3]]", "one"),
    ],
)
def test_one_game_in_many_notations(cat, moves, numbering):
    assert cat.lookup(moves=moves, numbering=numbering).board == "X../.OX/..."


@pytest.mark.parametrize(("numbering", "names"), [("zero", ["X7", "X8"]), ("numpad", ["X2", "X3"])])
def test_numbering_renames_moves_but_not_cells(cat, numbering, names):
    moves = cat.lookup("XXO/OX./O..", numbering=numbering).moves[:2]
    assert [(move.move, move.cell) for move in moves] == list(zip(names, (8, 9), strict=True))


@pytest.mark.parametrize(
    ("variant", "moves", "error", "words"),
    [
        ("classic", "X1 O1", UnreachableError, r"Move 2 \(O1\) .* taken"),
        ("classic", "X1 X2", UnreachableError, "X2.* out of turn"),
        ("classic", "1 4 2 5 3 6", UnreachableError, "Move 6 .* over"),
        ("classic", "X1-2", UnreachableError, "do not move"),
        ("gravity", "X1", UnreachableError, "floating"),
        ("bag,bag=1:4", "X1 X2", UnreachableError, "no X left"),
        ("morris", "1 2 6 4 8 9 1-3", UnreachableError, "not linked"),
        ("morris", "1 2 1-4", UnreachableError, "still has a piece"),
        ("classic", "0 4", InputError, "--numbering zero"),
        ("classic", "X1 O1 Q", InputError, "'Q' is not a move"),
        ("classic", "d1", InputError, "off the 3x3 board"),
        ("classic", "move", InputError, "'MOVE' is not a move"),
        ("4x4", "1 2\n3 4", InputError, "a row and a column"),
        ("connect4", "48", InputError, "no column 8"),
        ("connect4", "4444444", UnreachableError, "full"),
        ("coin", "5", InputError, "X5 or O5"),
    ],
)
def test_a_bad_move_is_named(cat, variant, moves, error, words):
    with pytest.raises(error, match=words):
        cat.lookup(None, variant, moves=moves)


def test_pieces_move_and_o_may_begin(cat):
    answer = cat.lookup(None, "morris", moves="O1 X2 O6 X4 O8 X9 O1-5")
    assert (answer.position, answer.turn) == (".X./XOO/.OX:xo", "second")


@pytest.mark.parametrize("moves", ["2231", 2231, "2 2 3 1", "X2 O2 X3 O1", "bbca", "b1 b2 c1 a1"])
def test_columns(cat, moves):
    assert cat.lookup(None, "gravity", moves=moves, numbering="column").board == ".../.O./OXX"
