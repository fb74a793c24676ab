"""The TensorFlow Lite converter's scales and rounding. The order of float32 operations matters."""

from dataclasses import replace

import numpy as np

from testgen.errors import InputError
from testgen.quant.arrays import Array, round_away, storage_type
from testgen.quant.conventions import Convention, codes_of, reach
from testgen.quant.formulas import Encoding, Formula
from testgen.quant.scheme import Quantization, Scheme

_NARROWEST_RANGE = np.float32(1e-6)
_LARGEST_BIAS_CODE = 2**30 - 1


class Tflite(Convention):
    name = "tflite"
    formula = Formula.DIVIDE_AWAY
    widths = tuple(range(2, 17))

    def signedness(self, scheme: Scheme) -> tuple[bool, ...]:
        return (True,) if scheme.symmetric else (True, False)

    def parameters(self, low: Array, high: Array, scheme: Scheme) -> tuple[Array, Array]:
        lowest, highest = codes_of(scheme, scheme.signed)
        if scheme.symmetric:
            return self.widened(reach(low, high), scheme) / np.float32(highest), np.zeros(1)
        low, high = np.minimum(low, 0), np.maximum(high, 0)
        growth = np.where(high.astype(np.float64) - low < _NARROWEST_RANGE, _NARROWEST_RANGE, 0)
        low, high = (end.astype("f4").astype("f8") for end in (low - growth, high + growth))
        scale = ((high - low) / (highest - lowest)).astype(np.float32)
        zero_point = round_away((lowest - low / scale).astype(np.float32))
        return scale, np.clip(zero_point, lowest, highest)

    def widened(self, largest: Array, scheme: Scheme) -> Array:
        least = np.finfo(np.float32).tiny if scheme.bits == 16 else _NARROWEST_RANGE / 2
        wide: Array = np.maximum(largest, least)
        return wide

    def encoding(self, quantization: Quantization, signed: bool) -> Encoding:
        """Weights are multiplied by the reciprocal; the QUANTIZE operator divides."""
        encoding = super().encoding(quantization, signed)
        is_weights = quantization.narrow_range and quantization.bits != 16
        if is_weights and not quantization.zero_point.any():
            return encoding._replace(formula=Formula.MULTIPLY_AWAY)
        return encoding

    def room_for_bias(
        self, weights: Quantization, input_scale: Array, largest: Array
    ) -> tuple[Quantization, Array]:
        """The weight scales are raised wherever the largest bias would need a code beyond 2**30."""
        least = largest.astype(np.float64) / _LARGEST_BIAS_CODE
        raised = least / input_scale > weights.scale
        scale = np.where(raised, least / input_scale, weights.scale)
        return replace(weights, scale=scale), np.where(raised, least, input_scale * weights.scale)


def quantize_bias(values: Array, scale: Array, bits: int) -> Array:
    """Codes at the given scales, with zero point 0."""
    with np.errstate(over="ignore", invalid="ignore"):
        codes = round_away(values * (1 / scale))
    fits = np.abs(codes) < 2.0 ** (bits - 1)
    if not fits.all():
        channel = int(np.argmin(fits))
        raise InputError(
            f"The bias {values[channel]:g} of channel {channel} does not fit {bits} bits at the "
            f"scale {scale[channel % scale.size]:g} (input scale x weight scale). "
            "Use a smaller bias or a wider range for the weights."
        )
    return codes.astype(storage_type(bits))


CONVENTION = Tflite()
