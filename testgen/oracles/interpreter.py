"""Takes a case through an interpreter of its model, one call after another."""

from collections.abc import Callable, Sequence

import numpy as np

from testgen.model.case import Case
from testgen.model.whole_model import is_whole
from testgen.quant.arrays import Array
from testgen.render.tflite import Model

Invoke = Callable[[list[Array]], Sequence[Array]]
"""From the values of the graph's inputs to copies of its outputs. It keeps its own state."""


def interpreted(case: Case, model: Model, invoke: Invoke) -> dict[str, Array]:
    """Every tensor that the kernel writes."""
    inputs = [case.tensors[name].data for name in model.inputs]
    if case.steps is None and not is_whole(case):
        results = invoke([np.array(values) for values in inputs])
    else:
        calls = [invoke([np.array(values[n]) for values in inputs]) for n in range(len(inputs[0]))]
        results = [np.stack(series) for series in zip(*calls, strict=True)]
    named = dict(zip(model.outputs, results, strict=True))
    if is_whole(case):  # A layer's case may have fewer axes than the file.
        return {name: each.reshape(case.tensors[name].shape) for name, each in named.items()}
    return named
