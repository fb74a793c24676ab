"""The line to a running image: a process, a probe or a serial port."""

import os
import select
import signal
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from testgen.errors import ToolError
from testgen.run import children

_LONGEST_LINE = 4096
_SECONDS_TO_EXIT = 2


class Link(ABC):
    def __init__(self) -> None:
        self._lines: list[bytes] = []
        self._rest = b""
        self.waiting = bytearray()
        """For an image that takes its cases as a stream. `receive` passes it on."""

    def read_line(self, deadline: float) -> str | None:
        """None at the end of the output. Raises TimeoutError at the time.monotonic() deadline."""
        while not self._lines:
            if (seconds := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            chunk = self.receive(min(seconds, 1))
            if chunk is None and not self._rest:
                return None
            *lines, rest = (self._rest + (b"\n" if chunk is None else chunk)).split(b"\n")
            self._lines, self._rest = lines[::-1], rest[-_LONGEST_LINE:]
        return self._lines.pop().decode(errors="replace").rstrip("\r")

    @abstractmethod
    def receive(self, seconds: float) -> bytes | None:
        """What arrives in this time, or None at the end. Raises ToolError if the link breaks."""

    @abstractmethod
    def close(self) -> None: ...

    def exit_status(self) -> int | None:
        """After the end of the output, if the image has one. A signal's number is negative."""
        return None


class ProcessLink(Link):
    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str] = {},
        writable: bool = False,
        pipe: Path | None = None,
    ) -> None:
        super().__init__()
        self._pipes = [] if pipe is None else [_new_pipe(pipe)]
        try:
            self.process = children.start(
                command,
                stdin=subprocess.PIPE if writable else subprocess.DEVNULL,
                bufsize=0,
                env={**os.environ, **environment},
            )
        except OSError as error:
            raise ToolError(f"Could not start {command[0]}: {error.strerror}.") from None

    def receive(self, seconds: float) -> bytes | None:
        assert self.process.stdout is not None
        pipes = self._pipes if self.waiting else []
        readable, writable, _ = select.select([self.process.stdout], pipes, [], seconds)
        for pipe in writable:
            del self.waiting[: os.write(pipe, self.waiting[: 1 << 16])]
        if not readable:
            return b""
        return os.read(self.process.stdout.fileno(), 1 << 16) or None

    def send(self, text: str) -> None:
        assert self.process.stdin is not None
        with suppress(BrokenPipeError):  # The next read finds the end.
            self.process.stdin.write(text.encode())

    def exit_status(self) -> int | None:
        deadline = time.monotonic() + _SECONDS_TO_EXIT
        with suppress(subprocess.TimeoutExpired):
            # Unread output, such as GoogleTest's list of skipped cases, would block the program.
            while self.process.poll() is None and time.monotonic() < deadline:
                if self.receive(0.05) is None:
                    self.process.wait(deadline - time.monotonic())
        return self.process.returncode

    def close(self) -> None:
        children.end(self.process)
        while self._pipes:
            os.close(self._pipes.pop())


def _new_pipe(path: Path) -> int:
    """Opened for reading too, so that neither opening nor writing waits for the process."""
    path.unlink(missing_ok=True)
    os.mkfifo(path, 0o600)
    return os.open(path, os.O_RDWR | os.O_NONBLOCK)


def describe_exit(status: int | None) -> str:
    if status is None:
        return "stopped"
    if status >= 0:
        return f"exited with status {status}"
    return f"died of signal {-status} ({signal.strsignal(-status)})"
