"""Running suites."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from testgen.analysis.junit import junit_xml
from testgen.errors import InputError
from testgen.run.host import Host
from testgen.run.results import CaseResult, RunResult, Status
from testgen.run.selection import apply_known_failures, read_known_failures, select
from testgen.run.session import Session
from testgen.run.settings import PathName, Settings
from testgen.suite.folder import opened
from testgen.suite.read import read_suite

Progress = Callable[[int, int], None]
"""Takes how many cases are done, and how many there are."""


def run_suite(
    folder: PathName,
    *,
    only: str | Sequence[str] = (),
    junit: PathName | None = None,
    known_failures: PathName | None = None,
    fail_on_skip: bool = False,
    progress: Progress | None = None,
    **settings: Any,
) -> RunResult:
    """Builds and runs a suite. The arguments are the options of `testgen run`."""
    chosen = Settings(**settings)
    known = [] if known_failures is None else read_known_failures(Path(known_failures))
    if junit is not None:
        _write_report(Path(junit), b"")  # Fails early, and leaves no earlier run's passes behind.
    with opened(Path(folder)):
        suite = read_suite(folder)
        names = [case.name for case in suite.cases] + [name for name, _ in suite.skipped]
        selected = select(names, [only] if isinstance(only, str) else only)
        cases = [case for case in suite.cases if case.name in selected]
        done: list[CaseResult] = []

        def on_result(result: CaseResult) -> None:
            done.append(result)
            if progress is not None:
                progress(len(done), len(cases))

        run = RunResult([])
        if cases:
            platform = Host(suite, chosen)
            with platform.build.opened():
                platform.configure()
                run = Session(platform, suite.standalone, on_result).run(cases)
    run.results += [
        CaseResult(name, Status.SKIPPED, "unsupported", reason)
        for name, reason in suite.skipped
        if name in selected
    ]
    run.fail_on_skip = fail_on_skip
    apply_known_failures(run, known, names)
    if junit is not None:
        _write_report(Path(junit), junit_xml(run, suite.folder.resolve().name))
    return run


def _write_report(path: Path, content: bytes) -> None:
    try:
        if path.is_file() and path.stat().st_size and b"<testsuite" not in path.read_bytes()[:400]:
            raise InputError(f"{path} exists and is not a JUnit report. Choose another name.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another path.") from None
