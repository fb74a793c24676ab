"""The mean over some axes. For integers, the division is part of the multiplier."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Self

import numpy as np

from testgen.case import Case, Fault
from testgen.errors import InputError
from testgen.limits import shape_text
from testgen.ops.shared import exact, output_mutants, probe
from testgen.ops.shared.builtin import Builtin, Field
from testgen.ops.shared.families import Families, Line, Order, Sizes, line
from testgen.ops.shared.layer import SCALING_PARAMS, Shape, Shapes, Tensors, Unary, centred
from testgen.ops.shared.mutants import Mutant, always, chosen, integers, mutants_of, wrapped
from testgen.ops.shared.orders import ZERO_POINTS, finished, kit_for, operand, shape_option
from testgen.ops.shared.probe import Probe
from testgen.ops.shared.sum_bounds import sum_bounds
from testgen.parameters import COUNT, FLAG, INTEGERS, Parameter
from testgen.quant.arrays import Array, Int64Array
from testgen.quant.bounds import Bounds
from testgen.quant.rounding import MIN_SHIFT, Rounding, check_accumulator, quantize_multiplier

_AXES = Parameter("axes", INTEGERS, "The axes to average over.", (1, 2))
_KEEP_DIMS = Parameter("keep_dims", FLAG, "Keep them, with size 1.", False)


@dataclass(frozen=True)
class Mean(Unary):
    name = "mean"
    settings = (_AXES, _KEEP_DIMS)
    params = (
        _AXES._replace(help="Rising, from 0."),
        Parameter("axis_count", COUNT, "How many there are."),
        _KEEP_DIMS,
        *SCALING_PARAMS,
    )
    builtins = (Builtin("Mean", 40, 27, (Field(0, "Bool", "keep_dims"),), ("input", "axes")),)

    axes: tuple[int, ...] = (1, 2)
    keep_dims: bool = False

    def reduced(self, shape: Shape) -> tuple[int, ...]:
        if not self.axes or not all(-len(shape) <= axis < len(shape) for axis in self.axes):
            raise InputError(
                f"An input of {shape_text(shape)} has axes 0 to {len(shape) - 1}, not "
                f"{','.join(map(str, self.axes))}. Choose others with --axes."
            )
        return tuple(sorted({axis % len(shape) for axis in self.axes}))

    def output_shape(self, shapes: Shapes) -> Shape:
        axes = self.reduced(shapes["input"])
        sizes = [1 if axis in axes else size for axis, size in enumerate(shapes["input"])]
        return tuple(n for axis, n in enumerate(sizes) if self.keep_dims or axis not in axes) or (
            1,
        )

    def geometry(self, shapes: Shapes) -> dict[str, Any]:
        axes = self.reduced(shapes["input"])
        return {"axes": axes, "axis_count": len(axes), "keep_dims": self.keep_dims}

    def depth(self, shapes: Shapes) -> int:
        return math.prod(shapes["input"][axis] for axis in self.reduced(shapes["input"]))

    def sums(self, values: Array) -> Array:
        sums: Array = values.sum(axis=self.reduced(values.shape))
        return sums.reshape(self.output_shape({"input": values.shape}))

    def bounds(self, case: Case) -> Bounds:
        return sum_bounds(self, case)

    def float_output(self, tensors: Tensors) -> tuple[Array, float]:
        values = tensors["input"].data
        return exact.float_means(self.sums, values, np.array(self.depth({"input": values.shape})))

    def accumulate(self, tensors: Tensors, rounding: Rounding | None) -> Int64Array:
        sums = self.sums(centred(tensors["input"]))
        check_accumulator(sums, 32)
        return sums

    def factor(self, tensors: Tensors) -> Array:
        return super().factor(tensors) / self.depth({"input": tensors["input"].shape})

    def scaling(self, tensors: Tensors) -> dict[str, Any]:
        """TensorFlow Lite divides the finished multiplier by the count, and truncates."""
        count = self.depth({"input": tensors["input"].shape})
        multiplier, shift = (int(each[0]) for each in quantize_multiplier(super().factor(tensors)))
        extra = min(count.bit_length() - 1, shift - MIN_SHIFT)
        return {"multiplier": (multiplier << extra) // count, "shift": shift - extra}

    def constants(self, case: Case) -> dict[str, Array]:
        return {"axes": np.array(self.axes)}

    @classmethod
    def imported(
        cls, settings: dict[str, Any], shapes: Shapes, arrays: Mapping[str, Array]
    ) -> Self:
        return cls(tuple(arrays["axes"].ravel().tolist()), bool(settings["keep_dims"]))


def _make(order: Order) -> Case:
    return finished(order, Mean.configured(order.options), {"input": operand(order, data="banded")})


family = Families(_make)


@family(Fault.AXES, Fault.BATCH)
def every_choice_of_axes() -> Iterator[Line]:
    """All sizes differ, so that no axis can stand in for another."""
    for shape in ((7,), (3, 5), (3, 4, 5), (3, 2, 4, 5)):
        for count in range(1, len(shape) + 1):
            for axes in combinations(range(len(shape)), count):
                name = f"rank_{len(shape)}_axes_{''.join(map(str, axes))}"
                yield line(name, "smoke" if axes == (1, 2) else "default", input=shape, axes=axes)
                yield line(f"{name}_kept", input=shape, axes=axes, keep_dims=True)
    yield line("negative_axes", input="3x4x5", axes=(-1, 0))
    yield line("axes_in_falling_order", input="2x3x4x5", axes=(2, 1), keep_dims=True)


@family(Fault.ROUNDING, Fault.REQUANTIZATION_RANGE, integers_only=True)
def factors() -> Iterator[Line]:
    """Exact ties, and factors below, at and above one."""
    for factor in (1 / 8, 1 / 4, 3 / 8, 1 / 2, 0.37, 1, 1.5, 2.7):
        hints = {"data": "tiny", "dyadic": True, "factor": factor, "zero_point": "zero"}
        yield line(f"factor_{round(factor * 1000)}", input="1x1x2x97", **hints)
    yield line("saturate", "smoke", input="1x2x2x35", saturate=True)


@family(Fault.ACCUMULATOR)
def long_sums() -> Iterator[Line]:
    """Values of one sign, far from the zero point."""
    for data, zero_point in (("high", "lowest"), ("low", "highest")):
        yield line(f"long_sum_{data}", input="1x19x21x5", data=data, zero_point=zero_point)
    yield line("input_past_65535", "thorough", input="1x131x127x4")


family.cross(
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


def _count(k: Probe) -> int:
    return k.input.size // k.right.size


def _without_last(k: Probe) -> Array:
    values, last = k.input.copy(), k.case.params["axes"][-1]
    np.moveaxis(values, last, 0)[-1] = k.zero_point
    return k.with_data(input=values)


def _over_the_last_axes(k: Probe) -> Array:
    axes, rank = k.case.params["axes"], k.input.ndim
    last = range(rank - len(axes), rank)
    moved = k.input.reshape(np.moveaxis(k.input, axes, last).shape)
    return k.with_data(input=np.moveaxis(moved, last, axes))


KIT = kit_for(
    Mean,
    "--input 1x7x7x64 --axes 1,2 --run",
    (shape_option("1x7x7x64"),),
    family,
    probe.catalogue(
        probe.SCALING,
        probe.FINE_SCALING,
        probe.CHANNEL_LOOP,
        probe.BATCH_LOOP,
        chosen(output_mutants.MUTANTS, "the sum wraps at 16 bits", "the sum saturates at 16 bits"),
        [
            Mutant(Fault.TAILS, "the last step of the sum is dropped", _without_last, always),
            Mutant(
                Fault.AXES, "the axes are taken to be the last ones", _over_the_last_axes, always
            ),
            Mutant(
                Fault.ZERO_POINT,
                "the input zero point is taken off only once",
                lambda k: k.stage.but(sums=k.stage.sums + k.zero_point * (_count(k) - 1)),
                output_mutants.ZERO_POINTS,
            ),
        ],
        mutants_of(
            Fault.ROUNDING,
            integers,
            {
                "the sum is divided before it is scaled": lambda k: k.stage.but(
                    sums=k.stage.sums // _count(k) * _count(k)
                ),
                "the count is held in uint8": lambda k: k.stage.but(
                    sums=k.stage.sums * _count(k) // max(wrapped(_count(k), 8, signed=False), 1)
                ),
            },
        ),
        traits=lambda case: {f"axes {','.join(map(str, case.params['axes']))}": True},
    ),
)
