"""Flashing a board: the routes by which an image gets there, and its output comes back."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from testgen.errors import InputError, ToolError
from testgen.model.parameters import COUNT, Parameter


@dataclass(frozen=True)
class Connection:
    """Each field is the option of `testgen flash` with that name."""

    probe: str | None = None
    gdb: str | None = None
    gdb_init: Sequence[str] = ()
    port: str | None = None
    baud: int | None = None
    unlock: bool = False

    def __post_init__(self) -> None:
        for name in ("probe", "gdb", "port"):
            if getattr(self, name) == "":
                raise InputError(f"--{name} is empty. Give it a value, or drop it.")
        Parameter("baud", COUNT, "").parse(self.baud)
        if self.gdb and (self.probe or self.unlock):
            raise InputError("--probe and --unlock are for pyOCD. Drop them, or drop --gdb.")
        if self.gdb_init and not self.gdb:
            raise InputError("--gdb-init is for --gdb. Give that too, or drop it.")
        if self.baud and not self.port:
            raise InputError("--baud is for --port. Give that too, or drop it.")


class Route(ABC):
    """Every method raises ToolError, within a timeout, if the board does not answer."""

    description: str
    """Which probe or server this is."""

    @abstractmethod
    def read_word(self, address: int) -> int: ...

    @abstractmethod
    def write_word(self, address: int, value: int) -> None: ...

    @abstractmethod
    def write(self, elf: Path) -> None:
        """Erases only the sectors that it needs, verifies, and halts at the image's start."""

    @abstractmethod
    def start(self, semihosting: bool) -> None: ...

    @abstractmethod
    def poll(self, seconds: float, waiting: bytearray) -> bytes | None:
        """Semihosting output, or None once the core has stopped for good. It reads `waiting`."""

    @abstractmethod
    def close(self) -> None: ...


def not_as_written(board: str) -> ToolError:
    return ToolError(f"The flash does not read back as written. Check that this is a {board}.")
