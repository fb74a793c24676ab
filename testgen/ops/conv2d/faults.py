"""Conv2D's catalogue of faulty kernels, and what a diagnosis needs to know of the operator."""

from collections.abc import Callable

from testgen.case import Fault
from testgen.ops.conv2d import mutants
from testgen.ops.conv2d.kernel_model import KernelModel, kernel_for
from testgen.ops.conv2d.traits import Trait as T
from testgen.ops.conv2d.traits import traits_of
from testgen.ops.shared.mutants import Faults, Mutant
from testgen.ops.shared.probe import explain, window_regions
from testgen.quant.arrays import Array

_BY_NAME = {mutant.name: mutant for mutant in mutants.MUTANTS}


def _on(name: str, *path: str, fault: Fault | None = None) -> Mutant:
    """The fault in one fast path alone."""
    mutant = _BY_NAME[name]
    return mutant._replace(path=path, fault=fault or mutant.fault)


def _taken_by(name: str, *path: str) -> Mutant:
    """A fast path that accepts a case which it cannot compute."""
    return _on(name, *path, fault=Fault.DISPATCH)


def _in(where: str, region: Callable[[KernelModel], Array], name: str, *path: str) -> Mutant:
    """The fault in the code for leftovers alone."""
    mutant = _BY_NAME[name]
    return mutant._replace(
        name=f"{name}, {where}", output=lambda k: k.where(region(k), mutant.output(k)), path=path
    )


def _in_last_pixel(name: str, *path: str) -> Mutant:
    return _in("in the odd last pixel", lambda k: k.pixel_tail(2), name, *path)


def _in_last_filters(name: str, *path: str) -> Mutant:
    return _in("in filters after blocks of 4", lambda k: k.channel_tail(4), name, *path)


# A fast path usually demands these too.
_PLAIN = tuple(f"not {trait}" for trait in (T.STRIDE, T.DILATION, T.GROUPS, T.PADDING))
_UNSTRIDED, _UNDILATED, _UNGROUPED, _UNPADDED = _PLAIN

MUTANTS = [
    *mutants.MUTANTS,
    _taken_by("the stride is ignored", T.POINTWISE, *_PLAIN[1:]),
    _taken_by("the vertical stride is ignored", T.POINTWISE, T.CHANNELS_BY_4, *_PLAIN[1:]),
    _taken_by("the stride is ignored", T.THREE_BY_THREE, T.THREE_CHANNELS, *_PLAIN[1:]),
    _taken_by("a stride above 2 is taken as 2", T.THREE_BY_THREE, _UNDILATED, _UNGROUPED),
    _taken_by("leftover columns are not skipped", T.POINTWISE, T.STRIDE_2X2, *_PLAIN[1:]),
    _taken_by("the vertical stride serves both axes", T.THREE_BY_THREE, T.ONE_CHANNEL, _UNDILATED),
    _taken_by("padding is ignored", T.POINTWISE, *_PLAIN[:3]),
    _taken_by("padding is ignored", T.WHOLE_IMAGE, _UNDILATED, _UNGROUPED),
    _taken_by("padding is ignored", T.COLUMN_FILTER, T.ONE_COLUMN, *_PLAIN[:3]),
    _taken_by("dilation is ignored", T.ROW_FILTER, T.ONE_ROW, _UNSTRIDED, _UNGROUPED, _UNPADDED),
    _taken_by("dilation is ignored", T.THREE_BY_THREE, T.CHANNELS_BY_16, _UNSTRIDED, _UNGROUPED),
    _taken_by("vertical dilation is ignored", T.COLUMN_FILTER, T.ONE_CHANNEL, _UNGROUPED),
    _taken_by("every group reads the first input channels", T.POINTWISE, _UNSTRIDED, _UNPADDED),
    _taken_by("every group reads the first input channels", T.WHOLE_IMAGE, _UNPADDED),
    _taken_by("every group reads the first input channels", T.ROW_FILTER, T.ONE_ROW, _UNDILATED),
    _on("padding holds code 0, not the zero point", T.THREE_BY_THREE, T.ONE_CHANNEL, _UNDILATED),
    _on("padding holds code 0, not the zero point", T.ROW_FILTER, T.CHANNELS_BY_4, T.STRIDE),
    _on("edges are checked only where there is leading padding", T.THREE_BY_THREE, T.STRIDE_2X2),
    _on("the odd element of padding comes first", T.ROW_FILTER, T.ONE_ROW, _UNDILATED, _UNGROUPED),
    _on("padding goes negative when input is left over", T.ROW_FILTER, T.ONE_ROW, _UNDILATED),
    _on("the input offset is held in 8 bits", T.POINTWISE, *_PLAIN),
    _on("the input zero point is ignored", T.NO_BIAS, T.WHOLE_IMAGE),
    _on("the input zero point is ignored", T.NO_BIAS, T.POINTWISE, T.CHANNELS_BY_16, *_PLAIN),
    _on("only the first batch is written", T.WHOLE_IMAGE, *_PLAIN[1:]),
    _on("only the first batch is written", T.THREE_BY_THREE, T.THREE_CHANNELS, _UNDILATED),
    _on("batch offsets compound", T.ROW_FILTER, T.ONE_ROW, T.PADDING, _UNDILATED, _UNGROUPED),
    _on("every batch reads the first input", T.GROUPS, T.POINTWISE),
    _on("leftover rows are not skipped between batches", T.POINTWISE, *_PLAIN[1:]),
    _on("an absent bias is read anyway", T.POINTWISE, T.STRIDE, *_PLAIN[1:]),
    _on("an absent bias is read anyway", T.GROUPS, T.THREE_BY_THREE),
    _on("an absent bias is read anyway", T.COLUMN_FILTER, T.CHANNELS_BY_16),
    _on("the clamp's upper bound is lost", T.THREE_BY_THREE, T.CHANNELS_BY_16, _UNDILATED),
    _on("the clamp's lower bound is lost", T.WHOLE_IMAGE, *_PLAIN[1:]),
    _on("the clamp is ignored", T.POINTWISE, T.STRIDE, T.NO_BIAS),
    _on("a left shift is dropped", T.POINTWISE, T.CHANNELS_BY_8, *_PLAIN),
    _on("a left shift is applied twice", T.THREE_BY_THREE, T.PADDING, _UNDILATED, _UNGROUPED),
    _on("single rounding", T.POINTWISE, T.CHANNELS_BY_16, *_PLAIN),
    _on("the shift rounds ties up", T.THREE_BY_THREE, T.ONE_CHANNEL, _UNDILATED),
    _on("the sum wraps at 16 bits", T.THREE_BY_THREE, T.THREE_CHANNELS),
    _on("the bias is held in 16 bits", T.POINTWISE, T.CHANNELS_BY_16, *_PLAIN),
    _on("channel 0's shift serves all", T.WHOLE_IMAGE, T.BATCH),
    _on("scales restart every 4 channels", T.POINTWISE, T.STRIDE, _UNGROUPED),
    _on("input channels after blocks of 16 are dropped", T.POINTWISE, *_PLAIN),
    _on("filters after blocks of 8 are never written", T.THREE_BY_THREE, T.ONE_CHANNEL),
    _in_last_pixel("the clamp's upper bound is lost"),
    _in_last_pixel("an absent bias is read anyway"),
    _in_last_pixel("a left shift is dropped", T.POINTWISE),
    _in_last_pixel("single rounding", T.THREE_BY_THREE),
    _in_last_pixel("the sum wraps at 24 bits"),
    _in_last_pixel("every group uses the first biases"),
    _in_last_filters("the clamp's lower bound is lost", T.POINTWISE),
    _in_last_filters("channel 0's scale serves all"),
    _in_last_filters("the shift rounds ties up"),
    _in_last_filters("the output zero point is ignored", T.ROW_FILTER),
]


FAULTS = Faults(MUTANTS, kernel_for, traits_of, explain, window_regions)
