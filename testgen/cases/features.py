"""The features of a case that a runtime can lack, and that a known failure can depend on."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from testgen.cases.formats import DTYPES
from testgen.model.case import Case
from testgen.model.ports import PortKind
from testgen.model.window import Sliding, window_of


class Feature(NamedTuple):
    words: str
    """They read after "has no"."""
    meaning: str
    is_in: Callable[[Case], object]
    without: Callable[[Any], Mapping[str, Any]] | None = None
    """The settings and fields that take it out of a recipe."""


def _above_one(name: str) -> Callable[[Case], object]:
    return lambda case: np.max(case.params.get(name, 1)) > 1


def _by(**changes: Any) -> Callable[[Any], Mapping[str, Any]]:
    return lambda recipe: changes


def _has_explicit_pads(case: Case) -> object:
    operator: Any = case.operator
    is_explicit = case.params.get("padding") == "explicit"
    return is_explicit and operator.window(case.shapes).named_padding() is None


def _lacks_its_bias(case: Case) -> object:
    return case.bias is None and any(port.scale_of for port in case.operator.ports)


def _broadcasts(case: Case) -> object:
    if "input2" not in case.tensors:
        return False
    # A matrix product lines up only the axes before its matrices.
    end = -2 if "adj_x" in case.params else None
    return case.input.shape[:end] != case.tensors["input2"].shape[:end]


def _in_one_shape(recipe: Any) -> Mapping[str, Any]:
    shapes, end = recipe.shapes(), -2 if "adj_x" in recipe.operator.ways else None
    both = np.broadcast_shapes(shapes["input"][:end], shapes["input2"][:end])
    return {name: (*both, *(shapes[name][end:] if end else ())) for name in ("input", "input2")}


def _has_several_scales(case: Case) -> object:
    multipliers, shifts = (np.ravel(case.params.get(name, 0)) for name in ("multiplier", "shift"))
    return len(set(multipliers)) > 1 or len(set(shifts)) > 1


def _has_zero_points(kind: PortKind) -> Callable[[Case], object]:
    return lambda case: any(
        tensor.quantization is not None and tensor.zero_point.any()
        for name, tensor in case.tensors.items()
        if case.ports[name].kind is kind
    )


def _is_rescaled(case: Case) -> object:
    before, after = case.input, case.output
    return None not in (before.quantization, after.quantization) and (
        (before.scale[0], before.zero_point[0]) != (after.scale[0], after.zero_point[0])
    )


def _has_scattered_axes(case: Case) -> object:
    axes = case.params.get("axes", ())
    return axes and max(axes) - min(axes) >= len(axes)


FEATURES = {
    "groups": Feature("groups", "More than one group", _above_one("groups"), _by(groups=1)),
    "dilation": Feature("dilation", "A dilation above 1", _above_one("dilation"), _by(dilation=1)),
    "stride": Feature("stride", "A stride above 1", _above_one("stride"), _by(stride=1)),
    "depth-multiplier": Feature(
        "depth multiplier",
        "A depth multiplier above 1",
        _above_one("depth_multiplier"),
        _by(depth_multiplier=1),
    ),
    "1x1-filter": Feature(
        "1x1 filter",
        "A window of one value",
        lambda case: isinstance(case.operator, Sliding) and window_of(case).kernel == (1, 1),
    ),
    "padding": Feature(
        "padding",
        "Any padding",
        lambda case: any(case.params.get("pads", ())),
        _by(padding="valid"),
    ),
    "explicit-pads": Feature(
        "explicit padding",
        "Pads that neither SAME nor VALID gives",
        _has_explicit_pads,
        _by(padding="same"),
    ),
    "counted-padding": Feature(
        "counted padding",
        "An average whose divisor counts the padding",
        lambda case: case.params.get("count_padding") and any(case.params["pads"]),
        _by(count_padding=False),
    ),
    "ceil-mode": Feature(
        "ceil mode",
        "Pooling whose output size is rounded up",
        lambda case: case.params.get("ceil_mode"),
        _by(ceil_mode=False),
    ),
    "missing-bias": Feature(
        "case without a bias",
        "No bias, where there may be one",
        _lacks_its_bias,
        _by(no_bias=False),
    ),
    "32-bit-bias": Feature(
        "32-bit bias", "A bias of int32", lambda case: case.bias and case.bias.dtype == "int32"
    ),
    "batches": Feature(
        "batch above 1",
        "An input whose first axis, of two or more, is longer than 1",
        lambda case: len(case.input.shape) > 1 and case.input.shape[0] > 1,
        lambda recipe: {"input": (1, *recipe.input[1:])},
    ),
    "broadcasting": Feature(
        "broadcasting",
        "Two inputs of different shapes",
        _broadcasts,
        _in_one_shape,
    ),
    "scattered-axes": Feature(
        "reduction over axes that are not neighbours",
        "A reduction over axes that are not neighbours",
        _has_scattered_axes,
        lambda recipe: {"axes": recipe.operator.axes[:1]},
    ),
    "activation": Feature(
        "fused activation",
        "A fused activation",
        lambda case: case.params.get("activation", "none") != "none",
        _by(activation="none"),
    ),
    "plain-relu": Feature(
        "ReLU without an upper bound",
        "The activation `relu`",
        lambda case: case.params.get("activation") == "relu",
        _by(activation="relu6"),
    ),
    "relu6": Feature(
        "ReLU6",
        "The activation `relu6`",
        lambda case: case.params.get("activation") == "relu6",
        _by(activation="relu"),
    ),
    "explicit-clamp": Feature(
        "explicit clamp",
        "Output bounds that no activation gives",
        lambda case: vars(case.operator).get("clamp"),
        _by(clamp=None),
    ),
    "per-channel": Feature(
        "per-channel scales", "Channels with different multipliers", _has_several_scales
    ),
    "left-shift": Feature(
        "left shift",
        "An output multiplier of 1 or more",
        lambda case: np.max(case.params.get("shift", 0)) > 0,
    ),
    "zero-point": Feature(
        "zero point",
        "An input whose zero point is not 0",
        _has_zero_points(PortKind.INPUT),
        _by(zero_point="zero"),
    ),
    "weight-zero-point": Feature(
        "zero point on weights",
        "Weights whose zero point is not 0",
        _has_zero_points(PortKind.CONSTANT),
    ),
    "input-scale": Feature(
        "input scale other than 1",
        "Input codes that do not stand for themselves",
        lambda case: case.input.quantization is not None and case.input.scale[0] != 1,
        _by(span=256),
    ),
    "rescaling": Feature(
        "change of scale",
        "An output that is quantized otherwise than the input",
        _is_rescaled,
        _by(factor=1),
    ),
    "int16-output": Feature(
        "int16 output for int8",
        "An int16 output for an int8 input",
        lambda case: (case.input.dtype, case.output.dtype) == ("int8", "int16"),
        _by(int16_output=False),
    ),
    "special-values": Feature(
        "infinities, NaN or denormals",
        "Infinities, NaN, denormals or -0",
        lambda case: case.special,
    ),
}


def _of_dtype(dtype: str) -> Feature:
    return Feature(dtype, "", lambda case: case.stored_dtype == dtype)


EVERY_FEATURE = FEATURES | {dtype: _of_dtype(dtype) for dtype in DTYPES}


def features_of(case: Case) -> set[str]:
    return {name for name, feature in EVERY_FEATURE.items() if feature.is_in(case)}
