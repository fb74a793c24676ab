"""Division, with broadcasting."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from testgen.cases.base_recipe import CaseRequest, hint
from testgen.cases.draw import Draw
from testgen.cases.recipe import ZERO_POINTS
from testgen.cases.special import EVERY_SPECIAL_PAIR
from testgen.errors import InputError
from testgen.faults import loops, outputs
from testgen.faults.fault import dtypes, scaled
from testgen.faults.kernel import FaultyKernel
from testgen.model.activation import ACTIVATIONS, explicit_clamp, fused_activation
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import Answer, MicroDefect, TensorFlow, in_either_precision
from testgen.model.operator import Operator
from testgen.model.output_scale import Calibrated
from testgen.model.parameters import FLAG
from testgen.model.tensor import Tensor, Tensors
from testgen.ops.elementwise._broadcasting import EXAMPLE, add_brief_broadcasting, broadcast_shape
from testgen.ops.elementwise._dividing import OPERANDS_SWAPPED, check_divisors, clear_of_zero
from testgen.ops.elementwise._ordering import values_of
from testgen.ops.elementwise._pairs import OPERANDS, RESULT, Pairs
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import (
    FLOAT32_MAX,
    INT32_MAX,
    INT32_MIN,
    Array,
    keep_bits,
    largest_finite,
    round_away,
)
from testgen.quant.bounds import UNDERFLOW, Bounds, Inexact
from testgen.quant.fixed_point import bit_lengths, high_multiply, one_over_one_plus
from testgen.quant.multiplier import Multiplier
from testgen.quant.rounding import MIN_SHIFT, RULES, Rounding

# A kernel may multiply by the reciprocal, which rounds twice where the expected value rounds once.
_RELATIVE_ERROR = 4 * 2.0**-24


class _Quotients(NamedTuple):
    """Of the centred codes. Each is fraction * 2**shift."""

    fractions: Array
    shifts: Array


def _quotients(first: Tensor, second: Tensor) -> _Quotients:
    """The dividend, shifted up to fill 32 bits, times the divisor's reciprocal in Q31."""
    check_divisors(second.centred)
    dividends, divisors = first.centred * np.sign(second.centred), np.abs(second.centred)
    headroom = 31 - bit_lengths(np.where(dividends < 0, ~dividends, dividends))
    exponents = bit_lengths(divisors) - 1
    reciprocals = one_over_one_plus((divisors << 31 - exponents) - 2**31)
    return _Quotients(high_multiply(dividends << headroom, reciprocals), -exponents - headroom)


def _shifts_too_far(case: Case) -> bool:
    if case.rounding is None:
        return False
    shifts = _quotients(*case.inputs.values()).shifts + case.prepared.quotient.shift
    # Single rounding takes no left shift of 31 either, which a dividend of 0 or -1 needs.
    dividends = case.input.centred * np.sign(case.tensors["input2"].centred)
    to_the_left = case.rounding is Rounding.SINGLE and np.isin(dividends, (0, -1)).any()
    return bool(to_the_left or shifts.min() < MIN_SHIFT)


def _in_tensorflow(case: Case, tensorflow: TensorFlow) -> Answer:
    defect = "a known defect: it shifts a small quotient past 31 bits"
    answer = tensorflow.reference_kernel(case)
    return answer._replace(known_defect=defect) if _shifts_too_far(case) else answer


def _real_quotients(_: Operator, inputs: Tensors) -> tuple[Array, float]:
    first, second = inputs.values()
    check_divisors(second.centred)
    unit = float(first.scale[0]) / float(second.scale[0])
    return first.centred / second.centred * unit, unit / 256


@dataclass(frozen=True)
class Div(Operator):
    """Plain integers round toward zero."""

    name = "div"
    dtypes = ("int8", "float32", "int32")
    ports = (*OPERANDS, RESULT)
    builtins = (
        Builtin(
            "DIV",
            micro_check=in_either_precision,
            micro_defects=(
                MicroDefect(_shifts_too_far, "TFLite Micro shifts a small quotient past 31 bits"),
            ),
            in_tensorflow=_in_tensorflow,
        ),
    )
    output_scale = Calibrated(_real_quotients)
    signed_zeros = True
    output_shape = staticmethod(broadcast_shape)

    activation: str = fused_activation()
    clamp: tuple[float, float] | None = explicit_clamp()

    class Params(NamedTuple):
        quotient: Multiplier

    def real(self, first: Array, second: Array) -> Any:
        quotients = first.astype(np.float64) / second
        if first.dtype.kind != "f":
            check_divisors(second)
            if quotients.max() > INT32_MAX:
                raise InputError(f"{INT32_MIN} divided by -1 does not fit int32. Change either.")
            return np.trunc(quotients).astype(np.int64)
        largest = min(largest_finite(quotients), FLOAT32_MAX)
        tolerance = largest * _RELATIVE_ERROR + UNDERFLOW
        return Inexact(quotients, tolerance, bounds=Bounds(relative=_RELATIVE_ERROR))

    def factor(self, tensors: Tensors) -> Array:
        """In float32, as TensorFlow does."""
        first, second, output = (tensor.scale for tensor in tensors.values())
        with np.errstate(all="ignore"):
            return np.asarray(first / (second * output), np.float64)

    def prepare(self, first: Tensor, second: Tensor, y: Tensor) -> Params:
        factor = self.factor({"input": first, "input2": second, "output": y})
        if not factor[0] < 2**23:  # The shift of the largest quotient would be to the left.
            raise InputError("The output's scale is too small for a quotient. Use a larger one.")
        return self.Params(Multiplier.of(factor))

    def evaluate(self, params: Params, a: Tensor, b: Tensor, y: Tensor, rule: Rounding) -> Any:
        fractions, shifts = _quotients(a, b)
        multiplier, shifts = np.array(params.quotient.multiplier), shifts + params.quotient.shift
        scaled = RULES[rule](fractions, multiplier, np.maximum(shifts, MIN_SHIFT))
        # A longer shift leaves less than a half.
        return np.where(shifts < MIN_SHIFT, 0, scaled) + y.zero_point.item()


@dataclass(frozen=True)
class Fractions(Pairs):
    _: KW_ONLY
    near_zero: bool = hint(FLAG, False)
    """Whether codes may lie near their zero points, so that quotients differ by orders."""

    def make(self, request: CaseRequest) -> Case:
        # Calibration alone gives a ratio of small whole numbers, and with it ties by accident.
        stretch = 1 if self.dyadic else request.draw.number(1, 1.01)
        return self.finished(request, self.inputs(request), lambda scale: scale * stretch)

    def inputs(self, request: CaseRequest) -> dict[str, Tensor]:
        first, second = drawn = tuple(super().inputs(request).values())
        if request.format.is_float:
            second = clear_of_zero(second, float(np.abs(second.data).max()) / 16 or 1)
        elif request.format.is_quantized:
            first = first if self.near_zero else clear_of_zero(first, 8)
            second = clear_of_zero(second, 1 if self.near_zero else 16)
        else:
            second = _of_every_width(second, request.draw, self.data == "full")
        pairs = zip(("input", "input2"), drawn, (first, second), strict=True)
        return {name: own if name in self.given else moved for name, own, moved in pairs}


def _of_every_width(divisors: Tensor, draw: Draw, narrowed: bool) -> Tensor:
    """Wide divisors alone would give quotients of 0 and 1. The lowest int32 has none by -1."""
    values = divisors.levels >> draw.integers(0, 30, divisors.shape) * narrowed
    return Tensor(np.select([values == 0, values == -1], [1, -2], values).astype(np.int32))


SPEC = OperatorSpec(Div, EXAMPLE, Fractions)
_LIKE = Fractions("", Div())
add_brief_broadcasting(
    SPEC, _LIKE, activation=ACTIVATIONS, ratio=(1, 0.3, 2.9), near_zero=(False, False, True)
)


@SPEC.family(FaultClass.CLAMP, FaultClass.ROUNDING)
def ends() -> Iterator[Pairs]:
    """Results beyond each bound, the ends of the type, and small whole quotients."""
    for name in ACTIVATIONS[1:]:
        yield Fractions(name, Div(name), (1, 99), ratio=0.5, level="smoke")
    yield Fractions("saturate", Div(), (1, 199), factor=150, level="smoke")
    yield Fractions("small_values", Div(), (13, 1), (1, 11), data="tiny")
    for end in ZERO_POINTS[1:]:
        yield Fractions(f"ends_{end}", Div(), (1, 35), data="ends", zero_point=end)


@SPEC.family(FaultClass.ROUNDING, FaultClass.REQUANTIZATION_RANGE, quantized_only=True)
def reciprocals() -> Iterator[Pairs]:
    """At an exact tie, the last bits of the reciprocal decide."""
    table = Fractions("", Div(), (29, 1), (1, 31), dyadic=True)
    yield table.but(name="ties", factor=32, data="every")
    yield table.but(name="ties_of_small_values", factor=8, data="small")
    for factor in (4, 15):
        small = table.but(name=f"ties_near_zero_{factor}", input=(13, 1), data="tiny")
        yield small.but(factor=factor, near_zero=True)
    every = Fractions("every_divisor", Div(), (3, 1), (1, 256), data="every", near_zero=True)
    yield every.but(factor=128, zero_point="lowest")


@SPEC.family(FaultClass.REQUANTIZATION_RANGE, quantized_only=True)
def small_quotients() -> Iterator[Pairs]:
    """Results near zero, whose shift is longer than a register."""
    table = Fractions("", Div(), (256, 1), (1, 3), data="every", near_zero=True)
    for name, factor in (("coarse", 0.07), ("unit", 0.9), ("fine", 11)):
        yield table.but(name=f"small_quotients_{name}", factor=factor)


SPEC.add_special_values(_LIKE.but(input=EVERY_SPECIAL_PAIR))


def _with_shifts(change: Any, k: FaultyKernel) -> Array:
    fractions, shifts = _quotients(*k.case.inputs.values())
    multiplier, shift = k.params.quotient
    assert k.case.rounding is not None
    scaled = RULES[k.case.rounding](fractions, np.array(multiplier), change(shifts + shift))
    return k.finish(scaled + k.case.output.zero_point)


def _from_the_exact_quotient(to_code: Any, k: FaultyKernel) -> Array:
    quotients = k.case.input.centred / k.case.tensors["input2"].centred
    steps = quotients * k.operator.factor(k.case.tensors)
    return k.finish(to_code(steps) + k.case.output.zero_point)


def _without_divisors_sign(k: FaultyKernel) -> Array:
    mirrored = 2 * k.case.output.zero_point - k.right
    return k.where(k.case.tensors["input2"].centred < 0, k.finish(mirrored))


def _plain(divide: Any, k: FaultyKernel) -> Array:
    return k.finish(np.asarray(divide(*values_of(k)), np.float64))


SPEC.include(loops.ELEMENTS, OPERANDS_SWAPPED, outputs.LOWER_BOUND_HIGH, outputs.UPPER_BOUND_LOW)
add = SPEC.faults_of(FaultClass.CLAMP)
add("the activation is ignored", lambda k: k.with_settings(activation="none", clamp=None))
add(
    "the clamp's upper bound is lost",
    lambda k: k.with_settings(activation="relu") if k.operator.activation == "relu6" else k.right,
)
SPEC.faults_of(FaultClass.DISPATCH, scaled)("the divisor's sign is lost", _without_divisors_sign)
SPEC.faults_of(FaultClass.ZERO_POINT, scaled)(
    "the output zero point is ignored", lambda k: k.without_zero_point("output")
)
add = SPEC.faults_of(FaultClass.REQUANTIZATION_RANGE, scaled)
add("a shift past 31 bits wraps round", partial(_with_shifts, lambda n: -(-n % 32)))
add("a shift past 31 bits stops there", partial(_with_shifts, lambda n: np.maximum(n, MIN_SHIFT)))
add = SPEC.faults_of(FaultClass.ROUNDING, scaled)
add("the quotient is truncated", partial(_from_the_exact_quotient, np.trunc))
add("the exact quotient is rounded", partial(_from_the_exact_quotient, round_away))
add = SPEC.faults_of(FaultClass.ROUNDING, dtypes("int32"))
add("the quotient rounds down", partial(_plain, np.floor_divide))
add(
    "values pass through float32",
    partial(_plain, lambda a, b: np.trunc(np.divide(a, b, dtype="f4"))),
)
SPEC.faults_of(FaultClass.APPROXIMATION, dtypes("float32"))(
    "the reciprocal has only 16 bits", partial(_plain, lambda a, b: a * keep_bits(1 / b, 16))
)
