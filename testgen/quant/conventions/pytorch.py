"""The reference quantizers in PyTorch's test helpers."""

import numpy as np

from testgen.quant.arrays import Array, Int64Array
from testgen.quant.conventions import Convention, codes_of, reach
from testgen.quant.formulas import Encoding, Formula
from testgen.quant.scheme import Quantization, Scheme


class Pytorch(Convention):
    name = "pytorch"
    formula = Formula.OFFSET_EVEN
    widths = (8,)
    lacks = ("group_size", "narrow_range")

    def signedness(self, scheme: Scheme) -> tuple[bool, ...]:
        return (True,) if scheme.symmetric else (False, True)

    def parameters(self, low: Array, high: Array, scheme: Scheme) -> tuple[Array, Array]:
        lowest, highest = codes_of(scheme, scheme.signed)
        constant = low == high
        if scheme.symmetric:
            low, high = -reach(low, high), reach(low, high)
        low, high = np.minimum(low, 0), np.maximum(high, 0)
        scale = np.maximum((high - low) / np.float32(highest - lowest), np.finfo(np.float32).eps)
        # The per-channel helper keeps its scales in a float64 array.
        steps = low / (scale if scheme.axis is None else scale.astype(np.float64))
        zero_point = np.clip(lowest - np.rint(steps), lowest, highest)
        return np.where(constant, 1, scale), np.where(constant | scheme.symmetric, 0, zero_point)

    def fake_encoding(self, quantization: Quantization, signed: bool) -> Encoding:
        return self.encoding(quantization, signed)._replace(formula=Formula.MULTIPLY_EVEN)


def requantize(sums: Array, factor: float, zero_point: int = 0) -> Int64Array:
    """sums * factor in float64, to nearest with ties to even, plus the zero point. Not clamped."""
    scaled = np.clip(np.rint(sums.astype(np.float64) * factor), -(2.0**62), 2.0**62)
    codes: Int64Array = scaled.astype(np.int64) + zero_point
    return codes


CONVENTION = Pytorch()
