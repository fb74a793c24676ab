"""The environment that CMake and the compilers get."""

import os
import re
import shlex
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from testgen.run import flags
from testgen.run.tools import CLANG

FLAG_VARIABLES = ("CFLAGS", "CXXFLAGS", "ASMFLAGS", "LDFLAGS")
_PROGRAMS = ("CC", "CXX", "ASM")
_USUAL_COMPILERS: tuple[str, ...] = (
    "cc",
    "c++",
    "gcc",
    "g++",
    "arm-none-eabi-gcc",
    "arm-none-eabi-g++",
)
_USUAL_COMPILERS += ("riscv64-unknown-elf-gcc", *CLANG.programs)
_SEARCH_PATHS = re.compile(
    r"CPATH|(C|CPLUS)_INCLUDE_PATH|(LIBRARY|COMPILER)_PATH|CMAKE_(PREFIX|INCLUDE|LIBRARY)_PATH"
)
_FOLDERS = re.compile(r"TESTGEN_\w+_ROOT|TESTGEN_GTEST_SOURCE|GTEST_ROOT|GTest_(ROOT|DIR)")
_OTHERS = re.compile(r"CMAKE_\w+_LAUNCHER|GCC_EXEC_PREFIX|CCC_OVERRIDE_OPTIONS|LD_RUN_PATH|SDKROOT")
# They would change costs, or what is built, or whether it is. By PWD, CMake puts links into paths.
_WITHHELD = re.compile(
    r"CMAKE_(BUILD_TYPE|CONFIG\w+|GENERATOR\w*|TOOLCHAIN_FILE|COLOR_DIAGNOSTICS|EXPORT_\w+"
    r"|CROSSCOMPILING_EMULATOR|BUILD_PARALLEL_LEVEL)|(GNU)?MAKEFLAGS|MFLAGS|MAKEFILES"
    r"|DEPENDENCIES_OUTPUT|SUNPRO_DEPENDENCIES|CLICOLOR_FORCE|PWD|CCACHE_(DIRECT|DEPEND)"
)
_IMPOSED = {
    "LANGUAGE": "C",  # The tools' errors are picked from the log by their English words.
    "CCACHE_NODIRECT": "1",  # In its direct mode, ccache misses a header that shadows another.
}


def build_environment() -> dict[str, str]:
    """Relative paths become absolute, because the tools run in the build folder."""
    kept = {name: value for name, value in os.environ.items() if not _WITHHELD.fullmatch(name)}
    return {name: value and _anchored(name, value) for name, value in kept.items()} | _IMPOSED


def what_shapes_a_build(environment: Mapping[str, str]) -> dict[str, str | None]:
    """The variables that the tools read, and the programs that PATH now leads to."""
    shaping: dict[str, str | None] = {
        name: value
        for name, value in environment.items()
        if name in (*FLAG_VARIABLES, *_PROGRAMS)
        or any(names.fullmatch(name) for names in (_SEARCH_PATHS, _FOLDERS, _OTHERS))
    }
    chosen = (word for name in _PROGRAMS for word in environment.get(name, "").split())
    return shaping | {name: shutil.which(name) for name in (*_USUAL_COMPILERS, "as", "ld", *chosen)}


def words_of(variable: str, environment: Mapping[str, str] = os.environ) -> list[str]:
    with suppress(ValueError):  # The compiler's shell reports a stray quote.
        return shlex.split(environment.get(variable, ""))
    return []


def folders_in(environment: Mapping[str, str], *variables: str) -> list[str]:
    return [each for name in variables for each in environment.get(name, "").split(":") if each]


def _anchored(name: str, value: str) -> str:
    if _FOLDERS.fullmatch(name):
        return str(Path(value).absolute())
    if _SEARCH_PATHS.fullmatch(name):
        # An empty entry is mostly left by `CPATH=$CPATH:dir`, so it is no wish for this folder.
        return ":".join(str(Path(each).absolute()) for each in value.split(":") if each)
    if name in FLAG_VARIABLES:
        words = words_of(name)
        return value if (anchored := flags.anchored(words)) == words else shlex.join(anchored)
    if name in _PROGRAMS and (words := words_of(name)) and re.match(r"[^/]+/", words[0]):
        return shlex.join([str(Path(words[0]).absolute()), *words[1:]])
    return value
