"""32-bit RISC-V cores, which a target file names by their instruction set."""

import re
from typing import TYPE_CHECKING, NamedTuple

from testgen.errors import InputError
from testgen.targets.architecture import Architecture

if TYPE_CHECKING:
    from testgen.targets import Target

VECTOR_LENGTHS = (128, 256, 512, 1024)
_NAME = re.compile(r"rv32([ie]m?a?(?:fd?)?c?|gc?)(v?)((?:_[a-z][a-z0-9]+)*)")


class _InstructionSet(NamedTuple):
    scalar: str
    """The single letters, without v."""
    has_vectors: bool

    @classmethod
    def of(cls, cpu: str) -> "_InstructionSet":
        parts = _NAME.fullmatch(cpu)
        assert parts is not None
        return cls(parts[1].replace("g", "imafd"), bool(parts[2]) or "_zve" in parts[3])

    @property
    def usual_abi(self) -> str:
        return "ilp32" + next((letter for letter in "edf" if letter in self.scalar), "")


def has_vectors(target: "Target") -> bool:
    return isinstance(target.architecture, RiscV) and _InstructionSet.of(target.cpu).has_vectors


class RiscV(Architecture):
    name = "riscv"
    title = "RISC-V"
    cpus = "a RISC-V instruction set such as rv32imac or rv32imafc_zve32x"
    own_keys = ("abi", "vector_length", "agnostic_lanes", "clint", "timer_hz")
    gcc = "riscv64-unknown-elf-gcc"
    gcc_packages = "gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf"
    qemu = "qemu-system-riscv32"
    qemu_package = "qemu-system-misc"
    gdb = "riscv64-unknown-elf-gdb"

    def has_cpu(self, cpu: str) -> bool:
        return _NAME.fullmatch(cpu) is not None

    def cpu_flags(self, target: "Target") -> list[str]:
        abi = target.abi or _InstructionSet.of(target.cpu).usual_abi
        return [f"-march={target.cpu}", f"-mabi={abi}"]

    def library_flags(self, target: "Target") -> list[str]:
        scalar = _InstructionSet.of(target.cpu).scalar
        if target.abi is not None:  # Each library has just the floating point of its ABI.
            scalar = re.sub({"ilp32d": "$", "ilp32f": "d"}.get(target.abi, "[fd]"), "", scalar)
        return [f"-march=rv32{scalar}"]

    def qemu_options(self, target: "Target") -> list[str]:
        options = ["-bios", "none", "-icount", "shift=0,sleep=off"]
        if not has_vectors(target):
            return options
        vectors = f"v=true,vext_spec=v1.0,elen=64,vlen={target.vector_length or VECTOR_LENGTHS[0]}"
        # Ones in the lanes that the specification leaves open expose a kernel that counts on them.
        if target.agnostic_lanes == "ones":
            vectors += ",rvv_ta_all_1s=true,rvv_ma_all_1s=true"
        return [*options, "-cpu", f"rv32,{vectors}"]

    def check(self, target: "Target") -> None:
        instructions = _InstructionSet.of(target.cpu)
        if target.abi and target.abi.removeprefix("ilp32") not in instructions.scalar:
            raise InputError(f"{target.cpu} cannot have the ABI {target.abi}. Drop abi.")
        if target.vector_length is not None and not instructions.has_vectors:
            raise InputError(f"{target.cpu} has no vectors, and so no vector length.")
        if target.vector_length not in (None, *VECTOR_LENGTHS):
            raise InputError("The vector length must be 128, 256, 512 or 1024 bits.")
        if target.timer_hz == 0:
            raise InputError("timer_hz must be positive.")
