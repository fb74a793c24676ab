"""The files that a run reads and writes beside its results."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from testgen.analysis import baseline as baselines
from testgen.analysis.diagnose import diagnose
from testgen.analysis.junit import junit_xml
from testgen.analysis.page import page_html
from testgen.analysis.results_json import results_of
from testgen.api.report_files import PAGE, Part, ReportFiles, write_report
from testgen.model.parameters import given_path
from testgen.run.results import RunResult, Status
from testgen.run.selection import apply_known_failures, read_known_failures
from testgen.run.settings import PathName
from testgen.suite import Suite

__all__ = ["PAGE", "Reports", "baseline_options", "part_of", "write_report"]

_BASELINE = ("a baseline", baselines.KEY.encode())


@dataclass
class Reports:
    """Each field is the option of `testgen run` with that name. Bad ones fail before the build."""

    known_failures: PathName | None = None
    baseline: PathName | None = None
    save_baseline: PathName | None = None
    fail_on_skip: bool = False
    no_suspects: bool = False

    def __post_init__(self) -> None:
        self.known: list[str] = []
        if self.known_failures is not None:
            self.known = read_known_failures(given_path("--known-failures", self.known_failures))
        self._earlier = None
        if self.baseline is not None:
            if self.save_baseline is None and not Path(self.baseline).exists():
                self.save_baseline = self.baseline
            elif Path(self.baseline).exists() or self.baseline != self.save_baseline:
                self._earlier = baselines.read_baseline(Path(self.baseline))
        if self.save_baseline is not None:
            write_report(Path(self.save_baseline), None, *_BASELINE)

    def finish(self, run: RunResult, suite: Suite, target: str) -> None:
        run.fail_on_skip = self.fail_on_skip
        apply_known_failures(run, self.known, suite.names)
        diagnose(run, suite.cases)
        if self._earlier is not None and run.measured:
            baselines.compare(run, suite.cases, self._earlier, target)
        is_whole = run.measured and not run.error and not run.counts[Status.NOT_RUN]
        if self.save_baseline is not None and is_whole:
            content = baselines.baseline_json(run, suite.cases, target)
            write_report(Path(self.save_baseline), content, *_BASELINE)
            run.notes.append(f"Saved the costs as a baseline in {self.save_baseline}.")
        elif (self.baseline or self.save_baseline) and not is_whole:
            run.notes.append("This run gave no whole set of costs, so no baseline was written.")


def part_of(
    files: ReportFiles, label: str, run: RunResult, suite: Suite, title: str, rerun: str
) -> Part:
    junit = junit_xml(run, files.suite_name(label)) if files.junit else b""
    page = page_html(run, suite.cases, title, rerun) if files.html else b""
    return Part(
        label, run.summary, run.exit_status, junit, page, results_of(run, label), run.coverage
    )


def baseline_options(options: dict[str, Any], target: str, measured: list[str]) -> dict[str, Path]:
    """This target's baseline files. `measured` are all of the run's targets that count costs."""
    given = {name: options.get(name) for name in ("baseline", "save_baseline")}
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
