"""What a strided slice takes of each axis, and the ways in which kernels get that wrong."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from testgen.faults.fault import Faults, wrapped
from testgen.faults.kernel import FaultyKernel
from testgen.model.fault_class import FaultClass
from testgen.model.ports import Shape
from testgen.ops.movement._sources import read_at
from testgen.quant.arrays import Array

MASKS = ("begin_mask", "end_mask", "shrink_axis_mask")


class Cut(NamedTuple):
    length: int
    begin: int | None
    end: int | None
    """None where the mask says so, as in a Python slice."""
    stride: int
    shrinks: bool

    @property
    def positions(self) -> range:
        if self.shrinks:
            first = self.begin or 0
            return range(first % self.length, first % self.length + 1)
        return range(self.length)[self.begin : self.end : self.stride]

    @property
    def subscript(self) -> int | slice:
        return (self.begin or 0) if self.shrinks else slice(self.begin, self.end, self.stride)


def cuts_of(shape: Shape, params: Mapping[str, Any]) -> list[Cut]:
    return [
        Cut(
            length,
            None if params["begin_mask"] >> axis & 1 else params["begin"][axis],
            None if params["end_mask"] >> axis & 1 else params["end"][axis],
            params["strides"][axis],
            bool(params["shrink_axis_mask"] >> axis & 1),
        )
        for axis, length in enumerate(shape)
    ]


def _with_params(k: FaultyKernel, **changes: Any) -> Array:
    cuts = cuts_of(k.input.shape, {**k.case.params, **changes})
    return read_at(k, [cut.positions for cut in cuts])


def _with_masks(k: FaultyKernel, change: Callable[[int, int], int]) -> Array:
    """`change` takes a mask and the input's rank."""
    return _with_params(k, **{name: change(k.case.params[name], k.input.ndim) for name in MASKS})


def _with_narrow_bounds(bits: int, k: FaultyKernel) -> Array:
    begin, end = ([wrapped(at, bits) for at in k.case.params[name]] for name in ("begin", "end"))
    return _with_params(k, begin=begin, end=end)


def _on_each_axis(positions: Callable[[Cut], range]) -> Callable[[FaultyKernel], Array]:
    def output(k: FaultyKernel) -> Array:
        cuts = cuts_of(k.input.shape, k.case.params)
        return read_at(k, [positions(cut)[: k.right.size] for cut in cuts])

    return output


def _at_least_0(bound: int | None) -> int | None:
    return bound and max(bound, 0)


def _unclamped(cut: Cut, bound: int | None, right: int) -> int:
    return right if bound is None or cut.shrinks else bound + cut.length * (bound < 0)


def _begin_unclamped(cut: Cut) -> range:
    right = cut.positions
    return range(_unclamped(cut, cut.begin, right.start), right.stop, right.step)


def _end_unclamped(cut: Cut) -> range:
    right = cut.positions
    return range(right.start, _unclamped(cut, cut.end, right.stop), right.step)


def _count_rounded_down(cut: Cut) -> range:
    right = cut.positions
    return right[: (right.stop - right.start) // right.step]


def _stepping(cut: Cut, stride: int) -> range:
    """As many positions as are right, from the right first one."""
    right, stride = cut.positions, stride or 1
    return range(right.start, right.start + len(right) * stride, stride)


def _last_stride_ignored(k: FaultyKernel) -> Array:
    *outer, last = cuts_of(k.input.shape, k.case.params)
    return read_at(k, [*(cut.positions for cut in outer), _stepping(last, 1)])


def _backwards(change: Callable[[Cut, range], range]) -> Callable[[FaultyKernel], Array]:
    """`change` takes each cut that has a negative stride, and its right positions."""
    return _on_each_axis(
        lambda cut: change(cut, cut.positions) if cut.stride < 0 else cut.positions
    )


FAULTS = Faults()
add = FAULTS.adder(FaultClass.DISPATCH)
add("the begin mask is ignored", lambda k: _with_params(k, begin_mask=0))
add("the end mask is ignored", lambda k: _with_params(k, end_mask=0))
add("a shrunk axis runs to its end", lambda k: _with_params(k, shrink_axis_mask=0))
add(
    "the masks count from the last axis",
    lambda k: _with_masks(k, lambda mask, rank: int(f"{mask:0{rank}b}"[::-1], 2)),
)
add(
    "the masks stay put when axes are added to make four",
    lambda k: _with_masks(k, lambda mask, rank: mask >> max(4 - rank, 0)),
)
add("the last axis's stride is ignored", _last_stride_ignored)

add = FAULTS.adder(FaultClass.AXES)
add(
    "a negative begin is taken as 0",
    _on_each_axis(lambda cut: cut._replace(begin=_at_least_0(cut.begin)).positions),
)
add(
    "a negative end is taken as 0",
    _on_each_axis(lambda cut: cut._replace(end=_at_least_0(cut.end)).positions),
)
add("begin is not clamped to the axis", _on_each_axis(_begin_unclamped))
add("end is not clamped to the axis", _on_each_axis(_end_unclamped))
add("a negative stride runs forwards", _backwards(lambda cut, right: right[::-1]))
add(
    "a negative stride never reaches position 0",
    _backwards(lambda cut, right: range(right.start, max(right.stop, 0), right.step)),
)
add(
    "a negative stride with a masked begin starts past the last position",
    _backwards(lambda cut, right: range(right.start + (cut.begin is None), right.stop, right.step)),
)
FAULTS.adder(FaultClass.TAILS)(
    "the count of steps is rounded down", _on_each_axis(_count_rounded_down)
)
add = FAULTS.adder(FaultClass.NARROW_INTEGERS)
add("a stride is held in int8", _on_each_axis(lambda c: _stepping(c, wrapped(c.stride, 8))))
for bits in (8, 16):
    add(f"begin and end are held in int{bits}", partial(_with_narrow_bounds, bits))
