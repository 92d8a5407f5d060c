"""A lookup as people read it: the board, the verdict, the moves."""

from collections.abc import Sequence

from rich.text import Text

from catalog.query.answers import Lookup, Move, Step

from ..output import print_table, printable, say
from .drawing import (
    ODDS_COLUMNS,
    OUTCOME_STYLES,
    cell_room,
    draw_board,
    marked,
    odds_bar,
    odds_cells,
    one_of_text,
    player_name,
    plies_text,
    score_text,
)


def show_lookup(answer: Lookup, numbering: str) -> None:
    say(Text.assemble((printable(answer.variant), "bold"), "  ", answer.position))
    draw_board(answer._rules, answer.board, numbering, cell_labels(answer))
    say(verdict(answer), "bold")
    if answer._rules.chance and not answer.terminal:
        odds = answer.odds
        shares = f"  first {odds.first:.2%}, draw {odds.draw:.2%}, second {odds.second:.2%}"
        say(odds_bar(odds, 30) + shares)
        view = "" if answer.turn == "first" else " The cells show second's own score."
        say(f"Score {score_text(answer.score)}: first's wins less second's.{view}")
    if answer.moves:
        say()
        _show_moves(answer)
    for title, steps in (("Best line", answer.line), ("Witness", answer.witness)):
        if steps is not None:
            say()
            say(marked(f"{title}: {' '.join(step.move for step in steps) or 'no moves'}"))
    if answer.parents is not None:
        say()
        _show_parents(answer.parents)


def verdict(answer: Lookup) -> str:
    if answer.terminal:
        drawn = answer.winner in (None, "draw")
        winner = None if drawn else player_name(answer.tokens, str(answer.winner))
        return f"Game over: {winner} has won." if winner else "Game over: a draw."
    mover, best = (
        player_name(answer.tokens, answer.turn),
        [move for move in answer.moves if move.best],
    )
    if answer._rules.chance:
        tokens = sorted({move.token for move in best}, reverse=True)
        advice = (f"with {t} play {_places([m for m in best if m.token == t])}" for t in tokens)
        return f"{mover} to move: {'; '.join(advice)}."
    choice = _places(best, tokens=answer._rules.tokens == "free")
    if answer.winner == "draw":
        anything = len(best) == len(answer.moves) > 1
        return f"{mover} to move draws: {'every move holds' if anything else f'play {choice}'}."
    if answer.winner == answer.turn:
        return f"{mover} to move wins in {plies_text(answer.plies)}: play {choice}."
    if len(best) == len(answer.moves):
        return f"{mover} to move loses in {plies_text(answer.plies)}, whatever the move."
    return f"{mover} to move loses in {plies_text(answer.plies)}: {choice} lasts longest."


def _places(moves: Sequence[Move], tokens: bool = False) -> str:
    return one_of_text([move.move if tokens else move.move[1:] for move in moves])


def cell_labels(answer: Lookup) -> dict[int, list[Text]]:
    """What playing in each empty cell gives the mover: a line for each token that may go there."""
    best_there: dict[tuple[int, str], Move] = {}
    for move in answer.moves:
        best_there.setdefault((move.cell - 1, move.token), move)
    both = not answer.tokens and answer._rules.tokens != "shared"
    room = cell_room(answer._rules) - 2 * both
    labels: dict[int, list[Text]] = {}
    for (cell, token), move in sorted(best_there.items(), key=lambda item: item[0][1] == "O"):
        if answer._rules.chance:
            gain = float(move.score) * (1 if answer.turn == "first" else -1)
            words = f"{gain:+.2f}"
            style = OUTCOME_STYLES["win" if gain > 0 else "loss" if gain < 0 else "draw"]
        else:
            outcome, plies = str(move.outcome), move.plies or ""
            words = f"{outcome} {plies}".strip() if room >= 7 else f"{outcome[0].upper()}{plies}"
            style = OUTCOME_STYLES[outcome]
        if len(words) <= room:
            label = Text(f"{token} " * both + words, style + " bold" * move.best)
            labels.setdefault(cell, []).append(label)
    return labels


def _show_moves(answer: Lookup) -> None:
    def start(move: Move) -> list[Text]:
        return [marked(move.move), Text("best" if move.best else "", "bold")]

    if answer._rules.chance:
        rows = [
            [*start(move), Text(score_text(move.score), justify="right"), *odds_cells(move.odds)]
            for move in answer.moves
        ]
        print_table(["move", "", "score", *ODDS_COLUMNS], rows)
        return
    print_table(
        ["move", "", "result", "plies", "position"],
        [
            [*start(m), Text(str(m.outcome), OUTCOME_STYLES[str(m.outcome)]), m.plies, m.position]
            for m in answer.moves
        ],
    )


def _show_parents(parents: Sequence[Step]) -> None:
    if parents:
        print_table(["parent", "move"], [[step.position, marked(step.move)] for step in parents])
    else:
        say("No parents: the game starts here.")
