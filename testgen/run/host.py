"""Runs a suite on this machine."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from testgen.errors import InputError
from testgen.model.case import Case
from testgen.render.view import test_name
from testgen.run import tools
from testgen.run.build import Build
from testgen.run.link import Link, ProcessLink
from testgen.run.platform import Image, Platform, gdb_command
from testgen.run.results import CaseResult
from testgen.run.settings import Settings
from testgen.suite import Suite

# A process's test names are one argument, and Linux allows that 128 KiB.
_MOST_FILTER_BYTES = 100_000
# Batches double from this. A process starts slowly with a long list, and each crash needs a new
# process. But every process registers all of the program's tests, so there should be few.
_FIRST_BATCH = 200
# Each adds the timeout once more. At 10 s, that is far slower than any kernel, even an unoptimized
# one under a sanitizer.
_OPERATIONS_IN_A_TIMEOUT = 1e6
# GoogleTest takes its flags, and Bazel's protocol, from these. They can drop or repeat cases.
_GOOGLETEST_VARIABLES = ("GTEST_", "TEST_", "TESTBRIDGE_", "XML_OUTPUT_FILE")


class Host(Platform):
    def __init__(self, suite: Suite, settings: Settings) -> None:
        if settings.compiler:
            raise InputError("--compiler is for targets. On the host, set CC and CXX instead.")
        if settings.console or settings.vector_length is not None:
            option = "--console" if settings.console else "--vector-length"
            raise InputError(f"{option} is not for the host. Add --target, or drop it.")
        self.name = "host"
        self._suite = suite
        self.settings = settings
        self._built = False
        self.build = Build(suite.folder, settings, "host")

    def configure(self) -> None:
        tools.CMAKE.require()
        tools.CXX.require()
        if any(Path(source).suffix == ".c" for source in self.settings.kernel_sources):
            tools.CC.require()
        self.build.configure(self._suite)

    def images(self, cases: Sequence[Case]) -> tuple[list[Image], list[CaseResult]]:
        if not self._built:
            self.build.make()
            self._built = True
        images, start, size = [], 0, _FIRST_BATCH
        while start < len(cases):
            images.append(Image(self.build.executable, list(cases[start : start + size])))
            start, size = start + size, min(2 * size, self._largest_batch)
        return images, []

    @cached_property
    def _largest_batch(self) -> int:
        longest = max((len(test_name(case)) for case in self._suite.cases), default=0)
        return _MOST_FILTER_BYTES // (longest + 1)

    def launch(self, image: Image) -> Link:
        # Binding on first use would count toward a kernel's stack.
        environment = {"TESTGEN_RECORDS": "1", "LD_BIND_NOW": "1"}
        environment["ASAN_OPTIONS"] = "detect_leaks=0:" + os.environ.get("ASAN_OPTIONS", "")
        selection = "--gtest_filter=" + ":".join(map(test_name, image.cases))
        command = [*_without_googletest_variables(), str(image.path), selection, "--gtest_color=no"]
        return ProcessLink(command, environment, pipe=image.pipe)

    def patience(self, case: Case | None) -> float:
        if case is None:
            return max(self.settings.timeout, 10)
        operations = case.operator.operations(case)
        return self.settings.timeout * (1 + operations / _OPERATIONS_IN_A_TIMEOUT)

    def debug(self, image: Image, say: Callable[[str], None]) -> None:
        selection = f"set args --gtest_filter={test_name(image.cases[0])}"
        attach = gdb_command(tools.HOST_GDB, image, selection, "run")
        say(f"This stops before the kernel:\n  {attach}")

    def describe_crash(self, ending: str) -> str:
        advice = "" if self.settings.sanitize else " --sanitize or --debug shows where."
        return super().describe_crash(ending) + advice


def _without_googletest_variables() -> list[str]:
    """The start of a command line. Some of them count even when they are empty."""
    unset = [f"-u{name}" for name in os.environ if name.startswith(_GOOGLETEST_VARIABLES)]
    # `env` would take a program's path with "=" in it for an assignment.
    return ["env", *unset, "sh", "-c", 'exec "$@"', "sh"] if unset else []
