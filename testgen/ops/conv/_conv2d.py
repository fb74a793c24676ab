"""The Conv2D operator, and its kind of recipe. The group's other operators borrow from both."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from testgen.cases.base_recipe import shape_option
from testgen.errors import InputError
from testgen.limits import shape_text
from testgen.model.activation import BOUNDS, explicit_clamp, fused_activation
from testgen.model.assembly import told_params
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.frameworks import Answer, TensorFlow
from testgen.model.parameters import COUNT, IMAGE, PAIR
from testgen.model.ports import Shape, Shapes
from testgen.model.settings import Setting, setting
from testgen.model.tensor import Tensors
from testgen.model.window import Pads, Pair, Sliding, Window, padded_window
from testgen.model.window_settings import padding_rule_or_pads, window_dilation, window_stride
from testgen.ops.conv._frameworks import bias_type, check_in_micro, with_a_bias
from testgen.ops.conv._recipe import WeightedRecipe
from testgen.ops.conv._weighted import Weighted, weighted_ports
from testgen.quant.arrays import Array
from testgen.words import counted

KERNEL_HELP, FILTERS_HELP = "Filter height and width.", "Output channels."
_PATCH_ELEMENTS_AT_ONCE = 1 << 22
_GROUPS = Setting(implied=lambda t: max(t["input"].shape[-1] // t["filter"].shape[-1], 1))


def _in_tensorflow(case: Case, tensorflow: TensorFlow) -> Answer:
    """Floats go through tf.nn, which shares no code with TensorFlow Lite."""
    if case.dtype != "float32":
        return with_a_bias(case, tensorflow)
    tf, params = tensorflow.module, case.params
    images = np.split(case.input.data, params["groups"], axis=3)
    filters = np.split(case.tensors["filter"].data.transpose(1, 2, 3, 0), params["groups"], axis=3)
    settings = list(params["stride"]), params["padding"].upper(), "NHWC", list(params["dilation"])
    result = tf.concat(
        [tf.nn.conv2d(*pair, *settings) for pair in zip(images, filters, strict=True)], 3
    )
    if case.bias is not None:
        result = tf.nn.bias_add(result, case.bias.data)
    stand_ins = {
        "as one convolution for each group": params["groups"] > 1,
        "with the fused activation as a step of its own": params["activation"] != "none",
    }
    output = np.array(tf.clip_by_value(result, *BOUNDS[params["activation"]]))
    return Answer({"output": output}, tuple(how for how, used in stand_ins.items() if used))


@dataclass(frozen=True)
class Convolution(Weighted, Sliding):
    """A filter that slides over an image."""

    stride: Pair = window_stride()
    dilation: Pair = window_dilation()
    padding: str | Pads = padding_rule_or_pads()

    def window(self, shapes: Shapes) -> Window:
        sizes = shapes["input"][1:3], shapes["filter"][1:3]
        return padded_window(*sizes, self.stride, self.dilation, self.padding)


@dataclass(frozen=True)
class Conv2D(Convolution):
    """NHWC images and OHWI filters."""

    name = "conv2d"
    dtypes = ("int8", "int4", "int16", "uint8", "float32")
    bias_widths = (64, 32)
    ports = weighted_ports(
        "batch, height, width, groups * channels",
        "groups * filters, kernel height, kernel width, channels",
        "groups * filters",
    )
    builtins = (
        Builtin(
            "CONV_2D",
            more_fields={"quantized_bias_type": bias_type},
            micro_dtypes=("int8", "int4", "int16", "float32"),
            micro_check=check_in_micro,
            in_tensorflow=_in_tensorflow,
        ),
    )

    groups: int = setting(COUNT, 1, "Groups that the channels are split into.", _GROUPS)
    activation: str = fused_activation()
    clamp: tuple[float, float] | None = explicit_clamp()

    def result_shape(self, image: Shape, weights: Shape) -> Shape:
        self.check_groups(image[3], weights[0])
        if weights[3] * self.groups != image[3]:
            raise InputError(
                f"The filter {shape_text(weights)} (OHWI) takes "
                f"{counted(weights[3], 'channel')}, and the "
                f"input {shape_text(image)} (NHWC) has {image[3] // self.groups} in each of "
                f"{counted(self.groups, 'group')}. Check the filter's layout and the groups."
            )
        return self.window({"input": image, "filter": weights}).output_shape(image, weights[0])

    def check_groups(self, channels: int, filters: int) -> None:
        for what, count in (("input channels", channels), ("filters", filters)):
            if count % self.groups:
                raise InputError(
                    f"{self.groups} groups do not divide the {count} {what}. "
                    "Use a number that divides both the input channels and the filters."
                )

    def products(self, image: Array, weights: Array) -> Array:
        window = self.window({"input": image.shape, "filter": weights.shape})
        return _multiply_patches(window.patches(window.pad(image)), weights)

    def over_windows(self, case: Case, patches: Array, inside: Array) -> Array:
        return patch_sums(patches, case.tensors["filter"].levels)


def patch_sums(patches: Array, weights: Array) -> Array:
    """Of integers or of floats, through float64."""
    sums = _multiply_patches(patches.astype(np.float64), weights.astype(np.float64, copy=False))
    return sums.astype(patches.dtype)


def as_conv2d(case: Case, tensors: Tensors, **settings: Any) -> Case:
    """The case with these tensors in place of its own, as a Conv2D with these settings."""
    operator = Conv2D.configured({**vars(case.operator), **settings})
    tensors = {**case.tensors, **tensors}
    params = {**case.params, **told_params(operator, tensors), "clamp": case.params["clamp"]}
    return Case(case.name, operator, params, tensors, case.rounding, case.tolerance)


@dataclass(frozen=True)
class ConvRecipe(WeightedRecipe):
    layouts = ("ohwi", "hwio", "oihw")

    input: Shape = shape_option(IMAGE, (1, 14, 14, 32))
    filters: int = shape_option(COUNT, 64, FILTERS_HELP)
    kernel: Pair = shape_option(PAIR, (3, 3), KERNEL_HELP)

    def drawn_filter_shape(self) -> Shape:
        self.operator.check_groups(self.input[3], self.filters)
        return (self.filters, *self.kernel, self.input[3] // self.operator.groups)

    @staticmethod
    def channels(operator: Conv2D, weights: Shape) -> int:
        return weights[3] * operator.groups


def _multiply_patches(patches: Array, weights: Array) -> Array:
    """One matrix product for each group, in pieces where the copied patches would be large."""
    pixels = patches.shape[:3]
    if patches.size > _PATCH_ELEMENTS_AT_ONCE and max(pixels) > 1:
        axis = pixels.index(max(pixels))
        halves = np.array_split(patches, 2, axis)
        return np.concatenate([_multiply_patches(half, weights) for half in halves], axis)
    count, group_channels = math.prod(pixels), weights.shape[3]
    groups = patches.shape[5] // group_channels
    if groups == 1:
        windows = np.ascontiguousarray(patches).reshape(count, -1)
        products: Array = windows @ weights.reshape(len(weights), -1).T
        return products.reshape(*pixels, len(weights))
    rows = patches.reshape(count, -1, groups, group_channels).transpose(2, 0, 1, 3)
    columns = weights.reshape(groups, len(weights) // groups, -1).transpose(0, 2, 1)
    sums: Array = np.ascontiguousarray(rows).reshape(groups, count, -1) @ columns
    return sums.transpose(1, 0, 2).reshape(*pixels, len(weights))
