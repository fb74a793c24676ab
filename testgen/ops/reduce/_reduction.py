"""What the reductions share: their axes, and the cases and faults of walking them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from testgen.cases.covering import Sizes, Space
from testgen.cases.recipe import Recipe
from testgen.errors import InputError
from testgen.faults.catalogue import Traits
from testgen.faults.fault import Fault
from testgen.faults.kernel import FaultyKernel
from testgen.limits import shape_text
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.parameters import COUNT, FLAG, INTEGERS, Parameter
from testgen.model.ports import Shape, Shapes
from testgen.model.settings import Setting, setting
from testgen.model.tensor import Tensors
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array

EXAMPLE = "--input 1x7x7x64 --axes 1,2 --run"
_AXES_FIELDS = (
    Parameter("axes", INTEGERS, "Rising, from 0."),
    Parameter("axis_count", COUNT, "How many there are."),
)


def _resolved_axes(reduction: "Reduction", tensors: Tensors) -> dict[str, Any]:
    axes = reduction.reduced(tensors["input"].shape)
    return {"axes": axes, "axis_count": len(axes)}


def axes_setting(default: tuple[int, ...], help: str) -> Any:
    return setting(INTEGERS, default, help, Setting(_AXES_FIELDS, _resolved_axes))


def reducer(name: str, **more: Any) -> Builtin:
    """Its model has the axes as they were typed: negative, repeated or in any order."""
    constants = {"axes": lambda case: vars(case.operator)["axes"]}
    return Builtin(name, "ReducerOptions", constants=constants, **more)


@dataclass(frozen=True)
class Reduction(Operator):
    axes: tuple[int, ...] = axes_setting((-1,), "The axes to reduce. -1 is the last.")
    keep_dims: bool = setting(FLAG, False, "Keep the reduced axes, with size 1.")

    def reduced(self, shape: Shape) -> tuple[int, ...]:
        if not self.axes or not all(-len(shape) <= axis < len(shape) for axis in self.axes):
            raise InputError(
                f"An input of {shape_text(shape)} has axes 0 to {len(shape) - 1}, not "
                f"{','.join(map(str, self.axes))}. Choose others with --axes."
            )
        return tuple(sorted({axis % len(shape) for axis in self.axes}))

    def output_shape(self, shape: Shape) -> Shape:
        axes = self.reduced(shape)
        if self.keep_dims:
            return tuple(1 if axis in axes else size for axis, size in enumerate(shape))
        return tuple(size for axis, size in enumerate(shape) if axis not in axes) or (1,)

    def depth(self, shapes: Shapes) -> int:
        return math.prod(shapes["input"][axis] for axis in self.reduced(shapes["input"]))


def lines_of(values: Array, axes: Sequence[int]) -> Array:
    """A row for each output, of the values that are reduced to it."""
    count = math.prod(values.shape[axis] for axis in axes)
    return np.moveaxis(values, axes, range(-len(axes), 0)).reshape(-1, count)


def from_lines(lines: Array, axes: Sequence[int], shape: Shape) -> Array:
    """The reverse of `lines_of`."""
    kept = [size for axis, size in enumerate(shape) if axis not in axes]
    moved = lines.reshape(*kept, *(shape[axis] for axis in axes))
    return np.moveaxis(moved, range(-len(axes), 0), axes)


def choices_of_axes() -> Iterator[tuple[str, tuple[int, ...], Shape]]:
    """A name, the axes and a shape. All sizes differ, so that no axis can stand in for another."""
    for shape in ((7,), (3, 5), (3, 4, 5), (3, 2, 4, 5)):
        for count in range(1, len(shape) + 1):
            for axes in combinations(range(len(shape)), count):
                yield f"rank_{len(shape)}_axes_{''.join(map(str, axes))}", axes, shape


def each_single_axis() -> Iterator[tuple[str, int, Shape]]:
    """The same for an operator that works along one axis."""
    for name, axes, shape in choices_of_axes():
        if len(axes) == 1:
            yield name.replace("axes", "axis"), axes[0], shape
    yield "negative_axis", -2, (3, 4, 5)
    yield "rank_5", 3, (2, 3, 2, 4, 3)
    yield "rank_6", 0, (5, 2, 3, 2, 2, 3)


def add_axes_families(spec: OperatorSpec, operator: type[Reduction], recipe: type[Recipe]) -> None:
    @spec.family(FaultClass.AXES, FaultClass.BATCH)
    def every_choice_of_axes() -> Iterator[Recipe]:
        """Every other one keeps its dimensions."""
        for index, (name, axes, shape) in enumerate(choices_of_axes()):
            each = recipe(name, operator(axes, keep_dims=index % 2 == 1), shape)
            yield each.but(level="smoke") if axes == (1, 2) else each
        yield recipe("negative_axes", operator((-1, 0)), (3, 4, 5))
        yield recipe("repeated_axes", operator((2, 1, -2, 1), keep_dims=True), (2, 3, 4, 5))
        yield recipe("rank_5", operator((0, 2, 4)), (2, 3, 2, 4, 3))
        yield recipe("rank_6", operator((1, 2, 3, 4, 5)), (5, 2, 3, 2, 2, 3))

    @spec.family(FaultClass.NARROW_INTEGERS)
    def many_outputs() -> Iterator[Recipe]:
        """Their number crosses the limit of an 8-bit or a 16-bit index."""
        yield recipe("outputs_past_255", operator((0,)), (2, 259))
        yield recipe("outputs_past_65535", operator((1,)), (257, 2, 257), level="thorough")


THREE_SIZES: Space = {
    "outer": Sizes((1, 3)),
    "middle": Sizes((1, 2, 19)),
    "inner": Sizes((1, 4, 19)),
}
SOME_AXES: Space = {"axes": ((1,), (2,), (0, 2), (0, 1, 2)), "keep_dims": (False, True)}


def in_three_axes(outer: int, middle: int, inner: int, **row: Any) -> Any:
    return {**row, "input": (outer, middle, inner)}


def axes_traits(case: Case) -> Traits:
    return {f"axes {','.join(map(str, case.params['axes']))}": True}


def _over_the_last_axes(k: FaultyKernel) -> Array:
    shape = k.input.shape
    return k.with_data(input=from_lines(k.input, k.operator.reduced(shape), shape))


LAST_AXES = Fault(FaultClass.AXES, "the axes are taken to be the last ones", _over_the_last_axes)
