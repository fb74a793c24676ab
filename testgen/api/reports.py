"""The files that a run reads and writes beside its results."""

from dataclasses import dataclass
from pathlib import Path

from testgen.analysis import baseline as baselines
from testgen.analysis.diagnose import diagnose
from testgen.analysis.junit import junit_xml
from testgen.analysis.page import page_html
from testgen.errors import InputError
from testgen.run.results import RunResult
from testgen.run.selection import apply_known_failures, read_known_failures
from testgen.run.settings import PathName
from testgen.suite import Suite

_JUNIT = ("a JUnit report", b"<testsuite")
PAGE = ("a page of testgen's", b'name="generator" content="testgen"')
_BASELINE = ("a baseline", baselines.KEY.encode())


@dataclass
class Reports:
    """Each field is the option of `testgen run` with that name. Bad ones fail before the build."""

    junit: PathName | None = None
    known_failures: PathName | None = None
    baseline: PathName | None = None
    save_baseline: PathName | None = None
    fail_on_skip: bool = False
    html: PathName | None = None

    def __post_init__(self) -> None:
        known = self.known_failures
        self._known = [] if known is None else read_known_failures(Path(known))
        self._earlier = None
        if self.baseline is not None:
            if self.save_baseline is None and not Path(self.baseline).exists():
                self.save_baseline = self.baseline
            elif Path(self.baseline).exists() or self.baseline != self.save_baseline:
                self._earlier = baselines.read_baseline(Path(self.baseline))
        if self.save_baseline is not None:
            write_report(Path(self.save_baseline), None, *_BASELINE)
        if self.junit is not None:
            write_report(Path(self.junit), b"", *_JUNIT)  # No earlier run's passes may stay behind.
        if self.html is not None:
            write_report(Path(self.html), b"", *PAGE)

    def finish(self, run: RunResult, suite: Suite, target: str, rerun: str) -> None:
        run.fail_on_skip = self.fail_on_skip
        apply_known_failures(run, self._known, suite.names)
        diagnose(run, suite.cases)
        if self._earlier is not None and run.measured:
            baselines.compare(run, suite.cases, self._earlier, target)
        if self.save_baseline is not None and run.measured and not run.error:
            content = baselines.baseline_json(run, suite.cases, target)
            write_report(Path(self.save_baseline), content, *_BASELINE)
            run.notes.append(f"Saved the costs as a baseline in {self.save_baseline}.")
        elif (self.baseline or self.save_baseline) and (run.error or not run.measured):
            run.notes.append("This run gave no whole set of costs, so no baseline was written.")
        if self.junit is not None:
            write_report(Path(self.junit), junit_xml(run, suite.folder.resolve().name), *_JUNIT)
        if self.html is not None:
            title = f"{suite.folder.resolve().name}: {suite.runtime} on {target}"
            write_report(Path(self.html), page_html(run, suite.cases, title, rerun), *PAGE)


def write_report(path: Path, content: bytes | None, kind: str, sign: bytes) -> None:
    """Overwrites only a file of the same kind. Without content, it only checks."""
    try:
        if path.is_file() and path.stat().st_size and sign not in path.read_bytes()[:400]:
            raise InputError(f"{path} exists and is not {kind}. Choose another name.")
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is not None:
            path.write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another path.") from None
