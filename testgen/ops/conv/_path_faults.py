"""Conv2D's faults again, each confined to one fast path or to the code for leftovers."""

from collections.abc import Callable
from functools import partial

from testgen.faults import loops, outputs, rounding, windows
from testgen.faults.fault import Fault, Faults, Tag
from testgen.faults.kernel import FaultyKernel
from testgen.model.fault_class import FaultClass
from testgen.ops.conv import _faults as conv
from testgen.ops.conv import _sum_faults as sums
from testgen.ops.conv._traits import Trait as T
from testgen.quant.arrays import Array

FAULTS = Faults()
# A fast path usually demands that these are absent.
_STRIDE, _DILATION, _GROUPS, _PADDING = _ALL = T.STRIDE, T.DILATION, T.GROUPS, T.PADDING
_BUT_STRIDE, _BUT_PADDING = _ALL[1:], _ALL[:3]


def _on(fault: Fault, *having: T, no: tuple[T, ...] = ()) -> None:
    FAULTS.append(fault.narrowed(having=having, lacking=no))


def _taken_by(fault: Fault, *having: T, no: tuple[T, ...]) -> None:
    """A fast path that accepts a case which it cannot compute."""
    _on(fault.narrowed(fault_class=FaultClass.DISPATCH), *having, no=no)


def _in(where: str, region: Callable[[FaultyKernel], Array], fault: Fault, tag: Tag) -> Fault:
    name, tags = f"{fault.name}, {where}", (*fault.tags, tag)
    return fault.narrowed(
        name=name, tags=tags, output=lambda k: k.where(region(k), fault.output(k))
    )


def _in_last_pixel(fault: Fault, *having: T) -> None:
    _on(_in("in the odd last pixel", partial(conv.pixel_tail, block=2), fault, Tag.IMAGE), *having)


def _in_last_filters(fault: Fault, *having: T) -> None:
    tail = partial(conv.filter_tail, block=4)
    _on(_in("in filters after blocks of 4", tail, fault, Tag.CHANNEL_SUM), *having)


_taken_by(conv.UNSTRIDED, T.POINTWISE, no=_BUT_STRIDE)
_taken_by(conv.UNSTRIDED_DOWN, T.POINTWISE, T.CHANNELS_BY_4, no=_BUT_STRIDE)
_taken_by(conv.UNSTRIDED, T.THREE_BY_THREE, T.THREE_CHANNELS, no=_BUT_STRIDE)
_taken_by(conv.STRIDE_UP_TO_2, T.THREE_BY_THREE, no=(_DILATION, _GROUPS))
_taken_by(conv.COLUMNS_NOT_SKIPPED, T.POINTWISE, T.STRIDE_2X2, no=_BUT_STRIDE)
_taken_by(conv.VERTICAL_STRIDE_FOR_BOTH, T.THREE_BY_THREE, T.ONE_CHANNEL, no=(_DILATION,))
_taken_by(conv.UNPADDED, T.POINTWISE, no=_BUT_PADDING)
_taken_by(conv.UNPADDED, T.WHOLE_IMAGE, no=(_DILATION, _GROUPS))
_taken_by(conv.UNPADDED, T.COLUMN_FILTER, T.ONE_COLUMN, no=_BUT_PADDING)
_taken_by(conv.UNDILATED, T.ROW_FILTER, T.ONE_ROW, no=(_STRIDE, _GROUPS, _PADDING))
_taken_by(conv.UNDILATED, T.THREE_BY_THREE, T.CHANNELS_BY_16, no=(_STRIDE, _GROUPS))
_taken_by(conv.UNDILATED_DOWN, T.COLUMN_FILTER, T.ONE_CHANNEL, no=(_GROUPS,))
_taken_by(conv.FIRST_GROUP_READ, T.POINTWISE, no=(_STRIDE, _PADDING))
_taken_by(conv.FIRST_GROUP_READ, T.WHOLE_IMAGE, no=(_PADDING,))
_taken_by(conv.FIRST_GROUP_READ, T.ROW_FILTER, T.ONE_ROW, no=(_DILATION,))
_on(conv.PADS_WITH_CODE_0, T.THREE_BY_THREE, T.ONE_CHANNEL, no=(_DILATION,))
_on(conv.PADS_WITH_CODE_0, T.ROW_FILTER, T.CHANNELS_BY_4, T.STRIDE)
_on(conv.EDGES_ONLY_WITH_LEADING_PADS, T.THREE_BY_THREE, T.STRIDE_2X2)
_on(windows.ODD_PAD_FIRST, T.ROW_FILTER, T.ONE_ROW, no=(_DILATION, _GROUPS))
_on(windows.NEGATIVE_PADS, T.ROW_FILTER, T.ONE_ROW, no=(_DILATION,))
_on(conv.OFFSET_IN_8_BITS, T.POINTWISE, no=_ALL)
_on(conv.OFFSET_IGNORED, T.NO_BIAS, T.WHOLE_IMAGE)
_on(conv.OFFSET_IGNORED, T.NO_BIAS, T.POINTWISE, T.CHANNELS_BY_16, no=_ALL)
_on(loops.ONE_BATCH, T.WHOLE_IMAGE, no=_BUT_STRIDE)
_on(loops.ONE_BATCH, T.THREE_BY_THREE, T.THREE_CHANNELS, no=(_DILATION,))
_on(conv.OFFSETS_COMPOUND, T.ROW_FILTER, T.ONE_ROW, T.PADDING, no=(_DILATION, _GROUPS))
_on(loops.FIRST_INPUT, T.GROUPS, T.POINTWISE)
_on(conv.ROWS_NOT_SKIPPED, T.POINTWISE, no=_BUT_STRIDE)
_on(sums.ABSENT_BIAS_READ, T.POINTWISE, T.STRIDE, no=_BUT_STRIDE)
_on(sums.ABSENT_BIAS_READ, T.GROUPS, T.THREE_BY_THREE)
_on(sums.ABSENT_BIAS_READ, T.COLUMN_FILTER, T.CHANNELS_BY_16)
_on(outputs.UPPER_BOUND_LOST, T.THREE_BY_THREE, T.CHANNELS_BY_16, no=(_DILATION,))
_on(outputs.LOWER_BOUND_LOST, T.WHOLE_IMAGE, no=_BUT_STRIDE)
_on(outputs.CLAMP_IGNORED, T.POINTWISE, T.STRIDE, T.NO_BIAS)
_on(rounding.LEFT_SHIFT_DROPPED, T.POINTWISE, T.CHANNELS_BY_8, no=_ALL)
_on(rounding.LEFT_SHIFT_TWICE, T.THREE_BY_THREE, T.PADDING, no=(_DILATION, _GROUPS))
_on(rounding.SINGLE_ROUNDING, T.POINTWISE, T.CHANNELS_BY_16, no=_ALL)
_on(rounding.SHIFT_TIES_UP, T.THREE_BY_THREE, T.ONE_CHANNEL, no=(_DILATION,))
_on(outputs.SUM_WRAPS, T.THREE_BY_THREE, T.THREE_CHANNELS)
_on(sums.BIAS_IN_16_BITS, T.POINTWISE, T.CHANNELS_BY_16, no=_ALL)
_on(sums.FIRST_SHIFT, T.WHOLE_IMAGE, T.BATCH)
_on(sums.FOUR_SCALES, T.POINTWISE, T.STRIDE, no=(_GROUPS,))
_on(conv.CHANNEL_TAILS[16], T.POINTWISE, no=_ALL)
_on(conv.FILTER_TAILS[8], T.THREE_BY_THREE, T.ONE_CHANNEL)
_in_last_pixel(outputs.UPPER_BOUND_LOST)
_in_last_pixel(sums.ABSENT_BIAS_READ)
_in_last_pixel(rounding.LEFT_SHIFT_DROPPED, T.POINTWISE)
_in_last_pixel(rounding.SINGLE_ROUNDING, T.THREE_BY_THREE)
_in_last_pixel(sums.SUM_IN_24_BITS)
_in_last_pixel(conv.FIRST_GROUPS_BIASES)
_in_last_filters(outputs.LOWER_BOUND_LOST, T.POINTWISE)
_in_last_filters(sums.FIRST_SCALE)
_in_last_filters(rounding.SHIFT_TIES_UP)
_in_last_filters(outputs.ZERO_POINT_IGNORED, T.ROW_FILTER)

ON_ANY_PATH = Faults([*conv.FAULTS, *(fault for fault in FAULTS if not fault.path)])
"""For operators that are convolutions too, and have fast paths of their own."""
