"""The Conv2D operator: its parameters, and how a case is made from tensors."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self, cast

import numpy as np

from testgen.case import Case, Operator, TfliteOperator
from testgen.errors import InputError, UnsupportedError
from testgen.limits import MAX_OPERATIONS, check_size, shape_text
from testgen.ops import weighted
from testgen.ops.activation import ACTIVATION, activation_clamp, activation_code, explicit_clamp
from testgen.ops.conv2d import reference
from testgen.ops.formats import usual_rounding
from testgen.ops.window import PADDING, PADDING_KIND, Pads, Pair, Window
from testgen.parameters import COUNT, INTEGERS, PADS, PAIR, RANGE, Parameter
from testgen.quant.arrays import Array, Int64Array
from testgen.quant.rounding import Rounding, check_accumulator, requantize, rounding_named
from testgen.quant.scheme import Quantization
from testgen.tensor import QuantizationType, Tensor

_STRIDE = Parameter("stride", PAIR, "Step between windows: height, width.", (1, 1))
_DILATION = Parameter("dilation", PAIR, "Step between a window's taps: height, width.", (1, 1))
_GROUPS = Parameter("groups", COUNT, "Groups that the channels are split into.", 1)
_ACTIVATION = Parameter("activation", ACTIVATION, "Fused activation.", "none")
_CLAMP = Parameter("clamp", RANGE, "Bounds of the output: codes, or floats for float32.")
_MULTIPLIER = Parameter("multiplier", INTEGERS, "Q31, for each output channel. None for float32.")
_SHIFT = Parameter("shift", INTEGERS, "For each output channel; positive is a left shift.")

SETTINGS = (
    _STRIDE,
    _DILATION,
    Parameter("padding", PADDING, "A rule, or top, bottom, left and right.", "valid"),
    _GROUPS,
    _ACTIVATION,
    _CLAMP,
)


@dataclass(frozen=True)
class Conv2D(Operator):
    """Settings take what their options take: `stride=2`, `stride=(2, 1)` or `stride="2x1"`."""

    name: ClassVar[str] = "conv2d"
    params: ClassVar[tuple[Parameter, ...]] = (
        _STRIDE,
        _DILATION,
        Parameter("padding", PADDING_KIND, "The rule that gave `pads`."),
        Parameter("pads", PADS, "Top, bottom, left, right."),
        _GROUPS,
        _ACTIVATION._replace(help="Fused activation; `clamp` already includes it."),
        _CLAMP,
        _MULTIPLIER,
        _SHIFT,
    )

    stride: Pair = (1, 1)
    dilation: Pair = (1, 1)
    padding: str | Pads = "valid"
    groups: int = 1
    activation: str = "none"
    clamp: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        for setting in SETTINGS:
            object.__setattr__(self, setting.name, setting.parse(getattr(self, setting.name)))
        if self.clamp is not None and self.activation != "none":
            raise InputError("Give an activation or a clamp, not both.")

    def case(
        self,
        name: str,
        input: Tensor,
        filter: Tensor,
        bias: Tensor | None = None,
        *,
        bias_bits: int | None = None,
        output: Quantization | QuantizationType | None = None,
        output_range: tuple[float, float] | None = None,
        multiplier: Sequence[int] | int | None = None,
        shift: Sequence[int] | int | None = None,
        rounding: Rounding | str | None = None,
        aims: Iterable[str] = (),
    ) -> Case:
        """A case with its expected output.

        A float bias is quantized at input scale x weight scale. The output's scale is calibrated
        on the results, unless `output_range` or a Quantization in `output` fixes it. Ready
        `multiplier` and `shift` values replace those that the scales would give.
        """
        tensors = {"input": input, "filter": filter, **({} if bias is None else {"bias": bias})}
        for role, tensor in tensors.items():
            if not isinstance(tensor, Tensor):
                raise InputError(f"The {role} must be a Tensor: wrap it as Tensor({role}).")
        window = self.window(input.shape, filter.shape, None if bias is None else bias.shape)
        weighted.check_types({"input": input, "filter": filter})
        params = self._geometry_params(window)
        aims = tuple(map(str, aims))

        if input.quantization is None:
            integer_only = (bias_bits, output, output_range, multiplier, shift, rounding)
            if any(argument is not None for argument in integer_only):
                raise InputError("A float32 case takes no output quantization and no rounding.")
            weighted.check_types(tensors)
            values, tolerance = reference.float_output(window, tensors)
            params["clamp"] = self._clamp(Tensor(values))
            tensors["output"] = Tensor(np.clip(values, *params["clamp"]))
            return Case(name, self, params, tensors, None, tolerance, aims)

        if bias is not None:
            bias = tensors["bias"] = weighted.quantized_bias(bias, input, filter, bias_bits)
        rule = usual_rounding(input.dtype, None if bias is None else bias.dtype)
        rule = rule if rounding is None else rounding_named(rounding)
        sums = reference.accumulators(window, tensors, _accumulator_bits(tensors, rule))
        ready = _ready_multipliers(multiplier, shift, len(filter.data))
        if output_range is not None and isinstance(output, Quantization):
            raise InputError("Give the output's Quantization or its range, not both.")
        if ready and output is None and output_range is None:
            output = Quantization(np.ones(1))
        if not isinstance(output, Quantization):
            output = weighted.calibrated(sums, tensors, self.activation, output, output_range)
        tensors["output"] = Tensor(np.zeros(sums.shape, input.data.dtype), output)
        weighted.check_types(tensors)
        params["clamp"] = self._clamp(tensors["output"])
        params.update(ready or weighted.multipliers(tensors))
        case = Case(name, self, params, tensors, rule, 0, aims)
        return case.with_output(_scaled(case, sums))

    def window(
        self, image: Sequence[int], weights: Sequence[int], bias: Sequence[int] | None = None
    ) -> Window:
        """The geometry for tensors of these shapes. Refuses shapes that do not fit together."""
        for role, shape, layout in (("input", image, "NHWC"), ("filter", weights, "OHWI")):
            if len(shape) != 4:
                raise InputError(f"The {role} must be {layout}, and is {shape_text(shape)}.")
            check_size(f"The {role}", shape)
        self.check_groups(image[3], weights[0])
        if weights[3] * self.groups != image[3]:
            raise InputError(
                f"The filter {shape_text(weights)} (OHWI) takes {weights[3]} channel(s), and the "
                f"input {shape_text(image)} (NHWC) has {image[3] // self.groups} in each of "
                f"{self.groups} group(s). Check the filter's layout and the groups."
            )
        if bias is not None and tuple(bias) != (weights[0],):
            raise InputError(
                f"The bias is {shape_text(bias) or 'a scalar'}. "
                f"It needs one value for each of the {weights[0]} filter(s)."
            )
        window = Window((image[1], image[2]), (weights[1], weights[2]), self.stride, self.dilation)
        window = window.with_padding(self.padding)
        window.check(image[0], image[3])
        check_size("The output", (image[0], *window.output, weights[0]))
        if image[0] * math.prod(window.output) * math.prod(weights) > MAX_OPERATIONS:
            raise InputError(
                f"This needs more than the limit of {MAX_OPERATIONS:,} multiplications. "
                "Use a smaller shape."
            )
        return window

    def check_groups(self, channels: int, filters: int) -> None:
        for what, count in (("input channels", channels), ("filters", filters)):
            if count % self.groups:
                raise InputError(
                    f"{self.groups} groups do not divide the {count} {what}. "
                    "Use a number that divides both the input channels and the filters."
                )

    @classmethod
    def from_params(cls, params: Mapping[str, Any], tensors: Mapping[str, Tensor]) -> Self:
        image, weights, output = tensors["input"], tensors["filter"], tensors["output"]
        weighted.check_types(tensors)
        fused = params["clamp"] == activation_clamp(params["activation"], output)
        operator = cls(
            stride=params["stride"],
            dilation=params["dilation"],
            padding=params["pads"] if params["padding"] == "explicit" else params["padding"],
            groups=params["groups"],
            activation=params["activation"],
            clamp=None if fused else explicit_clamp(params["clamp"], output),
        )
        bias = tensors["bias"].shape if "bias" in tensors else None
        window = operator.window(image.shape, weights.shape, bias)
        filters = len(weights.data)
        if (
            window.pads != params["pads"]
            or output.shape != (len(image.data), *window.output, filters)
            or (
                image.quantization is not None
                and not len(params["multiplier"]) == len(params["shift"]) == filters
            )
        ):
            raise InputError("Its pads, multipliers or output do not fit its shapes.")
        return operator

    def compute(self, case: Case) -> Array:
        if case.rounding is not None:
            return _scaled(case, accumulators_of(case))
        values, _ = reference.float_output(window_of(case), case.tensors)
        clamped: Array = np.clip(values, *case.params["clamp"])
        return clamped

    def describe(self, case: Case) -> str:
        padding = self.padding if isinstance(self.padding, str) else _commas(self.padding)
        words = [
            f"{case.dtype} {shape_text(case.input.shape)} * "
            f"{shape_text(case.tensors['filter'].shape)} -> {shape_text(case.output.shape)}",
            f"padding {padding}",
        ]
        words += [
            f"{name} {shape_text(pair)}"
            for name, pair in (("stride", self.stride), ("dilation", self.dilation))
            if pair != (1, 1)
        ]
        if self.groups > 1:
            words.append(f"{self.groups} groups")
        if "bias" not in case.tensors:
            words.append("no bias")
        elif case.dtype == "int16":
            words.append(f"{case.tensors['bias'].dtype} bias")
        if self.clamp is not None:
            words.append(f"clamp {_commas(self.clamp)}")
        elif self.activation != "none":
            words.append(self.activation)
        return ", ".join(words)

    def operations(self, case: Case) -> int:
        return int(case.output.data.size * case.tensors["filter"].data[0].size)

    def for_oracle(self, case: Case) -> Case:
        operator, tensors, window = replace(self, clamp=None), dict(case.tensors), window_of(case)
        if not isinstance(self.padding, str):
            zero = 0 if case.rounding is None else int(case.input.zero_point[0])
            tensors["input"] = Tensor(window.pad(case.input.data, zero), case.input.quantization)
            operator, window = replace(operator, padding="valid"), window.with_padding("valid")
        params = {**case.params, **operator._geometry_params(window)}
        params["clamp"] = operator._clamp(case.output)
        return replace(case, operator=operator, params=params, tensors=tensors)

    def tflite(self, case: Case) -> TfliteOperator:
        padding = named_padding(case)
        check_fused_clamp(case)
        check_scales_give_multipliers(case)
        bias = case.tensors.get("bias")
        # TensorFlow returns garbage for 16x8 unless told that the bias is INT32 (2).
        bias_type = 2 if case.dtype == "int16" and bias is not None and bias.bits == 32 else 0
        return TfliteOperator(
            name="Conv2D",
            code=3,
            options_type=1,
            options=(
                (0, "Int8", ("same", "valid").index(padding)),
                (1, "Int32", self.stride[1]),
                (2, "Int32", self.stride[0]),
                (3, "Int8", activation_code(self.activation)),
                (4, "Int32", self.dilation[1]),
                (5, "Int32", self.dilation[0]),
                (6, "Int8", bias_type),
            ),
            inputs=tuple(role for role in ("input", "filter", "bias") if role in case.tensors),
        )

    def _geometry_params(self, window: Window) -> dict[str, Any]:
        return {
            "stride": self.stride,
            "dilation": self.dilation,
            "padding": self.padding if isinstance(self.padding, str) else "explicit",
            "pads": window.pads,
            "groups": self.groups,
            "activation": self.activation,
        }

    def _clamp(self, output: Tensor) -> tuple[float, float]:
        if self.clamp is None:
            return activation_clamp(self.activation, output)
        return explicit_clamp(self.clamp, output)


def window_of(case: Case) -> Window:
    params = case.params
    image, kernel = (cast(Pair, case.tensors[role].shape[1:3]) for role in ("input", "filter"))
    return Window(image, kernel, params["stride"], params["dilation"], params["pads"])


def accumulators_of(case: Case) -> Int64Array:
    assert case.rounding is not None
    bits = _accumulator_bits(case.tensors, case.rounding)
    return reference.accumulators(window_of(case), case.tensors, bits)


def named_padding(case: Case) -> str:
    """'same' or 'valid', for runtimes that take a rule and not the pads themselves."""
    padding: str | None = case.params["padding"]
    if padding == "explicit":
        padding = window_of(case).named_padding()
    if padding is None:
        raise UnsupportedError("no explicit padding; use same or valid")
    return padding


def check_fused_clamp(case: Case) -> None:
    if case.params["clamp"] != activation_clamp(case.params["activation"], case.output):
        raise UnsupportedError("no explicit clamp; use a fused activation")


def check_scales_give_multipliers(case: Case) -> None:
    if case.rounding is not None and any(
        case.params[name] != values for name, values in weighted.multipliers(case.tensors).items()
    ):
        raise UnsupportedError("no ready multipliers; give scales")


def _accumulator_bits(tensors: Mapping[str, Tensor], rounding: Rounding) -> int:
    wide = tensors["input"].dtype == "int16" and (
        "bias" not in tensors or tensors["bias"].bits > 32
    )
    return rounding.accumulator_bits if wide else 32


def _scaled(case: Case, sums: Int64Array) -> Array:
    assert case.rounding is not None
    check_accumulator(sums, _accumulator_bits(case.tensors, case.rounding))
    multiplier, shift = (np.array(case.params[name], np.int64) for name in ("multiplier", "shift"))
    codes = requantize(sums, multiplier, shift, case.rounding, int(case.output.zero_point[0]))
    clamped: Array = np.clip(codes, *case.params["clamp"]).astype(case.output.data.dtype)
    return clamped


def _ready_multipliers(multiplier: Any, shift: Any, filters: int) -> dict[str, tuple[int, ...]]:
    if multiplier is None and shift is None:
        return {}
    ready = {"multiplier": _MULTIPLIER.parse(multiplier), "shift": _SHIFT.parse(shift)}
    if any(values is None or len(values) not in (1, filters) for values in ready.values()):
        raise InputError(f"Give both multiplier and shift, each with 1 or {filters} values.")
    return {name: values * (filters // len(values)) for name, values in ready.items()}


def _commas(values: Iterable[float]) -> str:
    return ",".join(f"{value:g}" for value in values)
