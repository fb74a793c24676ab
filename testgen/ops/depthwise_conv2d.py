"""Depthwise convolution: NHWC images, and 1HWO filters with `depth_multiplier` for each channel."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from testgen.case import Case, Fault
from testgen.errors import InputError
from testgen.limits import shape_text
from testgen.ops import Kit
from testgen.ops.conv2d import faults as conv2d
from testgen.ops.conv2d.families import WINDOW_SPACE, around_the_kernel
from testgen.ops.conv2d.traits import Trait as T
from testgen.ops.shared.builtin import WINDOW_FIELDS, Builtin, Field, activation_field, pair_fields
from testgen.ops.shared.convolution import DILATION, WINDOW_SETTINGS, Convolution
from testgen.ops.shared.exact import Bilinear
from testgen.ops.shared.families import Families, Line, Sizes, line
from testgen.ops.shared.layer import CLAMP, CLAMP_PARAMS, FUSED, Shape, Shapes, check_rank
from testgen.ops.shared.lowering import ARITHMETIC_FAMILIES, as_conv2d, borrow_families
from testgen.ops.shared.mutants import always, chosen, mutants_of
from testgen.ops.shared.probe import CHANNEL_LOOP
from testgen.ops.shared.weighted import CHANNEL_SCALING_PARAMS, swapped_axes
from testgen.ops.shared.weighted_orders import VALUE_SPACE, make
from testgen.ops.shared.weighted_requests import KERNEL, Form, image_option, requested_cases
from testgen.ops.shared.window import PAD_PARAMS, STRIDE, Window
from testgen.parameters import COUNT, IMAGE, Parameter
from testgen.quant.arrays import Array

_MULTIPLIER = Parameter("depth_multiplier", COUNT, "Output channels for each input channel.", 1)
_FIELDS = (
    *WINDOW_FIELDS,
    Field(3, "Int32", "depth_multiplier"),
    activation_field(4),
    *pair_fields(5, "dilation", default=1),
)


@dataclass(frozen=True)
class DepthwiseConv2D(Convolution):
    name = "depthwise-conv2d"
    settings = (*WINDOW_SETTINGS, _MULTIPLIER, FUSED, CLAMP)
    params = (STRIDE, DILATION, *PAD_PARAMS, _MULTIPLIER, *CLAMP_PARAMS, *CHANNEL_SCALING_PARAMS)
    builtins = (Builtin("DepthwiseConv2D", 4, 2, _FIELDS, Convolution.roles),)
    dtypes = ("int8", "int4", "int16", "float32")
    channel_axis = 3

    depth_multiplier: int = 1
    activation: str = "none"
    clamp: tuple[float, float] | None = None

    def result_shape(self, image: Shape, weights: Shape) -> Shape:
        check_rank({"input": image, "filter": weights}, input="NHWC", filter="1HWO")
        if weights[0] != 1 or weights[3] != image[3] * self.depth_multiplier:
            raise InputError(
                f"The filter is {shape_text(weights)}. With {image[3]} input channel(s) and depth "
                f"multiplier {self.depth_multiplier}, it must be 1xHxWx"
                f"{image[3] * self.depth_multiplier}."
            )
        return self.slid_shape(image, weights)

    def bilinear(self, image: Shape, weights: Shape) -> Bilinear:
        return partial(_by_taps, self.window(image, weights))

    @classmethod
    def imported(
        cls, settings: dict[str, Any], shapes: Shapes, arrays: Mapping[str, Array]
    ) -> Self:
        """Newer converters leave the multiplier at 0, for the shapes to settle."""
        multiplier = max(shapes["filter"][-1] // shapes["input"][-1], 1)
        return cls(**{**settings, "depth_multiplier": multiplier})


def _by_taps(window: Window, image: Array, weights: Array) -> Array:
    repeated = np.repeat(image, weights.shape[3] // image.shape[3], axis=3)
    sums: Array = np.einsum("nyxhwc,hwc->nyxc", window.patches(window.pad(repeated)), weights[0])
    return sums


def lowered(case: Case) -> Case:
    weights = swapped_axes(case.tensors["filter"], 0, 3)
    return as_conv2d(case, {"filter": weights}, {"groups": case.input.shape[3]})


FORM = Form(
    DepthwiseConv2D,
    (image_option("1x14x14x32"), KERNEL),
    ("1hwo", "hwim"),
    lambda op, image, sizes: (image[3] * op.depth_multiplier, *sizes["kernel"], 1),
    channels=lambda operator, weights: weights[0] // operator.depth_multiplier,
)
family = Families(partial(make, FORM))


def _adapted(entry: Line) -> Iterator[Line]:
    """Conv2D's filters become channels. Its groups, or its one input channel, multiply them."""
    *pixels, channels = IMAGE.parse(entry.options["input"])
    filters, groups = int(entry.options["filters"]), entry.options.get("groups", 1)
    multiplier = 1
    if not entry.name.startswith("crossed"):
        channels = filters
    elif groups > 1 or channels == 1:
        channels, multiplier = channels // groups, filters // groups
        multiplier = multiplier if channels < 4 else 1 + multiplier % 4
    yield entry.but(input=(*pixels, channels), depth_multiplier=multiplier)


_SHAPES = ("padding", "strides_past_the_filter", "unequal_axes", "long_dimensions")
_CROSSED = ("fast_paths_crossed", "fast_paths_crossed_further")
borrow_families(family, (*ARITHMETIC_FAMILIES, *_SHAPES, *_CROSSED), _adapted)
family.vary(
    WINDOW_SPACE | {"depth_multiplier": Sizes((1, 1, 1, 1, 2, 4, 8))} | VALUE_SPACE,
    around_the_kernel,
)


@family(Fault.DILATION_GROUPS)
def multipliers() -> Iterator[Line]:
    """With several channels, so that the order of the outputs shows."""
    for multiplier in (2, 3, 4, 8):
        level = "smoke" if multiplier == 2 else "default"
        shape = {"input": "2x4x5x3", "kernel": "2x3", "padding": "same"}
        yield line(f"multiplier_{multiplier}", level, depth_multiplier=multiplier, **shape)
    yield line("dilation", "smoke", input="1x6x7x3", dilation=2, padding="same")


@family(Fault.ACCUMULATOR, Fault.TAILS)
def long_sums() -> Iterator[Line]:
    """Only a large filter makes a long sum here."""
    top = {"data": "peak", "input_zero_point": "lowest"}
    yield line("long_sum", input="1x25x27x5", kernel="25x25", **top)
    yield line("large_3x3_sum", "smoke", input="1x4x5x5", **top)
    yield line("mixed_shifts_3x3", input="1x4x5x7", data="small", padding="same")
    yield line("channels_past_128", input="1x3x4x133", padding="same")


_BY_NAME = {mutant.name: mutant for mutant in conv2d.MUTANTS if not mutant.path}
# With one input channel to a filter and each group's few filters, these have no place.
_OUT_OF_PLACE = (
    "input channel",
    "block of 16",
    "filters after",
    "every group",
    "HWIO",
    "group's",
    "groups in turn",
    "new byte",
    "of a byte",
)
_MUTANTS = [
    *(m for name, m in _BY_NAME.items() if not any(words in name for words in _OUT_OF_PLACE)),
    *CHANNEL_LOOP,
    *mutants_of(
        Fault.DILATION_GROUPS,
        always,
        {
            "the depth multiplier is the outer index": _BY_NAME[
                "filters go to groups in turn"
            ].output,
            "every output reads channel 0": lambda k: k.with_patches(k.patches[..., :1]),
            "the filter is read with its channels first": lambda k: k.with_weights(
                k.weights.swapaxes(0, 3)
            ),
        },
    ),
    *(
        mutant._replace(path=(T.THREE_BY_THREE, f"not {T.DILATION}"))
        for mutant in chosen(
            list(_BY_NAME.values()),
            "padding holds code 0, not the zero point",
            "edges are checked only where there is leading padding",
            "the vertical stride serves both axes",
            "only the first batch is written",
            "an absent bias is read anyway",
            "the clamp's upper bound is lost",
            "a left shift is dropped",
        )
    ),
]
_FAULTS = conv2d.FAULTS._replace(
    mutants=_MUTANTS,
    kernel_for=lambda case, fill: conv2d.FAULTS.kernel_for(lowered(case), fill),
    traits_of=lambda case: _traits(case),
)


def _traits(case: Case) -> set[str]:
    channels, multiplier = case.input.shape[3], case.params["depth_multiplier"]
    own = {
        "a depth multiplier above 1": multiplier > 1,
        "a depth multiplier that 4 divides": multiplier % 4 == 0,
        "1 input channel": channels == 1,
        "channels left after blocks of 4": channels > 4 and channels % 4,
        "a multiple of 4 channels": channels % 4 == 0,
    }
    of_groups = ("channel", "filters", "1 filter", "groups")
    shared = conv2d.FAULTS.traits_of(lowered(case))
    kept = {t for t in shared if t is T.POINTWISE or not any(words in t for words in of_groups)}
    return kept | {trait for trait, held in own.items() if held}


KIT = Kit(
    DepthwiseConv2D,
    "--input 1x14x14x8 --kernel 3x3 --depth-multiplier 2 --padding same --run",
    FORM.options,
    partial(requested_cases, FORM),
    lambda: family,
    lambda: _FAULTS,
)
