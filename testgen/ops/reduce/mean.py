"""The mean over some axes. For integers, the division is part of the multiplier."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from testgen.cases.covering import Sizes
from testgen.cases.recipe import ZERO_POINTS, Recipe
from testgen.faults.fault import scaled, wrapped
from testgen.model.fault_class import FaultClass
from testgen.model.tensor import Tensor, Tensors
from testgen.ops.reduce._reduction import EXAMPLE, axes_setting, choices_of_axes, reducer
from testgen.ops.reduce._summing import Banded, Summing, add_summing, arena_for_sums, term_count
from testgen.ops.spec import OperatorSpec
from testgen.quant import exact
from testgen.quant.arrays import Array
from testgen.quant.bounds import Inexact
from testgen.quant.multiplier import Multiplier, OneMultiplier
from testgen.quant.rounding import MIN_SHIFT


@dataclass(frozen=True)
class Mean(Summing):
    name = "mean"
    builtins = (reducer("MEAN", micro_arena=arena_for_sums),)

    axes: tuple[int, ...] = axes_setting((1, 2), "The axes to average over.")

    def real(self, x: Array) -> Inexact:
        count, is_finite = self.depth({"input": x.shape}), np.isfinite(x)
        means = exact.float_means(self.sums, np.where(is_finite, x, 0), np.array(count))
        others = self.sums(np.where(is_finite, 0, x))
        return means._replace(values=np.where(others == 0, means.values, others))

    def prepare(self, x: Tensor, y: Tensor) -> OneMultiplier:
        """TensorFlow Lite divides the finished multiplier by the count, and truncates."""
        count = self.depth({"input": x.shape})
        multiplier, shift = Multiplier.of(x.scale.astype(np.float64) / y.scale)
        extra = min(count.bit_length() - 1, shift - MIN_SHIFT)
        return OneMultiplier(Multiplier((multiplier << extra) // count, shift - extra))

    def factor(self, tensors: Tensors) -> Array:
        return super().factor(tensors) / self.depth({"input": tensors["input"].shape})


SPEC = OperatorSpec(Mean, EXAMPLE, Banded)


@SPEC.family(FaultClass.AXES, FaultClass.BATCH)
def every_choice_of_axes() -> Iterator[Recipe]:
    """Each both ways, since TFLite Micro chooses its float kernel by `keep_dims` too."""
    for name, axes, shape in choices_of_axes():
        yield Banded(name, Mean(axes), shape, level="smoke" if axes == (1, 2) else "default")
        yield Banded(f"{name}_kept", Mean(axes, keep_dims=True), shape)
    yield Banded("negative_axes", Mean((-1, 0)), (3, 4, 5))
    yield Banded("axes_in_falling_order", Mean((2, 1), keep_dims=True), (2, 3, 4, 5))


add_summing(SPEC, Mean)
SPEC.families.cross(
    {
        "channels": Sizes((1, 3, 4, 16, 19)),
        "size": ((1, 1), (2, 2), (1, 5), (7, 7), (3, 2)),
        "zero_point": ZERO_POINTS,
        "batch": (1, 3),
        "keep_dims": (False, True),
        "axes": ((1, 2), (1, 2), (3,), (0, 2)),
    },
    lambda batch, size, channels, **row: {**row, "input": (batch, *size, channels)},
)

add = SPEC.faults_of(FaultClass.ROUNDING, scaled)
add(
    "the sum is divided before it is scaled",
    lambda k: k.stage.but(sums=k.stage.sums // term_count(k) * term_count(k)),
)
add(
    "the count is held in uint8",
    lambda k: k.stage.but(
        sums=k.stage.sums * term_count(k) // max(wrapped(term_count(k), 8, False), 1)
    ),
)
SPEC.add_special_values(Banded("", Mean((1,)), (10, 2)), denormals=(), zeros=())
