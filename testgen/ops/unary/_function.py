"""What the functions of one value share: their domain, their cases and their faults."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np

from testgen.cases.base_recipe import CaseRequest, hint
from testgen.cases.covering import LENGTHS
from testgen.cases.families import add_length_families
from testgen.cases.recipe import Recipe
from testgen.faults import loops
from testgen.faults.fault import Output, dtypes
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.parameters import FLAG
from testgen.model.tensor import Tensor, Tensors
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import SMALLEST_NORMAL, Array, largest_finite
from testgen.quant.bounds import UNDERFLOW, Bounds, Inexact
from testgen.quant.exact import UNIT_ROUNDOFF, rounded_up

FLOATS = dtypes("float32")
# 4 ulp, which C libraries and OpenCL keep to, and the expected value's own rounding.
_LIBRARY_ERROR = 9 * UNIT_ROUNDOFF


@dataclass(frozen=True)
class Function(Operator):
    dtypes: ClassVar[tuple[str, ...]] = ("float32",)
    signed_zeros = True
    exponents: ClassVar[tuple[int, int]] = (-126, 127)
    """The powers of two that its inputs range over, while its results stay normal and finite."""
    needs_positive: ClassVar[bool] = False

    def with_legal_values(self, inputs: Tensors) -> Tensors:
        x = inputs["input"]
        if x.special or not self.needs_positive:
            return inputs
        if x.quantization is None:
            return {"input": Tensor(np.maximum(np.abs(x.data), SMALLEST_NORMAL))}
        above = np.minimum(np.abs(x.centred) + x.zero_point, x.code_range[1])
        return {"input": x.with_data(above.astype(x.data.dtype))}


def from_the_c_library(
    function: Callable[[Array], Array], x: Array, reach: tuple[float, float] | None = None
) -> Inexact:
    """A platform's float64 may differ in its last bit, which changes one float32 in 2**28."""
    values = function(x.astype(np.float64)).astype(np.float32)
    tolerance = rounded_up(_LIBRARY_ERROR * largest_finite(np.abs(values)) + UNDERFLOW)
    return Inexact(values, tolerance, bounds=Bounds(reach, _LIBRARY_ERROR))


@dataclass(frozen=True)
class InDomain(Recipe):
    operator: Function
    _: KW_ONLY
    any_magnitude: bool = hint(FLAG, False)
    """Whether the values step through all the operator's exponents. Codes cannot."""
    floats_only: bool = hint(FLAG, False)

    def inputs(self, request: CaseRequest) -> dict[str, Tensor]:
        x = self.drawn(request, "input")
        if "input" in self.given:
            return {"input": x}
        if self.any_magnitude and request.format.is_float:
            draw, (least, most) = request.draw, self.operator.exponents
            steps = np.arange(x.data.size).reshape(x.shape) + draw.integer(0, most - least)
            exponents = (least + steps % (most - least + 1)).astype(np.int32)
            fractions = draw.integers(2**23, 2**24 - 1, x.shape) * draw.signs(x.shape) / 2**23
            x = Tensor(np.ldexp(fractions, exponents))
        return dict(self.operator.with_legal_values({"input": x}))

    def make(self, request: CaseRequest) -> Case | None:
        return super().make(request) if request.format.is_float or not self.floats_only else None


def with_neighbours(values: Sequence[float]) -> Array:
    """Each between the two floats that are next to it."""
    middle = np.array(values, np.float32)
    below, above = (np.nextafter(middle, np.float32(side)) for side in (-np.inf, np.inf))
    return np.stack([below, middle, above], axis=1)


def computing(formula: Callable[[Array], Any]) -> Output:
    """A fault that gives this function of a float32 input."""
    return lambda k: np.asarray(formula(k.input), np.float32)


def function_spec(
    operator: type[Function],
    landmarks: Mapping[str, Sequence[float]] = {},
    **special: Sequence[float],
) -> OperatorSpec:
    """`landmarks` are inputs at which a kernel changes its method, or its result jumps."""
    spec, like = (
        OperatorSpec(operator, "--input 1x8x8x16 --run", InDomain),
        InDomain("", operator()),
    )
    add_length_families(spec.families, like)
    spec.families.vary(
        {"input": LENGTHS, "span": (0.01, 1, 7, 24, 120), "any_magnitude": (False, False, True)}
    )

    @spec.family(FaultClass.APPROXIMATION, FaultClass.ROUNDING, FaultClass.NARROW_INTEGERS)
    def float_values() -> Iterator[Recipe]:
        """Every exponent, a dense sweep, and the floats around each landmark."""
        floats = like.but(floats_only=True)
        yield floats.but(name="every_exponent", input=(2, 255), any_magnitude=True, level="smoke")
        yield floats.but(name="sweep", input=(1, 256), data="every", span=7)
        for name, values in landmarks.items():
            given = with_neighbours(values)
            yield floats.but(name=f"around_{name}", input=given.shape, given={"input": given})

    spec.add_special_values(like.but(input=(1, 37)), 3, **special)
    spec.include(loops.ELEMENTS)
    add = spec.faults_of(FaultClass.APPROXIMATION, FLOATS)
    add("the input is copied", lambda k: k.input)
    add("inputs are rounded to float16", lambda k: k.with_data(input=k.input.astype(np.float16)))
    add("results are rounded to float16", lambda k: k.right.astype(np.float16).astype(np.float32))
    return spec
