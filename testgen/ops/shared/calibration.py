"""Quantizes an operator's tensors in the way that is usual under a convention."""

from typing import Any

import numpy as np

from testgen.errors import InputError, UnsupportedError
from testgen.quant.arrays import Array
from testgen.quant.conventions import convention_named
from testgen.quant.scheme import Quantization
from testgen.tensor import QuantizationType, Tensor

_ASYMMETRIC = QuantizationType.PER_TENSOR_ASYMMETRIC
_SYMMETRIC = QuantizationType.PER_TENSOR_SYMMETRIC
_PER_CHANNEL = QuantizationType.PER_CHANNEL_SYMMETRIC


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
                settings = {"convention": convention, "bits": bits, "signed": sign, **more}
                try:
                    return Tensor(values).quantize(kind, narrow_range=narrow, **settings)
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
    convention = convention_named(like.quantization.convention).name
    signed = like.data.dtype.kind == "i"
    ends = quantize_as_usual(
        np.zeros(1), like.bits, signed, convention, asked, value_range=value_range
    )
    assert ends.quantization is not None
    return ends.quantization
