"""Multiplication, with broadcasting."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from testgen.case import Case, Fault
from testgen.ops.shared import output_mutants, probe
from testgen.ops.shared.binary import Binary, binary_kit, operands
from testgen.ops.shared.builtin import Builtin, activation_field
from testgen.ops.shared.families import Line, Order, line
from testgen.ops.shared.layer import Tensors, centred
from testgen.ops.shared.mutants import chosen
from testgen.ops.shared.orders import finished
from testgen.quant.arrays import Array, Int64Array
from testgen.quant.rounding import Rounding


@dataclass(frozen=True)
class Mul(Binary):
    name = "mul"
    builtins = (Builtin("Mul", 18, 21, (activation_field(0),), Binary.roles),)

    def combine(self, first: Array, second: Array) -> Array:
        products: Array = first * second
        return products

    def accumulate(self, tensors: Tensors, rounding: Rounding | None) -> Int64Array:
        return self.combine(centred(tensors["input"]), centred(tensors["input2"]))

    def reals(self, sums: Int64Array, tensors: Tensors) -> tuple[Array, float]:
        return sums * _unit(tensors), _unit(tensors)

    def factor(self, tensors: Tensors) -> Array:
        return _unit(tensors) / tensors["output"].scale.astype(np.float64)


def _unit(tensors: Tensors) -> float:
    return float(tensors["input"].scale[0]) * float(tensors["input2"].scale[0])


def _make(order: Order) -> Case:
    span = 3.5 if order.options.get("activation") == "relu_n1_to_1" else 9
    return finished(order, Mul.configured(order.options), operands(order, span))


KIT = binary_kit(
    Mul,
    _make,
    probe.FINE_SCALING,
    chosen(output_mutants.MUTANTS, "the sum wraps at 16 bits", "the sum saturates at 16 bits"),
)


@KIT.families()(Fault.ROUNDING, Fault.REQUANTIZATION_RANGE, integers_only=True)
def factors() -> Iterator[Line]:
    """Small products, with exact ties at both steps, and factors at and above one."""
    for factor in (1 / 8, 1 / 4, 3 / 8, 1 / 2, 0.37, 1, 1.5, 2.7):
        table = {"input": "13x1", "input2": "1x11", "data": "tiny", "dyadic": True}
        yield line(f"factor_{round(factor * 1000)}", factor=factor, **table)
