"""The lookup command."""

import sys
from typing import Annotated, Any

from typer import Argument, Exit, Option

from catalog import Catalog, InputError
from catalog.notation.boards import MAX_BOARD_CHARACTERS
from catalog.notation.encoding import decode
from catalog.query.answers import Lookup

from .. import options
from ..options import Format, text
from ..output import print_json, print_notes, print_records

Board = Annotated[
    str | None,
    Argument(help="A board in any notation, or - to read it from stdin.", show_default=False),
]


def given_board(board: str | None) -> str | None:
    """The board argument, or what is on stdin if that is a dash."""
    if board == "-":
        # Four bytes a character at most, so the reader still sees that it is too long.
        return decode(sys.stdin.buffer.read(4 * MAX_BOARD_CHARACTERS + 8))
    return board


def lookup(
    board: Board = None,
    variant: options.AnyVariant = None,
    moves: options.Moves = None,
    first: options.First = None,
    turn: options.Turn = None,
    token: Annotated[str | None, text("--token", metavar="x|o", help="The token drawn.")] = None,
    numbering: options.Numbering = "one",
    line: Annotated[bool, Option("--line", help="Add the line of best play.")] = False,
    parents: Annotated[bool, Option("--parents", help="Add the positions before it.")] = False,
    witness: Annotated[bool, Option("--witness", help="Add a game that leads to it.")] = False,
    file: Annotated[
        str | None, text("--file", metavar="F", help="Look up every row of a file, or - for stdin.")
    ] = None,
    columns: Annotated[
        str | None, text("--columns", metavar="LIST", help="The board's columns, as in 2-10.")
    ] = None,
    output: options.Output = Format.table,
    db: options.Db = None,
) -> None:
    """Show the value of a position and of every move."""
    if file is None and columns is not None:
        raise InputError("--columns goes with --file.")
    if file is not None:
        if board is not None or moves is not None or line or parents or witness:
            raise InputError("--file takes no board, --moves, --line, --parents or --witness.")
        with Catalog(db) as catalog:
            rows = catalog.lookup_file(
                sys.stdin.buffer if file == "-" else file,
                variant,
                columns=columns,
                first=first,
                turn=turn,
                token=token,
                numbering=numbering,
            )
            from ..views.file import show_file

            show_file(rows, output)
        raise Exit(1 if rows.errors else 0)
    with Catalog(db) as catalog:
        answer = catalog.lookup(
            given_board(board),
            variant,
            moves=moves,
            first=first,
            turn=turn,
            token=token,
            numbering=numbering,
            line=line,
            parents=parents,
            witness=witness,
        )
    if output in (Format.json, Format.jsonl):
        print_json(answer.to_dict(), output)
        return
    if output == Format.csv:
        print_records(_move_rows(answer), output)
    else:
        from ..views.lookup import show_lookup

        show_lookup(answer)
    print_notes(answer.notes)


def _move_rows(answer: Lookup) -> list[dict[str, Any]]:
    """A row for each move, or one for the board itself if the game is over."""
    data = answer.to_dict()
    keys = ("move", "cell", "token", "board", "position", "best", "outcome", "winner", "plies")
    finished = {key: data.get(key) for key in (*keys, "score", "odds")}
    shared = {"variant": answer.variant, "from": answer.position, "turn": answer.turn}
    extras = {
        key: [step["position" if key == "parents" else "move"] for step in data[key]]
        for key in ("line", "parents", "witness")
        if key in data
    }
    return [shared | move | extras for move in data["moves"] or [finished]]
