"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


class Format(StrEnum):
    table = "table"
    json = "json"
    jsonl = "jsonl"
    csv = "csv"


def text(*names: str, metavar: str, help: str) -> object:
    return Option(*names, metavar=metavar, help=help, show_default=False)


Db = Annotated[
    Path | None,
    text("--db", metavar="PATH", help="The catalogue. Default: $TTT_DB, else your data folder."),
]
_VARIANT = text(
    "--variant", "-v", metavar="SPEC", help="The rules, as in 4x4,k=3. Default: classic."
)
Variant = Annotated[str, _VARIANT]
AnyVariant = Annotated[str | None, _VARIANT]
Specs = Annotated[
    list[str] | None,
    Argument(metavar="[SPEC]...", help="Variants, as in 4x4,k=3.", show_default=False),
]
Output = Annotated[Format, Option("--format", "-f", case_sensitive=False, help="How to print.")]

Moves = Annotated[
    str | None, text("--moves", metavar="LIST", help='Moves to play, as in "X1 O5" or "a1 b2".')
]
First = Annotated[str | None, text("--first", metavar="x|o", help="The token that began.")]
Turn = Annotated[str | None, text("--turn", metavar="x|o", help="The token to move.")]
Numbering = Annotated[
    str, Option("--numbering", metavar="one|zero|numpad", help="How moves number the cells.")
]

Terminal = Annotated[
    bool | None,
    Option("--terminal/--no-terminal", help="Only finished, or only open.", show_default=False),
]
Ply = Annotated[int | None, text("--ply", metavar="N", help="Only boards with N marks.")]
Winner = Annotated[
    str | None, text("--winner", metavar="first|second|draw", help="Only those with this value.")
]
Seed = Annotated[int, Option("--seed", metavar="N", help="The same seed gives the same result.")]
Timeout = Annotated[
    float, Option("--timeout", metavar="SECONDS", help="How long your function may take to move.")
]

# A board may begin with a dash, so these commands take unknown options as the board.
TAKES_A_BOARD = {"ignore_unknown_options": True}
