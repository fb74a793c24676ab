"""Builds images for a target, with its cross compiler. Subclasses launch them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from testgen.errors import InputError
from testgen.model.case import Case
from testgen.render.target import target_cmake
from testgen.render.view import test_name
from testgen.resources import HARNESS
from testgen.run import tools
from testgen.run.binutils import output_of
from testgen.run.build import Build
from testgen.run.platform import Image, Platform
from testgen.run.results import CaseResult, Status
from testgen.run.settings import Settings
from testgen.suite import Suite
from testgen.targets import Target

# For each second of the timeout, the image allows a run this many steps an operation, and then ends
# the case itself.
_STEPS_AN_OPERATION = 200
_RUNS_OF_A_CASE = 4
_EMULATED_STEPS_A_SECOND = 20e6


class CrossPlatform(Platform):
    def __init__(self, suite: Suite, settings: Settings, target: Target, folder_name: str) -> None:
        if settings.sanitize:
            raise InputError("--sanitize works only on the host. Drop it, or drop the target.")
        if target.console == "uart" and target.uart is None:
            raise InputError(
                f"{target.name} describes no UART. Use semihosting, or a target file with [uart]."
            )
        if settings.compiler and target.toolchain_file:
            raise InputError(f"{target.name} has a toolchain_file of its own. Drop --compiler.")
        self.suite = suite
        self.settings = settings
        self.target = replace(target, compiler=settings.compiler or target.compiler)
        self.name = target.name
        self.build = Build(suite.folder, settings, folder_name)

    def configure(self) -> None:
        tools.CMAKE.require()
        if self.target.toolchain_file is None:
            tools.cross_gcc(self.target.architecture).require()
            if self.target.compiler != "gcc":
                tools.clang(self.target.compiler).require()
        description, folder = target_cmake(self.target), self.build.folder
        toolchain = self.target.toolchain_file or HARNESS / "cmake/toolchain.cmake"
        self.build.configure(
            self.suite,
            fixed={
                "CMAKE_TOOLCHAIN_FILE": str(toolchain),
                "TESTGEN_TARGET": str(folder / "target.cmake"),
                "TESTGEN_SELECTION": str(folder / "selection.txt"),
            },
            files={"target.cmake": description, "toolchain.copy": toolchain.read_bytes()},
        )

    def images(self, cases: Sequence[Case]) -> tuple[list[Image], list[CaseResult]]:
        by_test = {test_name(case): case for case in cases}
        stem, selection = self.build.executable, self.build.folder / "selection.txt"
        self._select(selection, by_test)
        self.build.make()
        images, skipped = [], []
        for line in stem.with_suffix(".images").read_text().splitlines():
            kind, first, rest = line.split(" ", 2)
            if kind == "skip":
                skipped.append(CaseResult(by_test[first].name, Status.SKIPPED, "no-memory", rest))
                continue
            image_id, *tests = rest.removeprefix("id=").split()
            held = [by_test[test] for test in tests]
            images.append(Image(Path(f"{stem}_{first}.elf"), held, image_id))
        return images, skipped

    def patience(self, case: Case | None) -> float:
        """Longer than the image's own timeout, which also tells where the kernel was."""
        operations = 0 if case is None else case.operator.operations(case)
        rate = _EMULATED_STEPS_A_SECOND if self.target.qemu else self.target.clock_hz
        one_run = math.ceil(self.settings.timeout) * (1 + operations * _STEPS_AN_OPERATION / rate)
        return _RUNS_OF_A_CASE * one_run + 4

    def convert(self, image: Image, suffix: str) -> Path:
        """The image as .elf, .hex or .bin."""
        path = image.path.with_suffix(suffix)
        if path != image.path:
            form = "ihex" if suffix == ".hex" else "binary"
            self._binutil("CMAKE_OBJCOPY", "-O", form, str(image.path), str(path))
        return path

    def filled(self, command: Sequence[str], image: Image) -> list[str]:
        """The command with the image's files in place of {elf}, {hex} and {bin}."""
        words = list(command)
        for form in ("elf", "hex", "bin"):
            if any(f"{{{form}}}" in word for word in words):
                path = str(self.convert(image, f".{form}"))
                words = [word.replace(f"{{{form}}}", path) for word in words]
        return words

    def _select(self, selection: Path, by_test: dict[str, Case]) -> None:
        """Leaves the file alone if it would not change, so that nothing is linked again."""
        listed = (self.suite.folder / "CMakeLists.txt").read_text(errors="replace").split()
        entries = [word.rstrip(")") for word in listed if word.partition(":")[0] in by_test]
        timeout = 0 if self.settings.debug else math.ceil(self.settings.timeout)
        text = "\n".join([str(timeout), *entries, ""])
        if not selection.exists() or selection.read_text() != text:
            selection.write_text(text)
            self.build.executable.unlink(missing_ok=True)

    def _binutil(self, variable: str, *arguments: str) -> str:
        return output_of([self.build.cached(variable), *arguments])
