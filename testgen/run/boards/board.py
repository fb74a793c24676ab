"""Flashes each image to a board, and listens to it."""

import subprocess
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from testgen.errors import InputError, ToolError
from testgen.run import children, tools
from testgen.run.boards import Connection, Route
from testgen.run.images import CrossPlatform
from testgen.run.link import Link
from testgen.run.platform import Image, gdb_command
from testgen.run.settings import Settings
from testgen.suite import Suite
from testgen.targets import TARGETS
from testgen.targets.cortex_m import CPUS, CortexM, cpu_of
from testgen.targets.load import load_target
from testgen.tomlfile import suggestion
from testgen.words import counted

if TYPE_CHECKING:
    from testgen.run.boards.serial_port import SerialPort

_CPUID, _MVFR0 = 0xE000ED00, 0xE000EF40
_FLASH_COMMAND_SECONDS = 300


class Board(CrossPlatform):
    def __init__(
        self,
        suite: Suite,
        settings: Settings,
        board: str | Path,
        connection: Connection,
        cpu: str | None,
        fpu: str | None,
        say: Callable[[str], None],
    ) -> None:
        described = str(board).lower() in TARGETS or Path(board).suffix or Path(board).is_file()
        if described:
            target = load_target(board)
        else:
            from testgen.run.boards.pyocd import pyocd_target

            target = pyocd_target(str(board))
        if not isinstance(target.architecture, CortexM) and (
            cpu or fpu or connection.gdb or connection.probe
        ):
            raise InputError(
                f"--probe, --gdb, --cpu and --fpu are for Cortex-M. Give {target.name} a "
                "flash_command and add --port, or see `testgen report --help`."
            )
        if settings.vector_length is not None:
            raise InputError("--vector-length is for QEMU, and a chip has its own. Drop it.")
        if cpu is not None and cpu not in CPUS:
            raise InputError(f"'{cpu}' is not a CPU. {suggestion(cpu, CPUS)}")
        target = replace(
            target,
            cpu=cpu or target.cpu,
            fpu=fpu or ("none" if cpu not in (None, target.cpu) else target.fpu),
            console=settings.console or ("uart" if connection.port else target.console),
            qemu=None,
        )
        super().__init__(suite, settings, target, f"{target.name}-board")
        self.knows_cpu = bool(described or cpu)
        self._connection = connection
        self._say = say
        self._route: Route | None = None
        self._port: SerialPort | None = None

    def connect(self, stack: ExitStack) -> None:
        """Before building, so that a missing board is reported at once. It flashes nothing."""
        connection, target = self._connection, self.target
        if (target.console == "uart") != bool(connection.port):
            raise InputError("Results by UART need --port, and results by semihosting need none.")
        if connection.port:
            from testgen.run.boards.serial_port import SerialPort

            assert target.uart is not None
            port = SerialPort(connection.port, connection.baud or target.uart.baud)
            self._port = stack.enter_context(closing(port))
        if connection.gdb:
            from testgen.run.boards.gdb import GdbRoute

            route: Route = GdbRoute(connection.gdb, connection.gdb_init, target)
        elif target.flash_command and not connection.probe:
            if not connection.port:
                raise InputError("A flash_command gives no results by itself. Add --port.")
            if connection.unlock:
                self._say("Warning: --unlock has no effect with a flash_command. Add --probe.")
            return
        elif target.pyocd:
            from testgen.run.boards.pyocd import PyocdRoute

            route = PyocdRoute(connection, target)
        elif not isinstance(target.architecture, CortexM):
            raise InputError(f"{target.name} has no `flash_command`. Add one to its target file.")
        else:
            raise InputError(
                f"{target.name} names no `pyocd` target or `flash_command`. Use --gdb."
            )
        self._route = stack.enter_context(closing(route))
        self._identify(route)

    def launch(self, image: Image) -> Link:
        if image.pipe is not None and self._route is None:
            raise InputError("Cases reach a board through a probe. Add --probe or --gdb.")
        self._write(image)
        if self._route is not None:
            self._route.start(semihosting=self._port is None or image.pipe is not None)
        return _BoardLink(self._route, self._port)

    def debug(self, image: Image, say: Callable[[str], None]) -> None:
        self._write(image)
        server = self._connection.gdb
        attach = gdb_command(
            tools.gdb(self.target.architecture),
            image,
            f"target extended-remote {server or ':3333'}",
            "continue",
        )
        if server is None:
            attach = f"pyocd gdbserver --target {self.target.pyocd} &\n  {attach}"
        say(f"The board is halted at reset. This stops before the kernel:\n  {attach}")

    def _identify(self, route: Route) -> None:
        found = cpu_of(route.read_word(_CPUID))
        if self.knows_cpu and found != self.target.cpu:
            raise ToolError(
                f"{self.target.name} has a {self.target.cpu}, and the chip on {route.description} "
                f"is {f'a {found}' if found else 'something else'}. Nothing was written. "
                "Check --board."
            )
        ram_end = self.target.ram_start + self.target.ram_size
        if not _is_ram(route, ram_end - 4):
            raise ToolError(
                f"{self.target.name} has RAM up to {ram_end:#x}, and the chip on "
                f"{route.description} has not. Nothing was flashed. Check --board."
            )
        if not self.knows_cpu and found is not None:
            self.target = replace(self.target, cpu=found, fpu=_fpu_of(found, route))

    def _write(self, image: Image) -> None:
        target, size = self.target, self.convert(image, ".bin").stat().st_size
        through = self._route.description if self._route else target.flash_command[0]
        holding = f"{counted(len(image.cases), 'case')}" if image.pipe is None else "the runner"
        self._say(
            f"Writing {size:,} bytes ({holding}) at {target.flash_start:#010x} "
            f"of {target.name} ({target.cpu}) through {through}"
        )
        if self._route is not None:
            self._route.write(image.path)
            return
        command = self.filled(target.flash_command, image)
        try:
            status, output = children.run(command, timeout=_FLASH_COMMAND_SECONDS, may_prompt=True)
        except (OSError, subprocess.TimeoutExpired) as error:
            raise ToolError(f"The flash_command failed: {error}") from None
        if status != 0:
            last_words = output.strip()[-400:]
            raise ToolError(f"The flash_command exited with status {status}: {last_words}")


def _is_ram(route: Route, address: int) -> bool:
    """Some servers answer a failed read with zeros, so the word must take another value."""
    try:
        before = route.read_word(address)
        route.write_word(address, other := before ^ 0xFFFFFFFF)
        holds_it = route.read_word(address) == other
        route.write_word(address, before)
    except ToolError:
        return False
    return holds_it


def _fpu_of(cpu: str, route: Route) -> str:
    features = route.read_word(_MVFR0) if cpu not in list(CPUS)[:4] else 0
    if not features & 0xF0:
        return "none"
    return "fpv5-sp-d16" if cpu == "cortex-m7" and not features & 0xF00 else "auto"


class _BoardLink(Link):
    def __init__(self, route: Route | None, port: "SerialPort | None") -> None:
        super().__init__()
        self._route = route
        self._port = port

    def receive(self, seconds: float) -> bytes | None:
        if self._port is None:
            assert self._route is not None
            return self._route.poll(seconds, self.waiting)
        # In a silence, the probe tells a pulled cable or a stopped core from a slow kernel.
        if (data := self._port.read()) or self._route is None:
            return data
        return self._route.poll(0.01, self.waiting)

    def close(self) -> None:
        """The route and the port serve the next image too."""
