"""Running suites: on the host, under an emulator, or on a board."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from threading import Thread
from typing import Any, TypeVar

from testgen.analysis.known_defects import name_known_defects
from testgen.api.coverage import look_at_kernel, ready_for_coverage
from testgen.api.report_files import ReportFiles
from testgen.api.reports import Reports, baseline_options, part_of
from testgen.errors import InputError, TestgenError
from testgen.model.case import Case
from testgen.model.parameters import given_path
from testgen.run import children
from testgen.run.agnostic_lanes import try_with_lanes_kept
from testgen.run.alone import mark_those_that_pass_alone
from testgen.run.boards import Connection
from testgen.run.boards.board import Board
from testgen.run.build import Build
from testgen.run.emulator import Emulator
from testgen.run.host import Host
from testgen.run.platform import Platform
from testgen.run.rerun import Place, rerun_command
from testgen.run.results import RunResult
from testgen.run.selection import chosen_names, known_names, skipped_results
from testgen.run.session import InterruptedRun, Progress, Session
from testgen.run.settings import PathName, Settings
from testgen.run.warnings import build_warnings, no_effect, unused_libraries
from testgen.runtimes import runtime_named
from testgen.suite import Suite
from testgen.suite.folder import opened
from testgen.suite.read import read_suite
from testgen.targets.load import load_target
from testgen.targets.riscv import has_vectors

Say = Callable[[str], None]
T = TypeVar("T", bound=Connection)

_FOR_RESULTS = (
    *("junit", "html", "json", "coverage"),
    *("known_failures", "baseline", "save_baseline", "fail_on_skip"),
)
_FOR_A_VERDICT = (*_FOR_RESULTS, "tolerance", "timeout")
_FOR_A_BOARD = ("probe", "gdb", "gdb_init", "baud", "unlock", "debug")
_ONLY_SPECIAL_CASES_FAIL = (
    "Only cases with infinities, NaN, denormals or -0 failed. If the kernel does not promise "
    "those, as under -ffast-math, add --exclude special_."
)


@dataclass
class _Trial:
    """What is asked of one target."""

    place: Place
    settings: Settings
    reports: Reports


def run_suite(
    folder: PathName,
    target: PathName = "host",
    *,
    only: str | Sequence[str] = (),
    progress: Progress | None = None,
    say: Say = print,
    **options: Any,
) -> RunResult:
    """Builds and runs a suite. The arguments are the options of `testgen run`."""
    (outcome,) = run_on_targets(folder, [target], only, progress, say, options)
    if isinstance(outcome, TestgenError):
        raise outcome
    return outcome


def run_on_targets(
    folder: PathName,
    targets: Sequence[PathName],
    only: str | Sequence[str],
    progress: Progress | None,
    say: Say,
    options: dict[str, Any],
) -> Iterator[RunResult | TestgenError]:
    """Each target's result, or the error that stopped it. The report files hold them all."""
    if options.get("debug"):
        _drop_idle(options, _FOR_A_VERDICT, "with --debug", say)
    exclude = options.pop("exclude", ())
    files = _report_files(folder, options, list(map(str, targets)))
    with files.explaining_early_endings():
        if options.get("debug") and len(targets) > 1:
            raise InputError("--debug takes one --target.")
        if files.coverage:
            ready_for_coverage(options)
        trials = _trials(targets, options, say)
        on_host = next((each.settings for each in trials if each.place.target == "host"), None)
        with _chosen(folder, only, exclude, files, on_host) as (suite, names):
            if files.coverage and suite.standalone:
                raise InputError("--coverage needs a suite that was written without --standalone.")
            say_once = cache(say)  # The targets have the same warnings.
            platforms = [platform_for(suite, t.place, t.settings, say_once) for t in trials]
            for trial, platform in zip(trials, platforms, strict=True):
                if len(trials) > 1:
                    say(f"On {trial.place.target}:")
                try:
                    run = _run(platform, trial, suite, names, files, progress, say)
                except TestgenError as error:
                    files.add_error(str(trial.place.target), str(error))
                    yield error
                    continue
                yield run
                if isinstance(run, InterruptedRun) and trial is not trials[-1]:
                    raise KeyboardInterrupt


def flash_suite(
    folder: PathName,
    board: PathName,
    *,
    only: str | Sequence[str] = (),
    exclude: str | Sequence[str] = (),
    build_only: bool = False,
    cpu: str | None = None,
    fpu: str | None = None,
    progress: Progress | None = None,
    say: Say = print,
    **options: Any,
) -> RunResult:
    """Builds, flashes and runs a suite. The arguments are the options of `testgen flash`."""
    if options.get("coverage") is not None:
        raise InputError("--coverage is for the host and QEMU. Use `testgen run`.")
    if build_only:
        _drop_idle(options, (*_FOR_RESULTS, *_FOR_A_BOARD), "with --build-only", say)
    elif options.get("debug"):
        _drop_idle(options, _FOR_A_VERDICT, "with --debug", say)
    files = _report_files(folder, options, [str(board)])
    with files.explaining_early_endings():
        baseline_files = baseline_options(options, Path(board).stem, [Path(board).stem])
        place = Place(board, take(Connection, options), cpu, fpu)
        trial = _trial(place, options | baseline_files)
        with _chosen(folder, only, exclude, files) as (suite, names), ExitStack() as stack:
            platform = platform_for(suite, place, trial.settings, say)
            assert isinstance(platform, Board)
            if build_only:
                return _build_only(platform, [c for c in suite.cases if c.name in names], say)
            platform.connect(stack)
            return _run(platform, trial, suite, names, files, progress, say)


def platform_for(suite: Suite, place: Place, settings: Settings, say: Say) -> Platform:
    target, connection, cpu, fpu = place
    runtime = runtime_named(suite.runtime)
    settings = settings.with_library(library := runtime.own_library())
    if library and runtime.built_in == "reference" and settings.runtime_root is not None:
        raise InputError(f"{suite.runtime} names its own files. Drop --runtime-root.")
    if suite.runtime == "reference" and settings.runtime_root is not None:
        # Else testgen's own kernels would pass in place of the library that the user meant.
        raise InputError(
            "These cases are for reference, testgen's own kernels, which would ignore "
            "--runtime-root. Give --runtime when you write the suite or start the hunt."
        )
    given_path("--target" if connection is None else "--board", target)
    for warning in build_warnings(suite, settings):
        say(warning)
    if connection is not None:
        return Board(suite, settings, str(target), connection, cpu, fpu, say)
    if target == "host":
        return Host(suite, settings)
    return Emulator(suite, settings, load_target(target))


def take(kind: type[T], options: dict[str, Any]) -> T:
    return kind(**{f.name: options.pop(f.name) for f in fields(kind) if f.name in options})


def _drop_idle(options: dict[str, Any], names: Sequence[str], why: str, say: Say) -> None:
    for name in names:
        if options.pop(name, None):
            say(no_effect("--" + name.replace("_", "-"), why))


def _report_files(folder: PathName, options: dict[str, Any], targets: list[str]) -> ReportFiles:
    paths = {name: options.pop(name, None) for name in ("junit", "html", "json", "coverage")}
    return ReportFiles(Path(os.path.realpath(folder)).name, targets=targets, **paths)


def _trial(place: Place, options: dict[str, Any]) -> _Trial:
    for_reports = {f.name: options.pop(f.name) for f in fields(Reports) if f.name in options}
    return _Trial(place, Settings(**options), Reports(**for_reports))


def _trials(targets: Sequence[PathName], options: dict[str, Any], say: Say) -> list[_Trial]:
    """An option that only some of the targets can take goes to those."""
    names = [
        "host" if each == "host" else load_target(given_path("--target", each)).name
        for each in targets
    ]
    measured = [name for name in names if name != "host"]
    if options.get("baseline") is not None or options.get("save_baseline") is not None:
        if not measured:
            raise InputError(
                "The host counts no cost to compare. Add --target, such as mps2-an386."
            )
        if len(set(measured)) < len(measured):
            raise InputError("Baselines go by a target's name, and two share one. Rename a file.")
    with_vectors = [each for each in targets if each != "host" and has_vectors(load_target(each))]
    trials = []
    for target, name in zip(targets, names, strict=True):
        own = options | {"baseline": None, "save_baseline": None}
        own |= baseline_options(options, name, measured)
        if measured and "host" in names:
            idle = ["console", "compiler"] if name == "host" else ["sanitize"]
            _drop_idle(own, idle, f"on {name}", say)
        if with_vectors and target not in with_vectors:
            _drop_idle(own, ["vector_length"], f"on {name}", say)
        trials.append(_trial(Place(target), own))
    return trials


@contextmanager
def _chosen(
    folder: PathName,
    only: str | Sequence[str],
    exclude: str | Sequence[str],
    files: ReportFiles,
    on_host: Settings | None = None,
) -> Iterator[tuple[Suite, set[str]]]:
    """Reads the suite. With settings `on_host`, an edited kernel compiles meanwhile."""
    path = given_path("The suite's folder", folder)
    with opened(path):
        helper = Thread(target=Build(path, on_host, "host").make_ahead if on_host else None)
        helper.start()
        try:
            suite = read_suite(path)
            helper.join()
        except BaseException:
            while helper.is_alive():
                children.kill_started_by(helper)
                helper.join(0.05)
            raise
        names = chosen_names(suite, only, exclude)
        files.case_names = [name for name in suite.names if name in names]
        yield suite, names


def _run(
    platform: Platform,
    trial: _Trial,
    suite: Suite,
    names: set[str],
    files: ReportFiles,
    progress: Progress | None,
    say: Say,
) -> RunResult:
    cases = [case for case in suite.cases if case.name in names]
    if platform.settings.debug:
        return _debug(platform, cases, say)
    run = RunResult([])
    with platform.build.opened() if cases else nullcontext():
        if cases:
            platform.configure()
            known = known_names(trial.reports.known, suite.names)
            run = Session(platform, suite.standalone, progress, known).run(cases)
            if not suite.standalone:
                try_with_lanes_kept(run, platform, cases)
            if not isinstance(platform, Board):  # There each try would wear the flash.
                mark_those_that_pass_alone(run, platform, suite.standalone, cases)
            run.notes += platform.build.adapters.notes()
            run.notes += unused_libraries(suite, platform.build)
            failed = {result.name for result in run.failures}
            if failed and failed <= {case.name for case in cases if case.special}:
                run.notes.append(_ONLY_SPECIAL_CASES_FAIL)
        run.tolerance = None if suite.standalone else platform.settings.tolerance
        run.results += skipped_results(suite, names)
        trial.reports.finish(run, suite, platform.name)
        run = look_at_kernel(
            run, platform, suite, bool(files.coverage), not trial.reports.no_suspects
        )
    name_known_defects(run.findings, suite.cases, suite.runtime, platform)
    title = f"{files.name}: {suite.runtime_name} on {platform.name}"
    rerun = rerun_command(suite.folder, trial.place, trial.settings)
    files.add(part_of(files, str(trial.place.target), run, suite, title, rerun))
    return run


def _debug(platform: Platform, cases: list[Case], say: Say) -> RunResult:
    if len(cases) != 1:
        raise InputError(f"--debug takes one case, not {len(cases)}. Name it with --only.")
    with platform.build.opened():
        platform.configure()
        images, skipped = platform.images(cases)
        if skipped:
            raise InputError(f"{cases[0].name} does not fit. {skipped[0].message}")
        platform.debug(images[0], say)
    return RunResult([], built_only=True)


def _build_only(board: Board, cases: list[Case], say: Say) -> RunResult:
    if not cases:
        raise InputError("Every chosen case is skipped, so there is nothing to build.")
    if not board.knows_cpu:
        say("Built for cortex-m0, whose code runs on any Cortex-M. --cpu and --fpu choose another.")
    with board.build.opened():
        board.configure()
        images, skipped = board.images(cases)
        out = board.build.folder / "images"
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        for number, image in enumerate(images, 1):
            for suffix in (".elf", ".hex", ".bin"):
                shutil.copy(board.convert(image, suffix), out / f"image_{number}{suffix}")
            say(f"Wrote {out}/image_{number}.elf, .hex and .bin: {len(image.cases)} case(s)")
    return RunResult(skipped, built_only=bool(images))
