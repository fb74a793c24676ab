"""Padding with zeros, or with the zero point."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any, Self

import numpy as np

from testgen.case import Case, Fault
from testgen.errors import InputError, UnsupportedError
from testgen.limits import shape_text
from testgen.ops.shared import probe
from testgen.ops.shared.builtin import Builtin
from testgen.ops.shared.families import Families, Line, Order, Sizes, line
from testgen.ops.shared.layer import Shape, Shapes, Tensors, Unary, centred
from testgen.ops.shared.mutants import Mutant, always, mutants_of
from testgen.ops.shared.orders import ZERO_POINTS, finished, kit_for, operand, shape_option
from testgen.ops.shared.output_mutants import ZERO_POINTS as HAS_ZERO_POINTS
from testgen.ops.shared.probe import Probe
from testgen.parameters import Kind, Parameter, whole_numbers
from testgen.quant.arrays import Array, Int64Array
from testgen.quant.rounding import Rounding

_COUNTS = Kind("N,N,...", "whole numbers", lambda value: whole_numbers(value, (), 0), "array")
_PADDINGS = Parameter(
    "paddings", _COUNTS, "Before and after each axis, or T,B,L,R for an image.", (1, 1, 1, 1)
)


@dataclass(frozen=True)
class Pad(Unary):
    name = "pad"
    settings = (_PADDINGS,)
    params = (_PADDINGS._replace(help="Before and after each axis."),)
    builtins = (Builtin("Pad", 34, 22, inputs=("input", "paddings")),)
    keeps_quantization = True

    paddings: tuple[int, ...] = (1, 1, 1, 1)

    def pairs(self, shape: Shape) -> Array:
        of_image = len(self.paddings) == len(shape) == 4
        counts = (0, 0, *self.paddings, 0, 0) if of_image else self.paddings
        if len(counts) != 2 * len(shape):
            raise InputError(
                f"An input of {shape_text(shape)} needs {2 * len(shape)} paddings, one before and "
                f"one after each axis, not {len(counts)}."
            )
        return np.array(counts, np.int64).reshape(-1, 2)

    def output_shape(self, shapes: Shapes) -> Shape:
        return tuple((shapes["input"] + self.pairs(shapes["input"]).sum(axis=1)).tolist())

    def geometry(self, shapes: Shapes) -> dict[str, Any]:
        return {"paddings": tuple(self.pairs(shapes["input"]).ravel().tolist())}

    def float_output(self, tensors: Tensors) -> tuple[Array, float]:
        return np.pad(tensors["input"].data, self.pairs(tensors["input"].shape)), 0.0

    def accumulate(self, tensors: Tensors, rounding: Rounding | None) -> Int64Array:
        return np.pad(centred(tensors["input"]), self.pairs(tensors["input"].shape))

    def constants(self, case: Case) -> dict[str, Array]:
        if len(case.input.shape) > 5:
            raise UnsupportedError("no padding of more than 5 dimensions; use fewer")
        return {"paddings": self.pairs(case.input.shape)}

    @classmethod
    def imported(
        cls, settings: dict[str, Any], shapes: Shapes, arrays: Mapping[str, Array]
    ) -> Self:
        return cls(tuple(arrays["paddings"].ravel().tolist()))


def _make(order: Order) -> Case:
    return finished(order, Pad.configured(order.options), {"input": operand(order)})


family = Families(_make)


@family(Fault.PADDING, Fault.AXES)
def every_side() -> Iterator[Line]:
    """Each side alone, and every choice of axes, with unequal amounts."""
    for side in range(8):
        yield line(f"side_{side}", input="2x3x4x5", paddings=[2 * (n == side) for n in range(8)])
    for chosen in product((0, 1), repeat=4):
        amounts = [
            n * padded
            for padded, pair in zip(chosen, ((1, 2), (2, 1), (1, 3), (3, 2)), strict=True)
            for n in pair
        ]
        level = "smoke" if sum(chosen) == 4 or chosen == (0, 1, 1, 0) else "default"
        yield line(f"axes_{''.join(map(str, chosen))}", level, input="3x2x3x2", paddings=amounts)
    for rank in (1, 2, 3, 5):
        yield line(
            f"rank_{rank}",
            input=(2, 3, 2, 4, 3)[-rank:],
            paddings=(1, 0, 0, 2, 1, 1, 0, 1, 2, 1)[: 2 * rank],
        )


@family(Fault.NARROW_INTEGERS)
def long_dimensions() -> Iterator[Line]:
    """A pad or a row crosses the limit of an 8-bit or a 16-bit count."""
    yield line("pad_past_255", input="1x1x2x1", paddings=(0, 0, 259, 1))
    yield line("row_past_255", input="1x2x87x3")
    yield line("output_past_65535", "thorough", input="1x131x127x4")


family.cross(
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


def _pairs(k: Probe) -> Array:
    return np.reshape(k.case.params["paddings"], (-1, 2))


def _placed(k: Probe, before: Array) -> Array:
    totals = _pairs(k).sum(axis=1)
    before = np.minimum(before, totals)
    return np.pad(k.input, np.stack([before, totals - before], 1), constant_values=k.zero_point)


def _filled(k: Probe, value: Array | int) -> Array:
    return k.where(
        np.pad(np.zeros(k.input.shape, bool), _pairs(k), constant_values=True), np.asarray(value)
    )


def _but_on(axis: int, k: Probe) -> Array:
    before = _pairs(k)[:, 0].copy()
    before[axis] = 0
    return _placed(k, before)


KIT = kit_for(
    Pad,
    "--input 1x8x8x3 --paddings 0,1,0,1 --run",
    (shape_option("1x14x14x8"),),
    family,
    probe.catalogue(
        probe.CHANNEL_LOOP,
        probe.BATCH_LOOP[:2],
        mutants_of(
            Fault.PADDING,
            always,
            {
                "before and after are swapped": lambda k: _placed(k, _pairs(k)[:, 1]),
                "leading pads are half of the total": lambda k: _placed(k, _pairs(k).sum(1) // 2),
                "leading pads stop at 1": lambda k: _placed(k, np.minimum(_pairs(k)[:, 0], 1)),
                "the first axis has no leading pad": lambda k: _but_on(0, k),
                "the last axis has no leading pad": lambda k: _but_on(-1, k),
                "the padding is never written": lambda k: _filled(k, k.unwritten),
                "padding repeats the edge": lambda k: np.pad(k.input, _pairs(k), "edge"),
            },
        ),
        [
            Mutant(
                Fault.AXES,
                "the pads are read in reverse order",
                lambda k: _placed(k, _pairs(k)[::-1, 0]),
                always,
            ),
            Mutant(
                Fault.NARROW_INTEGERS,
                "a pad is held in uint8",
                lambda k: _placed(k, _pairs(k)[:, 0] & 255),
                always,
            ),
        ],
        mutants_of(
            Fault.ZERO_POINT,
            HAS_ZERO_POINTS,
            {
                "padding holds code 0, not the zero point": lambda k: _filled(k, 0),
                "padding holds minus the zero point": lambda k: _filled(k, -k.zero_point),
            },
        ),
        traits=lambda case: {
            f"padding on axis {axis}": any(case.params["paddings"][2 * axis : 2 * axis + 2])
            for axis in range(len(case.input.shape))
        },
    ),
)
