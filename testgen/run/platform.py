"""What a place to run must offer: images that hold some cases, and a link to each."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from testgen.case import Case
from testgen.run.build import Build
from testgen.run.link import Link
from testgen.run.results import CaseResult


class Image(NamedTuple):
    path: Path
    cases: list[Case]


class Platform(ABC):
    build: Build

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

    def locate(self, image: Image, pc: int, lr: int) -> str:
        """' at <file>:<line>' or the like."""
        return ""
