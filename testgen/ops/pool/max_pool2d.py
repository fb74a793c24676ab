"""Max pooling of NHWC images. Padding takes no part."""

from dataclasses import dataclass

import numpy as np

from testgen.faults.fault import Faults, dtypes, quantized
from testgen.faults.kernel import FaultyKernel
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.ops.pool._pool import Image, Pool, pool_spec
from testgen.quant.arrays import Array


@dataclass(frozen=True)
class MaxPool2D(Pool):
    name = "max-pool2d"
    in_float16 = "sums"
    builtins = (Builtin("MAX_POOL_2D", "Pool2DOptions"),)

    def real(self, x: Array) -> Array:
        return _largest(*self.taps(x))

    def padding_fill(self, case: Case) -> float:
        return float(case.input.data.min())

    def over_windows(self, case: Case, patches: Array, inside: Array) -> Array:
        return _largest(patches, inside)


def _largest(patches: Array, inside: Array | bool) -> Array:
    least = -np.inf if patches.dtype.kind == "f" else -(2**31)
    largest: Array = patches.max(axis=(3, 4), where=inside, initial=least)
    return largest


def _padded_with(k: FaultyKernel, code: int) -> Array:
    patches = np.where(k.walk.inside, k.walk.patches + k.zero_point, code)
    return k.finish(_largest(patches, True))


def _compared_unsigned(k: FaultyKernel) -> Array:
    unsigned = (k.walk.patches + k.zero_point) & (2**k.case.input.bits - 1)
    return k.finish(_largest(unsigned, k.walk.inside).astype(k.input.dtype).astype(np.int64))


_FAULTS = Faults()
_FAULTS.adder(FaultClass.PADDING)("padding holds 0", lambda k: _padded_with(k, 0))
_FAULTS.adder(FaultClass.PADDING, dtypes("int8"))(
    "padding holds the zero point", lambda k: _padded_with(k, k.zero_point)
)
_FAULTS.adder(FaultClass.ACCUMULATOR)(
    "the maximum starts at 0", lambda k: k.finish(np.maximum(k.stage.sums + k.zero_point, 0))
)
_FAULTS.adder(FaultClass.NARROW_INTEGERS, quantized)(
    "codes are compared as unsigned", _compared_unsigned
)
SPEC = pool_spec(MaxPool2D, _FAULTS)
# Kernels differ in whether a NaN wins, and in which of the two zeros does.
SPEC.add_special_values(Image("", MaxPool2D((1, 2)), (1, 2, 8, 3)), gap=4, nan=(), zeros=())
