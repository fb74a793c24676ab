"""Any GDB server, driven through gdb's machine interface."""

import codecs
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from testgen.errors import InputError, ToolError
from testgen.run import tools
from testgen.run.boards import Route, not_as_written
from testgen.run.boards.semihosting import answer
from testgen.run.link import ProcessLink
from testgen.targets import Target

_ANSWER_SECONDS = 15
_LOAD_SECONDS = 300
_TRAP = "testgen_semihosting_trap"
_TRAP_BYTES = 4  # A NOP and a BKPT.
_HARD_FAULT_VECTOR = 12


class GdbRoute(Route):
    def __init__(self, address: str, commands: Sequence[str], target: Target) -> None:
        if not re.fullmatch(r"[\w.\[\]:-]*:\d+|/[\w./-]+", address):
            raise InputError(f"--gdb takes HOST:PORT or a serial device, not '{address}'.")
        self.description = f"the GDB server at {address}"
        self._target = target
        self._running = False
        self._stop: str | None = None
        gdb = [tools.gdb(target.architecture).require(), "--nx", "--quiet", "--interpreter=mi2"]
        self._gdb = ProcessLink(gdb, writable=True)
        try:
            self._connect(address, commands)
        except BaseException:
            self._gdb.close()
            raise

    def _connect(self, address: str, commands: Sequence[str]) -> None:
        for setting in (
            *("architecture arm", "confirm off", "mi-async on", "remotetimeout 10"),
            *("tcp connect-timeout 3", "mem inaccessible-by-default off"),
        ):
            self._console(f"set {setting}")
        try:
            self._console(f"target extended-remote {address}")
        except ToolError as error:
            raise ToolError(f"{error} Start the server, and check its address.") from None
        # Servers share no command for a reset, and each lists its own.
        listing = ""
        with suppress(ToolError):
            listing = self._console("monitor help")
        self._reset = ["monitor reset", "monitor halt"]
        if "system_reset" in listing:  # QEMU
            self._reset = ["monitor system_reset"]
        elif scan := re.search(r"swdp?_scan", listing):  # Black Magic
            self._console(f"monitor {scan[0]}")
            self._console("attach 1")
            # Its reset forgets the targets that it has found.
            self._reset = ["monitor reset", f"monitor {scan[0]}", "attach 1"]
        elif re.search(r"reset.*\bhalt\b", listing):  # OpenOCD and pyOCD
            self._reset = ["monitor reset halt"]
        for command in commands:
            self._console(command)

    def read_word(self, address: int) -> int:
        return int.from_bytes(self.read_bytes(address, 4), "little")

    def write_word(self, address: int, value: int) -> None:
        self.write_bytes(address, value.to_bytes(4, "little"))

    def write(self, elf: Path) -> None:
        self._halt()
        self._console("delete")
        self._ask(f"-file-exec-and-symbols {_quoted(str(elf))}")
        self._reset_and_halt()
        try:
            self._console("load", _LOAD_SECONDS)
            verdicts = self._console("compare-sections", _LOAD_SECONDS)
        except ToolError as error:
            raise ToolError(f"{error} Check the board's name and its cable.") from None
        if "MIS-MATCHED" in verdicts or "matched" not in verdicts:
            raise not_as_written(self._target.name)
        self._reset_and_halt()
        # A reset may have stopped in a boot ROM, or have read the old image's vectors.
        stack, entry = (self.read_word(self._target.flash_start + offset) for offset in (0, 4))
        self._console(f"set $sp = {stack}")
        self._console(f"set $pc = {entry & ~1}")

    def start(self, semihosting: bool) -> None:
        # Servers differ in whether they serve semihosting, and where they print it. A breakpoint
        # just before the image's one trap works with all of them.
        self._trap = None
        if semihosting:
            self._trap = self._number(f"&{_TRAP}") & ~1
            self._console(f"hbreak *{self._trap:#x}")
        self._resume()

    def poll(self, seconds: float, waiting: bytearray) -> bytes | None:
        deadline = time.monotonic() + seconds
        with suppress(TimeoutError):
            while self._running and self._stop is None:
                self._next_line(deadline)
        if self._running and self._stop is None:
            return b""
        self._running = False
        pc = self._number("$pc")
        if pc == self.read_word(self._target.flash_start + _HARD_FAULT_VECTOR) & ~1:
            self._resume()  # The server caught the fault, which the image's handler will report.
            return b""
        if pc != self._trap:
            return None
        text, result = answer(self, self._number("$r0"), self._number("$r1"), waiting)
        if result is not None:
            self._console(f"set $r0 = {result}")
            self._console(f"set $pc = $pc + {_TRAP_BYTES}")
            self._resume()
        return text

    def read_bytes(self, address: int, length: int) -> bytes:
        reply = self._ask(f"-data-read-memory-bytes {address} {length}")
        return bytes.fromhex(reply.rpartition('contents="')[2].partition('"')[0])

    def write_bytes(self, address: int, data: bytes) -> None:
        self._ask(f"-data-write-memory-bytes {address} {data.hex()}", _LOAD_SECONDS)

    def close(self) -> None:
        with suppress(ToolError):
            self._halt()
            self._console("delete")
            self._ask("-target-disconnect")
        self._gdb.close()

    def _reset_and_halt(self) -> None:
        for command in self._reset:
            self._console(command)
        self._console("flushregs")

    def _resume(self) -> None:
        self._stop, self._running = None, True
        self._ask("-exec-continue")

    def _halt(self) -> None:
        if self._running and self._stop is None:
            self._running = False
            self._ask("-exec-interrupt")
            deadline = time.monotonic() + _ANSWER_SECONDS
            try:
                while self._stop is None:
                    self._next_line(deadline)
            except TimeoutError:
                raise self._lost("the core does not halt") from None
        self._running = False

    def _number(self, expression: str) -> int:
        reply = self._ask(f"-data-evaluate-expression {_quoted(f'(unsigned long) {expression}')}")
        return int(reply.rpartition('value="')[2].partition('"')[0])

    def _console(self, command: str, seconds: float = _ANSWER_SECONDS) -> str:
        return self._ask(f"-interpreter-exec console {_quoted(command)}", seconds)

    def _ask(self, command: str, seconds: float = _ANSWER_SECONDS) -> str:
        """Everything that gdb prints, up to and including the command's result."""
        self._gdb.send(command + "\n")
        deadline, lines = time.monotonic() + seconds, [""]
        try:
            while not lines[-1].startswith("^"):
                lines.append(self._next_line(deadline))
        except TimeoutError:
            raise self._lost(f"no answer in {seconds} s") from None
        if error := re.match(r'\^error,msg="(.*?)"(,code=.*)?$', lines[-1]):
            reason = " ".join(codecs.decode(error[1], "unicode_escape").split()).rstrip(".")
            raise ToolError(f"gdb, with {self.description}: {reason}.")
        return "\n".join(lines)

    def _next_line(self, deadline: float) -> str:
        line = self._gdb.read_line(deadline)
        if line is None or re.search("Remote (connection closed|communication error)", line):
            self._running = False
            raise self._lost("the connection closed")
        if line.startswith("*stopped"):
            self._stop = line
        return line

    def _lost(self, why: str) -> ToolError:
        return ToolError(f"Lost {self.description}: {why}. Check the cable and the server.")


def _quoted(text: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", text).replace("\n", "\\n") + '"'
