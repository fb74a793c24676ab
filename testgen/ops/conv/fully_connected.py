"""Fully connected: a batch of rows, and a filter of [outputs, depth]."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from testgen.cases.base_recipe import CaseRequest, check_agrees, shape_option
from testgen.cases.covering import Sizes
from testgen.cases.fast_paths import FastPath
from testgen.cases.formats import Format
from testgen.cases.solver import Values
from testgen.errors import InputError, UnsupportedError
from testgen.faults.catalogue import Traits
from testgen.faults.fault import Tag
from testgen.limits import shape_text
from testgen.model.activation import explicit_clamp, fused_activation
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import Answer, TensorFlow
from testgen.model.model_layer import ModelLayer
from testgen.model.operator import Operator
from testgen.model.parameters import COUNT, FLAG, SHAPE, Kind
from testgen.model.ports import Port, Shape
from testgen.model.settings import Setting, setting
from testgen.model.tensor import Tensor, shapes_of
from testgen.ops.conv import _families as families
from testgen.ops.conv import _faults as conv
from testgen.ops.conv._conv2d import FILTERS_HELP, ConvRecipe, as_conv2d
from testgen.ops.conv._frameworks import bias_type, check_in_micro, with_a_bias
from testgen.ops.conv._kernel import ConvKernel
from testgen.ops.conv._path_faults import ON_ANY_PATH
from testgen.ops.conv._paths import NUMBERS, number_options
from testgen.ops.conv._recipe import VALUE_SPACE, WeightedRecipe, value_options
from testgen.ops.conv._traits import OF_PIXELS, traits_of
from testgen.ops.conv._weighted import Weighted, weighted_ports
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array
from testgen.quant.rounding import Rounding

_ROWS = Kind(
    "BxK",
    "a depth after up to five other sizes, such as 2x64 or 1x30x5",
    lambda value: (1, *sizes) if len(sizes := SHAPE.parse(value)) == 1 else sizes,
)
_LEADING_AXES = ("batch", "rows", "columns", "planes", "blocks")


def _as_rows(values: Array) -> Array:
    return values.reshape(-1, values.shape[-1])


def _lowered(case: Case) -> Case:
    """As a 1x1 convolution of a batch of single pixels."""
    matrices = {name: each for name, each in case.tensors.items() if name != "bias"}
    return as_conv2d(
        case, {n: t.with_data(_as_rows(t.data)[:, None, None]) for n, t in matrices.items()}
    )


def _in_tensorflow(case: Case, tensorflow: TensorFlow) -> Answer:
    if case.dtype == "float32":
        return tensorflow.reference_kernel(case)
    if case.rounding is Rounding.FLOAT64:
        return with_a_bias(case, tensorflow)
    how = "as a 1x1 convolution, since TensorFlow's own fully connected kernel rounds otherwise"
    answer = with_a_bias(_lowered(case), tensorflow, how)
    return answer._replace(outputs={"output": answer.outputs["output"].reshape(case.output.shape)})


def _check_in_micro(case: Case) -> None:
    takes_an_offset = case.dtype == "int8" and case.tensors["filter"].scale.size == 1
    check_in_micro(case, *["filter"] * takes_an_offset)
    if case.dtype == "int4" and case.tensors["filter"].scale.size > 1:
        raise UnsupportedError("no per-channel int4 fully-connected; use one weight scale")


def _check_symmetric_weights(case: Case) -> None:
    weights = case.tensors["filter"]
    if weights.quantization is not None and weights.zero_point.any():
        raise UnsupportedError("no zero point on weights, which it asserts; use symmetric ones")


def _imported(layer: ModelLayer) -> Case:
    """A model's input may have any rank, and is taken as rows."""
    if layer.options["weights_format"]:
        raise UnsupportedError("its weights are shuffled")
    x, depth = layer.inputs["input"], layer.inputs["filter"].shape[-1]
    rows = x if x.data.size % depth else x.with_data(x.data.reshape(-1, depth))
    return layer._replace(inputs={**layer.inputs, "input": rows}).case()


@dataclass(frozen=True)
class FullyConnected(Weighted):
    name = "fully-connected"
    dtypes = ("int8", "int4", "int16", "float32")
    bias_widths = (64, 32)
    may_scale_in_float64 = True
    ports = weighted_ports("batch, channels", "filters, channels", "filters")
    builtins = (
        Builtin(
            "FULLY_CONNECTED",
            more_fields={"weights_format": lambda _: 0, "quantized_bias_type": bias_type},
            ignored=("asymmetric_quantize_inputs",),
            imported=_imported,
            micro_check=_check_in_micro,
            micro_asserts=_check_symmetric_weights,
            in_tensorflow=_in_tensorflow,
        ),
    )

    activation: str = fused_activation()
    clamp: tuple[float, float] | None = explicit_clamp()
    keep_dims: bool = setting(
        FLAG,
        False,
        "Keep the input's leading axes in the output, instead of merging them.",
        Setting((), implied=lambda t: len(t["output"].shape) > 2, tflite=("keep_num_dims",)),
    )
    rank: int = setting(COUNT, 2, "", Setting((), implied=lambda t: max(len(t["input"].shape), 2)))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rank > 2:
            self.use_ports(
                Port("input", axes=", ".join((*_LEADING_AXES[: self.rank - 1], "channels")))
            )

    def for_input(self, shape: Shape) -> Self:
        rank = max(len(shape), 2)
        return (
            self
            if rank == self.rank == 2 and not self.keep_dims
            else replace(self, rank=rank, keep_dims=self.keep_dims and rank > 2)
        )

    def case(self, name: str, input: Tensor, *others: Any, **options: Any) -> Case:
        """As `Weighted.case`, for an input of two or more axes."""
        operator = self.for_input(shapes_of({"input": input})["input"])
        return Weighted.case(operator, name, input, *others, **options)

    def result_shape(self, image: Shape, weights: Shape) -> Shape:
        if image[-1] != weights[1]:
            raise InputError(
                f"The filter {shape_text(weights)} takes rows of {weights[1]}, and the input's "
                f"have {image[-1]}. Check the filter's layout: it is outputs x depth."
            )
        return (*image[:-1], weights[0]) if self.keep_dims else (math.prod(image[:-1]), weights[0])

    def products(self, image: Array, weights: Array) -> Array:
        sums: Array = (image if self.keep_dims else _as_rows(image)) @ weights.T
        return sums


@dataclass(frozen=True)
class Dense(WeightedRecipe):
    layouts = ("oi", "io")
    exact_product = True

    input: Shape = shape_option(_ROWS, (1, 256))
    filters: int = shape_option(COUNT, 64, FILTERS_HELP)

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "operator", self.operator.for_input(self.input))

    def drawn_filter_shape(self) -> Shape:
        return self.filters, self.input[-1]

    def make(self, request: CaseRequest) -> Case | None:
        """More axes than two are drawn as rows."""
        if len(self.input) == 2:
            return super().make(request)
        rows = self.but(input=(math.prod(self.input[:-1]), self.input[-1])).make(request)
        if rows is None:
            return None
        operator = replace(self.operator, clamp=vars(rows.operator)["clamp"])
        x = rows.input.with_data(rows.input.data.reshape(self.input))
        case: Case = operator.rebuilt(rows, {"input": x})
        return case

    @classmethod
    def requested(
        cls,
        operator: type[Operator],
        options: Mapping[str, Any],
        given: Mapping[str, Array],
        formats: Sequence[Format],
    ) -> Self:
        if "input" not in given or (x := given["input"]).ndim <= 2:
            return super().requested(operator, options, given, formats)
        check_agrees("input", options.get("input"), x.shape)
        rows = super().requested(
            operator, {**options, "input": None}, {**given, "input": _as_rows(x)}, formats
        )
        return rows.but(input=x.shape, operator=operator.configured(options))

    @staticmethod
    def channels(operator: FullyConnected, weights: Shape) -> int:
        return weights[1]


def _adapted(recipe: ConvRecipe) -> Iterator[Dense]:
    """Pixels become rows. Most kernels take one weight scale, so each comes with one too."""
    depth = recipe.input[3] * math.prod(recipe.kernel)
    shape = min(math.prod(recipe.input[:3]), 7 if depth < 100 else 3), depth
    operator = FullyConnected.configured(vars(recipe.operator))
    yield (rows := Dense.like(recipe, operator, input=shape, filters=recipe.filters))
    assert recipe.values is not None
    if recipe.values.per_channel:
        factors = recipe.values.factors
        for index, factor in enumerate(dict.fromkeys(factors[:: max(len(factors) // 6, 1)])):
            single = rows.with_values(per_channel=False, factors=(factor,) * len(factors))
            yield single.but(name=f"{recipe.name}_one_scale_{index}", level="default")
        if not factors:
            yield rows.with_values(per_channel=False).but(name=f"{recipe.name}_one_scale")


_EXAMPLE = "--input 2x256 --filters 10 --filter-quant per-tensor-symmetric --run"
SPEC = OperatorSpec(FullyConnected, _EXAMPLE, Dense)
SPEC.families.borrow((*families.OF_ARITHMETIC, families.long_sums), _adapted)
SPEC.families.cross(
    {
        "depth": Sizes((1, 2, 3, 4, 7, 8, 16, 19, 32, 53)),
        "filters": Sizes((1, 2, 3, 4, 5, 8, 11, 16, 19)),
        "batch": (1, 2, 3),
        **VALUE_SPACE,
    },
    lambda batch, depth, **row: value_options(input=(batch, depth), **row),
)
SPEC.families.cross_paths(
    (
        FastPath("one_scale", {"per_channel": (False,)}),
        FastPath("weight_zero_point", {"filter_zero_points": ("one",)}),
        FastPath("one_zero_point", {"filter_zero_points": ("one",), "per_channel": (False,)}),
    ),
    {"depth": (19, 1, 4, 7, 16, 38), "filters": (7, 1, 2, 3, 8), "batch": (2, 1), **NUMBERS},
    lambda batch, depth, filters, **row: (
        number_options(batch, filters, input=(batch, depth), **row) | {"filters": filters}
    ),
)


@SPEC.family(FaultClass.NARROW_INTEGERS)
def long_dimensions() -> Iterator[Dense]:
    """One thin dimension crosses the limit of an 8-bit or a 16-bit index."""
    one_scale = Dense("", FullyConnected(), values=Values(per_channel=False))
    yield one_scale.but(name="filters_past_255", input=(2, 2), filters=259)
    yield one_scale.but(name="batch_past_255", input=(259, 2), filters=1)
    yield one_scale.but(name="depth_past_32767", input=(2, 33001), filters=3, level="thorough")
    yield one_scale.but(name="filter_past_65535", input=(2, 259), filters=263, level="thorough")


@SPEC.family(FaultClass.AXES, FaultClass.BATCH, extended=True)
def more_axes() -> Iterator[Dense]:
    """Every leading axis counts as rows, with and without a place in the output."""
    like = Dense("", FullyConnected(), filters=5, values=Values(per_channel=False))
    for shape in ((1, 6, 5), (3, 1, 8), (2, 3, 19), (2, 1, 3, 4), (2, 3, 2, 2, 3)):
        for word, keeps in (("rows", False), ("kept", True)):
            yield like.but(
                name=f"input_{shape_text(shape)}_{word}",
                operator=FullyConnected(keep_dims=keeps),
                input=shape,
                level="smoke" if shape == (2, 3, 19) else "default",
            )


def _traits(case: Case) -> Traits:
    return {trait: trait not in OF_PIXELS for trait in traits_of(_lowered(case))}


SPEC.catalogue.lowered, SPEC.catalogue.traits = _lowered, [_traits]
SPEC.catalogue.kernel_type = ConvKernel
SPEC.include(ON_ANY_PATH.without(Tag.IMAGE, Tag.GROUPS))
SPEC.faults_of(FaultClass.AXES)("the filter is read as depth x outputs", conv.READ_AS_HWIO.output)
