"""The `testgen` program."""

import gc
import os


def run() -> None:
    # A short command makes almost no cycles, and collecting takes a tenth of its time.
    gc.set_threshold(500_000)
    # BLAS's threads spin while they wait, and few products here are large enough to share.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from testgen.cli import main
    from testgen.run.signals import ending_in_good_order

    try:
        with ending_in_good_order():
            main(prog_name="testgen")
    finally:
        gc.freeze()  # Spares the collection at exit.


if __name__ == "__main__":
    run()
