"""Hard swish: x times a gate that rises in a line from 0 at x = -3 to 1 at x = 3."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np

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
from testgen.model.operator import Operator
from testgen.model.tensor import Tensor
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array
from testgen.quant.bounds import UNDERFLOW, Inexact
from testgen.quant.multiplier import Multiplier
from testgen.quant.rounding import Rounding

_ONE = 2**15
_HEADROOM = 7
"""The bits by which a centred int8 code can move left within 16."""


def _q15(factor: Array) -> tuple[int, int]:
    """A multiplier and a shift. It is rounded twice: to Q31, and from there."""
    wide = Multiplier.of(factor)
    return min((wide.multiplier + 2**15) >> 16, _ONE - 1), wide.shift


def _half_up(values: Array, bits: int) -> Array:
    return _down(values + (1 << bits >> 1), bits)


def _half_away(values: Array, bits: int) -> Array:
    return np.where(values < 0, -_half_up(-values, bits), _half_up(values, bits))


def _towards_zero(values: Array, bits: int) -> Array:
    return np.where(values < 0, -_down(-values, bits), _down(values, bits))


def _down(values: Array, bits: int) -> Array:
    return values.astype(np.int64) >> bits


def _saturating(values: Array, bits: int) -> Array:
    clipped: Array = np.clip(values.astype(np.int64) << min(bits, 16), -_ONE, _ONE - 1)
    return clipped


def _wrapping(values: Array, bits: int) -> Array:
    return (values.astype(np.int64) << min(bits, 16)).astype(np.int16).astype(np.int64)


class _Steps(NamedTuple):
    """The int8 arithmetic, by the way that each step shifts. A fault replaces one of them."""

    scale: Callable[[Array, int], Array] = _half_up
    first_left: Callable[[Array, int], Array] = _saturating
    slope: Callable[[Array, int], Array] = _half_up
    last_left: Callable[[Array, int], Array] = _saturating
    halve: Callable[[Array, int], Array] = _down
    product: Callable[[Array, int], Array] = _towards_zero
    final: Callable[[Array, int], Array] = _half_away

    def gate(self, params: "HardSwish.Params", wide: Array) -> Array:
        """In Q15, by way of x / 3. One bit of a left shift waits until after the multiplier."""
        if params.gate_shift > 0:
            shifted = self.first_left(wide, params.gate_shift - 1)
            third = self.last_left(self.slope(shifted * params.gate_multiplier, 15), 1)
        elif params.gate_shift < -15:
            # TFLite rounds with a mask of 16 bits, so what it shifts further becomes 1 or -1.
            third = np.where(self.slope(wide * params.gate_multiplier, 15) < 0, -1, 1)
        else:
            third = _half_away(self.slope(wide * params.gate_multiplier, 15), -params.gate_shift)
        return self.halve(third + _ONE, 1)

    def centred_output(self, params: "HardSwish.Params", x: Tensor) -> Array:
        wide = x.centred.astype(np.int64) << _HEADROOM
        scaled = self.scale(wide * params.output_multiplier, 15)
        return self.final(self.product(scaled * self.gate(params, wide), 15), -params.output_shift)


def _shifts_fit(case: Case) -> None:
    """TFLite Micro rounds a right shift with a mask of 16 bits, and shifts an int to the left."""
    if case.dtype == "int8":
        params = HardSwish().prepare(case.tensors["input"], case.tensors["output"])
        if params.output_shift < -15 or abs(params.gate_shift) > 31:
            raise UnsupportedError("no output shift past 15 bits, nor a gate's past 31")


@dataclass(frozen=True)
class HardSwish(Operator):
    name = "hard-swish"
    dtypes = ("int8", "float32")
    builtins = (Builtin("HARD_SWISH", micro_check=_shifts_fit),)

    class Params(NamedTuple):
        output_multiplier: Annotated[int, "Q15. From 128 x the centred input to the output."]
        output_shift: Annotated[int, "Negative is a right shift. It is never positive."]
        gate_multiplier: Annotated[int, "Q15. From 128 x the centred input to x / 3 in Q15."]
        gate_shift: Annotated[int, "Positive is a left shift."]

    def real(self, x: Array) -> Inexact:
        """A kernel may work out the gate as x / 6 + 0.5, so its error goes with x."""
        errors = 2.0**-21 * np.abs(x, dtype=np.float64) + UNDERFLOW
        return Inexact(x * np.clip(x + 3, 0, 6) / 6, float(errors.max()), errors)

    def prepare(self, x: Tensor, y: Tensor) -> Params:
        """In float32, as TensorFlow does."""
        step = x.scale / np.float32(2**_HEADROOM)
        params = self.Params(*_q15(step / y.scale), *_q15(step / np.float32(3 / _ONE)))
        if params.output_shift > 0:
            raise InputError("hard-swish needs an output scale above 1/128 of the input's.")
        return params

    def evaluate(self, params: Params, x: Tensor, y: Tensor, rule: Rounding) -> Array:
        """Each step has a rounding of its own, whatever the rule."""
        return _Steps().centred_output(params, x) + y.zero_point


SPEC = OperatorSpec(HardSwish, "--input 1x8x8x16 --run")
add_length_families(SPEC.families, Recipe("", HardSwish()))
SPEC.families.cross({"input": LENGTHS, "span": (0.5, 2, 5, 9, 24, 200), "zero_point": ZERO_POINTS})

_EVERY_CODE = Recipe("", HardSwish(), (1, 256), data="every")


@SPEC.family(FaultClass.REQUANTIZATION_RANGE, FaultClass.NARROW_INTEGERS, FaultClass.CLAMP)
def gate_shifts() -> Iterator[Recipe]:
    """Ranges whose gate shifts right, not at all, and left until it saturates."""
    for index, span in enumerate((0.1, 1, 2, 4, 7, 16, 100, 1000)):
        yield _EVERY_CODE.but(name=f"span_{index}", span=span)
    yield _EVERY_CODE.but(name="both_bends", span=9, level="smoke")
    yield _EVERY_CODE.but(name="saturate", span=9, saturate=True, level="smoke")


@SPEC.family(FaultClass.ROUNDING)
def last_bits() -> Iterator[Recipe]:
    """Fine output scales, at which the last bit of a 16-bit step reaches the output."""
    for index, span in enumerate((2.9, 3.1, 3.4, 4.3, 5.5)):
        for factor in (3, 11, 29, 100):
            name = f"dip_{index}_{factor}"
            yield _EVERY_CODE.but(name=name, span=span, factor=factor, zero_point="highest")
    for index, power in enumerate((1 / 4, 1 / 2, 1, 2)):
        yield _EVERY_CODE.but(name=f"ties_{index}", dyadic=True, factor=power)
    # The gate is all but a half, and shifts right by 14 to 20 bits.
    for index, span in enumerate((1.4e-4, 7e-5, 3.5e-5, 1.7e-5, 2e-6)):
        yield _EVERY_CODE.but(name=f"vanishing_{index}", span=span, factor=1)


def _with_steps(**steps: Callable[[Array, int], Array]) -> Callable[[FaultyKernel], Any]:
    def output(k: FaultyKernel) -> Any:
        centred = _Steps(**steps).centred_output(k.params, k.case.tensors["input"])
        return k.finish(centred + k.case.tensors["output"].zero_point)

    return output


def _unclamped(x: Array) -> Array:
    product: Array = x * (x + 3) / 6
    return product


SPEC.include(outputs.INPUT_ZERO_POINT_IGNORED, loops.ELEMENTS)

add = SPEC.faults_of(FaultClass.ROUNDING, quantized)
add("the input's scaling rounds down", _with_steps(scale=_down))
add("the gate's multiplication rounds down", _with_steps(slope=_down))
add("the gate's halving rounds up", _with_steps(halve=_half_up))
add("the product with the gate rounds to nearest", _with_steps(product=_half_up))
add("the product with the gate rounds down", _with_steps(product=_down))
add("the last shift rounds ties up", _with_steps(final=_half_up))
add("the last shift rounds down", _with_steps(final=_down))

add = SPEC.faults_of(FaultClass.NARROW_INTEGERS, quantized)
add("the gate wraps before its multiplier", _with_steps(first_left=_wrapping))
add("the gate wraps after its multiplier", _with_steps(last_left=_wrapping))

add = SPEC.faults_of(FaultClass.REQUANTIZATION_RANGE, quantized)
add("the gate never shifts right", lambda k: k.but(gate_shift=max(k.params.gate_shift, 0)))
add("the gate never shifts left", lambda k: k.but(gate_shift=min(k.params.gate_shift, 0)))

add = SPEC.faults_of(FaultClass.CLAMP, dtypes("float32"))
add("the gate goes above 1", lambda k: k.where(k.input > 3, _unclamped(k.input)))
add("the gate goes below 0", lambda k: k.where(k.input < -3, _unclamped(k.input)))

add = SPEC.faults_of(FaultClass.APPROXIMATION, dtypes("float32"))
add("a sixth is taken as 0.1667", lambda k: k.right * np.float32(6 * 0.1667))
# Minus infinity times a gate of 0 has no value.
SPEC.add_special_values(Recipe("", HardSwish(), (1, 19)), infinities=(np.inf,))
