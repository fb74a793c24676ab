"""Average pooling of NHWC images. Padding is not counted, and ties go away from zero."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from testgen.case import Case, Fault
from testgen.ops.shared import exact
from testgen.ops.shared.builtin import Builtin
from testgen.ops.shared.layer import Tensors
from testgen.ops.shared.mutants import Mutant, always, dtypes, mutants_of, quantized, wrapped
from testgen.ops.shared.pooling import POOL_FIELDS, Pool, pool_kit, taps_of
from testgen.ops.shared.probe import Probe
from testgen.ops.shared.sum_bounds import sum_bounds
from testgen.quant.arrays import Array
from testgen.quant.bounds import Bounds


@dataclass(frozen=True)
class AveragePool2D(Pool):
    name = "average-pool2d"
    builtins = (Builtin("AveragePool2D", 1, 5, POOL_FIELDS),)

    def pooled(self, patches: Array, inside: Array) -> Array:
        return _divided(patches.sum(axis=(3, 4)), inside.sum(axis=(3, 4)))

    def bounds(self, case: Case) -> Bounds:
        return sum_bounds(self, case)

    def float_output(self, tensors: Tensors) -> tuple[Array, float]:
        image = tensors["input"].data
        counts = self.taps(image)[1].sum(axis=(3, 4))
        return exact.float_means(
            lambda values: self.taps(values)[0].sum(axis=(3, 4)), image, counts
        )


def _divided(sums: Array, counts: Array | int) -> Array:
    counts = np.maximum(counts, 1)
    if sums.dtype.kind == "f":
        means: Array = sums / counts
        return means
    rounded: Array = np.sign(sums) * ((np.abs(sums) + counts // 2) // counts)
    return rounded


def _dividing(divide: Callable[[Probe, Array, Array], Array]) -> Callable[[Probe], Array]:
    def output(k: Probe) -> Array:
        patches, inside = taps_of(k)
        return k.finish(divide(k, patches.sum(axis=(3, 4)), inside.sum(axis=(3, 4))))

    return output


KIT = pool_kit(
    AveragePool2D,
    [
        Mutant(
            Fault.PADDING,
            "padding is counted",
            _dividing(lambda k, sums, _: _divided(sums, np.prod(k.case.params["kernel"]))),
            always,
        ),
        Mutant(
            Fault.ROUNDING,
            "ties go away from the zero point",
            _dividing(lambda k, sums, n: _divided(sums - n * k.zero_point, n) + k.zero_point),
            dtypes("int8"),
        ),
        *mutants_of(
            Fault.ROUNDING,
            quantized,
            {
                "the division truncates": _dividing(lambda _, sums, n: np.trunc(sums / n)),
                "the division rounds down": _dividing(lambda _, sums, n: sums // n),
                "ties go up": _dividing(lambda _, sums, n: (sums + n // 2) // n),
                "ties go to even": _dividing(lambda _, sums, n: np.rint(sums / n)),
                "negative sums are rounded like positive ones": _dividing(
                    lambda _, sums, n: np.trunc((sums + n // 2) / n)
                ),
            },
        ),
        *mutants_of(
            Fault.ACCUMULATOR,
            quantized,
            {
                "the sum is held in the input's type": _dividing(
                    lambda k, sums, n: _divided(wrapped(sums, k.case.input.bits), n)
                ),
                "the sum has 8 bits more than the input": _dividing(
                    lambda k, sums, n: _divided(wrapped(sums, k.case.input.bits + 8), n)
                ),
                "the count is held in uint8": _dividing(lambda _, sums, n: _divided(sums, n & 255)),
            },
        ),
    ],
)
