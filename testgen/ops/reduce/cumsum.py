"""Running sums along an axis, from either end, with or without each element itself."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, replace
from itertools import product
from typing import Annotated, NamedTuple

import numpy as np

from testgen.cases.base_recipe import Level, hint
from testgen.cases.recipe import ZERO_POINTS, Recipe, ZeroPoint
from testgen.errors import InputError
from testgen.faults import loops, outputs
from testgen.faults.fault import quantized, rounding, wrapped
from testgen.faults.kernel import FaultyKernel
from testgen.model.axis import axis_as_typed, axis_setting, from_zero
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import MicroDefect, lacks
from testgen.model.operator import Operator
from testgen.model.parameters import FLAG
from testgen.model.ports import Shape
from testgen.model.settings import setting
from testgen.model.tensor import Tensor
from testgen.ops.reduce._reduction import THREE_SIZES, each_single_axis, in_three_axes
from testgen.ops.reduce._summing import float_totals
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array, all_within, code_range
from testgen.quant.bounds import Inexact
from testgen.quant.multiplier import Multiplier
from testgen.quant.rounding import Rounding, check_accumulator, rounding_shift, shift_ties_up

# TensorFlow Lite shifts each code left by 20 bits and halves it, as it does for an addition.
_FRACTION_BITS = 19
_BITS_OF_A_SUM_IN_MICRO = 32 - _FRACTION_BITS


def has_an_input_zero_point(case: Case) -> bool:
    return case.dtype == "int8" and bool(case.input.zero_point.any())


def outgrows_13_bits(case: Case) -> bool:
    limits = code_range(_BITS_OF_A_SUM_IN_MICRO)
    return case.dtype == "int8" and not all_within(case.operator.accumulators(case), *limits)


@dataclass(frozen=True)
class Cumsum(Operator):
    name = "cumsum"
    dtypes = ("int8", "float32")
    builtins = (
        Builtin(
            "CUMSUM",
            constants={"axis": axis_as_typed},
            resolver_name="CumSum",
            micro_defects=(
                MicroDefect(
                    has_an_input_zero_point,
                    "TFLite Micro's int8 cumsum takes the input zero point off once too often",
                ),
                MicroDefect(outgrows_13_bits, "TFLite Micro's int8 cumsum wraps at 4,096 codes"),
            ),
            in_tensorflow=lacks("int8"),
        ),
    )

    axis: int = axis_setting("The axis to sum along.")
    exclusive: bool = setting(FLAG, False, "Leave each element out of its own sum.")
    reverse: bool = setting(FLAG, False, "Sum from the last element to the first.")

    class Params(NamedTuple):
        fraction_bits: Annotated[int, "Of a scaled sum, between the two steps of double rounding."]
        output: Multiplier

    def output_shape(self, shape: Shape) -> Shape:
        from_zero(self.axis, shape)
        return shape

    def sums(self, values: Array) -> Array:
        flipped = (self.axis,) if self.reverse else ()
        terms = np.flip(values, flipped)
        if self.exclusive:
            terms = np.roll(terms, 1, self.axis)
            np.moveaxis(terms, self.axis, 0)[0] = 0
        return np.flip(terms.cumsum(self.axis), flipped)

    def real(self, x: Array) -> Inexact:
        """A kernel may take each element off its inclusive sum, so the errors are that one's."""
        count = x.shape[self.axis]
        inclusive = float_totals(replace(self, exclusive=False).sums, x, count + 1)
        if not self.exclusive:
            return inclusive
        return inclusive._replace(values=float_totals(self.sums, x, count).values)

    def prepare(self, x: Tensor, y: Tensor) -> Params:
        output = Multiplier.of(x.scale.astype(np.float64) / y.scale)
        if output.shift > _FRACTION_BITS:
            raise InputError(
                f"The input's scale must be less than 2^{_FRACTION_BITS} times the output's. "
                "Use a larger output scale."
            )
        return self.Params(_FRACTION_BITS, output)

    def evaluate(self, params: Params, x: Tensor, y: Tensor, rule: Rounding) -> Array:
        return _scaled(self.sums(x.centred), params, rule) + int(y.zero_point[0])

    def accumulators(self, case: Case) -> Array:
        return self.sums(case.input.centred)


def _scaled(sums: Array, params: Cumsum.Params, rule: Rounding | None) -> Array:
    """As TensorFlow Lite scales sums that it has shifted left, but with room for any of them."""
    fraction_bits, (multiplier, shift) = params
    check_accumulator(sums, 32)
    if rule is Rounding.REDUCED or shift > fraction_bits:
        raise InputError(f"cumsum takes double or single rounding, and shifts to {fraction_bits}.")
    if rule is Rounding.SINGLE:
        return shift_ties_up(sums * multiplier, 31 - shift)
    fine = shift_ties_up(sums * multiplier, 31 - fraction_bits)
    return rounding_shift(fine, fraction_bits - shift)


@dataclass(frozen=True)
class Centred(Recipe):
    """With any other zero point, a kernel that has TFLite Micro's defect shows nothing else."""

    _: KW_ONLY
    zero_point: ZeroPoint = hint(ZeroPoint, "zero")


SPEC = OperatorSpec(Cumsum, "--input 4x10 --axis 1 --exclusive --run", Centred)
_WAYS = list(product((False, True), repeat=2))


@SPEC.family(FaultClass.AXES, FaultClass.BATCH)
def every_axis() -> Iterator[Recipe]:
    """The four ways to sum take turns."""
    for index, (name, axis, shape) in enumerate(each_single_axis()):
        level: Level = "smoke" if len(shape) == 3 else "default"
        yield Centred(name, Cumsum(axis, *_WAYS[index % 4]), shape, level=level)
    yield Centred("one_element", Cumsum(), (1,))
    yield Centred("one_element_on_the_axis", Cumsum(exclusive=True), (3, 1))


@SPEC.family(FaultClass.ROUNDING, FaultClass.ZERO_POINT, FaultClass.CLAMP, quantized_only=True)
def scaling() -> Iterator[Recipe]:
    """Exact ties, sums that a factor leaves just short of one, and results beyond the type."""
    tiny = Centred("", Cumsum(), (19, 5), data="tiny", dyadic=True)
    for factor in (1 / 8, 1 / 2, 0.37, 1, 2.7):
        yield tiny.but(name=f"factor_{round(factor * 1000)}", factor=factor)
    yield tiny.but(name="just_short_of_ties", factor=(1 - 2**-22) / 2)
    yield Centred("saturate", Cumsum(), (5, 19), factor=1, level="smoke")
    for zero_point in ZERO_POINTS[:3]:
        yield Centred(f"zero_point_{zero_point}", Cumsum(), (3, 7), zero_point=zero_point)


@SPEC.family(FaultClass.ACCUMULATOR, FaultClass.NARROW_INTEGERS)
def long_sums() -> Iterator[Recipe]:
    """Values of one sign, up to the limit of 13 bits and past that of 16."""
    for data in ("low", "high"):
        yield Centred(f"sum_of_32_{data}", Cumsum(), (2, 32), data=data)
        yield Centred(f"sum_of_359_{data}", Cumsum(reverse=data == "low"), (359,), data=data)
    yield Centred("lines_past_255", Cumsum(0), (2, 259))
    yield Centred("input_past_65535", Cumsum(1), (131, 4, 127), level="thorough")


SPEC.add_special_values(Centred("", Cumsum(), (10, 3)), denormals=(), zeros=())
_SPACE = {**THREE_SIZES, "axis": (0, 1, 2), "exclusive": (False, True), "reverse": (False, True)}
SPEC.families.cross(_SPACE, in_three_axes)
SPEC.families.vary({**_SPACE, "zero_point": ("zero", "zero", *ZERO_POINTS)}, in_three_axes)


def _sums(k: FaultyKernel) -> Array:
    sums: Array = k.operator.sums(k.case.input.levels)
    return sums


def _codes(k: FaultyKernel, sums: Array) -> Array:
    return _scaled(sums, k.params, k.case.rounding) + int(k.case.output.zero_point[0])


def _from_sums(k: FaultyKernel, sums: Array) -> Array:
    return k.finish(sums if k.case.rounding is None else _codes(k, sums))


def _by_rule(rule: Rounding, k: FaultyKernel) -> Array:
    return k.computed(replace(k.case, rounding=rule))


def _never_reset(k: FaultyKernel) -> Array:
    axis = k.case.params["axis"]
    lines = np.moveaxis(k.case.input.levels, axis, -1)
    sums = replace(k.operator, axis=0).sums(lines.ravel())
    return _from_sums(k, np.moveaxis(sums.reshape(lines.shape), -1, axis))


SPEC.catalogue.traits.append(
    lambda case: {
        "the last axis": case.params["axis"] == len(case.input.shape) - 1,
        "exclusive sums": case.params["exclusive"],
        "reversed sums": case.params["reverse"],
    }
)
SPEC.include(loops.ELEMENTS, loops.BATCHES, outputs.INPUT_ZERO_POINT_IGNORED)
add = SPEC.faults_of(FaultClass.DISPATCH)
add("exclusive is ignored", lambda k: k.with_settings(exclusive=False))
add("reverse is ignored", lambda k: k.with_settings(reverse=False))
add = SPEC.faults_of(FaultClass.AXES)
add("the axis is taken to be the last", lambda k: k.with_settings(axis=-1))
add(
    "reversed sums are stored in the order that they are made",
    lambda k: np.flip(k.right, k.case.params["axis"]) if k.operator.reverse else k.right,
)
SPEC.faults_of(FaultClass.ACCUMULATOR)("the sum goes on from the line before", _never_reset)
add = SPEC.faults_of(FaultClass.ACCUMULATOR, quantized)
add("the sum wraps at 13 bits", lambda k: _from_sums(k, wrapped(_sums(k), 13)))
add("the sum wraps at 16 bits", lambda k: _from_sums(k, wrapped(_sums(k), 16)))
add = SPEC.faults_of(FaultClass.ZERO_POINT, quantized)
add("the sum starts at minus the zero point", lambda k: _from_sums(k, _sums(k) - k.zero_point))
add("the output zero point is ignored", lambda k: k.without_zero_point("output"))
SPEC.faults_of(FaultClass.CLAMP, quantized)(
    "results wrap instead of saturating", lambda k: _codes(k, _sums(k)).astype(k.right.dtype)
)
add = SPEC.faults_of(FaultClass.ROUNDING, rounding(Rounding.DOUBLE))
add("single rounding", lambda k: _by_rule(Rounding.SINGLE, k), hint="try `--rounding single`")
add("the sum is scaled with no bits of fraction", lambda k: k.stage.output())
SPEC.faults_of(FaultClass.ROUNDING, rounding(Rounding.SINGLE))(
    "double rounding", lambda k: _by_rule(Rounding.DOUBLE, k), hint="try `--rounding double`"
)
