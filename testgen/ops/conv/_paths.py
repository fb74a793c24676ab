"""The fast paths of convolution kernels, and the sizes of their loops.

Sizes are of the output, so that a stride or a dilation leaves the loops as long as they were.
Each factor lists first the value that shows most, such as a count with a tail.
"""

from typing import Any

from testgen.cases.fast_paths import FastPath
from testgen.model.fault_class import FaultClass
from testgen.model.window import Pair
from testgen.ops.conv._recipe import value_options

NUMBERS = {
    "limit": ("clamp", "saturate", "none"),
    "bias": (True, False),
    "data": ("full", "small", "extreme"),
    "input_zero_point": ("inside", "lowest", "highest", "zero"),
    "per_channel": (True, True, False),
    "dyadic": (False, True),
}
_PLAIN_WINDOW = {
    "rows": (2, 1, 3),
    "columns": (3, 2, 1, 4, 5),
    "batch": (2, 1, 1),
    "stride": ((1, 1),),
    "spare": ((3, 3), (1, 1), (0, 0)),
    "dilation": ((1, 1),),
    "padding": ("valid",),
    **NUMBERS,
}
_STRIDES = {"stride": ((2, 2), (1, 2), (2, 1), (3, 4))}
_DILATIONS = {"dilation": ((1, 2), (2, 1), (2, 3))}
_GROUPS = {"groups": (2, 3)}
_ONE_SIDE = ((1, 0, 0, 0), (0, 0, 1, 0), (0, 1, 0, 1))
_PADS = {"padding": ((2, 1, 0, 0), (0, 0, 1, 2), "same")}
_STRIDED_AND_PADDED = {"padding": ("same",), "stride": ((1, 1), (2, 2)), "rows": (3, 1, 2)}
_ROW = {
    "kernel": ((1, 3), (1, 2), (1, 4), (1, 5)),
    "rows": (1,),
    "columns": (5, 1, 3, 4, 9),
    "batch": (3, 1, 1),
}
_COLUMN = {"kernel": ((3, 1), (2, 1), (5, 1)), "rows": (5, 3, 1, 4), "columns": (1,)}
_OTHER_KERNELS = ((2, 3), (3, 2), (2, 2), (5, 5), (4, 3), (1, 4), (3, 1))
_FEW = {"channels": (16, 1, 3, 4, 7), "filters": (5, 4, 1, 2, 11)}

CONV2D_SPACE = {
    "channels": (16, 1, 3, 4, 6, 19),
    "filters": (5, 4, 1, 2, 7, 8),
    "groups": (1,),
    **_PLAIN_WINDOW,
}
CONV2D = (
    FastPath(
        "1x1",
        {
            "kernel": ((1, 1),),
            "channels": (16, 1, 3, 2, 4, 7, 8, 17, 35),
            "filters": (5, 4, 1, 2, 3, 8, 19),
        },
        {**_STRIDES, "dilation": ((2, 2),), **_GROUPS, "padding": _ONE_SIDE},
    ),
    FastPath(
        "halving_1x1",
        {"kernel": ((1, 1),), "stride": ((2, 2),), "channels": (16, 3, 4), "rows": (2, 3)},
    ),
    FastPath(
        "row",
        _ROW,
        {
            "stride": ((1, 2), (1, 4), (2, 3)),
            "dilation": ((1, 2), (2, 1)),
            **_GROUPS,
            "padding": ((0, 0, 2, 0), "same", (1, 0, 0, 1)),
        },
    ),
    # The input runs from shorter than the filter to much longer.
    FastPath(
        "padded_row",
        {
            **_ROW,
            "channels": (4, 1, 2, 8, 3),
            "kernel": ((1, 5), (1, 3), (1, 4), (1, 7)),
            "columns": (3, 1, 2, 5, 9),
            "padding": ("same",),
            "stride": ((1, 1), (1, 1), (1, 2), (1, 4)),
        },
    ),
    FastPath(
        "column",
        {**_COLUMN, **_FEW},
        {
            "stride": ((2, 1), (4, 2), (4, 1)),
            "dilation": ((2, 1),),
            **_GROUPS,
            "padding": ((1, 0, 0, 1), "same"),
        },
    ),
    FastPath("thin_filter", {"kernel": ((1, 3), (3, 1), (1, 2), (4, 1)), "channels": (16, 1, 3)}),
    FastPath("3x3", {"kernel": ((3, 3),), **_FEW}, {**_STRIDES, **_DILATIONS, **_GROUPS, **_PADS}),
    FastPath(
        "padded_3x3",
        {"kernel": ((3, 3),), **_STRIDED_AND_PADDED, **_FEW, "channels": (16, 1, 3, 4)},
    ),
    FastPath(
        "whole_image",
        {"kernel": ((2, 5), (3, 3), (2, 2)), "whole": (True,), **_FEW, "filters": (7, 4, 9)},
        {"stride": ((1, 2),), "dilation": ((1, 2), (2, 1)), **_GROUPS, "padding": ("same",)},
    ),
    FastPath(
        "generic",
        {
            "channels": (1, 2, 3, 5),
            "kernel": _OTHER_KERNELS,
            "filters": (5, 1, 2, 4, 17),
            "stride": ((1, 1), (2, 2), (1, 2), (3, 1)),
            "dilation": ((1, 1), (1, 1), (1, 1), (2, 2)),
            "padding": ("same", "valid"),
        },
    ),
)

# Here the channels are the innermost loop, and a fast path usually takes one image.
DEPTHWISE_SPACE = {
    "channels": (5, 16, 4, 1, 2, 3, 8, 19),
    "depth_multiplier": (1,),
    **_PLAIN_WINDOW,
    "batch": (1,),
    "stride": ((1, 1), (2, 2), (1, 2), (2, 1)),
    "padding": ("same", "valid"),
}
_OFF_DEPTHWISE = {**_DILATIONS, "batch": (2, 3), "stride": ((3, 1), (1, 3))}
_WIDE_PADS = ((1, 1, 2, 2), (2, 2, 1, 1), (0, 2, 0, 0), (0, 0, 0, 2))
DEPTHWISE = (
    FastPath(
        "3x3",
        {"kernel": ((3, 3),), "padding": ("same", "valid", (1, 1, 1, 1))},
        {**_OFF_DEPTHWISE, "depth_multiplier": (2, 3), "padding": _WIDE_PADS},
    ),
    FastPath(
        "any_filter",
        {"kernel": ((1, 1), *_OTHER_KERNELS)},
        {**_OFF_DEPTHWISE, "padding": (*_ONE_SIDE, *_WIDE_PADS[:2])},
    ),
    FastPath(
        "multiplier",
        {
            "channels": (2, 1, 3, 4),
            "depth_multiplier": (4, 2, 3, 8, 9, 17),
            "kernel": ((3, 3), (1, 1), (1, 3), (2, 2), (5, 2)),
        },
        _OFF_DEPTHWISE,
    ),
    # One input channel makes it an ordinary convolution, whose fast paths a kernel may then use.
    FastPath("one_row", {**_ROW, "channels": (1, 4), "depth_multiplier": (9, 1, 2)}),
)


def conv2d_options(channels: int, filters: int, groups: int, **row: Any) -> dict[str, Any]:
    options = _window_options(channels * groups, filters * groups, **row)
    aims = options["aims"] + (FaultClass.DILATION_GROUPS,) * (groups > 1)
    return {**options, "filters": filters * groups, "groups": groups, "aims": aims}


def depthwise_options(channels: int, **row: Any) -> dict[str, Any]:
    return _window_options(channels, channels * row["depth_multiplier"], **row)


def _window_options(
    channels: int,
    filters: int,
    batch: int,
    rows: int,
    columns: int,
    spare: Pair,
    whole: bool = False,
    **row: Any,
) -> dict[str, Any]:
    """`spare` is the input that is left after the last window, as far as the stride allows."""
    if whole:
        image, rows, columns = row["kernel"], 1, 1
        row["padding"] = row["padding"] if row["dilation"] == (1, 1) else "same"
    else:
        # Fewer results could all be equal by chance.
        columns *= 1 if batch * rows * columns * filters > 2 or row["kernel"][1] == 1 else 3
        rows *= 1 if batch * rows * columns * filters > 2 else 3
        image = tuple(_input_size(axis, (rows, columns)[axis], spare, **row) for axis in (0, 1))
    aimed_at = {
        FaultClass.PADDING: row["padding"] != "valid",
        FaultClass.AXES: len(set(row["stride"])) > 1 or len(set(row["dilation"])) > 1,
        FaultClass.TAILS: channels % 4 or filters % 4 or rows * columns % 4,
        FaultClass.BATCH: batch > 1,
        FaultClass.DILATION_GROUPS: row["dilation"] != (1, 1),
        FaultClass.OPTIONAL_BIAS: not row["bias"],
        FaultClass.CLAMP: row["limit"] != "none",
    }
    options = number_options(batch * rows * columns, filters, **row)
    aims = tuple(aim for aim, applies in aimed_at.items() if applies)
    return {**options, "input": (batch, *image, channels), "aims": aims}


def _input_size(axis: int, outputs: int, spare: Pair, padding: Any, **row: Any) -> int:
    stride, taps = row["stride"][axis], row["kernel"][axis]
    reach = 1 if padding == "same" else (taps - 1) * row["dilation"][axis] + 1
    pads = 0 if isinstance(padding, str) else sum(padding[2 * axis : 2 * axis + 2])
    # An image of one row stays one.
    left_over = spare[axis] % stride if max(outputs, taps) > 1 else 0
    # Pads replace some of the input, but leave the windows most of theirs.
    size: int = (outputs - 1) * stride + reach + left_over - pads * (outputs > pads and taps > pads)
    # And the first window must not be the only one, if it lies wholly in the padding.
    return max(size, stride) if pads else size


def number_options(
    pixels: int, filters: int, limit: str, bias: bool, data: str, **row: Any
) -> dict[str, Any]:
    """Arranges the factors of NUMBERS into values that the solver can meet."""
    # Reaching both bounds takes enough results, and a bias or a scale to move each channel by.
    movable = bias or (filters > 1 and (row["per_channel"] or pixels >= 6))
    if pixels * filters < 12 or not movable:
        limit = "none"
    if limit == "clamp":
        # Without a bias, half of all results are negative, and ReLU6 would flatten them.
        limit = "relu6" if bias and filters % 2 else "relu_n1_to_1"
    if data == "extreme":
        # The inputs lie far from the zero point, and only a bias brings such sums into range.
        far = {"lowest": "same_sign", "highest": "opposite_sign"}
        data = far.get(row["input_zero_point"], "full") if bias else "full"
    return value_options(limit, bias, data=data, **row)
