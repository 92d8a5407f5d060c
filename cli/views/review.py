"""A reviewed game: its boards in a strip, then a line or two for each move."""

from collections.abc import Sequence
from itertools import zip_longest

from rich.table import Table
from rich.text import Text

from catalog.analysis.answers import Review, ReviewedMove
from catalog.support.progress import say_count

from ..output import console, say
from .drawing import marked, player_name

_STYLES = {"best": "green", "slower": "yellow", "mistake": "bold red"}
_SIGNS = {"best": "", "slower": "?!", "mistake": "?"}
_BETTER_LISTED = 8


def show_review(review: Review) -> None:
    _strip(review.moves)
    chance = review._rules.chance
    table = Table(box=None, pad_edge=False, padding=(0, 1))
    for title in (
        "",
        "move",
        "verdict",
        *(("first/draw/second", "luck") if chance else ("then",)),
        "why",
    ):
        table.add_column(
            title, no_wrap=title != "why", justify="right" if title in ("", "luck") else "left"
        )
    for number, move in enumerate(review.moves, 1):
        why = move.reason
        if move.better:
            more = " ..." * (len(move.better) > _BETTER_LISTED)
            why += f"; better: {' '.join(move.better[:_BETTER_LISTED])}{more}"
        verdict = Text(move.verdict, _STYLES[move.verdict])
        table.add_row(str(number), marked(move.move), verdict, *_value(review, move), why)
    console().print(table)
    say()
    for side in ("first", "second"):
        own = [move for move in review.moves if move.turn == side]
        mistakes = sum(move.verdict == "mistake" for move in own)
        summary = f"{player_name(review.tokens, side)}: {say_count(mistakes, 'mistake')}"
        if chance:
            luck, skill = (float(sum(getattr(m, part) for m in own)) for part in ("luck", "skill"))
            summary += f"; score from luck {luck:+.3f}, from skill {skill:+.3f}"
        say(summary + ".")


def _value(review: Review, move: ReviewedMove) -> list[str]:
    if review._rules.chance:
        shares = (move.odds.first, move.odds.draw, move.odds.second)
        return [" ".join(f"{share:5.0%}" for share in shares), f"{float(move.luck):+.2f}"]
    if move.winner in (None, "draw"):
        return ["draw"]
    winner = player_name(review.tokens, str(move.winner))
    return [f"{winner} wins in {move.plies}" if move.plies else f"{winner} has won"]


def _strip(moves: Sequence[ReviewedMove]) -> None:
    pictures = [
        [move.move + _SIGNS[move.verdict], *map(" ".join, move.board.split("/"))] for move in moves
    ]
    width = max(len(line) for picture in pictures for line in picture) + 3
    across = max((console().width + 3) // width, 1)
    for start in range(0, len(pictures), across):
        for lines in zip_longest(*pictures[start : start + across], fillvalue=""):
            say(marked("".join(line.ljust(width) for line in lines).rstrip()))
        say()
