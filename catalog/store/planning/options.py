"""The options of a build, checked once."""

import os
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Self

from catalog.support.errors import InputError, one_of, quoted

STORAGES = ("rows", "packed")
LOCAL_CLUSTER = "local"


@dataclass(frozen=True)
class BuildOptions:
    storage: str | None = None
    keep_plies: int | None = None
    memory: int | None = None
    """In bytes."""
    work: str | None = None
    """An absolute path or an fsspec URL."""
    cluster: str | None = None
    should_resume: bool = True
    """Whether to put shards on disk, if that is the only way to resume after a stop."""

    @classmethod
    def checked(
        cls,
        storage: str | None = None,
        keep_plies: int | None = None,
        memory: float | str | None = None,
        work: str | os.PathLike[str] | None = None,
        cluster: str | None = None,
    ) -> Self:
        options = cls(
            None if storage is None else one_of("storage", storage, STORAGES),
            None if keep_plies is None else _ply(keep_plies),
            None if memory is None else _bytes(memory),
            None if work is None else _place(os.fspath(work)),
            None if cluster is None else _address(cluster),
        )
        if options.storage == "rows" and options.packed_only:
            raise InputError(
                f"{options.packed_only} is for packed tables.\nLeave out --storage rows."
            )
        return options

    @property
    def wanted_storage(self) -> str | None:
        """The store that was named, or that another option implies."""
        return "packed" if self.packed_only else self.storage

    @property
    def packed_only(self) -> str | None:
        """An option that was given and that rows cannot honour."""
        given = {"--keep-plies": self.keep_plies, "--work": self.work, "--cluster": self.cluster}
        return next((flag for flag, value in given.items() if value is not None), None)


def _ply(ply: object) -> int:
    if isinstance(ply, bool) or not isinstance(ply, Integral) or int(ply) < 0:
        raise InputError(f"--keep-plies is the last ply to store, from 0, not {quoted(ply)}.")
    return int(ply)


def _bytes(size: float | str) -> int:
    from humanfriendly import InvalidSize, parse_size

    try:
        count: int = parse_size(size) if isinstance(size, str) else int(size)
    except (InvalidSize, TypeError, ValueError, OverflowError):
        count = 0
    if count <= 0:
        raise InputError(f"--memory is a size such as 4GB or 1.5GiB, not {quoted(size)}.")
    return count


def _place(place: str) -> str:
    place = place.removeprefix("file://")
    if not place.strip():
        raise InputError("--work is a folder, or a URL such as s3://bucket/folder.")
    return place if "://" in place else str(Path(os.path.expanduser(place)).absolute())  # noqa: PTH111


def _address(address: object) -> str:
    if not isinstance(address, str) or not address.strip():
        raise InputError("--cluster takes local, or an address like tcp://HOST:8786.")
    return LOCAL_CLUSTER if address.strip().lower() == LOCAL_CLUSTER else address.strip()
