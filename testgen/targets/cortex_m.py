"""Arm's Cortex-M cores."""

from typing import TYPE_CHECKING

from testgen.errors import InputError
from testgen.targets.architecture import Architecture

if TYPE_CHECKING:
    from testgen.targets import Target

# The part number in the CPUID register.
CPUS = {
    "cortex-m0": 0xC20,
    "cortex-m0plus": 0xC60,
    "cortex-m1": 0xC21,
    "cortex-m3": 0xC23,
    "cortex-m4": 0xC24,
    "cortex-m7": 0xC27,
    "cortex-m23": 0xD20,
    "cortex-m33": 0xD21,
    "cortex-m35p": 0xD31,
    "cortex-m55": 0xD22,
    "cortex-m85": 0xD23,
}


def cpu_of(cpuid: int) -> str | None:
    return next((cpu for cpu, part in CPUS.items() if part == cpuid >> 4 & 0xFFF), None)


class CortexM(Architecture):
    name = "cortex_m"
    title = "Cortex-M"
    cpus = "one of " + ", ".join(CPUS)
    own_keys = ("fpu", "pyocd")
    gcc = "arm-none-eabi-g++"
    gcc_packages = "gcc-arm-none-eabi libstdc++-arm-none-eabi-newlib"
    qemu = qemu_package = "qemu-system-arm"
    gdb = "arm-none-eabi-gdb"

    def has_cpu(self, cpu: str) -> bool:
        return cpu in CPUS

    def cpu_flags(self, target: "Target") -> list[str]:
        floats = [] if target.fpu == "none" else ["-mfloat-abi=hard", f"-mfpu={target.fpu}"]
        return ["-mthumb", f"-mcpu={target.cpu}", *floats]

    def qemu_options(self, target: "Target") -> list[str]:
        return ["-icount", "shift=8,sleep=off"]

    def check(self, target: "Target") -> None:
        if target.is_qemu and target.clock_hz % 1_000_000:
            raise InputError("For QEMU, clock_hz must be a whole number of MHz.")
