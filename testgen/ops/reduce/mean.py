"""The mean over some axes. For integers, the division is part of the multiplier."""

import math
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from testgen.cases.base_recipe import hint, shape_option
from testgen.cases.covering import Sizes
from testgen.cases.recipe import ZERO_POINTS, Data, Recipe
from testgen.errors import InputError
from testgen.faults import loops, outputs, rounding
from testgen.faults.fault import has_zero_points, scaled, wrapped
from testgen.faults.kernel import FaultyKernel
from testgen.limits import shape_text
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.parameters import COUNT, FLAG, INTEGERS, SHAPE, Parameter
from testgen.model.ports import Shape, Shapes
from testgen.model.settings import Setting, setting
from testgen.model.tensor import Tensor, Tensors
from testgen.ops.spec import OperatorSpec
from testgen.quant import exact
from testgen.quant.arrays import Array
from testgen.quant.bounds import Inexact
from testgen.quant.multiplier import Multiplier
from testgen.quant.rounding import MIN_SHIFT, Rounding


def _resolved_axes(mean: "Mean", tensors: Tensors) -> dict[str, Any]:
    axes = mean.reduced(tensors["input"].shape)
    return {"axes": axes, "axis_count": len(axes)}


_AXES_FIELDS = (
    Parameter("axes", INTEGERS, "Rising, from 0."),
    Parameter("axis_count", COUNT, "How many there are."),
)


@dataclass(frozen=True)
class Mean(Operator):
    name = "mean"
    builtins = (
        Builtin(
            "MEAN",
            "ReducerOptions",
            constants={"axes": lambda case: vars(case.operator)["axes"]},
            micro_arena=lambda case: 4 * case.output.data.nbytes,
        ),
    )

    axes: tuple[int, ...] = setting(
        INTEGERS, (1, 2), "The axes to average over.", Setting(_AXES_FIELDS, _resolved_axes)
    )
    keep_dims: bool = setting(FLAG, False, "Keep them, with size 1.")

    class Params(NamedTuple):
        output: Multiplier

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

    def sums(self, values: Array) -> Array:
        sums: Array = values.sum(axis=self.reduced(values.shape))
        return sums.reshape(self.output_shape(values.shape))

    def real(self, x: Array) -> Inexact:
        return exact.float_means(self.sums, x, np.array(self.depth({"input": x.shape})))

    def prepare(self, x: Tensor, y: Tensor) -> Params:
        """TensorFlow Lite divides the finished multiplier by the count, and truncates."""
        count = self.depth({"input": x.shape})
        multiplier, shift = Multiplier.of(x.scale.astype(np.float64) / y.scale)
        extra = min(count.bit_length() - 1, shift - MIN_SHIFT)
        return self.Params(Multiplier((multiplier << extra) // count, shift - extra))

    def evaluate(self, params: Params, x: Tensor, y: Tensor, rule: Rounding) -> Array:
        return params.output(self.sums(x.centred), rule, y.zero_point)

    def accumulators(self, case: Case) -> Array:
        return self.sums(case.input.centred)

    def factor(self, tensors: Tensors) -> Array:
        return super().factor(tensors) / self.depth({"input": tensors["input"].shape})


@dataclass(frozen=True)
class MeanRecipe(Recipe):
    input: Shape = shape_option(SHAPE, (1, 7, 7, 64))
    _: KW_ONLY
    data: Data = hint(Data, "banded")


SPEC = OperatorSpec(Mean, "--input 1x7x7x64 --axes 1,2 --run", MeanRecipe)


@SPEC.family(FaultClass.AXES, FaultClass.BATCH)
def every_choice_of_axes() -> Iterator[Recipe]:
    """All sizes differ, so that no axis can stand in for another."""
    for shape in ((7,), (3, 5), (3, 4, 5), (3, 2, 4, 5)):
        for count in range(1, len(shape) + 1):
            for axes in combinations(range(len(shape)), count):
                name = f"rank_{len(shape)}_axes_{''.join(map(str, axes))}"
                yield MeanRecipe(
                    name, Mean(axes), shape, level="smoke" if axes == (1, 2) else "default"
                )
                yield MeanRecipe(f"{name}_kept", Mean(axes, keep_dims=True), shape)
    yield MeanRecipe("negative_axes", Mean((-1, 0)), (3, 4, 5))
    yield MeanRecipe("axes_in_falling_order", Mean((2, 1), keep_dims=True), (2, 3, 4, 5))


@SPEC.family(FaultClass.ROUNDING, FaultClass.REQUANTIZATION_RANGE, quantized_only=True)
def factors() -> Iterator[Recipe]:
    """Exact ties, and factors below, at and above one."""
    tiny = MeanRecipe("", Mean(), (1, 1, 2, 97), data="tiny", dyadic=True, zero_point="zero")
    for factor in (1 / 8, 1 / 4, 3 / 8, 1 / 2, 0.37, 1, 1.5, 2.7):
        yield tiny.but(name=f"factor_{round(factor * 1000)}", factor=factor)
    yield MeanRecipe("saturate", Mean(), (1, 2, 2, 35), saturate=True, level="smoke")


@SPEC.family(FaultClass.ACCUMULATOR)
def long_sums() -> Iterator[Recipe]:
    """Values of one sign, far from the zero point."""
    yield MeanRecipe("long_sum_high", Mean(), (1, 19, 21, 5), data="high", zero_point="lowest")
    yield MeanRecipe("long_sum_low", Mean(), (1, 19, 21, 5), data="low", zero_point="highest")
    yield MeanRecipe("input_past_65535", Mean(), (1, 131, 127, 4), level="thorough")


SPEC.families.cross(
    {
        "channels": Sizes((1, 3, 4, 16, 19)),
        "size": ((1, 1), (2, 2), (1, 5), (7, 7), (3, 2)),
        "zero_point": ZERO_POINTS,
        "batch": (1, 3),
        "keep_dims": (False, True),
        "axes": ((1, 2), (1, 2), (3,), (0, 2)),
    },
    lambda batch, size, channels, **row: {**row, "input": (batch, *size, channels)},
)


def _count(k: FaultyKernel) -> int:
    return k.input.size // k.right.size


def _without_last(k: FaultyKernel) -> Array:
    values, last = k.input.copy(), k.case.params["axes"][-1]
    np.moveaxis(values, last, 0)[-1] = k.zero_point
    return k.with_data(input=values)


def _over_the_last_axes(k: FaultyKernel) -> Array:
    axes, rank = k.case.params["axes"], k.input.ndim
    last = range(rank - len(axes), rank)
    moved = k.input.reshape(np.moveaxis(k.input, axes, last).shape)
    return k.with_data(input=np.moveaxis(moved, last, axes))


SPEC.catalogue.traits.append(lambda case: {f"axes {','.join(map(str, case.params['axes']))}": True})
SPEC.include(rounding.OF_THE_SHIFT, outputs.OF_ANY_OUTPUT, rounding.NEAR_FACTOR_ONE)
SPEC.include(loops.CHANNELS, loops.BATCHES, outputs.SUM_WRAPS, outputs.SUM_SATURATES)
SPEC.faults_of(FaultClass.TAILS)("the last step of the sum is dropped", _without_last)
SPEC.faults_of(FaultClass.AXES)("the axes are taken to be the last ones", _over_the_last_axes)
SPEC.faults_of(FaultClass.ZERO_POINT, has_zero_points)(
    "the input zero point is taken off only once",
    lambda k: k.stage.but(sums=k.stage.sums + k.zero_point * (_count(k) - 1)),
)
add = SPEC.faults_of(FaultClass.ROUNDING, scaled)
add(
    "the sum is divided before it is scaled",
    lambda k: k.stage.but(sums=k.stage.sums // _count(k) * _count(k)),
)
add(
    "the count is held in uint8",
    lambda k: k.stage.but(sums=k.stage.sums * _count(k) // max(wrapped(_count(k), 8, False), 1)),
)
