"""What operators share whose every output is a copy of one value of their only input."""

from collections.abc import Iterable, Sequence

import numpy as np

from testgen.faults import loops
from testgen.faults.kernel import FaultyKernel
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array


def sources(case: Case) -> Array:
    """For each output, its offset in the input, or -1 if it is padding."""
    from_one = np.arange(1, case.input.data.size + 1).reshape(case.input.shape)
    return np.asarray(case.operator.real(from_one) - 1)


def written_in_turn(k: FaultyKernel, values: Array) -> Array:
    """The output of a kernel that stores these one after another, be they too few or too many."""
    values = values.ravel()[: k.right.size]
    return np.concatenate([values, np.repeat(k.unwritten, k.right.size - values.size)])


def read_at(k: FaultyKernel, positions: Iterable[Sequence[int] | Array]) -> Array:
    """With these positions on each axis of the input. One beyond its axis reads on in memory."""
    offsets = np.zeros((), np.int64)
    for size, along in zip(k.input.shape, positions, strict=True):
        offsets = np.add.outer(offsets * size, np.asarray(along, np.int64)).ravel()
        offsets = offsets[: k.right.size]
    return written_in_turn(k, k.input.take(offsets, mode="wrap"))


def _with_offsets_in_uint8(k: FaultyKernel) -> Array:
    offsets = sources(k.case)
    return k.where(offsets >= 0, k.input.take(offsets & 255, mode="wrap"))


def _explain(case: Case, index: tuple[int, ...]) -> str:
    if (offset := sources(case)[index]) < 0:
        return "it is padding"
    return f"it is a copy of input{[int(at) for at in np.unravel_index(offset, case.input.shape)]}"


def add_source_faults(spec: OperatorSpec) -> None:
    spec.catalogue.explain = _explain
    spec.include(loops.ELEMENTS, loops.CHANNELS, loops.ONE_BATCH, loops.ELEMENTS_FOR_BYTES)
    spec.faults_of(FaultClass.AXES)(
        "the input is copied as it lies", lambda k: np.resize(k.input, k.right.shape)
    )
    spec.faults_of(FaultClass.NARROW_INTEGERS)(
        "an offset into the input is held in uint8", _with_offsets_in_uint8
    )
