"""Whether a build fits the memory and the disks here and, if it does not, what would."""

import os
import shutil
from math import ceil
from pathlib import Path

from catalog.store.packed.sweep.work import default_parent, is_local, work_folder
from catalog.store.planning.options import BuildOptions
from catalog.store.planning.sweep_plan import memory_allowed
from catalog.store.sizing import Plan
from catalog.support.errors import LimitError, StorageError
from catalog.support.machine import memory_bytes
from catalog.support.progress import say_bytes

_SMALLER_BOARD = "try a smaller board"


def check_room(plan: Plan, options: BuildOptions, catalogue: Path, reusable_disk: int = 0) -> None:
    """`reusable_disk` is what unfinished builds hold, which will be swept up or resumed."""
    folder = _writable_folder(catalogue.parent, "--db")
    free = shutil.disk_usage(folder).free + reusable_disk
    shortage = (
        _memory_shortage(plan, options)
        or _disk_shortage(plan, free)
        or _work_shortage(plan, options, catalogue, folder)
    )
    if shortage:
        raise LimitError(f"{plan.variant} would need {plan.cost}.\n{shortage}")


def _memory_shortage(plan: Plan, options: BuildOptions) -> str | None:
    allowed = memory_allowed(options)
    if plan.memory <= allowed:
        return None
    if allowed == memory_bytes():
        return f"There is {say_bytes(allowed)} of memory here. Make room, or {_SMALLER_BOARD}."
    least = f"{ceil(plan.memory / 1e7) * 10}MB"
    return f"--memory allows {say_bytes(allowed)}. The least that will do is --memory {least}."


def _disk_shortage(plan: Plan, free: int) -> str | None:
    if plan.disk <= free:
        return None
    instead = _SMALLER_BOARD
    if sweep := plan.sweep:
        plies = range(sweep.scheme.fewest_keep_plies(), sweep.keep_plies)
        if fitting := [ply for ply in plies if sweep.disk_bytes_up_to(ply) <= free]:
            instead = f"use --keep-plies {fitting[-1]}"
    return f"There is {say_bytes(free)} of free disk here. Make room, or {instead}."


def _work_shortage(plan: Plan, options: BuildOptions, catalogue: Path, home: Path) -> str | None:
    parent = options.work or default_parent(catalogue)
    if not plan.work or not is_local(parent):
        return None
    folder = _writable_folder(Path(parent), "--work")
    own_folder = Path(parent, work_folder(catalogue, plan.variant, parent, "").name)
    free: float = shutil.disk_usage(folder).free
    free += sum(shard.stat().st_size for shard in own_folder.glob("*"))
    if folder.stat().st_dev == home.stat().st_dev:
        free = max(free - plan.disk, 0)
    if plan.work <= free:
        return None
    return (
        f"There is {say_bytes(free)} of free disk for shards in {parent}. "
        f"Name a larger disk or an object store with --work, or {_SMALLER_BOARD}."
    )


def _writable_folder(wanted: Path, option: str) -> Path:
    """The folder or, if it has yet to be made, the nearest one above it."""
    folder = next(folder for folder in (wanted, *wanted.parents) if os.path.exists(folder))  # noqa: PTH110
    if not (folder.is_dir() and os.access(folder, os.W_OK) and shutil.disk_usage(folder).total):
        raise StorageError(f"Cannot write to {folder}.\nChoose another place with {option}.")
    return folder
