"""What logistic and tanh share. int8 goes through gemmlowp's fixed point, and int16 a table."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np

from testgen.cases.base_recipe import CaseRequest, shape_option
from testgen.cases.covering import LENGTHS
from testgen.cases.families import add_length_families
from testgen.cases.recipe import ZERO_POINTS, Recipe
from testgen.errors import InputError, UnsupportedError
from testgen.faults import loops, outputs
from testgen.faults.fault import dtypes, quantized
from testgen.faults.kernel import FaultyKernel
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import has_another_algorithm
from testgen.model.operator import Operator
from testgen.model.parameters import SHAPE
from testgen.model.ports import Shape
from testgen.model.tensor import Tensor
from testgen.ops.spec import OperatorSpec
from testgen.quant import fixed_point
from testgen.quant.arrays import Array, Int64Array
from testgen.quant.bounds import Bounds, Inexact
from testgen.quant.exact import UNIT_ROUNDOFF
from testgen.quant.multiplier import Multiplier
from testgen.quant.rounding import shift_ties_up


class Params(NamedTuple):
    multiplier: Annotated[int, "int8: Q31, to Q4.27. int16: whole, to 1/12288."]
    shift: Annotated[int, "Positive is a left shift."]
    radius: Annotated[int, "int8: inputs this far from the zero point saturate."]


def inexact(values: Array, lowest: float, roundings: int) -> Inexact:
    """Results from `lowest` to 1, each of which may be off by so many roundings of its own value.

    The tolerance is for an exp or a tanh good to 2 ulp, an addition and a division.
    """
    return Inexact(
        values, 8 * UNIT_ROUNDOFF, bounds=Bounds((lowest, 1.0), roundings * UNIT_ROUNDOFF)
    )


class Sigmoid(Operator):
    Params = Params
    exact_powers: ClassVar[tuple[int, ...]]
    """TensorFlow Lite rounds an int16 scale that lies near 2 to one of these."""

    def prepare(self, x: Tensor, y: Tensor) -> Any:
        scale, wide = float(x.scale[0]), x.dtype == "int16"
        least, most = (2.0**-30, 5.0) if wide else (2.0**-27, 4.0)
        if not least <= scale < most:
            raise InputError(f"{self.name} takes an input scale from {least:.2g} to {most:g}.")
        if not wide:
            multiplier, shift = Multiplier.of(scale * 2**27)
            return Params(multiplier, shift, fixed_point.input_radius(4, shift))
        near = (2.0**power for power in self.exact_powers if abs(math.log2(scale) - power) < 1e-3)
        factor, doublings = next(near, scale) * 12288, 0
        while factor * 2**doublings <= 32767 / 2:
            doublings += 1
        return Params(int(factor * 2**doublings), -doublings, 0)


def _check_short_multiplier(case: Case) -> None:
    if case.dtype == "int16" and case.params["multiplier"] > 32767:
        raise UnsupportedError("no int16 input scale above 2.66")


def sigmoid_builtin(name: str) -> Builtin:
    int8_differs = has_another_algorithm("int8")
    return Builtin(name, micro_asserts=_check_short_multiplier, in_tensorflow=int8_differs)


def int8_codes(params: Params, x: Tensor, from_q4: Callable[[Int64Array], Int64Array]) -> Array:
    steps, (multiplier, shift, radius) = np.arange(-255, 256), params
    inside = from_q4(shift_ties_up(steps * (abs(steps) < radius) * multiplier, 31 - shift))
    table = np.select([steps <= -radius, steps >= radius], [-128, 127], inside)
    codes: Array = table[x.centred + 255]
    return codes


def int16_magnitudes(params: Params, x: Tensor, fraction_bits: int, beyond: int) -> Int64Array:
    """The table at |x| in steps of 1/12288 / 2**fraction_bits, times 2**fraction_bits."""
    values = shift_ties_up(x.centred * params.multiplier, -params.shift)
    index, offset = np.divmod(np.abs(values), 1 << fraction_bits)
    table, inside = fixed_point.sigmoid_table(), np.minimum(index, 254)
    between = (table[inside] << fraction_bits) + offset * (table[inside + 1] - table[inside])
    return np.where(index >= 255, beyond, between)


@dataclass(frozen=True)
class _SigmoidRecipe(Recipe):
    input: Shape = shape_option(SHAPE, (1, 256))

    def inputs(self, request: CaseRequest) -> dict[str, Tensor]:
        return {"input": self.drawn(request, "input", span=request.draw.number(7, 12))}


def sigmoid_spec(operator: type[Operator], reach: float) -> OperatorSpec:
    """Beyond `reach`, the function is within a few int8 codes of its ends."""
    spec = OperatorSpec(operator, "--input 1x64 --dtype int16 --run", _SigmoidRecipe)
    add_length_families(spec.families, _SigmoidRecipe("", operator(), span=8))
    every = _SigmoidRecipe("", operator(), data="every")

    @spec.family(FaultClass.APPROXIMATION, FaultClass.ROUNDING, FaultClass.CLAMP)
    def every_code() -> Iterator[Recipe]:
        """From a range that barely bends to one that mostly saturates."""
        for span in (0.06, 1, 3.1, 8, 9.7, 16, 23.3, 32, 77, 256):
            level = "smoke" if span in (16, 23.3) else "default"
            yield every.but(name=f"span_{span}".replace(".", "_"), span=span, level=level)
        yield _SigmoidRecipe("many_values", operator(), (1, 2039), span=19)
        yield every.but(name="every_int16_code", input=(256, 256), span=21.7, level="thorough")

    @spec.family(FaultClass.ZERO_POINT, quantized_only=True)
    def zero_points() -> Iterator[Recipe]:
        """At each end, the input less its zero point needs nine bits."""
        for end in ZERO_POINTS[1:]:
            yield every.but(name=f"zero_point_{end}", zero_point=end, span=5)

    spans = tuple(0.05 * 1.21**n for n in range(45))
    dyadic = (False, False, True)
    spec.families.vary(
        {"input": LENGTHS, "span": spans, "zero_point": ZERO_POINTS, "dyadic": dyadic}
    )
    spec.add_special_values(_SigmoidRecipe("", operator(), (1, 19)))
    _add_faults(spec, reach)
    return spec


def _add_faults(spec: OperatorSpec, reach: float) -> None:
    spec.include(loops.ELEMENTS)
    add = spec.faults_of(FaultClass.APPROXIMATION)
    add("it saturates too early", lambda k: k.where(abs(k.reals) > reach, _at(k, k.reals * 100)))
    add("a table is read without interpolation", lambda k: _at(k, np.floor(k.reals * 24) / 24))
    add(
        "negative inputs give the result of positive ones",
        lambda k: k.where(k.reals < 0, _at(k, -k.reals)),
    )
    add = spec.faults_of(FaultClass.ROUNDING, quantized)
    add("the result is rounded down", lambda k: _at(k, k.reals, np.floor))
    add("the multiplier has 8 bits", _with_short_multiplier)
    add = spec.faults_of(FaultClass.CLAMP, dtypes("int8"))
    add("a result of one wraps", lambda k: k.where(_reaches_one(k), -128))
    add(
        "inputs beyond the radius wrap",
        lambda k: k.where(abs(k.reals) >= 16, _at(k, (k.reals + 16) % 32 - 16)),
    )
    spec.include(outputs.INPUT_ZERO_POINT_IGNORED)
    spec.faults_of(FaultClass.ZERO_POINT, dtypes("int8"))(
        "the input less its zero point is held in 8 bits",
        lambda k: _at(k, (k.input - np.int8(k.zero_point)) * k.case.input.scale[0]),
    )
    spec.faults_of(FaultClass.APPROXIMATION, dtypes("int16"))(
        "it is computed in floating point", lambda k: _at(k, k.reals)
    )
    spec.faults_of(FaultClass.APPROXIMATION, dtypes("float32"))(
        "results are rounded to float16", lambda k: k.right.astype(np.float16).astype(np.float32)
    )


def _at(k: FaultyKernel, values: Array, to_code: Callable[[Array], Array] = np.rint) -> Array:
    return k.from_reals(k.operator.real(values).values, to_code)


def _reaches_one(k: FaultyKernel) -> Array:
    reaches: Array = k.operator.real(k.reals).values > 1 - k.case.output.scale[0] / 2
    return reaches


def _with_short_multiplier(k: FaultyKernel) -> Array:
    return k.but(multiplier=k.params.multiplier & -(1 << (23 if k.input.itemsize == 1 else 7)))
