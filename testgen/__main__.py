"""The `testgen` program."""

import atexit
import gc
import os
import sys
from contextlib import suppress


def run() -> None:
    # A short command makes almost no cycles, and collecting takes a tenth of its time.
    gc.set_threshold(500_000)
    # BLAS's threads spin while they wait, and few products here are large enough to share.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Once glibc has freed so large a block, it keeps memory for the next array instead of mapping
    # new pages for each.
    bytes(16 << 20)
    statuses: list[int] = []
    atexit.register(_leave, statuses)  # Before any library's handler, so that it runs after them.
    from testgen.cli import main
    from testgen.run.signals import ending_in_good_order

    try:
        with ending_in_good_order():
            # On Windows, click would match the patterns of --only against file names.
            main(prog_name="testgen", windows_expand_args=False)
    except SystemExit as ending:
        statuses += [ending.code] if isinstance(ending.code, int) else []
        raise


def _leave(statuses: list[int]) -> None:
    """Without taking every module apart, which is a twentieth of a short command."""
    if statuses and sys.stdout and sys.stderr:
        with suppress(OSError, ValueError):  # Python's own exit then reports it.
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(statuses[0])


if __name__ == "__main__":
    run()
