"""Padding with a given value, which has the input's scale and zero point."""

import math
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, get_args

import numpy as np

from testgen.cases.base_recipe import CaseRequest, hint, option
from testgen.cases.recipe import Recipe
from testgen.errors import InputError
from testgen.faults.fault import has_zero_points, wrapped
from testgen.faults.kernel import FaultyKernel
from testgen.limits import shape_text
from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.parameters import NUMBER, Parameter
from testgen.model.ports import INPUT, OUTPUT, Port, Shape
from testgen.model.tensor import Tensor
from testgen.ops.movement._constant_padding import add_constant_padding, fill_of, filled
from testgen.ops.movement._padding import Padding, check_rank, pairs
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import FLOAT32_MAX, Array


@dataclass(frozen=True)
class PadV2(Padding):
    name = "padv2"
    in_float16 = "sums"
    dtypes = ("int8", "int16", "float32", "int32")
    ports = (INPUT, Port("pad_value", scalar=True), OUTPUT)
    builtins = (
        Builtin(
            "PADV2",
            "PadV2Options",
            inputs=("input", "paddings", "pad_value"),
            constants={"paddings": pairs},
            resolver_name="PadV2",
            check=check_rank,
        ),
    )

    def output_shape(self, shape: Shape, *others: Shape) -> Shape:
        if math.prod(others[0]) != 1:
            raise InputError(f"The pad_value must be one number, not {shape_text(others[0])}.")
        return super().output_shape(shape)

    def real(self, x: Array, pad_value: Array) -> Array:
        return np.pad(x, self.pairs(x.shape), constant_values=pad_value.reshape(()))


def _in_full_precision(value: Any) -> float:
    """float32 would round an int32."""
    NUMBER.parse(value)
    return float(value)


Fill = Literal["drawn", "lowest", "highest", "zero"]


@dataclass(frozen=True)
class Filled(Recipe):
    _: KW_ONLY
    value: float | None = option(
        NUMBER._replace(parse=_in_full_precision),
        None,
        "What to pad with: a code, or a float for float32.  [default: random]",
    )
    fill: Fill = hint(Fill, "drawn")
    """In place of a value, one that suits any type."""

    @classmethod
    def options(cls, operator: type[Operator]) -> tuple[Parameter, ...]:
        return tuple(each for each in super().options(operator) if each.name != "pad_value_data")

    def shapes(self) -> dict[str, Shape]:
        return {"input": self.input, "pad_value": ()}

    def inputs(self, request: CaseRequest) -> dict[str, Tensor]:
        tensors = super().inputs(request)
        drawn = tensors["pad_value"]
        is_float = drawn.dtype == "float32"
        lowest, highest = (-FLOAT32_MAX, FLOAT32_MAX) if is_float else drawn.code_range
        value = self.value
        if value is None:
            value = {"lowest": lowest, "highest": highest, "zero": 0}.get(self.fill)
        if value is None:
            return tensors
        if not (is_float or (value == int(value) and lowest <= value <= highest)):
            raise InputError(
                f"For {drawn.dtype}, --value is a whole number from {lowest} to {highest}, "
                f"not {value:.12g}."
            )
        return {**tensors, "pad_value": drawn.with_data(np.array(value).astype(drawn.data.dtype))}


SPEC = OperatorSpec(PadV2, "--input 1x8x8x3 --paddings 0,1,0,1 --value -128 --run", Filled)
add_constant_padding(SPEC)


@SPEC.family(FaultClass.PADDING, FaultClass.ZERO_POINT, FaultClass.DISPATCH)
def telling_values() -> Iterator[Filled]:
    """The lowest value comes before a max pool, and kernels have a fast path for 0."""
    for fill in get_args(Fill)[1:]:
        yield Filled(f"fill_{fill}_image", PadV2((1, 2, 2, 1)), (1, 2, 3, 5), fill=fill)
        yield Filled(f"fill_{fill}_rows", PadV2((1, 0, 2, 3)), (2, 3), fill=fill)


def _with_one_byte(k: FaultyKernel) -> Array:
    first = np.array([fill_of(k)], k.right.dtype).view(np.uint8)[0]
    return filled(k, np.full(k.right.itemsize, first).view(k.right.dtype))


add = SPEC.faults_of(FaultClass.PADDING)
add("the pad value is ignored", lambda k: filled(k, k.zero_point))
SPEC.faults_of(FaultClass.NARROW_INTEGERS, lambda case: case.dtype != "int8")(
    "the padding is set byte by byte, to the value's first", _with_one_byte
)
add = SPEC.faults_of(FaultClass.ZERO_POINT, has_zero_points)
add(
    "the zero point is added to the pad value",
    lambda k: filled(k, wrapped(int(fill_of(k)) + k.zero_point, 8)),
)
add("a pad value of 0 is taken for none", lambda k: filled(k, fill_of(k) or k.zero_point))
SPEC.add_special_values(Filled("", PadV2(), (2, 9)))
