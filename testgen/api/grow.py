"""Growing a suite to fit a kernel."""

import hashlib
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from random import Random
from typing import Any, NamedTuple

from testgen.api.kernel_job import KernelJob
from testgen.api.run import Say
from testgen.cases.formats import Format, formats_of
from testgen.errors import InputError, ToolError, UnsupportedError
from testgen.limits import check_suite_size
from testgen.model.case import Case
from testgen.ops import spec_named
from testgen.ops.rounding_rules import RoundingRules
from testgen.quant.rounding import Rounding
from testgen.run.images import CrossPlatform
from testgen.run.rerun import rerun_command
from testgen.run.results import CaseResult, Status
from testgen.run.settings import PathName, Settings
from testgen.search.drawing import Drawing
from testgen.search.guide import Guide, SearchOverError
from testgen.search.harvest import Harvest, smallest_failure
from testgen.search.mutants import Source
from testgen.search.mutation import mutation_of
from testgen.search.probe import Edge, ProbedStream, Trial
from testgen.search.schemata import Schemata
from testgen.search.steering import smaller
from testgen.search.stream import Stream
from testgen.search.traced import Line, SourceMap, Workshop, cost_limit
from testgen.search.wire import payload_of
from testgen.suite.read import read_suite
from testgen.suite.write import write
from testgen.words import counted

_USUAL_TIMEOUT = 1
_MOST_FAILURES = 12
_SECONDS_TO_SHRINK = 2
# A case for new code is left as it is below this size, since a tiny one tests little.
_SMALL_BYTES = 600
_SHARE_FOR_MUTANTS = 0.3
_MOST_SPARE_CASES = 400
_MOST_SPARE_BYTES = 8192


class Reason(StrEnum):
    FAILS = "fails"
    NEW_CODE = "new-code"
    MUTANT = "mutant"


class Addition(NamedTuple):
    case: Case
    reason: Reason


@dataclass
class GrowResult:
    seed: int
    rerun: str
    """The command that runs a case, up to its name."""
    added: list[Addition] = field(default_factory=list)
    failures: list[CaseResult] = field(default_factory=list)
    """Each is a case of the suite now."""
    unreached: list[Line] = field(default_factory=list)
    counts: Counter[Status] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    @property
    def exit_status(self) -> int:
        return int(bool(self.failures) or not self.counts[Status.PASSED])

    @property
    def summary(self) -> str:
        return (
            f"{self.counts.total():,} cases tried, with --seed {self.seed}. {len(self.added)} "
            f"added, {len(self.failures)} failing, "
            f"{counted(len(self.unreached), 'line')} unreached."
        )


def grow_suite(
    folder: PathName,
    *,
    seconds: float = 30,
    seed: int = 0,
    progress: Callable[[str], None] = lambda text: None,
    say: Say = print,
    **options: Any,
) -> GrowResult:
    """The arguments are those of `testgen grow`."""
    job = KernelJob("grow", folder, seconds, {"timeout": _USUAL_TIMEOUT, **options}, say)
    settings = replace(job.settings, timeout=options.get("timeout", Settings.timeout))
    result = GrowResult(seed, rerun_command([job.suite.folder], job.place, settings))
    lines = SourceMap()
    try:
        for operator in job.by_operator:
            with job.workshop(operator) as workshop:
                growth = _Growth(job, operator, result, progress)
                growth.run(workshop, seconds / len(job.by_operator), lines)
            if growth.was_interrupted:
                result.notes.append("The search was interrupted.")
                break
    finally:
        _add_to_suite(job, [each.case for each in result.added])
    result.unreached = lines.unreached()
    if not (result.counts[Status.PASSED] or result.failures):
        result.notes.append("The kernel skipped every case.")
    job.write_json(_as_json(result))
    return result


class _Growth:
    """Of one operator's cases."""

    def __init__(
        self, job: KernelJob, operator: str, result: GrowResult, progress: Callable[[str], None]
    ) -> None:
        self._job, self._result, self._progress = job, result, progress
        self._cases = job.by_operator[operator]
        self._names = set(job.suite.names)
        self._harvest = Harvest()
        self._deadline = float("inf")
        self.was_interrupted = False
        spec = spec_named(operator)
        formats = formats_of(spec.operator, dict.fromkeys(case.dtype for case in self._cases))
        formats = [each for each in formats if any(_is_in(each, case) for case in self._cases)]
        chosen = next(filter(None, map(_chosen_rounding, self._cases)), Rounding.DOUBLE)
        self._drawing = Drawing(spec, job.runtime, formats, {}, result.seed, RoundingRules(chosen))

    def run(self, workshop: Workshop, seconds: float, lines: SourceMap) -> None:
        runtime, harvest = self._job.runtime, self._harvest
        plain, traced = workshop.build("plain"), workshop.build_traced()
        if isinstance(plain.platform, CrossPlatform):
            self._drawing.ram = plain.platform.target.free_ram * 3 // 4
        with (
            closing(Stream(*plain, runtime)) as self._judge,
            closing(ProbedStream(*traced, runtime)) as stream,
        ):
            self._guide = Guide(stream, self._drawing, cost_limit(plain.platform), self._observe)
            start = time.monotonic()
            known = self._guide.learn(self._cases)
            if not harvest.reached and not harvest.has_failures:
                raise ToolError("The kernel reported no edges. Its compiler may lack the hooks.")
            for_mutants = seconds * _SHARE_FOR_MUTANTS
            self._search_until(max(start + seconds - for_mutants, time.monotonic() + seconds / 2))
            if harvest.has_failures and not self.was_interrupted:
                self._search_until(start + seconds)
            self._keep_failures(known)
            self._keep_new_code({edge for each in known for edge in each.trace.edges})
            if not (harvest.has_failures or self.was_interrupted):
                try:
                    self._keep_catchers(workshop, for_mutants)
                except ToolError:
                    self._result.notes.append("No mutants were tried. `testgen mutate` says why.")
        lines.add(*traced, harvest.reached)
        if not harvest.is_whole:
            self._result.notes.append("Some traces were cut short, so more code may have run.")

    def _observe(self, trial: Trial) -> None:
        if trial.result.kind in ("hang", "stack-overflow"):  # The hooks take time and stack too.
            trial = trial._replace(result=self._judge.run(trial.case))
        self._harvest.add(trial)
        counts = self._result.counts
        counts[trial.result.status] += 1
        self._progress(f"{counts.total():,} cases, {counts[Status.FAILED]:,} failed")
        if time.monotonic() > self._deadline:
            raise SearchOverError

    def _search_until(self, deadline: float) -> None:
        self._deadline = deadline
        try:
            self._guide.search()
        except KeyboardInterrupt:
            self.was_interrupted = True

    def _alone(self, case: Case) -> CaseResult:
        """The verdict is that of the kernel as the user builds it, in a new process."""
        self._judge.close()
        return self._judge.run(case)

    def _keep_failures(self, known: list[Trial]) -> None:
        causes = self._harvest.failures()
        for trial in (each for each in known if each.failed):
            if self._harvest.cause_of(trial) in causes or not self._result.failures:
                self._keep_failure(trial.case, is_new=False)
                causes.pop(self._harvest.cause_of(trial), None)
        for cause, trial in list(causes.items())[:_MOST_FAILURES]:
            small, self._deadline = trial, time.monotonic() + _SECONDS_TO_SHRINK
            with suppress(SearchOverError):
                small = smallest_failure(trial, cause, self._guide.attempt)
            if not (self._keep_failure(small.case) or self._keep_failure(trial.case)):
                self._result.notes.append(
                    f"{trial.case.describe()} failed once ({trial.result.kind}), and then passed "
                    "alone. If the kernel keeps state, `testgen hunt` finds the calls needed."
                )
        if len(causes) > _MOST_FAILURES:
            self._result.notes.append("More cases failed. Mend these, and grow it again.")

    def _keep_failure(self, case: Case, is_new: bool = True) -> bool:
        outcome = self._alone(case)
        if outcome.status is Status.FAILED and (name := self._add(case) if is_new else case.name):
            self._result.failures.append(replace(outcome, name=name))
        return outcome.status is Status.FAILED

    def _keep_new_code(self, known: set[Edge]) -> None:
        for trial in list(self._harvest.covering(known)):
            new, self._deadline = trial.trace.edges - known, time.monotonic() + _SECONDS_TO_SHRINK
            if trial.case.nbytes > _SMALL_BYTES:
                with suppress(SearchOverError):
                    trial = smaller(trial, self._guide.attempt, _passes_through(new))
            known |= trial.trace.edges
            if new and not self._keep_failure(trial.case):
                self._add(trial.case, Reason.NEW_CODE)

    def _keep_catchers(self, workshop: Workshop, seconds: float) -> None:
        """Of the cases that the search met, those that catch a mutant which the suite misses."""
        paths = dict.fromkeys(path.resolve() for path in self._job.c_sources)
        schemata = Schemata([Source(path, path.read_bytes()) for path in paths])
        mutants = Random(self._result.seed).sample(schemata.mutants, len(schemata.mutants))
        operator = self._cases[0].operator.name
        added = [case for case, _ in self._result.added if case.operator.name == operator]
        spare = [c for c, _, _ in self._harvest.unlike_passes() if c.nbytes <= _MOST_SPARE_BYTES]
        spare = spare[:: len(spare) // _MOST_SPARE_CASES + 1]
        with mutation_of(workshop, schemata, self._job.runtime) as mutation:
            suite, others = (mutation.witnesses(c)[0] for c in (self._cases + added, spare))
            for case in mutation.catchers(mutants, suite, others, time.monotonic() + seconds):
                if not self._keep_failure(case):
                    self._add(case, Reason.MUTANT)

    def _add(self, case: Case, reason: Reason = Reason.FAILS) -> str:
        """Returns its name, which follows from its content. Empty if the suite has it."""
        digest = hashlib.sha256(payload_of(case, self._job.runtime)).hexdigest()[:8]
        if (name := f"grown_{digest}_{case.dtype}") in self._names:
            return ""
        self._names.add(name)
        self._result.added.append(Addition(replace(case, name=name, aims=(), origin={}), reason))
        return name


def _passes_through(edges: frozenset[Edge]) -> Callable[[Trial], bool]:
    def keeps(trial: Trial) -> bool:
        is_telling = trial.case.nbytes >= _SMALL_BYTES // 8
        return trial.passed and is_telling and edges <= trial.trace.edges

    return keeps


def _is_in(number_format: Format, case: Case) -> bool:
    if case.dtype != number_format.dtype:
        return False
    return case.dtype != "int16" or case.bias is None or case.bias.bits == number_format.bias_bits


def _chosen_rounding(case: Case) -> Rounding | None:
    """The rule that `--rounding` gave it, if any."""
    return None if case.rounding is case.operator.usual_rounding(case.tensors) else case.rounding


def _add_to_suite(job: KernelJob, new: list[Case]) -> None:
    if not new:
        return
    suite = read_suite(job.suite.folder)  # Again, since it may have changed in the meantime.
    if suite.runtime != job.suite.runtime:
        raise InputError(f"{suite.folder} was replaced while it grew. Run again.")
    new = [case for case in new if case.name not in suite.names]
    cases = [*suite.cases, *new]
    elements = sum(tensor.data.size for case in cases for tensor in case.tensors.values())
    check_suite_size(len(cases), elements, "Split it.")
    modelled = [c for c in suite.cases if (suite.folder / f"models/{c.identifier}.tflite").exists()]
    for case in new if modelled else ():
        with suppress(UnsupportedError):
            case.operator.tflite(case)
            modelled.append(case)
    write(suite._replace(cases=cases), modelled)


def _as_json(result: GrowResult) -> dict[str, Any]:
    return {
        "exit_status": result.exit_status,
        "seed": result.seed,
        "tried": result.counts.total(),
        "added": [
            {"name": case.name, "reason": reason, "description": case.describe()}
            for case, reason in result.added
        ],
        "failures": [
            {"name": each.name, "kind": each.kind, "message": each.message}
            for each in result.failures
        ],
        "unreached": [line._asdict() for line in result.unreached],
        "notes": result.notes,
    }
