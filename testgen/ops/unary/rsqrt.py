"""One over the square root of x. In integers, a zero gives the largest code."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from testgen.cases.covering import LENGTHS
from testgen.cases.recipe import Recipe
from testgen.errors import InputError
from testgen.faults import outputs
from testgen.faults.fault import Output, dtypes, quantized
from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import has_another_algorithm, in_either_precision
from testgen.model.output_scale import Calibrated
from testgen.model.tensor import Tensor, Tensors
from testgen.ops.unary._function import (
    FLOATS,
    Function,
    InDomain,
    computing,
    from_the_c_library,
    function_spec,
)
from testgen.quant import fixed_point
from testgen.quant.arrays import Array
from testgen.quant.bounds import Inexact
from testgen.quant.multiplier import Multiplier
from testgen.quant.rounding import RULES, Rounding

_FRACTION_BITS = 20


def _finite_results(operator: Any, inputs: Tensors) -> tuple[Array, float]:
    x = inputs["input"]
    return 1 / np.sqrt(np.maximum(x.centred, 1) * float(x.scale[0])), 0


def _roots(x: Tensor, rule: Rounding, steps: int = 5) -> Array:
    """1 / sqrt of the centred codes, with 20 bits of fraction."""
    multiplier, shift = fixed_point.inverse_root(x.centred, steps)
    return RULES[rule](np.ones_like(shift), multiplier, shift + _FRACTION_BITS)


@dataclass(frozen=True)
class Rsqrt(Function):
    name = "rsqrt"
    dtypes = ("int8", "int16", "float32")
    builtins = (
        Builtin(
            "RSQRT", micro_check=in_either_precision, in_tensorflow=has_another_algorithm("int16")
        ),
    )
    output_scale = Calibrated(_finite_results)
    needs_positive = True

    class Params(NamedTuple):
        root: Multiplier

    def real(self, x: Array) -> Inexact:
        return from_the_c_library(lambda values: 1 / np.sqrt(values), x)

    def prepare(self, x: Tensor, y: Tensor) -> Params:
        """`root` takes 2**20 / sqrt(code - zero point) to the output's scale."""
        divisor = (np.sqrt(x.scale) * y.scale).astype(np.float64)
        return self.Params(Multiplier.of(1 / divisor / 2**_FRACTION_BITS))

    def evaluate(self, params: Params, x: Tensor, y: Tensor, rule: Rounding) -> Array:
        if x.centred.min() < 0:
            raise InputError("rsqrt takes no value below zero. Give other data.")
        codes = params.root(_roots(x, rule), rule, y.zero_point)
        return np.where(x.centred == 0, y.code_range[1], codes)

    def factor(self, tensors: Tensors) -> Array:
        """The code that one step above zero would get, if codes had no limit."""
        factor: Array = 1 / np.sqrt(tensors["input"].scale, dtype="f8") / tensors["output"].scale
        return factor


SPEC = function_spec(Rsqrt, {"powers_of_four": (0.25, 1, 2, 4, 2.0**126)})
SPEC.families.vary(
    {
        "input": LENGTHS,
        "data": ("full", "small", "tiny"),
        "zero_point": ("lowest", "inside", "zero"),
        "factor": (None, 97.3, 1000, 2900, 41000, 3.1e6),
        "any_magnitude": (False, True),
    }
)


@SPEC.family(FaultClass.APPROXIMATION, FaultClass.ROUNDING, FaultClass.CLAMP, quantized_only=True)
def output_scales() -> Iterator[Recipe]:
    """The curve is steep, so each output scale shows the last bits of another part of it."""
    like = InDomain("", Rsqrt(), (1, 256), data="every", zero_point="lowest")
    for index, factor in enumerate((250, 811, 1907, 3300, 3.1e4, 2.3e5, 1.1e6, 2.9e6, 4.7e6)):
        yield like.but(name=f"factor_{index}", factor=factor)
        yield like.but(name=f"first_codes_{index}", input=(1, 24), data="tiny", factor=factor)
    yield like.but(
        name="near_zero", input=(1, 40), data="small", zero_point="inside", level="smoke"
    )
    yield like.but(name="every_int16_code", input=(256, 256), factor=3e5, level="thorough")


def _from_roots(roots: Callable[[Tensor, Any], Array]) -> Output:
    def output(k: Any) -> Any:
        x, rule = k.case.input, k.case.rounding
        codes = k.params.root(roots(x, rule), rule, k.case.output.zero_point)
        return k.where(x.centred > 0, k.finish(codes))

    return output


SPEC.include(outputs.INPUT_ZERO_POINT_IGNORED)
add = SPEC.faults_of(FaultClass.APPROXIMATION, quantized)
add("Newton's method stops after three steps", _from_roots(lambda x, rule: _roots(x, rule, 3)))
add("the root has 10 bits of fraction", _from_roots(lambda x, rule: _roots(x, rule) >> 10 << 10))
add = SPEC.faults_of(FaultClass.CLAMP, quantized)
add("a zero gives the zero point", lambda k: k.where(k.reals == 0, k.case.output.zero_point))
add(
    "results wrap instead of saturating",
    lambda k: k.where(k.right == k.case.limits()[1], k.case.limits()[0]),
)
SPEC.faults_of(FaultClass.ZERO_POINT, dtypes("int8"))(
    "the output zero point is ignored", lambda k: k.without_zero_point("output")
)
add = SPEC.faults_of(FaultClass.APPROXIMATION, FLOATS)
add("1e-12 is added to the input", computing(lambda x: 1 / np.sqrt(x + 1e-12)))
add("an estimate is 1e-5 too low", lambda k: k.right * np.float32(1 - 1e-5))
