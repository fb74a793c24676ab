"""Quantization parameters of operators that sum input x weight products and add a bias."""

from collections.abc import Mapping

import numpy as np

from testgen.errors import InputError
from testgen.ops.activation import range_to_show
from testgen.quant.arrays import Array, Int64Array, all_within, code_range
from testgen.quant.conventions.tflite import quantize_bias
from testgen.quant.rounding import quantize_multiplier
from testgen.quant.scheme import Quantization
from testgen.tensor import QuantizationType, Tensor

_WEIGHT_TYPES = {
    "float32": ("float32",),
    "int8": ("int8", "int4"),
    "int16": ("int8",),
    "uint8": ("uint8",),
}
_LARGEST_CALIBRATED_FACTOR = 64
_BIAS_TYPES = {"float32": ("float32",), "int16": ("int64", "int32")}


def check_types(tensors: Mapping[str, Tensor]) -> None:
    """Refuses a mixture of types or scales that no kernel computes."""
    dtype = tensors["input"].dtype
    if dtype not in _WEIGHT_TYPES:
        raise InputError(f"The input is {dtype}. Use {', '.join(_WEIGHT_TYPES)}.")
    allowed = {"filter": _WEIGHT_TYPES[dtype], "bias": _BIAS_TYPES.get(dtype, ("int32",))}
    for role, tensor in tensors.items():
        if tensor.dtype not in allowed.get(role, (dtype,)):
            raise InputError(
                f"With {dtype} input, the {role} must be "
                f"{' or '.join(allowed.get(role, (dtype,)))}, not {tensor.dtype}. "
                "Quantize both the input and the filter, or neither."
            )
        if dtype == "float32":
            continue
        if tensor.quantization is None:
            raise InputError(f"The {role} is {tensor.dtype} with no scale. Give it a Quantization.")
        if tensor.scale.size > 1 and role in ("input", "output"):
            raise InputError(f"Integer kernels take one scale for the {role}. Use per-tensor.")
        if tensor.scale.size > 1 and tensor.quantization.axis != 0:
            raise InputError(f"The {role}'s scales must run along axis 0, its output channels.")
        if role == "bias" and tensor.zero_point.any():
            raise InputError("The bias's zero point must be 0.")


def bias_quantization(image: Tensor, weights: Tensor) -> Quantization:
    assert weights.quantization is not None
    axis = None if weights.quantization.axis is None else 0
    with np.errstate(over="ignore"):
        return Quantization(image.scale * weights.scale, axis=axis)


def quantized_bias(bias: Tensor, image: Tensor, weights: Tensor, bits: int | None) -> Tensor:
    """The bias at input scale x weight scale. Integers are taken as codes at that scale."""
    quantization = bias_quantization(image, weights)
    if bias.quantization is not None:
        sizes_fit = bias.scale.size in (1, len(weights.data))
        if not sizes_fit or np.abs(bias.scale / quantization.scale - 1).max() > 1e-5:
            raise InputError(
                "The bias's scale must be input scale x weight scale, which kernels assume. "
                "Pass the bias as floats."
            )
        return bias
    if bits not in (None, 32, 64):
        raise InputError(f"A bias has 32 or 64 bits, not {bits}.")
    if bias.data.dtype.kind == "f":
        bits = bits or (64 if image.dtype == "int16" else 32)
        return Tensor(quantize_bias(bias.data, quantization.scale, bits), quantization)
    bits = bits or (64 if image.dtype == "int16" and bias.bits == 64 else 32)
    if not all_within(bias.data, *code_range(bits)):
        raise InputError(f"The bias does not fit {bits} bits. Use a smaller bias.")
    return Tensor(bias.data.astype(f"int{bits}"), quantization)


def calibrated(
    sums: Int64Array,
    tensors: Mapping[str, Tensor],
    activation: str,
    quantization_type: QuantizationType | None,
    value_range: tuple[float, float] | None,
) -> Quantization:
    """The output's quantization: over the given range, or over that of the results."""
    image = tensors["input"]
    if value_range is None:
        unit = image.scale.astype(np.float64) * tensors["filter"].scale
        reals = sums * unit
        low, high = range_to_show(float(reals.min()), float(reals.max()), activation)
        # Results near zero would call for a left shift that kernels do not take.
        least = float(unit.max()) * 2**image.bits / _LARGEST_CALIBRATED_FACTOR
        value_range = (low, high) if max(-low, high) >= least else (-least, least)
    if quantization_type is None:
        wide = image.dtype == "int16"
        quantization_type = QuantizationType[f"PER_TENSOR_{'' if wide else 'A'}SYMMETRIC"]
    if quantization_type.per_channel or quantization_type is QuantizationType.NONE:
        raise InputError("Integer kernels take one scale for the output. Use per-tensor.")
    ends = Tensor(np.zeros(1)).quantize(
        quantization_type, bits=image.bits, signed=image.dtype != "uint8", value_range=value_range
    )
    assert ends.quantization is not None
    return ends.quantization


def effective_scale(tensors: Mapping[str, Tensor]) -> Array:
    """input scale x weight scale / output scale, for each output channel."""
    image, weights = tensors["input"], tensors["filter"]
    # TensorFlow Lite's uint8 kernels multiply the first two in float32.
    product = image.scale.astype("f4" if image.dtype == "uint8" else "f8") * weights.scale
    return np.full(len(weights.data), product.astype(np.float64) / tensors["output"].scale)


def multipliers(tensors: Mapping[str, Tensor]) -> dict[str, tuple[int, ...]]:
    multiplier, shift = quantize_multiplier(effective_scale(tensors))
    return {"multiplier": tuple(multiplier.tolist()), "shift": tuple(shift.tolist())}
