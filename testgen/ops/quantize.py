"""From float32 to codes, as a convention rounds."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from testgen.case import Case, Fault, TfliteOperator
from testgen.errors import UnsupportedError
from testgen.ops.shared import conversion_cases as cases
from testgen.ops.shared.conversion import (
    ENCODING_PARAMS,
    LAYOUT_PARAMS,
    PACKED,
    Conversion,
    check_floats,
    in_whole_bytes,
)
from testgen.ops.shared.families import Order
from testgen.ops.shared.mutants import Mutant
from testgen.quant.arrays import Array, storage_type
from testgen.quant.scheme import Quantization
from testgen.quant.small_floats import pack_nibbles
from testgen.tensor import Tensor


@dataclass(frozen=True)
class Quantize(Conversion):
    name = "quantize"
    params = (*ENCODING_PARAMS, *LAYOUT_PARAMS, PACKED)
    coded_role = "output"

    def case(
        self,
        name: str,
        input: Tensor,
        quantization: Quantization | None = None,
        signed: bool = True,
        aims: Iterable[str] = (),
    ) -> Case:
        """A case with its expected codes. A small float takes no quantization."""
        check_floats(input)
        params = self.params_for(quantization, signed)
        dtype = np.uint8 if quantization is None else storage_type(quantization.bits or 8, signed)
        output = Tensor(np.zeros(input.shape, dtype), in_whole_bytes(quantization))
        return self.made(name, params, {"input": input, "output": output}, aims)

    def compute(self, case: Case) -> Array:
        codes = self.encoded(case, case.input.data).astype(case.output.data.dtype)
        return pack_nibbles(codes) if self.packed else codes

    def tflite(self, case: Case) -> TfliteOperator:
        self.check_plain(case)
        if np.abs(case.input.data).max() >= 2.0**30 * float(case.output.scale[0]):
            raise UnsupportedError("no value of 2^30 steps, which may wrap; use a larger scale")
        return TfliteOperator("Quantize", 114, 0, (), ("input",))


def _make(order: Order) -> Case:
    operator, quantization = Quantize.configured(order.options), cases.quantization_for(order)
    values = cases.telling_values(order, quantization)
    return operator.case(order.name, values, quantization, order.format.signed, order.aims)


_SWAPPED = Mutant(
    Fault.TAILS,
    "the two codes of a byte are swapped",
    lambda k: k.right >> 4 | k.right << 4,
    lambda case: case.params["packed"],
)
KIT = cases.conversion_kit(
    Quantize, "--convention pytorch --run", _make, [*cases.ENCODING_FAULTS, _SWAPPED]
)
