"""The errors that the library raises, one kind for each exit code."""

from collections.abc import Iterable
from typing import Any


class CatalogError(Exception):
    """The base of every error. Its message names the cause and the remedy."""

    exit_code = 1


class InputError(CatalogError):
    """The input was not understood, or is over a limit."""

    exit_code = 2


class LimitError(InputError):
    """The input was understood, and is too large."""


class UnreachableError(CatalogError):
    """No game leads to the position."""

    exit_code = 3


class NotBuiltError(CatalogError):
    """The variant is not in the catalogue."""

    exit_code = 4


class NotSolvedError(NotBuiltError):
    """The variant is not in the catalogue, and a search did not prove the value in time.

    From a lookup, `moves` holds the position's moves with whatever was proved of them.
    """

    moves: tuple[Any, ...] = ()


class StorageError(CatalogError):
    """The catalogue is damaged, busy or unwritable."""

    exit_code = 5


class BusyError(StorageError):
    """Another program holds the catalogue. The same call may succeed later."""


def not_solved(variant: str, what: str = "The value") -> NotSolvedError:
    return NotSolvedError(f"{what} was not proved in time in {variant}.\nRaise --timeout.")


def quoted(value: object, limit: int = 40) -> str:
    """A user's input, made short and printable for a message."""
    text = str(value)
    return repr(text if len(text) <= limit else text[:limit] + "…")


def unknown(kind: str, value: object, choices: Iterable[str]) -> InputError:
    """The error for a word outside `choices`, with the nearest one."""
    from difflib import get_close_matches

    choices = list(choices)
    nearest = get_close_matches(str(value)[:100].lower(), choices, n=1)
    hint = f" Did you mean {nearest[0]}?" if nearest else ""
    return InputError(f"Unknown {kind} {quoted(value)}.{hint}\nChoose from: {', '.join(choices)}.")


def one_of(kind: str, value: object, choices: Iterable[str]) -> str:
    """`value` in lower case, if it is one of `choices`."""
    choices = list(choices)
    word = str(value).strip().lower()
    if word not in choices:
        raise unknown(kind, value, choices)
    return word


def require_package(package: str, purpose: str) -> None:
    """Raise with the install command unless a package that no extra brings is present."""
    from importlib.util import find_spec

    if find_spec(package) is None:
        raise InputError(f"{purpose} needs {package}.\nInstall it: pip install {package}")


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Raise with the install command unless the modules of an optional extra are present."""
    from importlib.util import find_spec

    for module in modules:
        if find_spec(module) is None:
            raise InputError(
                f"{purpose} needs {module}, from the {extra} extra.\n"
                f"Install it: pip install 'tictactoe-catalog[{extra}]'"
            )
