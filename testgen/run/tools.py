"""The programs that testgen runs, and how to get each."""

import os
import shlex
import shutil
from typing import NamedTuple

from testgen.errors import ToolError


class Tool(NamedTuple):
    title: str
    programs: tuple[str, ...]
    remedy: str
    needed_for: str
    variable: str | None = None
    """An environment variable that names the program."""

    def find(self) -> str | None:
        chosen = shlex.split(os.environ.get(self.variable or "", ""))[:1]
        return next(filter(None, map(shutil.which, chosen or self.programs)), None)

    def require(self) -> str:
        if path := self.find():
            return path
        if chosen := os.environ.get(self.variable or ""):
            raise ToolError(
                f"{self.title} was not found: {self.variable} is '{chosen}'. Correct or unset it."
            )
        raise ToolError(f"{self.title} was not found. {self.remedy}")


def _apt(packages: str) -> str:
    return f"Install it (Debian and Ubuntu: apt-get install {packages})."


CMAKE = Tool("CMake", ("cmake",), _apt("cmake"), "every run")
BUILDER = Tool("Ninja or make", ("ninja", "make"), _apt("ninja-build"), "every run")
CXX = Tool("A C++ compiler", ("c++", "g++", "clang++"), _apt("g++"), "the host", "CXX")
CC = Tool("A C compiler", ("cc", "gcc", "clang"), _apt("gcc"), "the host", "CC")
ARM_GCC = Tool(
    "The Arm cross compiler",
    ("arm-none-eabi-g++",),
    _apt("gcc-arm-none-eabi libstdc++-arm-none-eabi-newlib"),
    "Cortex-M targets",
)
QEMU = Tool("QEMU", ("qemu-system-arm",), _apt("qemu-system-arm"), "emulated targets")
GDB = Tool(
    "gdb for Arm",
    ("gdb-multiarch", "arm-none-eabi-gdb"),
    _apt("gdb-multiarch"),
    "--gdb and --debug",
)
HOST_GDB = Tool("gdb", ("gdb", "gdb-multiarch"), _apt("gdb"), "--debug on the host")

TOOLS = (CMAKE, BUILDER, CXX, CC, ARM_GCC, QEMU, GDB)
