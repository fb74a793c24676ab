"""The default Conv2D suite: families of cases, each after one class of fault."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from testgen.case import Fault
from testgen.ops.conv2d import FORM
from testgen.ops.conv2d.crossed import crossed
from testgen.ops.shared.families import Families, Line, Sizes, line
from testgen.ops.shared.weighted_orders import VALUE_SPACE, make

FAMILIES = family = Families(partial(make, FORM))


def recipe(
    name: str, image: str, filters: int, kernel: str, level: str = "default", **settings: Any
) -> Line:
    """`settings` are Conv2D's and those of the solver's Values."""
    return line(name, level, input=image, filters=filters, kernel=kernel, **settings)


def ramp(name: str, factors: list[float], level: str = "default", **values: Any) -> Line:
    """One channel for each factor, whose sum steps by one over a rounding threshold."""
    return recipe(
        name, "1x1x7x1", len(factors), "1x1", level, data="ramp", factors=tuple(factors), **values
    )


def in_both_signs(*factors: float) -> list[float]:
    """A ramp's channels alternate between a positive and a negative result."""
    return [factor for factor in factors for _ in range(2)]


@family(Fault.ROUNDING, integers_only=True)
def rounding_ties() -> Iterator[Line]:
    """Sums on and beside a tie of the high multiply, of the shift, and of both at once."""
    exact = in_both_signs(1 / 2, 3 / 4, 1 / 4, 3 / 8, 1 / 8, 3 / 2, 1 / 16, 3 / 64, 1 / 256)
    yield ramp("ties_exact", exact * 2, "smoke", dyadic=True)
    yield ramp("ties_small_shifts", in_both_signs(0.93, 0.61, 0.47, 0.29, 0.21, 0.13, 0.07) * 2)
    yield ramp("ties_usual_shifts", in_both_signs(*(0.67 / 2**n for n in range(4, 14))), "smoke")


@family(Fault.ROUNDING, Fault.REQUANTIZATION_RANGE, Fault.NARROW_INTEGERS, integers_only=True)
def multiplier_precision() -> Iterator[Line]:
    """Near 2**31, a sum's threshold moves with the last bit of the multiplier."""
    yield ramp("huge_sums", [(0.55 + n / 80) / 2**24 for n in range(32)], "smoke")
    yield ramp("large_sums", [0.8 / 2 ** (n // 2) for n in range(28, 48)])
    yield ramp("largest_right_shifts", in_both_signs(*(0.9 / 2**n for n in range(25, 32))))


@family(Fault.REQUANTIZATION_RANGE, integers_only=True)
def factor_range() -> Iterator[Line]:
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


@family(Fault.CLAMP, Fault.NARROW_INTEGERS, integers_only=True)
def far_saturation() -> Iterator[Line]:
    """Results that come back into range if they are narrowed before the clamp."""
    targets = [sign * (2**bits + 3) for bits in (4, 8, 15, 16, 24, 28) for sign in (1, -1)]
    yield ramp("far_beyond_the_type", [0.7] * len(targets), "smoke", targets=tuple(targets))


@family(Fault.ZERO_POINT, integers_only=True)
def zero_points() -> Iterator[Line]:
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


@family(Fault.NARROW_INTEGERS, Fault.ACCUMULATOR, integers_only=True)
def lowest_weight_code() -> Iterator[Line]:
    """Converters stop one short of the lowest weight code, so no other family uses it."""
    ends = {"data": "ends", "input_zero_point": "highest"}
    yield recipe("lowest_weight_1x1", "1x2x3x19", 5, "1x1", **ends)
    yield recipe("lowest_weight_3x3", "1x3x3x4", 3, "3x3", padding="same", **ends)


@family(Fault.PADDING)
def padding() -> Iterator[Line]:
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


@family(Fault.PADDING, Fault.AXES)
def strides_past_the_filter() -> Iterator[Line]:
    """Input is skipped and left over, so a padding formula without a floor at zero goes wrong."""
    for padding in ("same", "valid"):
        yield recipe(f"long_stride_{padding}", "1x8x15x1", 3, "1x2", stride=(4, 5), padding=padding)


@family(Fault.AXES)
def unequal_axes() -> Iterator[Line]:
    """Every size differs between height and width, in both orders."""
    yield recipe("tall", "1x9x6x2", 3, "3x2", "smoke", stride=(2, 1), dilation=(1, 3))
    yield recipe("wide", "1x6x9x2", 3, "2x3", stride=(1, 3), dilation=(2, 1), padding="same")


@family(Fault.DILATION_GROUPS)
def dilation_and_groups() -> Iterator[Line]:
    """Each alone, and groups down to one channel each."""
    yield recipe("dilation", "1x6x7x2", 3, "3x3", "smoke", dilation=2, padding="same")
    yield recipe("two_groups", "1x4x4x6", 4, "2x3", "smoke", groups=2)
    yield recipe("one_channel_in_each_group", "1x4x4x3", 6, "3x3", groups=3, padding="same")


@family(Fault.BATCH, Fault.OPTIONAL_BIAS)
def batch_and_bias() -> Iterator[Line]:
    """Three different images, with a bias and without."""
    yield recipe("three_batches", "3x3x4x2", 3, "2x2", "smoke")
    yield recipe("no_bias", "3x3x4x2", 3, "2x2", "smoke", bias=False)


@family(Fault.PER_CHANNEL, integers_only=True)
def one_weight_scale() -> Iterator[Line]:
    """A kernel that indexes the scales by channel reads past this one."""
    yield recipe("per_tensor_weights", "1x4x4x3", 5, "2x2", "smoke", per_channel=False)


@family(Fault.CLAMP)
def clamps() -> Iterator[Line]:
    """Both bounds lie strictly inside the type, with results beyond each."""
    for limit in ("relu", "relu6", "relu_n1_to_1", "saturate"):
        yield recipe(limit, "1x4x4x3", 5, "2x2", "smoke", limit=limit)
    yield recipe("clamp", "1x3x3x3", 5, "2x2", "smoke", limit="explicit", padding=(1, 0, 1, 0))


@family(Fault.ACCUMULATOR, Fault.TAILS)
def long_sums() -> Iterator[Line]:
    """Extreme products of one sign, which pass 2**16 at once and 2**24 in the end.

    Depths, filters and pixels are odd, because the code for each leftover sums in its own way.
    """
    top = {"data": "peak", "input_zero_point": "lowest"}
    yield recipe("long_sum_1x1", "1x1x3x701", 3, "1x1", **top)
    yield recipe("long_sum_3x3", "1x3x5x59", 3, "3x3", **top)
    bottom = {"data": "opposite_sign", "input_zero_point": "highest"}
    yield recipe("long_sum_no_bias", "1x1x5x175", 3, "1x3", bias=False, **bottom)
    # Equal products would hide a wrong step from one stretch of a long sum to the next.
    yield recipe("long_varied_sum", "1x1x3x523", 3, "1x1")
    # A first layer on RGB has its own fast path, where int4 passes 2**15 only at the extremes.
    yield recipe("short_large_sum", "1x4x5x3", 4, "3x3", "smoke", **bottom)
    yield recipe("longest_sum", "1x3x5x3601", 3, "3x3", "thorough", **top)


@family(Fault.NARROW_INTEGERS)
def long_dimensions() -> Iterator[Line]:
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


@family(Fault.DISPATCH, level="default")
def fast_paths_crossed() -> Iterator[Line]:
    """Each commonly specialised shape, with each pair of the conditions that break them."""
    return crossed("default")


@family(Fault.DISPATCH, level="thorough")
def fast_paths_crossed_further() -> Iterator[Line]:
    """The same in larger shapes, with every pair of traits on each path."""
    return crossed("thorough")


WINDOW_SPACE = {
    "batch": (1, 1, 1, 2, 3),
    "height": Sizes((1, 1, 2, 3, 4, 5, 8)),
    "width": Sizes((1, 2, 3, 4, 5, 7, 8, 13)),
    "kernel": ((1, 1), (1, 2), (1, 3), (1, 5), (3, 1), (3, 3), (2, 2), (2, 3), (5, 4)),
    "stride": ((1, 1), (1, 1), (2, 2), (1, 2), (2, 1), (1, 3), (3, 2), (1, 4), (4, 5)),
    "dilation": ((1, 1),) * 5 + ((2, 2), (1, 2), (3, 1)),
    "padding": ("valid", "same"),
    "channels": Sizes((1, 2, 3, 4, 8, 16, 19)),
}


def around_the_kernel(batch: int, height: int, width: int, channels: int, **row: Any) -> Any:
    """Options whose input has room for the kernel."""
    if row["padding"] == "valid":
        dilation = row.get("dilation", (1, 1))
        reach = [(size - 1) * step + 1 for size, step in zip(row["kernel"], dilation, strict=True)]
        height, width = max(height, reach[0]), max(width, reach[1])
    return {**row, "input": (batch, height, width, channels)}


family.vary(
    {**WINDOW_SPACE, "filters": Sizes((1, 2, 3, 4, 5, 8, 17)), "groups": (1, 1, 1, 1, 2, 3)}
    | VALUE_SPACE,
    lambda channels, filters, groups, **row: around_the_kernel(
        channels=channels * groups, filters=filters * groups, groups=groups, **row
    ),
)
