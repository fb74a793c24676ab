"""Faults in how a Conv2D kernel walks its input, weights and output."""

from collections.abc import Callable
from functools import partial
from math import inf

import numpy as np

from testgen.faults import loops, windows
from testgen.faults.fault import (
    Faults,
    Tag,
    always,
    dtypes,
    has_channel_scales,
    has_signed_zero_points,
    has_zero_points,
    in_tail,
    wrapped,
)
from testgen.faults.kernel import FaultyKernel
from testgen.faults.sameness import is_same
from testgen.faults.windows import unchecked, with_origin
from testgen.model.fault_class import FaultClass
from testgen.ops.conv import _sum_faults
from testgen.ops.conv._kernel import float32_sums, narrowed_pair_sums, window_sums
from testgen.quant.arrays import Array, largest_magnitude

IMAGE, CHANNEL_SUM, GROUPS = Tag.IMAGE, Tag.CHANNEL_SUM, Tag.GROUPS


def weights(k: FaultyKernel) -> Array:
    return k.case.tensors["filter"].levels


def with_weights(k: FaultyKernel, faulty: Array) -> Array:
    faulty = faulty.reshape(k.case.tensors["filter"].shape)
    if is_same(faulty, weights(k)):
        return k.walked()
    return k.stage.but(sums=window_sums(k.walk, faulty))


def filter_tail(k: FaultyKernel, block: int) -> Array:
    """The output channels that are left after whole blocks, in each group."""
    return in_tail(_in_group(k), k.right.shape[3] // k.operator.groups, block)


def pixel_tail(k: FaultyKernel, block: int) -> Array:
    _, rows, columns, _ = k.right.shape
    return in_tail(np.arange(rows * columns), rows * columns, block).reshape(rows, columns, 1)


def swapped_pairs(values: Array) -> Array:
    """As if the two nibbles of each byte had changed places."""
    return np.take(np.append(values, 0), np.arange(values.size) ^ 1).reshape(values.shape)


def rows_on_new_bytes(rows: Array) -> Array:
    """As if each row of int4 values, along the first axis, started a new byte."""
    length = rows[0].size
    index = np.arange(len(rows))[:, None] * (length + length % 2) + np.arange(length)
    return np.reshape(rows.take(index, mode="wrap"), rows.shape)


def groups_by_remainder(k: FaultyKernel) -> Array:
    by_group = np.argsort(k.stage.channels % k.operator.groups, kind="stable")
    sums = window_sums(k.walk, weights(k)[by_group])
    return k.stage.but(sums=sums.take(np.argsort(by_group), axis=3))


def _in_group(k: FaultyKernel) -> Array:
    """Each output channel's number within its group."""
    numbers: Array = k.stage.channels % (k.right.shape[3] // k.operator.groups)
    return numbers


def _taps(k: FaultyKernel) -> Array:
    return np.arange(weights(k)[0].size).reshape(weights(k).shape[1:])


def _with_offset(k: FaultyKernel, offset: int) -> Array:
    return k.walked(image=k.walk.image + k.zero_point + offset)


def _dropping_channels(block: int, k: FaultyKernel) -> Array:
    channels = weights(k).shape[3]
    return with_weights(k, weights(k) * ~in_tail(np.arange(channels), channels, block))


def _dropping_weights(block: int, k: FaultyKernel) -> Array:
    return with_weights(k, weights(k) * ~in_tail(_taps(k), _taps(k).size, block))


def _leaving(tail: Callable[[FaultyKernel, int], Array], block: int, k: FaultyKernel) -> Array:
    return k.where(tail(k, block), k.unwritten)


def _unbiased(tail: Callable[[FaultyKernel, int], Array], block: int, k: FaultyKernel) -> Array:
    return k.where(tail(k, block), k.stage.but(bias=k.stage.bias * 0))


def reading(index: Callable[[Array, int], Array]) -> Callable[[FaultyKernel], Array]:
    """`index` takes every input channel's number, and how many are in a group."""
    return lambda k: k.walked(
        image=k.walk.image.take(index(np.arange(k.input.shape[3]), weights(k).shape[3]), axis=3)
    )


def _tail_without_offset(k: FaultyKernel) -> Array:
    tail = weights(k) * in_tail(_taps(k), _taps(k).size, 4)
    return k.stage.but(sums=k.stage.sums + k.zero_point * tail.sum(axis=(1, 2, 3)))


def _largest_products(k: FaultyKernel) -> Array:
    """A bound on the magnitude of each weight's products, with a row for each filter."""
    return np.abs(weights(k)).reshape(k.right.shape[3], -1) * largest_magnitude(k.walk.image)


def _narrowing_pairs(narrow: Callable[[Array], Array], k: FaultyKernel) -> Array:
    """`narrow` brings the sum of two products into 16 bits."""
    largest = _largest_products(k)
    if np.add.reduceat(largest, np.arange(0, largest.shape[1], 2), axis=1).max() < 2**15:
        return k.walked()
    return k.stage.but(sums=narrowed_pair_sums(k.walk, weights(k), narrow))


def _summed_in_float32(k: FaultyKernel) -> Array:
    if _largest_products(k).sum(axis=1).max() <= 2**24:  # Every partial sum is exact.
        return k.walked()
    return k.stage.but(sums=float32_sums(k.walk, weights(k)))


def _pitched(k: FaultyKernel, batch: int | None = None, row: int | None = None) -> Array:
    right = k.walk.pitches
    return k.walked(pitches=(right[0] if batch is None else batch, row or right[1]))


def _repeating_the_edge(k: FaultyKernel) -> Array:
    rows, columns = (partial(np.clip, a_min=0, a_max=size - 1) for size in k.input.shape[1:3])
    return k.walked(row_index=rows, column_index=columns)


def _uncut_from_padding(k: FaultyKernel) -> Array:
    starts_in_padding = np.arange(k.right.shape[2]) * k.walk.stride[1] < k.walk.origin[1]
    return k.where(starts_in_padding[:, None], unchecked(3)(k))


def _transposed_filter(k: FaultyKernel) -> Array:
    filters, height, width, _ = weights(k).shape
    return with_weights(k, weights(k).reshape(filters, width, height, -1).swapaxes(1, 2))


def _undilated_pad(k: FaultyKernel, axis: int, pad: int, total: int) -> int:
    return max(pad - (k.walk.taps[axis] - 1) * (k.walk.dilation[axis] - 1) // 2, 0)


FAULTS = Faults(_sum_faults.FAULTS + windows.FAULTS + loops.BATCHES)

add = FAULTS.adder(FaultClass.ZERO_POINT, has_zero_points)
OFFSET_IGNORED = add("the input zero point is ignored", lambda k: _with_offset(k, 0))
add("the input zero point is added", lambda k: _with_offset(k, k.zero_point))
add(
    "the input less its zero point is held in 8 bits",
    lambda k: k.walked(image=wrapped(k.walk.image, 8)),
)
add(
    "the input less its zero point saturates",
    lambda k: k.walked(image=np.clip(k.walk.image, -128, 127)),
)
add("the input offset is missing in the tail after blocks of 4", _tail_without_offset)
add = FAULTS.adder(FaultClass.ZERO_POINT, has_signed_zero_points)
OFFSET_IN_8_BITS = add(
    "the input offset is held in 8 bits", lambda k: _with_offset(k, wrapped(-k.zero_point, 8))
)
add("the input offset is read as unsigned", lambda k: _with_offset(k, -k.zero_point & 255))
add("the input zero point is taken to be -128", lambda k: _with_offset(k, 128))
add(
    "inputs are not sign-extended",
    lambda k: k.walked(image=((k.walk.image + k.zero_point) & 255) - k.zero_point),
)
FAULTS.adder(FaultClass.ZERO_POINT, dtypes("uint8"))(
    "the weight zero point is ignored", lambda k: with_weights(k, k.case.tensors["filter"].data)
)

add = FAULTS.adder(FaultClass.PADDING, has_zero_points, IMAGE)
PADS_WITH_CODE_0 = add(
    "padding holds code 0, not the zero point", lambda k: k.walked(padding=-k.zero_point)
)
add("padding holds minus the zero point", lambda k: k.walked(padding=-2 * k.zero_point))
add = FAULTS.adder(FaultClass.PADDING, always, IMAGE)
add("leading pads are half of the total", with_origin(lambda k, a, pad, total: max(total, 0) // 2))
add(
    "leading pads are half of the filter",
    with_origin(lambda k, axis, pad, total: k.walk.taps[axis] // 2 if total > 0 else pad),
)
add(
    "leading pads are rounded down to whole strides",
    with_origin(lambda k, axis, pad, total: pad - pad % k.walk.stride[axis]),
)
UNPADDED = add("padding is ignored", lambda k: k.walked(origin=(0, 0), bounds=(-inf, inf) * 2))
add("the top edge is not checked", unchecked(0))
add("the left edge is not checked", unchecked(2))
EDGES_ONLY_WITH_LEADING_PADS = add(
    "edges are checked only where there is leading padding",
    lambda k: k.right if any(k.walk.origin) else unchecked(1, 3)(k),
)
add(
    "the last column counts as padding",
    lambda k: k.walked(bounds=(*k.walk.bounds[:3], k.input.shape[2] - 1)),
)
add("padding repeats the edge", _repeating_the_edge)
add("a window that starts in padding is not cut at the right edge", _uncut_from_padding)

add = FAULTS.adder(FaultClass.AXES, always, IMAGE)
VERTICAL_STRIDE_FOR_BOTH = add(
    "the vertical stride serves both axes", lambda k: k.walked(stride=k.walk.stride[:1] * 2)
)
add("the horizontal stride serves both axes", lambda k: k.walked(stride=k.walk.stride[1:] * 2))
add("the dilations are swapped", lambda k: k.walked(dilation=k.walk.dilation[::-1]))
add("the vertical dilation serves both axes", lambda k: k.walked(dilation=k.walk.dilation[:1] * 2))
add(
    "the horizontal dilation serves both axes", lambda k: k.walked(dilation=k.walk.dilation[1:] * 2)
)
add("the top pad serves both axes", lambda k: k.walked(origin=k.walk.origin[:1] * 2))
add("the left pad serves both axes", lambda k: k.walked(origin=k.walk.origin[1:] * 2))
add("the filter's height and width are swapped", _transposed_filter)
READ_AS_HWIO = add(
    "the filter is read as HWIO",
    lambda k: with_weights(k, weights(k).reshape(-1, k.right.shape[3]).T),
    CHANNEL_SUM,
)
add("the filter is flipped", lambda k: with_weights(k, weights(k)[:, ::-1, ::-1]))
add("the output is written transposed", lambda k: k.right.swapaxes(1, 2))

add = FAULTS.adder(FaultClass.TAILS, always, CHANNEL_SUM)
CHANNEL_TAILS = {
    n: add(f"input channels after blocks of {n} are dropped", partial(_dropping_channels, n))
    for n in loops.BLOCKS
}
FILTER_TAILS = {
    n: add(f"filters after blocks of {n} are never written", partial(_leaving, filter_tail, n))
    for n in loops.BLOCKS
}
add(
    "fewer than 4 input channels are dropped",
    lambda k: with_weights(k, weights(k) * (weights(k).shape[3] >= 4)),
)
add(
    "the input does not advance to the next block of 16",
    reading(lambda channel, each: channel - channel % each // 16 * 16),
)
add(
    "the input does not advance to the third block of 16",
    reading(lambda channel, each: channel - (channel % each >= 32) * 16),
)
add("filters after blocks of 4 get no bias", partial(_unbiased, filter_tail, 4))
add = FAULTS.adder(FaultClass.TAILS, always, IMAGE)
for n in loops.BLOCKS:
    add(f"weights after blocks of {n} are dropped", partial(_dropping_weights, n))
for n in (2, 4):
    add(f"pixels after blocks of {n} are never written", partial(_leaving, pixel_tail, n))
add("the odd last pixel gets no bias", partial(_unbiased, pixel_tail, 2))
add = FAULTS.adder(FaultClass.TAILS, dtypes("int4"))
SWAPPED_NIBBLES = add(
    "the two weights of a byte are swapped",
    lambda k: with_weights(k, swapped_pairs(weights(k))),
    CHANNEL_SUM,
)
add(
    "each filter is taken to start a new byte",
    lambda k: with_weights(k, rows_on_new_bytes(weights(k))),
    CHANNEL_SUM,
)
add("int4 weights are not sign-extended", lambda k: with_weights(k, weights(k) & 15))

add = FAULTS.adder(FaultClass.DISPATCH, always, IMAGE)
UNSTRIDED = add("the stride is ignored", lambda k: k.walked(stride=(1, 1)))
UNSTRIDED_DOWN = add(
    "the vertical stride is ignored", lambda k: k.walked(stride=(1, k.walk.stride[1]))
)
STRIDE_UP_TO_2 = add(
    "a stride above 2 is taken as 2", lambda k: k.walked(stride=np.minimum(k.walk.stride, 2))
)
COLUMNS_NOT_SKIPPED = add(
    "leftover columns are not skipped",
    lambda k: _pitched(k, row=k.right.shape[2] * k.walk.stride[1]),
)

add = FAULTS.adder(FaultClass.BATCH)
add(
    "every batch overwrites the first output",
    lambda k: np.where(k.batch > 0, k.unwritten, k.right[-1]),
)
OFFSETS_COMPOUND = add(
    "batch offsets compound", lambda k: k.right[np.cumsum(k.batch) % len(k.right)]
)
add(
    "the input advances by the output's size for each batch",
    lambda k: _pitched(k, k.right.shape[1] * k.right.shape[2]),
    IMAGE,
)
ROWS_NOT_SKIPPED = add(
    "leftover rows are not skipped between batches",
    lambda k: _pitched(k, k.walk.pitches[0] - k.walk.right.leftover[0] * k.input.shape[2]),
    IMAGE,
)

add = FAULTS.adder(FaultClass.DILATION_GROUPS, always, IMAGE)
UNDILATED = add("dilation is ignored", lambda k: k.walked(dilation=(1, 1)))
UNDILATED_DOWN = add(
    "vertical dilation is ignored", lambda k: k.walked(dilation=(1, k.walk.dilation[1]))
)
add("horizontal dilation is ignored", lambda k: k.walked(dilation=(k.walk.dilation[0], 1)))
add(
    "dilation multiplies the stride too",
    lambda k: k.walked(stride=np.multiply(k.walk.stride, k.walk.dilation)),
)
add("pads are computed without dilation", with_origin(_undilated_pad))
add = FAULTS.adder(FaultClass.DILATION_GROUPS, always, GROUPS)
FIRST_GROUP_READ = add("every group reads the first input channels", reading(np.remainder))
add("a group's input starts at its number", reading(lambda at, each: at % each + at // each))
add("filters go to groups in turn", groups_by_remainder)
add("every group uses the first filters", lambda k: with_weights(k, weights(k)[_in_group(k)]))
FIRST_GROUPS_BIASES = add(
    "every group uses the first biases", lambda k: k.stage.with_channels(_in_group(k), "bias")
)
FAULTS.adder(FaultClass.DILATION_GROUPS, has_channel_scales, GROUPS)(
    "every group uses the first scales",
    lambda k: k.stage.with_channels(_in_group(k), "multiplier", "shift"),
)

add = FAULTS.adder(FaultClass.ACCUMULATOR, dtypes("int8", "uint8", "int16"))
add(
    "pairs of products wrap at 16 bits", partial(_narrowing_pairs, lambda pairs: pairs.astype("i2"))
)
add(
    "pairs of products saturate at 16 bits",
    partial(_narrowing_pairs, lambda pairs: np.clip(pairs, -32768, 32767)),
)
add("the sum is kept in float32", _summed_in_float32)
FAULTS.adder(FaultClass.ACCUMULATOR, dtypes("float32"))(
    "inputs are rounded to float16", lambda k: k.walked(image=k.input.astype("f2").astype("f8"))
)

add = FAULTS.adder(FaultClass.NARROW_INTEGERS, always, IMAGE)
add(
    "the column is held in uint8", lambda k: k.walked(column_index=lambda x: np.minimum(x, x & 255))
)
add("the column is held in int16", lambda k: k.walked(column_index=partial(wrapped, bits=16)))
add("the row is held in int8", lambda k: k.walked(row_index=partial(wrapped, bits=8)))
add("the row is held in uint8", lambda k: k.walked(row_index=lambda y: np.minimum(y, y & 255)))
add("the input's offset is held in int16", lambda k: k.walked(address=partial(wrapped, bits=16)))
add = FAULTS.adder(FaultClass.NARROW_INTEGERS)
add("the input channel is held in uint8", reading(lambda channel, _: channel & 255), CHANNEL_SUM)
add("the filter's number is held in uint8", lambda k: k.right[..., k.stage.channels & 255])
add("the batch is held in uint8", lambda k: k.right[k.batch.ravel() & 255])
add(
    "only the first 512 weights of a filter count",
    lambda k: with_weights(k, weights(k) * (_taps(k) < 512)),
)
FAULTS.adder(FaultClass.NARROW_INTEGERS, has_channel_scales)(
    "the lowest weight code is raised by one",
    lambda k: with_weights(k, np.maximum(weights(k), k.case.tensors["filter"].code_range[0] + 1)),
)
