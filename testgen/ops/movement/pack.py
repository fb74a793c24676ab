"""Stacks inputs of one shape along a new axis. They all have the output's scale and zero point."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from testgen.cases.base_recipe import check_agrees, shape_option
from testgen.cases.formats import Format
from testgen.errors import InputError
from testgen.faults.kernel import FaultyKernel
from testgen.limits import shape_text
from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.parameters import COUNT, SHAPE_OR_SCALAR
from testgen.model.ports import OUTPUT, Port, Shape
from testgen.ops.movement._axis import model_axis_setting, new_axis
from testgen.ops.movement._joining import ManyInputs, add_joining_faults
from testgen.ops.movement._move import Move
from testgen.ops.movement._stacks import MOST_TENSORS, add_stack_families
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array


@dataclass(frozen=True)
class Pack(Move):
    name = "pack"
    dtypes = ("int8", "int16", "float32", "int32", "int64")
    ports = (Port("input", most=MOST_TENSORS, scalar=True), OUTPUT)
    builtins = (Builtin("PACK", more_fields={"values_count": lambda case: len(case.inputs)}),)

    axis: int = model_axis_setting(
        0, "The new axis, among the output's.", lambda pack, shape: new_axis(pack.axis, shape)
    )

    def output_shape(self, shapes: list[Shape]) -> Shape:
        first, axis = shapes[0], new_axis(self.axis, shapes[0])
        for shape in shapes:
            if shape != first:
                one, other = (shape_text(each) or "a scalar" for each in (first, shape))
                raise InputError(f"Inputs to pack must have one shape, not {one} and {other}.")
        return (*first[:axis], len(shapes), *first[axis:])

    def real(self, inputs: list[Array]) -> Array:
        return np.stack(inputs, self.axis)


@dataclass(frozen=True)
class Stacked(ManyInputs):
    input: Shape = shape_option(SHAPE_OR_SCALAR, (14, 14, 8), "Each input's shape.")
    values_count: int = shape_option(COUNT, 3, "How many inputs there are.")

    @classmethod
    def data_help(cls, port: str) -> str:
        return "Your own inputs, one after another along the array's first axis."

    @classmethod
    def requested(
        cls,
        operator: type[Operator],
        options: Mapping[str, Any],
        given: Mapping[str, Array],
        formats: Sequence[Format],
    ) -> Self:
        if not given:
            return super().requested(operator, options, given, formats)
        stack = np.atleast_1d(given["input"])
        count = options.get("values_count")
        check_agrees("values_count", count and (count,), stack.shape[:1])
        check_agrees("input", options.get("input"), stack.shape[1:])
        settled = {"input": stack.shape[1:], "values_count": len(stack), "given": {"input": stack}}
        return cls.from_options("requested", operator, {**options, **settled})

    def shapes(self) -> dict[str, Shape]:
        if self.values_count > MOST_TENSORS:
            raise InputError(
                f"There can be {MOST_TENSORS} inputs at most, not {self.values_count}."
            )
        return self.operator.ports[0].named([self.input] * self.values_count)

    def parts(self, whole: Array) -> list[Array]:
        return list(map(np.asarray, whole))


SPEC = OperatorSpec(Pack, "--input 1x8x16 --values-count 4 --axis 1 --run", Stacked)
add_stack_families(
    SPEC, lambda shape, count, axis: {"input": shape, "values_count": count, "axis": axis}
)


def _along(k: FaultyKernel, axis: int) -> Array:
    return np.stack([tensor.data for tensor in k.case.inputs.values()], axis)


add_joining_faults(SPEC)
add = SPEC.faults_of(FaultClass.AXES)
add("the new axis is always the last", lambda k: _along(k, -1))
add(
    "a negative axis counts on the inputs' rank",
    lambda k: _along(k, max(k.case.params["axis"] - (k.operator.axis < 0), 0)),
)
SPEC.add_special_values(Stacked("", Pack(1), (2, 9), values_count=2))
