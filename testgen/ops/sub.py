"""Subtraction, with broadcasting."""

from dataclasses import dataclass, replace

import numpy as np

from testgen.case import Case, Fault
from testgen.ops.add import FIELDS
from testgen.ops.shared.binary import SUMMING_FAULTS, Summing, binary_kit, operands
from testgen.ops.shared.builtin import Builtin
from testgen.ops.shared.families import Order
from testgen.ops.shared.mutants import Mutant, always
from testgen.ops.shared.orders import finished
from testgen.ops.shared.probe import Probe
from testgen.quant.arrays import Array, keep_bits
from testgen.tensor import Tensor


@dataclass(frozen=True)
class Sub(Summing):
    name = "sub"
    builtins = (Builtin("Sub", 41, 28, FIELDS, Summing.roles),)

    def combine(self, first: Array, second: Array) -> Array:
        differences: Array = first - second
        return differences


def _make(order: Order) -> Case:
    """TFLite Micro's versions divide scales in float32 or in float64, so each ratio is exact.

    The larger input scale keeps 12 bits, the smaller is a multiple of it, and the output's is that
    scale times a power of two.
    """
    operator, tensors = Sub.configured(order.options), operands(order)
    if order.format.is_float or any(f"{role}_data" in order.options for role in tensors):
        return finished(order, operator, tensors)
    largest = max(float(tensor.scale[0]) for tensor in tensors.values())
    unit = float(keep_bits(largest, 12))
    for role, tensor in tensors.items():
        assert tensor.quantization is not None
        scale = unit * keep_bits(float(tensor.scale[0]) / largest, 12)
        tensors[role] = Tensor(tensor.data, replace(tensor.quantization, scale=scale))
    upward = 1 if order.options.get("saturate") else 1.999
    return finished(
        order, operator, tensors, lambda scale: unit * keep_bits(upward * scale / unit, 1)
    )


def _reversed_where_first_is_smaller(k: Probe) -> Array:
    smaller = k.input.size < k.case.tensors["input2"].data.size
    return k.where(np.array(smaller), k.stage.but(sums=-k.stage.sums))


KIT = binary_kit(
    Sub,
    _make,
    SUMMING_FAULTS,
    [
        Mutant(
            Fault.BROADCASTING,
            "the sign is reversed where the first input is the smaller",
            _reversed_where_first_is_smaller,
            always,
        )
    ],
)
