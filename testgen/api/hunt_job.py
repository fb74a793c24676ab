"""What a hunt and a shrink share: the runner before, and the files after."""

import shlex
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from testgen.analysis.known_defects import name_known_defects
from testgen.analysis.page import page_html
from testgen.api.generate import write_suite
from testgen.api.hunt_result import HuntResult
from testgen.api.kernel_job import quiet_platform
from testgen.api.report_files import PAGE, write_report
from testgen.api.run import Say, platform_for, take
from testgen.errors import InputError, ToolError
from testgen.model.case import Case
from testgen.run.boards import Connection
from testgen.run.boards.board import Board
from testgen.run.host import Host
from testgen.run.platform import Platform
from testgen.run.rerun import Place, rerun_command
from testgen.run.results import RunResult
from testgen.run.session import Session
from testgen.run.settings import Settings
from testgen.runtimes import runtime_named
from testgen.search.bug import Bug
from testgen.search.findings import Sorter
from testgen.search.judge import Trials
from testgen.search.runner import pipe_of, write_runner
from testgen.search.stream import Stream
from testgen.search.traced import Built, Workshop, c_sources, set_aside
from testgen.search.write_up import write_up
from testgen.suite import MANIFEST, Suite
from testgen.suite.folder import opened
from testgen.suite.read import read_suite
from testgen.user_path import given_path
from testgen.words import counted

# Shrinking a hang waits this long at every step.
_USUAL_TIMEOUT = 1


class HuntJob:
    def __init__(self, result: HuntResult, runtime: str, options: dict[str, Any], say: Say) -> None:
        self.result, self._runtime, self._say = result, runtime_named(runtime), say
        self._html = options.pop("html", None)
        self._place = _place(options)
        self._given = Settings(**options)
        self._settings = self._given.with_library(self._runtime.own_library())
        self._timeout = options.get("timeout", _USUAL_TIMEOUT)
        result.tolerance = self._settings.tolerance
        self._workshop: Workshop | None = None
        self._earlier_cases()

    @contextmanager
    def started(self, example: Case) -> Iterator[tuple[Platform, Stream, Sorter]]:
        builds = Path(self._settings.build_dir or self.result.folder / ".testgen-build")
        # Each place has its own, so that hunts side by side never share a pipe.
        place = Path(self._place.target).stem + "-board" * (self._place.connection is not None)
        name = f"{example.operator.name}-{place}"
        runner = self.runner = write_runner(builds / f"hunt-{name}", self._runtime, example)
        settings = replace(self._settings, runner="small", build_dir=None, timeout=self._timeout)
        with ExitStack() as stack:
            platform = self._ready(runner, settings, stack)
            images, _ = platform.images(runner.cases)
            self.result.notes += platform.build.adapters.notes()
            image = images[0]._replace(pipe=pipe_of(runner))
            if c_sources(settings) and not isinstance(platform, Board):
                image = set_aside(image, "plain")
                self._workshop = Workshop(
                    runner, settings, partial(quiet_platform, runner, self._place)
                )
            stream = stack.enter_context(closing(Stream(platform, image, self._runtime)))
            trials = Trials(stream, isinstance(platform, Host), settings.tolerance)
            sorter = Sorter(trials, self._say)
            try:
                yield platform, stream, sorter
            except KeyboardInterrupt:
                self.result.notes.append("Shrinking was interrupted.")
            except ToolError as error:
                self.result.error = str(error)
        self._write(sorter, platform, builds / f"series-{name}")

    @property
    def rerun(self) -> str:
        """The command that runs a saved case, up to its name."""
        return rerun_command([self.result.folder], self._place, self._given)

    def traced(self) -> Built | None:
        """The runner with hooks in the kernel, if it can be built so."""
        try:
            return None if self._workshop is None else self._workshop.build_traced()
        except ToolError:
            self.result.notes.append(
                "The kernel does not build with -fsanitize-coverage, so the search was blind."
            )
            return None

    def _ready(self, suite: Suite, settings: Settings, stack: ExitStack) -> Platform:
        platform = platform_for(suite, self._place, settings, self._say)
        if isinstance(platform, Board):
            platform.connect(stack)
        stack.enter_context(platform.build.opened())
        platform.configure()
        return platform

    def _earlier_cases(self) -> list[Case]:
        """Earlier findings are regression tests, so new ones join them."""
        folder = self.result.folder
        if not (folder / MANIFEST).exists():
            return []
        with opened(folder):
            suite = read_suite(folder)
        if suite.runtime != self._runtime.source or suite.standalone or suite.skipped:
            raise InputError(
                f"{folder} holds a suite that findings cannot join. Choose another --out."
            )
        return suite.cases

    def _check_series(self, bug: Bug, folder: Path) -> None:
        """A suite lays out its memory and its images in its own way, so it is tried too."""
        self._say(f"Running the series of {len(bug.series)} calls as a suite")
        bug.reproduces = False
        try:
            write_suite(bug.series, folder, self._runtime.source)
            suite = read_suite(folder)
            settings = replace(self._settings, build_dir=None)
            with ExitStack() as stack:
                run = Session(self._ready(suite, settings, stack), False, None).run(suite.cases)
            bug.reproduces = bool(run.failures)
        except (KeyboardInterrupt, ToolError) as error:
            self.result.notes.append(f"The series could not be run as a suite. {error}".strip())
        if not bug.reproduces:
            bug.conditions = (
                "It passes alone. It failed after "
                f"{counted(len(bug.earlier), 'other case')} here, but was "
                "not seen to when they ran as a suite, so no reproducer is saved."
            )
            assert bug.smallest.result.finding is not None
            bug.smallest.result.finding.conditions = bug.conditions

    def _write(self, sorter: Sorter, platform: Platform, scratch: Path) -> None:
        result, runtime, target = self.result, self._runtime, platform.name
        result.bugs = sorter.finished()
        for bug in result.bugs:
            case, failure = bug.smallest
            name_known_defects(
                [failure.finding] if failure.finding else [], [case], runtime.source, platform
            )
            if bug.earlier:
                self._check_series(bug, scratch)
        if sorter.left:
            result.notes.append(
                f"Shrinking left out {counted(len(sorter.left), 'more failure')}. "
                "Mend these, and hunt again."
            )
        if sorter.slow:
            result.notes.append(
                f"{counted(len(sorter.slow), 'case')} timed out once, and then passed."
            )
        rerun = self.rerun
        saved = [bug for bug in result.bugs if bug.reproduces]
        if saved:
            cases = (case for bug in saved for form in bug.forms for case in form.series)
            merged = {case.name: case for case in (*self._earlier_cases(), *cases)}
            write_suite(merged.values(), result.folder, runtime.source, seed=result.seed)
        for bug in result.bugs:
            command, note = rerun + shlex.quote(bug.smallest.case.name), result.tolerance_note
            result.reports.append(
                write_up(result.folder, bug, runtime, target, self._settings, command, note)
            )
        self._write_page(target, result.summary, rerun)

    def _write_page(self, target: str, summary: str, rerun: str = "") -> None:
        if self._html is None:
            return
        result = self.result
        saved = [bug.smallest for bug in result.bugs if bug.reproduces]
        # The page gives each of its cases a command, and these have none.
        unsaved = [
            " ".join([f"{each.name}:", *each.finding.lines(), each.explanation])
            for each in (bug.smallest.result for bug in result.bugs if not bug.reproduces)
            if each.finding
        ]
        run = RunResult(
            # The summary has the largest error of the whole hunt.
            [replace(failure.result, largest_error=None) for failure in saved],
            "\n".join(filter(None, [result.error, *unsaved])) or None,
            findings=[failure.result.finding for failure in saved if failure.result.finding],
            notes=result.notes,
            tolerance=result.tolerance,
        )
        title = f"{result.folder.name}: {self._runtime.name} on {target}"
        page = page_html(run, [failure.case for failure in saved], title, rerun, summary)
        write_report(Path(self._html), page, *PAGE)


def _place(options: dict[str, Any]) -> Place:
    connection, board = take(Connection, options), options.pop("board", None)
    target, cpu, fpu = (options.pop(name, None) for name in ("target", "cpu", "fpu"))
    for flag, name in (("--target", target), ("--board", board)):
        if name is not None:
            given_path(flag, name)
    if board is not None and target is not None:
        raise InputError("Give --target or --board, not both.")
    if board is not None:
        return Place(board, connection, cpu, fpu)
    if connection != Connection() or cpu or fpu:
        raise InputError(
            "Probes, ports, --cpu and --fpu are for a board. Add --board, or drop them."
        )
    return Place("host" if target is None else target)
