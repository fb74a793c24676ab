"""The features of a case that a runtime can lack, and that a known failure can depend on."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from testgen.cases.base_recipe import BaseRecipe
from testgen.cases.formats import DTYPES
from testgen.errors import InputError
from testgen.model.case import Case
from testgen.model.ports import PortKind
from testgen.model.window import Sliding, window_of
from testgen.tomlfile import suggestion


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
    return "input2" in case.tensors and case.input.shape != case.tensors["input2"].shape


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
    return before.quantization is not None and (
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
        lambda recipe: dict.fromkeys(
            ("input", "input2"), np.broadcast_shapes(*recipe.shapes().values())
        ),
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


_EVERY_FEATURE = FEATURES | {dtype: _of_dtype(dtype) for dtype in DTYPES}
# As people would rather say them.
_OTHER_NAMES = {"no-bias": "missing-bias", "explicit-padding": "explicit-pads", "batch": "batches"}


class Condition(NamedTuple):
    """Features that a case must all have, or, where they are marked False, lack."""

    terms: tuple[tuple[str, bool], ...]

    @classmethod
    def parse(cls, text: str) -> "Condition":
        """From such as "1x1 filter with groups and not int8"."""
        words = re.sub(r"\bwithout\b", "and not", text.lower().replace("_", " "))
        parts = re.split(r",|\b(?:and|with|in|for)\b", words)
        terms = tuple(_term(part.split()) for part in parts if part.strip())
        if not terms:
            raise InputError("A condition is empty.")
        return cls(terms)

    def __str__(self) -> str:
        return " and ".join(name if held else f"not {name}" for name, held in self.terms)

    def holds(self, case: Case) -> bool:
        return all(bool(_EVERY_FEATURE[name].is_in(case)) is held for name, held in self.terms)

    @property
    def words(self) -> str:
        """They read after "has no"."""
        first, *others = self.terms
        text = _EVERY_FEATURE[first[0]].words if first[1] else f"case without {first[0]}"
        for name, held in others:
            joint = ("for", "except for") if name in DTYPES else ("with", "without")
            text += f" {joint[not held]} {_EVERY_FEATURE[name].words}"
        return text

    def taken_out_of(self, recipe: BaseRecipe) -> BaseRecipe | None:
        for name, held in self.terms:
            if not held or (without := _EVERY_FEATURE[name].without) is None:
                continue
            changes = dict(without(recipe))
            settings = {key: changes.pop(key) for key in changes.keys() & recipe.operator.ways}
            if all(hasattr(recipe, key) for key in changes):
                return recipe.but(operator=replace(recipe.operator, **settings), **changes)
        return None


def _term(words: list[str]) -> tuple[str, bool]:
    held = words[0] != "not"
    name = "-".join(word for word in words[not held :] if word not in ("a", "an"))
    if name == "bias":
        return "missing-bias", not held
    if (name := _OTHER_NAMES.get(name, name)) not in _EVERY_FEATURE:
        raise InputError(f"'{name}' is not a feature. {suggestion(name, _EVERY_FEATURE)}")
    return name, held
