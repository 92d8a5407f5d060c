"""What this process may use of the machine. A container's limits count."""

import os
from math import ceil

_MEMORY_IF_UNKNOWN = 4_000_000_000


def cores() -> int:
    """How many threads can run at once, within the CPU quota and the affinity mask."""
    import proclimits

    allowed = ceil(proclimits.get_cpu_limit() or proclimits.get_machine_cpu_count() or 1)
    if hasattr(os, "sched_getaffinity"):
        return min(allowed, len(os.sched_getaffinity(0)))
    return allowed


def memory_bytes() -> int:
    """The container's memory limit or, with none, the machine's memory."""
    import proclimits

    if budget := proclimits.get_memory_budget():
        return budget.limit
    return proclimits.get_machine_memory_bytes() or _MEMORY_IF_UNKNOWN
