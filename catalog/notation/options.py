"""What the user says about how their input is written. Whatever they leave out is worked out."""

from __future__ import annotations

import codecs
from collections.abc import Sequence
from dataclasses import dataclass

from catalog.support.errors import InputError, one_of, quoted

PLANE_NAMES = ("x", "o", "empty", "mover", "other", "skip")

Listed = str | Sequence[object] | None
"""An option that takes a list: text with commas, as on the command line, or a sequence."""


@dataclass(frozen=True)
class InputOptions:
    """The options --marks, --planes, --columns and --encoding, checked. Make one with `of`."""

    marks: tuple[str, ...] = ()
    """How the input writes X, O and an empty cell, in that order."""
    planes: tuple[str, ...] = ()
    """What each plane of an observation holds: a word of PLANE_NAMES each."""
    columns: tuple[str, ...] = ()
    """The columns of a file that hold the board: titles, numbers from 1, or ranges."""
    encoding: str | None = None

    @classmethod
    def of(
        cls,
        marks: Listed = None,
        planes: Listed = None,
        columns: Listed = None,
        encoding: str | None = None,
    ) -> InputOptions:
        """Check the options as a user gives them, as in `of(marks="1,0,-1")`."""
        if marks is None and planes is None and columns is None and encoding is None:
            return NO_OPTIONS
        if marks is not None and planes is not None:
            raise InputError("Planes hold only 0 and 1. Give --marks or --planes, not both.")
        return cls(_marks(marks), _planes(planes), _items("columns", columns), _codec(encoding))


NO_OPTIONS = InputOptions()


def _items(option: str, listed: Listed) -> tuple[str, ...]:
    if listed is None:
        return ()
    if isinstance(listed, str):
        return tuple(listed.split(","))
    if not isinstance(listed, Sequence):
        raise InputError(f"--{option} is a list, not {type(listed).__name__}.")
    return tuple(map(str, listed))


def _marks(listed: Listed) -> tuple[str, ...]:
    marks = tuple(mark.strip() for mark in _items("marks", listed))
    if listed is not None and (len(marks) != 3 or len(set(marks)) != 3):
        raise InputError(
            f"--marks takes three different marks, not {quoted(','.join(marks))}.\n"
            "Give X's, O's and the empty cell's, as in --marks 1,0,-1."
        )
    return marks


def _planes(listed: Listed) -> tuple[str, ...]:
    planes = tuple(one_of("plane", name, PLANE_NAMES) for name in _items("planes", listed))
    named = [plane for plane in planes if plane != "skip"]
    by_token, by_player = {"x", "o", "empty"}, {"mover", "other", "empty"}
    is_of_one_kind = set(named) <= by_token or set(named) <= by_player
    if listed is not None and not (is_of_one_kind and len(named) == len(set(named)) > 1):
        raise InputError(
            "--planes names, once each, at least two of x, o and empty, or of mover, other and "
            "empty.\nWrite skip for any further plane, as in --planes mover,other,skip."
        )
    return planes


def _codec(encoding: str | None) -> str | None:
    if encoding is None:
        return None
    try:
        # Unlike a look-up, this also refuses codecs such as base64, which give no text.
        "".encode(encoding)
    except (LookupError, TypeError, ValueError):
        raise InputError(
            f"Unknown encoding {quoted(encoding)}.\nName one such as utf-8, utf-16 or cp1252."
        ) from None
    return codecs.lookup(encoding).name
