"""LSTM kernels that are wrong in one stage."""

import math
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from testgen.errors import InputError
from testgen.faults import loops
from testgen.faults.fault import Faults, Output, dtypes, in_tail
from testgen.faults.kernel import FaultyKernel
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.ops.recurrent._lstm_cell import (
    CELL,
    FORGET,
    GATES,
    OUTPUT,
    State,
    Step,
)
from testgen.quant.arrays import Array

Change = Callable[[Any], Any]


def traced(trace: Callable[[Case, Any, Array], Step]) -> Output:
    """`trace` takes the case, its right Cell, and its input as [call, time, batch, depth]."""

    @lru_cache(maxsize=1)  # A kernel is asked for each of the three tensors in turn.
    def results(case: Case) -> dict[str, Array]:
        lstm: Any = case.operator
        faulty = trace(case, lstm.cell_of(case), lstm.time_first(case.input.levels))
        written = lstm.written(faulty, _hidden_zero_point(case))
        return dict(zip(case.outputs, written, strict=True))

    def output(k: FaultyKernel) -> Array:
        try:
            return k.finish(results(k.case)[k.written])
        except InputError:  # The faulty kernel overflows, and may give anything.
            return k.where(True, k.unwritten)

    return output


def _hidden_zero_point(case: Case) -> int:
    return 0 if case.rounding is None else int(case.output.zero_point[0])


def with_stages(**stages: Callable[..., Any]) -> Output:
    """Each replaces the Cell's method of its name, and takes the right Cell first."""

    def trace(case: Case, right: Any, x: Array) -> Any:
        faulty = copy(right)
        vars(faulty).update({name: partial(stage, right) for name, stage in stages.items()})
        return faulty.trace(x)

    return traced(trace)


def with_fields(**changes: Change) -> Output:
    """Each changes the Cell's field of its name."""

    def trace(case: Case, right: Any, x: Array) -> Any:
        fields = {name: change(getattr(right, name)) for name, change in changes.items()}
        return replace(right, **fields).trace(x)

    return traced(trace)


def with_weights(change: Change, *names: str) -> Output:
    return with_fields(weights=lambda w: w._replace(**{n: change(getattr(w, n)) for n in names}))


def _with_step(change: Callable[[Any, Step, State], dict[str, Array]]) -> Output:
    """`change` takes the right Cell, its step and the state before, and gives fields of Step."""

    def step(right: Any, from_input: Array, state: State) -> Any:
        found = right.step(from_input, state)
        return found._replace(**change(right, found, state))

    return with_stages(step=step)


def _forgetting(hidden: bool, cell: bool, every_step: bool = False) -> Output:
    def carried(_: Any, state: State, time: int) -> State:
        lost = every_step or time == 0
        return State(state.hidden * (not (lost and hidden)), state.cell * (not (lost and cell)))

    return with_stages(carried=carried)


def _stored_after_first_step(case: Case, right: Any, x: Array) -> Any:
    trace = right.trace(x)
    return trace._replace(cell=trace.cell[:, :1])


def _hidden_from(right: Any, step: Step, cell: Array) -> dict[str, Array]:
    return {"hidden": right.hidden(step.gates[:, OUTPUT] * right.squash(cell))}


def _one_state_for_all(case: Case, right: Any, x: Array) -> Step:
    calls, times, batches, depth = x.shape
    trace = right.trace(x.swapaxes(1, 2).reshape(calls, -1, 1, depth))
    unfolded = (each.reshape(calls, batches, times, *each.shape[3:]) for each in trace)
    return Step(*(each.swapaxes(1, 2) for each in unfolded))


def _in_the_other_layout(k: FaultyKernel) -> Array:
    """It has the right sizes, and the other layout's strides."""
    calls, outer, inner, depth = k.input.shape
    misread = k.input.reshape(calls, inner, outer, depth).swapaxes(1, 2)
    values = k.with_data(input=misread)
    return values.swapaxes(1, 2) if k.written == "output" else values


def _in_order(*gates: int) -> Output:
    return with_stages(gates=lambda right, sums: right.gates(sums[:, gates]))


def _without_tail(block: int, weights: Array) -> Array:
    count = weights.shape[-1]
    return np.where(in_tail(np.arange(count), count, block), 0, weights)


def _only(gate: int) -> Array:
    is_it: Array = np.arange(len(GATES))[:, None] == gate
    return is_it


def _without_bias(gate: int, bias: Array) -> Array:
    return np.where(_only(gate), 0, bias)


FAULTS = Faults()
add = FAULTS.adder(FaultClass.STATE)
add("neither state is kept from one call to the next", _forgetting(True, True))
add("the hidden state is not kept from one call to the next", _forgetting(True, False))
add("the cell state is not kept from one call to the next", _forgetting(False, True))
add("the hidden state does not reach the next time step", _forgetting(True, False, True))
add("the cell state does not reach the next time step", _forgetting(False, True, True))
add("the cell state is stored after the first time step", traced(_stored_after_first_step))
add(
    "the hidden state is never stored",
    lambda k: k.where(k.written == "hidden_state", _hidden_zero_point(k.case)),
)
add(
    "the tanh takes the cell from before the step",
    _with_step(lambda right, step, state: _hidden_from(right, step, state.cell)),
)

add = FAULTS.adder(FaultClass.BATCH)
add("each batch starts from the state that the one before left", traced(_one_state_for_all))
for field in State._fields:
    add(
        f"every batch reads the first one's {field} state",
        with_stages(
            carried=lambda _, state, time, field=field: state._replace(
                **{field: getattr(state, field)[[0] * len(state.cell)]}
            )
        ),
    )
add("every batch reads the first input", traced(lambda _, c, x: c.trace(0 * x + x[:, :, :1])))

add = FAULTS.adder(FaultClass.AXES)
add("time and batch change places", _in_the_other_layout)
add("time runs backwards", traced(lambda _, right, x: right.trace(x[:, ::-1])))
add("the input does not advance in time", traced(lambda _, c, x: c.trace(0 * x + x[:, :1])))
add("the input and forget gates change places", _in_order(1, 0, 2, 3))
add("the gates are in the order input, cell, forget, output", _in_order(0, 2, 1, 3))
add("the gates are in the order input, forget, output, cell", _in_order(0, 1, 3, 2))
add("the gates are in the order input, output, forget, cell", _in_order(0, 2, 3, 1))
add("the recurrent weights are transposed", with_weights(lambda w: w.swapaxes(1, 2), "recurrent"))
add(
    "the input weights are read as depth x units",
    with_weights(lambda w: w.reshape(len(w), -1, w.shape[1]).swapaxes(1, 2), "input"),
)

add = FAULTS.adder(FaultClass.OPTIONAL_BIAS)
for index, gate in enumerate(GATES):
    add(f"the {gate} gate's bias is ignored", with_weights(partial(_without_bias, index), "bias"))
add("the biases are added twice", with_weights(lambda bias: 2 * bias, "bias"))

add = FAULTS.adder(FaultClass.TAILS)
for n in loops.BLOCKS:
    for part in ("input", "recurrent"):
        dropped = with_weights(partial(_without_tail, n), part)
        add(f"the {part} weights after blocks of {n} are dropped", dropped)
FAULTS += loops.CHANNELS

add = FAULTS.adder(FaultClass.NARROW_INTEGERS)
add(
    "the depth is held in uint8",
    with_weights(lambda w: w * (np.arange(w.shape[-1]) < w.shape[-1] % 256), "input"),
)
add(
    "the batch's index is held in uint8",
    traced(lambda _, right, x: right.trace(x[:, :, np.arange(x.shape[2]) % 256])),
)

add = FAULTS.adder(FaultClass.CLAMP)
add("the cell is not clipped", with_fields(limit=lambda _: math.inf))
add("a clip of 0 is taken for a limit", with_fields(limit=lambda n: 0 if math.isinf(n) else n))
add("the cell is clipped only above", with_stages(clip=lambda r, c: np.where(c > 0, r.clip(c), c)))
add("the cell is clipped only below", with_stages(clip=lambda r, c: np.where(c < 0, r.clip(c), c)))
add(
    "the tanh takes the cell from before its clip",
    _with_step(lambda r, step, _: _hidden_from(r, step, r.add_cells(step.kept, step.added))),
)
add(
    "only the tanh's input is clipped, and not the state",
    _with_step(lambda right, step, _: {"cell": right.add_cells(step.kept, step.added)}),
)

add = FAULTS.adder(FaultClass.APPROXIMATION)
add("the cell gate takes a sigmoid", with_stages(gates=lambda right, sums: right.sigmoid(sums)))

add = FAULTS.adder(FaultClass.APPROXIMATION, dtypes("float32"))
add("the cell's tanh is left out", with_stages(squash=lambda _, cell: cell))
add("1 is added to the forget gate's bias", with_weights(lambda b: b + _only(FORGET), "bias"))
add(
    "the gates take a hard sigmoid",
    with_stages(
        gates=lambda r, sums: np.where(_only(CELL), r.tanh(sums), np.clip(sums / 5 + 0.5, 0, 1))
    ),
)
add("the gates are rounded to float16", with_stages(gates=lambda r, s: r.gates(s).astype("f2")))
add("the cell is rounded to float16", with_stages(clip=lambda r, c: r.clip(c).astype("f2") + 0 * c))
add(
    "the tanh overflows, as (exp(2x) - 1) / (exp(2x) + 1) does",
    with_stages(gates=lambda r, sums: np.where(_only(CELL) & (sums > 44.4), 0, r.gates(sums))),
)
