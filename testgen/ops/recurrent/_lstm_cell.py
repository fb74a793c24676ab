"""An LSTM's arithmetic, in real numbers and in integers, with a method for each stage.

Codes are held less their zero point. A gate's values lie along the axis before the units.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from testgen.faults.output_stage import Rule
from testgen.quant import exact, fixed_point
from testgen.quant.arrays import Array
from testgen.quant.rounding import shift_ties_up

GATES = ("input", "forget", "cell", "output")
INPUT, FORGET, CELL, OUTPUT = range(4)
SUM_SCALE_POWER, GATE_SCALE_POWER = -12, -15
_SIGMOID_GATES = np.arange(4)[:, None] != CELL


class Weights(NamedTuple):
    input: Array
    """[gate, unit, depth]"""
    recurrent: Array
    """[gate, unit, unit]"""
    bias: Array
    """[gate, unit]"""


class State(NamedTuple):
    hidden: Array
    cell: Array


class Step(NamedTuple):
    """All that one time step computes, for each batch. In a trace, [call, time] come before."""

    from_input: Array
    from_hidden: Array
    gates: Array
    kept: Array
    """What the forget gate leaves of the cell."""
    added: Array
    """The input gate times the cell gate."""
    cell: Array
    squashed: Array
    """The cell's tanh."""
    hidden: Array


def gate_products(values: Array, weights: Array) -> Array:
    sums: Array = values @ weights.reshape(-1, weights.shape[-1]).T
    return sums.reshape(*values.shape[:-1], *weights.shape[:2])


@dataclass
class Cell(ABC):
    weights: Weights
    limit: float
    """Of the cell's magnitude. Infinite if it is not clipped."""

    def trace(self, x: Array) -> Step:
        """From inputs of [call, time, batch, depth], and a state that starts at zero."""
        from_inputs = self.from_input(x)
        zeros = np.zeros_like(from_inputs[0, 0, :, 0])
        state, steps = State(zeros, zeros), []
        for call in from_inputs:
            for time, from_input in enumerate(call):
                steps.append(step := self.step(from_input, self.carried(state, time)))
                state = State(step.hidden, step.cell)
        stages = (np.array(each) for each in zip(*steps, strict=True))
        return Step(*(each.reshape(*x.shape[:2], *each.shape[1:]) for each in stages))

    def step(self, from_input: Array, state: State) -> Step:
        from_hidden = self.from_hidden(state.hidden)
        gates = self.gates(self.add_sums(from_input, from_hidden))
        kept = self.scale_kept(gates[:, FORGET] * state.cell)
        added = self.scale_added(gates[:, INPUT] * gates[:, CELL])
        cell = self.clip(self.add_cells(kept, added))
        squashed = self.squash(cell)
        hidden = self.hidden(gates[:, OUTPUT] * squashed)
        return Step(from_input, from_hidden, gates, kept, added, cell, squashed, hidden)

    def carried(self, state: State, time: int) -> State:
        """What reaches this time step of a call from the step before."""
        return state

    def gates(self, sums: Array) -> Array:
        return np.where(_SIGMOID_GATES, self.sigmoid(sums), self.tanh(sums))

    def clip(self, cell: Array) -> Array:
        return cell if math.isinf(self.limit) else _within(cell, -self.limit, self.limit)

    # These only change scales or saturate, so they leave real numbers as they are.

    def add_sums(self, from_input: Array, from_hidden: Array) -> Array:
        sums: Array = from_input + from_hidden
        return sums

    def scale_kept(self, products: Array) -> Array:
        return products

    def scale_added(self, products: Array) -> Array:
        return products

    def add_cells(self, kept: Array, added: Array) -> Array:
        cell: Array = kept + added
        return cell

    def squash(self, cell: Array) -> Array:
        return self.tanh(cell)

    @abstractmethod
    def from_input(self, x: Array) -> Array:
        """With the bias."""

    @abstractmethod
    def from_hidden(self, hidden: Array) -> Array: ...

    @abstractmethod
    def sigmoid(self, sums: Array) -> Array: ...

    @abstractmethod
    def tanh(self, sums: Array) -> Array: ...

    @abstractmethod
    def hidden(self, products: Array) -> Array: ...


class RealCell(Cell):
    """In float64, with results that do not depend on the platform."""

    def from_input(self, x: Array) -> Array:
        sums = exact.float_sums(gate_products, x, self.weights.input, x.shape[-1])
        biased: Array = sums + self.weights.bias
        return biased

    def from_hidden(self, hidden: Array) -> Array:
        return exact.float_sums(gate_products, hidden, self.weights.recurrent, hidden.shape[-1])

    def gates(self, sums: Array) -> Array:
        """With one exponential for all four, since tanh(x) = 2 * sigmoid(2x) - 1."""
        halves = self.sigmoid(np.where(_SIGMOID_GATES, sums, 2 * sums))
        return np.where(_SIGMOID_GATES, halves, 2 * halves - 1)

    def sigmoid(self, sums: Array) -> Array:
        small = exact.exp(-np.abs(sums))
        values: Array = np.where(sums < 0, small, 1) / (1 + small)
        return values

    def tanh(self, sums: Array) -> Array:
        doubled: Array = 2 * self.sigmoid(2 * sums) - 1
        return doubled

    def hidden(self, products: Array) -> Array:
        """As a float32, which keeps the next step's exact sums short."""
        return products.astype(np.float32).astype(np.float64)


class Scaling(NamedTuple):
    """For the sums, it has a multiplier and a shift for each gate."""

    rule: Rule
    multiplier: Array
    shift: Array

    def __call__(self, values: Array) -> Array:
        return self.rule(values, self.multiplier, self.shift)


@dataclass
class IntegerCell(Cell):
    """Gates' sums are int16 at a scale of 2^-12, and the gates themselves at 2^-15."""

    input_scaling: Scaling
    recurrent_scaling: Scaling
    kept_scaling: Scaling
    added_scaling: Scaling
    hidden_scaling: Scaling
    cell_scale_power: int
    hidden_range: tuple[int, int]

    def input_sums(self, x: Array) -> Array:
        sums = exact.integer_sums(gate_products, x, self.weights.input, x.shape[-1])
        biased: Array = sums + self.weights.bias
        return biased

    def from_input(self, x: Array) -> Array:
        return self.input_scaling(self.input_sums(x))

    def from_hidden(self, hidden: Array) -> Array:
        return self.recurrent_scaling(gate_products(hidden, self.weights.recurrent))

    def add_sums(self, from_input: Array, from_hidden: Array) -> Array:
        return saturated(saturated(from_input) + saturated(from_hidden))

    def sigmoid(self, sums: Array) -> Array:
        gates: Array = _sigmoid_of_each_code()[sums]
        return gates

    def tanh(self, sums: Array) -> Array:
        gates: Array = tanh_of_each_code(SUM_SCALE_POWER)[sums]
        return gates

    def scale_kept(self, products: Array) -> Array:
        return self.kept_scaling(products)

    def scale_added(self, products: Array) -> Array:
        return self.added_scaling(products)

    def add_cells(self, kept: Array, added: Array) -> Array:
        return saturated(kept + saturated(added))

    def squash(self, cell: Array) -> Array:
        squashed: Array = tanh_of_each_code(self.cell_scale_power)[cell]
        return squashed

    def hidden(self, products: Array) -> Array:
        return _within(self.hidden_scaling(products), *self.hidden_range)


def _within(values: Array, low: float, high: float) -> Array:
    """On a few integers, np.clip spends most of its time on the bounds."""
    inside: Array = np.minimum(np.maximum(values, low), high)
    return inside


def saturated(values: Array) -> Array:
    return _within(values, -32768, 32767)


def _each_code() -> Array:
    """In the order in which a code is its own index: negative ones count from the end."""
    return np.arange(65536).astype(np.int16).astype(np.int64)


def _interpolated(steps: Array, fraction_bits: int, beyond: int) -> Array:
    """The sigmoid's table at |steps| / 2**fraction_bits, times 2**fraction_bits."""
    table, (index, offset) = fixed_point.sigmoid_table(), np.divmod(abs(steps), 1 << fraction_bits)
    low, high = table.take(index, mode="clip"), table.take(index + 1, mode="clip")
    return np.where(index < 255, (low << fraction_bits) + offset * (high - low), beyond)


@cache
def _sigmoid_of_each_code() -> Array:
    """The table's input is in steps of 1/12288."""
    steps = 3 * _each_code()
    positive = shift_ties_up(_interpolated(steps, 9, 0x7FFF << 10), 10)
    return np.where(steps < 0, 32768 - positive, positive)


@cache
def tanh_of_each_code(scale_power: int) -> Array:
    shift = scale_power - SUM_SCALE_POWER
    steps = shift_ties_up(3 * _each_code() << max(shift, 0), max(-shift, 0))
    positive = shift_ties_up(_interpolated(steps, 8, 0xFFFF << 8), 8) - 32768
    return np.where(steps < 0, -positive, positive)
