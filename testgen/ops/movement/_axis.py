"""The setting of an operator that works along one axis."""

from typing import Any

from testgen.errors import InputError
from testgen.limits import shape_text
from testgen.model.case import Case
from testgen.model.parameters import INTEGER, Parameter
from testgen.model.ports import Shape
from testgen.model.settings import Setting, setting
from testgen.model.tensor import Tensors


def from_zero(axis: int, shape: Shape) -> int:
    if not -len(shape) <= axis < len(shape):
        raise InputError(
            f"An input of {shape_text(shape)} has axes 0 to {len(shape) - 1}, not {axis}. "
            "Choose another with --axis."
        )
    return axis % len(shape)


class _AxisSetting(Setting):
    def alternatives(self, setting: Parameter, case: Case) -> tuple[int, ...]:
        return tuple(range(len(case.input.shape)))


def _resolved(operator: Any, tensors: Tensors) -> dict[str, int]:
    return {"axis": from_zero(operator.axis, next(iter(tensors.values())).shape)}


def axis_setting(help: str) -> Any:
    way = _AxisSetting((Parameter("axis", INTEGER, "From 0."),), _resolved)
    return setting(INTEGER, -1, f"{help} A negative one counts from the last.", way)
