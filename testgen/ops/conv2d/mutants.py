"""Faults in how a Conv2D kernel walks its input, weights and output."""

from collections.abc import Callable
from math import inf

import numpy as np

from testgen.case import Fault
from testgen.ops.conv2d.kernel_model import KernelModel
from testgen.ops.shared import output_mutants
from testgen.ops.shared.mutants import Applies, always, dtypes, in_tail, mutants_of, wrapped
from testgen.ops.shared.output_mutants import PER_CHANNEL, SIGNED_ZERO_POINTS, ZERO_POINTS
from testgen.ops.shared.window import window_of
from testgen.quant.arrays import Array

Output = Callable[[KernelModel], Array]


MUTANTS = list(output_mutants.MUTANTS)


def _add(fault: Fault, applies: Applies, outputs: dict[str, Output]) -> None:
    MUTANTS.extend(mutants_of(fault, applies, outputs))


def _with_offset(k: KernelModel, offset: int) -> Array:
    return k.but(image=k.image + k.zero_point + offset)


def _with_origin(k: KernelModel, pad: Callable[[int, int, int], int]) -> Array:
    """`pad` takes the axis, its right leading pad, and the total that the outputs call for."""
    window = window_of(k.case)
    totals = [(window.output[a] - 1) * k.stride[a] + window.reach[a] - k.size[a] for a in (0, 1)]
    return k.but(origin=tuple(pad(axis, k.origin[axis], totals[axis]) for axis in (0, 1)))


def _taps(k: KernelModel) -> Array:
    return np.arange(k.weights[0].size).reshape(k.weights.shape[1:])


def _dropping_channel_tail(block: int) -> Output:
    return lambda k: k.with_weights(
        k.weights * ~in_tail(np.arange(k.weights.shape[3]), k.weights.shape[3], block)
    )


def _dropping_depth_tail(block: int) -> Output:
    return lambda k: k.with_weights(k.weights * ~in_tail(_taps(k), k.weights[0].size, block))


def _leaving_channel_tail(block: int) -> Output:
    return lambda k: k.where(k.channel_tail(block), k.unwritten)


def _leaving_pixel_tail(block: int) -> Output:
    return lambda k: k.where(k.pixel_tail(block), k.unwritten)


def _reading_channels(k: KernelModel, index: Callable[[Array, int], Array]) -> Array:
    """`index` takes every input channel's number, and how many are in a group."""
    return k.with_patches(k.patches[..., index(np.arange(k.image.shape[3]), k.weights.shape[3])])


def _tail_without_offset(k: KernelModel) -> Array:
    tail = in_tail(_taps(k), k.weights[0].size, 4)
    return k.stage.but(sums=k.stage.sums + k.zero_point * (k.weights * tail).sum(axis=(1, 2, 3)))


def _in_groups(k: KernelModel) -> Array:
    """Each output channel's number within its group."""
    return np.arange(len(k.weights)) % (len(k.weights) // k.groups)


def _groups_by_remainder(k: KernelModel) -> Array:
    by_group = np.split(k.patches, k.groups, axis=5)
    every = np.stack([k.sums(patches, k.weights) for patches in by_group], axis=-1)
    channels = np.arange(len(k.weights))
    return k.stage.but(sums=every[..., channels, channels % k.groups])


def _in_pairs(products: Array) -> Array:
    pairs: Array = np.add.reduceat(products, np.arange(0, products.shape[-1], 2), axis=-1)
    return pairs


def _swapped_nibbles(k: KernelModel) -> Array:
    flat = np.append(k.weights, 0)
    return k.with_weights(flat[np.arange(k.weights.size) ^ 1])


def _rows_on_byte_boundaries(k: KernelModel) -> Array:
    depth = k.weights[0].size
    index = np.arange(len(k.weights))[:, None] * (depth + depth % 2) + np.arange(depth)
    return k.with_weights(k.weights.ravel()[index % k.weights.size])


def _as_one_run(k: KernelModel) -> Array:
    """Each output row starts where the last one's steps ended."""
    return k.but(pitches=(k.pitches[0], k.right.shape[2] * k.stride[1]))


_add(
    Fault.ZERO_POINT,
    ZERO_POINTS,
    {
        "the input zero point is ignored": lambda k: _with_offset(k, 0),
        "the input zero point is added": lambda k: _with_offset(k, k.zero_point),
        "the input less its zero point is held in 8 bits": lambda k: k.but(
            image=wrapped(k.image, 8)
        ),
        "the input less its zero point saturates": lambda k: k.but(
            image=np.clip(k.image, -128, 127)
        ),
        "the input offset is missing in the tail after blocks of 4": _tail_without_offset,
    },
)
_add(
    Fault.ZERO_POINT,
    SIGNED_ZERO_POINTS,
    {
        "the input offset is held in 8 bits": lambda k: _with_offset(k, wrapped(-k.zero_point, 8)),
        "the input offset is read as unsigned": lambda k: _with_offset(k, -k.zero_point & 255),
        "the input zero point is taken to be -128": lambda k: _with_offset(k, 128),
        "inputs are not sign-extended": lambda k: k.but(
            image=((k.image + k.zero_point) & 255) - k.zero_point
        ),
    },
)
_add(
    Fault.ZERO_POINT,
    dtypes("uint8"),
    {"the weight zero point is ignored": lambda k: k.with_weights(k.case.tensors["filter"].data)},
)

_add(
    Fault.PADDING,
    ZERO_POINTS,
    {
        "padding holds code 0, not the zero point": lambda k: k.but(padding=-k.zero_point),
        "padding holds minus the zero point": lambda k: k.but(padding=-2 * k.zero_point),
    },
)
_add(
    Fault.PADDING,
    always,
    {
        "the odd element of padding comes first": lambda k: _with_origin(
            k, lambda _, pad, total: max(total - pad, pad)
        ),
        "padding goes negative when input is left over": lambda k: _with_origin(
            k, lambda _, pad, total: pad if total >= 0 else -(-total // 2)
        ),
        "leading pads are half of the total": lambda k: _with_origin(
            k, lambda _, pad, total: max(total, 0) // 2
        ),
        "leading pads stop at 1": lambda k: _with_origin(k, lambda _, pad, total: min(pad, 1)),
        "leading pads are half of the filter": lambda k: _with_origin(
            k, lambda axis, pad, total: k.weights.shape[1 + axis] // 2 if total > 0 else pad
        ),
        "leading pads are rounded down to whole strides": lambda k: _with_origin(
            k, lambda axis, pad, total: pad - pad % k.stride[axis]
        ),
        "padding is ignored": lambda k: k.but(origin=(0, 0), bounds=(-inf, inf, -inf, inf)),
        "leading padding is ignored": lambda k: k.but(origin=(0, 0)),
        "the top edge is not checked": lambda k: k.but(bounds=(-inf, *k.bounds[1:])),
        "the bottom edge is not checked": lambda k: k.but(bounds=(0, inf, *k.bounds[2:])),
        "the left edge is not checked": lambda k: k.but(bounds=(*k.bounds[:2], -inf, k.bounds[3])),
        "the right edge is not checked": lambda k: k.but(bounds=(*k.bounds[:3], inf)),
        "edges are checked only where there is leading padding": lambda k: k.but(
            bounds=k.bounds if any(k.origin) else (0, inf, 0, inf)
        ),
        "the last column counts as padding": lambda k: k.but(bounds=(*k.bounds[:3], k.size[1] - 1)),
        "padding repeats the edge": lambda k: k.but(
            row_index=lambda y: np.clip(y, 0, k.size[0] - 1),
            column_index=lambda x: np.clip(x, 0, k.size[1] - 1),
        ),
        "a window that starts in padding is not cut at the right edge": lambda k: k.where(
            (np.arange(k.right.shape[2]) * k.stride[1] < k.origin[1])[:, None],
            k.but(bounds=(*k.bounds[:3], inf)),
        ),
    },
)

_add(
    Fault.AXES,
    always,
    {
        "the strides are swapped": lambda k: k.but(stride=k.stride[::-1]),
        "the vertical stride serves both axes": lambda k: k.but(stride=k.stride[:1] * 2),
        "the horizontal stride serves both axes": lambda k: k.but(stride=k.stride[1:] * 2),
        "the dilations are swapped": lambda k: k.but(dilation=k.dilation[::-1]),
        "the vertical dilation serves both axes": lambda k: k.but(dilation=k.dilation[:1] * 2),
        "the horizontal dilation serves both axes": lambda k: k.but(dilation=k.dilation[1:] * 2),
        "the top and left pads are swapped": lambda k: k.but(origin=k.origin[::-1]),
        "the top pad serves both axes": lambda k: k.but(origin=k.origin[:1] * 2),
        "the left pad serves both axes": lambda k: k.but(origin=k.origin[1:] * 2),
        "rows are as long as the input is high": lambda k: k.but(pitches=(k.pitches[0], k.size[0])),
        "columns are checked against the height": lambda k: k.but(bounds=k.bounds[:2] * 2),
        "the filter's height and width are swapped": lambda k: k.with_weights(
            k.weights.reshape(len(k.weights), *k.weights.shape[2:0:-1], -1).swapaxes(1, 2)
        ),
        "the filter is read as HWIO": lambda k: k.with_weights(
            k.weights.reshape(-1, len(k.weights)).T
        ),
        "the filter is flipped": lambda k: k.with_weights(k.weights[:, ::-1, ::-1]),
        "the output is written transposed": lambda k: k.right.swapaxes(1, 2).reshape(k.right.shape),
    },
)

_add(
    Fault.TAILS,
    always,
    {
        **{
            f"input channels after blocks of {n} are dropped": _dropping_channel_tail(n)
            for n in (2, 4, 8, 16)
        },
        **{
            f"weights after blocks of {n} are dropped": _dropping_depth_tail(n)
            for n in (2, 4, 8, 16)
        },
        **{
            f"filters after blocks of {n} are never written": _leaving_channel_tail(n)
            for n in (2, 4, 8, 16)
        },
        **{f"pixels after blocks of {n} are never written": _leaving_pixel_tail(n) for n in (2, 4)},
        "fewer than 4 input channels are dropped": lambda k: k.with_weights(
            k.weights * (k.weights.shape[3] >= 4)
        ),
        "the input does not advance to the next block of 16": lambda k: _reading_channels(
            k, lambda channel, each: channel - channel % each // 16 * 16
        ),
        "the input does not advance to the third block of 16": lambda k: _reading_channels(
            k, lambda channel, each: channel - (channel % each >= 32) * 16
        ),
        "filters after blocks of 4 get no bias": lambda k: k.where(
            k.channel_tail(4), k.stage.but(bias=k.stage.bias * 0)
        ),
        "the odd last pixel gets no bias": lambda k: k.where(
            k.pixel_tail(2), k.stage.but(bias=k.stage.bias * 0)
        ),
    },
)
_add(
    Fault.TAILS,
    dtypes("int4"),
    {
        "the two weights of a byte are swapped": _swapped_nibbles,
        "each filter is taken to start a new byte": _rows_on_byte_boundaries,
        "int4 weights are not sign-extended": lambda k: k.with_weights(k.weights & 15),
    },
)

_add(
    Fault.DISPATCH,
    always,
    {
        "the stride is ignored": lambda k: k.but(stride=(1, 1)),
        "the vertical stride is ignored": lambda k: k.but(stride=(1, k.stride[1])),
        "a stride above 2 is taken as 2": lambda k: k.but(
            stride=tuple(min(s, 2) for s in k.stride)
        ),
        "leftover columns are not skipped": _as_one_run,
    },
)

_add(
    Fault.BATCH,
    always,
    {
        "only the first batch is written": lambda k: k.where(k.batch > 0, k.unwritten),
        "only two batches are written": lambda k: k.where(k.batch > 1, k.unwritten),
        "every batch reads the first input": lambda k: k.right[k.batch.ravel() * 0],
        "every batch overwrites the first output": lambda k: np.where(
            k.batch > 0, k.unwritten, k.right[-1]
        ),
        "batch offsets compound": lambda k: k.right[np.cumsum(k.batch) % len(k.right)],
        "the input advances by the output's size for each batch": lambda k: k.but(
            pitches=(k.right.shape[1] * k.right.shape[2], k.pitches[1])
        ),
        "leftover rows are not skipped between batches": lambda k: k.but(
            pitches=(k.pitches[0] - window_of(k.case).leftover[0] * k.size[1], k.pitches[1])
        ),
    },
)

_add(
    Fault.DILATION_GROUPS,
    always,
    {
        "dilation is ignored": lambda k: k.but(dilation=(1, 1)),
        "vertical dilation is ignored": lambda k: k.but(dilation=(1, k.dilation[1])),
        "horizontal dilation is ignored": lambda k: k.but(dilation=(k.dilation[0], 1)),
        "dilation multiplies the stride too": lambda k: k.but(
            stride=tuple(np.multiply(k.stride, k.dilation))
        ),
        "pads are computed without dilation": lambda k: _with_origin(
            k,
            lambda axis, pad, total: max(
                pad - (k.weights.shape[1 + axis] - 1) * (k.dilation[axis] - 1) // 2, 0
            ),
        ),
        "every group reads the first input channels": lambda k: _reading_channels(
            k, lambda channel, each: channel % each
        ),
        "a group's input starts at its number": lambda k: _reading_channels(
            k, lambda channel, each: channel % each + channel // each
        ),
        "filters go to groups in turn": _groups_by_remainder,
        "every group uses the first filters": lambda k: k.with_weights(k.weights[_in_groups(k)]),
        "every group uses the first biases": lambda k: k.stage.with_channels(_in_groups(k), "bias"),
    },
)
_add(
    Fault.DILATION_GROUPS,
    PER_CHANNEL,
    {
        "every group uses the first scales": lambda k: k.stage.with_channels(
            _in_groups(k), "multiplier", "shift"
        )
    },
)

_add(
    Fault.ACCUMULATOR,
    dtypes("int8", "uint8", "int16"),
    {
        "pairs of products wrap at 16 bits": lambda k: k.with_products(
            lambda products: wrapped(_in_pairs(products), 16).sum(axis=-1)
        ),
        "pairs of products saturate at 16 bits": lambda k: k.with_products(
            lambda products: np.clip(_in_pairs(products), -32768, 32767).sum(axis=-1)
        ),
        "the sum is kept in float32": lambda k: k.with_products(
            lambda products: np.cumsum(products, axis=-1, dtype="f4")[..., -1].astype("i8")
        ),
    },
)
_add(
    Fault.ACCUMULATOR,
    dtypes("float32"),
    {"inputs are rounded to float16": lambda k: k.but(image=k.image.astype("f2").astype("f8"))},
)

_add(
    Fault.NARROW_INTEGERS,
    always,
    {
        "the column is held in int8": lambda k: k.but(column_index=lambda x: wrapped(x, 8)),
        "the column is held in uint8": lambda k: k.but(
            column_index=lambda x: np.minimum(x, x & 255)
        ),
        "the column is held in int16": lambda k: k.but(column_index=lambda x: wrapped(x, 16)),
        "the row is held in int8": lambda k: k.but(row_index=lambda y: wrapped(y, 8)),
        "the row is held in uint8": lambda k: k.but(row_index=lambda y: np.minimum(y, y & 255)),
        "the input's offset is held in int16": lambda k: k.but(address=lambda at: wrapped(at, 16)),
        "the input channel is held in uint8": lambda k: _reading_channels(k, lambda c, _: c & 255),
        "the filter's number is held in uint8": lambda k: k.right[..., k.stage.channels & 255],
        "the batch is held in uint8": lambda k: k.right[k.batch.ravel() & 255],
        "only the first 512 weights of a filter count": lambda k: k.with_weights(
            k.weights * (_taps(k) < 512)
        ),
    },
)
_add(
    Fault.NARROW_INTEGERS,
    PER_CHANNEL,
    {
        "the lowest weight code is raised by one": lambda k: k.with_weights(
            np.maximum(k.weights, k.case.tensors["filter"].code_range[0] + 1)
        )
    },
)
