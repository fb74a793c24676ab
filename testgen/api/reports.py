"""The files that a run reads and writes beside its results."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from testgen.analysis import baseline as baselines
from testgen.analysis.diagnose import diagnose
from testgen.analysis.junit import junit_xml
from testgen.analysis.known_failures import KnownFailures
from testgen.analysis.known_failures_update import update_file
from testgen.analysis.operator_table import counts_by_operator, operator_table
from testgen.analysis.page import page_html
from testgen.analysis.results_json import results_of
from testgen.api.report_files import Part, ReportFiles, write_report
from testgen.errors import InputError
from testgen.run.results import RunResult, Status
from testgen.run.settings import PathName
from testgen.suite import Suite
from testgen.user_path import given_path

_BASELINE = ("a baseline", baselines.KEY.encode())


@dataclass
class Reports:
    """Each field is the option of `testgen run` with that name. Bad ones fail before the build."""

    known_failures: PathName | None = None
    update_known_failures: bool = False
    baseline: PathName | None = None
    save_baseline: PathName | None = None
    max_slowdown: float | None = None
    fail_on_skip: bool = False
    no_suspects: bool = False

    def __post_init__(self) -> None:
        if self.update_known_failures and self.known_failures is None:
            raise InputError("--update-known-failures needs the file. Add --known-failures FILE.")
        self.known = KnownFailures(None)
        if self.known_failures is not None:
            path = given_path("--known-failures", self.known_failures)
            self.known = KnownFailures(path, may_be_new=self.update_known_failures)
        if self.max_slowdown is not None and not 0 <= self.max_slowdown < math.inf:
            raise InputError("--max-slowdown must be a percentage from 0.")
        self._earlier = None
        if self.baseline is not None:
            if self.save_baseline is None and not Path(self.baseline).exists():
                self.save_baseline = self.baseline
            elif Path(self.baseline).exists() or self.baseline != self.save_baseline:
                self._earlier = baselines.read_baseline(Path(self.baseline))
        if self.save_baseline is not None:
            write_report(Path(self.save_baseline), None, *_BASELINE)

    def explain(self, run: RunResult, suite: Suite, target: str) -> None:
        """For the part of a target's run that one build gave."""
        _describe_cases(run, suite)
        known = self.known.expected(suite, target)
        for result in run.failures:
            if self.update_known_failures or result.name in known:
                result.status = Status.KNOWN_FAILURE
        diagnose(run, suite.cases)

    def finish(self, run: RunResult, suite: Suite, target: str) -> None:
        """For all of a target's run, once each part is explained."""
        run.fail_on_skip = self.fail_on_skip
        if not self.update_known_failures:
            self.known.check_still_failing(run, suite, target)
        elif run.error or run.counts[Status.NOT_RUN]:
            run.notes.append("This run was cut short, so the known failures were left as they are.")
        else:
            run.notes.append(update_file(self.known, run, suite, target))
        if self._earlier is not None and run.measured:
            baselines.compare(run, suite.cases, self._earlier, target)
        is_whole = run.measured and not run.error and not run.counts[Status.NOT_RUN]
        if self.max_slowdown is not None and self._earlier is not None and not run.error:
            baselines.apply_gate(run, self.max_slowdown)
        elif self.max_slowdown is not None and self._earlier is None:
            run.notes.append("Warning: there was no baseline, so --max-slowdown checked nothing.")
        if self.save_baseline == self.baseline and any(r.kind == "too-slow" for r in run.results):
            run.notes.append(
                "The baseline was kept, since cases are too slow. To "
                "accept them, drop --max-slowdown."
            )
        elif self.save_baseline is not None and is_whole:
            content = baselines.baseline_json(run, suite.cases, target)
            write_report(Path(self.save_baseline), content, *_BASELINE)
            run.notes.append(f"Saved the costs as a baseline in {self.save_baseline}.")
        elif (self.baseline or self.save_baseline) and not is_whole:
            run.notes.append("This run gave no whole set of costs, so no baseline was written.")


def _describe_cases(run: RunResult, suite: Suite) -> None:
    cases = {case.name: case for case in suite.cases}
    # A case that was skipped when its suite was written has only a name, and a suite's label.
    by_label = {suite.label_of(case.name): case.operator.name for case in suite.cases}
    for result in run.results:
        if (case := cases.get(result.name)) is None:
            label = suite.label_of(result.name)
            result.operator = by_label.get(label, label)
            continue
        result.operator = case.operator.name
        if case.operator.in_float16 == "products" and case.operator.depth(case.shapes) > 1:
            result.multiplications = case.operator.operations(case)


def part_of(
    files: ReportFiles, label: str, run: RunResult, suite: Suite, title: str, rerun: str
) -> Part:
    junit = junit_xml(run, files.suite_name(label)) if files.junit else b""
    table = operator_table({label: counts_by_operator(run)}) if len(suite.labels) > 1 else []
    page = page_html(run, suite.cases, title, rerun, table=table) if files.html else b""
    results = results_of(run, label) if files.json or files.html else {}
    return Part(label, run.summary, run.exit_status, junit, page, results, run.coverage)


def baseline_options(options: dict[str, Any], target: str, measured: list[str]) -> dict[str, Path]:
    """This target's baseline files. `measured` are all of the run's targets that count costs."""
    given = {name: options.get(name) for name in ("baseline", "save_baseline")}
    if options.get("max_slowdown") is not None and given["baseline"] is None:
        raise InputError("--max-slowdown compares with a baseline. Add --baseline FILE.")
    return {
        name: _baseline_file(given_path("--" + name.replace("_", "-"), path), target, measured)
        for name, path in given.items()
        if path is not None and target in measured
    }


def _baseline_file(path: Path, target: str, measured: list[str]) -> Path:
    """A file holds one target's costs. Those of further targets go beside it, under their names."""
    beside = path.parent / f"{path.stem}.{target}{path.suffix}"
    if len(measured) == 1 and not beside.exists():
        return path
    has_costs = path.is_file() and path.stat().st_size
    owner = baselines.read_baseline(path)["target"] if has_costs else measured[0]
    return path if owner == target else beside
