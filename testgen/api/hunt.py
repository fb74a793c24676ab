"""Hunting for failing cases, and shrinking one from a suite."""

import secrets
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from testgen.analysis.known_defects import name_known_defects
from testgen.analysis.measures import number_text
from testgen.analysis.page import page_html
from testgen.analysis.results_json import results_of
from testgen.api.generate import chosen_formats, write_suite
from testgen.api.hunted_suspects import add_bugs_suspects
from testgen.api.kernel_job import quiet_platform
from testgen.api.report_files import PAGE, Part, ReportFiles, write_report
from testgen.api.run import Say, platform_for, take
from testgen.errors import InputError, ToolError
from testgen.model.case import Case
from testgen.model.parameters import given_path
from testgen.model.whole_model import is_whole
from testgen.ops import spec_named
from testgen.run.boards import Connection
from testgen.run.boards.board import Board
from testgen.run.host import Host
from testgen.run.images import CrossPlatform
from testgen.run.platform import Platform
from testgen.run.rerun import Place, rerun_command
from testgen.run.results import RunResult, Status
from testgen.run.selection import select
from testgen.run.session import Session
from testgen.run.settings import PathName, Settings
from testgen.runtimes import runtime_named
from testgen.search.bug import Bug
from testgen.search.drawing import NO_FLOAT16, Drawing, pinnable
from testgen.search.findings import Sorter
from testgen.search.guided_hunt import BLIND_CASES, search_with_guide
from testgen.search.judge import Trials
from testgen.search.runner import pipe_of, write_runner
from testgen.search.search import Failure, Tally, search
from testgen.search.stream import Stream
from testgen.search.traced import Built, Workshop, c_sources, set_aside
from testgen.search.write_up import write_up
from testgen.suite import MANIFEST, Suite
from testgen.suite.folder import opened
from testgen.suite.read import read_suite
from testgen.words import counted

USUAL_SECONDS = 60
# Shrinking a hang waits this long at every step.
_USUAL_TIMEOUT = 1
_LONGEST_HISTORY = 4096


@dataclass
class HuntResult:
    folder: Path
    seed: int
    tally: Tally = field(default_factory=Tally)
    bugs: list[Bug] = field(default_factory=list)
    reports: list[Path] = field(default_factory=list)
    """One for each bug."""
    notes: list[str] = field(default_factory=list)
    error: str | None = None
    tolerance: float | None = None
    """The user's own, from --tolerance."""

    @property
    def tolerance_note(self) -> str:
        if self.tolerance is None:
            return ""
        largest = self.tally.largest_error
        seen = "" if largest is None else f" The largest error seen is {number_text(largest)}."
        return f"--tolerance {number_text(self.tolerance)} was used.{seen}"

    @property
    def summary(self) -> str:
        counts, seconds = self.tally.counts, self.tally.seconds
        usual = (Status.PASSED, Status.FAILED)
        verdicts = ", ".join(f"{counts[s]:,} {s}" for s in Status if counts[s] or s in usual)
        timed = f" in {seconds:.1f} s, with --seed {self.seed}" if seconds else ""
        return (
            f"{verdicts}{timed}. {counted(len(self.bugs), 'finding')}. {self.tolerance_note}"
        ).rstrip()

    @property
    def exit_status(self) -> int:
        none_ran = not self.tally.counts[Status.PASSED] + self.tally.counts[Status.FAILED]
        return 1 if self.bugs else 3 if self.error else int(none_ran)

    def part(self, target: str, page: bytes = b"") -> Part:
        """What the report files say of it. Its cases are the smallest one of each finding."""
        failures = [bug.smallest.result for bug in self.bugs]
        findings = [failure.finding for failure in failures if failure.finding]
        run = RunResult(
            failures, self.error, findings=findings, notes=self.notes, tolerance=self.tolerance
        )
        own = {"exit_status": self.exit_status, "summary": self.summary, "seed": self.seed}
        results = results_of(run, target, counts=self.tally.counts, **own)
        return Part(target, self.summary, self.exit_status, b"", page, results)


def hunt_operator(
    operator: str,
    out: PathName | None = None,
    *,
    runtime: str = "reference",
    seconds: float | None = None,
    cases: int | None = None,
    seed: int | None = None,
    dtype: str | Sequence[str] | None = None,
    bias_bits: int | None = None,
    rounding: str | None = None,
    no_suspects: bool = False,
    progress: Callable[[Tally], None] = lambda tally: None,
    say: Say = print,
    **options: Any,
) -> HuntResult:
    """The arguments are the options of `testgen hunt`."""
    with reporting(f"hunt {operator}", options) as finish:
        spec, chosen = spec_named(operator), runtime_named(runtime)
        check_budget(seconds, cases)
        given = [(option, options.pop(option.name, None)) for option in pinnable(spec)]
        pinned = {option.name: option.parse(value) for option, value in given if value is not None}
        formats = chosen_formats(spec.operator, chosen, dtype, bias_bits, None)
        seed = secrets.randbelow(10**6) if seed is None else seed
        drawing = Drawing(spec, chosen, formats, pinned, seed, chosen.rules_named(rounding))
        folder = (
            Path("generated", f"hunt-{operator}-{chosen.name}")
            if out is None
            else given_path("--out", out)
        )
        example = drawing.case(0)
        job = HuntJob(HuntResult(folder, seed), runtime, options, say)
        tally, limit = job.result.tally, USUAL_SECONDS if cases is seconds is None else seconds

        def history(case: Case) -> list[Case]:
            return list(map(drawing.case, range(tally.numbers[case.name])[-_LONGEST_HISTORY:]))

        with job.started(example) as (platform, stream, sorter):
            if isinstance(platform, CrossPlatform):
                drawing.ram = platform.target.free_ram
            try:
                if (cases is None or cases > BLIND_CASES) and (traced := job.traced()):
                    search_with_guide(stream, traced, drawing, tally, limit, cases, progress)
                else:
                    search(stream, drawing, tally, limit, cases, progress)
            except KeyboardInterrupt:
                job.result.notes.append("The search was interrupted.")
                if tally.failures:
                    say("Shrinking what was found. Another Ctrl-C writes it as it is.")
            finally:
                sorter.left = list(tally.failures)
            if tally.failures:
                passing = [case() for case in tally.passes]
                sorter.sort(tally.failures, passing, history)
                if not no_suspects:
                    stream.close()
                    job.result.notes += add_bugs_suspects(
                        sorter.bugs, tally.failures, passing, platform, job.runner
                    )
        if tally.counts[Status.SKIPPED]:
            job.result.notes.append(f"The first case to be skipped: {tally.skip_reason}")
        return finish(job.result)


def shrink_case(
    folder: PathName, case: str, out: PathName | None = None, *, say: Say = print, **options: Any
) -> HuntResult:
    """The arguments are those of `testgen shrink`."""
    with reporting(f"shrink {case}", options) as finish:
        with opened(given_path("The suite's folder", folder)):
            suite = read_suite(folder)
        names = select(suite.names, [case], asked="The name")
        if len(names) > 1:
            raise InputError(f"'{case}' matches {len(names)} cases. Give the whole name of one.")
        if reason := dict(suite.skipped).get(name := names.pop()):
            raise InputError(f"{name} is skipped in this suite: {reason.rstrip('.')}.")
        chosen = next(each for each in suite.cases if each.name == name)
        if chosen.is_float16:
            raise InputError(NO_FLOAT16)
        if is_whole(chosen):
            raise InputError(f"{name} is a whole model. Shrink the layer that its finding names.")
        usual = Path("generated", f"shrunk-{chosen.operator.name}-{suite.runtime_name}")
        result = HuntResult(usual if out is None else given_path("--out", out), suite.seed)
        before = suite.cases[: suite.cases.index(chosen)]
        earlier = [each for each in before if each.operator.name == chosen.operator.name]
        with HuntJob(result, suite.runtime, options, say).started(chosen) as (_, stream, sorter):
            outcome = stream.run(chosen)
            if outcome.status is Status.PASSED and earlier:
                stream.close()
                outcome = [stream.run(each) for each in (*earlier, chosen)][-1]
            result.tally.count(outcome)
            if outcome.status is Status.FAILED:
                sorter.sort([Failure(chosen, outcome)], [], lambda _: earlier)
            else:
                verdict = f"is skipped: {outcome.message}" if outcome.message else "passes here."
                result.notes.append(f"There is nothing to shrink: {name} {verdict}")
        return finish(result)


def check_budget(seconds: float | None, cases: int | None) -> None:
    if (seconds is not None and not seconds > 0) or (cases is not None and cases < 1):
        raise InputError("--seconds and --cases must be above 0.")


@contextmanager
def reporting(title: str, options: dict[str, Any]) -> Iterator[Callable[[HuntResult], HuntResult]]:
    """Gives the function that writes a result as JSON. The job itself writes the page."""
    target = str(options.get("target") or options.get("board") or "host")
    page = ReportFiles(title, html=options.get("html"))
    json = ReportFiles(title, json=options.pop("json", None), targets=[target])

    def finish(result: HuntResult) -> HuntResult:
        json.add(result.part(target))
        return result

    with page.explaining_early_endings(), json.explaining_early_endings():
        yield finish


class HuntJob:
    """What a hunt and a shrink share: the runner before, and the files after."""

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
