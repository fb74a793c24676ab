"""Hunting for failing cases, and shrinking one from a suite."""

import secrets
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from testgen.analysis.page import page_html
from testgen.api.generate import chosen_formats, write_suite
from testgen.api.reports import PAGE, write_report
from testgen.api.run import Say, platform_for, take
from testgen.case import Case
from testgen.errors import InputError, ToolError, UnsupportedError
from testgen.hunt.drawing import Drawing, pinnable
from testgen.hunt.findings import Bug, Sorter
from testgen.hunt.runner import pipe_of, write_runner
from testgen.hunt.search import Failure, Tally, search
from testgen.hunt.stream import Stream
from testgen.hunt.write_up import write_up
from testgen.ops import kit_named
from testgen.ops.shared.requests import SUITE_OPTIONS
from testgen.run.boards import Connection
from testgen.run.boards.board import Board
from testgen.run.cortex_m import CortexM
from testgen.run.platform import Platform
from testgen.run.rerun import Place, rerun_command
from testgen.run.results import RunResult, Status
from testgen.run.selection import select
from testgen.run.settings import PathName, Settings
from testgen.runtimes import runtime_named
from testgen.suite import MANIFEST
from testgen.suite.folder import opened
from testgen.suite.read import read_suite

_USUAL_SECONDS = 60
# Shrinking a hang waits this long at every step.
_USUAL_TIMEOUT = 1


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

    @property
    def summary(self) -> str:
        counts, seconds = self.tally.counts, self.tally.seconds
        usual = (Status.PASSED, Status.FAILED)
        verdicts = ", ".join(f"{counts[s]:,} {s}" for s in Status if counts[s] or s in usual)
        timed = f" in {seconds:.1f} s, with --seed {self.seed}" if seconds else ""
        return f"{verdicts}{timed}. {len(self.bugs)} finding(s)."

    @property
    def exit_status(self) -> int:
        none_ran = not self.tally.counts[Status.PASSED] + self.tally.counts[Status.FAILED]
        return 1 if self.bugs else 3 if self.error else int(none_ran)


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
    progress: Callable[[Tally], None] = lambda tally: None,
    say: Say = print,
    **options: Any,
) -> HuntResult:
    """The arguments are the options of `testgen hunt`."""
    kit, chosen = kit_named(operator), runtime_named(runtime)
    if (seconds is not None and not seconds > 0) or (cases is not None and cases < 1):
        raise InputError("--seconds and --cases must be above 0.")
    single = SUITE_OPTIONS["rounding"].parse(rounding) == "single"
    if single and not chosen.can_round_once:
        raise UnsupportedError(f"{runtime} has no build with single rounding. Drop --rounding.")
    given = [(option, options.pop(option.name, None)) for option in pinnable(kit)]
    pinned = {option.name: option.parse(value) for option, value in given if value is not None}
    formats = chosen_formats(kit.operator, chosen, dtype, bias_bits, None)
    seed = secrets.randbelow(10**6) if seed is None else seed
    drawing = Drawing(kit, chosen, formats, pinned, seed, single)
    folder = Path("generated", f"hunt-{operator}-{runtime}") if out is None else Path(out)
    job = _Job(HuntResult(folder, seed), runtime, options, say)
    tally, limit = job.result.tally, _USUAL_SECONDS if cases is seconds is None else seconds
    with job.started(drawing.case(0)) as (platform, stream, sorter):
        if isinstance(platform, CortexM):
            drawing.ram = platform.target.free_ram
        try:
            search(stream, drawing, tally, limit, cases, progress)
        except KeyboardInterrupt:
            job.result.notes.append("The search was interrupted.")
            if tally.failures:
                say("Shrinking what was found. Another Ctrl-C writes it as it is.")
        finally:
            sorter.left = list(tally.failures)
        if tally.failures:
            sorter.sort(tally.failures, [case() for case in tally.passes])
    if tally.counts[Status.SKIPPED]:
        job.result.notes.append(f"The first case to be skipped: {tally.skip_reason}")
    return job.result


def shrink_case(
    folder: PathName, case: str, out: PathName | None = None, *, say: Say = print, **options: Any
) -> HuntResult:
    """The arguments are those of `testgen shrink`."""
    with opened(Path(folder)):
        suite = read_suite(folder)
    names = select(suite.names, [case])
    if len(names) > 1:
        raise InputError(f"'{case}' matches {len(names)} cases. Give the whole name of one.")
    if reason := dict(suite.skipped).get(name := names.pop()):
        raise InputError(f"{name} is skipped in this suite: {reason.rstrip('.')}.")
    chosen = next(each for each in suite.cases if each.name == name)
    usual = Path("generated", f"shrunk-{chosen.operator.name}-{suite.runtime}")
    result = HuntResult(usual if out is None else Path(out), suite.seed)
    with _Job(result, suite.runtime, options, say).started(chosen) as (_, stream, sorter):
        outcome = stream.run(chosen)
        result.tally.counts[outcome.status] += 1
        if outcome.status is Status.FAILED:
            sorter.sort([Failure(chosen, outcome)], [])
        else:
            verdict = f"is skipped: {outcome.message}" if outcome.message else "passes here."
            result.notes.append(f"There is nothing to shrink: {name} {verdict}")
    return result


class _Job:
    """What a hunt and a shrink share: the runner before, and the files after."""

    def __init__(self, result: HuntResult, runtime: str, options: dict[str, Any], say: Say) -> None:
        self.result, self._runtime, self._say = result, runtime_named(runtime), say
        self._html = options.pop("html", None)
        self._place = _place(options)
        self._settings = Settings(**options)
        self._timeout = options.get("timeout", _USUAL_TIMEOUT)
        if self._html is not None:
            write_report(Path(self._html), b"", *PAGE)
        self._earlier_cases()

    @contextmanager
    def started(self, example: Case) -> Iterator[tuple[Platform, Stream, Sorter]]:
        builds = Path(self._settings.build_dir or self.result.folder / ".testgen-build")
        # Each place has its own, so that hunts side by side never share a pipe.
        place = Path(self._place.target).stem + "-board" * (self._place.connection is not None)
        folder = builds / f"hunt-{example.operator.name}-{place}"
        runner = write_runner(folder, self._runtime.name, example)
        settings = replace(self._settings, runner="small", build_dir=None, timeout=self._timeout)
        platform = platform_for(runner, self._place, settings, self._say)
        with ExitStack() as stack:
            if isinstance(platform, Board):
                platform.connect(stack)
            stack.enter_context(platform.build.opened())
            platform.configure()
            images, _ = platform.images(runner.cases)
            image = images[0]._replace(pipe=pipe_of(runner))
            stream = stack.enter_context(closing(Stream(platform, image, self._runtime)))
            sorter = Sorter(stream, self._say)
            try:
                yield platform, stream, sorter
            except KeyboardInterrupt:
                self.result.notes.append("Shrinking was interrupted.")
            except ToolError as error:
                self.result.error = str(error)
        self._write(sorter, platform.name)

    def _earlier_cases(self) -> list[Case]:
        """Earlier findings are regression tests, so new ones join them."""
        folder = self.result.folder
        if not (folder / MANIFEST).exists():
            return []
        with opened(folder):
            suite = read_suite(folder)
        if suite.runtime != self._runtime.name or suite.standalone or suite.skipped:
            raise InputError(
                f"{folder} holds a suite that findings cannot join. Choose another --out."
            )
        return suite.cases

    def _write(self, sorter: Sorter, target: str) -> None:
        result, runtime = self.result, self._runtime
        result.bugs = sorter.finished()
        if sorter.left:
            result.notes.append(
                f"{len(sorter.left)} more failure(s) were not shrunk. Mend these, and hunt again."
            )
        if sorter.slow:
            result.notes.append(f"{len(sorter.slow)} case(s) timed out once, and then passed.")
        cases = [bug.smallest.case for bug in result.bugs]
        rerun = rerun_command(result.folder, self._place, self._settings)
        if cases:
            forms = (form.smallest.case for bug in result.bugs for form in bug.forms)
            merged = {case.name: case for case in (*self._earlier_cases(), *forms)}
            write_suite(merged.values(), result.folder, runtime.name, seed=result.seed)
        kernel_files = [str(path) for path in self._settings.kernel_sources]
        for bug, case in zip(result.bugs, cases, strict=True):
            command = rerun + shlex.quote(case.name)
            result.reports.append(
                write_up(result.folder, bug, runtime, target, kernel_files, command)
            )
        if self._html is not None:
            results = [bug.smallest.result for bug in result.bugs]
            findings = [each.finding for each in results if each.finding]
            run = RunResult(results, result.error, findings=findings, notes=result.notes)
            title = f"{result.folder.name}: {runtime.name} on {target}"
            write_report(
                Path(self._html), page_html(run, cases, title, rerun, result.summary), *PAGE
            )


def _place(options: dict[str, Any]) -> Place:
    connection, board = take(Connection, options), options.pop("board", None)
    target, cpu, fpu = (options.pop(name, None) for name in ("target", "cpu", "fpu"))
    if board is not None and target is not None:
        raise InputError("Give --target or --board, not both.")
    if board is not None:
        return Place(board, connection, cpu, fpu)
    if connection != Connection() or cpu or fpu:
        raise InputError(
            "Probes, ports, --cpu and --fpu are for a board. Add --board, or drop them."
        )
    return Place(target or "host")
