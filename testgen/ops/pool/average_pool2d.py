"""Average pooling of NHWC images. Padding is not counted, and ties go away from zero."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from testgen.faults.fault import Faults, Output, dtypes, quantized, wrapped
from testgen.faults.kernel import FaultyKernel
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.tensor import Tensor
from testgen.ops.pool._pool import Pool, pool_spec
from testgen.quant import exact
from testgen.quant.arrays import Array
from testgen.quant.bounds import Inexact


@dataclass(frozen=True)
class AveragePool2D(Pool):
    name = "average-pool2d"
    builtins = (Builtin("AVERAGE_POOL_2D", "Pool2DOptions"),)

    def real(self, x: Array) -> Inexact:
        counts = _total(self.taps(x)[1])
        return exact.float_means(lambda values: _total(self.taps(values)[0]), x, counts)

    def evaluate(self, params: Any, x: Tensor, y: Tensor, rule: None) -> Array:
        """It is the codes themselves that are averaged, so ties go away from code 0."""
        return _divided(*map(_total, self.taps(x.data.astype(np.int64))))

    def over_windows(self, case: Case, patches: Array, inside: Array) -> Array:
        zero_point = 0 if case.input.quantization is None else int(case.input.zero_point[0])
        return _divided(_total(patches + zero_point * inside), _total(inside)) - zero_point


def _total(patches: Array) -> Array:
    total: Array = patches.sum(axis=(3, 4))
    return total


def _divided(sums: Array, counts: Array | int) -> Array:
    counts = np.maximum(counts, 1)
    if sums.dtype.kind == "f":
        means: Array = sums / counts
        return means
    rounded: Array = np.sign(sums) * ((np.abs(sums) + counts // 2) // counts)
    return rounded


def _dividing(divide: Callable[[FaultyKernel, Array, Array], Array]) -> Output:
    """`divide` takes each window's sum of codes, and its count."""

    def output(k: FaultyKernel) -> Array:
        counts = _total(k.walk.inside)
        return k.finish(divide(k, _total(k.walk.patches) + k.zero_point * counts, counts))

    return output


_FAULTS = Faults()
_FAULTS.adder(FaultClass.PADDING)(
    "padding is counted", _dividing(lambda k, sums, _: _divided(sums, math.prod(k.walk.taps)))
)
_FAULTS.adder(FaultClass.ROUNDING, dtypes("int8"))(
    "ties go away from the zero point",
    _dividing(lambda k, sums, n: _divided(sums - n * k.zero_point, n) + k.zero_point),
)
add = _FAULTS.adder(FaultClass.ROUNDING, quantized)
add("the division truncates", _dividing(lambda _, sums, n: np.trunc(sums / n)))
add("the division rounds down", _dividing(lambda _, sums, n: sums // n))
add("ties go up", _dividing(lambda _, sums, n: (sums + n // 2) // n))
add("ties go to even", _dividing(lambda _, sums, n: np.rint(sums / n)))
add(
    "negative sums are rounded like positive ones",
    _dividing(lambda _, sums, n: np.trunc((sums + n // 2) / n)),
)
add = _FAULTS.adder(FaultClass.ACCUMULATOR, quantized)
add(
    "the sum is held in the input's type",
    _dividing(lambda k, sums, n: _divided(wrapped(sums, k.case.input.bits), n)),
)
add(
    "the sum has 8 bits more than the input",
    _dividing(lambda k, sums, n: _divided(wrapped(sums, k.case.input.bits + 8), n)),
)
add("the count is held in uint8", _dividing(lambda _, sums, n: _divided(sums, n & 255)))
SPEC = pool_spec(AveragePool2D, _FAULTS)
