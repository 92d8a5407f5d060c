import pyspiel
import pytest


def solve(game, cell_of, cells):
    """Every board of an OpenSpiel game, with first's score."""
    scores = {}

    def search(state, board):
        if board not in scores:
            if state.is_terminal():
                scores[board] = state.returns()[0]
            else:
                turn, after = state.current_player(), []
                for action in state.legal_actions():
                    cell = cell_of(board, action)
                    after.append(
                        search(state.child(action), board[:cell] + "XO"[turn] + board[cell + 1 :])
                    )
                scores[board] = min(after) if turn else max(after)
        return scores[board]

    search(pyspiel.load_game(game).new_initial_state(), "." * cells)
    return scores


def placed(board, action):
    return action


def dropped(board, column):
    return max(cell for cell in range(column, len(board), 4) if board[cell] == ".")


@pytest.mark.parametrize(
    ("spec", "game", "cell_of", "cells"),
    [
        ("3x3", "mnk(m=3,n=3,k=3)", placed, 9),
        ("3x4", "mnk(m=4,n=3,k=3)", placed, 12),
        ("misere", "misere(game=tic_tac_toe())", placed, 9),
        ("4x4,gravity", "connect_four(rows=4,columns=4,x_in_row=4)", dropped, 16),
    ],
)
def test_every_position_agrees(cat, spec, game, cell_of, cells):
    scores = solve(game, cell_of, cells)
    assert cat.build(spec)[0].boards == len(scores)
    assert cat.lookup_array(list(scores), spec, first="x").score.tolist() == list(scores.values())
