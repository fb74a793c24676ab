"""The chips that suites run on. Each .toml file here is one, and users can bring their own."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from testgen.targets.architecture import Architecture
from testgen.targets.cortex_m import CortexM
from testgen.targets.riscv import RiscV

FOLDER = Path(__file__).parent
TARGETS = tuple(sorted(path.stem for path in FOLDER.glob("*.toml")))

# The runner's own variables, and the guards round each buffer.
_HARNESS_BYTES = 3072

ARCHITECTURES = (CortexM(), RiscV())
COMPILER_NAMES = r"gcc|clang(-\d+)?"


class Condition(NamedTuple):
    """Holds if the masked bits of a word make at least this number."""

    address: int
    mask: int
    at_least: int


class Step(NamedTuple):
    """Sets the masked bits of a register to `value` or, with `wait`, waits until they are."""

    address: int
    value: int
    mask: int
    bits: int
    wait: bool
    when: Condition | None = None


class Uart(NamedTuple):
    data: int
    bits: int
    baud: int
    setup: tuple[Step, ...]
    after_byte: tuple[Step, ...]


@dataclass(frozen=True)
class Target:
    """The fields are a target file's keys, which docs/targets.md describes."""

    name: str
    cpu: str
    flash_start: int
    flash_size: int
    ram_start: int
    ram_size: int
    description: str = ""
    fpu: str = "none"
    stack_size: int | None = None
    workspace_size: int | None = None
    clock_hz: int = 64_000_000
    console: str = "semihosting"
    setup: tuple[Step, ...] = ()
    uart: Uart | None = None
    qemu: str | None = None
    pyocd: str | None = None
    launch: tuple[str, ...] = ()
    flash_command: tuple[str, ...] = ()
    toolchain_file: Path | None = None
    flags: tuple[str, ...] = ()
    link_flags: tuple[str, ...] = ()
    startup: tuple[Path, ...] = ()
    linker_script: Path | None = None
    compiler: str = "gcc"
    abi: str | None = None
    vector_length: int | None = None
    agnostic_lanes: str = "ones"
    clint: int | None = None
    timer_hz: int = 10_000_000

    @property
    def architecture(self) -> Architecture:
        return next(each for each in ARCHITECTURES if each.has_cpu(self.cpu))

    @property
    def is_qemu(self) -> bool:
        return self.qemu is not None and not self.launch

    @property
    def stack_bytes(self) -> int:
        return (self.stack_size or min(max(self.ram_size // 8, 2048), 1 << 16)) // 8 * 8

    @property
    def free_ram(self) -> int:
        """For a case's buffers."""
        return self.workspace_size or self.ram_size - self.stack_bytes - _HARNESS_BYTES

    @property
    def launch_command(self) -> tuple[str, ...]:
        """With {elf} for the image."""
        if self.launch or self.qemu is None:
            return self.launch
        return (
            *(
                self.architecture.qemu,
                "-machine",
                self.qemu,
                "-display",
                "none",
                "-monitor",
                "none",
            ),
            *("-nic", "none", *self.architecture.qemu_options(self), "-kernel", "{elf}"),
            # Without a device of its own, semihosting drops what a full pipe does not take.
            *("-chardev", "stdio,id=console,mux=on", "-serial", "chardev:console"),
            *("-semihosting-config", "enable=on,target=native,chardev=console,arg=testgen"),
        )
