"""Padding with zeros, or with the zero point."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from testgen.cases.base_recipe import Level
from testgen.cases.covering import Sizes
from testgen.cases.recipe import ZERO_POINTS, Recipe
from testgen.errors import InputError, UnsupportedError
from testgen.faults import loops
from testgen.faults.fault import has_zero_points
from testgen.faults.kernel import FaultyKernel
from testgen.limits import shape_text
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.output_scale import AS_INPUT
from testgen.model.parameters import Kind, Parameter, whole_numbers
from testgen.model.ports import Shape
from testgen.model.settings import Setting, setting
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array

_COUNTS = Kind("N,N,...", "whole numbers", lambda value: whole_numbers(value, (), 0), "array")
_FOR_EVERY_AXIS = Setting(
    (Parameter("paddings", _COUNTS, "Before and after each axis."),),
    resolve=lambda pad, tensors: {"paddings": pad.for_every_axis(tensors["input"].shape)},
    parts=lambda index: f"pad {'after' if index % 2 else 'before'} axis {index // 2}",
)


def _pairs(case: Case) -> Array:
    return np.reshape(case.params["paddings"], (-1, 2))


def _check_rank(case: Case) -> None:
    if len(case.input.shape) > 5:
        raise UnsupportedError("no padding of more than 5 dimensions; use fewer")


@dataclass(frozen=True)
class Pad(Operator):
    name = "pad"
    builtins = (Builtin("PAD", "PadOptions", constants={"paddings": _pairs}, check=_check_rank),)
    output_scale = AS_INPUT

    paddings: tuple[int, ...] = setting(
        _COUNTS,
        (1, 1, 1, 1),
        "Before and after each axis, or T,B,L,R for an image.",
        _FOR_EVERY_AXIS,
    )

    def for_every_axis(self, shape: Shape) -> tuple[int, ...]:
        of_image = len(self.paddings) == len(shape) == 4
        counts = (0, 0, *self.paddings, 0, 0) if of_image else self.paddings
        if len(counts) != 2 * len(shape):
            raise InputError(
                f"An input of {shape_text(shape)} needs {2 * len(shape)} paddings, one before and "
                f"one after each axis, not {len(counts)}."
            )
        return counts

    def output_shape(self, shape: Shape) -> Shape:
        counts = self.for_every_axis(shape)
        return tuple(map(sum, zip(counts[::2], shape, counts[1::2], strict=True)))

    def real(self, x: Array) -> Array:
        return np.pad(x, np.reshape(self.for_every_axis(x.shape), (-1, 2)))


SPEC = OperatorSpec(Pad, "--input 1x8x8x3 --paddings 0,1,0,1 --run")


@SPEC.family(FaultClass.PADDING, FaultClass.AXES)
def every_side() -> Iterator[Recipe]:
    """Each side alone, and every choice of axes, with unequal amounts."""
    for side in range(8):
        yield Recipe(f"side_{side}", Pad(tuple(2 * (n == side) for n in range(8))), (2, 3, 4, 5))
    for chosen in product((0, 1), repeat=4):
        pad = Pad(tuple(n * chosen[at // 2] for at, n in enumerate((1, 2, 2, 1, 1, 3, 3, 2))))
        level: Level = "smoke" if sum(chosen) == 4 or chosen == (0, 1, 1, 0) else "default"
        yield Recipe(f"axes_{''.join(map(str, chosen))}", pad, (3, 2, 3, 2), level=level)
    for rank in (1, 2, 3, 5):
        pad = Pad((1, 0, 0, 2, 1, 1, 0, 1, 2, 1)[: 2 * rank])
        yield Recipe(f"rank_{rank}", pad, (2, 3, 2, 4, 3)[-rank:])


@SPEC.family(FaultClass.NARROW_INTEGERS)
def long_dimensions() -> Iterator[Recipe]:
    """A pad or a row crosses the limit of an 8-bit or a 16-bit count."""
    yield Recipe("pad_past_255", Pad((0, 0, 259, 1)), (1, 1, 2, 1))
    yield Recipe("row_past_255", Pad(), (1, 2, 87, 3))
    yield Recipe("output_past_65535", Pad(), (1, 131, 127, 4), level="thorough")


SPEC.families.cross(
    {
        "channels": Sizes((1, 3, 4, 16, 19)),
        "rows": ((0, 0), (1, 1), (0, 1), (3, 2)),
        "columns": ((0, 0), (1, 1), (0, 1), (2, 3)),
        "depths": ((0, 0), (0, 0), (0, 1), (2, 5)),
        "zero_point": ZERO_POINTS,
        "batch": (1, 3),
    },
    lambda batch, channels, rows, columns, depths, zero_point: {
        "input": (batch, 2, 3, channels),
        "paddings": (0, 0, *rows, *columns, *depths),
        "zero_point": zero_point,
    },
)


def _placed(k: FaultyKernel, before: Array) -> Array:
    totals = _pairs(k.case).sum(axis=1)
    before = np.minimum(before, totals)
    return np.pad(k.input, np.stack([before, totals - before], 1), constant_values=k.zero_point)


def _filled(k: FaultyKernel, value: Array | int) -> Array:
    padding = np.pad(np.zeros(k.input.shape, bool), _pairs(k.case), constant_values=True)
    return k.where(padding, np.asarray(value))


def _but_on(axis: int, k: FaultyKernel) -> Array:
    before = _pairs(k.case)[:, 0].copy()
    before[axis] = 0
    return _placed(k, before)


SPEC.catalogue.traits.append(
    lambda case: {f"padding on axis {axis}": pair.any() for axis, pair in enumerate(_pairs(case))}
)
SPEC.include(loops.CHANNELS, loops.ONE_BATCH, loops.TWO_BATCHES)
add = SPEC.faults_of(FaultClass.PADDING)
add("before and after are swapped", lambda k: _placed(k, _pairs(k.case)[:, 1]))
add("leading pads are half of the total", lambda k: _placed(k, _pairs(k.case).sum(1) // 2))
add("leading pads stop at 1", lambda k: _placed(k, np.minimum(_pairs(k.case)[:, 0], 1)))
add("the first axis has no leading pad", lambda k: _but_on(0, k))
add("the last axis has no leading pad", lambda k: _but_on(-1, k))
add("the padding is never written", lambda k: _filled(k, k.unwritten))
add("padding repeats the edge", lambda k: np.pad(k.input, _pairs(k.case), "edge"))
SPEC.faults_of(FaultClass.AXES)(
    "the pads are read in reverse order", lambda k: _placed(k, _pairs(k.case)[::-1, 0])
)
SPEC.faults_of(FaultClass.NARROW_INTEGERS)(
    "a pad is held in uint8", lambda k: _placed(k, _pairs(k.case)[:, 0] & 255)
)
add = SPEC.faults_of(FaultClass.ZERO_POINT, has_zero_points)
add("padding holds code 0, not the zero point", lambda k: _filled(k, 0))
add("padding holds minus the zero point", lambda k: _filled(k, -k.zero_point))
