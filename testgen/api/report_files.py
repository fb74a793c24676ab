"""A command's reports, which are valid and true however the command ends."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from testgen.analysis.coverage import LCOV_SIGN, lcov
from testgen.analysis.junit import junit_xml
from testgen.analysis.operator_table import operator_table
from testgen.analysis.page import page_html
from testgen.analysis.results_json import SIGN, results_json, results_of
from testgen.errors import InputError, TestgenError
from testgen.render.environment import render
from testgen.run.coverage.counts import Counts
from testgen.run.results import CaseResult, RunResult, Status
from testgen.run.settings import PathName
from testgen.run.signals import Terminated
from testgen.user_path import given_path

JUNIT = ("a JUnit report", b"<testsuite")
PAGE = ("a page of testgen's", b'name="generator" content="testgen"')
JSON = ("a JSON file of testgen's", SIGN)
LCOV = ("an LCOV file", LCOV_SIGN)
_UNFINISHED = "The run did not finish: testgen was killed, or is still at work."


class Part(NamedTuple):
    """What the files say of one target. A form that was not asked for is empty."""

    target: str
    summary: str
    exit_status: int
    junit: bytes
    page: bytes
    results: dict[str, Any]
    """For the JSON, and the page's table of operators."""
    coverage: Counts | None = None


class ReportFiles:
    """From the start they say that the run is unfinished, so that no earlier passes stay behind."""

    def __init__(
        self,
        name: str,
        junit: PathName | None = None,
        html: PathName | None = None,
        targets: Sequence[str] = ("",),
        json: PathName | None = None,
        coverage: PathName | None = None,
    ) -> None:
        self.name = name
        self.junit = None if junit is None else given_path("--junit", junit)
        self.html = None if html is None else given_path("--html", html)
        self.json = None if json is None else given_path("--json", json)
        self.coverage = None if coverage is None else given_path("--coverage", coverage)
        self.case_names: Sequence[str] = ()
        """Once they are known, an early ending lists these as not run."""
        by_flag = {"--junit": self.junit, "--html": self.html, "--json": self.json}
        by_flag["--coverage"] = self.coverage
        paths = {flag: path for flag, path in by_flag.items() if path}
        for one, other in combinations(paths, 2):
            if paths[one].resolve() == paths[other].resolve():
                raise InputError(f"{one} and {other} name the same file. Give each its own.")
        self._targets = targets
        self._parts: dict[str, Part] = {}
        # A pipe, such as /dev/stdout, cannot be written over.
        self._is_piped = any(p.exists() and not (p.is_file() or p.is_dir()) for p in paths.values())
        self._write_so_far()

    def suite_name(self, target: str) -> str:
        return self.name if len(self._targets) == 1 else f"{self.name} on {target}"

    def add(self, part: Part) -> None:
        self._parts[part.target] = part
        self._write_so_far()

    def add_error(self, target: str, reason: str) -> None:
        self.add(self._without_results(target, reason))

    def add_errors(self, reason: str) -> None:
        """For every target."""
        for target in self._targets:
            self.add_error(target, reason)

    @contextmanager
    def explaining_early_endings(self) -> Iterator[None]:
        """If the block raises, the files give that as the reason for each unfinished target."""
        try:
            yield
        except BaseException as ending:
            with suppress(InputError):  # The first error is the one to tell.
                self._write(_reason(ending))
            raise

    def _without_results(self, target: str, reason: str) -> Part:
        # CI shows a report with no test in it as green.
        results = [CaseResult(name, Status.NOT_RUN) for name in self.case_names or ["testgen"]]
        run, name = RunResult(results, reason), self.suite_name(target)
        junit = junit_xml(run, name) if self.junit else b""
        page = page_html(run, [], name, "") if self.html else b""
        return Part(target, run.summary, run.exit_status, junit, page, results_of(run, target))

    def _write_so_far(self) -> None:
        if not self._is_piped or len(self._parts) == len(self._targets):
            self._write(_UNFINISHED)

    def _write(self, reason: str) -> None:
        parts = [self._parts.get(t) or self._without_results(t, reason) for t in self._targets]
        if self.junit is not None:
            write_report(self.junit, _one_junit(parts), *JUNIT)
        if self.html is not None:
            several = len(parts) > 1
            table = operator_table(
                {p.target: p.results["targets"][0].get("operators", {}) for p in parts}
            )
            page = several and render("targets.html.j2", title=self.name, parts=parts, table=table)
            write_report(self.html, page or parts[0].page, *PAGE)
        if self.json is not None:
            write_report(self.json, results_json([part.results for part in parts]), *JSON)
        if self.coverage is not None:
            write_report(self.coverage, lcov(Counts.merged(p.coverage for p in parts)), *LCOV)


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


def _one_junit(parts: Sequence[Part]) -> bytes:
    if len(parts) == 1:
        return parts[0].junit
    root = ElementTree.Element("testsuites")
    root.extend([suite for part in parts for suite in ElementTree.fromstring(part.junit)])
    ElementTree.indent(root)
    xml: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return xml + b"\n"


def _reason(ending: BaseException) -> str:
    if isinstance(ending, KeyboardInterrupt):
        return "Interrupted."
    return str(ending) if isinstance(ending, TestgenError | Terminated | OSError) else repr(ending)
