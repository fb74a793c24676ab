"""Depthwise convolution: NHWC images, and 1HWO filters with `depth_multiplier` for each channel."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from testgen.cases.base_recipe import Level, shape_option
from testgen.cases.covering import Sizes
from testgen.cases.solver import Values
from testgen.cases.windows import around_the_kernel
from testgen.errors import InputError, UnsupportedError
from testgen.faults import loops, outputs, rounding
from testgen.faults.catalogue import Traits
from testgen.faults.fault import Tag, dtypes
from testgen.faults.kernel import FaultyKernel
from testgen.limits import shape_text
from testgen.model.activation import explicit_clamp, fused_activation
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.parameters import COUNT, IMAGE, PAIR
from testgen.model.ports import Shape
from testgen.model.settings import Setting, setting
from testgen.model.window import IMAGE_AXES, Pair
from testgen.ops.conv import _families as families
from testgen.ops.conv import _faults as conv
from testgen.ops.conv import _paths as paths
from testgen.ops.conv._conv2d import KERNEL_HELP, Convolution, ConvRecipe, as_conv2d
from testgen.ops.conv._frameworks import check_in_micro, with_a_bias
from testgen.ops.conv._kernel import ConvKernel
from testgen.ops.conv._path_faults import ON_ANY_PATH
from testgen.ops.conv._recipe import VALUE_SPACE, WeightedRecipe, value_options
from testgen.ops.conv._sum_faults import ABSENT_BIAS_READ
from testgen.ops.conv._traits import OF_CHANNELS, Trait, traits_of
from testgen.ops.conv._weighted import weighted_ports
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array
from testgen.words import counted

# Newer converters leave it at 0, for the shapes to settle.
_MULTIPLIER = Setting(implied=lambda t: max(t["filter"].shape[-1] // t["input"].shape[-1], 1))
_OUTPUTS = "channels * depth multiplier"


def _check_has_bias(case: Case) -> None:
    if case.bias is None:
        raise UnsupportedError("no depthwise-conv2d without a bias, which it asserts; give one")


@dataclass(frozen=True)
class DepthwiseConv2D(Convolution):
    name = "depthwise-conv2d"
    dtypes = ("int8", "int4", "int16", "float32")
    ports = weighted_ports(IMAGE_AXES, f"1, kernel height, kernel width, {_OUTPUTS}", _OUTPUTS)
    builtins = (
        Builtin(
            "DEPTHWISE_CONV_2D",
            micro_check=check_in_micro,
            micro_asserts=_check_has_bias,
            in_tensorflow=with_a_bias,
        ),
    )

    depth_multiplier: int = setting(
        COUNT, 1, "Output channels for each input channel.", _MULTIPLIER
    )
    activation: str = fused_activation()
    clamp: tuple[float, float] | None = explicit_clamp()

    def result_shape(self, image: Shape, weights: Shape) -> Shape:
        if weights[0] != 1 or weights[3] != image[3] * self.depth_multiplier:
            raise InputError(
                f"The filter is {shape_text(weights)}. With "
                f"{counted(image[3], 'input channel')} and depth "
                f"multiplier {self.depth_multiplier}, it must be 1xHxWx"
                f"{image[3] * self.depth_multiplier}."
            )
        return self.window({"input": image, "filter": weights}).output_shape(image, weights[3])

    def products(self, image: Array, weights: Array) -> Array:
        window = self.window({"input": image.shape, "filter": weights.shape})
        patches = window.patches(window.pad(np.repeat(image, self.depth_multiplier, axis=3)))
        sums: Array = np.einsum("nyxhwc,hwc->nyxc", patches, weights[0])
        return sums


@dataclass(frozen=True)
class Depthwise(WeightedRecipe):
    layouts = ("1hwo", "hwim")

    input: Shape = shape_option(IMAGE, (1, 14, 14, 32))
    kernel: Pair = shape_option(PAIR, (3, 3), KERNEL_HELP)

    def drawn_filter_shape(self) -> Shape:
        return (self.input[3] * self.operator.depth_multiplier, *self.kernel, 1)

    @staticmethod
    def channels(operator: DepthwiseConv2D, weights: Shape) -> int:
        return weights[0] // operator.depth_multiplier


def _adapted(recipe: ConvRecipe) -> Iterator[Depthwise]:
    """Conv2D's filters become channels."""
    operator = DepthwiseConv2D.configured(vars(recipe.operator))
    image = (*recipe.input[:3], recipe.filters)
    yield Depthwise.like(recipe, operator, input=image, kernel=recipe.kernel)


_EXAMPLE = "--input 1x14x14x8 --kernel 3x3 --depth-multiplier 2 --padding same --run"
SPEC = OperatorSpec(DepthwiseConv2D, _EXAMPLE, Depthwise)
SPEC.families.borrow((*families.OF_ARITHMETIC, *families.OF_WINDOWS), _adapted)
SPEC.families.cross_paths(paths.DEPTHWISE, paths.DEPTHWISE_SPACE, paths.depthwise_options)
SPEC.families.vary(
    families.WINDOW_SPACE | {"depth_multiplier": Sizes((1, 1, 1, 1, 2, 4, 8))} | VALUE_SPACE,
    lambda **row: around_the_kernel(**value_options(**row)),
)


@SPEC.family(FaultClass.DILATION_GROUPS)
def multipliers() -> Iterator[Depthwise]:
    """With several channels, so that the order of the outputs shows."""
    for count in (2, 3, 4, 8):
        level: Level = "smoke" if count == 2 else "default"
        operator = DepthwiseConv2D(padding="same", depth_multiplier=count)
        yield Depthwise(f"multiplier_{count}", operator, (2, 4, 5, 3), (2, 3), level=level)
    dilated = DepthwiseConv2D(dilation=(2, 2), padding="same")
    yield Depthwise("dilation", dilated, (1, 6, 7, 3), level="smoke")


@SPEC.family(FaultClass.ACCUMULATOR, FaultClass.TAILS)
def long_sums() -> Iterator[Depthwise]:
    """Only a large filter makes a long sum here."""
    valid, same = DepthwiseConv2D(), DepthwiseConv2D(padding="same")
    top = Values("peak", input_zero_point="lowest")
    yield Depthwise("long_sum", valid, (1, 25, 27, 5), (25, 25), values=top)
    yield Depthwise("large_3x3_sum", valid, (1, 4, 5, 5), values=top, level="smoke")
    yield Depthwise("mixed_shifts_3x3", same, (1, 4, 5, 7), values=Values("small"))
    yield Depthwise("channels_past_128", same, (1, 3, 4, 133))


def _lowered(case: Case) -> Case:
    weights = case.tensors["filter"].swapaxes(0, 3)
    return as_conv2d(case, {"filter": weights}, groups=case.input.shape[3])


def _traits(case: Case) -> Traits:
    channels, multiplier = case.input.shape[3], case.params["depth_multiplier"]
    return {
        **{trait: trait not in OF_CHANNELS for trait in traits_of(_lowered(case))},
        "a depth multiplier above 1": multiplier > 1,
        "a depth multiplier that 4 divides": multiplier % 4 == 0,
        Trait.ONE_CHANNEL: channels == 1,
        "channels left after blocks of 4": channels > 4 and channels % 4,
        "a multiple of 4 channels": channels % 4 == 0,
    }


def _in_memory(change: Callable[[Array], Array], k: FaultyKernel) -> Array:
    """`change` takes the weights as they lie: a row of channels for each tap."""
    taps = conv.weights(k).reshape(k.right.shape[3], -1).T
    return conv.with_weights(k, change(taps).T)


SPEC.catalogue.lowered, SPEC.catalogue.traits = _lowered, [_traits]
SPEC.catalogue.kernel_type = ConvKernel
SPEC.include(ON_ANY_PATH.without(Tag.CHANNEL_SUM, Tag.GROUPS), loops.CHANNELS)
add = SPEC.faults_of(FaultClass.DILATION_GROUPS)
add("the depth multiplier is the outer index", conv.groups_by_remainder)
add("every output reads channel 0", conv.reading(lambda channel, _: channel * 0))
add(
    "the filter is read with its channels first",
    lambda k: conv.with_weights(k, conv.weights(k).swapaxes(0, 3)),
)
add = SPEC.faults_of(FaultClass.TAILS, dtypes("int4"))
add(conv.SWAPPED_NIBBLES.name, partial(_in_memory, conv.swapped_pairs))
add("each tap is taken to start a new byte", partial(_in_memory, conv.rows_on_new_bytes))
SPEC.include(
    fault.narrowed(having=(Trait.THREE_BY_THREE,), lacking=(Trait.DILATION,))
    for fault in (
        *(conv.PADS_WITH_CODE_0, conv.EDGES_ONLY_WITH_LEADING_PADS, conv.VERTICAL_STRIDE_FOR_BOTH),
        *(loops.ONE_BATCH, ABSENT_BIAS_READ, outputs.UPPER_BOUND_LOST, rounding.LEFT_SHIFT_DROPPED),
    )
)
