"""Each row along the last axis, divided by its Euclidean length."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from testgen.cases.base_recipe import shape_option
from testgen.cases.covering import Sizes
from testgen.cases.recipe import ZERO_POINTS, Recipe
from testgen.errors import InputError, UnsupportedError
from testgen.faults import loops, outputs
from testgen.faults.fault import Output, dtypes, in_tail, quantized, wrapped
from testgen.faults.kernel import FaultyKernel
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.output_scale import Fixed
from testgen.model.parameters import SHAPE
from testgen.model.ports import Shape, Shapes
from testgen.model.tensor import Tensor, Tensors
from testgen.ops.spec import OperatorSpec
from testgen.quant import exact, fixed_point
from testgen.quant.arrays import FLOAT32_MAX, Array
from testgen.quant.bounds import UNDERFLOW, Bounds, Inexact
from testgen.quant.rounding import RULES, Rounding, check_accumulator

_SHORTEST = float(np.float32(1e-6))
"""A float row that is shorter is divided by this."""


def _check_in_micro(case: Case) -> None:
    if len(case.input.shape) > 4:
        raise UnsupportedError("no more than 4 dimensions; use fewer")


def _total(values: Array) -> Array:
    """Unlike sum(), cumsum() has one order on every NumPy."""
    return values.cumsum(axis=-1)[..., -1:]


def _codes(centred: Array, squares: Array, rule: Rounding, steps: int = 5) -> Array:
    multiplier, shift = fixed_point.inverse_root(squares, steps)
    return RULES[rule](centred, multiplier, shift + 7)


@dataclass(frozen=True)
class L2Normalization(Operator):
    name = "l2-normalization"
    dtypes = ("int8", "float32")
    builtins = (
        Builtin(
            "L2_NORMALIZATION",
            "L2NormOptions",
            more_fields={"fused_activation_function": lambda case: 0},
            micro_check=_check_in_micro,
        ),
    )
    output_scale = Fixed({"int8": (1 / 128, 0)})

    def depth(self, shapes: Shapes) -> int:
        return 2

    def real(self, x: Array) -> Inexact:
        squares = _total(np.square(x, dtype=np.float64))
        if squares[np.isfinite(squares)].max(initial=0) >= FLOAT32_MAX / 2:
            raise InputError("The squares could overflow float32. Use smaller values.")
        # The root halves the sum's error. It and the division may be a reciprocal and a product.
        error = (x.shape[-1] / 2 + 12) * exact.UNIT_ROUNDOFF
        values = x / np.maximum(np.sqrt(squares), _SHORTEST)
        return Inexact(values, exact.rounded_up(error + UNDERFLOW), bounds=Bounds(relative=error))

    def usual_rounding(self, tensors: Tensors) -> Rounding | None:
        return Rounding.DOUBLE if tensors["input"].dtype == "int8" else None

    def evaluate(self, params: None, x: Tensor, y: Tensor, rule: Rounding) -> Array:
        squares = _total(x.centred**2)
        check_accumulator(squares, 32)
        return _codes(x.centred, squares, rule)


@dataclass(frozen=True)
class _Rows(Recipe):
    input: Shape = shape_option(SHAPE, (4, 10))


SPEC = OperatorSpec(L2Normalization, "--input 4x64 --run", _Rows)
SPEC.families.cross(
    {
        "length": Sizes((1, 2, 3, 4, 7, 8, 16, 19, 35)),
        "rows": (1, 2, 3),
        "data": ("full", "small", "tiny"),
        "zero_point": ZERO_POINTS,
    },
    lambda rows, length, **row: {**row, "input": (rows, length)},
)
_LIKE = _Rows("", L2Normalization())


@SPEC.family(FaultClass.APPROXIMATION, FaultClass.ROUNDING, FaultClass.CLAMP)
def short_rows() -> Iterator[Recipe]:
    """Short rows give large results, whose last bits show. Some are all zero, or one value."""
    yield _LIKE.but(name="pairs", input=(259, 2), level="smoke")
    yield _LIKE.but(name="threes", input=(150, 3), zero_point="highest")
    yield _LIKE.but(name="near_zero", input=(300, 2), data="tiny", level="smoke")
    yield _LIKE.but(name="single_values", input=(256, 1), data="every")
    yield _LIKE.but(name="shorter_than_epsilon", input=(24, 3), span=3e-6)


@SPEC.family(FaultClass.ACCUMULATOR, FaultClass.BATCH)
def long_rows() -> Iterator[Recipe]:
    """Sums of squares past 16 and 24 bits, and every rank."""
    yield _LIKE.but(name="row_past_255", input=(2, 259), zero_point="lowest")
    yield _LIKE.but(name="large_sum", input=(1, 700), data="high", zero_point="lowest")
    yield _LIKE.but(
        name="sum_past_2_29", input=(1, 16000), data="high", zero_point="lowest", level="thorough"
    )
    for shape in ("5", "2x3x4", "2x3x2x5"):
        yield _LIKE.but(name=f"shape_{shape}", input=SHAPE.parse(shape), level="smoke")


def _dividing_by(squares: Callable[[Array], Any]) -> Output:
    def output(k: FaultyKernel) -> Array:
        x = k.case.input.levels
        if k.case.rounding is None:
            return k.finish(x / np.maximum(np.sqrt(squares(x * x)), _SHORTEST))
        return k.finish(_codes(x, squares(x * x), k.case.rounding))

    return output


def _by_rule(rule: Rounding | None = None, steps: int = 5) -> Output:
    def output(k: Any) -> Any:
        x = k.case.input.centred
        return k.finish(_codes(x, _total(x * x), rule or k.case.rounding, steps))

    return output


SPEC.include(loops.CHANNELS, loops.BATCHES, outputs.INPUT_ZERO_POINT_IGNORED)
SPEC.faults_of(FaultClass.TAILS)(
    "the sum leaves out the tail after blocks of 4",
    _dividing_by(lambda s: _total(s * ~in_tail(np.arange(s.shape[-1]), s.shape[-1], 4))),
)
SPEC.faults_of(FaultClass.BATCH)(
    "the sum is not cleared between rows",
    _dividing_by(lambda s: _total(s).cumsum().reshape(_total(s).shape)),
)
add = SPEC.faults_of(FaultClass.ACCUMULATOR, quantized)
add("the sum wraps at 16 bits", _dividing_by(lambda s: wrapped(_total(s), 16, signed=False)))
add("each square is held in int16", _dividing_by(lambda s: np.abs(_total(wrapped(s, 16)))))
SPEC.faults_of(FaultClass.ROUNDING, lambda case: case.rounding is Rounding.DOUBLE)(
    "single rounding", _by_rule(Rounding.SINGLE), hint="try `--rounding single`"
)
SPEC.faults_of(FaultClass.APPROXIMATION, quantized)(
    "Newton's method stops after three steps", _by_rule(steps=3)
)
SPEC.faults_of(FaultClass.CLAMP, quantized)(
    "a result of one wraps", lambda k: k.where(k.right == 127, -128)
)
add = SPEC.faults_of(FaultClass.APPROXIMATION, dtypes("float32"))
add("1e-6 bounds the sum, and not its root", _dividing_by(lambda s: np.maximum(_total(s), 1e-6)))
add("1e-12 is added to the sum", _dividing_by(lambda s: _total(s) + 1e-12))
