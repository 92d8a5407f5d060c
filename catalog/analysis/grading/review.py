"""A game move by move: what each move did, and what would have been better."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from catalog.analysis.answers import Review, ReviewedMove
from catalog.query.answers import Tokens
from catalog.query.evaluate import evaluate, spelled
from catalog.query.reading import position_texts
from catalog.query.state import GameState
from catalog.rules.game import Game
from catalog.rules.positions import DRAW, UNDECIDED, WINNERS, Array, O, Positions
from catalog.solve.evaluation import Evaluation
from catalog.solve.values import choices_of, merits, mover_scores
from catalog.store.table import StoredTable
from catalog.support.errors import InputError

_OUTCOMES = {1: "a win", 0: "a draw", -1: "a loss"}


def review(solved: StoredTable, state: GameState) -> Review:
    if not state.played:
        raise InputError('No moves given. Write the game as "X1 O5 X9".')
    steps = zip(state.history, state.played, strict=False)
    moves = tuple(review_move(solved, state, position, action) for position, action in steps)
    rules, result = solved.rules, int(solved.game.results(state.position)[0])
    tokens = Tokens(*("OX" if state.began == O else "XO")) if rules.owned else None
    ending = None if result == UNDECIDED else WINNERS[result]
    return Review(rules.name, tokens, ending, moves, state.notes, rules)


def review_move(
    solved: StoredTable, state: GameState, position: Positions, action: int
) -> ReviewedMove:
    """One legal move, named in the state's tokens and numbering."""
    game, found = solved.game, evaluate(solved, position)
    at = found.moves.action.tolist().index(action)
    scores, choices = mover_scores(found.mover, found.after), choices_of(game, found.moves)
    standing = merits(game, found.mover, found.after) if found.safe[at] else scores
    order = found.ranking()
    better = order[(choices[order] == choices[at]) & (standing[order] > standing[at])]
    on_offer = int(scores[choices == choices[at]].max())
    expected = int(mover_scores(position.turn, found.values)[0])
    (text,) = position_texts(solved, found.children[at : at + 1], state.began)
    return ReviewedMove(
        state.name(action),
        WINNERS[position.turn[0]],
        "best" if found.best[at] else "slower" if found.safe[at] else "mistake",
        _reason(found, at, on_offer, int(scores[at])),
        tuple(state.name(other) for other in found.moves.action[better].tolist()),
        text.partition(":")[0],
        text,
        *spelled(game, found.after[at : at + 1])[0],
        luck=Fraction(on_offer - expected, game.denominator),
        skill=Fraction(int(scores[at]) - on_offer, game.denominator),
    )


def _winning_actions(game: Game, position: Positions) -> Array:
    """The moves with which the player to move wins at once."""
    moves = game.moves(position)
    actions: Array = moves.action[game.results(game.play(position, moves)) == position.turn[0]]
    return actions


def _threats(game: Game, position: Positions) -> set[int]:
    """The cells where the player who just moved would win, given another move now."""
    if not game.rules.owned or game.rules.goal == "misere":
        return set()
    again = replace(position, turn=position.turn ^ 1)
    moves = game.moves(again)
    after = game.play(again, moves)
    own = after.o if again.turn[0] else after.x
    wins = game.has_line(own) & (game.results(after) == again.turn[0])
    return set(game.cell[moves.action[wins]].tolist())


def _forks(game: Game, position: Positions) -> bool:
    """Whether the last move made two threats that the reply cannot outrun."""
    return len(_threats(game, position)) > 1 and not len(_winning_actions(game, position))


def _reason(found: Evaluation, at: int, on_offer: int, score: int) -> str:
    game, position, child = found.game, found.positions, found.children[at : at + 1]
    mover, value = int(position.turn[0]), found.after[at : at + 1]
    action = int(found.moves.action[at])
    if value.terminal[0]:
        result = int(value.winner[0])
        return (
            "draws"
            if result == DRAW
            else "wins"
            if result == mover
            else "loses on the spot"
            + ", sooner than it had to" * bool(found.safe[at] and not found.best[at])
        )

    facts = []
    missed = _winning_actions(game, position)
    if len(missed[game.token[missed] == game.token[action]] if game.rules.chance else missed):
        facts.append("misses a win at once")
    threatened, made = _threats(game, position), _threats(game, child)
    if int(game.cell[action]) in threatened:
        facts.append("blocks")
    replies = _winning_actions(game, child)
    if len(replies) and game.rules.chance:
        weights = game.token_weights(child)[0]
        risk = weights[np.unique(game.token[replies])].sum() / weights.sum()
        facts.append(f"leaves a {100 * risk:.3g}% chance to lose at once")
    elif len(replies):
        unblocked = not facts and threatened & set(game.cell[found.moves.action].tolist())
        facts.append("fails to block" if unblocked else "lets the opponent win at once")
    elif len(made) > 1:
        facts.append("forks")
    elif value.winner[0] == 1 - mover and value.plies[0] == 3 and _can_fork(game, child):
        facts.append("allows a fork")
    elif made:
        facts.append("makes a threat")
    change = effect(found, at, on_offer, score)
    if not facts:
        return change
    return " and ".join(facts) + ("" if found.best[at] else f": {change}")


def _can_fork(game: Game, position: Positions) -> bool:
    children = game.play(position, game.moves(position))
    return any(_forks(game, children[at : at + 1]) for at in range(len(children)))


def effect(found: Evaluation, at: int, on_offer: int, score: int) -> str:
    """What a move does to its mover's score, when `on_offer` was the best to be had."""
    game = found.game
    if game.rules.chance:
        lost = (on_offer - score) / game.denominator
        return f"gives up {lost:.3g} of the score" if lost else "the best cell for this token"
    if score < on_offer:
        return f"turns {_OUTCOMES[on_offer]} into {_OUTCOMES[score]}"
    if found.best[at]:
        return {1: "keeps the fastest win", 0: "holds the draw", -1: "holds out longest"}[score]
    plies, ideal = int(found.after.plies[at]) + 1, int(found.values.plies[found.moves.parent[at]])
    return f"{'wins' if score > 0 else 'loses'} in {plies} plies instead of {ideal}"
