"""Espressif's ESP-NN."""

import math
from dataclasses import replace

from testgen.cases.base_recipe import BaseRecipe
from testgen.cases.condition import Condition
from testgen.errors import UnsupportedError
from testgen.model.case import Case
from testgen.runtimes._described import BuiltInRuntime

_MOST_RELU_VALUES = 65535
_BROADCASTING = Condition.parse("broadcasting")


class EspNn(BuiltInRuntime):
    name = "esp-nn"

    def check(self, case: Case) -> None:
        super().check(case)
        name = case.operator.name
        if _broadcasts_otherwise(case):
            raise UnsupportedError("no broadcasting but of one value for each channel; use that")
        if name == "relu" and case.input.data.size > _MOST_RELU_VALUES:
            raise UnsupportedError(f"no ReLU of more than {_MOST_RELU_VALUES:,} values; use fewer")
        if name == "fully-connected" and len(set(case.tensors["filter"].zero_point.tolist())) > 1:
            raise UnsupportedError("no zero point for each channel; use one for all the weights")

    def fitted(self, recipe: BaseRecipe, case: Case) -> BaseRecipe | None:
        if _broadcasts_otherwise(case):
            return _BROADCASTING.taken_out_of(recipe)
        return super().fitted(recipe, case)

    def check_aborts(self, case: Case) -> None:
        if case.operator.name == "softmax":
            case.operator.builtin.aborts(case)

    def with_tolerance(self, case: Case) -> Case:
        """In two places it rounds the real value, where TFLite's fixed point strays a little.

        Those are logistic, and a hard swish whose gate is shifted beyond TFLite's 16-bit mask.
        """
        strays = case.operator.name == "logistic" or case.params.get("gate_shift", 0) < -15
        return replace(case, tolerance=1) if strays else case


def _broadcasts_otherwise(case: Case) -> bool:
    """Its mul takes a second input that has one value for each channel."""
    if case.operator.name != "mul" or not _BROADCASTING.holds(case):
        return False
    second, whole = case.tensors["input2"].shape, case.output.shape
    is_by_channel = second[-1:] == whole[-1:] == (math.prod(second),)
    return not (is_by_channel and case.input.data.size == math.prod(whole))


RUNTIME = EspNn()
