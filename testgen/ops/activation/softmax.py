"""Softmax along the last axis."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from testgen.cases.base_recipe import Level
from testgen.errors import InputError, UnsupportedError
from testgen.faults.fault import Output, dtypes, in_tail, quantized, wrapped
from testgen.faults.kernel import FaultyKernel
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import has_another_algorithm
from testgen.model.operator import Operator
from testgen.model.output_scale import Fixed
from testgen.model.parameters import FLAG, NUMBER
from testgen.model.ports import INPUT, Port, PortKind, Shapes
from testgen.model.settings import Setting, setting
from testgen.model.tensor import Tensor, Tensors
from testgen.ops.activation import _rows as rows
from testgen.ops.activation._rows import Rows, below_largest, int8_powers, rows_spec
from testgen.quant import exact, fixed_point
from testgen.quant.arrays import Array
from testgen.quant.bounds import Bounds, Inexact
from testgen.quant.multiplier import Multiplier
from testgen.quant.rounding import (
    Rounding,
    check_accumulator,
    rounding_shift,
    shift_ties_up,
)

_USUAL = Fixed({"int8": (1 / 256, -128), "int16": (1 / 32768, 0)})
_WIDENED = Fixed(dict.fromkeys(("int8", "int16"), (1 / 65536, -32768)))


def check_within_int32(case: Case) -> None:
    """Refuses what kernels assert against, or would shift by more than 31 bits for."""
    if case.dtype != "int8":
        return
    if (case.params["multiplier"] << case.params["shift"] + 31) <= 2**62:
        raise UnsupportedError("no input scale x beta below 2^-26; use a larger one")
    most = 512 if case.output.dtype == "int8" else 4096
    if int8_powers(case.prepared, below_largest(case.input.data))[1].max() >= most << 19:
        raise UnsupportedError(f"no row whose exponentials add up to {most}; use shorter rows")


@dataclass(frozen=True)
class Softmax(Operator):
    name = "softmax"
    builtins = (
        Builtin("SOFTMAX", aborts=check_within_int32, in_tensorflow=has_another_algorithm("int16")),
    )
    ports = (INPUT, Port("output", PortKind.OUTPUT, dtypes=("int8", "int16", "float32")))

    beta: float = setting(NUMBER, 1.0, "The factor by which the inputs are multiplied first.")
    int16_output: bool = setting(
        FLAG,
        False,
        "An int8 input gives int16, at scale 1/65536.",
        Setting((), implied=lambda tensors: tensors["input"].dtype != tensors["output"].dtype),
    )

    Params = rows.Params

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.beta <= 0:
            raise InputError(f"beta must be above 0, not {self.beta:g}.")

    @property
    def output_scale(self) -> Fixed:
        return _WIDENED if self.int16_output else _USUAL

    def dtypes_of(self, port: Port, tensors: Tensors) -> tuple[str, ...]:
        dtype = tensors["input"].dtype
        if self.int16_output and dtype != "int8":
            raise InputError(f"Only int8 softmax has an int16 output, and this is {dtype}.")
        return ("int16",) if self.int16_output and port.is_written else (dtype,)

    def remarks(self, case: Case) -> list[str]:
        return ["int16 output"] * self.int16_output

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

    def prepare(self, x: Tensor, y: Tensor) -> rows.Params:
        """int8 differences go to Q5.26, and int16 ones to a table that spans -10..0."""
        unit = float(x.scale[0]) * self.beta
        if x.dtype == "int16":
            return self.Params(Multiplier.of(unit / (10 / 65535)), 0)
        return rows.int8_params(unit)

    def evaluate(self, params: rows.Params, x: Tensor, y: Tensor, rule: Rounding | None) -> Array:
        return _codes(params, below_largest(x.data), rule, y)


def _codes(
    params: rows.Params, differences: Array, int16_rule: Rounding | None, y: Tensor
) -> Array:
    if int16_rule is None:
        powers, totals = int8_powers(params, differences)
        bits = fixed_point.bit_lengths(totals)
        reciprocal = fixed_point.one_over_one_plus((totals << 32 >> bits) - 2**31)
        shares = fixed_point.high_multiply(reciprocal, powers)
        return rounding_shift(shares, bits + 11 - y.bits) + y.code_range[0]
    scaled = params.output(differences, int16_rule, 32767)
    powers = fixed_point.interpolated(fixed_point.exp_table(), scaled)
    totals = powers.sum(axis=-1, keepdims=True)
    check_accumulator(totals, 32)
    bits = fixed_point.bit_lengths(totals)
    one_to_two = shift_ties_up(totals << (31 - bits), 14)
    reciprocal = fixed_point.interpolated(fixed_point.reciprocal_table(), one_to_two - 3 * 2**15)
    return shift_ties_up(powers * reciprocal, bits - 1)


SPEC = rows_spec(Softmax, "--input 4x10 --dtype int8,int16 --run")


@SPEC.family(FaultClass.APPROXIMATION, FaultClass.ROUNDING)
def betas() -> Iterator[Rows]:
    for beta in (0.37, 2):
        yield Rows(f"beta_{round(beta * 100)}", Softmax(beta), (5, 7), level="smoke")


@SPEC.family(FaultClass.APPROXIMATION, FaultClass.CLAMP, FaultClass.TAILS, extended=True)
def int16_outputs() -> Iterator[Rows]:
    """Eight more bits show more of the exponential and the reciprocal."""
    like = Rows("", Softmax(int16_output=True), (21, 3), only_dtype="int8")
    for span in (0.05, 1, 4.3, 11, 25.5, 64, 300):
        level: Level = "smoke" if span == 11 else "default"
        yield like.but(name=f"to_int16_span_{span}".replace(".", "_"), span=span, level=level)
    for length in (1, 2, 4, 7, 16, 35):
        yield like.but(name=f"to_int16_length_{length}", input=(2, length))
    yield like.but(name="to_int16_every_difference", input=(1, 256), data="every", span=19)
    yield like.but(name="to_int16_one_hot", input=(9, 2), data="ends", span=64)
    yield like.but(name="to_int16_all_low", data="low", span=240, zero_point="zero")
    yield like.but(name="to_int16_sum_past_512", input=(1, 700), span=0.2)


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
        _codes(k.params, -np.abs(change(k, below_largest(k.input))), k.case.rounding, k.case.output)
    )


SPEC.catalogue.traits.append(lambda case: {"a beta other than 1": case.params["beta"] != 1})
SPEC.catalogue.traits.append(lambda case: {"an int16 output": case.output.dtype != case.dtype})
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
add(
    "a result of one wraps",
    lambda k: k.where(k.right == k.case.limits()[1], k.case.output.code_range[0]),
)
add("the cut-off is an eighth of diff_min", lambda k: k.but(diff_min=k.params.diff_min // 8))
SPEC.faults_of(FaultClass.APPROXIMATION, dtypes("int16"))(
    "it is computed in floating point", _dividing_by(_sum)
)
SPEC.faults_of(FaultClass.APPROXIMATION, dtypes("float32"))(
    "the maximum is not taken off",
    lambda k: np.exp(k.input * k.operator.beta) / _sum(np.exp(k.input * k.operator.beta)),
)
