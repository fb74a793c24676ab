"""Faults in the loops over an output's elements, channels and batches."""

from functools import partial

import numpy as np

from testgen.faults.fault import Fault, Faults, in_tail
from testgen.faults.kernel import FaultyKernel
from testgen.model.fault_class import FaultClass
from testgen.quant.arrays import Array

BLOCKS = (2, 4, 8, 16)


def _leaving_elements(block: int, k: FaultyKernel) -> Array:
    return k.where(in_tail(k.flat_index, k.right.size, block), k.unwritten)


def _leaving_channels(block: int, k: FaultyKernel) -> Array:
    channels = (k.right.shape or (1,))[-1]
    return k.where(in_tail(np.arange(channels), channels, block), k.unwritten)


ELEMENTS = Faults()
add = ELEMENTS.adder(FaultClass.TAILS)
for n in BLOCKS:
    add(f"elements after blocks of {n} are never written", partial(_leaving_elements, n))
add("fewer than 4 elements are never written", lambda k: k.where(k.right.size < 4, k.unwritten))
STUCK_AT_FIRST_BLOCK = add(
    "the input does not advance to the next block of 16",
    lambda k: k.right.ravel()[k.flat_index % 16],
)
ELEMENTS.adder(FaultClass.NARROW_INTEGERS)(
    "the count is held in uint8", lambda k: k.where(k.flat_index >= k.right.size % 256, k.unwritten)
)

CHANNELS = Faults()
add = CHANNELS.adder(FaultClass.TAILS)
for n in BLOCKS:
    add(f"channels after blocks of {n} are never written", partial(_leaving_channels, n))

BATCHES = Faults()
add = BATCHES.adder(FaultClass.BATCH)
ONE_BATCH = add("only the first batch is written", lambda k: k.where(k.batch > 0, k.unwritten))
TWO_BATCHES = add("only two batches are written", lambda k: k.where(k.batch > 1, k.unwritten))
FIRST_INPUT = add("every batch reads the first input", lambda k: k.right[k.batch.ravel() * 0])

ELEMENTS_FOR_BYTES = Fault(
    FaultClass.NARROW_INTEGERS,
    "the count of elements is taken for that of bytes",
    lambda k: k.where(k.flat_index >= k.right.size // k.right.itemsize, k.unwritten),
    lambda case: case.output.data.itemsize > 1,
)
