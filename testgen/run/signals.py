"""Lets the program write its reports before SIGTERM or SIGHUP ends it."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class Terminated(BaseException):
    """Unlike after Ctrl-C, no further work may start."""


@contextmanager
def ending_in_good_order() -> Iterator[None]:
    """Raises Terminated for the signal, and dies of it once the block is left."""
    received: list[int] = []
    program = os.getpid()

    def unwind(number: int, _: object) -> None:
        if os.getpid() != program:  # A forked worker has nothing to write.
            _die_of(number)
        # `timeout` and a closing terminal each send their signal twice.
        if not received:
            received.append(number)
            raise Terminated(f"Ended by {signal.Signals(number).name}.")

    for number in [signal.SIGTERM] if sys.platform == "win32" else [signal.SIGTERM, signal.SIGHUP]:
        if signal.getsignal(number) == signal.SIG_DFL:  # nohup ignores SIGHUP.
            signal.signal(number, unwind)
    try:
        yield
    finally:
        if received:
            _die_of(received[0])


def _die_of(number: int) -> None:
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
