"""Recipes for operators with weights: solved for telling results, or quantized from floats."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from testgen.cases.base_recipe import BaseRecipe, CaseRequest, check_agrees, option
from testgen.cases.float_data import float_operands, reals_to_quantize
from testgen.cases.formats import Format
from testgen.cases.solver import ATTEMPTS, Problem, Solver, Values
from testgen.errors import InputError
from testgen.model.activation import ACTIVATIONS
from testgen.model.calibration import (
    CONVENTION,
    CONVENTION_HELP,
    QUANT,
)
from testgen.model.case import Case
from testgen.model.checks import output_shapes
from testgen.model.operator import Operator
from testgen.model.parameters import FLAG, Parameter, choice
from testgen.model.ports import Shape
from testgen.model.tensor import QuantizationType, Tensor
from testgen.ops.conv._own_data import PER_TENSOR, check_quantization, in_usual_axes, quantized
from testgen.quant.arrays import FLOAT32_MAX, Array, power_of_two_above

# A thin shape may never reach both bounds, so later attempts need only escape the clamp.
_BOUNDED_ATTEMPTS = 12
_PER_TENSOR_HELP = f"The quantization: {PER_TENSOR}."
_DATA_HELP = {
    "input": "Your own input, with or without its batch dimension.",
    "filter": "Your own weights. Without --bias-data, the case has no bias.",
    "bias": "Your own bias.",
}

VALUE_SPACE = {
    "limit": ("none", "saturate", "relu", "relu6", "relu_n1_to_1"),
    "data": ("full", "small", "same_sign"),
    "input_zero_point": ("inside", "lowest", "highest", "zero"),
    "bias": (True, False),
    "per_channel": (True, False),
    "dyadic": (False, True),
}


def value_options(limit: str, bias: bool, **row: Any) -> dict[str, Any]:
    """Arranges the factors of VALUE_SPACE."""
    return {**row, "no_bias": not bias, "activation" if limit in ACTIVATIONS else "limit": limit}


@dataclass(frozen=True)
class WeightedRecipe(BaseRecipe):
    """Here, filters always have their output channels first."""

    about_own_data = ("convention", "input_quant", "filter_quant", "output_quant", "filter_layout")
    layouts: ClassVar[tuple[str, ...]]
    """Axis orders of the user's filter, the operator's own first."""
    exact_product: ClassVar[bool] = False
    """Whether builds disagree unless input scale x a single weight scale is exact in float32."""

    operator: Any
    _: KW_ONLY
    values: Values | None = field(default_factory=Values)
    """Without them, floats are quantized as a converter would."""
    no_bias: bool = option(FLAG, False, "Leave the bias out.")
    convention: str | None = option(CONVENTION, None, CONVENTION_HELP)
    input_quant: str | None = option(QUANT, None, _PER_TENSOR_HELP)
    filter_quant: str | None = option(
        QUANT, None, "The quantization, such as per-channel-symmetric or per-tensor-asymmetric."
    )
    output_quant: str | None = option(QUANT, None, _PER_TENSOR_HELP)

    @abstractmethod
    def drawn_filter_shape(self) -> Shape: ...

    @staticmethod
    @abstractmethod
    def channels(operator: Any, weights: Shape) -> int:
        """The input channels that a filter of this shape takes."""

    @property
    def filter_shape(self) -> Shape:
        return self.given["filter"].shape if "filter" in self.given else self.drawn_filter_shape()

    def shapes(self) -> dict[str, Shape]:
        sizes, axis = list(self.filter_shape), self.operator.channel_axis
        bias = self.given["bias"].shape if "bias" in self.given else (sizes[0],)
        sizes[0], sizes[axis] = sizes[axis], sizes[0]
        return {"input": self.input, "filter": tuple(sizes)} | (
            {} if self.no_bias else {"bias": bias}
        )

    @classmethod
    def like(cls, other: "WeightedRecipe", operator: Operator, **shapes: Any) -> Self:
        """With the name and the numbers of another operator's recipe."""
        kept = {name: getattr(other, name) for name in ("level", "aims", "values", "no_bias")}
        return cls(other.name, operator, **shapes, **kept)

    def with_values(self, **changes: Any) -> Self:
        return self.but(values=replace(self.values or Values(), **changes))

    @classmethod
    def options(cls, operator: type[Operator]) -> tuple[Parameter, ...]:
        layout = Parameter("filter_layout", choice(*cls.layouts), "Axis order of --filter-data.")
        return (*super().options(operator), layout)

    @classmethod
    def data_help(cls, port: str) -> str:
        return _DATA_HELP[port]

    @classmethod
    def from_options(cls, name: str, operator: type[Operator], options: Mapping[str, Any]) -> Self:
        """The fields of its Values may stand among the others."""
        others = {key: value for key, value in options.items() if key not in Values.notes}
        values = Values(**{key: options[key] for key in options.keys() - others.keys()})
        return super().from_options(name, operator, {"values": values, **others})

    @classmethod
    def requested(
        cls,
        operator: type[Operator],
        options: Mapping[str, Any],
        given: Mapping[str, Array],
        formats: Sequence[Format],
    ) -> Self:
        options, configured = dict(options), operator.configured(options)
        given = in_usual_axes(given, cls.layouts[0], options.pop("filter_layout", None), configured)
        if "bias" in given and options.get("no_bias"):
            raise InputError("--bias-data and --no-bias contradict each other. Drop one.")
        if "filter" in given:
            weights = given["filter"].shape
            check_agrees("filters", options.get("filters") and (options["filters"],), weights[:1])
            check_agrees("kernel", options.get("kernel"), weights[1:3])
            options["no_bias"] = "bias" not in given
            if "input" not in {*given, *options}:
                options["input"] = (*cls.input[:-1], cls.channels(configured, weights))
        elif "bias" in given and "filters" in cls.notes:
            options.setdefault("filters", given["bias"].size)
        recipe = super().requested(operator, {**options, "values": None}, given, formats)
        check_quantization(recipe, all(each.is_float for each in formats))
        return recipe

    def asked(self, name: str) -> QuantizationType | None:
        asked = getattr(self, f"{name}_quant")
        return asked and QuantizationType(asked)

    def make(self, request: CaseRequest) -> Case | None:
        if self.values is None:
            return self._converted(request)
        if request.format == ("int16", 32) and self.no_bias:
            return None  # Without a bias, the two 16x8 formats are one.
        if self.values.filter_zero_points != "none" and request.format.dtype != "int8":
            return None
        output_shapes(self.operator, self.shapes())
        if request.format.is_float:
            return self._telling_floats(request)
        return self._solved(request, self.values)

    def _case(
        self, request: CaseRequest, operands: Sequence[Any], clamp: Any = None, **more: Any
    ) -> Case:
        """`clamp` is for a recipe that wants an explicit one."""
        operator, (x, weights, bias) = self.operator, operands
        if self.values is not None and self.values.limit == "explicit":
            operator = replace(operator, clamp=clamp)
        if operator.channel_axis:
            weights = weights.swapaxes(0, operator.channel_axis)
        bias = None if self.no_bias else bias
        case: Case = operator.case(request.name, x, weights, bias, aims=request.aims, **more)
        return case

    def _solved(self, request: CaseRequest, values: Values) -> Case:
        operator, shape = self.operator, self.filter_shape
        problem = Problem(
            lambda x, weights: operator.product_sums(x, weights.swapaxes(0, operator.channel_axis)),
            operator.activation,
            has_bias=not self.no_bias,
            exact_product=self.exact_product and (not values.per_channel or shape[0] == 1),
        )
        *operands, output, clamp = Solver(values, problem, request).solve(self.input, shape)
        return self._case(request, operands, clamp, output=output)

    def _telling_floats(self, request: CaseRequest) -> Case:
        shapes, activation = (self.input, self.filter_shape), self.operator.activation
        for attempt in range(1 if request.hurried else 2 * ATTEMPTS + 1):
            operands = list(map(Tensor, float_operands(request.draw, *shapes, activation)))
            case = self._case(request, operands, (-2.5, 3.25))
            results, (low, high) = case.output.data, case.params["clamp"]
            bounds = [bound for bound in (low, high) if abs(bound) < FLOAT32_MAX]
            reached = attempt >= _BOUNDED_ATTEMPTS or all(bound in results for bound in bounds)
            if reached and 2 * ((results > low) & (results < high)).sum() >= results.size:
                break
        return case

    def _converted(self, request: CaseRequest) -> Case:
        number_format = request.format
        draw = float_operands if number_format.is_float else reals_to_quantize
        drawn = draw(request.draw, self.input, self.filter_shape, self.operator.activation)
        data = {**dict(zip(("input", "filter", "bias"), drawn, strict=True)), **self.given}
        if number_format.is_float:
            return self._case(request, [Tensor(each.astype(np.float32)) for each in data.values()])

        x, weights = (
            quantized(self, name, data[name], number_format) for name in ("input", "filter")
        )
        bias = Tensor(data["bias"] if weights.reals is None else data["bias"].astype(np.float32))
        if self.exact_product and weights.scale.size == 1 and "input" not in self.given:
            scale = np.array([power_of_two_above(float(x.scale[0]))])
            x = x.with_quantization(scale=scale, value_range=None)
        more = {"bias_bits": number_format.bias_bits, "output": self.asked("output")}
        return self._case(request, (x, weights, bias), **more)
