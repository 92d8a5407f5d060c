"""Which store a build will use, what it will cost, and whether this machine can afford it."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from math import comb
from pathlib import Path

import numpy as np

from catalog.rules.game import Game
from catalog.rules.reach import Fault, faults
from catalog.rules.variant import Rules
from catalog.solve.estimate import Estimate, estimate_size, random_layouts
from catalog.solve.packed.index import KEPT, plain_values
from catalog.support.errors import InputError, LimitError, StorageError
from catalog.support.progress import say_bytes, say_seconds

STORAGES = ("rows", "packed")
MAX_ROW_POSITIONS = 6_500_000
MAX_ROW_EDGES = 150_000_000
MAX_PACKED_CELLS = 27

_SAMPLE = 1000
_CLASSIFY_SECONDS, _KEEP_SECONDS, _MOVE_SECONDS = 1e-9, 1e-8, 1.5e-9


@dataclass(frozen=True)
class Plan:
    """The expected cost of a build, in seconds and bytes. The factors come from the benchmarks."""

    storage: str
    positions: float
    seconds: float
    memory: float
    disk: float

    @property
    def cost(self) -> str:
        return (
            f"about {say_seconds(self.seconds)}, {say_bytes(self.memory)} of memory "
            f"and {say_bytes(self.disk)} of disk"
        )


def plan_build(game: Game, storage: str | None = None) -> Plan:
    """Choose the store unless one is given. Raises if the variant does not fit it."""
    rules, size = game.rules, estimate_size(game)
    rows, obstacle = _plan_rows(game, size), _why_not_packed(rules)
    fits_rows = size.positions <= MAX_ROW_POSITIONS and size.edges <= MAX_ROW_EDGES
    if storage != "packed" and fits_rows:
        return rows
    if storage != "rows" and not obstacle:
        return _plan_packed(game, size.positions)
    if storage == "packed":
        raise InputError(
            f"The packed store cannot hold {rules.name}: it {obstacle}.\nUse --storage rows."
        )
    remedy = f"The packed store {obstacle}. Try a smaller board, or ttt train."
    raise LimitError(
        f"{rules.name} has about {size.positions:.2g} classes, and the row store holds "
        f"{MAX_ROW_POSITIONS:,}: it would need {rows.cost}.\n"
        + (remedy if obstacle else "Use --storage packed.")
    )


def check_room(rules: Rules, plan: Plan, catalogue: Path, reusable_disk: int = 0) -> None:
    """Refuse a build that this machine's memory or the catalogue's disk cannot hold."""
    folder = next(folder for folder in catalogue.parents if folder.exists())
    if not os.access(folder, os.W_OK) or not shutil.disk_usage(folder).total:
        raise StorageError(f"Cannot write to {folder}.\nChoose another place with --db.")
    disk = shutil.disk_usage(folder).free + reusable_disk
    for what, needed, room in (("memory", plan.memory, _memory()), ("free disk", plan.disk, disk)):
        if needed > room:
            raise LimitError(
                f"{rules.name} would need {plan.cost}.\nThere is {say_bytes(room)} of {what} here. "
                "Make room, or try a smaller board."
            )


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _memory() -> float:
    """The machine's memory, or the container's if that is less."""
    limits = [float("inf")]
    with suppress(AttributeError, ValueError, OSError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for control in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(ValueError, OSError):
            limits.append(int(Path("/sys/fs/cgroup", control).read_text()))
    return min(limits)


def _why_not_packed(rules: Rules) -> str | None:
    if not rules.owned:
        return "needs own tokens"
    if rules.gravity or rules.pieces:
        return "takes no gravity or moving pieces"
    if rules.goal not in ("line", "misere"):
        return "needs goal=line or goal=misere"
    if rules.cells > MAX_PACKED_CELLS:
        return f"takes at most {MAX_PACKED_CELLS} cells"
    return None


def _plan_rows(game: Game, size: Estimate) -> Plan:
    long_scores = game.score_type is object
    per_edge = 1.3e-6 + 1e-8 * game.symmetry.order + 4e-9 * len(game.lines) + 1e-6 * long_scores
    per_position = 40 + 2.3 * game.cells + 35 * game.rules.chance
    if long_scores:
        per_position += 0.3 * game.denominator.bit_length()
    return Plan(
        "rows",
        size.positions,
        seconds=0.1 + 3e-6 * size.positions + per_edge * size.edges,
        memory=1e8
        + min(70 * size.edges, 4e8)
        + (100 + 100 * long_scores) * size.widest_layer_edges,
        disk=2e5 + per_position * size.positions + 30 * size.edges,
    )


def packed_efforts(game: Game) -> list[float]:
    """The seconds of one core that each ply of a packed build takes."""
    return [
        1e-3
        + boards * _CLASSIFY_SECONDS
        + kept * _KEEP_SECONDS
        + kept * (game.cells - ply) * _MOVE_SECONDS
        for ply, (boards, kept) in enumerate(_packed_sizes(game))
    ]


@cache
def _packed_sizes(game: Game) -> list[tuple[float, float]]:
    """For each ply, the boards in the index and, from a sample, how many of them are kept."""
    random, sizes = np.random.default_rng(0), []
    for ply in range(game.cells + 1):
        sample = random_layouts(game, ply, _SAMPLE, random)
        kept = (faults(game, sample) == Fault.NONE) & (plain_values(game, sample) == KEPT)
        boards = comb(game.cells, ply) * comb(ply, ply // 2) / game.symmetry.order
        sizes.append((boards, boards * float(kept.mean())))
    return sizes


def _plan_packed(game: Game, positions: float) -> Plan:
    sizes = _packed_sizes(game)
    in_memory = [boards / 4 + kept for boards, kept in sizes]
    return Plan(
        "packed",
        positions,
        seconds=3 + sum(packed_efforts(game)) / cores(),
        memory=5e8 + max(map(sum, pairwise(in_memory))),
        disk=1e6 + 0.25 * sum(kept for _, kept in sizes),
    )
