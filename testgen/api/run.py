"""Running suites: on the host, under an emulator, or on a board."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, fields, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from testgen.analysis.known_defects import name_known_defects
from testgen.api.chosen import Chosen, Suites, chosen_from
from testgen.api.coverage import look_at_kernel, ready_for_coverage
from testgen.api.report_files import ReportFiles
from testgen.api.reports import Reports, baseline_options, part_of
from testgen.errors import InputError, TestgenError, ToolError
from testgen.model.case import Case
from testgen.run.agnostic_lanes import try_with_lanes_kept
from testgen.run.alone import mark_those_that_pass_alone
from testgen.run.boards import Connection
from testgen.run.boards.board import Board
from testgen.run.emulator import Emulator
from testgen.run.host import Host
from testgen.run.merging import merged, share_of
from testgen.run.platform import Platform
from testgen.run.rerun import Place, rerun_command
from testgen.run.results import CaseResult, RunResult, Status
from testgen.run.selection import skipped_results
from testgen.run.session import InterruptedRun, Progress, Session
from testgen.run.settings import PathName, Settings
from testgen.run.warnings import build_warnings, no_effect, unused_libraries
from testgen.runtimes import runtime_named
from testgen.suite import Suite
from testgen.targets.load import load_target
from testgen.targets.riscv import has_vectors
from testgen.user_path import given_path
from testgen.words import counted

Say = Callable[[str], None]
T = TypeVar("T", bound=Connection)

_FOR_RESULTS = (
    *("junit", "html", "json", "coverage"),
    *("known_failures", "baseline", "save_baseline", "fail_on_skip"),
    *("update_known_failures", "max_slowdown"),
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
    folder: PathName | Sequence[PathName] | Suites,
    target: PathName = "host",
    *,
    only: str | Sequence[str] = (),
    progress: Progress | None = None,
    say: Say = print,
    **options: Any,
) -> RunResult:
    """Builds and runs a suite, or several. The arguments are the options of `testgen run`."""
    (outcome,) = run_on_targets(Suites.given(folder), [target], only, progress, say, options)
    if isinstance(outcome, TestgenError):
        raise outcome
    return outcome


def run_on_targets(
    suites: Suites,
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
    files = _report_files(suites.name, options, list(map(str, targets)))
    with files.explaining_early_endings():
        if options.get("debug") and len(targets) > 1:
            raise InputError("--debug takes one --target.")
        if files.coverage:
            ready_for_coverage(options)
        trials = _trials(targets, options, say)
        on_host = next((each.settings for each in trials if each.place.target == "host"), None)
        with chosen_from(suites, only, exclude, trials[0].settings.build_dir, on_host) as chosen:
            files.case_names = chosen.listed
            if files.coverage and any(suite.standalone for suite in chosen.builds):
                raise InputError("--coverage needs a suite that was written without --standalone.")
            say_once = cache(say)  # The targets have the same warnings.
            places = [_platforms(chosen, trial, say_once) for trial in trials]
            for trial, platforms in zip(trials, places, strict=True):
                if len(trials) > 1:
                    say(f"On {trial.place.target}:")
                try:
                    run = _run(platforms, trial, chosen, files, progress, say)
                except TestgenError as error:
                    for each in filter(None, [files, *(m.reports for m in suites.members)]):
                        each.add_error(str(trial.place.target), str(error))
                    yield error
                    continue
                yield run
                if isinstance(run, InterruptedRun) and trial is not trials[-1]:
                    raise KeyboardInterrupt


def _platforms(chosen: Chosen, trial: _Trial, say: Say) -> list[Platform]:
    """One for each build. Beside other runtimes, `reference` leaves their root to them."""
    if len(chosen.builds) == 1:
        return [platform_for(chosen.builds[0], trial.place, trial.settings, say)]
    takes_root = [runtime_named(suite.runtime).built_in != "reference" for suite in chosen.builds]
    platforms = []
    for number, (suite, takes_it) in enumerate(zip(chosen.builds, takes_root, strict=True), 1):
        settings = trial.settings
        if any(takes_root) and not takes_it:
            settings = replace(settings, runtime_root=None)
        if settings.build_dir is not None:
            settings = replace(settings, build_dir=Path(settings.build_dir, str(number)))
        platforms.append(platform_for(suite, trial.place, settings, say))
    return platforms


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
    suites = Suites.given(folder)
    files = _report_files(suites.name, options, [str(board)])
    with files.explaining_early_endings():
        baseline_files = baseline_options(options, Path(board).stem, [Path(board).stem])
        place = Place(board, take(Connection, options), cpu, fpu)
        trial = _trial(place, options | baseline_files)
        with chosen_from(suites, only, exclude) as chosen, ExitStack() as stack:
            files.case_names, suite = chosen.listed, chosen.builds[0]
            platform = platform_for(suite, place, trial.settings, say)
            assert isinstance(platform, Board)
            if build_only:
                return _build_only(platform, chosen.cases_of(suite), say)
            platform.connect(stack)
            return _run([platform], trial, chosen, files, progress, say)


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


def _report_files(name: str, options: dict[str, Any], targets: list[str]) -> ReportFiles:
    paths = {key: options.pop(key, None) for key in ("junit", "html", "json", "coverage")}
    return ReportFiles(name, targets=targets, **paths)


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
        if name == "host":
            own.pop("max_slowdown", None)
        if measured and "host" in names:
            idle = ["console", "compiler"] if name == "host" else ["sanitize"]
            _drop_idle(own, idle, f"on {name}", say)
        if with_vectors and target not in with_vectors:
            _drop_idle(own, ["vector_length"], f"on {name}", say)
        trials.append(_trial(Place(target), own))
        trials[-1].reports.known = trials[0].reports.known  # An update goes from one to the next.
    return trials


def _run(
    platforms: Sequence[Platform],
    trial: _Trial,
    chosen: Chosen,
    files: ReportFiles,
    progress: Progress | None,
    say: Say,
) -> RunResult:
    """On one target, with a platform for each of the builds."""
    builds = [
        (p, suite, chosen.cases_of(suite))
        for p, suite in zip(platforms, chosen.builds, strict=True)
    ]
    if trial.settings.debug:
        platform, _, cases = max(builds, key=lambda build: len(build[2]))
        return _debug(platform, [case for *_, own in builds for case in own], say)
    parts: list[RunResult] = []
    for platform, suite, cases in builds:
        try:
            if any(isinstance(part, InterruptedRun) for part in parts):
                raise ToolError(str(parts[-1].error))
            parts.append(_run_build(platform, trial.reports, suite, chosen, files, progress))
        except TestgenError as error:
            if len(builds) == 1:
                raise
            unrun = [
                CaseResult(case.name, Status.NOT_RUN, operator=case.operator.name) for case in cases
            ]
            parts.append(RunResult(unrun, str(error), error_status=error.exit_status))
    run, whole, target = merged(parts), chosen.whole, platforms[0].name
    trial.reports.finish(run, whole, target)
    runtimes = ", ".join(dict.fromkeys(suite.runtime_name for suite in chosen.builds))
    title, label = f"{files.name}: {runtimes} on {target}", str(trial.place.target)
    rerun = rerun_command(chosen.folders, trial.place, trial.settings)
    files.add(part_of(files, label, run, whole, title, rerun))
    for member, suite in chosen.members:
        if member.reports is not None:
            own, title = (
                share_of(run, member.label),
                f"{member.label}: {suite.runtime_name} on {target}",
            )
            rerun = rerun_command([suite.folder], trial.place, trial.settings)
            member.reports.add(part_of(member.reports, label, own, suite, title, rerun))
    return run


def _run_build(
    platform: Platform,
    reports: Reports,
    suite: Suite,
    chosen: Chosen,
    files: ReportFiles,
    progress: Progress | None,
) -> RunResult:
    run, cases = RunResult([]), chosen.cases_of(suite)
    with platform.build.opened() if cases else nullcontext():
        if cases:
            platform.configure()
            known = reports.known.expected(suite, platform.name)
            may_hang = chosen.names if reports.update_known_failures else known
            run = Session(platform, suite.standalone, progress, may_hang).run(cases)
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
        run.results += skipped_results(suite, chosen.names)
        reports.explain(run, suite, platform.name)
        run = look_at_kernel(run, platform, suite, bool(files.coverage), not reports.no_suspects)
    name_known_defects(run.findings, suite.cases, suite.runtime, platform)
    return InterruptedRun(**vars(run)) if run.was_interrupted else run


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
            say(
                f"Wrote {out}/image_{number}.elf, .hex and .bin: "
                f"{counted(len(image.cases), 'case')}"
            )
    return RunResult(skipped, built_only=bool(images))
