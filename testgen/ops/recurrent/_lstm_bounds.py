"""How far a right float32 LSTM can stray. Each time step's errors feed the steps after it.

Adding up magnitudes alone would double the bound at each step of a trained model. So this is affine
arithmetic: each step's errors are followed with their signs, and cancel where the weights do.
"""

import math
from typing import NamedTuple

import numpy as np

from testgen.errors import InputError
from testgen.ops.recurrent._lstm_cell import (
    CELL,
    FORGET,
    INPUT,
    OUTPUT,
    Cell,
    State,
    Step,
    Weights,
    gate_products,
)
from testgen.quant import exact
from testgen.quant.arrays import FLOAT32_MAX, Array, power_of_two_above
from testgen.quant.exact import UNIT_ROUNDOFF

# As for logistic and tanh alone: an exp or a tanh good to 2 ulp, an addition and a division.
_ACTIVATION_ERROR = 8 * UNIT_ROUNDOFF
# A product, an addition, and the expected value's own rounding.
_ARITHMETIC_ERROR = 3 * UNIT_ROUNDOFF
# What following the terms may cost in all: multiplications, and values of the gates' sums.
_MOST_OPERATIONS, _MOST_VALUES = 1 << 33, 1 << 26
_MOST_TERMS = 1 << 12
# Two values of this many bits have exact sums of products, in any order, for up to 512 units.
_GRID_BITS, _MOST_UNITS = 22, 512


class _Error(NamedTuple):
    """The sum of the terms, each times its own unknown from -1 to 1, give or take the rest."""

    terms: Array
    """Along the first axis."""
    rest: Array

    @property
    def radius(self) -> Array:
        if not len(self.terms):
            return self.rest
        # A running sum has one order on every platform.
        radius: Array = self.rest + np.abs(self.terms).cumsum(axis=0)[-1]
        return radius

    def times(self, factor: Array) -> "_Error":
        return _Error(self.terms * factor, self.rest * np.abs(factor))

    def plus(self, other: "_Error") -> "_Error":
        return _Error(self.terms + other.terms, self.rest + other.rest)

    def widened(self, amount: Array) -> "_Error":
        return _Error(self.terms, self.rest + amount)

    def replaced(self, where: Array, radius: Array | float) -> "_Error":
        return _Error(self.terms * ~where, np.where(where, radius, self.rest))

    def of_gate(self, gate: int) -> "_Error":
        return _Error(self.terms[:, :, gate], self.rest[:, gate])


def largest_errors(cell: Cell, x: Array, trace: Step) -> State:
    """Of each value of both states, after every time step: [call, time, batch, unit]."""
    shape, recurrent = trace.hidden.shape, cell.weights.recurrent
    steps = Step(*(each.reshape(-1, *each.shape[2:]) for each in trace))
    rounding = _rounding_of_sums(cell.weights, x.reshape(-1, *x.shape[2:]), steps)
    affordable = min(_MOST_OPERATIONS // shape[-1], _MOST_VALUES) // rounding.size
    most_terms = min(affordable, _MOST_TERMS) * (shape[-1] <= _MOST_UNITS)
    of_hidden = of_cell = _Error(np.zeros((0, *shape[2:])), np.zeros(shape[2:]))
    found = []
    for index, before in enumerate(_before_each(steps.cell)):
        step = Step(*(each[index] for each in steps))
        of_sums = _of_products(of_hidden, recurrent).widened(rounding[index])
        of_hidden, of_cell = _after_step(step, before, cell.limit, of_sums, of_cell)
        found.append((of_hidden.radius, of_cell.radius))
        of_hidden, of_cell = _with_new_terms(of_hidden, of_cell, most_terms)
    return State(*(np.reshape(each, shape) for each in zip(*found, strict=True)))


def _before_each(states: Array) -> Array:
    return np.concatenate([0 * states[:1], states[:-1]])


def _magnitudes(values: Array, weights: Array) -> Array:
    return exact.magnitude_sums(gate_products, values, weights, values.shape[-1])


def _rounding_of_sums(weights: Weights, x: Array, steps: Step) -> Array:
    """A kernel may add the input's products, the hidden state's and the bias in any order."""
    hidden = _before_each(steps.hidden)
    total = _magnitudes(x, weights.input) + _magnitudes(hidden, weights.recurrent)
    total += np.abs(weights.bias)
    if total.max() >= FLOAT32_MAX / 2:
        raise InputError("The sums could overflow float32. Use smaller values.")
    partial_sum = (total + np.abs(steps.from_input + steps.from_hidden)) / 2
    return exact.rounding_error_bound(partial_sum, x.shape[-1] + hidden.shape[-1] + 1)


def _with_new_terms(hidden: _Error, cell: _Error, most: int) -> tuple[_Error, _Error]:
    """Each unit's rest becomes a term. If that makes too many, the old ones join the rest first."""
    units = hidden.rest.shape[-1]
    if len(hidden.terms) + 2 * units > most:
        hidden, cell = (_Error(each.terms[:0], each.radius) for each in (hidden, cell))
    if 2 * units > most:
        return hidden, cell
    own = np.eye(2 * units)[:, None]
    return (
        _Error(np.concatenate([hidden.terms, own[..., :units] * hidden.rest]), 0 * hidden.rest),
        _Error(np.concatenate([cell.terms, own[..., units:] * cell.rest]), 0 * cell.rest),
    )


def _on_grid(values: Array) -> tuple[Array, float]:
    """The values rounded to few bits, and how far that moved any of them."""
    step = math.ldexp(power_of_two_above(float(np.abs(values).max(initial=1e-30))), -_GRID_BITS)
    return np.rint(values / step) * step, step / 2


def _of_products(hidden: _Error, weights: Array) -> _Error:
    (terms, terms_moved), (coarse, weights_moved) = _on_grid(hidden.terms), _on_grid(weights)
    rest = _magnitudes(hidden.rest + len(terms) * terms_moved, weights)
    reach = np.abs(terms).sum(axis=(0, 2))[:, None, None]
    return _Error(gate_products(terms, coarse), rest + weights_moved * reach)


def _after_step(
    step: Step, cell_before: Array, limit: float, of_sums: _Error, of_cell: _Error
) -> tuple[_Error, _Error]:
    """The errors of the hidden state and of the cell."""
    slopes = step.gates * (1 - step.gates)
    slopes[:, CELL] = 1 - step.gates[:, CELL] ** 2
    of_gates = _after_activation(slopes, of_sums)

    def gated(gate: int, value: Array, error: _Error) -> _Error:
        opening, its_error = step.gates[:, gate], of_gates.of_gate(gate)
        both = its_error.radius * error.radius
        product = error.times(opening).plus(its_error.times(value))
        return product.widened(both + _ARITHMETIC_ERROR * np.abs(opening * value))

    # Whatever its errors, a kernel's gates lie from -1 to 1.
    most = of_cell.radius + np.abs(cell_before) + 2.001
    of_cell = gated(FORGET, cell_before, of_cell)
    of_cell = of_cell.plus(gated(INPUT, step.gates[:, CELL], of_gates.of_gate(CELL)))
    radius = np.minimum(of_cell.radius, most)
    beyond = np.abs(step.kept + step.added) - limit
    left = np.where(beyond > radius, 0, np.minimum(radius, 2 * limit))
    of_cell = of_cell.replaced((beyond > -radius) | (radius == most), left)
    of_squashed = _after_activation(1 - step.squashed**2, of_cell)
    return _at_most_two(gated(OUTPUT, step.squashed, of_squashed)), of_cell


def _after_activation(slope: Array, error: _Error) -> _Error:
    """The second derivatives of the sigmoid and of tanh stay below 0.8."""
    return _at_most_two(error.times(slope).widened(0.4 * error.radius**2 + _ACTIVATION_ERROR))


def _at_most_two(error: _Error) -> _Error:
    """For values from -1 to 1."""
    return error.replaced(error.radius > 2, 2)
