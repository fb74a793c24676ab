"""What a hunt knows of one cause."""

import hashlib
from dataclasses import dataclass, field, replace

from testgen.analysis.beyond_tflite import beyond_tflite
from testgen.analysis.diagnose import cause_with, diagnose
from testgen.analysis.seen_causes import EARLIER_CALLS
from testgen.model.case import Case
from testgen.run.finding import Finding
from testgen.run.results import RunResult
from testgen.run.suspect import Suspect
from testgen.runtimes import Runtime
from testgen.search.conditions import Condition, Survey
from testgen.search.judge import way_of
from testgen.search.search import Failure
from testgen.search.wire import payload_of

_NEARLY_ALL = 0.9


@dataclass
class Bug:
    """The smallest failure of one cause, and what is known of it."""

    smallest: Failure
    first: Case
    """What it was shrunk from."""
    finding: Finding
    survey: Survey | None = None
    """None if its properties could not all be varied."""
    conditions: str = "The hunt ended before this case was tried alone, so no reproducer is saved."
    dtypes: set[str] = field(default_factory=set)
    count: int = 1
    others: list["Bug"] = field(default_factory=list)
    """Shrunk cases that seem to have the same cause, and meet other conditions."""
    reproduces: bool = False
    """Whether `series` was seen to fail in a new process. Only then is it saved."""
    earlier: list[Case] = field(default_factory=list)
    """The calls that must come first."""
    passes_alone: bool = False
    within_tflite: bool = False
    """Whether any of its failures is a case that TFLite could emit."""
    suspects: list[Suspect] = field(default_factory=list)

    @property
    def needs(self) -> list[Condition] | None:
        """The earlier name of its survey's conditions, which programs that read a hunt use."""
        return None if self.survey is None else self.survey.conditions

    @property
    def forms(self) -> list["Bug"]:
        return [self, *self.others]

    @property
    def series(self) -> list[Case]:
        """As it is saved. No name is the bug's own and each holds it, so --only takes them all."""
        case = self.smallest.case
        if not self.earlier:
            return [case]
        calls = enumerate([*self.earlier, case], 1)
        return [each.renamed(f"{case.name}_call_{number:03}") for number, each in calls]

    def take(self, case: Case) -> None:
        self.dtypes.add(case.dtype)
        self.within_tflite = self.within_tflite or not beyond_tflite(case)

    def explains(self, failure: Failure) -> bool:
        result = failure.result
        if self.smallest.result.trigger == EARLIER_CALLS:
            return result.kind == self.smallest.result.kind and result.trigger == EARLIER_CALLS
        if result.finding is self.finding and (self.finding.matched or result.trigger):
            return True
        return any(form._is_like(failure) for form in self.forms)

    def likeness(self, other: "Bug") -> float:
        """The share of their conditions that both have. Two kinds of failure must agree in all."""
        ours, theirs = (each.survey.conditions if each.survey else [] for each in (self, other))
        our_way, their_way = way_of(self.smallest), way_of(other.smallest)
        if our_way.buffer and their_way.buffer and our_way.buffer != their_way.buffer:
            return 0
        if our_way != their_way:
            return bool(ours) and ours == theirs
        one, two = ({each.twin or each.key for each in held} for held in (ours, theirs))
        return len(one & two) / len(one | two) if one | two else 1

    def finish(self, runtime: Runtime, tolerance: float | None) -> None:
        """Gives it a name that follows from its cases, and a diagnosis."""
        case, result = self.smallest
        payloads = b"".join(payload_of(each, runtime) for each in (*self.earlier, case))
        digest = hashlib.sha256(payloads).hexdigest()[:6]
        kind = f"{result.kind}_series" if self.earlier else result.kind
        name = f"{kind}_{case.dtype}_{digest}".replace("-", "_")
        fault = self.finding.fault
        case = replace(case, name=name, aims=(str(fault),) if fault else (), origin={})
        # What it needs of earlier calls is told by its conditions, from what was tried.
        trigger = "" if result.trigger == EARLIER_CALLS else result.trigger
        result = replace(result, name=name, trigger=trigger)
        diagnose(RunResult([result], tolerance=tolerance), [case])
        result.trigger = self.smallest.result.trigger
        # Failures of no known cause may have turned out to be several bugs.
        has_the_aim = self.count >= _NEARLY_ALL * len(self.finding.cases)
        result.finding = Finding(
            [name],
            cause_with(self.finding.cause, self.suspects),
            fault,
            conditions=self.conditions,
            aim=self.finding.aim if has_the_aim else None,
            beyond_tflite=() if self.within_tflite else tuple(beyond_tflite(case)),
            tolerances=self.finding.tolerances,
            suspects=self.suspects,
        )
        self.smallest = Failure(case, result)

    def _is_like(self, failure: Failure) -> bool:
        if way_of(failure) != way_of(self.smallest):
            return False
        if self.survey is None or _form_of(failure.case) == _form_of(self.first):
            return True
        return failure.case.dtype in self.dtypes and self.survey.is_met_by(failure.case)


def _form_of(case: Case) -> tuple[object, ...]:
    """All but its numbers."""
    tensors = [(name, tensor.dtype, tensor.shape) for name, tensor in case.tensors.items()]
    choices = [value for value in case.params.values() if isinstance(value, str)]
    return case.operator, tensors, choices
