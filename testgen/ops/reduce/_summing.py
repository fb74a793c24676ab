"""What the mean and the sum share: a sum of codes that one multiplier scales."""

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass

import numpy as np

from testgen.cases.base_recipe import hint, shape_option
from testgen.cases.recipe import Data, Recipe
from testgen.faults import loops, outputs, rounding
from testgen.faults.fault import has_zero_points
from testgen.faults.kernel import FaultyKernel
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.parameters import SHAPE
from testgen.model.ports import Shape
from testgen.model.tensor import Tensor
from testgen.ops.reduce._reduction import LAST_AXES, Reduction, axes_traits
from testgen.ops.spec import OperatorSpec
from testgen.quant import exact
from testgen.quant.arrays import Array
from testgen.quant.bounds import Inexact
from testgen.quant.multiplier import OneMultiplier
from testgen.quant.rounding import Rounding


class Summing(Reduction):
    Params = OneMultiplier

    def sums(self, values: Array) -> Array:
        sums: Array = values.sum(axis=self.reduced(values.shape))
        return sums.reshape(self.output_shape(values.shape))

    def evaluate(self, params: OneMultiplier, x: Tensor, y: Tensor, rule: Rounding) -> Array:
        return params.output(self.sums(x.centred), rule, y.zero_point)

    def accumulators(self, case: Case) -> Array:
        return self.sums(case.input.centred)


def float_totals(total: Callable[[Array], Array], values: Array, depth: int) -> Inexact:
    """`total` adds up to `depth` values for each output. A kernel may add them in any order."""
    one, zero = np.ones(1, np.float32), np.zeros((), np.float32)
    finite = np.where(np.isfinite(values), values, 0)
    sums = exact.biased_float_sums(lambda some, unit: total(some * unit), finite, one, zero, depth)
    return sums._replace(values=sums.values + total(values - finite))  # Any infinities and NaN.


def arena_for_sums(case: Case) -> int:
    return 4 * case.output.data.nbytes


@dataclass(frozen=True)
class Banded(Recipe):
    input: Shape = shape_option(SHAPE, (1, 7, 7, 64))
    _: KW_ONLY
    data: Data = hint(Data, "banded")


def add_summing(spec: OperatorSpec, operator: type[Summing]) -> None:
    """The families and faults of the arithmetic."""
    over_pixels = Banded("", operator((1, 2)))

    @spec.family(FaultClass.ROUNDING, FaultClass.REQUANTIZATION_RANGE, quantized_only=True)
    def factors() -> Iterator[Recipe]:
        """Exact ties, and factors below, at and above one."""
        tiny = over_pixels.but(input=(1, 1, 2, 97), data="tiny", dyadic=True, zero_point="zero")
        for factor in (1 / 8, 1 / 4, 3 / 8, 1 / 2, 0.37, 1, 1.5, 2.7):
            yield tiny.but(name=f"factor_{round(factor * 1000)}", factor=factor)
        yield over_pixels.but(name="saturate", input=(1, 2, 2, 35), saturate=True, level="smoke")

    @spec.family(FaultClass.ACCUMULATOR)
    def long_sums() -> Iterator[Recipe]:
        """Values of one sign, far from the zero point."""
        long = over_pixels.but(input=(1, 19, 21, 5))
        yield long.but(name="long_sum_high", data="high", zero_point="lowest")
        yield long.but(name="long_sum_low", data="low", zero_point="highest")
        yield long.but(name="input_past_65535", input=(1, 131, 127, 4), level="thorough")

    spec.catalogue.traits.append(axes_traits)
    spec.include(rounding.OF_THE_SHIFT, outputs.OF_ANY_OUTPUT, rounding.NEAR_FACTOR_ONE)
    spec.include(loops.CHANNELS, loops.BATCHES, outputs.SUM_WRAPS, outputs.SUM_SATURATES)
    spec.faults_of(FaultClass.TAILS)("the last step of the sum is dropped", _without_last)
    spec.include(LAST_AXES)
    spec.faults_of(FaultClass.ZERO_POINT, has_zero_points)(
        "the input zero point is taken off only once",
        lambda k: k.stage.but(sums=k.stage.sums + k.zero_point * (term_count(k) - 1)),
    )


def term_count(k: FaultyKernel) -> int:
    return k.input.size // k.right.size


def _without_last(k: FaultyKernel) -> Array:
    values, last = k.input.copy(), k.case.params["axes"][-1]
    np.moveaxis(values, last, 0)[-1] = k.zero_point
    return k.with_data(input=values)
