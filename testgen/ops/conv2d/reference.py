"""The arithmetic of Conv2D."""

import math
from collections.abc import Mapping
from functools import partial

import numpy as np

from testgen.errors import InputError
from testgen.ops import exact
from testgen.ops.window import Window
from testgen.quant.arrays import FLOAT32_MAX, Array, Int64Array, largest_magnitude
from testgen.quant.rounding import check_accumulator
from testgen.tensor import Tensor

_PATCH_ELEMENTS_AT_ONCE = 1 << 22


def correlate(window: Window, image: Array, weights: Array) -> Array:
    return multiply_patches(window.patches(window.pad(image)), weights)


def multiply_patches(patches: Array, weights: Array) -> Array:
    """One matrix product for each group, in pieces where the copied patches would be large."""
    pixels = patches.shape[:3]
    if patches.size > _PATCH_ELEMENTS_AT_ONCE and max(pixels) > 1:
        axis = pixels.index(max(pixels))
        halves = np.array_split(patches, 2, axis)
        return np.concatenate([multiply_patches(half, weights) for half in halves], axis)
    count, group_channels = math.prod(pixels), weights.shape[3]
    groups = patches.shape[5] // group_channels
    rows = patches.reshape(count, -1, groups, group_channels).transpose(2, 0, 1, 3)
    columns = weights.reshape(groups, len(weights) // groups, -1).transpose(0, 2, 1)
    sums: Array = np.ascontiguousarray(rows).reshape(groups, count, -1) @ columns
    return sums.transpose(1, 0, 2).reshape(*pixels, len(weights))


def centred(tensor: Tensor) -> Int64Array:
    """The codes less their zero point."""
    assert tensor.quantization is not None
    codes: Int64Array = tensor.data.astype(np.int64)
    codes -= tensor.quantization.broadcast(codes.ndim)[1]
    return codes


def product_sums(window: Window, image: Int64Array, weights: Int64Array) -> Int64Array:
    return exact.integer_sums(partial(correlate, window), image, weights, weights[0].size)


def accumulators(window: Window, tensors: Mapping[str, Tensor], bits: int = 48) -> Int64Array:
    """sum((input - zero point) * (weight - zero point)) + bias. Padding adds nothing."""
    sums = product_sums(window, centred(tensors["input"]), centred(tensors["filter"]))
    # Kernels add the bias first or last, so the sum must fit with and without it.
    check_accumulator(sums, bits)
    if "bias" in tensors:
        bias = tensors["bias"].data.astype(np.int64)
        if largest_magnitude(bias) >= 1 << 47:
            raise InputError("A bias does not fit the accumulator's 48 bits. Use a smaller bias.")
        sums += bias
    return sums


def float_output(window: Window, tensors: Mapping[str, Tensor]) -> tuple[Array, float]:
    """The float32 result before its clamp, and the tolerance that covers any order of summation."""
    image, weights = tensors["input"].data, tensors["filter"].data
    bias = tensors["bias"].data if "bias" in tensors else np.zeros(1, np.float32)
    apply, depth = partial(correlate, window), weights[0].size
    sums = exact.float_sums(apply, image, weights, depth)
    partial_sum = exact.one_sided_sums(apply, image, weights, depth, sums) + np.abs(bias)
    if partial_sum.max() >= FLOAT32_MAX / 2:
        raise InputError("The sums could overflow float32. Use smaller values.")
    tolerance = exact.float32_tolerance(partial_sum, depth, image, weights, bias)
    return (sums + bias).astype(np.float32), tolerance


def float_kernel_error(window: Window, tensors: Mapping[str, Tensor]) -> float:
    """In output codes, how far a kernel that dequantizes and sums in float32 can stray."""
    image, weights = centred(tensors["input"]), centred(tensors["filter"])
    signed = product_sums(window, image, weights)
    partial_sum = (product_sums(window, np.abs(image), np.abs(weights)) + np.abs(signed)) / 2
    if "bias" in tensors:
        partial_sum += np.abs(tensors["bias"].data.astype(np.float64))
    unit = tensors["input"].scale.astype(np.float64) * tensors["filter"].scale
    # Dequantizing both factors and multiplying them rounds three times; one more for the division.
    error = exact.rounding_error_bound(partial_sum * unit, weights[0].size, roundings_a_product=4)
    return float(error.max()) / float(tensors["output"].scale[0])
