"""The settings of an operator that works along one axis, or along several."""

from collections.abc import Callable, Mapping
from typing import Any

from testgen.errors import InputError
from testgen.limits import MAX_RANK
from testgen.model.axis import AXIS_FIELD, from_zero, resolved_axis
from testgen.model.case import Case
from testgen.model.parameters import INTEGER, INTEGERS, Kind, Parameter
from testgen.model.ports import Shape
from testgen.model.settings import Setting, setting
from testgen.model.tensor import Tensors

_FROM_THE_LAST = "A negative one counts from the last."


def rising(axes: tuple[int, ...], shape: Shape, flag: str) -> tuple[int, ...]:
    return tuple(sorted({from_zero(axis, shape, flag) for axis in axes}))


def new_axis(axis: int, shape: Shape) -> int:
    """From 0, among the axes of an output that has one more than the input."""
    rank = len(shape) + 1
    if rank > MAX_RANK:
        raise InputError(f"The output would have {rank} axes. There can be {MAX_RANK} at most.")
    if not -rank <= axis < rank:
        raise InputError(
            f"The output has axes 0 to {rank - 1}, not {axis}. Choose another with --axis."
        )
    return axis % rank


def with_size(shape: Shape, axis: int, size: int) -> Shape:
    return (*shape[:axis], size, *shape[axis + 1 :])


def _first_shape(tensors: Tensors) -> Shape:
    return next(iter(tensors.values())).shape


class _AxisSetting(Setting):
    def alternatives(self, setting: Parameter, case: Case) -> tuple[Any, ...]:
        return tuple(range(max(len(case.input.shape), len(case.output.shape))))


def axis_setting(help: str) -> Any:
    """Kernels and models both get it counted from 0."""
    return setting(
        INTEGER, -1, f"{help} {_FROM_THE_LAST}", _AxisSetting((AXIS_FIELD,), resolved_axis)
    )


def in_model(case: Case, name: str) -> Any:
    """An axis or a list of them, as the case's model has it."""
    return case.params.get(f"{name}_in_model", case.params.get(name))


class _ModelAxis(_AxisSetting):
    """An adapter gets it counted from 0. A model has it as given, for its kernel to resolve."""

    def told(self, name: str, operator: Any, tensors: Tensors) -> dict[str, Any]:
        params, given = super().told(name, operator, tensors), getattr(operator, name)
        is_plain = given is None or given == params.get(name)
        return params if is_plain else {**params, f"{name}_in_model": given}

    def restored(self, name: str, params: Mapping[str, Any], tensors: Tensors) -> Any:
        return params.get(f"{name}_in_model", params.get(name))

    def in_tflite(self, name: str, case: Case) -> Any:
        return in_model(case, name)

    def words(self, setting: Parameter, case: Case) -> str | None:
        value = in_model(case, setting.name)
        return None if value == () else setting.in_words(value)


class _ModelAxes(_ModelAxis):
    def alternatives(self, setting: Parameter, case: Case) -> tuple[Any, ...]:
        """Each axis alone, and then its own axes less one."""
        own = case.params.get(setting.name, ())
        fewer = (own[:at] + own[at + 1 :] for at in range(len(own)) if len(own) > 2)
        return (*((axis,) for axis in range(len(case.input.shape))), *fewer)


def _manifest_only(name: str, kind: Kind) -> Parameter:
    return Parameter(f"{name}_in_model", kind._replace(c_type=None), "If that differs.")


def model_axis_setting(
    default: int | None, help: str, resolve: Callable[[Any, Shape], int], usual: str = ""
) -> Any:
    """`resolve` takes the operator and its first input's shape. `usual` describes no default."""
    way = _ModelAxis(
        (AXIS_FIELD, _manifest_only("axis", INTEGER)),
        lambda operator, tensors: {"axis": resolve(operator, _first_shape(tensors))},
    )
    help = f"{help} {_FROM_THE_LAST}" + f"  [default: {usual}]" * bool(usual)
    return setting(INTEGER, default, help, way)


def model_axes_setting(name: str, default: tuple[int, ...] | None, help: str) -> Any:
    """The operator's `axes_of` takes the input's shape, and gives them rising from 0."""

    def resolve(operator: Any, tensors: Tensors) -> dict[str, Any]:
        axes = operator.axes_of(_first_shape(tensors))
        return {name: axes, "axis_count": len(axes)} if axes else {"axis_count": 0}

    fields = (
        Parameter(name, INTEGERS, "Rising, from 0."),
        Parameter("axis_count", INTEGER, "How many there are."),
        _manifest_only(name, INTEGERS),
    )
    return setting(INTEGERS, default, help, _ModelAxes(fields, resolve))
