"""The programs that testgen runs, and how to get each."""

import os
import shlex
import shutil
from typing import NamedTuple

from testgen.errors import ToolError
from testgen.targets import ARCHITECTURES
from testgen.targets.architecture import Architecture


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
# The same search as in cmake/CrossClang.cmake.
_CLANGS = ("clang-22", "clang-21", "clang-20", "clang-19", "clang")
CLANG = Tool("Clang", _CLANGS, _apt("clang-19"), "riscv32-vector and --compiler clang")
HOST_GDB = Tool("gdb", ("gdb", "gdb-multiarch"), _apt("gdb"), "--debug on the host")


def cross_gcc(architecture: Architecture) -> Tool:
    title, remedy = architecture.title, _apt(architecture.gcc_packages)
    return Tool(f"The {title} cross compiler", (architecture.gcc,), remedy, f"{title} targets")


def clang(name: str) -> Tool:
    return CLANG if name == "clang" else Tool(name, (name,), _apt(name), "--compiler")


def qemu(architecture: Architecture) -> Tool:
    title, remedy = architecture.title, _apt(architecture.qemu_package)
    return Tool(f"QEMU for {title}", (architecture.qemu,), remedy, f"emulated {title} targets")


def gdb(architecture: Architecture) -> Tool:
    programs, remedy = ("gdb-multiarch", architecture.gdb), _apt("gdb-multiarch")
    return Tool(f"gdb for {architecture.title}", programs, remedy, "--gdb and --debug")


TOOLS = (
    *(CMAKE, BUILDER, CXX, CC),
    *(tool(each) for each in ARCHITECTURES for tool in (cross_gcc, qemu, gdb)),
    CLANG,
)
