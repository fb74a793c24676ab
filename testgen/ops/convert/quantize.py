"""From float32 to codes, as a convention rounds."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from testgen.errors import InputError, UnsupportedError
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.frameworks import like_micro
from testgen.model.model_layer import ModelLayer
from testgen.model.ports import ANY_AXIS, Port, PortKind, Shape
from testgen.model.tensor import Tensor
from testgen.ops.convert import _conversion as conversion
from testgen.ops.convert._cases import FromFloats, conversion_spec
from testgen.ops.convert._faults import ENCODING_FAULTS, swapped_nibbles
from testgen.quant.arrays import Array, storage_type
from testgen.quant.scheme import Quantization
from testgen.quant.small_floats import pack_nibbles


def _check(case: Case) -> None:
    conversion.check_plain(case, case.output)
    if np.abs(case.input.data).max() >= 2.0**30 * float(case.output.scale[0]):
        raise UnsupportedError("no value of 2^30 steps, which may wrap; use a larger scale")


def _imported(layer: ModelLayer) -> Case:
    y, quantization = layer.outputs["output"], layer.quantization("output")
    quantization = quantization and replace(quantization, bits=y.bits)
    return Quantize().case(layer.name, layer.inputs["input"], quantization, y.dtype != "uint8")


@dataclass(frozen=True)
class Quantize(conversion.Conversion):
    name = "quantize"
    ports = (
        Port("input", dtypes=("float32",)),
        Port("output", PortKind.OUTPUT, dtypes=conversion.CODED, channel_axis=ANY_AXIS),
    )
    builtins = (
        Builtin(
            "QUANTIZE",
            check=_check,
            imported=_imported,
            micro_dtypes=("int8", "int16"),
            micro_check=lambda case: None,
            in_tensorflow=like_micro,
        ),
    )

    packed: bool = conversion.packed_setting()

    class Params(NamedTuple):
        encoder: conversion.Encoder
        layout: conversion.Layout
        packed: conversion.Packed

    def case(
        self,
        name: str,
        input: Tensor,
        quantization: Quantization | None = None,
        signed: bool = True,
        aims: Iterable[str] = (),
    ) -> Case:
        """A case with its expected codes. A small float takes no quantization."""
        conversion.check_floats(input)
        encoder, _, layout = self.formulas(quantization, signed)
        dtype = np.uint8 if quantization is None else storage_type(quantization.bits or 8, signed)
        y = Tensor(np.zeros(input.shape, dtype), conversion.in_whole_bytes(quantization))
        return self.made(name, self.Params(encoder, layout, self.packed), input, y, aims)

    def output_shape(self, shape: Shape) -> Shape:
        if self.packed and shape[-1] % 2:
            raise InputError("Packing needs an even number of codes along the last axis.")
        return (*shape[:-1], shape[-1] // (1 + self.packed))

    def evaluate(self, params: Params, x: Tensor, y: Tensor, rule: None) -> Array:
        codes = self.encoded(params, x.data, y.quantization).astype(y.data.dtype)
        return pack_nibbles(codes) if self.packed else codes

    def quantization_of(self, case: Case) -> Quantization | None:
        return case.output.quantization

    def dtype_of(self, case: Case) -> str:
        return case.output.dtype


_SWAPPED = swapped_nibbles(lambda k, swap: swap(k.right))
SPEC = conversion_spec(
    Quantize, "--convention pytorch --run", FromFloats, *ENCODING_FAULTS, _SWAPPED
)
