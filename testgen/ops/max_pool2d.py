"""Max pooling of NHWC images. Padding takes no part."""

from dataclasses import dataclass

import numpy as np

from testgen.case import Fault
from testgen.ops.shared.builtin import Builtin
from testgen.ops.shared.layer import Tensors
from testgen.ops.shared.mutants import Mutant, always, dtypes, quantized
from testgen.ops.shared.pooling import POOL_FIELDS, Pool, pool_kit, taps_of
from testgen.ops.shared.probe import Probe
from testgen.quant.arrays import Array


@dataclass(frozen=True)
class MaxPool2D(Pool):
    name = "max-pool2d"
    builtins = (Builtin("MaxPool2D", 17, 5, POOL_FIELDS),)

    def pooled(self, patches: Array, inside: Array) -> Array:
        least = -np.inf if patches.dtype.kind == "f" else -(2**31)
        largest: Array = patches.max(axis=(3, 4), where=inside, initial=least)
        return largest

    def float_output(self, tensors: Tensors) -> tuple[Array, float]:
        return self.pooled(*self.taps(tensors["input"].data)), 0.0


def _padded_with(k: Probe, fill: int) -> Array:
    patches, inside = taps_of(k)
    return k.finish(np.where(inside, patches, fill).max(axis=(3, 4)))


def _compared_unsigned(k: Probe) -> Array:
    patches, inside = taps_of(k)
    largest = MaxPool2D().pooled(patches & (2**k.case.input.bits - 1), inside)
    return k.finish(largest.astype(k.input.dtype))


KIT = pool_kit(
    MaxPool2D,
    [
        Mutant(Fault.PADDING, "padding holds 0", lambda k: _padded_with(k, 0), always),
        Mutant(
            Fault.PADDING,
            "padding holds the zero point",
            lambda k: _padded_with(k, k.zero_point),
            dtypes("int8"),
        ),
        Mutant(
            Fault.ACCUMULATOR,
            "the maximum starts at 0",
            lambda k: k.finish(np.maximum(k.stage.sums, 0)),
            always,
        ),
        Mutant(
            Fault.NARROW_INTEGERS, "codes are compared as unsigned", _compared_unsigned, quantized
        ),
    ],
)
