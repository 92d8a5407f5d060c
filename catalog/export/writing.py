"""An export from start to finish: choose the format, open the destination, write the rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from catalog.export import formats
from catalog.export.columns import length_of, rows_of
from catalog.export.dataset import TABLES, Dataset, Request
from catalog.export.graph import GRAPH_FORMATS, Graph
from catalog.export.hub import card
from catalog.export.positions import move_slots
from catalog.export.shuffle import SPLITS
from catalog.query.answers import Export
from catalog.query.state import read_state
from catalog.rules.variant import Rules
from catalog.store.tablebases import Spec, Tablebases
from catalog.support.background import ahead
from catalog.support.destination import Output, new_file, new_folder, path_of
from catalog.support.errors import InputError, one_of, require_extra
from catalog.support.progress import Progress

_ALIASES = {"ndjson": "jsonl", "pq": "parquet", "gv": "dot", "data": "csv", "txt": "csv"}


@dataclass(frozen=True)
class Target:
    """Where and how to write."""

    output: Output
    format: str | None
    hub: bool
    force: bool
    progress: Progress


def choose_format(output: Output, format: str | None, allowed: Sequence[str]) -> tuple[str, bool]:
    """The format that is asked for, else the extension's, else the first; and whether to gzip."""
    path = path_of(output)
    name = path.name.lower() if path else ""
    zipped = name.endswith(".gz") or str(format).endswith(".gz")
    extension = Path(name.removesuffix(".gz")).suffix[1:]
    extension = _ALIASES.get(extension, extension)
    if format is not None:
        format = one_of("format", format.removesuffix(".gz"), allowed)
        if extension in allowed and (extension, name.endswith(".gz")) != (format, zipped):
            raise InputError(f"-f and the extension of {path} disagree. Change one of them.")
    elif extension and extension not in allowed:
        choices = ", ".join(f".{choice}" for choice in allowed)
        raise InputError(f"No format goes with .{extension} here. End -o with one of {choices}.")
    format = format or extension or allowed[0]
    if zipped and format in ("parquet", "npz"):
        raise InputError(f"{format} is compressed already. Leave out .gz.")
    if format == "parquet":
        require_extra("data", "Parquet", "pyarrow")
    return format, zipped


@contextmanager
def table_writer(
    stream: IO[bytes], dataset: Dataset, format: str, header: bool, scratch: Path | None = None
) -> Iterator[formats.Write]:
    if format == "csv":
        writer = formats.csv_writer(stream, header)
    elif format == "parquet":
        writer = formats.parquet_writer(stream)
    elif format == "npz":
        slots = {"move_names": np.array(move_slots(dataset.solved.game)[1])}
        writer = formats.npz_writer(stream, slots if dataset.kind == "positions" else {}, scratch)
    else:
        writer = formats.json_writer(stream, as_list=format == "json")
    with writer as write:
        yield write


def _export_table(tablebases: Tablebases, rules: Rules, request: Request, target: Target) -> Export:
    format, zipped = choose_format(target.output, target.format, formats.FORMATS)
    dataset = Dataset(tablebases.solved(rules), request, tensors=format == "npz")
    path, rows = path_of(target.output), 0
    scratch = path.parent if path and not path.is_char_device() and not path.is_fifo() else None
    with (
        new_file(target.output, tablebases.database.path, target.force) as file,
        formats.compressed(file, zipped) as stream,
        table_writer(stream, dataset, format, dataset.kind != "uci", scratch) as write,
    ):
        for batch in ahead(dataset.batches(target.progress)):
            write(batch)
            rows += length_of(batch)
    return Export(
        dataset.solved.rules.name, dataset.kind, format, rows, str(path) if path else None
    )


def _export_hub(tablebases: Tablebases, rules: Rules, request: Request, target: Target) -> Export:
    path = path_of(target.output)
    if path is None:
        raise InputError("--hub writes a folder. Name it with -o.")
    format, zipped = choose_format("-", target.format, ("parquet", "csv", "jsonl"))
    ending = format + ".gz" * zipped
    dataset = Dataset(tablebases.solved(rules), request)
    writers: dict[str, formats.Write] = {}
    rows: Counter[str] = Counter()
    with new_folder(path, tablebases.database.path, target.force) as folder:
        (folder / "data").mkdir()
        paths = {split: folder / "data" / f"{split}.{ending}" for split in SPLITS}
        with ExitStack() as closing:
            for batch in ahead(dataset.batches(target.progress)):
                splits = (
                    batch["split"].numpy()
                    if "split" in batch
                    else np.full(length_of(batch), "train")
                )
                # The loader refuses an empty file, so a split gets one only with its first row.
                for split in np.unique(splits).tolist():
                    if split not in writers:
                        file = closing.enter_context(paths[split].open("wb"))
                        stream = closing.enter_context(formats.compressed(file, zipped))
                        writers[split] = closing.enter_context(
                            table_writer(stream, dataset, format, True)
                        )
                    writers[split](rows_of(batch, np.flatnonzero(splits == split)))
                    rows[split] += int((splits == split).sum())
        if not rows:
            raise InputError("No position passes those filters, so there is no dataset to write.")
        files = {split: (paths[split], rows[split]) for split in SPLITS if rows[split]}
        command = f"{dataset.command()} --hub -f {ending} -o FOLDER"
        (folder / "README.md").write_bytes(card(dataset, command, batch, files).encode())
    return Export(dataset.solved.rules.name, dataset.kind, format, rows.total(), str(path))


def _export_graph(
    tablebases: Tablebases,
    variant: Spec | None,
    request: Request,
    target: Target,
    board: object,
    depth: int | None,
) -> Export:
    if target.hub or request != Request(request.kind, classes=request.classes, seed=request.seed):
        raise InputError(
            "A graph takes a board, --depth and --classes, but no filter, sample or split."
        )
    format, zipped = choose_format(target.output, target.format, GRAPH_FORMATS)
    state, solved = read_state(tablebases, variant, board)
    graph = Graph(solved or tablebases.solved(state.game.rules), state, depth, request.classes)
    with (
        new_file(target.output, tablebases.database.path, target.force) as file,
        formats.compressed(file, zipped) as stream,
    ):
        graph.write(stream, format, target.progress)
    path = path_of(target.output)
    return Export(state.game.rules.name, "graph", format, graph.size, str(path) if path else None)


def export(
    tablebases: Tablebases,
    variant: Spec | None,
    request: Request,
    target: Target,
    board: object = None,
    depth: int | None = None,
) -> Export:
    if one_of("dataset", request.kind, (*TABLES, "graph")) == "graph":
        return _export_graph(tablebases, variant, request, target, board, depth)
    if board is not None or depth is not None:
        raise InputError("A board and --depth are for the graph. Use --ply to narrow a table.")
    request.selection()
    rules = tablebases.rules("classic" if variant is None else variant)
    return (_export_hub if target.hub else _export_table)(tablebases, rules, request, target)
