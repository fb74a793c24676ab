"""Explains failures: each by itself, and then together, as one finding for each cause."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from testgen.analysis.conditions import Condition, Conditions
from testgen.analysis.error_size import tolerance_for
from testgen.analysis.failed_case import MOST_OPERATIONS_TO_MODEL, FailedCase
from testgen.analysis.seen_causes import EARLIER_CALLS, seen_cause
from testgen.analysis.whole_model import explain_whole
from testgen.analysis.wrapped_sums import find_wrap, sums_of
from testgen.faults.fault import Fault, Output
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.whole_model import is_whole
from testgen.ops import spec_named
from testgen.run.finding import Finding
from testgen.run.results import RunResult, Status
from testgen.run.suspect import Suspect
from testgen.workers import shared_out

NO_KNOWN_CAUSE = "no known cause"
_SAMPLE = 16
_MOST_FINDINGS = 8
_FEWEST_IN_A_PART = 4
_ACCUMULATOR_WIDTHS = (16, 20, 24, 32)
# An error of any other class is no design, however small.
_TOLERABLE = (None, FaultClass.ROUNDING, FaultClass.APPROXIMATION)


def diagnose(run: RunResult, cases: Sequence[Case]) -> None:
    """Adds a diagnosis to each failed result, and findings to the run."""
    failed = [
        result for result in run.failures if result.kind not in ("unexpected-pass", "too-slow")
    ]
    if not failed:
        return
    by_name = {case.name: case for case in cases}
    whole = [each for each in failed if is_whole(by_name[each.name])]
    failed = [each for each in failed if not is_whole(by_name[each.name])]
    failures = {each.name: FailedCase(by_name[each.name], each, run.tolerance) for each in failed}
    passing = [by_name[result.name] for result in run.results if result.status is Status.PASSED]
    all_details = list(shared_out(FailedCase.details, list(failures.values())))
    for failure, details in zip(failures.values(), all_details, strict=True):
        failure.result.diagnosis = [f"The case: {failure.case.describe()}.", *details]
        if failure.result.trigger == EARLIER_CALLS:
            failure.result.diagnosis.append(
                "Run alone, as with --only, it may pass. `testgen shrink` keeps the calls it needs."
            )
    # Each operator has its own kernel, so its failures are explained apart.
    for operator in dict.fromkeys(failure.case.operator.name for failure in failures.values()):
        own = {name: f for name, f in failures.items() if f.case.operator.name == operator}
        run.findings += _explained(own, [c for c in passing if c.operator.name == operator])
    results = {result.name: result for result in run.results}
    run.findings[:0] = [explain_whole(by_name[each.name], each, results) for each in whole]
    run.findings.sort(key=lambda finding: -len(finding.cases))


def cause_with(cause: str, suspects: Sequence[Suspect]) -> str:
    """A path that only the failing cases take stands in for a cause that is not known."""
    best = next((suspect for suspect in suspects if suspect.is_exclusive), None)
    if cause != NO_KNOWN_CAUSE or best is None:
        return cause
    how = "reach" if best.evidence == "line" else "take a branch at"
    return f"only the failing cases {how} {best.place}"


def _explained(failures: dict[str, FailedCase], passing: list[Case]) -> Iterator[Finding]:
    cases = [*(failure.case for failure in failures.values()), *passing]
    traits = dict(zip((case.name for case in cases), shared_out(_traits, cases), strict=True))
    conditions = Conditions(traits, (case.name for case in passing))
    tolerances = _tolerances(failures.values())
    for finding in _findings(dict(failures), conditions):
        own = [failures[name] for name in finding.cases]
        for failure in own:
            failure.result.finding = finding
        finding.cases = [failure.name for failure in _typical_first(own, finding.matched)]
        # What fails after other calls says nothing of the case that it happened in.
        if own[0].result.trigger != EARLIER_CALLS:
            condition = _add_condition(finding, conditions)
            if finding.fault is None:
                aims = {case.name: case.aims for case in cases}
                finding.aim = conditions.aim_of(finding.cases, aims, condition)
            finding.beyond_tflite = _beyond_tflite(own)
        if finding.fault in _TOLERABLE and seen_cause(own[0]) is None:
            dtypes = {failure.case.dtype for failure in own}
            finding.tolerances = {d: value for d, value in tolerances.items() if d in dtypes}
        yield finding


def _traits(case: Case) -> set[str]:
    traits = {
        *map(str, spec_named(case.operator.name).catalogue.traits_of(case)),
        f"dtype {case.dtype}",
    }
    if sums := sums_of(case):
        widths = (bits for bits in _ACCUMULATOR_WIDTHS if sums.bits > bits)
        traits |= {f"partial sums that can pass {bits} bits" for bits in widths}
    return traits | ({f"{case.rounding} rounding"} if case.rounding else set())


def _add_condition(finding: Finding, conditions: Conditions) -> Condition:
    condition, alike = conditions.shared(finding.cases)
    if condition and alike <= 2 * len(finding.cases):
        finding.shared = tuple(term.trait for term in condition if term.held)
        finding.lacked = tuple(term.trait for term in condition if not term.held)
        finding.passing_alike = alike
        return condition
    return ()


def _typical_first(failures: list[FailedCase], matched: int) -> list[FailedCase]:
    """Then by size. The first `matched` are those whose values bear the cause out."""
    candidates = failures[: matched or None]
    slight = 2 * sum(failure.is_slight for failure in candidates) > len(candidates)
    candidates = [failure for failure in candidates if failure.is_slight == slight]
    middle = sorted(failure.error for failure in candidates)[(len(candidates) - 1) // 2]
    typical = [failure for failure in candidates if middle / 2 <= failure.error <= middle * 2]
    shown = min(typical, key=lambda failure: (bool(failure.beyond_tflite), failure.case.nbytes))
    return sorted(failures, key=lambda failure: (failure is not shown, failure.case.nbytes))


def _beyond_tflite(failures: list[FailedCase]) -> tuple[str, ...]:
    if not all(failure.beyond_tflite for failure in failures):
        return ()
    each = [set(failure.beyond_tflite) for failure in failures]
    return tuple(sorted(set.intersection(*each) or set.union(*each)))


def _tolerances(failures: Collection[FailedCase]) -> dict[str, float]:
    """For each dtype, what would allow every wrong value. Nothing if any is far off."""
    tolerances: dict[str, float] = {}
    for failure in failures:
        if seen_cause(failure) is None:
            case, observed = failure.case, failure.result.observed
            if observed is None or not failure.is_slight:
                return {}
            needed = tolerance_for(case, failure.error)
            if case.wrong_outputs(observed, users_tolerance=needed, name=failure.written).any():
                return {}  # It is out of range, which no tolerance allows.
            tolerances[case.dtype] = max(tolerances.get(case.dtype, 0), needed)
    return tolerances


def _findings(left: dict[str, FailedCase], conditions: Conditions) -> Iterator[Finding]:
    seen = defaultdict(list)
    for name, failure in list(left.items()):
        if cause := seen_cause(failure):
            seen[cause, failure.result.trigger == EARLIER_CALLS].append(name)
            del left[name]
    for (cause, after_other_calls), names in seen.items():
        parts = [names] if after_other_calls else _by_condition(names, conditions)
        yield from (Finding(part, *cause) for part in parts)

    for _ in range(_MOST_FINDINGS):
        if not (finding := _better(_known_fault(left, conditions), _wrapped_sum(left))):
            break
        for name in finding.cases:
            del left[name]
        yield finding

    for part in _by_condition(list(left), conditions):
        yield Finding(part, NO_KNOWN_CAUSE)


def _better(known: Finding | None, wrap: Finding | None) -> Finding | None:
    """A known fault says more, unless it is only the part of a wrap that has short sums."""
    if known is None or wrap is None:
        return known or wrap
    matched, shown = set(known.cases[: known.matched]), set(wrap.cases[: wrap.matched])
    is_part = matched <= set(wrap.cases) and len(shown - matched) > 1
    return wrap if is_part or wrap.matched > known.matched else known


def _known_fault(left: dict[str, FailedCase], conditions: Conditions) -> Finding | None:
    if not (best := _best_faults(list(left.values()))):
        return None
    fault, others, matched = best
    # The same fault may give other values where it reads stray memory or meets another.
    condition, passing = conditions.shared(matched)
    sure = condition and not passing and conditions.has_many_passing
    alike = conditions.meeting(condition, left) if sure else []
    similar = [name for name, failure in left.items() if failure.resembles(fault)]
    names = list(dict.fromkeys(matched + alike + similar))
    # Any two faults are wrong in the same places now and then, so that needs a second sign.
    coherent = conditions.has_many_passing and 2 * conditions.shared(names)[1] <= len(names)
    if len(names) > 2 * len(matched) and not coherent:
        names = list(dict.fromkeys(matched + alike))
    cause = " or ".join(f"'{each.name}'" for each in (fault, *others))
    hint = f": {fault.hint}" if fault.hint else ""
    agree = all(other.fault_class is fault.fault_class for other in others)
    fault_class = fault.fault_class if agree else None
    return Finding(names, f"the output matches {cause}{hint}", fault_class, matched=len(matched))


def _wrapped_sum(left: dict[str, FailedCase]) -> Finding | None:
    if not (wrap := find_wrap(list(left.values()))):
        return None
    cause = (
        f"the accumulator is off by multiples of 2^{wrap.bits}, "
        f"as when a partial sum wraps at {wrap.bits} bits"
    )
    return Finding(
        wrap.shown_by + wrap.alike, cause, FaultClass.ACCUMULATOR, matched=len(wrap.shown_by)
    )


def _by_condition(names: list[str], conditions: Conditions) -> Iterator[list[str]]:
    """Splits failures that nothing describes together, where something describes a large part."""
    while names and conditions.has_many_passing and 2 * conditions.shared(names)[1] > len(names):
        part = conditions.largest_part(names)
        # A condition that takes in few of the failures has merely been fitted to them.
        if len(part) < max(_FEWEST_IN_A_PART, len(names) // 3):
            break
        # So has one that leaves out a few, where a wider one describes them all.
        condition, alike = conditions.shared(names)
        if len(names) - len(part) < _FEWEST_IN_A_PART and condition and alike <= 2 * len(names):
            break
        yield part
        names = [name for name in names if name not in set(part)]
    if names:
        yield names


def _best_faults(failures: list[FailedCase]) -> tuple[Fault, list[Fault], list[str]] | None:
    """The fault that explains most failures, those that explain just the same, and the cases."""
    usable = sorted(
        (f for f in failures if f.result.observed is not None), key=lambda f: f.operations
    )
    # Spread over the smaller three quarters, which are quick to model.
    smaller = usable[: max(len(usable) * 3 // 4, _SAMPLE)]
    sample = smaller[:: max(len(smaller) // _SAMPLE, 1)]
    if sum(failure.operations for failure in sample) > MOST_OPERATIONS_TO_MODEL:
        sample = sample[:1]
    candidates: dict[Output, Fault] = {}
    for failure in sample:
        for fault in filter(failure.matches, failure.catalogue.faults):
            candidates.setdefault(fault.output, fault)  # The general form comes first.
    hits = {fault: sum(f.matches(fault) for f in sample) for fault in candidates.values()}
    explained = {
        fault: [failure for failure in usable if failure.matches(fault)]
        for fault in hits
        if 2 * hits[fault] >= max(hits.values())
    }
    if not explained:
        return None
    best = max(explained, key=lambda fault: len(explained[fault]))
    matched = explained[best]
    # A value or two that are off by one match some rounding fault by chance.
    evidence = sum(failure.evidence for failure in matched)
    if evidence < 4 or (evidence < 40 and 3 * len(matched) < len(usable)):
        return None
    # Neither the best itself nor a narrower form of it says any more.
    others = [
        other
        for other in explained
        if explained[other] == matched
        and other is not best
        and (other.general or other).output is not best.output
    ]
    return best, others[:2], [failure.name for failure in matched]
