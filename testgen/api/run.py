"""Running suites: on the host, under an emulator, or on a board."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import fields, replace
from pathlib import Path
from threading import Thread
from typing import Any, TypeVar

from testgen.api.reports import Reports
from testgen.case import Case
from testgen.errors import InputError, TestgenError
from testgen.run.boards import Connection
from testgen.run.boards.board import Board
from testgen.run.build import Build
from testgen.run.emulator import Emulator
from testgen.run.host import Host
from testgen.run.platform import Platform
from testgen.run.rerun import Place, rerun_command
from testgen.run.results import CaseResult, RunResult, Status
from testgen.run.selection import select
from testgen.run.session import Progress, Session
from testgen.run.settings import PathName, Settings
from testgen.suite import Suite
from testgen.suite.folder import opened
from testgen.suite.read import read_suite
from testgen.targets.load import load_target

Say = Callable[[str], None]
T = TypeVar("T", Reports, Connection)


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
    if target == "host" and (options.get("baseline") or options.get("save_baseline")):
        raise InputError("The host counts no cost to compare. Add --target, such as mps2-an386.")
    reports, settings, place = take(Reports, options), Settings(**options), Place(target)

    def ahead() -> None:
        if target == "host":
            with suppress(TestgenError):  # The build that follows reports it.
                Build(Path(folder), settings, "host").make_ahead()

    with _chosen(folder, only, ahead) as (suite, names):
        return _run(
            platform_for(suite, place, settings, say), place, suite, names, reports, progress, say
        )


def flash_suite(
    folder: PathName,
    board: PathName,
    *,
    only: str | Sequence[str] = (),
    build_only: bool = False,
    cpu: str | None = None,
    fpu: str | None = None,
    progress: Progress | None = None,
    say: Say = print,
    **options: Any,
) -> RunResult:
    """Builds, flashes and runs a suite. The arguments are the options of `testgen flash`."""
    reports, connection = take(Reports, options), take(Connection, options)
    settings, place = Settings(**options), Place(board, connection, cpu, fpu)
    with _chosen(folder, only) as (suite, names), ExitStack() as stack:
        platform = platform_for(suite, place, settings, say)
        assert isinstance(platform, Board)
        if build_only:
            return _build_only(platform, [c for c in suite.cases if c.name in names], say)
        platform.connect(stack)
        return _run(platform, place, suite, names, reports, progress, say)


def platform_for(suite: Suite, place: Place, settings: Settings, say: Say) -> Platform:
    target, connection, cpu, fpu = place
    if suite.runtime == "reference" and settings.runtime_root is not None:
        # Else testgen's own kernels would pass in place of the library that the user meant.
        raise InputError(
            "These cases are for reference, testgen's own kernels, which would ignore "
            "--runtime-root. Give --runtime when you write the suite or start the hunt."
        )
    if connection is not None:
        return Board(suite, settings, str(target), connection, cpu, fpu, say)
    if target == "host":
        return Host(suite, settings)
    loaded = load_target(Path(target) if not isinstance(target, str) else target)
    return Emulator(suite, settings, replace(loaded, console=settings.console or loaded.console))


def take(kind: type[T], options: dict[str, Any]) -> T:
    return kind(**{f.name: options.pop(f.name) for f in fields(kind) if f.name in options})


@contextmanager
def _chosen(
    folder: PathName, only: str | Sequence[str], meanwhile: Callable[[], None] | None = None
) -> Iterator[tuple[Suite, set[str]]]:
    with opened(Path(folder)):
        helper = Thread(target=meanwhile)
        helper.start()
        try:
            suite = read_suite(folder)
        finally:
            helper.join()
        yield suite, select(suite.names, [only] if isinstance(only, str) else only)


def _run(
    platform: Platform,
    place: Place,
    suite: Suite,
    names: set[str],
    reports: Reports,
    progress: Progress | None,
    say: Say,
) -> RunResult:
    cases = [case for case in suite.cases if case.name in names]
    if platform.settings.debug:
        return _debug(platform, cases, say)
    run = RunResult([])
    if cases:
        with platform.build.opened():
            platform.configure()
            run = Session(platform, suite.standalone, progress).run(cases)
    run.tolerance = platform.settings.tolerance
    run.results += [
        CaseResult(name, Status.SKIPPED, "unsupported", reason)
        for name, reason in suite.skipped
        if name in names
    ]
    reports.finish(run, suite, platform.name, rerun_command(suite.folder, place, platform.settings))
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
