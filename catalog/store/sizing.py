"""Which store a build will use, what it will cost, and whether this machine can afford it."""

from dataclasses import dataclass

from catalog.rules.game import Game
from catalog.rules.traits import Trait
from catalog.solve.estimate import Estimate, estimate_size
from catalog.store.packed.schemes import scheme_for
from catalog.store.planning.options import BuildOptions
from catalog.store.planning.sweep_plan import SweepPlan, memory_allowed, plan_sweep
from catalog.support.errors import InputError, LimitError
from catalog.support.progress import say_bytes, say_seconds

MAX_ROW_POSITIONS = 6_500_000
MAX_ROW_EDGES = 150_000_000
MAX_PACKED_CELLS = 30

_PACKED_NEEDS = {
    Trait.MARKS_STAY: "marks that stay where they are put",
    Trait.ANY_EMPTY_CELL: "every empty cell to be playable",
    Trait.LINES_DECIDE: "games that end with a line or a full board",
    Trait.BOARD_FIXES_POSITION: "the board to fix the position",
}


@dataclass(frozen=True)
class Plan:
    """The expected cost of a build, in seconds and bytes. The factors come from the benchmarks."""

    variant: str
    positions: float
    seconds: float
    core_seconds: float
    memory: float
    disk: float
    sweep: SweepPlan | None = None
    """How a packed build will run; None for rows."""

    @property
    def storage(self) -> str:
        return "packed" if self.sweep else "rows"

    @property
    def work(self) -> float:
        return self.sweep.work_bytes if self.sweep else 0

    @property
    def cost(self) -> str:
        words = (
            f"about {say_seconds(self.seconds)}, {say_bytes(self.memory)} of memory "
            f"and {say_bytes(self.disk)} of disk"
        )
        return f"{words}, with {say_bytes(self.work)} more while it runs" if self.work else words


def plan_build(game: Game, options: BuildOptions | None = None) -> Plan:
    """Choose the store unless the options do. Raises if no store can hold the variant."""
    options = options or BuildOptions()
    name, size = game.rules.name, estimate_size(game)
    rows = _plan_rows(game, size)
    wants_packed = options.storage == "packed" or options.packed_only
    fits_rows = size.positions <= MAX_ROW_POSITIONS and size.edges <= MAX_ROW_EDGES
    rows_will_do = fits_rows and not wants_packed
    if rows_will_do and (options.storage == "rows" or rows.memory <= memory_allowed(options)):
        return rows

    obstacle = _why_not_packed(game)
    if not obstacle and options.storage != "rows":
        packed = _plan_packed(game, size, options)
        return rows if rows_will_do and rows.memory <= packed.memory else packed
    if rows_will_do:
        return rows
    if wants_packed:
        cure = f"Leave out {options.packed_only}" if options.packed_only else "Use --storage rows"
        raise InputError(f"The packed store cannot hold {name}: it {obstacle}.\n{cure}.")
    remedy = (
        f"The packed store {obstacle}. Try a smaller board, a search by ttt lookup, or ttt train."
    )
    raise LimitError(
        f"{name} has about {size.positions:.2g} classes, and the row store holds "
        f"{MAX_ROW_POSITIONS:,}: it would need {rows.cost}.\n"
        + (remedy if obstacle else "Use --storage packed.")
    )


def _why_not_packed(game: Game) -> str | None:
    """Words to follow "The packed store"."""
    for trait, words in _PACKED_NEEDS.items():
        if game.traits.obstacle(trait):
            return f"needs {words}"
    if game.cells > MAX_PACKED_CELLS:
        return f"takes at most {MAX_PACKED_CELLS} cells"
    return scheme_for(game).obstacle()


def _plan_rows(game: Game, size: Estimate) -> Plan:
    seconds_per_edge = 1.3e-6 + 1e-8 * game.symmetry.order + 4e-9 * len(game.lines)
    memory_per_edge, disk_per_position = 100, 40 + 2.3 * game.cells
    if game.traits.has_chance:
        disk_per_position += 35
    if game.score_type is object:
        seconds_per_edge += 1e-6
        memory_per_edge += 100
        disk_per_position += 0.3 * game.denominator.bit_length()
    seconds = 0.1 + 3e-6 * size.positions + seconds_per_edge * size.edges
    return Plan(
        game.rules.name,
        size.positions,
        seconds,
        core_seconds=seconds,
        memory=1e8 + min(70 * size.edges, 4e8) + memory_per_edge * size.widest_layer_edges,
        disk=2e5 + disk_per_position * size.positions + 30 * size.edges,
    )


def _plan_packed(game: Game, size: Estimate, options: BuildOptions) -> Plan:
    sweep = plan_sweep(scheme_for(game), options)
    return Plan(
        game.rules.name,
        size.positions,
        sweep.seconds,
        sweep.core_seconds,
        sweep.memory_bytes,
        sweep.disk_bytes,
        sweep,
    )
