"""Matrix products that are wrong in one way."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from testgen.faults import loops, outputs, rounding
from testgen.faults.fault import Faults, Output, dtypes, has_zero_points, in_tail, scaled, wrapped
from testgen.faults.kernel import FaultyKernel
from testgen.model.fault_class import FaultClass
from testgen.model.ports import Shape
from testgen.ops.matmul._batch_matmul import swapped
from testgen.quant.arrays import Array

_WHICH = {"input": "first", "input2": "second"}


def _operands(k: FaultyKernel) -> dict[str, Array]:
    """Less their zero points, as rows x depth and as depth x columns."""
    left, right = (each.levels for each in k.case.inputs.values())
    return {"input": swapped(left, k.operator.adj_x), "input2": swapped(right, k.operator.adj_y)}


def _from_sums(sums: Callable[[FaultyKernel, Array, Array], Array]) -> Output:
    return lambda k: k.stage.but(
        sums=np.broadcast_to(sums(k, *_operands(k).values()), k.right.shape)
    )


def _reading(name: str, read: Callable[[Array, FaultyKernel], Array]) -> Output:
    def sums(k: FaultyKernel, *_: Array) -> Array:
        operands = _operands(k)
        left, right = (operands | {name: read(operands[name], k)}).values()
        product: Array = left @ right
        return product

    return _from_sums(sums)


def _untransposed(flag: str, matrices: Array, k: FaultyKernel) -> Array:
    return swapped(matrices, getattr(k.operator, flag)).reshape(matrices.shape)


def _always_transposed(flag: str, matrices: Array, k: FaultyKernel) -> Array:
    if getattr(k.operator, flag):
        return matrices
    return swapped(matrices.reshape(swapped(matrices).shape))


def _transposed_as_one(flag: str, matrices: Array, k: FaultyKernel) -> Array:
    """All of its batches are taken for more rows of one matrix."""
    if not getattr(k.operator, flag):
        return matrices
    return swapped(matrices).reshape(-1, matrices.shape[-2]).T.reshape(matrices.shape)


def _whole_shape(matrices: Array, k: FaultyKernel) -> Shape:
    return *k.right.shape[:-2], *matrices.shape[-2:]


def _read_on(matrices: Array, k: FaultyKernel) -> Array:
    return np.resize(matrices, _whole_shape(matrices, k))


def _repeated(matrices: Array, k: FaultyKernel) -> Array:
    shape = _whole_shape(matrices, k)
    each = matrices.reshape(-1, *shape[-2:])
    return np.repeat(each, math.prod(shape[:-2]) // len(each), 0).reshape(shape)


def _stuck(axis: int, matrices: Array, _: FaultyKernel) -> Array:
    return matrices.take([0], axis) if matrices.ndim >= -axis else matrices


def _lined_up_first(matrices: Array, k: FaultyKernel) -> Array:
    """Its own batches are counted along the output's leading axes."""
    shape = _whole_shape(matrices, k)
    indices = np.indices(shape[:-2])[: matrices.ndim - 2]
    taken: Array = matrices[
        tuple(index % n for index, n in zip(indices, matrices.shape, strict=False))
    ]
    return taken


def _over_depth(counts: Callable[[Array, int], Array]) -> Output:
    """`counts` takes each position along the depth, and the depth."""
    return _reading("input", lambda x, _: x * counts(np.arange(x.shape[-1]), x.shape[-1]))


def _before_tail(block: int, index: Array, depth: int) -> Array:
    return ~in_tail(index, depth, block)


def _leaving_rows(block: int, k: FaultyKernel) -> Array:
    rows = k.right.shape[-2]
    return k.where(in_tail(np.arange(rows), rows, block)[:, None], k.unwritten)


def _counted_in_uint8(axis: int, k: FaultyKernel) -> Array:
    shape = (math.prod(k.right.shape[:-2]), *k.right.shape[-2:])
    beyond = np.indices(shape)[axis] >= shape[axis] % 256
    return k.where(beyond.reshape(k.right.shape), k.unwritten)


def _zero_points(k: FaultyKernel) -> list[int]:
    return [int(each.zero_point[0]) for each in k.case.inputs.values()]


def _without_cross_term(k: FaultyKernel, left: Array, right: Array) -> Array:
    sums: Array = left @ right - left.shape[-1] * math.prod(_zero_points(k))
    return sums


def _with_first_column_sums(k: FaultyKernel, left: Array, right: Array) -> Array:
    totals = right.sum(axis=-2, keepdims=True)
    first = totals.reshape(-1, 1, right.shape[-1])[0]
    sums: Array = left @ right + _zero_points(k)[0] * (totals - first)
    return sums


def _in_wrapping_pairs(_: FaultyKernel, left: Array, right: Array) -> Array:
    pairs = (left[..., n : n + 2] @ right[..., n : n + 2, :] for n in range(0, left.shape[-1], 2))
    return np.asarray(sum(wrapped(pair, 32) for pair in pairs))


def _with_wrapping_products(_: FaultyKernel, left: Array, right: Array) -> Array:
    each = (left[..., n, None] * right[..., n, None, :] for n in range(left.shape[-1]))
    return np.asarray(sum(wrapped(products, 16) for products in each))


def _wrapping(bits: int, k: FaultyKernel) -> Array:
    return k.stage.but(sums=wrapped(k.stage.sums, bits))


FAULTS = Faults()
for name, which in _WHICH.items():
    flag = "adj_x" if name == "input" else "adj_y"
    add = FAULTS.adder(FaultClass.AXES)
    add(f"{flag} is ignored", _reading(name, partial(_untransposed, flag)))
    add(f"{flag} is taken for granted", _reading(name, partial(_always_transposed, flag)))
    add(
        f"the {which} input's batches are transposed as one matrix",
        _reading(name, partial(_transposed_as_one, flag)),
    )
    add = FAULTS.adder(FaultClass.BROADCASTING)
    add(f"the {which} input is read on, as if it were not broadcast", _reading(name, _read_on))
    add(f"the {which} input has each matrix repeated in turn", _reading(name, _repeated))
    add(f"the {which} input's batch axes line up from the first", _reading(name, _lined_up_first))
    for axis, place in ((-3, "last"), (-4, "last but one"), (-5, "last but two")):
        FAULTS.adder(FaultClass.BATCH)(
            f"the {which} input does not advance along the {place} batch axis",
            _reading(name, partial(_stuck, axis)),
        )
    add = FAULTS.adder(FaultClass.ZERO_POINT, has_zero_points)
    add(
        f"the {which} input's zero point is ignored",
        partial(FaultyKernel.without_zero_point, name=name),
    )
    add(
        f"the {which} input less its zero point is held in 8 bits",
        _reading(name, lambda matrices, _: wrapped(matrices, 8)),
    )

add = FAULTS.adder(FaultClass.ZERO_POINT, has_zero_points)
add(
    "the two zero points change places",
    _from_sums(
        lambda k, left, right: (
            (left - np.diff(_zero_points(k))) @ (right + np.diff(_zero_points(k)))
        )
    ),
)
add("depth x both zero points is left out of the sum", _from_sums(_without_cross_term))
add("the second input's sums are the first batch's", _from_sums(_with_first_column_sums))
add(
    "a constant second input's zero point is ignored",
    lambda k: k.without_zero_point("input2") if k.operator.constant_input2 else k.right,
)
FAULTS.adder(FaultClass.AXES)(
    "the output is transposed", lambda k: swapped(k.right).reshape(k.right.shape)
)

add = FAULTS.adder(FaultClass.TAILS)
for n in loops.BLOCKS:
    add(f"the depth after blocks of {n} is dropped", _over_depth(partial(_before_tail, n)))
add("a depth below 4 is dropped", _over_depth(lambda index, depth: index * 0 + (depth >= 4)))
for n in (2, 4):
    add(f"rows after blocks of {n} are never written", partial(_leaving_rows, n))
FAULTS += loops.CHANNELS

add = FAULTS.adder(FaultClass.NARROW_INTEGERS)
add("the depth is held in uint8", _over_depth(lambda index, depth: index < depth % 256))
for axis, counted in enumerate(("batches", "rows", "columns")):
    add(f"the number of {counted} is held in uint8", partial(_counted_in_uint8, axis))

FAULTS += [outputs.SUM_WRAPS, outputs.SUM_SATURATES]
add = FAULTS.adder(FaultClass.ACCUMULATOR, scaled)
add("the sum wraps at 24 bits", partial(_wrapping, 24))
add("each product is held in 16 bits", _from_sums(_with_wrapping_products))
add = FAULTS.adder(FaultClass.ACCUMULATOR, dtypes("int16"))
add("the sum wraps at 32 bits", partial(_wrapping, 32))
add("the sum wraps at 40 bits", partial(_wrapping, 40))
add("pairs of products are added in 32 bits", _from_sums(_in_wrapping_pairs))
FAULTS.adder(FaultClass.ROUNDING, dtypes("int16"))(
    "all 31 bits of the multiplier are used",
    lambda k: k.stage.output(np.floor(k.stage.accumulators * k.stage.factor + 0.5)),
)
FAULTS.adder(FaultClass.APPROXIMATION, dtypes("float32"))(
    "the inputs are rounded to float16",
    _from_sums(lambda _, left, right: left.astype("f2").astype("f8") @ right.astype("f2")),
)
FAULTS += [*rounding.FAULTS, *outputs.OF_ANY_OUTPUT, outputs.LOWER_BOUND_HIGH]
FAULTS.append(outputs.UPPER_BOUND_LOW)
