"""From codes to float32, as a convention multiplies."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from testgen.case import Case, Fault, TfliteOperator
from testgen.errors import InputError
from testgen.ops.shared import conversion_cases as cases
from testgen.ops.shared.conversion import (
    DECODING_PARAMS,
    LAYOUT_PARAMS,
    PACKED,
    SMALL,
    Conversion,
    in_whole_bytes,
)
from testgen.ops.shared.families import Order
from testgen.ops.shared.mutants import Mutant, both, dtypes
from testgen.ops.shared.probe import Probe
from testgen.quant.arrays import Array, storage_type
from testgen.quant.small_floats import pack_nibbles, unpack_nibbles
from testgen.tensor import Tensor


@dataclass(frozen=True)
class Dequantize(Conversion):
    name = "dequantize"
    params = (*DECODING_PARAMS, *LAYOUT_PARAMS, PACKED)
    coded_role = "input"

    def case(self, name: str, input: Tensor, aims: Iterable[str] = ()) -> Case:
        """A case with its expected values. A small float's codes are uint8, with no scale."""
        if not isinstance(input, Tensor) or input.data.dtype.name not in self.dtypes:
            raise InputError(f"The input must be a Tensor of {', '.join(self.dtypes)}.")
        quantization = input.quantization and replace(input.quantization, bits=input.bits)
        params = self.params_for(quantization, input.data.dtype.kind == "i")
        codes = Tensor(np.atleast_1d(input.data), in_whole_bytes(quantization))
        return self.made(name, params, {"input": codes, "output": Tensor(np.zeros(1))}, aims)

    def compute(self, case: Case) -> Array:
        return self.decoded(
            case, unpack_nibbles(case.input.data) if self.packed else case.input.data
        )

    def tflite(self, case: Case) -> TfliteOperator:
        self.check_plain(case)
        return TfliteOperator("Dequantize", 6, 0, (), ("input",))


def _make(order: Order) -> Case:
    operator, quantization = Dequantize.configured(order.options), cases.quantization_for(order)
    dtype = storage_type(order.format.activation_bits, order.format.signed)
    given = order.options.get("input_data")
    if given is None:
        codes = cases.telling_codes(order, quantization).astype(dtype)
    elif quantization is not None:
        codes = Tensor(given).quantize_with(quantization, order.format.signed).data
    else:
        assert operator.small is not None
        codes = operator.small.encode(given)
    source = Tensor(pack_nibbles(codes) if operator.packed else codes, quantization)
    return operator.case(order.name, source, order.aims)


def _affine(case: Case) -> bool:
    return bool(case.params["decoding"] == "affine")


def _scale(k: Probe) -> Array:
    assert k.case.input.quantization is not None
    return k.case.input.quantization.spread(k.case.input.scale, k.input.shape)


def _zero_point(k: Probe) -> Array:
    assert k.case.input.quantization is not None
    return k.case.input.quantization.spread(k.case.input.zero_point, k.input.shape)


_FAULTS = [
    Mutant(
        Fault.NARROW_INTEGERS,
        "the zero point is subtracted in the codes' own type",
        lambda k: (k.input - _zero_point(k).astype(k.input.dtype)) * _scale(k),
        both(_affine, dtypes("int8", "uint8")),
    ),
    Mutant(
        Fault.ROUNDING,
        "the code and the zero point are scaled apart",
        lambda k: k.input * _scale(k) - _zero_point(k).astype(np.float32) * _scale(k),
        _affine,
    ),
    Mutant(
        Fault.ROUNDING,
        "the affine formula",
        lambda k: k.but(decoding="affine"),
        lambda case: case.params["decoding"] == "by_maximum",
    ),
    Mutant(
        Fault.NARROW_INTEGERS,
        "a small float's subnormals are flushed",
        lambda k: (
            k.right * (np.abs(k.right) >= 2.0 ** (2 - 2 ** (k.case.params["exponent_bits"] - 1)))
        ),
        lambda case: case.params["decoding"] == SMALL,
    ),
    Mutant(
        Fault.TAILS,
        "the two codes of a byte are swapped",
        lambda k: k.with_data(input=k.input >> 4 | k.input << 4),
        lambda case: case.params["packed"],
    ),
]
KIT = cases.conversion_kit(Dequantize, "--small-float e2m1 --packed --run", _make, _FAULTS)
