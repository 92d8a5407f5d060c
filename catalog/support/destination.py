"""Where an export or a model goes. It appears whole or not at all, and never over another."""

import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from catalog.support.errors import InputError, StorageError

_HUB_FILES = re.compile(r"README\.md|data(/(train|validation|test)\.(parquet|csv|jsonl)(\.gz)?)?")

Output = str | os.PathLike[str] | IO[bytes]


def path_of(output: Output) -> Path | None:
    """The path, or None for stdout and other streams."""
    return Path(output) if isinstance(output, str | os.PathLike) and output != "-" else None


@contextmanager
def new_file(output: Output, catalogue: Path, force: bool) -> Iterator[IO[bytes]]:
    if not isinstance(output, str | os.PathLike):
        yield output
    elif output == "-":
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.flush()
    elif os.fspath(output).endswith(("/", os.sep)):
        raise InputError(f"{output} names a folder. Give a file's name after it.")
    elif Path(output).is_fifo() or Path(output).is_char_device():
        with _failures_named(Path(output)), Path(output).open("wb") as stream:
            yield stream
    else:
        with (
            _staged(Path(output), catalogue, force, folder=False) as part,
            part.open("xb") as stream,
        ):
            yield stream
            stream.flush()
            os.fsync(stream.fileno())


@contextmanager
def new_folder(path: Path, catalogue: Path, force: bool) -> Iterator[Path]:
    with _staged(path, catalogue, force, folder=True) as part:
        part.mkdir()
        yield part


@contextmanager
def _staged(given: Path, catalogue: Path, force: bool, folder: bool) -> Iterator[Path]:
    """A hidden neighbour of the target, which takes its name if the block ends well."""
    target = Path(os.path.realpath(given))
    with _failures_named(given):
        _check(given, target, catalogue, force, folder)
        part = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
        old = part.with_suffix(".old")
        try:
            yield part
            # The target may have appeared in the meantime.
            _check(given, target, catalogue, force, folder)
            if folder and target.exists():
                target.rename(old)
            part.replace(target)
        finally:
            if old.exists() and not target.exists():
                old.rename(target)
            shutil.rmtree(old, ignore_errors=True)
            shutil.rmtree(part, ignore_errors=True)
            part.unlink(missing_ok=True)


def _check(given: Path, target: Path, catalogue: Path, force: bool, folder: bool) -> None:
    own = [Path(f"{catalogue}{suffix}") for suffix in ("", "-journal", "-wal", "-lock")]
    linked = target.exists() and catalogue.exists() and target.samefile(catalogue)
    if target in own or target in catalogue.parents or linked:
        raise InputError(f"{given} is, or holds, the catalogue itself. Choose another -o.")
    if not target.parent.is_dir():
        raise InputError(
            f"The folder {given.parent} does not exist. Make it, or choose another -o."
        )
    if not target.exists():
        return
    if target.is_dir() != folder:
        raise InputError(f"{given} is {'not ' * folder}a folder. Choose another -o.")
    inside = [*target.rglob("*")] if folder else []
    if (inside or not folder) and not force:
        raise InputError(f"{given} already exists. Add --force to replace it.")
    names = [path.relative_to(target).as_posix() for path in inside]
    if names and ("data" not in names or not all(map(_HUB_FILES.fullmatch, names))):
        raise InputError(f"{given} holds files that no export wrote. Choose another -o.")


@contextmanager
def _failures_named(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror or error}.") from error
