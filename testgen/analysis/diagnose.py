"""Explains failures: each by itself, and then together, as one finding for each cause."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from testgen.analysis.conditions import Conditions
from testgen.analysis.score import differs
from testgen.analysis.where import describe_places
from testgen.case import Case, Fault
from testgen.ops import kit_named
from testgen.ops.shared.mutants import FIRST_FILL, Mutant
from testgen.quant.arrays import Array
from testgen.run.finding import Finding
from testgen.run.results import CaseResult, RunResult, Status

_FILLS = {"first": FIRST_FILL, "refilled": 0x5A, "shifted": FIRST_FILL}  # As in check.cpp.
_SAMPLE = 16
_MOST_OPERATIONS_TO_MUTATE = 1 << 24
_MOST_FINDINGS = 8
_FEWEST_BESIDE_STRAY_READS = 4

# What the harness itself saw, which needs no guess.
_SEEN: dict[str, tuple[str, Fault | None]] = {
    "stray-write": ("a write outside its buffers", Fault.STRAY_WRITE),
    "input-changed": ("a write to its inputs", Fault.STRAY_WRITE),
    "shifted": ("it fails only at unaligned addresses", Fault.ALIGNMENT),
    "refilled": (
        "it reads memory that it did not write: past a buffer, or in its output or scratch",
        Fault.STRAY_WRITE,
    ),
    "edited": ("the output is right by vectors.npz, so the constants header was changed", None),
    "refused": ("the kernel refuses legal cases", None),
    "crash": ("a crash", None),
    "hang": ("a hang", None),
    "stack-overflow": ("a stack overflow", None),
}


class _Failure:
    def __init__(self, case: Case, result: CaseResult) -> None:
        self.case, self.result, self.name = case, result, case.name
        self.faults = kit_named(case.operator.name).faults()
        self.operations = case.operator.operations(case)
        observed = case.output.data if result.observed is None else result.observed
        self.wrong = differs(case, observed, case.output.data)
        self._comparisons: dict[str, tuple[bool, bool]] = {}

    @property
    def seen(self) -> str | None:
        result = self.result
        if result.layout == "shifted" or "an unaligned access" in result.message:
            return "shifted"
        if (result.layout, result.kind) == ("refilled", "wrong-values"):
            return "refilled"
        if result.kind in _SEEN:
            return result.kind
        return "edited" if result.observed is not None and not self.wrong.any() else None

    @property
    def evidence(self) -> int:
        """How many wrong values could tell faults apart. Most gross faults saturate alike."""
        observed = self.result.observed
        assert observed is not None
        return int((~np.isin(observed[self.wrong], self.case.params.get("clamp", ()))).sum())

    @cached_property
    def kernel(self) -> object:
        return self.faults.kernel_for(self.case, _FILLS[self.result.layout])

    def matches(self, mutant: Mutant) -> bool:
        """Whether the observed output is the mutant's, value for value."""
        return self._compared(mutant)[0]

    def resembles(self, mutant: Mutant) -> bool:
        """Whether the mutant is wrong in nearly all the places where the output is."""
        return self._compared(mutant)[1]

    def _compared(self, mutant: Mutant) -> tuple[bool, bool]:
        case, observed = self.case, self.result.observed
        if observed is None or self.operations > _MOST_OPERATIONS_TO_MUTATE:
            return False, False
        if mutant.name not in self._comparisons and mutant.applies(case):
            with np.errstate(all="ignore"):
                output = mutant.output(self.kernel)
            overlap = differs(case, output, case.output.data)[self.wrong].mean()
            apart = differs(case, observed, output)
            if apart.any() and (self.wrong & ~apart).sum() >= _FEWEST_BESIDE_STRAY_READS:
                apart &= ~self._reads_stray_memory(mutant)
            self._comparisons[mutant.name] = not apart.any(), overlap >= 0.8
        return self._comparisons.get(mutant.name, (False, False))

    def _reads_stray_memory(self, mutant: Mutant) -> Array:
        """The outputs that depend on memory outside the input, which no model can know."""
        if not self._in_other_memory:
            return np.zeros_like(self.wrong)
        with np.errstate(all="ignore"):
            return differs(self.case, *map(mutant.output, self._in_other_memory))

    @cached_property
    def _in_other_memory(self) -> list[object]:
        kernels: list[object] = getattr(self.kernel, "in_other_memory", list)()
        return kernels

    def details(self) -> list[str]:
        case, observed = self.case, self.result.observed
        if observed is None or not self.wrong.any():
            return []
        first = tuple(np.argwhere(self.wrong)[0].tolist())
        places = describe_places(self.wrong, self.faults.regions(case))
        lines = [f"At {list(first)}: {self.faults.explain(case, first)}.", f"Where: {places}."]
        fill = np.full(observed.itemsize, _FILLS[self.result.layout], np.uint8).view(observed.dtype)
        if self.wrong.sum() > 1 and (observed[self.wrong] == fill).all():
            lines.append("Every wrong value still holds the fill pattern: it was never written.")
        return lines


def diagnose(run: RunResult, cases: Sequence[Case]) -> None:
    """Adds a diagnosis to each failed result, and findings to the run."""
    by_name = {case.name: case for case in cases}
    failed = [result for result in run.failures if result.kind != "unexpected-pass"]
    if not failed:
        return
    failures = {result.name: _Failure(by_name[result.name], result) for result in failed}
    passing = [by_name[result.name] for result in run.results if result.status is Status.PASSED]
    for failure in failures.values():
        failure.result.diagnosis = [f"The case: {failure.case.describe()}.", *failure.details()]
    # Each operator has its own kernel, so its failures are explained apart.
    for operator in dict.fromkeys(failure.case.operator.name for failure in failures.values()):
        own = {name: f for name, f in failures.items() if f.case.operator.name == operator}
        run.findings += _explained(own, [c for c in passing if c.operator.name == operator])
    run.findings.sort(key=lambda finding: -len(finding.cases))


def _explained(failures: dict[str, _Failure], passing: list[Case]) -> Iterator[Finding]:
    cases = [*(failure.case for failure in failures.values()), *passing]
    conditions = Conditions({case.name: _traits(case) for case in cases}, (c.name for c in passing))
    for finding in _findings(dict(failures), conditions):
        if len(finding.cases) > 1 and passing:
            shared, alike = conditions.shared(finding.cases)
            if alike <= 2 * len(finding.cases):
                finding.shared, finding.passing_alike = shared, alike
        finding.cases.sort(key=lambda name: failures[name].case.nbytes)
        for name in finding.cases:
            failures[name].result.finding = finding
        yield finding


def _traits(case: Case) -> set[str]:
    traits = {
        *map(str, kit_named(case.operator.name).faults().traits_of(case)),
        f"dtype {case.dtype}",
    }
    return traits | ({f"{case.rounding} rounding"} if case.rounding else set())


def _findings(left: dict[str, _Failure], conditions: Conditions) -> Iterator[Finding]:
    seen = defaultdict(list)
    for name, failure in list(left.items()):
        if failure.seen is not None:
            seen[failure.seen].append(name)
            del left[name]
    for key, names in seen.items():
        yield from (Finding(part, *_SEEN[key]) for part in _by_condition(names, conditions))

    for _ in range(_MOST_FINDINGS):
        if not (best := _best_mutants(list(left.values()))):
            break
        mutant, others, matched = best
        # The same fault may give other values where it reads stray memory or meets another.
        condition, passing = conditions.shared(matched)
        sure = condition and not passing and conditions.has_many_passing
        alike = conditions.meeting(condition, left) if sure else []
        similar = [name for name, failure in left.items() if failure.resembles(mutant)]
        names = list(dict.fromkeys(matched + alike + similar))
        # Any two faults are wrong in the same places now and then, so that needs a second sign.
        coherent = conditions.has_many_passing and 2 * conditions.shared(names)[1] <= len(names)
        if len(names) > 2 * len(matched) and not coherent:
            names = list(dict.fromkeys(matched + alike))
        cause = " or ".join(f"'{each.name}'" for each in (mutant, *others))
        hint = f": {mutant.hint}" if mutant.hint else ""
        share = "" if len(names) == len(matched) else f", in {len(matched)} of them"
        fault = mutant.fault if all(other.fault is mutant.fault for other in others) else None
        yield Finding(names, f"the output matches {cause}{share}{hint}", fault)
        for name in names:
            del left[name]

    for part in _by_condition(list(left), conditions):
        yield Finding(part, "no known cause")


def _by_condition(names: list[str], conditions: Conditions) -> Iterator[list[str]]:
    """Splits failures that nothing describes together, where something describes a large part."""
    while names and conditions.has_many_passing and 2 * conditions.shared(names)[1] > len(names):
        part = conditions.largest_part(names)
        # A condition that takes in few of the failures has merely been fitted to them.
        if len(part) < max(4, len(names) // 3):
            break
        yield part
        names = [name for name in names if name not in set(part)]
    if names:
        yield names


def _best_mutants(failures: list[_Failure]) -> tuple[Mutant, list[Mutant], list[str]] | None:
    """The mutant that explains most failures, those that explain just the same, and the cases."""
    usable = sorted(
        (f for f in failures if f.result.observed is not None), key=lambda f: f.operations
    )
    # Spread over the smaller three quarters, which are quick to mutate.
    smaller = usable[: max(len(usable) * 3 // 4, _SAMPLE)]
    sample = smaller[:: max(len(smaller) // _SAMPLE, 1)]
    if sum(failure.operations for failure in sample) > _MOST_OPERATIONS_TO_MUTATE:
        sample = sample[:1]
    candidates: dict[str, Mutant] = {}
    for failure in sample:
        for mutant in filter(failure.matches, failure.faults.mutants):
            candidates.setdefault(mutant.name, mutant)  # The general form comes first.
    hits = {name: sum(f.matches(m) for f in sample) for name, m in candidates.items()}
    explained = {
        name: [failure for failure in usable if failure.matches(mutant)]
        for name, mutant in candidates.items()
        if 2 * hits[name] >= max(hits.values())
    }
    if not explained:
        return None
    best = max(explained, key=lambda name: len(explained[name]))
    matched = explained[best]
    # A value or two that are off by one match some rounding fault by chance.
    evidence = sum(failure.evidence for failure in matched)
    if evidence < 4 or (evidence < 40 and 3 * len(matched) < len(usable)):
        return None
    others = [candidates[name] for name in explained if name != best and explained[name] == matched]
    others = [other for other in others if not other.name.startswith(best)]
    return candidates[best]._replace(path=()), others[:2], [failure.name for failure in matched]
