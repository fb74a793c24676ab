"""Explains a whole model's failure: which layer, what it did, and whether it also fails alone."""

from collections.abc import Mapping
from typing import Any

from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.run.finding import Finding
from testgen.run.results import CaseResult, Status
from testgen.run.whole_run import LayerFault

_DEEDS = {
    "crash": "crashes",
    "hang": "hangs",
    "refused": "is refused by its kernel",
    "stack-overflow": "overflows the stack",
    "stray-read": "reads outside the arena",
    "stray-write": "writes outside the arena",
}


def explain_whole(case: Case, result: CaseResult, results: Mapping[str, CaseResult]) -> Finding:
    """`results` are the run's, by name. The layers' own have their findings already."""
    layers = _Layers(case, results)
    whole, fault = result.whole, result.whole and result.whole.fault
    if fault and fault.kind == "wrong":
        finding = layers.wrong(fault)
    elif fault:
        finding = layers.changed(fault)
    elif whole and whole.running(len(layers.names)) is not None and result.kind in _DEEDS:
        layer = whole.running(len(layers.names)) or 0
        finding = layers.finding(f"{layers.title(layer)} {_DEEDS[result.kind]}", layer)
    else:
        finding = layers.unseen(result.kind)
    result.diagnosis, result.finding = [f"The case: {case.describe()}."], finding
    return finding


class _Layers:
    def __init__(self, case: Case, results: Mapping[str, CaseResult]) -> None:
        model: Any = case.operator
        self._case, self._params, self._results = case, case.params, results
        self.names: tuple[str, ...] = model.layer_names

    def title(self, layer: int) -> str:
        return f"layer {layer} ({self.names[layer]})"

    def _alone(self, layer: int) -> CaseResult | None:
        result = self._results.get(self.names[layer])
        ran = result and result.status in (Status.PASSED, Status.FAILED, Status.KNOWN_FAILURE)
        return result if ran else None

    def _fails_alone(self, layer: int) -> bool:
        return (alone := self._alone(layer)) is not None and alone.status is not Status.PASSED

    def _verdict_alone(self, layer: int) -> str:
        if (alone := self._alone(layer)) is None:
            return f"Layer {layer} was not run alone."
        if alone.status is Status.PASSED:
            return f"Layer {layer} is right alone, on the data of its own case."
        cause = f": {alone.finding.cause}" if alone.finding else ""
        return f"Layer {layer} also fails alone{cause}."

    def finding(self, cause: str, layer: int, fault_class: FaultClass | None = None) -> Finding:
        alone = self._alone(layer)
        fault_class = fault_class or (alone.finding.fault if alone and alone.finding else None)
        lines = [self._verdict_alone(layer)]
        if earlier := [each for each in range(layer) if self._fails_alone(each)]:
            lines.append(f"Before it, {self.title(earlier[0])} fails alone.")
        layer_name = self.names[layer]
        return Finding(
            [self._case.name], cause, fault_class, conditions=" ".join(lines), layer=layer_name
        )

    def wrong(self, fault: LayerFault) -> Finding:
        layer, writers = fault.layer, self._params["writer"]
        states = {n for n, is_state in enumerate(self._params["is_state"]) if is_state}
        alone = self._alone(layer)
        if alone and alone.finding and alone.finding.fault is FaultClass.STATE:
            return self.finding(
                f"{self.title(layer)} loses its state in invoke {fault.invoke}", layer
            )
        what = "leaves a wrong state" if fault.place in states else "gives wrong values"
        cause = f"{self.title(layer)} is the first that {what}, in invoke {fault.invoke}"
        if fault.invoke and any(writers[place] == layer for place in states):
            cause += ". It was right in the first, so its state may be lost between invokes"
        return self.finding(cause, layer)

    def changed(self, fault: LayerFault) -> Finding:
        writer, reader = (self._params[key][fault.place] for key in ("writer", "last_reader"))
        if fault.kind == "lost":
            invokes = f"invokes {fault.invoke - 1} and {fault.invoke}"
            cause = f"{self.title(writer)} loses its state between {invokes}"
            return self.finding(cause, writer, FaultClass.STATE)
        victim = writer if self._params["is_state"][fault.place] else reader
        if victim == len(self.names):
            what = "an output of the model"
        else:
            what = f"the {'state' if victim == writer else 'input'} of {self.title(victim)}"
        tensor = self._params["model_index"][fault.place]
        cause = f"{self.title(fault.layer)} overwrites tensor {tensor}, {what}"
        finding = self.finding(cause, fault.layer, FaultClass.STRAY_WRITE)
        if victim < len(self.names):
            finding.conditions = f"{self._verdict_alone(victim)} {finding.conditions}"
        return finding

    def unseen(self, kind: str) -> Finding:
        """Only samples of a float tensor are judged, and nothing of other inexact ones."""
        how = _DEEDS.get(
            kind, "gives wrong values" if kind == "wrong-values" else f"fails ({kind})"
        )
        cause = f"the model {how}, and no layer was seen to go wrong on the way"
        failing = [layer for layer in range(len(self.names)) if self._fails_alone(layer)]
        if not failing:
            return Finding([self._case.name], cause)
        return self.finding(cause, failing[0])
