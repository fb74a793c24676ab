"""The steps from tensors to a case that every operator shares. Subclasses fill in the sums."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from testgen.case import Case, Operator, TfliteOperator
from testgen.errors import InputError, UnsupportedError
from testgen.limits import MAX_OPERATIONS, LimitError, check_size, shape_text
from testgen.ops.shared.activation import (
    ACTIVATION,
    activation_clamp,
    explicit_clamp,
    range_to_show,
)
from testgen.ops.shared.builtin import Builtin
from testgen.ops.shared.calibration import quantization_for_range
from testgen.parameters import INTEGER, RANGE, Parameter
from testgen.quant.arrays import Array, Int64Array, all_within
from testgen.quant.rounding import Rounding, quantize_multiplier, requantize, rounding_named
from testgen.quant.scheme import Quantization
from testgen.tensor import QuantizationType, Tensor

Shape = tuple[int, ...]
Shapes = Mapping[str, Shape]
Tensors = Mapping[str, Tensor]
Output = Quantization | QuantizationType | None

FUSED = Parameter("activation", ACTIVATION, "Fused activation.", "none")
CLAMP = Parameter("clamp", RANGE, "Bounds of the output: codes, or floats for float32.")
CLAMP_PARAMS = (FUSED._replace(help="Fused activation; `clamp` already includes it."), CLAMP)
SCALING_PARAMS = (
    Parameter("multiplier", INTEGER, "Q31. Zero for float32."),
    Parameter("shift", INTEGER, "Positive is a left shift."),
)

_LARGEST_CALIBRATED_FACTOR = 64


@dataclass(frozen=True)
class Layer(Operator):
    builtins: ClassVar[tuple[Builtin, ...]] = ()
    roles: ClassVar[tuple[str, ...]] = ("input",)

    def __post_init__(self) -> None:
        super().__post_init__()
        if vars(self).get("clamp") is not None and self.fused != "none":
            raise InputError("Give an activation or a clamp, not both.")

    # What an operator defines.

    @property
    def keeps_quantization(self) -> bool:
        """Whether its output has the input's scale and zero point."""
        return False

    def output_shape(self, shapes: Shapes) -> Shape:
        """Refuses shapes that do not fit together."""
        return shapes["input"]

    def geometry(self, shapes: Shapes) -> dict[str, Any]:
        """The params that follow from the settings and the shapes."""
        given = {p.name for p in self.params} & vars(self).keys() - {"clamp"}
        return {name: value for name, value in vars(self).items() if name in given}

    def depth(self, shapes: Shapes) -> int:
        """Roughly how many multiplications one output takes."""
        return 1

    @abstractmethod
    def float_output(self, tensors: Tensors) -> tuple[Array, float]:
        """The float32 result before any clamp, and the tolerance that holds for it."""

    def accumulate(self, tensors: Tensors, rounding: Rounding | None) -> Int64Array:
        """The part of the integer result that does not depend on the output's scale."""
        return centred(tensors["input"])

    def factor(self, tensors: Tensors) -> Array:
        """From accumulators to output codes."""
        factor: Array = tensors["input"].scale.astype(np.float64) / tensors["output"].scale
        return factor

    def scaling(self, tensors: Tensors) -> dict[str, Any]:
        """The params that follow from the scales."""
        if self.keeps_quantization:
            return {}
        multiplier, shift = quantize_multiplier(self.factor(tensors))
        return {"multiplier": int(multiplier[0]), "shift": int(shift[0])}

    def codes(self, case: Case, sums: Int64Array) -> Int64Array:
        """The output before its clamp."""
        zero_point = int(case.output.zero_point[0])
        if case.rounding is None:
            return sums + zero_point
        multiplier, shift = (np.array(case.params[n], np.int64) for n in ("multiplier", "shift"))
        return requantize(sums, multiplier, shift, case.rounding, zero_point)

    def usual_rounding(self, tensors: Tensors) -> Rounding | None:
        exact = self.keeps_quantization or tensors["input"].quantization is None
        return None if exact else Rounding.DOUBLE

    def check_types(self, tensors: Tensors) -> None:
        dtype = tensors["input"].dtype
        if dtype not in self.dtypes:
            raise InputError(f"The input is {dtype}. {self.name} takes {', '.join(self.dtypes)}.")
        for role, tensor in tensors.items():
            if tensor.dtype != dtype:
                raise InputError(f"With {dtype} input, the {role} must be {dtype} too.")
            check_one_scale(role, tensor)
        output, source = tensors.get("output"), tensors["input"]
        if self.keeps_quantization and output is not None and output.quantization is not None:
            # TFLite Micro allows as much.
            apart = abs(output.scale[0] - source.scale[0]) > 1e-6
            if apart or output.zero_point[0] != source.zero_point[0]:
                raise InputError(f"{self.name} keeps its input's scale and zero point.")

    def output_quantization(
        self,
        sums: Int64Array,
        tensors: Tensors,
        asked: QuantizationType | None,
        value_range: tuple[float, float] | None,
    ) -> Quantization:
        """Over the given range, or over that of the results."""
        source = tensors["input"]
        assert source.quantization is not None
        if self.keeps_quantization:
            if asked or value_range:
                raise InputError(f"{self.name} keeps its input's scale and zero point.")
            return source.quantization
        if value_range is None:
            reals, unit = self.reals(sums, tensors)
            low, high = range_to_show(float(reals.min()), float(reals.max()), self.fused)
            # Results near zero would call for a left shift that kernels do not take.
            least = unit * 2**source.bits / _LARGEST_CALIBRATED_FACTOR
            wide = max(-low, high) >= least
            value_range = (min(low, 0), max(high, 0)) if wide else (-least, least)
        return quantization_for_range(source, value_range, asked)

    def reals(self, sums: Int64Array, tensors: Tensors) -> tuple[Array, float]:
        """The results as real numbers, and the largest step between two of them."""
        floats = {role: tensor.dequantize() for role, tensor in tensors.items()}
        return self.float_output(floats)[0], max(float(t.scale[0]) for t in tensors.values())

    def constants(self, case: Case) -> dict[str, Array]:
        """The int32 tensors of its .tflite form."""
        return {}

    @classmethod
    def imported(
        cls, settings: dict[str, Any], shapes: Shapes, arrays: Mapping[str, Array]
    ) -> Self:
        """From a .tflite operator's options, shapes, and the tensors that `constants` gives."""
        return cls(**settings)

    # What follows from that.

    @property
    def fused(self) -> str:
        return str(vars(self).get("activation", "none"))

    def assemble(
        self,
        name: str,
        tensors: Tensors,
        *,
        output: Output = None,
        output_range: tuple[float, float] | None = None,
        rounding: Rounding | str | None = None,
        aims: Iterable[str] = (),
        **ready: Any,
    ) -> Case:
        """A case with its expected output, from the tensor of each role.

        The output's scale is calibrated on the results, unless `output_range` or a Quantization in
        `output` fixes it. Params in `ready`, such as `multiplier`, replace those from the scales.
        """
        shapes = shapes_of(tensors)
        shape, tensors = self.checked_output_shape(shapes), dict(tensors)
        self.check_types(tensors)
        params, aims = self.geometry(shapes), tuple(map(str, aims))
        if tensors["input"].quantization is None:
            if ready or any(each is not None for each in (output, output_range, rounding)):
                raise InputError("A float32 case takes no output quantization and no rounding.")
            values, tolerance = self.float_output(tensors)
            tensors["output"] = Tensor(values)
            case = Case(name, self, params | self._clamp(tensors), tensors, None, tolerance, aims)
            return case.with_output(clamped(case, values))

        rule = self.usual_rounding(tensors)
        if rounding is not None:
            if rule is None:
                raise InputError(f"{self.name} has no rounding rule for {tensors['input'].dtype}.")
            rule = rounding_named(rounding)
        sums = self.accumulate(tensors, rule)
        if output_range is not None and isinstance(output, Quantization):
            raise InputError("Give the output's Quantization or its range, not both.")
        if ready and output is None and output_range is None:
            output = Quantization(np.ones(1))
        if not isinstance(output, Quantization):
            output = self.output_quantization(sums, tensors, output, output_range)
        tensors["output"] = Tensor(np.zeros(shape, self.output_storage(tensors)), output)
        self.check_types(tensors)
        scaling = self.scaling(tensors)
        params |= self._clamp(tensors) | scaling | self._ready(ready, scaling)
        case = Case(name, self, params, tensors, rule, 0, aims)
        return case.with_output(clamped(case, self.codes(case, sums)))

    def output_storage(self, tensors: Tensors) -> np.dtype[Any]:
        return tensors["input"].data.dtype

    def checked_output_shape(self, shapes: Shapes) -> Shape:
        for role, shape in shapes.items():
            check_size(f"The {role}", shape)
        shape = self.output_shape(shapes)
        check_size("The output", shape)
        if math.prod(shape) * self.depth(shapes) > MAX_OPERATIONS:
            raise LimitError(
                f"This needs more than the limit of {MAX_OPERATIONS:,} multiplications. "
                "Use a smaller shape."
            )
        return shape

    def accumulators(self, case: Case) -> Int64Array:
        """What the case's multiplier and shift are applied to."""
        return self.accumulate(case.tensors, case.rounding)

    def compute(self, case: Case) -> Array:
        if case.input.quantization is None:
            return clamped(case, self.float_output(case.tensors)[0])
        return clamped(case, self.codes(case, self.accumulate(case.tensors, case.rounding)))

    def rebuilt(self, case: Case, tensors: Tensors) -> Case:
        inputs = {
            role: each for role, each in {**case.tensors, **tensors}.items() if role != "output"
        }
        operator = self.resized(case, shapes_of(inputs))
        output = case.output.quantization
        return operator.assemble(
            case.name, inputs, output=output, rounding=case.rounding, aims=case.aims
        )

    def resized(self, case: Case, shapes: Shapes) -> Self:
        """With any settings that depend on the case's shapes changed to suit these."""
        return self

    def operations(self, case: Case) -> int:
        return int(case.output.data.size) * self.depth(shapes_of(case.tensors))

    @classmethod
    def from_params(cls, params: Mapping[str, Any], tensors: Tensors) -> Self:
        operator = cls(**cls.settings_of(params, tensors))
        operator.check_types(tensors)
        shapes = shapes_of({role: t for role, t in tensors.items() if role != "output"})
        scaling = {} if tensors["input"].quantization is None else operator.scaling(tensors)
        if (
            operator.checked_output_shape(shapes) != tensors["output"].shape
            or any(params[name] != value for name, value in operator.geometry(shapes).items())
            or any(np.size(params[name]) != np.size(value) for name, value in scaling.items())
        ):
            raise InputError("Its pads, multipliers or output do not fit its shapes.")
        return operator

    @classmethod
    def settings_of(cls, params: Mapping[str, Any], tensors: Tensors) -> dict[str, Any]:
        """The settings that give a stored case."""
        stored = {parameter.name for parameter in cls.params}
        settings = {s.name: params[s.name] for s in cls.settings if s.name in stored}
        if settings.get("padding") == "explicit":
            settings["padding"] = params["pads"]
        if "clamp" in settings:
            output = tensors["output"]
            fused = params["clamp"] == activation_clamp(params["activation"], output)
            settings["clamp"] = None if fused else explicit_clamp(params["clamp"], output)
        return settings

    def describe(self, case: Case) -> str:
        operands = [shape_text(case.tensors[role].shape) for role in self.roles if role != "bias"]
        shapes = f"{' * ' if 'filter' in self.roles else ' and '}".join(operands)
        words = [f"{case.dtype} {shapes} -> {shape_text(case.output.shape)}"]
        for setting in self.settings:
            # The params are the same for every way of typing a setting, but they hide these two.
            typed = setting.name in ("padding", "clamp")
            value = getattr(self, setting.name) if typed else case.params.get(setting.name)
            if setting.name == "padding" or (value != setting.default and setting.name != "shape"):
                words.append(_setting_text(setting, value))
        return ", ".join(words + self.remarks(case))

    def remarks(self, case: Case) -> list[str]:
        """What a description should say beyond shapes and settings."""
        return []

    def for_oracle(self, case: Case) -> Case:
        if vars(self).get("clamp") is None:
            return case
        unclamped: dict[str, Any] = {"clamp": None}
        operator = replace(self, **unclamped)
        params = {**case.params, **operator._clamp(case.tensors)}
        return replace(case, operator=operator, params=params)

    def tflite(self, case: Case) -> TfliteOperator:
        settings = self.tflite_settings(case)
        builtin = next(b for b in self.builtins if b.implies.items() <= settings.items())
        constants = self.constants(case)
        return TfliteOperator(
            builtin.name,
            builtin.code,
            builtin.options_type,
            tuple((field.slot, field.type, field.written(settings)) for field in builtin.fields),
            tuple(name for name in builtin.inputs if name in case.tensors or name in constants),
            constants,
        )

    def tflite_settings(self, case: Case) -> dict[str, Any]:
        check_fused_clamp(case)
        self.check_scales_give_params(case)
        return dict(vars(self))

    def check_scales_give_params(self, case: Case) -> None:
        scaling = {} if case.input.quantization is None else self.scaling(case.tensors)
        if any(case.params[name] != value for name, value in scaling.items()):
            raise UnsupportedError("no ready multipliers; give scales")

    def _clamp(self, tensors: Tensors) -> dict[str, Any]:
        if CLAMP not in self.params:
            return {}
        if (clamp := vars(self).get("clamp")) is None:
            return {"clamp": activation_clamp(self.fused, tensors["output"])}
        return {"clamp": explicit_clamp(clamp, tensors["output"])}

    def _ready(self, ready: Mapping[str, Any], scaling: Mapping[str, Any]) -> dict[str, Any]:
        """A single value stands for each channel's."""
        declared = {p.name: p for p in self.params if p.name in scaling}
        if ready and ready.keys() != declared.keys():
            raise InputError(f"Give all of {', '.join(declared) or 'nothing'}, or none of them.")
        parsed = {name: declared[name].parse(value) for name, value in ready.items()}
        for name, values in parsed.items():
            if isinstance(values, tuple):
                count = len(scaling[name])
                if len(values) not in (1, count):
                    raise InputError(f"Give the {name} with 1 or {count} values.")
                parsed[name] = values * (count // len(values))
        return parsed


@dataclass(frozen=True)
class Unary(Layer):
    def case(self, name: str, input: Tensor, **options: Any) -> Case:
        """A case with its expected output. The options are those of `assemble`."""
        return self.assemble(name, {"input": input}, **options)


def shapes_of(tensors: Tensors) -> dict[str, Shape]:
    for role, tensor in tensors.items():
        if not isinstance(tensor, Tensor):
            raise InputError(f"The {role} must be a Tensor: wrap it as Tensor({role}).")
        if not tensor.shape:
            raise InputError(f"The {role} is a scalar. Give it one dimension of size 1.")
    return {role: tensor.shape for role, tensor in tensors.items()}


def centred(tensor: Tensor) -> Int64Array:
    """The codes less their zero point."""
    assert tensor.quantization is not None
    codes: Int64Array = tensor.data.astype(np.int64)
    if not all_within(tensor.zero_point, 0, 0):
        codes -= tensor.quantization.spread(tensor.zero_point, codes.shape)
    return codes


def bounds_of(case: Case) -> tuple[float, float]:
    """Of the output: its clamp, or else its type's."""
    bounds: tuple[float, float] = case.params.get("clamp") or activation_clamp("none", case.output)
    return bounds


def clamped(case: Case, values: Array) -> Array:
    low, high = bounds_of(case)
    if values.dtype == np.int64:  # On integers, np.clip spends most of its time on the bounds.
        values = np.minimum(np.maximum(values, low), high)
    else:
        values = np.clip(values, low, high)
    return values.astype(case.output.data.dtype)


def check_one_scale(role: str, tensor: Tensor) -> None:
    if tensor.dtype == "float32":
        return
    if tensor.quantization is None:
        raise InputError(f"The {role} is {tensor.dtype} with no scale. Give it a Quantization.")
    if tensor.scale.size > 1:
        raise InputError(f"Integer kernels take one scale for the {role}. Use per-tensor.")


def check_rank(shapes: Shapes, **layouts: str) -> None:
    for role, layout in layouts.items():
        if len(shapes[role]) != len(layout):
            raise InputError(f"The {role} must be {layout}, and is {shape_text(shapes[role])}.")


def check_fused_clamp(case: Case) -> None:
    if bounds_of(case) != activation_clamp(case.params.get("activation", "none"), case.output):
        raise UnsupportedError("no explicit clamp; use a fused activation")


def _setting_text(setting: Parameter, value: Any) -> str:
    name = setting.name.replace("_", " ")
    if setting.name == "activation":
        return str(value)
    if isinstance(value, bool):
        return name
    if isinstance(value, tuple):
        joint = "x" if "x" in setting.kind.metavar else ","
        return f"{name} {joint.join(f'{each:g}' for each in value)}"
    return f"{name} {value:g}" if isinstance(value, float) else f"{name} {value}"
