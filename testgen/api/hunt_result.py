"""What a hunt or a shrink found, and how it is reported."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from testgen.analysis.measures import number_text
from testgen.analysis.results_json import results_of
from testgen.api.report_files import Part, ReportFiles
from testgen.run.results import RunResult, Status
from testgen.search.bug import Bug
from testgen.search.search import Tally
from testgen.words import counted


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
