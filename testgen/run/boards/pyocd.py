"""A debug probe, through pyOCD."""

import logging
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from testgen.errors import InputError, TestgenError, ToolError
from testgen.extras import install_advice
from testgen.run.boards import Connection, Route, not_as_written
from testgen.run.boards.semihosting import answer
from testgen.targets import TARGETS, Target
from testgen.targets.unlisted import Ram, setup_of, usable_ram
from testgen.tomlfile import suggestion

try:
    from pyocd.core.helpers import ConnectHelper
    from pyocd.core.memory_map import MemoryType
    from pyocd.core.session import Session
    from pyocd.flash.file_programmer import FileProgrammer
    from pyocd.target import TARGET, normalise_target_type_name
    from pyocd.target.pack.pack_target import ManagedPacks
except ImportError:
    raise ToolError(f"pyOCD is not installed. {install_advice('boards')}") from None

# Its errors are reported here as one message.
logging.getLogger("pyocd").addHandler(logging.NullHandler())

_ANSWER_SECONDS = 20
_LOAD_SECONDS = 300
_SEMIHOSTING_TRAP = 0xBEAB

T = TypeVar("T")


def pyocd_target(name: str) -> Target:
    """With pyOCD's memory map, and the CPU whose code runs on every Cortex-M."""
    key = normalise_target_type_name(name)
    if key not in TARGET:
        with suppress(Exception):  # A damaged pack must not hide the message below.
            ManagedPacks.populate_target(key)
    if key not in TARGET:
        hint = suggestion(name, [*TARGETS, *TARGET])
        raise InputError(
            f"'{name}' is not a board, a target file or a pyOCD target. "
            + (hint if hint.startswith("Did") else "See `testgen list` and `pyocd list --targets`.")
        )
    try:
        memory = TARGET[key](Session(None)).memory_map
    except Exception:  # Some targets need a probe even to be constructed.
        memory = getattr(TARGET[key], "MEMORY_MAP", None)
    regions = list(memory or [])
    flashes = [region for region in regions if region.type is MemoryType.FLASH]
    rams = [region for region in regions if region.type is MemoryType.RAM]
    if not flashes or not rams:
        raise InputError(
            f"pyOCD gives no flash and RAM for {name}. Write a target file with pyocd = '{name}'."
        )
    flash = next((region for region in flashes if region.is_boot_memory), flashes[0])
    flash_end = flash.end + 1
    for region in sorted(flashes, key=lambda region: region.start):
        if region.start == flash_end and region.is_default:  # Listed by sector size.
            flash_end = region.end + 1
    ram = usable_ram(key, [Ram(each.start, each.length, each.is_default) for each in rams])
    memory = flash.start, flash_end - flash.start, ram.start, ram.size
    return Target(key, "cortex-m0", *memory, setup=setup_of(key), pyocd=key)


class PyocdRoute(Route):
    """pyOCD has no timeouts of its own, so it runs on a thread that can be left behind."""

    def __init__(self, connection: Connection, target: Target) -> None:
        self._target = target
        self._session: Any = None
        self._work: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._stuck = False
        threading.Thread(target=self._serve, daemon=True).start()
        try:
            self._do(f"connect to a {target.pyocd}", lambda: self._connect(connection))
        except BaseException:
            self.close()
            raise

    def read_word(self, address: int) -> int:
        return int(self._do("read from the board", lambda: self._session.target.read32(address)))

    def write_word(self, address: int, value: int) -> None:
        self._do("write to the board", lambda: self._session.target.write32(address, value))

    def write(self, elf: Path) -> None:
        self._do(f"flash the {self._target.pyocd}", lambda: self._write(elf), _LOAD_SECONDS)

    def start(self, semihosting: bool) -> None:
        self._do("start the board", self._session.target.resume)

    def poll(self, seconds: float, waiting: bytearray) -> bytes | None:
        text = self._do("hear from the board", lambda: self._serve_semihosting(waiting))
        if text == b"":
            time.sleep(min(seconds, 0.002))
        return text

    def close(self) -> None:
        if self._session is not None and not self._stuck:
            with suppress(ToolError):
                self._do("disconnect", self._session.close, 5)
        self._work.put(None)

    def _connect(self, connection: Connection) -> None:
        probes = ConnectHelper.get_all_connected_probes(blocking=False, unique_id=connection.probe)
        names = [f"{probe.description} ({probe.unique_id})" for probe in probes]
        if not probes:
            which = f" matching '{connection.probe}'" if connection.probe else ""
            raise ToolError(
                f"No debug probe{which} was found. Check the USB cable and its permissions "
                "(`pyocd list`), or use --gdb or --build-only. A J-Link, as on Nordic's boards, "
                "is found only if SEGGER's software is installed."
            )
        if len(probes) > 1:
            raise InputError(f"Several probes: {', '.join(names)}. Choose one with --probe ID.")
        self.description = f"the probe {names[0]}"
        options = {
            "target_override": self._target.pyocd,
            "auto_unlock": connection.unlock,  # Unlocking erases the whole chip.
            "chip_erase": "sector",
            "resume_on_disconnect": False,
            "no_config": True,
        }
        self._session = Session(probes[0], options=options)
        try:
            self._session.open()
        finally:  # A locked chip hides its cores, so that opening fails.
            is_locked = False
            with suppress(Exception):
                is_locked = self._session.target.is_locked()
            if is_locked:
                raise ToolError("The chip is locked. --unlock unlocks it, and erases all of it.")

    def _write(self, elf: Path) -> None:
        chip = self._session.target
        chip.reset_and_halt()
        programmer = FileProgrammer(self._session, progress=lambda _: None, chip_erase="sector")
        binary, start = elf.with_suffix(".bin"), self._target.flash_start
        programmer.program(str(binary), file_format="bin", base_address=start)
        chip.reset_and_halt()
        image = binary.read_bytes()
        # Some chips have pyOCD patch a checksum or security bits into the first kilobyte.
        if bytes(chip.read_memory_block8(start + 0x410, len(image) - 0x410)) != image[0x410:]:
            raise not_as_written(self._target.name)
        chip.write_core_register("sp", chip.read32(start))
        chip.write_core_register("pc", chip.read32(start + 4) & ~1)

    def _serve_semihosting(self, waiting: bytearray) -> bytes | None:
        chip = self._session.target
        state = chip.get_state().name
        if state != "HALTED":
            return None if state == "LOCKUP" else b""
        pc, operation, argument = chip.read_core_registers_raw(["pc", "r0", "r1"])
        if chip.read16(pc) != _SEMIHOSTING_TRAP:
            return None
        text, result = answer(_Memory(chip), operation, argument, waiting)
        if result is not None:
            chip.write_core_registers_raw(["r0", "pc"], [result, pc + 2])
            chip.resume()
        return text

    def _serve(self) -> None:
        for job in iter(self._work.get, None):
            job()

    def _do(self, what: str, action: Callable[[], T], seconds: float = _ANSWER_SECONDS) -> T:
        outcome: Future[T] = Future()

        def job() -> None:
            try:
                outcome.set_result(action())
            except Exception as error:
                outcome.set_exception(error)

        self._work.put(job)
        try:
            return outcome.result(seconds)
        except TestgenError:
            raise
        except Exception as error:  # Drivers raise all kinds when a cable is pulled.
            self._stuck = not outcome.done()
            reason = f"no answer in {seconds} s" if self._stuck else str(error) or repr(error)
            raise ToolError(
                f"pyOCD could not {what}: {reason}. Check the cable and the board's name."
            ) from None


class _Memory(NamedTuple):
    chip: Any

    def read_bytes(self, address: int, length: int) -> bytes:
        return bytes(self.chip.read_memory_block8(address, length))

    def write_bytes(self, address: int, data: bytes) -> None:
        self.chip.write_memory_block8(address, data)
