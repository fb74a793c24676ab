"""Judges each layer of a model from the input that the device really had."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from testgen.errors import InputError
from testgen.model import drift
from testgen.model.case import Case, Skipped
from testgen.model.network import Bind, Network, NetworkLayer, with_inputs
from testgen.model.ports import PortKind
from testgen.quant.arrays import Array
from testgen.quant.bounds import distance
from testgen.run.results import CaseResult, Status

_SHOWN = 4


class JudgedLayer(NamedTuple):
    result: CaseResult
    case: Case | None = None
    """On the device's own input."""
    total_error: float | None = None
    """Against the model run on the right input, so with all that earlier layers have added."""
    undumped: tuple[str, ...] = ()
    """The layers before it that had to be taken as right."""


class DeviceLayers:
    """`dumps` hold the first values of some tensors, by their index."""

    def __init__(self, dumps: Mapping[int, Array], bind: Bind, tolerance: float | None) -> None:
        self._dumps, self._bind, self._tolerance = dumps, bind, tolerance
        self._values: dict[int, Array] = {}
        """Where the device's are known to be other than those of the layers' own cases."""
        self._unknown: dict[int, str] = {}
        """Why nothing can be said of a tensor."""
        self._undumped: dict[int, tuple[str, ...]] = {}

    def take_input(self, index: int, right: Array) -> int:
        """Returns how many of the dumped values differ from the right ones."""
        dumped = self._dumps.get(index, right.ravel())
        wrong = np.count_nonzero(distance(dumped, right.ravel()[: len(dumped)]))
        if wrong and len(dumped) < right.size:
            self._unknown[index] = "the model's input differs, and was not dumped whole"
        elif wrong:
            self._values[index] = dumped
        return int(wrong)

    def judged(
        self,
        layers: Sequence[NetworkLayer | Skipped],
        skipped_outputs: Mapping[str, Mapping[int, int]],
    ) -> list[JudgedLayer]:
        """`skipped_outputs` has, for each skipped layer, the size of each tensor that it writes."""
        drifts = self._drifts([each for each in layers if isinstance(each, NetworkLayer)])
        judged = []
        for layer in layers:
            if isinstance(layer, NetworkLayer):
                judged.append(self._judge(layer, drifts))
            else:
                self._lose(skipped_outputs[layer.name], f"{layer.name} is skipped")
                judged.append(_skipped(layer.name, layer.reason))
        return judged

    def _drifts(self, layers: list[NetworkLayer]) -> dict[int, float]:
        written = {index for layer in layers for index in layer.writes.values()}
        inputs = {
            index: layer.case.tensors[name].data[np.newaxis]
            for layer in layers
            for name, index in layer.reads.items()
            if index not in written
        }
        network = Network(layers, list(inputs), [])
        with suppress(InputError):
            if inputs:
                return drift.tolerances(network, network.run(inputs, self._bind), self._bind)
        return {}

    def _lose(self, sizes: Mapping[int, int], why: str) -> None:
        """Only a whole dump says what these tensors hold."""
        for index, size in sizes.items():
            if len(self._dumps.get(index, ())) == size:
                self._values[index] = self._dumps[index]
            else:
                self._unknown[index] = why

    def _judge(self, layer: NetworkLayer, drifts: Mapping[int, float]) -> JudgedLayer:
        right, reads = layer.case, layer.reads
        outputs = {n: i for n, i in layer.writes.items() if right.ports[n].kind is PortKind.OUTPUT}
        sizes = {index: right.tensors[name].data.size for name, index in outputs.items()}
        dumped = {
            name: self._dumps[index] for name, index in outputs.items() if index in self._dumps
        }
        total = max(
            (_error(each, right.tensors[n].data) for n, each in dumped.items()), default=None
        )
        why = next((self._unknown[index] for index in reads.values() if index in self._unknown), "")
        try:
            fed = {
                name: self._values[index] for name, index in reads.items() if index in self._values
            }
            case = right if why else self._bind(with_inputs(right, fed))
        except InputError:
            why = f"{right.name} has an input for which it has no defined result"
        if why:
            self._lose(sizes, why)
            return _skipped(right.name, f"its input is not known, since {why}")._replace(
                total_error=total
            )

        undumped = tuple(
            dict.fromkeys(n for i in reads.values() for n in self._undumped.get(i, ()))
        )
        if (
            undumped
            and (allowed := max(drifts.get(i, 0) for i in outputs.values())) > case.tolerance
        ):
            case = replace(case, tolerance=allowed)
        result = self._compared(case, dumped)
        for name, index in outputs.items():
            self._values[index] = case.tensors[name].data
            if len(dumped.get(name, ())) == sizes[index]:
                self._values[index] = dumped[name]
            elif result.status is Status.FAILED:
                self._unknown[index] = f"{case.name} is wrong, and was not dumped whole"
            else:  # A part that is right clears those before it as well as it can.
                self._undumped[index] = (*undumped, case.name) if name not in dumped else ("",)
        return JudgedLayer(result, case, total, tuple(filter(None, undumped)))

    def _compared(self, case: Case, dumped: Mapping[str, Array]) -> CaseResult:
        if not dumped:
            return _skipped(case.name, "its output was not dumped").result
        largest = max(_error(each, case.tensors[name].data) for name, each in dumped.items())
        for name, values in dumped.items():
            expected = case.tensors[name].data
            observed = np.concatenate([values, expected.ravel()[len(values) :]]).reshape(
                expected.shape
            )
            wrong = case.wrong_outputs(observed, users_tolerance=self._tolerance, name=name)
            if wrong.any():
                message = _mismatch(expected, observed, wrong, len(values), largest)
                result = CaseResult(case.name, Status.FAILED, "wrong-values", message, observed)
                result.tensor, result.largest_error = name, largest
                result.step = 0 if case.steps else None
                result.values_seen = len(values) if len(values) < expected.size else None
                return result
        return CaseResult(case.name, Status.PASSED, largest_error=largest)


def _skipped(name: str, reason: str) -> JudgedLayer:
    return JudgedLayer(CaseResult(name, Status.SKIPPED, "unsupported", reason))


def _error(dumped: Array, expected: Array) -> float:
    return float(
        np.nan_to_num(
            distance(dumped, expected.ravel()[: len(dumped)]), nan=np.inf, posinf=np.inf
        ).max()
    )


def _mismatch(expected: Array, observed: Array, wrong: Array, seen: int, largest: float) -> str:
    some = "dumped values" if seen < expected.size else "values"
    lines = [f"{wrong.sum()} of {seen} {some} differ; the largest difference is {largest:.9g}."]
    for place in map(tuple, np.argwhere(wrong)[:_SHOWN].tolist()):
        where = ",".join(map(str, place))
        lines.append(f"  [{where}] expected {expected[place]:.9g}, got {observed[place]:.9g}")
    return "\n".join(lines)
