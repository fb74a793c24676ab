"""Transposed convolution: each input pixel adds the OHWI filter into a larger NHWC image."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from testgen.cases.base_recipe import shape_option
from testgen.cases.covering import Sizes
from testgen.cases.fast_paths import FastPath
from testgen.cases.windows import EXPLICIT_PADS
from testgen.errors import InputError
from testgen.faults import loops, outputs
from testgen.faults.catalogue import Traits
from testgen.faults.fault import has_zero_points, wrapped
from testgen.faults.kernel import FaultyKernel
from testgen.limits import check_size, shape_text
from testgen.model.activation import explicit_clamp, fused_activation
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import Answer, TensorFlow
from testgen.model.operator import Operator
from testgen.model.parameters import COUNT, IMAGE, PAIR
from testgen.model.ports import Shape, Shapes
from testgen.model.settings import Setting, setting
from testgen.model.tensor import Tensors, shapes_of
from testgen.model.window import IMAGE_AXES, Pads, Pair, Window
from testgen.model.window_settings import padding_rule_or_pads, window_stride
from testgen.ops.conv import _families as families
from testgen.ops.conv import _sum_faults
from testgen.ops.conv._conv2d import FILTERS_HELP, KERNEL_HELP, ConvRecipe
from testgen.ops.conv._frameworks import check_in_micro, with_a_bias
from testgen.ops.conv._recipe import VALUE_SPACE, WeightedRecipe, value_options
from testgen.ops.conv._weighted import Weighted, weighted_ports
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array
from testgen.words import counted

_OUTPUT_SIZE = Setting((), implied=lambda tensors: tensors["output"].shape[1:3])


def _in_tensorflow(case: Case, tensorflow: TensorFlow) -> Answer:
    if case.params["padding"] != "explicit":
        return with_a_bias(case, tensorflow)
    operator: Any = case.operator
    (top, _, left, _), (height, width) = case.params["pads"], case.output.shape[1:3]
    uncut = replace(operator, padding="valid", output_size=operator.window(case.shapes).padded)
    answer = with_a_bias(
        Operator.rebuilt(uncut, case, {}), tensorflow, "with the pads cut off later"
    )
    kept = answer.outputs["output"][:, top : top + height, left : left + width]
    return answer._replace(outputs={"output": kept})


@dataclass(frozen=True)
class TransposeConv2D(Weighted):
    """Its pads are those of the convolution that leads from its output back to its input."""

    name = "transpose-conv2d"
    ports = weighted_ports(IMAGE_AXES, "filters, kernel height, kernel width, channels", "filters")
    builtins = (
        Builtin(
            "TRANSPOSE_CONV",
            inputs=("output_shape", "filter", "input", "bias"),
            constants={"output_shape": lambda case: case.output.shape},
            ignored=("quantized_bias_type",),
            micro_check=check_in_micro,
            micro_arena=lambda case: 4 * case.output.data.nbytes,
            in_tensorflow=_in_tensorflow,
        ),
    )

    stride: Pair = window_stride(
        help="Output pixels from one input pixel to the next: height, width."
    )
    padding: str | Pads = padding_rule_or_pads(fill=lambda case: None)
    output_size: Pair | None = setting(
        PAIR,
        None,
        "The output's height and width, where several fit.  [default: as in Keras]",
        _OUTPUT_SIZE,
    )
    activation: str = fused_activation()
    clamp: tuple[float, float] | None = explicit_clamp()

    def window(self, shapes: Shapes) -> Window:
        kernel = shapes["filter"][1], shapes["filter"][2]
        image = shapes["input"][1:3]
        usual = self.least_size(image, kernel)
        if isinstance(self.padding, str):  # Keras fills whole strides.
            usual = np.maximum(usual, np.multiply(image, self.stride))
        height, width = self.output_size or usual.tolist()
        return Window((height, width), kernel, self.stride, (1, 1)).with_padding(self.padding)

    def least_size(self, image: Shape, kernel: Shape) -> Array:
        """Of the outputs that go with an input of this height and width."""
        reach = np.array(1 if self.padding == "same" else kernel)
        if not isinstance(self.padding, str):
            reach -= np.add(self.padding[::2], self.padding[1::2])
        sizes: Array = (np.array(image) - 1) * self.stride + reach
        return sizes

    def result_shape(self, image: Shape, weights: Shape) -> Shape:
        if weights[3] != image[3]:
            raise InputError(
                f"The filter {shape_text(weights)} (OHWI) takes "
                f"{counted(weights[3], 'channel')}, and the "
                f"input has {image[3]}. Check the filter's layout."
            )
        window = self.window({"input": image, "filter": weights})
        if min(window.image) < 1:
            raise InputError("These pads would take away the whole output. Use smaller ones.")
        if window.output != image[1:3]:
            raise InputError(
                f"An output of {shape_text(window.image)} does not go with an input of "
                f"{shape_text(image[1:3])} at this stride and padding. Drop the output size."
            )
        check_size("The padded output", (image[0], *window.padded, weights[0]))
        return (image[0], *window.image, weights[0])

    def products(self, image: Array, weights: Array) -> Array:
        window = self.window({"input": image.shape, "filter": weights.shape})
        return _scatter(window.image, window.stride, window.pads[::2], image, weights)

    def rebuilt(self, case: Case, tensors: Tensors) -> Case:
        """The output keeps what it has beyond the least that goes with the input."""
        old, new = case.shapes, shapes_of({**case.tensors, **tensors})
        before, after = (self.least_size(s["input"][1:3], s["filter"][1:3]) for s in (old, new))
        size = after + (old["output"][1:3] - before) % self.stride
        return Operator.rebuilt(replace(self, output_size=tuple(size.tolist())), case, tensors)


def _scatter(size: Shape, stride: Pair, origin: Shape, image: Array, weights: Array) -> Array:
    """`origin` is where the output starts among all the pixels that the filter reaches."""
    (batch, rows, columns, _), (filters, height, width, _) = image.shape, weights.shape
    spans = (rows - 1) * stride[0] + 1, (columns - 1) * stride[1] + 1
    reached = (
        max(spans[0] + height, origin[0] + size[0]),
        max(spans[1] + width, origin[1] + size[1]),
    )
    sums = np.zeros((batch, *reached, filters), image.dtype)
    for y, x in np.ndindex(height, width):
        pixels = sums[:, y : y + spans[0] : stride[0], x : x + spans[1] : stride[1]]
        pixels += image @ weights[:, y, x].T
    return sums[:, origin[0] : origin[0] + size[0], origin[1] : origin[1] + size[1]]


@dataclass(frozen=True)
class Transposed(WeightedRecipe):
    layouts = ("ohwi", "hwoi", "iohw")

    input: Shape = shape_option(IMAGE, (1, 7, 7, 16))
    filters: int = shape_option(COUNT, 8, FILTERS_HELP)
    kernel: Pair = shape_option(PAIR, (3, 3), KERNEL_HELP)

    def drawn_filter_shape(self) -> Shape:
        return (self.filters, *self.kernel, self.input[3])

    @staticmethod
    def channels(operator: TransposeConv2D, weights: Shape) -> int:
        return weights[3]


def _adapted(recipe: ConvRecipe) -> Iterator[Transposed]:
    padding = recipe.operator.padding if isinstance(recipe.operator.padding, str) else "same"
    operator = TransposeConv2D.configured({**vars(recipe.operator), "padding": padding})
    shapes = {"input": recipe.input, "filters": recipe.filters, "kernel": recipe.kernel}
    yield Transposed.like(recipe, operator, **shapes)


def _arranged(batch: int, size: Pair, channels: int, short: bool, **row: Any) -> dict[str, Any]:
    """`short` takes the smallest output that goes with the input, and not Keras's."""
    least = TransposeConv2D(row["stride"], row["padding"]).least_size(size, row["kernel"]).tolist()
    return value_options(
        input=(batch, *size, channels), output_size=least if short else None, **row
    )


_EXAMPLE = "--input 1x7x7x16 --filters 8 --kernel 3x3 --stride 2 --padding same --run"
SPEC = OperatorSpec(TransposeConv2D, _EXAMPLE, Transposed)
SPEC.families.borrow((*families.OF_ARITHMETIC, families.long_sums), _adapted)
SPEC.families.cross(
    {
        "kernel": ((1, 1), (2, 2), (3, 3), (1, 3), (4, 1), (2, 5), (4, 3)),
        "stride": ((1, 1), (2, 2), (1, 2), (2, 1), (3, 3), (1, 3), (4, 2)),
        "size": ((1, 1), (1, 4), (3, 1), (2, 2), (3, 4)),
        "channels": Sizes((1, 3, 4, 16, 19)),
        "filters": Sizes((1, 2, 4, 5, 9)),
        "padding": ("same", "valid"),
        "short": (False, False, True),
        "batch": (1, 3),
        **{key: VALUE_SPACE[key] for key in ("limit", "bias", "input_zero_point")},
    },
    _arranged,
)
# With many channels and a short stride, a kernel may run it as a convolution of a spread-out input.
SPEC.families.cross_paths(
    (FastPath("deep", {}, {"stride": ((3, 1), (2, 3))}),),
    {
        "stride": ((2, 2), (1, 2), (2, 1), (1, 1)),
        "channels": (19, 32),
        "kernel": ((3, 3), (2, 2), (1, 2), (4, 3)),
        "size": ((2, 3), (1, 1), (3, 2)),
        "filters": (5, 1, 4),
        "padding": ("same", "valid"),
        "short": (False,),
        "batch": (2, 1),
        "limit": ("relu_n1_to_1", "none"),
        "bias": (True, False),
    },
    _arranged,
)


@SPEC.family(FaultClass.PADDING, FaultClass.AXES)
def overlaps_and_gaps() -> Iterator[Transposed]:
    """Windows that overlap, touch and leave gaps, unequally on the two axes."""
    operator, image = TransposeConv2D, (1, 3, 4, 2)
    for rule in ("same", "valid"):
        yield Transposed(f"overlap_{rule}", operator((2, 1), rule), image, 3, (3, 4), level="smoke")
        yield Transposed(f"wide_overlap_{rule}", operator((1, 2), rule), image, 3, (6, 5))
        yield Transposed(f"gaps_{rule}", operator((2, 3), rule), image, 3, (1, 2), level="smoke")
    yield Transposed("channels_in_blocks", operator((2, 2)), (1, 2, 2, 5), 19, (2, 2))
    yield Transposed("width_past_255", operator((1, 2)), (1, 1, 131, 1), 1, (1, 3))


@SPEC.family(FaultClass.PADDING, FaultClass.AXES, extended=True)
def explicit_pads() -> Iterator[Transposed]:
    """Each side alone, all unlike, and PyTorch's even pads with and without its output padding."""
    for pads in EXPLICIT_PADS:
        for stride, channels in (((1, 1), 3), ((2, 3), 2), ((2, 2), 19)):
            name = f"pads_{'_'.join(map(str, pads))}_stride_{shape_text(stride)}"
            yield Transposed(name, TransposeConv2D(stride, pads), (1, 3, 4, channels), 3, (3, 4))
    longer = TransposeConv2D((2, 2), (1, 1, 1, 1), output_size=(6, 8))
    yield Transposed("output_padding", longer, (1, 3, 4, 2), 3, (3, 3), level="smoke")


@SPEC.family(FaultClass.PADDING)
def past_the_last_window() -> Iterator[Transposed]:
    """Last rows and columns that no input reaches, and so hold the bias alone."""
    for name, size in (("rows", (8, 10)), ("columns", (7, 12)), ("rows_and_columns", (8, 11))):
        for channels in (2, 19):
            operator = TransposeConv2D((2, 3), output_size=size)
            yield Transposed(
                f"unreached_{name}_{channels}", operator, (1, 3, 3, channels), 3, (3, 4)
            )
    operator = TransposeConv2D((2, 2), output_size=(5, 7))
    yield Transposed("unreached_at_stride_2", operator, (1, 2, 3, 19), 3, (2, 2))


def _scattered(k: FaultyKernel, **changes: Any) -> Array:
    right = {"stride": k.case.params["stride"], "origin": k.case.params["pads"][::2]}
    right |= {"image": k.case.input.levels, "weights": k.case.tensors["filter"].levels}
    arguments = right | {name: change(right[name]) for name, change in changes.items()}
    return k.stage.but(sums=_scatter(k.right.shape[1:3], **arguments))


def _in_gaps(k: FaultyKernel) -> Array:
    ones = [np.ones((1, *k.case.tensors[name].shape[1:3], 1)) for name in ("input", "filter")]
    params = k.case.params
    gaps: Array = _scatter(k.right.shape[1:3], params["stride"], params["pads"][::2], *ones) == 0
    return gaps


def _traits(case: Case) -> Traits:
    stride, kernel = case.params["stride"], case.tensors["filter"].shape[1:3]
    return {
        "a stride above 1": max(stride) > 1,
        "a stride above 2": max(stride) > 2,
        "a larger stride down than across": stride[0] > stride[1],
        "a larger stride across than down": stride[0] < stride[1],
        "a vertical stride beyond the filter": stride[0] > kernel[0],
        "a horizontal stride beyond the filter": stride[1] > kernel[1],
        "padding": any(case.params["pads"]),
        "an output height that the stride does not divide": case.output.shape[1] % stride[0],
        "more than 16 input channels": case.input.shape[3] > 16,
        "no bias": case.bias is None,
    }


SPEC.catalogue.traits.append(_traits)
SPEC.include(_sum_faults.FAULTS, loops.CHANNELS, loops.BATCHES, outputs.INPUT_ZERO_POINT_IGNORED)
add = SPEC.faults_of(FaultClass.AXES)
add("the strides are swapped", partial(_scattered, stride=lambda s: s[::-1]))
add("the vertical stride serves both axes", partial(_scattered, stride=lambda s: s[:1] * 2))
add("the top and left pads are swapped", partial(_scattered, origin=lambda o: o[::-1]))
add("the filter is flipped", partial(_scattered, weights=lambda w: w[:, ::-1, ::-1]))
add(
    "the filter is read as IHWO",
    partial(_scattered, weights=lambda w: w.reshape(w.swapaxes(0, 3).shape).swapaxes(0, 3)),
)
add = SPEC.faults_of(FaultClass.PADDING)
add("padding is ignored", partial(_scattered, origin=lambda o: (0, 0)))
add("leading pads stop at 1", partial(_scattered, origin=lambda o: np.minimum(o, 1)))
add(
    "the odd element of padding comes first",
    lambda k: _scattered(k, origin=lambda _: k.case.params["pads"][1::2]),
)
add("pixels between windows are never written", lambda k: k.where(_in_gaps(k), k.unwritten))
add(
    "pixels between windows get no bias",
    lambda k: k.where(_in_gaps(k), k.stage.but(bias=k.stage.bias * 0)),
)
SPEC.faults_of(FaultClass.ZERO_POINT, has_zero_points)(
    "the input less its zero point is held in 8 bits",
    partial(_scattered, image=lambda x: wrapped(x, 8)),
)
