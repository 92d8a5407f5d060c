"""Lookups over HTTP from 32 connections, the server on one core. About 3 minutes; Linux only."""

import asyncio
import os
import re
import subprocess
import time
from collections import Counter
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path

from measure import TTT, check, report, scratch, timed
from rows import played_positions

from catalog import Catalog

CONNECTIONS = 32


async def load(port: int, positions: list[str], seconds: float) -> tuple[Counter[bytes], float]:
    """The statuses of the answers, and the longest wait for one."""
    statuses, longest = Counter[bytes](), 0.0
    boards, end = cycle(positions), time.monotonic() + seconds

    async def client() -> None:
        nonlocal longest
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while (start := time.monotonic()) < end:
            path = f"/api/lookup?variant=4x4&board={next(boards)}"
            writer.write(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
            statuses[head.split()[1]] += 1
            longest = max(longest, time.monotonic() - start)
        writer.close()

    await asyncio.gather(*(client() for _ in range(CONNECTIONS)))
    return statuses, longest


def resident_megabytes(process: subprocess.Popen[str]) -> float:
    return (
        int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
        * os.sysconf("SC_PAGE_SIZE")
        / 1e6
    )


def main() -> None:
    server_core, *other_cores = sorted(os.sched_getaffinity(0))
    with scratch() as folder, ExitStack() as running:
        db = ("--db", str(folder / "served.db"))
        timed(TTT, "build", "4x4", *db)
        with Catalog(db[1]) as catalog:
            positions = played_positions(catalog, "4x4", 500)

        def start(*arguments: str) -> subprocess.Popen[str]:
            process = running.enter_context(
                subprocess.Popen([TTT, *arguments, *db], stderr=subprocess.PIPE, text=True)
            )
            running.callback(process.terminate)
            return process

        os.sched_setaffinity(0, [server_core])
        server = start("serve", "--port", "0")
        os.sched_setaffinity(0, other_cores or [server_core])
        port = int(re.findall(r":(\d+)/", server.stderr.readline() if server.stderr else "")[0])
        asyncio.run(load(port, positions, 5))
        for name in ("alone", "during a build"):
            before = resident_megabytes(server)
            build = None if name == "alone" else start("build", "coin-owner,4x4")
            statuses, longest = asyncio.run(load(port, positions, 60))
            report(f"lookups on 4x4, {name}", statuses.total() / 60, "/s", least=500)
            report("the longest wait", longest, "s")
            report("growth in memory", resident_megabytes(server) - before, "MB", most=10)
            check("every answer is 200", set(statuses), {b"200"})
            if build:
                check("the build ran throughout", build.poll(), None)


if __name__ == "__main__":
    main()
