"""A folder in the Hugging Face layout: a file for each split under data/, and a card."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from catalog.export.choosing.shuffle import SPLITS
from catalog.export.files.card import DataFile, card
from catalog.export.files.formats import Format
from catalog.export.files.writers import Write, compressed, csv_writer, table_writer
from catalog.export.rows.columns import Batch, length_of, rows_of
from catalog.export.rows.dataset import Dataset
from catalog.support.background import ahead
from catalog.support.errors import InputError

HUB_FORMATS = ("parquet", "csv", "jsonl")

_OWN_NAMES = re.compile(r"README\.md|data(/(train|validation|test)\.(parquet|csv|jsonl)(\.gz)?)?")


def is_an_export(names: list[str]) -> bool:
    """Whether a folder with these paths in it holds an earlier export and nothing else."""
    return "data" in names and all(map(_OWN_NAMES.fullmatch, names))


def write_hub(folder: Path, dataset: Dataset, format: Format) -> int:
    """Fill an empty folder, and return the number of rows."""
    (folder / "data").mkdir()
    paths = {split: folder / "data" / f"{split}.{format.extension}" for split in SPLITS}
    writers: dict[str, Write] = {}
    rows: Counter[str] = Counter()
    with ExitStack() as closing:

        def new_writer(path: Path) -> Write:
            stream = closing.enter_context(
                compressed(closing.enter_context(path.open("wb")), format)
            )
            if format.name == "csv":
                return closing.enter_context(csv_writer(stream, with_titles=True))
            return closing.enter_context(table_writer(stream, dataset, format.name))

        for batch in ahead(dataset.batches()):
            # The loader refuses an empty file, so a split gets one only with its first row.
            for split, part in _by_split(batch):
                if split not in writers:
                    writers[split] = new_writer(paths[split])
                writers[split](part)
                rows[split] += length_of(part)
    if not rows:
        raise InputError("No position passes those filters, so there is no dataset to write.")
    files = [DataFile.of(split, paths[split], rows[split]) for split in SPLITS if split in rows]
    (folder / "README.md").write_bytes(card(dataset, format, batch, files).encode())
    return rows.total()


def _by_split(batch: Batch) -> Iterator[tuple[str, Batch]]:
    splits = batch["split"].numpy() if "split" in batch else np.full(length_of(batch), "train")
    for split in np.unique(splits).tolist():
        yield split, rows_of(batch, np.flatnonzero(splits == split))
