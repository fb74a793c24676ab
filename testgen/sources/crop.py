"""Crops a case's height and width until it fits a target."""

from dataclasses import replace

import numpy as np

from testgen.limits import shape_text
from testgen.model.case import Case
from testgen.model.tensor import Tensor
from testgen.model.window import window_of
from testgen.runtimes import Runtime
from testgen.targets import Target


def fitted(case: Case, runtime: Runtime, target: Target) -> Case:
    """As small as it gets, if nothing fits. Whole strides go from the middle, so edges stay."""
    ram = target.free_ram
    whole = case.input.shape

    def excess(case: Case) -> float:
        activations = case.input.data.nbytes + case.output.data.nbytes
        return max(runtime.ram_needed(case) / ram, activations / (target.flash_size / 2))

    while len(whole) == 4 and excess(case) > 1:
        spare = {axis: _spare_steps(case, axis) for axis in (1, 2)}
        axis = max(spare, key=spare.__getitem__)
        if spare[axis] < 1:
            break
        share = min(1 - 1 / excess(case), 0.5) / 2
        case = without_middle(case, axis, max(int(spare[axis] * share), 1) * _step(case, axis))
    if case.input.shape == whole:
        return case
    note = f"{case.origin.get('input', '')}, cropped from {shape_text(whole)} for {target.name}"
    return replace(case, origin={**case.origin, "input": note})


def without_middle(case: Case, axis: int, count: int) -> Case:
    size = case.output.shape[axis] if "input2" in case.tensors else case.input.shape[axis]
    gone = np.arange(count) + (size - count + 1) // 2
    tensors = {}
    for role in ("input", "input2"):
        tensor = case.tensors.get(role)
        # A second input of lower rank lines up with the last axes.
        if tensor is not None and len(tensor.shape) >= 4 - axis and tensor.shape[axis - 4] == size:
            tensors[role] = Tensor(np.delete(tensor.data, gone, axis - 4), tensor.quantization)
    return replace(case.operator.rebuilt(case, tensors), origin=case.origin)


def _slides(case: Case) -> bool:
    return "stride" in case.params and case.operator.name != "transpose-conv2d"


def _step(case: Case, axis: int) -> int:
    return int(case.params["stride"][axis - 1]) if _slides(case) else 1


def _spare_steps(case: Case, axis: int) -> int:
    """Enough stays for a window at each edge and one between them."""
    reach = window_of(case).reach[axis - 1] if _slides(case) else 1
    size = case.output.shape[axis] if "input2" in case.tensors else case.input.shape[axis]
    return (size - reach) // _step(case, axis) - 1
