"""The settings that operators with a window share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from testgen.errors import UnsupportedError
from testgen.model.assembly import told_params
from testgen.model.case import Case
from testgen.model.parameters import PADS, PAIR, Kind, Parameter, choice
from testgen.model.settings import Setting, setting
from testgen.model.tensor import Tensors, shapes_of
from testgen.model.window import Pair, window_of

STRIDE_HELP = "Step between windows: height, width."
_RULE = choice("same", "valid")
_PAD_FIELDS = (
    Parameter(
        "padding",
        choice("same", "valid", "explicit")._replace(c_enum="padding"),
        "The rule that gave `pads`.",
    ),
    Parameter("pads", PADS, "Top, bottom, left, right."),
)


def _parse_padding(value: Any) -> Any:
    try:
        return _RULE.parse(value)
    except ValueError:
        return PADS.parse(value)


_RULE_OR_PADS = Kind(
    "same|valid|T,B,L,R", "same, valid or four numbers T,B,L,R", _parse_padding, None, _RULE.choices
)


def real_zero(case: Case) -> int:
    return 0 if case.input.quantization is None else int(case.input.zero_point[0])


@dataclass(frozen=True)
class _PaddingSetting(Setting):
    """A kernel is told the rule, and the pads that it comes to."""

    fill: Callable[[Case], float | None] = real_zero
    """The input value that acts as the padding does, if any does."""
    stand_in = "with the explicit pads moved into the input"

    def told(self, name: str, operator: Any, tensors: Tensors) -> dict[str, Any]:
        rule = operator.padding if isinstance(operator.padding, str) else "explicit"
        window = operator.window(shapes_of(tensors)).with_padding(operator.padding)
        return {"padding": rule, "pads": window.pads}

    def restored(self, name: str, params: Mapping[str, Any], tensors: Tensors) -> Any:
        return params.get("pads" if params.get("padding") == "explicit" else "padding")

    def words(self, setting: Parameter, case: Case) -> str:
        return setting.in_words(vars(case.operator)["padding"])

    def in_tflite(self, name: str, case: Case) -> str:
        return named_padding(case)

    def for_oracle(self, case: Case) -> Case:
        if case.params["padding"] != "explicit" or (fill := self.fill(case)) is None:
            return case
        operator: Any = case.operator
        padded = case.input.with_data(window_of(case).pad(case.input.data, fill))
        operator, tensors = replace(operator, padding="valid"), {**case.tensors, "input": padded}
        params = {**case.params, **told_params(operator, tensors)}
        return replace(case, operator=operator, params=params, tensors=tensors)

    def alternatives(self, setting: Parameter, case: Case) -> tuple[Any, ...]:
        return "valid", "same"


def window_stride(default: Pair | None = (1, 1), help: str = STRIDE_HELP) -> Any:
    field = Parameter("stride", PAIR, help.partition("  [")[0])
    way = Setting((field,), tflite=("stride_h", "stride_w"), parts=both_axes("stride in"))
    return setting(PAIR, default, help, way)


def window_dilation() -> Any:
    way = Setting(tflite=("dilation_h_factor", "dilation_w_factor"), parts=both_axes("dilation in"))
    return setting(PAIR, (1, 1), "Step between a window's taps: height, width.", way)


def padding_rule_or_pads(fill: Callable[[Case], float | None] = real_zero) -> Any:
    way = _PaddingSetting(
        _PAD_FIELDS, parts=("top pad", "bottom pad", "left pad", "right pad").__getitem__, fill=fill
    )
    return setting(
        _RULE_OR_PADS,
        "valid",
        "The padding: a rule, or the pads at the top, bottom, left and right.",
        way,
    )


def both_axes(name: str) -> Callable[[int], str]:
    return lambda axis: f"{name} {('height', 'width')[axis]}"


def named_padding(case: Case) -> str:
    """'same' or 'valid', for runtimes that take a rule and not the pads themselves."""
    padding: str | None = case.params["padding"]
    if padding == "explicit":
        operator: Any = case.operator
        padding = operator.window(case.shapes).named_padding()
    if padding is None:
        raise UnsupportedError("no explicit padding; use same or valid")
    return padding
