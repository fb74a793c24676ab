"""A fake-quant range as tf2onnx maps it to QuantizeLinear and DequantizeLinear."""

import numpy as np

from testgen.quant.arrays import Array, code_range
from testgen.quant.conventions import Convention, reach
from testgen.quant.formulas import Encoding, Formula
from testgen.quant.scheme import Quantization, Scheme


class Onnx(Convention):
    name = "onnx"
    formula = Formula.DIVIDE_EVEN
    widths = (8,)

    def signedness(self, scheme: Scheme) -> tuple[bool, ...]:
        if scheme.narrow_range:
            return (True,)
        return () if scheme.symmetric else (False,)

    def parameters(self, low: Array, high: Array, scheme: Scheme) -> tuple[Array, Array]:
        if scheme.axis is not None:
            self.refuse("no per-channel form: tf2onnx cannot convert it")
        low, high = low.astype(np.float64), high.astype(np.float64)
        if scheme.narrow_range:
            largest = reach(low, high) if scheme.symmetric and not scheme.value_range else high
            scale, zero_point = largest / 127, np.zeros(1)
        else:
            scale = (high - low) / 255
            zero_point = -np.rint(low / scale)
        if not (scale[0] > 0 and 0 <= zero_point[0] <= 255):
            self.refuse(
                f"no form for the range {low[0]:g}..{high[0]:g}: tf2onnx cannot convert it. "
                "Give a value_range that holds 0 and more"
            )
        return scale, zero_point

    def encoding(self, quantization: Quantization, signed: bool) -> Encoding:
        """QuantizeLinear saturates at the type's ends, even for a narrow range."""
        return super().encoding(quantization, signed)._replace(lowest=code_range(8, signed)[0])


CONVENTION = Onnx()
