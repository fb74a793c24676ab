"""The default Conv2D suite: families of cases, each after one class of fault."""

from collections.abc import Iterator
from typing import Any

from testgen.cases.base_recipe import Level
from testgen.cases.covering import Sizes
from testgen.cases.families import Families
from testgen.model.fault_class import FaultClass
from testgen.ops.conv._conv2d import Conv2D, ConvRecipe
from testgen.ops.conv._recipe import value_options

FAMILIES = Families(Conv2D, ConvRecipe)
family = FAMILIES.add
Recipes = Iterator[ConvRecipe]


def recipe(
    name: str, image: str, filters: int, kernel: str, level: Level = "default", **options: Any
) -> ConvRecipe:
    """`options` are Conv2D's settings, `no_bias` and the solver's Values. Any other is an error."""
    shapes = {"input": image, "filters": filters, "kernel": kernel}
    return ConvRecipe.from_options(name, Conv2D, {**shapes, "level": level, **options})


def ramp(name: str, factors: list[float], level: Level = "default", **values: Any) -> ConvRecipe:
    """One channel for each factor, whose sum steps by one over a rounding threshold."""
    return recipe(
        name, "1x1x7x1", len(factors), "1x1", level, data="ramp", factors=factors, **values
    )


def in_both_signs(*factors: float) -> list[float]:
    """A ramp's channels alternate between a positive and a negative result."""
    return [factor for factor in factors for _ in range(2)]


@family(FaultClass.ROUNDING, quantized_only=True)
def rounding_ties() -> Recipes:
    """Sums on and beside a tie of the high multiply, of the shift, and of both at once."""
    exact = in_both_signs(1 / 2, 3 / 4, 1 / 4, 3 / 8, 1 / 8, 3 / 2, 1 / 16, 3 / 64, 1 / 256)
    yield ramp("ties_exact", exact * 2, "smoke", dyadic=True)
    yield ramp("ties_small_shifts", in_both_signs(0.93, 0.61, 0.47, 0.29, 0.21, 0.13, 0.07) * 2)
    yield ramp("ties_usual_shifts", in_both_signs(*(0.67 / 2**n for n in range(4, 14))), "smoke")


@family(
    FaultClass.ROUNDING,
    FaultClass.REQUANTIZATION_RANGE,
    FaultClass.NARROW_INTEGERS,
    quantized_only=True,
)
def multiplier_precision() -> Recipes:
    """Near 2**31, a sum's threshold moves with the last bit of the multiplier."""
    yield ramp("huge_sums", [(0.55 + n / 80) / 2**24 for n in range(32)], "smoke")
    yield ramp("large_sums", [0.8 / 2 ** (n // 2) for n in range(28, 48)])
    yield ramp("largest_right_shifts", in_both_signs(*(0.9 / 2**n for n in range(25, 32))))


@family(FaultClass.REQUANTIZATION_RANGE, quantized_only=True)
def factor_range() -> Recipes:
    """Effective scales at and above one, and multipliers at the ends of their range."""
    yield ramp("factor_one", in_both_signs(1, 2, 1, 4), dyadic=True)
    yield ramp("left_shifts", in_both_signs(1.1, 1.9, 2.7, 5.3, 9.1, 17.3), "smoke")
    yield recipe("mixed_shifts", "1x4x5x3", 7, "2x2", "smoke", data="small")
    just_under_one = 1 - 2**-46
    yield ramp(
        "multiplier_rounds_up_to_two_to_the_31",
        in_both_signs(*(just_under_one / 2**n for n in (0, 1, 6, 12))),
        scales=(1 + 2**-23, 1),
    )
    yield ramp("largest_multipliers", in_both_signs(*((1 - 2**-20) / 2**n for n in (0, 3, 9))))
    yield ramp("factor_underflows_to_zero", in_both_signs(2**-34, 0.01, 2**-40))


@family(FaultClass.CLAMP, FaultClass.NARROW_INTEGERS, quantized_only=True)
def far_saturation() -> Recipes:
    """Results that come back into range if they are narrowed before the clamp."""
    targets = [sign * (2**bits + 3) for bits in (4, 8, 15, 16, 24, 28) for sign in (1, -1)]
    yield ramp("far_beyond_the_type", [0.7] * len(targets), "smoke", targets=targets)


@family(FaultClass.ZERO_POINT, quantized_only=True)
def zero_points() -> Recipes:
    """Each end of the range, with data at the other end, and no zero point at all."""
    for end, other in (("lowest", "highest"), ("highest", "lowest"), ("zero", "zero")):
        yield recipe(
            f"zero_points_{end}_{other}",
            "1x3x4x3",
            5,
            "3x3",
            "smoke",
            padding="same",
            input_zero_point=end,
            output_zero_point=other,
        )


@family(FaultClass.ZERO_POINT, FaultClass.PER_CHANNEL, quantized_only=True, extended=True)
def weight_zero_points() -> Recipes:
    """TensorFlow Lite's converter gives signed weights none, but other frameworks do."""
    for count in ("one", "each"):
        values: dict[str, Any] = {"filter_zero_points": count, "per_channel": count == "each"}
        yield recipe(f"weight_zero_points_{count}", "1x3x4x3", 5, "2x3", padding="same", **values)


@family(FaultClass.NARROW_INTEGERS, quantized_only=True)
def large_biases() -> Recipes:
    """At small factors it takes a bias past 16 bits to move a result, whatever the weights."""
    factors = [2.0**-power for power in (10.5, 11.3, 12.7, 13.1, 11.9)]
    for kernel, image in (("1x1", "1x2x3x16"), ("3x3", "1x3x4x4")):
        yield recipe(f"large_biases_{kernel}", image, len(factors), kernel, factors=factors)


@family(FaultClass.NARROW_INTEGERS, FaultClass.ACCUMULATOR, quantized_only=True)
def lowest_weight_code() -> Recipes:
    """Converters stop one short of the lowest weight code, so no other family uses it."""
    ends: dict[str, Any] = {"data": "ends", "input_zero_point": "highest"}
    yield recipe("lowest_weight_1x1", "1x2x3x19", 5, "1x1", **ends)
    yield recipe("lowest_weight_3x3", "1x3x3x4", 3, "3x3", padding="same", **ends)


@family(FaultClass.PADDING)
def padding() -> Recipes:
    """None, trailing only, unequal, wider than the filter, and filters wider than the input."""
    yield recipe("valid_padding", "1x5x6x3", 4, "3x3", "smoke")
    yield recipe("same_padding", "1x4x5x3", 4, "3x3", "smoke", padding="same")
    yield recipe("trailing_padding_only", "1x4x6x3", 2, "3x3", "smoke", padding="same", stride=2)
    yield recipe("even_filter", "1x4x5x2", 3, "2x4", padding="same")
    yield recipe("wide_padding", "1x7x6x1", 2, "5x7", padding="same")
    yield recipe("padding_not_a_multiple_of_stride", "1x7x9x1", 2, "7x7", padding="same", stride=2)
    yield recipe("filter_larger_than_input", "1x2x3x2", 3, "5x5", "smoke", padding="same")
    yield recipe("unequal_pads", "1x3x4x3", 3, "3x2", "smoke", padding=(2, 0, 1, 3))
    yield recipe("windows_wholly_in_padding", "1x3x3x2", 3, "2x2", padding=(3, 1, 0, 2))


@family(FaultClass.PADDING, FaultClass.AXES)
def strides_past_the_filter() -> Recipes:
    """Input is skipped and left over, so a padding formula without a floor at zero goes wrong."""
    for padding in ("same", "valid"):
        yield recipe(f"long_stride_{padding}", "1x8x15x1", 3, "1x2", stride=(4, 5), padding=padding)


@family(FaultClass.AXES)
def unequal_axes() -> Recipes:
    """Every size differs between height and width, in both orders."""
    yield recipe("tall", "1x9x6x2", 3, "3x2", "smoke", stride=(2, 1), dilation=(1, 3))
    yield recipe("wide", "1x6x9x2", 3, "2x3", stride=(1, 3), dilation=(2, 1), padding="same")


@family(FaultClass.DILATION_GROUPS)
def dilation_and_groups() -> Recipes:
    """Each alone, and groups down to one channel each."""
    yield recipe("dilation", "1x6x7x2", 3, "3x3", "smoke", dilation=2, padding="same")
    yield recipe("two_groups", "1x4x4x6", 4, "2x3", "smoke", groups=2)
    yield recipe("one_channel_in_each_group", "1x4x4x3", 6, "3x3", groups=3, padding="same")


@family(FaultClass.BATCH, FaultClass.OPTIONAL_BIAS)
def batch_and_bias() -> Recipes:
    """Three different images, with a bias and without."""
    yield recipe("three_batches", "3x3x4x2", 3, "2x2", "smoke")
    yield recipe("no_bias", "3x3x4x2", 3, "2x2", "smoke", no_bias=True)


@family(FaultClass.PER_CHANNEL, quantized_only=True)
def one_weight_scale() -> Recipes:
    """A kernel that indexes the scales by channel reads past this one."""
    yield recipe("per_tensor_weights", "1x4x4x3", 5, "2x2", "smoke", per_channel=False)


@family(FaultClass.CLAMP)
def clamps() -> Recipes:
    """Both bounds lie strictly inside the type, with results beyond each."""
    for limit in ("relu", "relu6", "relu_n1_to_1", "saturate"):
        yield recipe(limit, "1x4x4x3", 5, "2x2", "smoke", **value_options(limit, True))
    yield recipe("clamp", "1x3x3x3", 5, "2x2", "smoke", limit="explicit", padding=(1, 0, 1, 0))
    yield recipe("clamp_unpadded", "1x2x2x3", 5, "1x1", limit="explicit")


@family(FaultClass.ACCUMULATOR, FaultClass.TAILS)
def long_sums() -> Recipes:
    """Extreme products of one sign, which pass 2**16 at once and 2**24 in the end.

    Depths, filters and pixels have tails, because the code for each leftover sums in its own way.
    """
    top: dict[str, Any] = {"data": "peak", "input_zero_point": "lowest"}
    yield recipe("long_sum_1x1", "1x1x3x701", 3, "1x1", **top)
    yield recipe("long_sum_3x3", "1x3x5x59", 3, "3x3", **top)
    bottom: dict[str, Any] = {"data": "opposite_sign", "input_zero_point": "highest"}
    yield recipe("long_sum_no_bias", "1x1x5x175", 3, "1x3", no_bias=True, **bottom)
    # Equal products would hide a wrong step from one stretch of a long sum to the next.
    yield recipe("long_varied_sum", "1x1x3x523", 3, "1x1")
    yield recipe("long_sum_in_blocks", "1x1x5x530", 5, "1x1", **top)
    # A first layer on RGB has its own fast path, where int4 passes 2**15 only at the extremes.
    yield recipe("short_large_sum", "1x4x5x3", 4, "3x3", "smoke", **bottom)
    yield recipe("longest_sum", "1x3x5x3601", 3, "3x3", "thorough", **top)


@family(FaultClass.NARROW_INTEGERS)
def long_dimensions() -> Recipes:
    """One thin dimension crosses the limit of an 8-bit or a 16-bit index."""
    yield recipe("width_past_255", "1x1x261x1", 1, "1x3", "smoke", padding="same")
    yield recipe("height_past_255", "1x261x1x1", 1, "3x1", padding="same")
    yield recipe("filters_past_255", "1x1x2x1", 259, "1x1")
    yield recipe("batch_past_255", "259x1x1x1", 1, "1x1")
    yield recipe("filter_width_past_255", "1x1x263x1", 1, "1x258")
    yield recipe("filter_height_past_255", "1x263x1x1", 1, "258x1")
    yield recipe("width_past_32767", "1x1x33001x1", 1, "1x3", stride=(1, 100))
    yield recipe("height_past_32767", "1x33001x1x1", 1, "3x1", "thorough", stride=(100, 1))
    yield recipe("input_past_65535", "1x131x127x4", 2, "3x3", "thorough", stride=2, padding="same")
    yield recipe("output_past_65535", "1x67x63x2", 17, "3x3", "thorough", padding="same")
    yield recipe("pointwise_past_65535", "1x131x127x4", 4, "1x1", "thorough")
    yield recipe("filter_past_65535", "1x3x4x86", 87, "3x3", "thorough")
    yield recipe("batches_past_65535", "3x75x74x4", 4, "2x2", "thorough")


OF_ARITHMETIC = (
    *(rounding_ties, multiplier_precision, factor_range, far_saturation, zero_points),
    *(lowest_weight_code, batch_and_bias, one_weight_scale, clamps),
)
"""These suit any operator with weights."""
OF_WINDOWS = (padding, strides_past_the_filter, unequal_axes, long_dimensions)

WINDOW_SPACE: dict[str, Any] = {
    "batch": (1, 1, 1, 2, 3),
    "height": Sizes((1, 1, 2, 3, 4, 5, 8)),
    "width": Sizes((1, 2, 3, 4, 5, 7, 8, 13)),
    "kernel": ((1, 1), (1, 2), (1, 3), (1, 5), (3, 1), (3, 3), (2, 2), (2, 3), (5, 4)),
    "stride": ((1, 1), (1, 1), (2, 2), (1, 2), (2, 1), (1, 3), (3, 2), (1, 4), (4, 5)),
    "dilation": ((1, 1),) * 5 + ((2, 2), (1, 2), (3, 1)),
    "padding": ("valid", "same"),
    "channels": Sizes((1, 2, 3, 4, 8, 16, 19)),
}
