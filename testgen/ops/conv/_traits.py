"""The properties of a Conv2D case on which kernels choose their code.

The covering arrays cross them, faults are confined to them, and a diagnosis names them.
"""

from enum import StrEnum

from testgen.model.case import Case
from testgen.model.window import window_of


class Trait(StrEnum):
    """Each value reads after 'they have'. Channels are counted within one group."""

    POINTWISE = "a 1x1 filter"
    ROW_FILTER = "a 1xN filter"
    COLUMN_FILTER = "an Nx1 filter"
    THREE_BY_THREE = "a 3x3 filter"
    WHOLE_IMAGE = "a filter the size of the input"
    OTHER_FILTER = "a two-dimensional filter other than 3x3"
    ONE_ROW = "an input of height 1"
    ONE_COLUMN = "an input of width 1"
    SQUARE = "a square input"
    TALL = "an input taller than wide"
    WIDE = "an input wider than tall"
    FILTER_PAST_INPUT = "a filter that reaches past the input"

    STRIDE = "a stride above 1"
    STRIDE_DOWN = "a vertical stride"
    STRIDE_ACROSS = "a horizontal stride"
    STRIDE_2X2 = "stride 2x2"
    UNEQUAL_STRIDES = "unequal strides"
    LONG_STRIDE = "a stride of 3 or more"
    LEFTOVER = "input left over after the last window"
    LEFTOVER_ROWS = "rows left over"
    LEFTOVER_COLUMNS = "columns left over"
    LONG_LEFTOVER = "2 or more rows or columns left over"
    UNDIVIDED_HEIGHT = "a height that the stride does not divide"
    UNDIVIDED_WIDTH = "a width that the stride does not divide"

    DILATION = "dilation"
    DILATION_DOWN = "vertical dilation"
    DILATION_ACROSS = "horizontal dilation"
    UNEQUAL_DILATIONS = "unequal dilations"

    PADDING = "padding"
    PADDED_ROWS = "padding above or below"
    PADDED_COLUMNS = "padding left or right"
    EVEN_PADDING = "equal padding at both ends"
    UNEVEN_PADDING = "unequal padding at the two ends"
    TRAILING_PADDING = "padding only at the trailing ends"
    WIDE_PADDING = "padding of 2 or more"
    EXPLICIT_PADDING = "pads that neither same nor valid gives"

    GROUPS = "groups"
    BATCH = "a batch above 1"
    BIAS = "a bias"
    NO_BIAS = "no bias"
    CLAMP = "a clamp inside the type's range"

    ONE_CHANNEL = "1 input channel"
    THREE_CHANNELS = "3 input channels"
    CHANNELS_BY_4 = "a multiple of 4 input channels"
    CHANNELS_BY_8 = "a multiple of 8 input channels"
    CHANNELS_BY_16 = "a multiple of 16 input channels"
    CHANNEL_TAIL = "input channels left after blocks of 4"
    LONG_CHANNEL_TAIL = "input channels left after blocks of 16"
    CHANNEL_BLOCKS = "32 or more input channels"
    ODD_DEPTH = "an odd number of weights in a filter"

    ONE_FILTER = "1 filter"
    ODD_FILTERS = "an odd number of filters"
    FILTERS_BY_4 = "a multiple of 4 filters"
    FILTERS_BY_8 = "a multiple of 8 filters"
    FILTERS_BY_16 = "a multiple of 16 filters"
    FILTER_TAIL = "filters left after blocks of 4"
    LONG_FILTER_TAIL = "filters left after blocks of 16"

    ONE_PIXEL = "1 output pixel"
    ODD_PIXELS = "an odd number of output pixels"
    PIXELS_BY_4 = "a multiple of 4 output pixels"
    PIXEL_TAIL = "output pixels left after blocks of 4"
    LONG_ROWS = "output rows of 5 or more pixels"

    DEEP = "more than 512 weights in a filter"
    LONG_DIMENSION = "a dimension above 127"
    HUGE = "a tensor of more than 32,767 elements"

    LEFT_SHIFT = "a left shift"
    ONE_WEIGHT_SCALE = "one weight scale"
    LOWEST_INPUT_ZERO = "the lowest input zero point"
    HIGHEST_INPUT_ZERO = "the highest input zero point"
    NO_INPUT_ZERO = "input zero point 0"
    LOWEST_WEIGHT = "the lowest weight code"


OF_CHANNELS = {
    *(Trait.GROUPS, Trait.ONE_CHANNEL, Trait.THREE_CHANNELS, Trait.CHANNELS_BY_4),
    *(Trait.CHANNELS_BY_8, Trait.CHANNELS_BY_16, Trait.CHANNEL_TAIL, Trait.LONG_CHANNEL_TAIL),
    *(Trait.CHANNEL_BLOCKS, Trait.ONE_FILTER, Trait.ODD_FILTERS, Trait.FILTERS_BY_4),
    *(Trait.FILTERS_BY_8, Trait.FILTERS_BY_16, Trait.FILTER_TAIL, Trait.LONG_FILTER_TAIL),
}
"""They count within a group, so they say nothing of a depthwise convolution."""
OF_PIXELS = {Trait.POINTWISE, Trait.ONE_ROW, Trait.ONE_COLUMN, Trait.ONE_PIXEL}
"""Every fully connected case has these, as a convolution."""


def traits_of(case: Case) -> dict[str, bool]:
    T, window, weights = Trait, window_of(case), case.tensors["filter"]
    input_shape, filter_shape, bias = case.input.shape, weights.shape, "bias" in case.tensors
    (height, width), (rows, columns), kernel = window.image, window.output, window.kernel
    stride, dilation, (top, bottom, left, right) = window.stride, window.dilation, window.pads
    channels, groups = filter_shape[3], input_shape[3] // filter_shape[3]
    filters, pixels, depth = (
        filter_shape[0] // groups,
        rows * columns,
        kernel[0] * kernel[1] * channels,
    )
    padded = any(window.pads)
    spare_rows, spare_columns = (
        n > pad for n, pad in zip(window.leftover, (bottom, right), strict=True)
    )
    holds = {
        T.POINTWISE: kernel == (1, 1),
        T.ROW_FILTER: kernel[0] == 1 < kernel[1],
        T.COLUMN_FILTER: kernel[1] == 1 < kernel[0],
        T.THREE_BY_THREE: kernel == (3, 3),
        T.WHOLE_IMAGE: kernel == window.image != (1, 1),
        T.OTHER_FILTER: min(kernel) > 1 and kernel != (3, 3),
        T.ONE_ROW: height == 1,
        T.ONE_COLUMN: width == 1,
        T.SQUARE: height == width > 1,
        T.TALL: height > width > 1,
        T.WIDE: width > height > 1,
        T.FILTER_PAST_INPUT: window.reach[0] > height or window.reach[1] > width,
        T.STRIDE: stride != (1, 1),
        T.STRIDE_DOWN: stride[0] > 1 and rows > 1,
        T.STRIDE_ACROSS: stride[1] > 1 and columns > 1,
        T.STRIDE_2X2: stride == (2, 2),
        T.UNEQUAL_STRIDES: stride[0] != stride[1],
        T.LONG_STRIDE: (stride[0] > 2 and rows > 1) or (stride[1] > 2 and columns > 1),
        T.LEFTOVER: spare_rows or spare_columns,
        T.LEFTOVER_ROWS: spare_rows,
        T.LEFTOVER_COLUMNS: spare_columns,
        T.LONG_LEFTOVER: max(window.leftover[0] - bottom, window.leftover[1] - right) > 1,
        T.UNDIVIDED_HEIGHT: rows > 1 and height % stride[0] != 0,
        T.UNDIVIDED_WIDTH: columns > 1 and width % stride[1] != 0,
        T.DILATION: dilation != (1, 1),
        T.DILATION_DOWN: dilation[0] > 1 and kernel[0] > 1,
        T.DILATION_ACROSS: dilation[1] > 1 and kernel[1] > 1,
        T.UNEQUAL_DILATIONS: dilation[0] != dilation[1],
        T.PADDING: padded,
        T.PADDED_ROWS: top + bottom > 0,
        T.PADDED_COLUMNS: left + right > 0,
        T.EVEN_PADDING: padded and (top, left) == (bottom, right),
        T.UNEVEN_PADDING: (top, left) != (bottom, right),
        T.TRAILING_PADDING: padded and top == left == 0,
        T.WIDE_PADDING: max(top, left) > 1,
        T.EXPLICIT_PADDING: padded and window.named_padding() is None,
        T.GROUPS: groups > 1,
        T.BATCH: input_shape[0] > 1,
        T.BIAS: bias,
        T.NO_BIAS: not bias,
        T.ONE_CHANNEL: channels == 1,
        T.THREE_CHANNELS: channels == 3,
        T.CHANNELS_BY_4: channels % 4 == 0,
        T.CHANNELS_BY_8: channels % 8 == 0,
        T.CHANNELS_BY_16: channels % 16 == 0,
        T.CHANNEL_TAIL: _has_tail(channels, 4),
        T.LONG_CHANNEL_TAIL: _has_tail(channels, 16),
        T.CHANNEL_BLOCKS: channels >= 32,
        T.ODD_DEPTH: depth % 2 == 1,
        T.ONE_FILTER: filters == 1,
        T.ODD_FILTERS: _has_tail(filters, 2),
        T.FILTERS_BY_4: filters % 4 == 0,
        T.FILTERS_BY_8: filters % 8 == 0,
        T.FILTERS_BY_16: filters % 16 == 0,
        T.FILTER_TAIL: _has_tail(filters, 4),
        T.LONG_FILTER_TAIL: _has_tail(filters, 16),
        T.ONE_PIXEL: pixels == 1,
        T.ODD_PIXELS: _has_tail(pixels, 2),
        T.PIXELS_BY_4: pixels % 4 == 0,
        T.PIXEL_TAIL: _has_tail(pixels, 4),
        T.LONG_ROWS: columns >= 5,
        T.DEEP: depth > 512,
        T.LONG_DIMENSION: max(*input_shape, *filter_shape) > 127,
        T.HUGE: max(tensor.data.size for tensor in case.tensors.values()) > 32767,
        T.CLAMP: case.params["activation"] != "none" or vars(case.operator)["clamp"] is not None,
    }
    if case.rounding is not None:
        zero_point, (lowest, highest) = int(case.input.zero_point[0]), case.input.code_range
        holds |= {
            T.LEFT_SHIFT: max(case.params["shift"]) > 0,
            T.ONE_WEIGHT_SCALE: weights.scale.size < len(weights.data),
            T.LOWEST_INPUT_ZERO: zero_point == lowest,
            T.HIGHEST_INPUT_ZERO: zero_point == highest,
            T.NO_INPUT_ZERO: zero_point == 0,
            T.LOWEST_WEIGHT: weights.data.min() == weights.code_range[0],
        }
    return {trait: True for trait, held in holds.items() if held}


def _has_tail(count: int, block: int) -> bool:
    return count > block and count % block != 0
