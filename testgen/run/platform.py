"""What a place to run must offer: images that hold some cases, and a link to each."""

import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from testgen.model.case import Case
from testgen.run.build import Build
from testgen.run.link import Link
from testgen.run.results import CaseResult
from testgen.run.settings import Settings
from testgen.run.source_lines import describe_location
from testgen.run.tools import Tool


class Image(NamedTuple):
    path: Path
    cases: list[Case]
    id: str | None = None
    """Output counts only after the image has announced itself with this."""
    pipe: Path | None = None
    """If its cases are streamed to it, the named pipe that it was built to open."""


class Platform(ABC):
    name: str
    settings: Settings
    build: Build
    images_at_once = 1
    """How many may run side by side. On the host, a kernel may share a file or a device."""

    @abstractmethod
    def configure(self) -> None: ...

    @abstractmethod
    def images(self, cases: Sequence[Case]) -> tuple[list[Image], list[CaseResult]]:
        """Builds images that run these cases, and skips those that fit in none."""

    @abstractmethod
    def launch(self, image: Image) -> Link: ...

    @abstractmethod
    def patience(self, case: Case | None) -> float:
        """Seconds of silence after which this case, or the runner between cases, has hung."""

    @abstractmethod
    def debug(self, image: Image, say: Callable[[str], None]) -> None:
        """Makes an image of one case ready for gdb, and says how to attach."""

    def locate(self, image: Image, pc: int, lr: int) -> str:
        """', at <file>:<line>' or the like."""
        if not pc and not lr:
            return ""
        return describe_location(self.build.cached("CMAKE_ADDR2LINE"), image.path, pc, lr)

    def describe_crash(self, ending: str) -> str:
        """For a crash whose place is unknown."""
        return f"The program {ending}."


def gdb_command(gdb: Tool, image: Image, prepare: str, go: str) -> str:
    """A command line that stops at the adapter of the image's first case."""
    adapter = "testgen_" + image.cases[0].operator.name.replace("-", "_")
    program = Path(gdb.find() or gdb.programs[0]).name
    return shlex.join(
        [program, str(image.path), "-ex", prepare, "-ex", f"break {adapter}", "-ex", go]
    )
