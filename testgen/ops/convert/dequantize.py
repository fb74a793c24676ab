"""From codes to float32, as a convention multiplies."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from testgen.cases.base_recipe import CaseRequest
from testgen.errors import InputError
from testgen.faults.fault import Faults, both, dtypes
from testgen.faults.kernel import FaultyKernel
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import like_micro
from testgen.model.ports import ANY_AXIS, Port, PortKind, Shape
from testgen.model.tensor import Tensor
from testgen.ops.convert import _conversion as conversion
from testgen.ops.convert._cases import ConversionRecipe, conversion_spec
from testgen.ops.convert._faults import has, swapped_nibbles
from testgen.quant.arrays import Array, storage_type
from testgen.quant.scheme import Quantization
from testgen.quant.small_floats import pack_nibbles, unpack_nibbles


@dataclass(frozen=True)
class Dequantize(conversion.Conversion):
    name = "dequantize"
    ports = (
        Port("input", channel_axis=ANY_AXIS),
        Port("output", PortKind.OUTPUT, dtypes=("float32",)),
    )
    builtins = (
        Builtin(
            "DEQUANTIZE",
            check=lambda case: conversion.check_plain(case, case.input),
            imported=lambda layer: layer.operator.case(layer.name, layer.inputs["input"]),
            micro_check=lambda case: None,
            in_tensorflow=like_micro,
        ),
    )

    packed: bool = conversion.packed_setting()

    class Params(NamedTuple):
        decoder: conversion.Decoder
        layout: conversion.Layout
        packed: conversion.Packed

    def case(self, name: str, input: Tensor, aims: Iterable[str] = ()) -> Case:
        """A case with its expected values. A small float's codes are uint8, with no scale."""
        if not isinstance(input, Tensor) or input.data.dtype.name not in self.dtypes:
            raise InputError(f"The input must be a Tensor of {', '.join(self.dtypes)}.")
        quantization = input.quantization and replace(input.quantization, bits=input.bits)
        _, decoder, layout = self.formulas(quantization, input.data.dtype.kind == "i")
        codes = Tensor(np.atleast_1d(input.data), conversion.in_whole_bytes(quantization))
        params = self.Params(decoder, layout, self.packed)
        return self.made(name, params, codes, Tensor(np.zeros(1)), aims)

    def output_shape(self, shape: Shape) -> Shape:
        return (*shape[:-1], shape[-1] * (1 + self.packed))

    def evaluate(self, params: Params, x: Tensor, y: Tensor, rule: None) -> Array:
        return self.decoded(
            params, unpack_nibbles(x.data) if self.packed else x.data, x.quantization
        )

    def quantization_of(self, case: Case) -> Quantization | None:
        return case.input.quantization


class FromCodes(ConversionRecipe):
    def converted(self, request: CaseRequest, quantization: Quantization | None) -> Case:
        operator, signed = self.operator, request.format.signed
        if "input" not in self.given:
            dtype = storage_type(request.format.activation_bits, signed)
            codes = self.telling_codes(request, quantization).astype(dtype)
        elif quantization is not None:
            codes = Tensor(self.given["input"]).quantize_with(quantization, signed).data
        else:
            codes = operator.small.encode(self.given["input"])
        source = Tensor(pack_nibbles(codes) if operator.packed else codes, quantization)
        case: Case = operator.case(request.name, source, request.aims)
        return case


def _spread(k: FaultyKernel, field: str) -> Array:
    quantization = k.case.input.quantization
    assert quantization is not None
    return quantization.spread(getattr(quantization, field), k.input.shape)


def _scaled_apart(k: FaultyKernel) -> Array:
    offset = _spread(k, "zero_point").astype(np.float32) * _spread(k, "scale")
    values: Array = k.input * _spread(k, "scale") - offset
    return values


_AFFINE, _FAULTS = has("decoding", "affine"), Faults()
_FAULTS.adder(FaultClass.NARROW_INTEGERS, both(_AFFINE, dtypes("int8", "uint8")))(
    "the zero point is subtracted in the codes' own type",
    lambda k: (k.input - _spread(k, "zero_point").astype(k.input.dtype)) * _spread(k, "scale"),
)
_FAULTS.adder(FaultClass.ROUNDING, _AFFINE)(
    "the code and the zero point are scaled apart", _scaled_apart
)
_FAULTS.adder(FaultClass.ROUNDING, has("decoding", "by_maximum"))(
    "the affine formula", lambda k: k.but(decoding="affine")
)
_FAULTS.adder(FaultClass.NARROW_INTEGERS, has("decoding", conversion.SMALL))(
    "a small float's subnormals are flushed",
    lambda k: k.right * (np.abs(k.right) >= 2.0 ** (2 - 2 ** (k.operator.small.exponent_bits - 1))),
)
_FAULTS.append(swapped_nibbles(lambda k, swap: k.with_data(input=swap(k.input))))
SPEC = conversion_spec(Dequantize, "--small-float e2m1 --packed --run", FromCodes, *_FAULTS)
