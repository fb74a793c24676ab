"""The `utensor` convention, as functions on bare arrays."""

from typing import Any

import numpy as np

from testgen.errors import UnsupportedError
from testgen.model.tensor import Tensor
from testgen.quant.arrays import Array
from testgen.quant.conventions.utensor import CONVENTION
from testgen.quant.scheme import Quantization, Scheme


def get_quantization_params(
    x: Any,
    symmetric: bool = True,
    per_channel_quantization: bool = False,
    narrow_range: bool = False,
    num_quant_bits: int = 8,
) -> tuple[int, np.float32]:
    """The zero point and the scale."""
    if per_channel_quantization:
        raise UnsupportedError("For a scale in each channel, use a Tensor with `quantize_dim`.")
    found = parameters(x, symmetric, narrow_range, num_quant_bits)
    return int(found.zero_point[0]), found.scale[0]


def parameters(
    x: Any, symmetric: bool, narrow_range: bool, bits: int, axis: int | None = None
) -> Quantization:
    scheme = Scheme(symmetric, axis, _width(bits), symmetric, narrow_range, False, None, None)
    return CONVENTION.quantization(Tensor(x).dequantize().data, scheme)


def quantize(
    x: Any,
    zp: Any,
    scale: Any,
    symmetric: bool,
    narrow_range: bool = False,
    num_quant_bits: int = 8,
    axis: int | None = None,
) -> Array:
    """Signed codes if `symmetric`, and else unsigned ones."""
    width = _width(num_quant_bits)
    quantization = Quantization(scale, zp, axis, width, narrow_range, CONVENTION.name)
    codes = Tensor(np.atleast_1d(x)).quantize_with(quantization, signed=symmetric)
    return codes.data.reshape(np.shape(x)).copy()


def dequantize(x: Any, zp: Any, scale: Any) -> Array:
    return Tensor(x, Quantization(scale, zp)).dequantize().data.copy()


def _width(bits: int) -> int:
    """uTensor's scripts get 32 bits for any width but 8."""
    return 8 if bits == 8 else 32
