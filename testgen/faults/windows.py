"""Faults in the walk over windows that convolutions and pools alike can have."""

from collections.abc import Callable
from math import inf

from testgen.faults.fault import Faults, Output, Tag, always, wrapped
from testgen.faults.kernel import FaultyKernel
from testgen.model.fault_class import FaultClass
from testgen.quant.arrays import Array


def with_origin(pad: Callable[[FaultyKernel, int, int, int], int]) -> Output:
    """`pad` takes the kernel, an axis, its right leading pad, and the total that it calls for."""

    def output(k: FaultyKernel) -> Array:
        w = k.walk.right
        totals = [(w.output[a] - 1) * w.stride[a] + w.reach[a] - w.image[a] for a in (0, 1)]
        return k.walked(origin=tuple(pad(k, a, k.walk.origin[a], totals[a]) for a in (0, 1)))

    return output


def unchecked(*edges: int) -> Output:
    """Edges 0 to 3 are the top, bottom, left and right."""
    return lambda k: k.walked(
        bounds=[(-inf, inf)[n % 2] if n in edges else at for n, at in enumerate(k.walk.bounds)]
    )


FAULTS = Faults()
add = FAULTS.adder(FaultClass.PADDING, always, Tag.IMAGE)
ODD_PAD_FIRST = add(
    "the odd element of padding comes first",
    with_origin(lambda k, axis, pad, total: max(total - pad, pad)),
)
NEGATIVE_PADS = add(
    "padding goes negative when input is left over",
    with_origin(lambda k, axis, pad, total: pad if total >= 0 else -(-total // 2)),
)
add("leading pads stop at 1", with_origin(lambda k, axis, pad, total: min(pad, 1)))
add("leading padding is ignored", lambda k: k.walked(origin=(0, 0)))
add("the bottom edge is not checked", unchecked(1))
add("the right edge is not checked", unchecked(3))

add = FAULTS.adder(FaultClass.AXES, always, Tag.IMAGE)
add("the strides are swapped", lambda k: k.walked(stride=k.walk.stride[::-1]))
add("the top and left pads are swapped", lambda k: k.walked(origin=k.walk.origin[::-1]))
add("columns are checked against the height", lambda k: k.walked(bounds=k.walk.bounds[:2] * 2))
add(
    "rows are as long as the input is high",
    lambda k: k.walked(pitches=(k.walk.pitches[0], k.input.shape[1])),
)
FAULTS.adder(FaultClass.NARROW_INTEGERS, always, Tag.IMAGE)(
    "the column is held in int8", lambda k: k.walked(column_index=lambda x: wrapped(x, 8))
)
