"""ReLU, which may change the scale, and ReLU6, which keeps it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from testgen.case import Case, Fault
from testgen.ops.shared import probe
from testgen.ops.shared.builtin import Builtin
from testgen.ops.shared.families import Families, Line, Order, line
from testgen.ops.shared.layer import CLAMP_PARAMS, SCALING_PARAMS, Tensors, Unary
from testgen.ops.shared.mutants import Mutant, chosen, mutants_of, quantized
from testgen.ops.shared.orders import (
    LENGTHS,
    add_length_families,
    kit_for,
    operand,
    shape_option,
)
from testgen.ops.shared.output_mutants import ZERO_POINTS
from testgen.parameters import Parameter, choice
from testgen.quant.arrays import Array, keep_bits
from testgen.tensor import Tensor


@dataclass(frozen=True)
class Relu(Unary):
    name = "relu"
    settings = (Parameter("activation", choice("relu", "relu6"), "Which of the two.", "relu"),)
    params = (*CLAMP_PARAMS, *SCALING_PARAMS)
    builtins = (
        Builtin("Relu", 19, implies={"activation": "relu"}),
        Builtin("Relu6", 21, implies={"activation": "relu6"}),
    )

    activation: str = "relu"

    @property
    def keeps_quantization(self) -> bool:
        return self.activation == "relu6"

    def float_output(self, tensors: Tensors) -> tuple[Array, float]:
        return tensors["input"].data, 0.0


def _make(order: Order) -> Case:
    """TFLite Micro's versions divide scales in float32 or in float64, so the ratio is exact."""
    operator, source = Relu.configured(order.options), operand(order, scale_bits=12)
    own_data = "input_data" in order.options
    if source.quantization is None or operator.keeps_quantization or own_data:
        return operator.case(order.name, source, aims=order.aims)
    factor = keep_bits(order.options.get("factor") or order.draw.number(0.6, 1.7), 12)
    # A bound at the lowest code would be mere saturation.
    zero_point = (
        source.zero_point if factor == 1 else source.zero_point // 4 - 70 * (source.bits == 8)
    )
    output = replace(source.quantization, zero_point=zero_point)
    scaled = Tensor(source.data, replace(source.quantization, scale=source.scale * factor))
    return operator.case(order.name, scaled, output=output, aims=order.aims)


family = Families(_make)
add_length_families(family, factor=1, zero_point="zero", data="every")


@family(Fault.CLAMP, Fault.ZERO_POINT)
def every_code() -> Iterator[Line]:
    """Each bound has values on both sides. At scale 1, codes are their own values."""
    for activation in ("relu", "relu6"):
        every = {"input": "1x256", "data": "every", "activation": activation, "factor": 1}
        yield line(f"every_code_{activation}", "smoke", **every)
        yield line(f"lowest_zero_point_{activation}", zero_point="lowest", **every)
        yield line(f"unit_scale_{activation}", zero_point="zero", span=256, **every)


@family(Fault.ROUNDING, Fault.REQUANTIZATION_RANGE, integers_only=True)
def factors() -> Iterator[Line]:
    """Exact ties, and factors below and above one."""
    for factor in (1 / 8, 1 / 4, 3 / 8, 1 / 2, 0.37, 0.83, 1.5, 2.7):
        yield line(f"factor_{round(factor * 1000)}", input="1x255", factor=factor)


family.cross(
    {
        "length": LENGTHS,
        "activation": ("relu", "relu6"),
        "zero_point": ("inside", "lowest", "zero"),
    },
    lambda length, **row: {**row, "input": (2, length), "data": "every"},
)

# Results below zero are clamped, so a fault that touches only those cannot show.
_SCALING = chosen(
    probe.SCALING + probe.FINE_SCALING,
    "the shift rounds ties to even",
    "the shift rounds down",
    "single rounding",
    "double rounding",
    "the high multiply rounds down",
    "a left shift is dropped",
    "a left shift is applied twice",
    "a left shift comes after the multiply",
    "the output zero point is ignored",
    "the result saturates before the zero point is added",
    "results wrap instead of saturating",
)
KIT = kit_for(
    Relu,
    "--input 1x8x8x16 --activation relu6 --run",
    (shape_option("1x14x14x8"),),
    family,
    probe.catalogue(
        _SCALING,
        probe.ELEMENT_LOOP,
        mutants_of(
            Fault.CLAMP,
            lambda case: True,
            {
                "the lower bound is lost": lambda k: k.but(
                    clamp=(-32768, k.case.params["clamp"][1])
                ),
                "the upper bound is lost": lambda k: k.but(
                    clamp=(k.case.params["clamp"][0], 32767)
                ),
            },
        ),
        mutants_of(
            Fault.CLAMP,
            quantized,
            {
                "ReLU6 stops at code 6": lambda k: (
                    np.minimum(k.right, 6) if k.case.params["activation"] == "relu6" else k.right
                ),
                "the upper bound is one too low": lambda k: np.minimum(
                    k.right, k.case.params["clamp"][1] - 1
                ),
            },
        ),
        [
            Mutant(
                Fault.ZERO_POINT,
                "the lower bound is code 0, not the zero point",
                lambda k: k.but(clamp=(0, k.case.params["clamp"][1])),
                ZERO_POINTS,
            ),
            Mutant(
                Fault.ZERO_POINT,
                "the input zero point is ignored",
                lambda k: k.with_quantization("input", zero_point=np.zeros(1, int)),
                ZERO_POINTS,
            ),
        ],
    ),
)
