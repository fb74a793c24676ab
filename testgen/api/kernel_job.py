"""What `grow` and `mutate` share: a suite, the user's kernel, and a runner for each operator."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from testgen.api.report_files import JSON, write_report
from testgen.api.run import Say, platform_for
from testgen.errors import InputError
from testgen.model.case import Case
from testgen.model.whole_model import is_whole
from testgen.run.platform import Platform
from testgen.run.rerun import Place
from testgen.run.selection import without
from testgen.run.settings import PathName, Settings
from testgen.runtimes import runtime_named
from testgen.search.drawing import NO_FLOAT16
from testgen.search.runner import write_runner
from testgen.search.traced import Workshop, c_sources
from testgen.suite import Suite
from testgen.suite.read import read_suite
from testgen.user_path import given_path


def quiet_platform(runner: Suite, place: Place, settings: Settings) -> Platform:
    """For a further build, whose warnings have been given already."""
    return platform_for(runner, place, settings, lambda warning: None)


class KernelJob:
    def __init__(
        self,
        command: str,
        folder: PathName,
        seconds: float | None,
        options: dict[str, Any],
        say: Say,
    ) -> None:
        self.say = say
        json_file = options.pop("json", None)
        self._json = None if json_file is None else given_path("--json", json_file)
        self.place = Place(options.pop("target", "host"))
        exclude = options.pop("exclude", ())
        self.settings = Settings(**options)
        if seconds is not None and not seconds > 0:
            raise InputError("--seconds must be above 0.")
        self.suite = read_suite(folder)
        self.runtime = runtime_named(self.suite.runtime)
        self.settings = self.settings.with_library(self.runtime.own_library())
        self.c_sources = c_sources(self.settings)
        if not self.c_sources:
            raise InputError(f"{command} needs your kernel's C or C++. Give --kernel-source.")
        if any(case.is_float16 for case in self.suite.cases):
            raise InputError(NO_FLOAT16)
        if self.suite.standalone:
            raise InputError(
                "A standalone suite cannot take kernel sources. Write it without --standalone."
            )
        if command == "grow" and any(map(is_whole, self.suite.cases)):
            raise InputError(
                "grow cannot add to a suite with a whole model. Write it without --whole."
            )
        self.by_operator: dict[str, list[Case]] = {}
        names = without([case.name for case in self.suite.cases], exclude)
        for case in (
            each for each in self.suite.cases if each.name in names and not is_whole(each)
        ):
            self.by_operator.setdefault(case.operator.name, []).append(case)
        self.write_json({"error": "It ended early."})  # So that no earlier result stays.

    @contextmanager
    def workshop(self, operator: str) -> Iterator[Workshop]:
        builds = Path(self.settings.build_dir or self.suite.folder / ".testgen-build")
        folder = builds / f"stream-{operator}-{Path(self.place.target).stem}"
        runner = write_runner(folder, self.runtime, self.by_operator[operator][0])
        settings = replace(self.settings, runner="small", build_dir=None)
        with platform_for(runner, self.place, settings, self.say).build.opened():
            yield Workshop(runner, settings, partial(quiet_platform, runner, self.place))

    def write_json(self, content: dict[str, Any]) -> None:
        if self._json is not None:
            head = {"generator": "testgen", "target": str(self.place.target)}
            write_report(self._json, (json.dumps(head | content, indent=2) + "\n").encode(), *JSON)
