"""From float32 to codes and back, as in training."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from testgen.case import Case
from testgen.errors import InputError
from testgen.ops.shared import conversion_cases as cases
from testgen.ops.shared.conversion import (
    DECODING_PARAMS,
    ENCODING_PARAMS,
    LAYOUT_PARAMS,
    SMALL_FLOAT,
    Conversion,
    as_tuple,
    check_floats,
    in_whole_bytes,
)
from testgen.ops.shared.families import Order
from testgen.parameters import INTEGERS, NUMBERS, Parameter
from testgen.quant.arrays import Array
from testgen.quant.scheme import Quantization
from testgen.tensor import Tensor


@dataclass(frozen=True)
class FakeQuant(Conversion):
    name = "fake-quant"
    settings = (SMALL_FLOAT,)
    params = (
        *ENCODING_PARAMS,
        *DECODING_PARAMS,
        *LAYOUT_PARAMS,
        Parameter("scale", NUMBERS, "One, or one for each channel or group."),
        Parameter("zero_point", INTEGERS, "For each scale."),
    )
    coded_role = None

    def case(
        self,
        name: str,
        input: Tensor,
        quantization: Quantization | None = None,
        signed: bool = True,
        aims: Iterable[str] = (),
    ) -> Case:
        """A case with its expected values. A small float takes no quantization."""
        check_floats(input)
        params, plain = (
            self.params_for(quantization, signed, fake=True),
            in_whole_bytes(quantization),
        )
        params |= {"scale": as_tuple(plain.scale), "zero_point": as_tuple(plain.zero_point)}
        return self.made(name, params, {"input": input, "output": input}, aims)

    def quantization_of(self, case: Case) -> Quantization:
        params = case.params
        axis = None if params["axis"] < 0 else params["axis"]
        scale, group_size = np.array(params["scale"]), params["group_size"] or None
        scale = scale.reshape(case.input.shape[params["axis"]], -1) if group_size else scale
        quantization = Quantization(
            scale, np.array(params["zero_point"]), axis, group_size=group_size
        )
        if not quantization.fits(case.input.shape):
            raise InputError(f"{scale.size} scales do not fit axis {axis} of the input.")
        return quantization

    def compute(self, case: Case) -> Array:
        return self.decoded(case, self.encoded(case, case.input.data))


def _make(order: Order) -> Case:
    operator, quantization = FakeQuant.configured(order.options), cases.quantization_for(order)
    values = cases.telling_values(order, quantization)
    return operator.case(order.name, values, quantization, order.format.signed, order.aims)


KIT = cases.conversion_kit(
    FakeQuant,
    "--convention tf-fake-quant --bits 4 --range -1,2 --run",
    _make,
    cases.ENCODING_FAULTS,
)
