"""Crops a case's height and width until it fits a target."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from testgen.errors import InputError
from testgen.limits import shape_text
from testgen.model.case import Case
from testgen.model.ports import PortKind
from testgen.model.window import IMAGE_AXES, Sliding, window_of
from testgen.runtimes import Runtime
from testgen.targets import Target

_DIRECTIONS = ("height", "width")


def fitted(case: Case, runtime: Runtime, target: Target) -> Case:
    """As small as it gets, if nothing fits. Whole strides go from the middle, so edges stay."""
    whole = {name: tensor.shape for name, tensor in case.inputs.items()}

    def excess(case: Case) -> float:
        names = (name for name, port in case.ports.items() if port.kind is not PortKind.CONSTANT)
        activations = sum(case.tensors[name].data.nbytes for name in names)
        return max(
            runtime.ram_needed(case) / target.free_ram, activations / (target.flash_size / 2)
        )

    while excess(case) > 1 and (smaller := _cropped(case, min(1 - 1 / excess(case), 0.5) / 2)):
        case = smaller
    notes = {
        name: f"{case.origin.get(name, '')}, cropped from {shape_text(shape)} for {target.name}"
        for name, shape in whole.items()
        if case.tensors[name].shape != shape
    }
    return replace(case, origin={**case.origin, **notes}) if notes else case


def _cropped(case: Case, share: float) -> Case | None:
    """Without about this share of the direction that has most to spare."""
    spare = {direction: _spare_steps(case, direction) for direction in _DIRECTIONS}
    for direction in sorted(spare, key=spare.__getitem__, reverse=True):
        step, _ = _stride_and_reach(case, direction)
        # An operator may take only some sizes, such as those that divide into its outputs.
        for steps in range(max(int(spare[direction] * share), 1), spare[direction] + 1):
            with suppress(InputError):
                return _without_middle(case, direction, steps * step)
    return None


def _without_middle(case: Case, direction: str, count: int) -> Case:
    """Only the longest inputs lose any: the others are broadcast, or can wait their turn."""
    axes, size = _axes(case, direction), _size(case, direction)
    gone = np.arange(count) + (size - count + 1) // 2
    tensors = {
        name: tensor.with_data(np.delete(tensor.data, gone, axes[name]))
        for name, tensor in case.inputs.items()
        if name in axes and tensor.shape[axes[name]] == size
    }
    return replace(case.operator.rebuilt(case, tensors), origin=case.origin)


def _axes(case: Case, direction: str) -> dict[str, int]:
    """Where each input has this direction, counted from its last axis.

    Ports that name no axes hold images if one has four, and those of lower rank line up at the end.
    """
    ports = {name: port for name, port in case.ports.items() if port.kind is PortKind.INPUT}
    ranks = {name: len(case.tensors[name].shape) for name in ports}
    axes = {}
    for name, port in ports.items():
        names = (port.axes or IMAGE_AXES * (max(ranks.values()) == 4)).split(", ")
        if direction in names[max(len(names) - ranks[name], 0) :]:
            axes[name] = names.index(direction) - len(names)
    return axes


def _size(case: Case, direction: str) -> int:
    sizes = (case.tensors[name].shape[axis] for name, axis in _axes(case, direction).items())
    return max(sizes, default=0)


def _stride_and_reach(case: Case, direction: str) -> tuple[int, int]:
    if not isinstance(case.operator, Sliding):
        return 1, 1
    window, axis = window_of(case), _DIRECTIONS.index(direction)
    return window.stride[axis], window.reach[axis]


def _spare_steps(case: Case, direction: str) -> int:
    """Enough stays for a window at each edge and one between them."""
    stride, reach = _stride_and_reach(case, direction)
    return (_size(case, direction) - reach) // stride - 1
