"""The play command."""

from __future__ import annotations

import io
import re
import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

from catalog import Catalog, InputError, NotBuiltError, UnreachableError

from .. import options
from ..options import text
from ..output import say

if TYPE_CHECKING:
    from catalog.analysis.play import Match


def play(
    variant: options.Variant = "classic",
    opponent: Annotated[str, Option(metavar="PLAYER", help="Any player, as for odds.")] = "perfect",
    side: Annotated[str, Option(metavar="first|second", help="The side that you play.")] = "first",
    hints: Annotated[bool, Option("--hints", help="Always show what each cell gives.")] = False,
    seed: Annotated[int | None, text("--seed", metavar="N", help="Replay the same luck.")] = None,
    numbering: options.Numbering = "one",
    timeout: options.Timeout = 5,
    db: options.Db = None,
) -> None:
    """Play a game in the terminal, with hints, undo and a review at the end."""
    from ..views.drawing import draw_board, marked
    from ..views.review import show_review

    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    with Catalog(db) as catalog:
        match = catalog.play(
            variant, opponent=opponent, side=side, seed=seed, numbering=numbering, timeout=timeout
        )
        rules = match._game.rules
        say(rules.sentence + " A game is drawn at 200 plies." * bool(rules.pieces))
        say(f"You play {match.side} against {opponent}, seed {match.seed}.")
        while not match.result:
            if match.turn != match.side:
                why = match.reply()
                say(
                    marked(f"The opponent plays {match.moves[-1]}" + (f" ({why})." if why else "."))
                )
            elif not _take_turn(match, numbering, hints):
                break
        if match.result:
            draw_board(rules, match.board, numbering)
        endings = {None: "The game was left unfinished.", "draw": "A draw.", match.side: "You win."}
        say(endings.get(match.result, "You lose."), "bold")
        if match.moves:
            say()
            try:
                show_review(match.review())
            except NotBuiltError as error:
                say(f"No review: {str(error).splitlines()[0]}")


def _take_turn(match: Match, numbering: str, hints: bool) -> bool:
    """Draw the board, and ask until the user moves or undoes. False if they leave."""
    from ..views.drawing import draw_board
    from ..views.lookup import cell_labels, verdict

    rules, word = match._game.rules, "hint" if hints else ""
    if not hints:
        draw_board(rules, match.board, numbering)
    while word not in ("q", "quit", "exit"):
        try:
            if word in ("h", "hint", "?"):
                answer = match.hint()
                draw_board(rules, match.board, numbering, cell_labels(answer))
                say(verdict(answer))
                if rules.pieces:
                    say(", ".join(f"{move.move} {move.outcome}" for move in answer.moves))
            elif word in ("u", "undo"):
                match.undo()
                return True
            elif word:
                match.move(word)
                return True
        except (InputError, UnreachableError, NotBuiltError) as error:
            say(str(error).splitlines()[0], "red")
        held = (
            f"You drew {match.token}" if rules.chance else f"Your move ({match.token or 'X or O'})"
        )
        print(f"{held}; or hint, undo, quit: ", end="", flush=True)
        line = sys.stdin.readline(10_000)
        if not line or not sys.stdin.isatty():
            print()
        word = re.sub(r"\x1b[\[O][0-9;]*[A-Z~]", "", line).strip().lower() if line else "quit"
    return False
