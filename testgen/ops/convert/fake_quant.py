"""From float32 to codes and back, as in training."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from testgen.errors import InputError
from testgen.model.case import Case
from testgen.model.ports import OUTPUT, Port
from testgen.model.tensor import Tensor
from testgen.ops.convert import _conversion as conversion
from testgen.ops.convert._cases import FromFloats, conversion_spec
from testgen.ops.convert._faults import ENCODING_FAULTS
from testgen.quant.arrays import Array
from testgen.quant.scheme import Quantization


@dataclass(frozen=True)
class FakeQuant(conversion.Conversion):
    name = "fake-quant"
    ports = (Port("input", dtypes=("float32",)), OUTPUT)

    class Params(NamedTuple):
        encoder: conversion.Encoder
        decoder: conversion.Decoder
        layout: conversion.Layout
        scale: Annotated[tuple[float, ...], "One, or one for each channel or group."]
        zero_point: Annotated[tuple[int, ...], "For each scale."]

    def case(
        self,
        name: str,
        input: Tensor,
        quantization: Quantization | None = None,
        signed: bool = True,
        aims: Iterable[str] = (),
    ) -> Case:
        """A case with its expected values. A small float takes no quantization."""
        conversion.check_floats(input)
        formulas = self.formulas(quantization, signed, fake=True)
        plain = conversion.in_whole_bytes(quantization)
        params = self.Params(*formulas, *map(conversion.as_tuple, (plain.scale, plain.zero_point)))
        return self.made(name, params, input, input, aims)

    def evaluate(self, params: Params, x: Tensor, y: Tensor, rule: None) -> Array:
        quantization = _quantization(params, x)
        return self.decoded(params, self.encoded(params, x.data, quantization), quantization)

    def quantization_of(self, case: Case) -> Quantization:
        return _quantization(case.prepared, case.input)

    def dtype_of(self, case: Case) -> str:
        lowest, highest = case.params["codes"]
        return "uint8" if lowest >= 0 else "int8" if highest < 128 else "int16"


def _quantization(params: FakeQuant.Params, x: Tensor) -> Quantization:
    axis = None if params.layout.axis < 0 else params.layout.axis
    scale, group_size = np.array(params.scale), params.layout.group_size or None
    scale = scale.reshape(x.shape[params.layout.axis], -1) if group_size else scale
    quantization = Quantization(scale, np.array(params.zero_point), axis, group_size=group_size)
    if not quantization.fits(x.shape):
        raise InputError(f"{scale.size} scales do not fit axis {axis} of the input.")
    return quantization


_EXAMPLE = "--convention tf-fake-quant --bits 4 --range -1,2 --run"
SPEC = conversion_spec(FakeQuant, _EXAMPLE, FromFloats, *ENCODING_FAULTS)
