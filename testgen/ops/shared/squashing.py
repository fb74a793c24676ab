"""Operators whose output has a fixed range and scale, and what logistic and tanh share."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from testgen.case import Case, Fault
from testgen.errors import InputError
from testgen.ops import Kit
from testgen.ops.shared import fixed_point, probe
from testgen.ops.shared.exact import UNIT_ROUNDOFF
from testgen.ops.shared.families import Families, Line, Order, line
from testgen.ops.shared.layer import Tensors, Unary
from testgen.ops.shared.mutants import Mutant, always, dtypes, mutants_of, quantized
from testgen.ops.shared.orders import (
    LENGTHS,
    ZERO_POINTS,
    add_length_families,
    kit_for,
    operand,
    shape_option,
)
from testgen.ops.shared.probe import Probe
from testgen.parameters import INTEGER, Parameter
from testgen.quant.arrays import Array, Int64Array
from testgen.quant.bounds import Bounds
from testgen.quant.rounding import Rounding, quantize_multiplier, shift_ties_up
from testgen.quant.scheme import Quantization
from testgen.tensor import QuantizationType

# An exp or a tanh good to 2 ulp, an addition and a division, on results of at most 1.
_FLOAT_TOLERANCE = 8 * UNIT_ROUNDOFF


@dataclass(frozen=True)
class FixedOutput(Unary):
    outputs: ClassVar[Mapping[str, tuple[float, int]]]
    """The scale and zero point for each integer dtype."""
    real_range: ClassVar[tuple[float, float]] = (0.0, 1.0)

    @abstractmethod
    def relative_roundings(self, case: Case) -> int:
        """How far a float32 result of any size may be off, in roundings of its own value."""

    def bounds(self, case: Case) -> Bounds:
        if case.output.quantization is not None:
            return Bounds()
        relative = self.relative_roundings(case) * UNIT_ROUNDOFF
        # No result is above 1, so a larger tolerance is one that someone widened on purpose.
        return Bounds(self.real_range, relative if case.tolerance <= relative else 0)

    def output_quantization(
        self,
        sums: Int64Array,
        tensors: Tensors,
        asked: QuantizationType | None,
        value_range: tuple[float, float] | None,
    ) -> Quantization:
        if asked or value_range:
            raise InputError(f"The output of {self.name} has a fixed scale. Give none.")
        scale, zero_point = self.outputs[tensors["input"].dtype]
        return Quantization(np.array([scale]), np.array([zero_point]))

    def check_types(self, tensors: Tensors) -> None:
        super().check_types(tensors)
        output = tensors.get("output")
        if output is not None and output.quantization is not None:
            scale, zero_point = self.outputs[output.dtype]
            if abs(output.scale[0] / scale - 1) > 1e-3 or output.zero_point[0] != zero_point:
                raise InputError(
                    f"The {output.dtype} output of {self.name} has scale 1/{1 / scale:.0f} and "
                    f"zero point {zero_point}."
                )

    def usual_rounding(self, tensors: Tensors) -> Rounding | None:
        return None


@dataclass(frozen=True)
class Squashing(FixedOutput):
    """int8 goes through gemmlowp's fixed point, and int16 through a table of the sigmoid."""

    params = (
        Parameter("multiplier", INTEGER, "int8: Q31, to Q4.27. int16: whole, to 1/12288."),
        Parameter("shift", INTEGER, "Positive is a left shift."),
        Parameter("radius", INTEGER, "int8: inputs this far from the zero point saturate."),
    )
    exact_powers: ClassVar[tuple[int, ...]]
    """Exponents of two to which TensorFlow Lite rounds an int16 scale that lies near them."""

    @abstractmethod
    def function(self, values: Array) -> Array:
        """In float64."""

    @abstractmethod
    def narrow(self, values: Int64Array) -> Int64Array:
        """int8 codes from Q4.27."""

    @abstractmethod
    def wide(self, values: Int64Array) -> Int64Array:
        """int16 codes from multiples of 1/12288."""

    def float_output(self, tensors: Tensors) -> tuple[Array, float]:
        values = self.function(tensors["input"].data.astype(np.float64))
        return values.astype(np.float32), _FLOAT_TOLERANCE

    def scaling(self, tensors: Tensors) -> dict[str, Any]:
        scale, wide = float(tensors["input"].scale[0]), tensors["input"].dtype == "int16"
        least, most = (2.0**-30, 5.0) if wide else (2.0**-27, 4.0)
        if not least <= scale < most:
            raise InputError(f"{self.name} takes an input scale from {least:.2g} to {most:g}.")
        if not wide:
            multiplier, shift = (int(each) for each in quantize_multiplier(np.array(scale * 2**27)))
            radius = fixed_point.input_radius(4, shift)
            return {"multiplier": multiplier, "shift": shift, "radius": radius}
        near = (2.0**power for power in self.exact_powers if abs(math.log2(scale) - power) < 1e-3)
        factor, doublings = next(near, scale) * 12288, 0
        while factor * 2**doublings <= 32767 / 2:
            doublings += 1
        return {"multiplier": int(factor * 2**doublings), "shift": -doublings, "radius": 0}

    def codes(self, case: Case, sums: Int64Array) -> Int64Array:
        multiplier, shift, radius = (case.params[parameter.name] for parameter in self.params)
        if case.dtype == "int16":
            return self.wide(shift_ties_up(sums * multiplier, -shift))
        steps = np.arange(-255, 256)
        inside = self.narrow(shift_ties_up(steps * (abs(steps) < radius) * multiplier, 31 - shift))
        table: Int64Array = np.select([steps <= -radius, steps >= radius], [-128, 127], inside)
        return table[sums + 255]


def sigmoid_between(values: Int64Array, fraction_bits: int, beyond: int) -> Int64Array:
    """The table at |values| / 2**fraction_bits, times 2**fraction_bits."""
    index, offset = np.divmod(np.abs(values), 1 << fraction_bits)
    table, inside = fixed_point.sigmoid_table(), np.minimum(index, 254)
    between = (table[inside] << fraction_bits) + offset * (table[inside + 1] - table[inside])
    return np.where(index >= 255, beyond, between)


def _families(operator: type[Squashing]) -> Families:
    def make(order: Order) -> Case:
        source = operand(order, span=order.draw.number(7, 12))
        return operator().case(order.name, source, aims=order.aims)

    family = Families(make)
    add_length_families(family, span=8)

    @family(Fault.APPROXIMATION, Fault.ROUNDING, Fault.CLAMP)
    def every_code() -> Iterator[Line]:
        """From a range that barely bends to one that mostly saturates."""
        for span in (0.06, 1, 3.1, 8, 9.7, 16, 23.3, 32, 77, 256):
            level = "smoke" if span in (16, 23.3) else "default"
            name = f"span_{span}".replace(".", "_")
            yield line(name, level, input="1x256", data="every", span=span)
        yield line("many_values", input="1x2039", span=19)
        yield line("every_int16_code", "thorough", input="256x256", data="every", span=21.7)

    @family(Fault.ZERO_POINT, integers_only=True)
    def zero_points() -> Iterator[Line]:
        """At each end, the input less its zero point needs nine bits."""
        for end in ZERO_POINTS[1:]:
            yield line(f"zero_point_{end}", input="1x256", data="every", zero_point=end, span=5)

    spans = tuple(0.05 * 1.21**n for n in range(45))
    family.vary({"input": LENGTHS, "span": spans, "zero_point": ZERO_POINTS, "dyadic": (0, 0, 1)})
    return family


def in_codes(k: Probe, reals: Array) -> Array:
    """Not yet rounded."""
    output = k.case.output
    if output.quantization is None:
        return reals
    codes: Array = reals / float(output.scale[0]) + output.zero_point[0]
    return codes


def _of(k: Probe, values: Array) -> Array:
    assert isinstance(k.case.operator, Squashing)
    return in_codes(k, k.case.operator.function(values))


def _reals(k: Probe) -> Array:
    return k.case.input.dequantize().data.astype(np.float64)


def _nearest(k: Probe, values: Array) -> Array:
    return k.finish(np.rint(values) if quantized(k.case) else values)


def _saturating_at(k: Probe, reach: float) -> Array:
    return k.where(np.abs(_reals(k)) > reach, _nearest(k, _of(k, _reals(k) * 100)))


def squashing_kit(operator: type[Squashing], reach: float) -> Kit:
    """Beyond `reach`, the function is within a few int8 codes of its ends."""
    faults = probe.catalogue(
        probe.ELEMENT_LOOP,
        mutants_of(
            Fault.APPROXIMATION,
            always,
            {
                "it saturates too early": lambda k: _saturating_at(k, reach),
                "a table is read without interpolation": lambda k: _nearest(
                    k, _of(k, np.floor(_reals(k) * 24) / 24)
                ),
                "negative inputs give the result of positive ones": lambda k: k.where(
                    _reals(k) < 0, _nearest(k, _of(k, -_reals(k)))
                ),
            },
        ),
        mutants_of(
            Fault.ROUNDING,
            quantized,
            {
                "the result is rounded down": lambda k: k.finish(np.floor(_of(k, _reals(k)))),
                "the multiplier has 8 bits": lambda k: k.but(
                    multiplier=k.case.params["multiplier"]
                    & -(1 << (23 if k.input.itemsize == 1 else 7))
                ),
            },
        ),
        mutants_of(
            Fault.CLAMP,
            dtypes("int8"),
            {
                "a result of one wraps": lambda k: k.where(
                    np.rint(_of(k, _reals(k))) > 127, np.array(-128)
                ),
                "inputs beyond the radius wrap": lambda k: k.where(
                    np.abs(_reals(k)) >= 16, _nearest(k, _of(k, (_reals(k) + 16) % 32 - 16))
                ),
            },
        ),
        mutants_of(
            Fault.ZERO_POINT,
            dtypes("int8"),
            {
                "the input zero point is ignored": lambda k: k.with_quantization(
                    "input", zero_point=np.zeros(1, int)
                ),
                "the input less its zero point is held in 8 bits": lambda k: _nearest(
                    k, _of(k, (k.input - np.int8(k.zero_point)) * k.case.input.scale[0])
                ),
            },
        ),
        [
            Mutant(
                Fault.APPROXIMATION,
                "it is computed in floating point",
                lambda k: _nearest(k, _of(k, _reals(k))),
                dtypes("int16"),
            ),
            Mutant(
                Fault.APPROXIMATION,
                "results are rounded to float16",
                lambda k: k.right.astype(np.float16).astype(np.float32),
                dtypes("float32"),
            ),
        ],
    )
    shapes = (shape_option("1x256"),)
    return kit_for(
        operator, "--input 1x64 --dtype int16 --run", shapes, _families(operator), faults
    )
