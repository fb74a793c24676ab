"""How to build and run a suite."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from testgen.errors import InputError, ToolError
from testgen.limits import ALIGNMENTS, MOST_READ_SLACK, SOURCE_SUFFIXES
from testgen.targets import COMPILER_NAMES
from testgen.user_path import given_path

if TYPE_CHECKING:
    from testgen.runtimes._description import Library

PathName = str | PathLike[str]
RUNNERS = ("auto", "gtest", "small")
SANITIZERS = ("address", "undefined")
NOT_ON_WINDOWS = (
    "testgen cannot build or run cases on Windows. Use WSL, or build the suite into your firmware "
    "with CMake and give its log to `testgen report`."
)


@dataclass(frozen=True)
class Settings:
    """Each field is the option of `testgen run` with that name."""

    runtime_root: PathName | None = None
    includes: Sequence[PathName] = ()
    libraries: Sequence[PathName] = ()
    defines: Sequence[str] = ()
    kernel_sources: Sequence[PathName] = ()
    cflags: Sequence[str] = ()
    sanitize: bool | str = False
    """True for both sanitizers, or the name of one."""
    console: str | None = None
    debug: bool = False
    runner: str = "auto"
    timeout: float = 10
    build_dir: PathName | None = None
    tolerance: float | None = None
    read_slack: int | None = None
    link_flags: Sequence[str] = ()
    compiler: str | None = None
    vector_length: int | None = None
    alignment: int | None = None
    library_sources: Sequence[Path] | None = None
    """Those of `kernel_sources` that a runtime's file gave, once it has been taken in."""

    def __post_init__(self) -> None:
        if sys.platform == "win32":  # Here, since every command that builds starts from these.
            raise ToolError(NOT_ON_WINDOWS)
        for name in ("includes", "libraries", "defines", "kernel_sources", "cflags", "link_flags"):
            if isinstance(getattr(self, name), str | PathLike):
                object.__setattr__(self, name, [getattr(self, name)])
        for name in ("cflags", "link_flags"):
            if any(isinstance(flag, PathLike) for flag in getattr(self, name)):
                object.__setattr__(self, name, list(map(str, getattr(self, name))))
        object.__setattr__(self, "sanitize", _sanitizers(self.sanitize))
        for define in filter(None, self.defines):
            if not re.fullmatch(r"(-D)?\s*(?!\d)[\w$]+([(=\s][^\n\r\0]*)?", define):
                raise InputError(f"--define takes NAME or NAME=VALUE on one line, not {define!r}.")
        if self.build_dir is not None:
            given_path("--build-dir", self.build_dir)
        if self.runner not in RUNNERS:
            raise InputError(f"'{self.runner}' is not a runner. Use {', '.join(RUNNERS)}.")
        if self.console not in (None, "semihosting", "uart"):
            raise InputError(f"'{self.console}' is not a console. Use semihosting or uart.")
        if self.compiler is not None and not re.fullmatch(COMPILER_NAMES, self.compiler):
            raise InputError("--compiler takes gcc, clang, or one version such as clang-19.")
        if not 0 < self.timeout <= 1e6:
            raise InputError("--timeout must be a positive number of seconds, up to a million.")
        if self.tolerance is not None and not 0 <= self.tolerance <= 1e30:
            raise InputError("--tolerance must be a number from 0 to 1e30.")
        if self.read_slack is not None and self.read_slack not in range(MOST_READ_SLACK + 1):
            raise InputError(f"--read-slack must be from 0 to {MOST_READ_SLACK} bytes.")
        if self.alignment not in (None, *ALIGNMENTS):
            raise InputError("--alignment must be 1, 2, 4, 8 or 16 bytes.")
        roots = [] if self.runtime_root is None else [self.runtime_root]
        for flag, paths in (("--runtime-root", roots), ("--include", self.includes)):
            for path in paths:
                if not given_path(flag, path).is_dir():
                    raise InputError(f"{flag} {path} is not a folder. Check the path.")
        for path in self.libraries:
            if not given_path("--library", path).is_file():
                raise InputError(f"--library {path} is not a file. Give the library's own path.")
        for path in self.kernel_sources:
            if not given_path("--kernel-source", path).is_file():
                raise InputError(f"--kernel-source {path} is not a file. Check the path.")
            # CMake would ignore any other file without a word.
            if Path(path).suffix not in SOURCE_SUFFIXES:
                raise InputError(f"--kernel-source takes C, C++ or assembly files, not {path}.")

    def with_library(self, library: "Library | None") -> "Settings":
        """With what a runtime's file says to build. What the user gave here comes first."""
        if library is None or self.library_sources is not None:
            return self
        own = [each for each in self.kernel_sources if Path(each).resolve() not in library.sources]
        # So that an adapter in a kernel source replaces the file's.
        overriding = ["-Wl,--allow-multiple-definition"] * bool(own)
        return replace(
            self,
            kernel_sources=[*own, *library.sources],
            library_sources=library.sources,
            includes=[*self.includes, *library.includes],
            libraries=[*self.libraries, *library.libraries],
            defines=[*library.defines, *self.defines],
            cflags=[*library.flags, *self.cflags],
            link_flags=[*library.link_flags, *self.link_flags, *overriding],
            read_slack=library.read_slack if self.read_slack is None else self.read_slack,
            alignment=self.alignment or library.alignment,
        )


def _sanitizers(given: Any) -> bool | str:
    if not given and given != "":
        return False
    if not isinstance(given, str | list | tuple | set):
        return True
    text = given if isinstance(given, str) else ",".join(given)
    names = {name.strip() for name in text.lower().split(",")}
    if not names <= set(SANITIZERS):
        raise InputError(f"--sanitize takes address, undefined or nothing for both, not '{text}'.")
    return names.pop() if len(names) == 1 else True
