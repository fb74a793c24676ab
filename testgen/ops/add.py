"""Addition, with broadcasting."""

from dataclasses import dataclass

from testgen.case import Case
from testgen.ops.shared.binary import SUMMING_FAULTS, Summing, binary_kit, operands
from testgen.ops.shared.builtin import Builtin, Field, activation_field
from testgen.ops.shared.families import Order
from testgen.ops.shared.orders import finished
from testgen.quant.arrays import Array

# Unless told not to, TensorFlow takes another path for int16 scales that are powers of two.
FIELDS = (activation_field(0), Field(1, "Bool", "power_of_two_path"))


@dataclass(frozen=True)
class Add(Summing):
    name = "add"
    builtins = (Builtin("Add", 0, 11, FIELDS, Summing.roles),)

    def combine(self, first: Array, second: Array) -> Array:
        sums: Array = first + second
        return sums


def _make(order: Order) -> Case:
    return finished(order, Add.configured(order.options), operands(order))


KIT = binary_kit(Add, _make, SUMMING_FAULTS)
