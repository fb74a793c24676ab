"""How to build and run a suite."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from testgen.errors import InputError

PathName = str | PathLike[str]
RUNNERS = ("auto", "gtest", "small")


@dataclass(frozen=True)
class Settings:
    """Each field is the option of `testgen run` with that name."""

    runtime_root: PathName | None = None
    includes: Sequence[PathName] = ()
    libraries: Sequence[PathName] = ()
    defines: Sequence[str] = ()
    runner: str = "auto"
    timeout: float = 10
    build_dir: PathName | None = None

    def __post_init__(self) -> None:
        for name in ("includes", "libraries", "defines"):
            if isinstance(getattr(self, name), str | PathLike):
                object.__setattr__(self, name, [getattr(self, name)])
        if self.runner not in RUNNERS:
            raise InputError(f"'{self.runner}' is not a runner. Use {', '.join(RUNNERS)}.")
        if not 0 < self.timeout < math.inf:
            raise InputError("--timeout must be a positive number of seconds.")
        roots = [] if self.runtime_root is None else [self.runtime_root]
        for flag, paths in (("--runtime-root", roots), ("--include", self.includes)):
            for path in paths:
                if not Path(path).is_dir():
                    raise InputError(f"{flag} {path} is not a folder. Check the path.")
        for path in self.libraries:
            if not Path(path).is_file():
                raise InputError(f"--library {path} is not a file. Give the library's own path.")
