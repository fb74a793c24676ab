"""The `testgen` program."""

import gc


def run() -> None:
    # A short command makes almost no cycles, and collecting takes a tenth of its time.
    gc.set_threshold(500_000)
    from testgen.cli import main

    try:
        main(prog_name="testgen")
    finally:
        gc.freeze()  # Spares the collection at exit.


if __name__ == "__main__":
    run()
