"""Layers that feed each other, and what they give for several inputs in a row.

Tensors are known by their index in the model. Their values have a first axis of invokes.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from testgen.errors import InputError
from testgen.model import assembly
from testgen.model.case import Case
from testgen.model.ports import PortKind
from testgen.model.tensor import Tensor
from testgen.quant.arrays import Array

Values = Mapping[int, Array]
Bind = Callable[[Case], Case]
"""Gives a case the rounding and the tolerance of a runtime, or raises UnsupportedError."""
Disturb = Callable[["NetworkLayer", Case, str], Array]
"""Gives the values that later layers see of a case's written tensor."""


class NetworkLayer(NamedTuple):
    case: Case
    indices: Mapping[str, int]
    """Of its tensors that are no constants."""

    @property
    def reads(self) -> dict[str, int]:
        return {name: index for name, index in self.indices.items() if name in self.case.inputs}

    @property
    def writes(self) -> dict[str, int]:
        return {name: self.indices[name] for name in self.case.outputs}

    def on(self, values: Values, invokes: int) -> list[Case]:
        """Its case for each invoke or, if it has state, one series of them all."""
        case, fed = self.case, {name: values[index] for name, index in self.reads.items()}
        if not case.operator.has_state:
            return [
                with_inputs(case, {n: each[k] for n, each in fed.items()}) for k in range(invokes)
            ]
        series = {}
        for name, tensor in case.inputs.items():
            if case.ports[name].kind is PortKind.INPUT:
                calls = fed[name] if name in fed else tensor.data[[0] * invokes]
                series[name] = tensor.with_data(calls.reshape(invokes, *tensor.shape[1:]))
        return [replace(case.operator.rebuilt(case, series), origin=case.origin)]


def with_inputs(case: Case, arrays: Mapping[str, Array]) -> Case:
    """Unlike `Operator.rebuilt`, it never changes a value to make it legal."""
    tensors = {
        name: case.tensors[name].with_data(values.reshape(case.tensors[name].shape))
        for name, values in arrays.items()
        if not np.array_equal(values.ravel(), case.tensors[name].data.ravel())
    }
    if not tensors:
        return case
    return assembly.finished(replace(case, tensors={**case.tensors, **tensors}))


class Trace(NamedTuple):
    values: dict[int, Array]
    cases: list[list[Case]]
    """For each layer, as `NetworkLayer.on` gives them."""


class Network(NamedTuple):
    layers: Sequence[NetworkLayer]
    inputs: Sequence[int]
    outputs: Sequence[int]

    def tensors(self) -> Iterator[tuple[int, Tensor, tuple[int, ...]]]:
        """Each index with a case's tensor that stands for it, and its shape in one invoke."""
        for layer in self.layers:
            for name, index in layer.indices.items():
                yield index, layer.case.tensors[name], layer.case.call_shape(name)

    def run(self, inputs: Values, bind: Bind, disturb: Disturb | None = None) -> Trace:
        """Raises InputError, with the layer's name, if one cannot take its values."""
        trace, invokes = Trace(dict(inputs), []), len(next(iter(inputs.values())))
        for layer in self.layers:
            try:
                cases = list(map(bind, layer.on(trace.values, invokes)))
            except InputError as reason:
                what = str(reason).partition(". ")[0].partition(";")[0].rstrip(".")
                raise type(reason)(f"{layer.case.name}: {what}") from None
            trace.cases.append(cases)
            for name, index in layer.writes.items():
                each = [disturb(layer, c, name) if disturb else c.tensors[name].data for c in cases]
                trace.values[index] = each[0] if cases[0].steps else np.stack(each)
        return trace
