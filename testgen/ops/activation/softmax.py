"""Softmax along the last axis."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from testgen.cases.base_recipe import CaseRequest, Level, shape_option
from testgen.cases.covering import Sizes
from testgen.cases.recipe import ZERO_POINTS, Recipe
from testgen.errors import InputError, UnsupportedError
from testgen.faults import loops
from testgen.faults.catalogue import explain_by_input
from testgen.faults.fault import Output, dtypes, in_tail, quantized, wrapped
from testgen.faults.kernel import FaultyKernel
from testgen.model.builtin import Builtin, has_another_algorithm
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.output_scale import Fixed
from testgen.model.parameters import NUMBER, SHAPE
from testgen.model.ports import Shape, Shapes
from testgen.model.settings import setting
from testgen.model.tensor import Tensor, Tensors
from testgen.ops.spec import OperatorSpec
from testgen.quant import exact, fixed_point
from testgen.quant.arrays import INT32_MAX, Array, Int64Array
from testgen.quant.bounds import Bounds, Inexact
from testgen.quant.multiplier import Multiplier
from testgen.quant.rounding import (
    Rounding,
    check_accumulator,
    double_rounding,
    rounding_shift,
    shift_ties_up,
)


def check_within_int32(case: Case) -> None:
    """Refuses what kernels assert against, or would shift by more than 31 bits for."""
    if case.dtype != "int8":
        return
    if (case.params["multiplier"] << case.params["shift"] + 31) <= 2**62:
        raise UnsupportedError("no input scale x beta below 2^-26; use a larger one")
    if _int8_powers(case.prepared, _differences(case.input.data))[1].max() >= 2**28:
        raise UnsupportedError("no row whose exponentials add up to 512; use shorter rows")


@dataclass(frozen=True)
class Softmax(Operator):
    name = "softmax"
    builtins = (
        Builtin("SOFTMAX", check=check_within_int32, in_tensorflow=has_another_algorithm("int16")),
    )
    output_scale = Fixed({"int8": (1 / 256, -128), "int16": (1 / 32768, 0)})

    beta: float = setting(NUMBER, 1.0, "Inputs are multiplied by it first.")

    class Params(NamedTuple):
        output: Multiplier
        diff_min: Annotated[int, "int8: inputs further below their row's largest give 0."]

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.beta <= 0:
            raise InputError(f"beta must be above 0, not {self.beta:g}.")

    def depth(self, shapes: Shapes) -> int:
        return 32

    def real(self, x: Array) -> Inexact:
        values = x.astype(np.float64)
        powers = exact.exp((values - values.max(axis=-1, keepdims=True)) * self.beta)
        # Unlike sum(), cumsum() has one order on every NumPy.
        shares = powers / powers.cumsum(axis=-1)[..., -1:]
        # A row's sum errs by a rounding for each term, and exp and its argument by a few more.
        error = (x.shape[-1] + 16) * exact.UNIT_ROUNDOFF
        # exp multiplies the four roundings of its argument by that argument's size. That is below
        # 88 for a normal result, and below ln(length) < 17 on average over the sum.
        bounds = Bounds((0.0, 1.0), error + 4 * (88 + 17) * exact.UNIT_ROUNDOFF)
        return Inexact(shares, exact.rounded_up(error * float(shares.max())), bounds=bounds)

    def usual_rounding(self, tensors: Tensors) -> Rounding | None:
        return Rounding.DOUBLE if tensors["input"].dtype == "int16" else None

    def prepare(self, x: Tensor, y: Tensor) -> Params:
        """int8 differences go to Q5.26, and int16 ones to a table that spans -10..0."""
        unit = float(x.scale[0]) * self.beta
        if x.dtype == "int16":
            return self.Params(Multiplier.of(unit / (10 / 65535)), 0)
        to_q5 = Multiplier.of(min(unit * 2**26, INT32_MAX))
        return self.Params(to_q5, -fixed_point.input_radius(5, to_q5.shift))

    def evaluate(self, params: Params, x: Tensor, y: Tensor, rule: Rounding | None) -> Array:
        return _codes(params, _differences(x.data), rule)


def _differences(codes: Array) -> Int64Array:
    differences: Int64Array = codes.astype(np.int64) - codes.max(axis=-1, keepdims=True)
    return differences


def _bit_lengths(values: Int64Array) -> Int64Array:
    return np.frexp(values)[1].astype(np.int64)


def _int8_powers(params: Softmax.Params, differences: Array) -> tuple[Int64Array, Int64Array]:
    """The exponentials in Q0.31, and each row's total in Q12.19."""
    steps, (multiplier, shift) = -np.arange(256), np.array(params.output, np.int64)
    counted = steps >= params.diff_min
    table = fixed_point.exp_of_negative(double_rounding(steps * counted, multiplier, shift), 5)
    powers = (table * counted)[-differences]
    return powers, rounding_shift(powers, 12).sum(axis=-1, keepdims=True)


def _codes(params: Softmax.Params, differences: Array, int16_rule: Rounding | None) -> Array:
    if int16_rule is None:
        powers, totals = _int8_powers(params, differences)
        bits = _bit_lengths(totals)
        reciprocal = fixed_point.one_over_one_plus((totals << 32 >> bits) - 2**31)
        return rounding_shift(fixed_point.high_multiply(reciprocal, powers), bits + 3) - 128
    scaled = params.output(differences, int16_rule, 32767)
    powers = fixed_point.interpolated(fixed_point.exp_table(), scaled)
    totals = powers.sum(axis=-1, keepdims=True)
    check_accumulator(totals, 32)
    bits = _bit_lengths(totals)
    one_to_two = shift_ties_up(totals << (31 - bits), 14)
    reciprocal = fixed_point.interpolated(fixed_point.reciprocal_table(), one_to_two - 3 * 2**15)
    return shift_ties_up(powers * reciprocal, bits - 1)


@dataclass(frozen=True)
class Rows(Recipe):
    input: Shape = shape_option(SHAPE, (1, 10))

    def inputs(self, request: CaseRequest) -> dict[str, Tensor]:
        return {"input": self.drawn(request, "input", span=request.draw.number(5, 9))}


SPEC = OperatorSpec(Softmax, "--input 4x10 --dtype int8,int16 --run", Rows)


@SPEC.family(FaultClass.APPROXIMATION, FaultClass.ROUNDING)
def scales() -> Iterator[Recipe]:
    """Short rows give large results, whose last bits show. The spans run from flat to one-hot."""
    for span in (0.05, 1, 4.3, 11, 25.5, 64, 300):
        level: Level = "smoke" if span in (4.3, 25.5) else "default"
        yield Rows(f"span_{span}".replace(".", "_"), Softmax(), (61, 3), span=span, level=level)
    yield Rows("every_difference", Softmax(), (1, 256), data="every", span=16)
    for beta in (0.37, 2):
        yield Rows(f"beta_{round(beta * 100)}", Softmax(beta), (5, 7), level="smoke")


@SPEC.family(FaultClass.NARROW_INTEGERS, FaultClass.CLAMP)
def ends() -> Iterator[Recipe]:
    """Rows with both extremes, and rows wholly at one end, where a wrong maximum overflows."""
    yield Rows("both_ends", Softmax(), (9, 3), data="ends", span=3, level="smoke")
    yield Rows("one_hot", Softmax(), (9, 2), data="ends", span=64)
    for data in ("low", "high"):
        yield Rows(f"all_{data}", Softmax(), (7, 4), data=data, span=24, zero_point="zero")
        yield Rows(f"all_{data}_steep", Softmax(), (7, 4), data=data, span=240, zero_point="zero")


@SPEC.family(FaultClass.ACCUMULATOR, FaultClass.BATCH)
def shapes() -> Iterator[Recipe]:
    """Long rows, and every rank."""
    yield Rows("row_past_255", Softmax(), (2, 259), span=60)
    yield Rows("flat_long_row", Softmax(), (1, 200), span=0.5)
    yield Rows("rows_past_255", Softmax(), (259, 2))
    for shape in ("5", "2x3x4", "2x3x2x5"):
        yield Rows(f"shape_{shape}", Softmax(), SHAPE.parse(shape), level="smoke")
    yield Rows("input_past_65535", Softmax(), (6600, 10), level="thorough")


SPEC.families.cross(
    {
        "length": Sizes((2, 3, 4, 7, 8, 10, 16, 19, 35)),
        "span": (2, 7.7, 19, 41),
        "rows": (1, 2, 3),
        "zero_point": ZERO_POINTS,
    },
    lambda rows, length, **row: {**row, "input": (rows, length)},
)


def _dividing_by(total: Callable[[Array], Array]) -> Output:
    """In floating point, with `total` adding up the exponentials."""

    def output(k: FaultyKernel) -> Array:
        values = k.reals * k.operator.beta
        powers = np.exp(values - values.max(axis=-1, keepdims=True))
        return k.from_reals(powers / total(powers))

    return output


def _sum(powers: Array) -> Array:
    total: Array = powers.sum(axis=-1, keepdims=True)
    return total


def _without_tail(powers: Array) -> Array:
    return _sum(powers * ~in_tail(np.arange(powers.shape[-1]), powers.shape[-1], 4))


def _with_differences(change: Callable[[FaultyKernel, Array], Array]) -> Output:
    return lambda k: k.finish(
        _codes(k.params, -np.abs(change(k, _differences(k.input))), k.case.rounding)
    )


SPEC.catalogue.explain = explain_by_input
SPEC.catalogue.traits.append(lambda case: {"a beta other than 1": case.params["beta"] != 1})
SPEC.include(loops.CHANNELS, loops.BATCHES)
SPEC.faults_of(FaultClass.TAILS)(
    "the sum leaves out the tail after blocks of 4", _dividing_by(_without_tail)
)
add = SPEC.faults_of(FaultClass.BATCH)
add(
    "the sum is not cleared between rows",
    _dividing_by(lambda powers: _sum(powers).cumsum().reshape(_sum(powers).shape)),
)
add(
    "all axes but the first make one row",
    _dividing_by(lambda p: p.sum(axis=tuple(range(min(p.ndim - 1, 1), p.ndim)), keepdims=True)),
)
SPEC.faults_of(FaultClass.DISPATCH)("beta is ignored", lambda k: k.with_settings(beta=1))
add = SPEC.faults_of(FaultClass.NARROW_INTEGERS, quantized)
add(
    "the difference is held in the input's type",
    _with_differences(lambda k, each: wrapped(each, k.case.input.bits)),
)
add(
    "the maximum starts at code 0",
    _with_differences(lambda k, each: each + np.minimum(k.input.max(axis=-1, keepdims=True), 0)),
)
add = SPEC.faults_of(FaultClass.ROUNDING, quantized)
add("the result is rounded down", lambda k: k.from_reals(k.operator.real(k.reals).values, np.floor))
add("the multiplier has 6 bits", lambda k: k.but(multiplier=k.params.output.multiplier >> 25 << 25))
add = SPEC.faults_of(FaultClass.CLAMP, dtypes("int8"))
add("a result of one wraps", lambda k: k.where(k.right == 127, -128))
add("the cut-off is an eighth of diff_min", lambda k: k.but(diff_min=k.params.diff_min // 8))
SPEC.faults_of(FaultClass.APPROXIMATION, dtypes("int16"))(
    "it is computed in floating point", _dividing_by(_sum)
)
SPEC.faults_of(FaultClass.APPROXIMATION, dtypes("float32"))(
    "the maximum is not taken off",
    lambda k: np.exp(k.input * k.operator.beta) / _sum(np.exp(k.input * k.operator.beta)),
)
