"""The setting of an operator that works along one axis."""

from typing import Any

from testgen.errors import InputError
from testgen.limits import shape_text
from testgen.model.case import Case
from testgen.model.parameters import INTEGER, Parameter
from testgen.model.ports import Shape
from testgen.model.settings import Setting, setting
from testgen.model.tensor import Tensors

AXIS_FIELD = Parameter("axis", INTEGER, "From 0.")


def from_zero(axis: int, shape: Shape, flag: str = "--axis") -> int:
    if not -len(shape) <= axis < len(shape):
        raise InputError(
            f"An input of {shape_text(shape)} has axes 0 to {len(shape) - 1}, not {axis}. "
            f"Choose another with {flag}."
        )
    return axis % len(shape)


class AsTypedInModel(Setting):
    """A model keeps a count from the end, so that its kernel has to resolve it."""

    def in_tflite(self, name: str, case: Case) -> Any:
        return getattr(case.operator, name)


class _AxisSetting(AsTypedInModel):
    def alternatives(self, setting: Parameter, case: Case) -> tuple[int, ...]:
        return tuple(range(len(case.input.shape)))


def resolved_axis(operator: Any, tensors: Tensors) -> dict[str, int]:
    return {"axis": from_zero(operator.axis, next(iter(tensors.values())).shape)}


def axis_setting(help: str, default: int = -1) -> Any:
    way = _AxisSetting((AXIS_FIELD,), resolved_axis)
    return setting(INTEGER, default, f"{help} A negative one counts from the last.", way)


def axis_as_typed(case: Case) -> Any:
    """For a Builtin that takes the axis as a constant."""
    return vars(case.operator)["axis"]
