"""What the splits and unpack share: each row of the input is that row of every output in turn."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from testgen.faults import loops
from testgen.faults.kernel import FaultyKernel
from testgen.model.fault_class import FaultClass
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array


def _number(k: FaultyKernel) -> int:
    return list(k.case.outputs).index(k.written)


def _rows(k: FaultyKernel) -> int:
    return math.prod(k.input.shape[: k.case.params["axis"]])


def _lengths(k: FaultyKernel) -> list[int]:
    """Of each output's part of a row."""
    return [tensor.data.size // _rows(k) for tensor in k.case.outputs.values()]


def starting_at(start: Callable[[int, list[int]], int]) -> Callable[[FaultyKernel], Array]:
    """`start` takes an output's number and all their lengths, and gives its place in a row."""

    def output(k: FaultyKernel) -> Array:
        number, lengths = _number(k), _lengths(k)
        rows = np.arange(_rows(k))[:, None] * sum(lengths)
        return k.input.take(rows + start(number, lengths) + np.arange(lengths[number]), mode="wrap")

    return output


def _end_to_end(k: FaultyKernel) -> Array:
    return k.input.ravel()[_rows(k) * sum(_lengths(k)[: _number(k)]) :][: k.right.size]


def _dealt_in_turn(k: FaultyKernel) -> Array:
    axis = k.case.params["axis"]
    count = k.right.size * k.input.shape[axis] // k.input.size
    taken: Array = k.input.take(
        _number(k) + len(k.case.outputs) * np.arange(count), axis, mode="wrap"
    )
    return taken


def _only_the_first(most: int, k: FaultyKernel) -> Array:
    return k.where(_number(k) >= most, k.unwritten)


def add_cutting_faults(spec: OperatorSpec, parts_have_sizes: bool = True) -> None:
    """Without sizes, each output has one position of the axis."""
    spec.catalogue.traits.append(
        lambda case: {
            "the last axis": case.params["axis"] == len(case.input.shape) - 1,
            "the first axis": case.params["axis"] == 0,
            "more than 2 outputs": len(case.outputs) > 2,
        }
    )
    spec.include(loops.ELEMENTS, loops.ONE_BATCH, loops.ELEMENTS_FOR_BYTES)
    add = spec.faults_of(FaultClass.AXES)
    add("the input is cut end to end", _end_to_end)
    if parts_have_sizes:
        add("positions are dealt out in turn", _dealt_in_turn)
    add(
        "the outputs are filled in reverse order",
        starting_at(lambda number, lengths: sum(lengths[number + 1 :])),
    )
    add("every output gets the first part", starting_at(lambda number, lengths: 0))
    add = spec.faults_of(FaultClass.TAILS)
    for most in (2, 4, 8):
        add(f"outputs after the first {most} are never written", partial(_only_the_first, most))
