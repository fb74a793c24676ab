"""The TensorFlow Lite converter's scales and rounding. The order of float32 operations matters."""

import numpy as np

from testgen.errors import InputError, UnsupportedError
from testgen.quant.arrays import Array, code_range, round_away, storage_type
from testgen.quant.scheme import Quantization, Scheme

_NARROWEST_RANGE = np.float32(1e-6)


def quantize(values: Array, scheme: Scheme) -> tuple[Array, Quantization]:
    if scheme.group_size is not None or scheme.reduce_range:
        raise UnsupportedError("The tflite convention has no group_size and no reduce_range.")
    if not 2 <= scheme.bits <= 16:
        raise UnsupportedError(f"The tflite convention takes 2 to 16 bits, not {scheme.bits}.")
    signed = scheme.signed is not False
    if scheme.symmetric and not signed:
        raise UnsupportedError("The tflite convention has no unsigned symmetric codes.")

    lowest, highest = code_range(scheme.bits, signed, scheme.narrow_range)
    low, high = scheme.extremes(values)
    if scheme.symmetric:
        scale, zero_point = _symmetric(low, high, highest)
    else:
        scale, zero_point = _asymmetric(low, high, lowest, highest)
    quantization = Quantization(scale, zero_point, scheme.axis, scheme.bits, scheme.narrow_range)

    scale, zero_point = quantization.broadcast(values.ndim)
    # Weights are multiplied by the reciprocal; the QUANTIZE operator divides.
    is_weights = scheme.symmetric and scheme.narrow_range
    with np.errstate(over="ignore"):
        steps = values * (1 / scale) if is_weights else values / scale
    span = highest - lowest
    codes = round_away(np.clip(steps, -span, span)) + zero_point.astype(np.float32)
    return np.clip(codes, lowest, highest).astype(storage_type(scheme.bits, signed)), quantization


def dequantize(codes: Array, quantization: Quantization) -> Array:
    scale, zero_point = quantization.broadcast(codes.ndim)
    values: Array = ((codes.astype(np.int64) - zero_point) * scale.astype(np.float64)).astype("f4")
    return values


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


def _symmetric(low: Array, high: Array, highest: int) -> tuple[Array, Array]:
    reach = np.maximum(np.maximum(-low, high), _NARROWEST_RANGE / 2)
    return reach / np.float32(highest), np.zeros(reach.shape, np.int32)


def _asymmetric(low: Array, high: Array, lowest: int, highest: int) -> tuple[Array, Array]:
    low, high = np.minimum(low, 0), np.maximum(high, 0)
    growth = np.where(high.astype(np.float64) - low < _NARROWEST_RANGE, _NARROWEST_RANGE, 0)
    low, high = (end.astype(np.float32).astype(np.float64) for end in (low - growth, high + growth))
    scale = ((high - low) / (highest - lowest)).astype(np.float32)
    zero_point = round_away((lowest - low / scale).astype(np.float32))
    return scale, np.clip(zero_point, lowest, highest).astype(np.int32)
