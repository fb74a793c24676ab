"""Quantizes an operator's tensors in the way that is usual under a convention."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from testgen.errors import InputError, UnsupportedError
from testgen.model.parameters import choice
from testgen.model.tensor import QuantizationType, Tensor, range_ends
from testgen.quant.arrays import Array, all_within, code_range, storage_type
from testgen.quant.conventions import CONVENTIONS, convention_named
from testgen.quant.conventions.tflite import quantize_bias
from testgen.quant.scheme import Quantization, Scheme

_Result = TypeVar("_Result")

_ASYMMETRIC = QuantizationType.PER_TENSOR_ASYMMETRIC
_SYMMETRIC = QuantizationType.PER_TENSOR_SYMMETRIC
_PER_CHANNEL = QuantizationType.PER_CHANNEL_SYMMETRIC

QUANT = choice(*(member.value for member in QuantizationType))._replace(metavar="TYPE")
CONVENTION = choice(*CONVENTIONS)._replace(metavar="NAME")
CONVENTION_HELP = f"The framework whose quantization is followed: {', '.join(CONVENTIONS)}."


def codes_as_given(
    values: Array, bits: int, signed: bool, per_channel: bool = False
) -> Tensor | None:
    """Data that already has the format's integer type holds codes, at a nominal scale."""
    if values.dtype != storage_type(bits, signed):
        return None
    scale = np.full(len(values) if per_channel and signed else 1, 2.0 ** (1 - bits))
    axis = 0 if scale.size > 1 else None
    return Tensor(values, Quantization(scale, np.array([0 if signed else 128]), axis, bits))


def plain_as_given(name: str, values: Array, dtype: str) -> Tensor:
    """For a format that has no scales."""
    with np.errstate(invalid="ignore"):
        converted = values.astype(dtype)
    if dtype != "float32" and not np.array_equal(converted, values):
        raise InputError(f"The {name} holds values that are not {dtype}. Choose another --dtype.")
    return Tensor(converted)


def quantize_as_usual(
    values: Array,
    bits: int,
    signed: bool,
    convention: str = "tflite",
    asked: QuantizationType | None = None,
    weights: bool = False,
    **more: Any,
) -> Tensor:
    """With the type asked for, or else the first of the usual ones that the convention has."""

    def attempt(kind: QuantizationType, sign: bool, narrow: bool) -> Tensor:
        settings = {"convention": convention, "bits": bits, "signed": sign, **more}
        return Tensor(values).quantize(kind, narrow_range=narrow, **settings)

    return _first_accepted(attempt, bits, signed, asked, weights)


def _first_accepted(
    attempt: Callable[[QuantizationType, bool, bool], _Result],
    bits: int,
    signed: bool,
    asked: QuantizationType | None,
    weights: bool = False,
) -> _Result:
    if weights and signed:
        usual = [_PER_CHANNEL, _SYMMETRIC, _ASYMMETRIC]
    else:
        usual = [_SYMMETRIC, _ASYMMETRIC] if bits == 16 else [_ASYMMETRIC, _SYMMETRIC]
    # PyTorch pairs uint8 activations with int8 weights.
    signs = (False, True) if weights and asked and not signed else (signed,)
    refusals = []
    for kind in [asked] if asked else usual:
        narrow_first = weights and kind.symmetric
        for sign in signs:
            for narrow in (narrow_first, not narrow_first)[: 1 + kind.symmetric]:
                try:
                    return attempt(kind, sign, narrow)
                except UnsupportedError as refusal:
                    refusals.append(refusal)
    remedy = "Choose another dtype or type of quantization."
    raise UnsupportedError(f"{refusals[-1 if asked else 0]} {remedy}")


def quantization_for_range(
    like: Tensor, value_range: tuple[float, float], asked: QuantizationType | None
) -> Quantization:
    """For an output of the same type and convention as `like`."""
    assert like.quantization is not None
    if asked is not None and (asked.per_channel or asked is QuantizationType.NONE):
        raise InputError("Integer kernels take one scale for the output. Use per-tensor.")
    convention, ends = convention_named(like.quantization.convention), range_ends(value_range, 1)

    def attempt(kind: QuantizationType, sign: bool, narrow: bool) -> Quantization:
        scheme = Scheme(kind.symmetric, None, like.bits, sign, narrow, value_range=ends)
        return convention.quantization(np.zeros(1, np.float32), convention.checked(scheme))

    return _first_accepted(attempt, like.bits, like.data.dtype.kind == "i", asked)


def bias_quantization(first: Tensor, weights: Tensor) -> Quantization:
    """At the product of the two scales, which is that of the sums that the bias joins."""
    assert weights.quantization is not None
    axis = None if weights.quantization.axis is None else 0
    with np.errstate(over="ignore"):
        return Quantization(first.scale * weights.scale, axis=axis)


def effective_scale(image: Tensor, weights: Tensor, output: Tensor, channels: int) -> Array:
    """input scale x weight scale / output scale, for each output channel."""
    # TensorFlow Lite's uint8 kernels multiply the first two in float32.
    product = image.scale.astype("f4" if image.dtype == "uint8" else "f8") * weights.scale
    return np.full(channels, product.astype(np.float64) / output.scale)


def quantized_bias(
    bias: Tensor, image: Tensor, quantization: Quantization, bits: int | None
) -> Tensor:
    """The bias at input scale x weight scale. Integers are taken as codes at that scale."""
    if bias.quantization is not None:
        if np.abs(bias.scale / quantization.scale - 1).max() > 1e-5:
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
