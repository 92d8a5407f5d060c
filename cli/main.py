"""The entry point. It loads nothing heavy until Ctrl-C can be answered."""

import gc
import io
import os
import signal
import sys

INTERRUPTED = 130


def main() -> None:
    # The imports make many objects and no garbage, so collecting during them only costs time.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", write_through=False)
    # Being told to stop gets the same cleaning up as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        from .app import run

        code = run(sys.argv[1:])
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr, flush=True)
        # A normal exit would wait for threads that are still inside a kernel.
        os._exit(INTERRUPTED)
    gc.freeze()
    sys.exit(code)
