"""Columns of a batch of rows, each able to give itself to every format."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from catalog.rules.positions import Array


@dataclass(frozen=True)
class Numbers:
    """Numbers or truth values, null where `nulls` is set."""

    data: Array
    nulls: Array | None = None

    def __len__(self) -> int:
        return len(self.data)

    def take(self, rows: Array) -> Numbers:
        return Numbers(self.data[rows], None if self.nulls is None else self.nulls[rows])

    def csv(self) -> list[str]:
        return self._spelled("")

    def json(self) -> list[str]:
        return self._spelled("null")

    def numpy(self) -> Array:
        return self.data

    def arrow(self, pa: Any) -> Any:
        return pa.array(self.data, mask=self.nulls)

    def _spelled(self, null: str) -> list[str]:
        distinct, codes = np.unique(self.data, return_inverse=True)
        if self.nulls is not None:
            codes[self.nulls] = -1
        return _looked_up([*map(json.dumps, distinct.tolist()), null], codes)


@dataclass(frozen=True)
class Words:
    """Text from a short list of `labels`, null where the code is -1. None of it needs quoting."""

    codes: Array
    labels: Sequence[str]
    width: int = 0

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Array) -> Words:
        return replace(self, codes=self.codes[rows])

    def csv(self) -> list[str]:
        return _looked_up([*self.labels, ""], self.codes)

    def json(self) -> list[str]:
        return _looked_up([*map(json.dumps, self.labels), "null"], self.codes)

    def numpy(self) -> Array:
        words: Array = np.array([*self.labels, ""], f"U{self.width}")[self.codes]
        return words

    def arrow(self, pa: Any) -> Any:
        return pa.array(self.labels, pa.string()).take(pa.array(self.codes, mask=self.codes < 0))


@dataclass(frozen=True)
class Boards:
    """Boards or positions as rows of ASCII codes, padded with zeros."""

    octets: Array

    def __len__(self) -> int:
        return len(self.octets)

    def take(self, rows: Array) -> Boards:
        return Boards(self.octets[rows])

    def csv(self) -> list[str]:
        boards: list[str] = self.numpy().tolist()
        return boards

    def json(self) -> list[str]:
        return [f'"{board}"' for board in self.csv()]

    def numpy(self) -> Array:
        return self.octets.astype(np.uint32).view(f"U{self.octets.shape[1]}")[:, 0]

    def arrow(self, pa: Any) -> Any:
        rows, width = self.octets.shape
        if self.octets.all():
            ends, text = np.arange(rows + 1) * width, np.ascontiguousarray(self.octets).ravel()
        else:
            ends = np.concatenate(([0], np.count_nonzero(self.octets, axis=1).cumsum()))
            text = self.octets[self.octets != 0]
        buffers = pa.py_buffer(ends.astype(np.int32)), pa.py_buffer(text)
        return pa.StringArray.from_buffers(rows, *buffers)


@dataclass(frozen=True)
class WordLists:
    """A list of words for each of `rows` rows. `owners`, in rising order, gives each word's row."""

    rows: int
    owners: Array
    words: Words
    longest: int

    def __len__(self) -> int:
        return self.rows

    def take(self, rows: Array) -> WordLists:
        kept = np.flatnonzero(np.isin(self.owners, rows))
        owners = np.searchsorted(rows, self.owners[kept])
        return WordLists(len(rows), owners, self.words.take(kept), self.longest)

    def csv(self) -> list[str]:
        return self._joined(self.words.csv(), " ".join)

    def json(self) -> list[str]:
        return self._joined(self.words.json(), lambda words: f"[{', '.join(words)}]")

    def numpy(self) -> Array:
        words = self.words.numpy()
        padded = np.zeros((self.rows, self.longest), words.dtype)
        padded[self.owners, np.arange(len(words)) - self._starts()[self.owners]] = words
        return padded

    def arrow(self, pa: Any) -> Any:
        return pa.ListArray.from_arrays(self._starts().astype(np.int32), self.words.arrow(pa))

    def _starts(self) -> Array:
        return np.concatenate(([0], np.bincount(self.owners, minlength=self.rows).cumsum()))

    def _joined(self, words: list[str], join: Callable[[list[str]], str]) -> list[str]:
        return [join(words[start:stop]) for start, stop in pairwise(self._starts().tolist())]


Column = Numbers | Words | Boards | WordLists
Batch = dict[str, Column]


def length_of(batch: Batch) -> int:
    return len(next(iter(batch.values())))


def rows_of(batch: Batch, rows: Array) -> Batch:
    """Some rows of a batch, given in rising order."""
    return {name: column.take(rows) for name, column in batch.items()}


def _looked_up(texts: list[str], codes: Array) -> list[str]:
    found: list[str] = np.array(texts, object)[codes].tolist()
    return found
