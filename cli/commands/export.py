"""The export command."""

import sys
from typing import Annotated

from typer import Argument, Option

from catalog import Catalog, InputError
from catalog.support.progress import say_count

from .. import options
from ..options import text
from ..output import remark
from .lookup import given_board


def export(
    kind: Annotated[str, Argument(metavar="KIND", help="positions, moves, games, uci or graph.")],
    board: Annotated[str | None, Argument(help="For a graph: the board at its top.")] = None,
    output: Annotated[
        str,
        text("--output", "-o", metavar="FILE", help="Its extension picks the format; - is stdout."),
    ] = "-",
    variant: options.AnyVariant = None,
    format: Annotated[
        str | None,
        text(
            "--format",
            "-f",
            metavar="FORMAT",
            help="csv, jsonl, json, parquet, npz, dot or graphml.",
        ),
    ] = None,
    terminal: options.Terminal = None,
    ply: options.Ply = None,
    winner: options.Winner = None,
    classes: Annotated[bool, Option("--classes", help="One of each class.")] = False,
    swap: Annotated[bool, Option("--swap", help="One of each swap class.")] = False,
    split: Annotated[
        str | None,
        text("--split", metavar="80/10/10", help="Add a split that keeps twins together."),
    ] = None,
    sample: Annotated[
        int | None,
        text("--sample", metavar="N", help="Draw N positions or games uniformly, without repeats."),
    ] = None,
    seed: options.Seed = 0,
    top: Annotated[str | None, text("--board", metavar="BOARD", help="As BOARD.")] = None,
    depth: Annotated[
        int | None, text("--depth", metavar="N", help="For a graph: how many moves down.")
    ] = None,
    hub: Annotated[bool, Option("--hub", help="Write a Hugging Face dataset folder.")] = False,
    force: Annotated[bool, Option("--force", help="Replace what is at -o.")] = False,
    db: options.Db = None,
) -> None:
    """Write a dataset of positions, moves or games, the UCI file, or the game's graph."""
    from ..progress import shown_progress

    if output == "-" and format in ("parquet", "npz") and sys.stdout.isatty():
        raise InputError(f"{format} is not for a terminal. Name a file with -o.")
    with Catalog(db) as catalog, shown_progress() as progress:
        written = catalog.export(
            kind,
            output,
            variant,
            format=format,
            terminal=terminal,
            ply=ply,
            winner=winner,
            classes=classes,
            swap=swap,
            split=split,
            sample=sample,
            seed=seed,
            board=given_board(top if board is None else board),
            depth=depth,
            hub=hub,
            force=force,
            progress=progress,
        )
    if written.path:
        size = say_count(written.rows, "node" if written.kind == "graph" else "row")
        remark(f"Wrote {size} to {written.path}.")
