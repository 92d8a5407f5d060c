"""The numba kernels of the packed solver. `packed_index` describes the layout.

They share one file because numba's cache does not notice edits to a function in another. For the
same reason the two value bytes are repeated here. Bitboards are int64 and words are uint64.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from catalog.solve.compiled import allocating_kernel, kernel, popcount, prefetch

Array = NDArray[Any]

DRAWN, WON = 64, 128
IMAGE_BITS = 7

u64 = np.uint64
ONE, ALL = u64(1), u64(2**64 - 1)

# Rows of the working words of a block, which hold a bit for each board.
KEPT, ENDED, WINS, FORKED, FORCED, VOID, THEIRS, MINE, SPARE = range(9)
THREATS = 9


@kernel
def image(images: Array, g: int, cells: int) -> int:
    """A set of cells under symmetry g."""
    moved = 0
    for part in range(4):
        moved |= images[g, part, cells >> part * IMAGE_BITS & (1 << IMAGE_BITS) - 1]
    return moved


@allocating_kernel
def list_blocks(images: Array, cells: int, count: int) -> Array:
    """The blocks among `count` sets of equally many cells, in numeric order from `cells`."""
    blocks, found = np.empty(count, np.int64), 0
    for _ in range(count):
        for g in range(1, len(images)):
            if image(images, g, cells) < cells:
                break
        else:
            blocks[found] = cells
            found += 1
        carried = cells + (cells & -cells)
        cells = carried | (cells ^ carried) >> 2 >> trailing_zeros(cells | 1 << 32)
    return blocks[:found].copy()


@kernel
def classify(
    block: int, full: int, lines: Array, lines_win: bool, planes: Array, size: int, work: Array
) -> None:
    """Sort a block's boards into ENDED, WINS (in one), FORKED (lost in two), KEPT and unreachable.

    FORCED marks the kept boards with one threat, and row THREATS + cell says where that is.
    """
    words = planes.shape[1]
    kept, ended, wins, forked = work[KEPT], work[ENDED], work[WINS], work[FORKED]
    forced, void, theirs, mine = work[FORCED], work[VOID], work[THEIRS], work[MINE]
    several = work[SPARE]
    work[: SPARE + 1] = 0

    # A hub lies on two full lines. For a hub, row THREATS + cell collects the lines that miss it.
    on_a_line = hubs = started = 0
    for line in lines:
        if line & ~block == 0:
            hubs |= on_a_line & line
            on_a_line |= line
    rest = hubs | full & ~block
    while rest:
        work[THREATS + trailing_zeros(rest)] = 0
        rest &= rest - 1

    for line in lines:
        gap = line & ~block
        if gap & gap - 1 or (gap and not lines_win):
            continue
        theirs[:], mine[:] = ALL, ALL
        rest = line & block
        while rest:
            one = planes[popcount(block & (rest & -rest) - 1)]
            rest = rest & rest - 1
            other = planes[popcount(block & (rest & -rest) - 1)] if rest else one
            rest = rest & rest - 1
            for w in range(words):
                theirs[w] &= one[w] & other[w]
                mine[w] &= ~(one[w] | other[w])
        if gap:
            started |= gap
            threat = work[THREATS + trailing_zeros(gap)]
            for w in range(words):
                wins[w] |= mine[w]
                threat[w] |= theirs[w]
            continue
        for w in range(words):
            void[w] |= mine[w]
            several[w] |= ended[w] & theirs[w]
            ended[w] |= theirs[w]
        rest = hubs & ~line
        while rest:
            missed = work[THREATS + trailing_zeros(rest)]
            rest &= rest - 1
            for w in range(words):
                missed[w] |= theirs[w]

    # Several lines are reachable only if one hub is missed by none of them.
    while hubs:
        missed = work[THREATS + trailing_zeros(hubs)]
        hubs &= hubs - 1
        for w in range(words):
            several[w] &= missed[w]
    while started:
        threat = work[THREATS + trailing_zeros(started)]
        started &= started - 1
        for w in range(words):
            forked[w] |= forced[w] & threat[w]
            forced[w] |= threat[w]
    if size % 64:
        void[words - 1] |= ALL << u64(size % 64)
    for w in range(words):
        playing = ~(void[w] | ended[w])
        ended[w] &= ~(void[w] | several[w])
        wins[w] &= playing
        forked[w] &= playing & ~wins[w]
        kept[w] = playing & ~(wins[w] | forked[w])


@kernel
def index_block(kept: Array, index: Array) -> Any:
    """For each 32 boards: which are kept in the low half, and how many before in the high half."""
    total = u64(0)
    for w in range(len(kept)):
        low, high = kept[w] & u64(0xFFFFFFFF), kept[w] >> u64(32)
        index[2 * w] = total << u64(32) | low
        total += popcount(low)
        index[2 * w + 1] = total << u64(32) | high
        total += popcount(high)
    return np.int64(total)


@kernel
def place_of(index: Array, rank: Any) -> Any:
    """How many kept boards come before this rank, and whether it is kept itself."""
    entry, bit = index[rank >> u64(5)], ONE << (rank & u64(31))
    return (entry >> u64(32)) + popcount(entry & bit - ONE), entry & bit != 0


@kernel
def fill_table(table: Array, flips: Array, start: Any) -> None:
    table[0] = start
    for bit in range(len(flips)):
        flip, size = flips[bit], 1 << bit
        lower, upper = table[:size], table[size : 2 * size]
        for at in range(size):
            upper[at] = lower[at] ^ flip


@kernel
def find_children(block: int, full: int, images: Array, below: Any, children: Array) -> None:
    """For each empty cell: the block that filling it leads to, and the symmetry that gets there."""
    directory, starts = below[:2]
    empty = full & ~block
    while empty:
        cell = trailing_zeros(empty)
        empty &= empty - 1
        best = (block | 1 << cell) << 16
        for g in range(1, len(images)):
            best = min(best, image(images, g, block | 1 << cell) << 16 | g)
        number = np.int64(place_of(directory, u64(best >> 16))[0])
        children[cell, 0], children[cell, 1], children[cell, 2] = number, best >> 16, best & 0xFFFF
        prefetch(starts.ctypes.data + u64(8 * number))


@kernel
def rank_children(
    queue: Array, low: Array, high: Array, marks: int, below: Any, ahead: Any, ranks: Array
) -> None:
    """Each queued board's rank in the child block, which is fetched into cache meanwhile."""
    high_rank, low_rank = below[4:]
    half, child_half = u64((marks + 1) // 2), u64((marks + 2) // 2)
    low_bits, child_low_bits = (ONE << half) - ONE, (ONE << child_half) - ONE
    index, index_bytes, values, value_bytes = ahead
    for run in range(0, len(queue), 4):
        offset = u64(16 * run)
        prefetch(index + min(offset, index_bytes))
        prefetch(values + min(offset, value_bytes))
        for at in range(u64(run), u64(run + 4)):
            pattern = queue[np.minimum(at, u64(len(queue) - 1))] & u64(0xFFFFFFFF)
            after = u64(low[pattern & low_bits] ^ high[pattern >> half])
            ranks[at] = high_rank[after >> child_half] + low_rank[after & child_low_bits]


@kernel
def read_children(ranks: Array, index: Array, values: Array, not_kept: int) -> None:
    """Replace each rank by the value there. Short loops let many reads wait on memory at once."""
    for at in range(len(ranks)):
        place, is_kept = place_of(index, u64(ranks[at]))
        ranks[at] = place << ONE | u64(is_kept)
    for at in range(len(ranks)):
        place = u64(ranks[at])
        ranks[at] = not_kept ^ (not_kept ^ values[place >> ONE]) & -np.int64(place & ONE)


@kernel
def take_best(queue: Array, found: Array, quiet: int, fastest: int, values: Array) -> int:
    """Keep each board's smallest child. A board leaves the queue once it has the `fastest` win."""
    for at in range(quiet, len(queue)):
        values[queue[u64(at)] >> u64(32)] = found[u64(at)]
    left = 0
    for at in range(quiet):
        entry, value = queue[at], np.int64(found[at])
        # A minimum without a branch: which is smaller cannot be predicted.
        excess = np.int64(values[entry >> u64(32)]) - value
        values[entry >> u64(32)] = value + (excess & excess >> 63)
        queue[u64(left)] = entry
        left += value != fastest
    return left


@kernel
def enqueue(
    which: Array, mask: Array, flip: Any, patterns: Array, index: Array, queue: Array, count: int
) -> int:
    """Add the boards in `which` and in `mask` ^ `flip`: place << 32 | pattern each."""
    for w in range(len(which)):
        rest = which[w] & (mask[w] ^ flip)
        if rest:
            before = index[2 * w] >> u64(32)
            while rest:
                place = before + popcount(which[w] & (rest ^ rest - ONE) >> ONE)
                queue[u64(count)] = place << u64(32) | patterns[u64(64 * w) + trailing_zeros(rest)]
                rest &= rest - ONE
                count += 1
    return count


@kernel
def search(
    block: int,
    full: int,
    permutations: Array,
    patterns: Array,
    work: Array,
    index: Array,
    below: Any,
    not_kept: int,
    values: Array,
    scratch: Any,
) -> None:
    """The values of a block's kept boards. Every child is kept, or has the value `not_kept`."""
    starts, indexes, child_values = below[1:4]
    queue, low, high, flips, children, found = scratch
    marks = popcount(block)
    half = (marks + 1) // 2
    # The smallest child there can be: lost in two if lines win, and in one if they lose.
    fastest = 2 if not_kept == 2 else 1
    values[:] = DRAWN if block == full else 255
    quiet = enqueue(work[KEPT], work[FORCED], ALL, patterns, index, queue, 0)

    empty = full & ~block
    while empty:
        cell = trailing_zeros(empty)
        empty &= empty - 1
        # The boards that must block here queue up behind the quiet ones, which try every cell.
        total = enqueue(work[KEPT], work[THREATS + cell], u64(0), patterns, index, queue, quiet)
        if not total:
            continue
        number, child, turn = children[cell, 0], children[cell, 1], children[cell, 2]
        child_index, child_start = indexes[number], child_values[starts[number] :]

        # In the child, the last mover holds every cell but those of the parent's pattern.
        rest = block
        for bit in range(marks):
            flips[bit] = 1 << popcount(child & (1 << permutations[turn, trailing_zeros(rest)]) - 1)
            rest &= rest - 1
        fill_table(low, flips[:half], (2 << marks) - 1)
        fill_table(high, flips[half:marks], 0)

        ahead = (
            child_index.ctypes.data,
            u64(8 * len(child_index)),
            child_start.ctypes.data,
            u64(starts[number + 1] - starts[number]),
        )
        rank_children(queue[:total], low, high, marks, below, ahead, found)
        read_children(found[:total], child_index, child_start, not_kept)
        quiet = take_best(queue[:total], found, quiet, fastest, values)
    if block != full:
        for at in range(len(values)):
            values[at] = one_ply_earlier(values[at])


@kernel
def one_ply_earlier(value: int) -> Any:
    return WON - np.int64(value) + (value > DRAWN) - (value < DRAWN)


@allocating_kernel
def tally_fixed(
    block: int,
    permutation: Array,
    ranks: Any,
    work: Array,
    index: Array,
    values: Array,
    ended_code: int,
    weight: int,
    tally: Array,
) -> None:
    """Count, by value, the boards of a block that a symmetry of the block leaves as they are."""
    high_rank, low_rank = ranks
    marks = popcount(block)
    half = (marks + 1) // 2
    cycles, count, rest = np.zeros(marks + 1, np.int64), 0, block
    while rest:
        cell = trailing_zeros(rest)
        while rest >> cell & 1:
            rest ^= 1 << cell
            cycles[count] |= 1 << popcount(block & (1 << cell) - 1)
            cell = permutation[cell]
        count += 1
    pattern = 0
    for step in range(1, (1 << count) + 1):
        if popcount(pattern) == half:
            rank = u64(high_rank[pattern >> half]) + u64(low_rank[pattern & (1 << half) - 1])
            w, bit = rank >> u64(6), ONE << (rank & u64(63))
            if work[KEPT, w] & bit:
                tally[values[place_of(index, rank)[0]]] += weight
            elif work[ENDED, w] & bit:
                tally[ended_code] += weight
            elif work[WINS, w] & bit:
                tally[WON - 1] += weight
            elif work[FORKED, w] & bit:
                tally[2] += weight
        pattern ^= cycles[trailing_zeros(step)]


@allocating_kernel
def solve_blocks(
    blocks: Array, rules: Any, layer: Any, below: Any, solving: bool
) -> tuple[Array, Array, Array, Array]:
    """Index some blocks of a ply and, if `solving`, find their values from the ply `below`.

    Returns the index, each block's number of values, the values, and two tallies by value: the
    boards, and the boards fixed by some symmetry other than the identity, once for each.
    """
    full, lines, lines_win, images, permutations = rules
    patterns, planes, high_rank, low_rank = layer
    size, words = len(patterns), planes.shape[1]
    ended_code, not_kept = (0, 2) if lines_win else (WON, WON)
    index = np.empty((len(blocks), 2 * words), np.uint64)
    counts = np.zeros(len(blocks), np.int64)
    values = np.empty(len(blocks) * size, np.uint8)
    tallies = np.zeros((2, WON + 1), np.int64)
    # Neighbouring values are often equal, so spreading them over four counters avoids stalls.
    spread = np.zeros((WON + 1, 4), np.int64)
    work = np.empty((THREATS + popcount(full), words), np.uint64)
    scratch = (
        np.empty(size + 1, np.uint64),
        np.empty(len(low_rank), np.uint32),
        np.empty(len(low_rank), np.uint32),
        np.empty(32, np.uint32),
        np.empty((32, 3), np.int64),
        np.empty(size + 4, np.uint32),
    )
    used = 0
    for number, block in enumerate(blocks):
        classify(block, full, lines, lines_win, planes, size, work)
        counts[number] = index_block(work[KEPT], index[number])
        own = values[used : used + counts[number]]
        used += counts[number]
        if not solving:
            continue
        if len(own):
            find_children(block, full, images, below, scratch[4])
            search(
                block, full, permutations, patterns, work, index[number], below,
                not_kept, own, scratch,
            )  # fmt: skip

        stabiliser = 0
        for g in range(len(images)):
            stabiliser += image(images, g, block) == block
        weight = len(images) // stabiliser
        for at in range(u64(len(own))):
            spread[own[at], at & u64(3)] += weight
        for row, code in ((ENDED, ended_code), (WINS, WON - 1), (FORKED, 2)):
            boards, marked = u64(0), work[row]
            for w in range(words):
                boards += popcount(marked[w])
            tallies[0, code] += weight * np.int64(boards)
        for g in range(1, len(images) if stabiliser > 1 else 0):
            if image(images, g, block) == block:
                tally_fixed(
                    block, permutations[g], (high_rank, low_rank), work, index[number], own,
                    ended_code, weight, tallies[1],
                )  # fmt: skip
    for code in range(WON + 1):
        for part in range(4):
            tallies[0, code] += spread[code, part]
    return index, counts, values[:used], tallies
