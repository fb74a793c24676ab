"""How to build and run a suite."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from testgen.errors import InputError

PathName = str | PathLike[str]
RUNNERS = ("auto", "gtest", "small")
_MOST_READ_SLACK = 4096


@dataclass(frozen=True)
class Settings:
    """Each field is the option of `testgen run` with that name."""

    runtime_root: PathName | None = None
    includes: Sequence[PathName] = ()
    libraries: Sequence[PathName] = ()
    defines: Sequence[str] = ()
    kernel_sources: Sequence[PathName] = ()
    cflags: Sequence[str] = ()
    sanitize: bool = False
    console: str | None = None
    debug: bool = False
    runner: str = "auto"
    timeout: float = 10
    build_dir: PathName | None = None
    tolerance: float | None = None
    read_slack: int | None = None

    def __post_init__(self) -> None:
        for name in ("includes", "libraries", "defines", "kernel_sources", "cflags"):
            if isinstance(getattr(self, name), str | PathLike):
                object.__setattr__(self, name, [getattr(self, name)])
        if self.runner not in RUNNERS:
            raise InputError(f"'{self.runner}' is not a runner. Use {', '.join(RUNNERS)}.")
        if self.console not in (None, "semihosting", "uart"):
            raise InputError(f"'{self.console}' is not a console. Use semihosting or uart.")
        if not 0 < self.timeout <= 1e6:
            raise InputError("--timeout must be a positive number of seconds, up to a million.")
        if self.tolerance is not None and not 0 <= self.tolerance <= 1e30:
            raise InputError("--tolerance must be a number from 0 to 1e30.")
        if self.read_slack is not None and self.read_slack not in range(_MOST_READ_SLACK + 1):
            raise InputError(f"--read-slack must be from 0 to {_MOST_READ_SLACK} bytes.")
        roots = [] if self.runtime_root is None else [self.runtime_root]
        for flag, paths in (("--runtime-root", roots), ("--include", self.includes)):
            for path in paths:
                if not Path(path).is_dir():
                    raise InputError(f"{flag} {path} is not a folder. Check the path.")
        for path in self.libraries:
            if not Path(path).is_file():
                raise InputError(f"--library {path} is not a file. Give the library's own path.")
        for path in self.kernel_sources:
            if not Path(path).is_file():
                raise InputError(f"--kernel-source {path} is not a file. Check the path.")
            # CMake would ignore any other file without a word.
            if Path(path).suffix not in (".c", ".cc", ".cpp", ".cxx", ".s", ".S"):
                raise InputError(f"--kernel-source takes C, C++ or assembly files, not {path}.")
