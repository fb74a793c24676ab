"""LSTM kernels that are wrong in their integer arithmetic."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from testgen.faults.fault import Faults, Output, both, dtypes, rounding, scaled, wrapped
from testgen.faults.output_stage import Rule
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.ops.recurrent._lstm_cell import SUM_SCALE_POWER, RealCell, saturated, tanh_of_each_code
from testgen.ops.recurrent._lstm_faults import traced, with_fields, with_stages, with_weights
from testgen.quant.arrays import Array
from testgen.quant.rounding import RULES, Rounding, reduce_multiplier, shift_ties_up

_OF_SUMS = {"input_scaling": "the input's sums", "recurrent_scaling": "the recurrent sums"}
_OF_PRODUCTS = {
    "kept_scaling": "forget gate x cell",
    "added_scaling": "input gate x cell gate",
    "hidden_scaling": "the hidden state",
}


def _with_rule(rule: Rule, *fields: str) -> Output:
    return with_fields(**dict.fromkeys(fields, lambda scaling: scaling._replace(rule=rule)))


def _floored(values: Array, multiplier: Array, shift: Array) -> Array:
    floor: Array = values * reduce_multiplier(multiplier) >> 15 - shift
    return floor


def _shift_ties_up(values: Array, multiplier: Array, shift: Array) -> Array:
    high = shift_ties_up((values.astype(np.int64) << np.maximum(shift, 0)) * multiplier, 31)
    return shift_ties_up(high, np.maximum(-shift, 0))


def _with_clip(to_code: Any) -> Output:
    def trace(case: Case, right: Any, x: Array) -> Any:
        code = to_code(case.params["cell_clip"] / float(case.tensors["cell_state"].scale[0]))
        return replace(right, limit=right.limit if math.isinf(right.limit) else code).trace(x)

    return traced(trace)


def _with_hidden_codes(change: Any) -> Output:
    """`change` takes the scaled hidden state and its zero point, and gives the code stored."""

    def trace(case: Case, right: Any, x: Array) -> Any:
        zero_point, scaling = int(case.output.zero_point[0]), right.hidden_scaling

        def rule(products: Array, *_: Array) -> Any:
            return change(scaling(products), zero_point, case.output.bits) - zero_point

        return replace(right, hidden_scaling=scaling._replace(rule=rule)).trace(x)

    return traced(trace)


def _reading_hidden(change: Any) -> Output:
    """`change` takes the hidden state less its zero point, and that zero point."""

    def from_hidden(right: Any, hidden: Array) -> Any:
        return right.from_hidden(change(hidden, -128 - right.hidden_range[0]))

    return with_stages(from_hidden=from_hidden)


def _wrapping_sums(bits: int) -> Output:
    return with_stages(from_input=lambda r, x: r.input_scaling(wrapped(r.input_sums(x), bits)))


def _in_floats(right: Any, sums: Array) -> Array:
    gates = RealCell(right.weights, math.inf).gates(sums * 2.0**SUM_SCALE_POWER)
    return saturated(np.rint(gates * 32768).astype(np.int64))


def _with_first_gates(scaling: Any) -> Any:
    return scaling._replace(multiplier=scaling.multiplier[:1], shift=scaling.shift[:1])


FAULTS = Faults()
for field, stage in (_OF_SUMS | _OF_PRODUCTS).items():
    # 16x8 sums have one rule, whatever the case's is.
    applies = dtypes("int8") if field in _OF_SUMS else scaled
    FAULTS.adder(FaultClass.ROUNDING, scaled)(
        f"the scaling of {stage} rounds down", _with_rule(_floored, field)
    )
    FAULTS.adder(FaultClass.ROUNDING, both(applies, rounding(Rounding.DOUBLE)))(
        f"the scaling of {stage} rounds ties up", _with_rule(_shift_ties_up, field)
    )
for rule, other in ((Rounding.SINGLE, Rounding.DOUBLE), (Rounding.DOUBLE, Rounding.SINGLE)):
    for dtype, fields in (("int8", _OF_SUMS | _OF_PRODUCTS), ("int16", _OF_PRODUCTS)):
        FAULTS.adder(FaultClass.ROUNDING, both(dtypes(dtype), rounding(other)))(
            f"{rule} rounding", _with_rule(RULES[rule], *fields), hint=f"try `--rounding {rule}`"
        )
for field, stage in _OF_SUMS.items():
    FAULTS.adder(FaultClass.ROUNDING, dtypes("int16"))(
        f"{stage} are scaled with all 31 bits of the multiplier",
        _with_rule(RULES[Rounding.SINGLE], field),
    )
    FAULTS.adder(FaultClass.REQUANTIZATION_RANGE, scaled)(
        f"a left shift of {stage} is dropped",
        with_fields(**{field: lambda each: each._replace(shift=np.minimum(each.shift, 0))}),
    )
    FAULTS.adder(FaultClass.PER_CHANNEL, scaled)(
        f"{stage} all take the input gate's multiplier", with_fields(**{field: _with_first_gates})
    )
FAULTS.adder(FaultClass.PER_CHANNEL, scaled)(
    "the recurrent sums take the input's multipliers",
    traced(lambda _, right, x: replace(right, recurrent_scaling=right.input_scaling).trace(x)),
)
add = FAULTS.adder(FaultClass.ROUNDING, scaled)
add("the cell's clip is rounded, and not truncated", _with_clip(lambda n: min(round(n), 32767)))

add = FAULTS.adder(FaultClass.CLAMP, scaled)
add("the cell's clip wraps at 16 bits", _with_clip(lambda code: abs(wrapped(int(code), 16))))
add("a clip below one code is taken for none", _with_clip(lambda n: min(int(n), 32767) or math.inf))
add(
    "a gate's recurrent part is added before it saturates",
    with_stages(add_sums=lambda _, first, second: saturated(saturated(first) + second)),
)
add(
    "a gate's input part is added before it saturates",
    with_stages(add_sums=lambda _, first, second: saturated(first + saturated(second))),
)
add(
    "a gate's two parts are added before they saturate",
    with_stages(add_sums=lambda _, first, second: saturated(first + second)),
)
add(
    "a gate's input part wraps",
    with_stages(add_sums=lambda right, first, second: right.add_sums(wrapped(first, 16), second)),
)
add(
    "a gate's recurrent part wraps",
    with_stages(add_sums=lambda right, first, second: right.add_sums(first, wrapped(second, 16))),
)
add(
    "a gate's sum wraps",
    with_stages(
        add_sums=lambda _, first, second: wrapped(saturated(first) + saturated(second), 16)
    ),
)
add(
    "input gate x cell gate is added before it saturates",
    with_stages(add_cells=lambda _, kept, added: saturated(kept + added)),
)
add("the cell wraps", with_stages(add_cells=lambda _, kept, added: wrapped(kept + added, 16)))
add("the cell stops at -32767", with_fields(limit=lambda limit: min(limit, 32767)))
add("the hidden state wraps", _with_hidden_codes(lambda h, zero, bits: wrapped(h + zero, bits)))
add(
    "the hidden state stops one above its lowest code",
    with_fields(hidden_range=lambda ends: (ends[0] + 1, ends[1])),
)

add = FAULTS.adder(FaultClass.ZERO_POINT, dtypes("int8"))
add("the input zero point is ignored", lambda k: k.without_zero_point())
add(
    "the input less its zero point is held in 8 bits",
    traced(lambda _, right, x: right.trace(wrapped(x, 8))),
)
add("the hidden state's zero point is ignored", lambda k: k.without_zero_point("hidden_state"))
add("the hidden state is read with its zero point", _reading_hidden(lambda h, zero: h + zero))
add("the hidden state's zero point is added twice", _reading_hidden(lambda h, zero: h + 2 * zero))
add(
    "the hidden state less its zero point is held in 8 bits",
    _reading_hidden(lambda hidden, _: wrapped(hidden, 8)),
)
add(
    "the hidden state saturates before its zero point is added",
    _with_hidden_codes(lambda hidden, zero, _: np.clip(hidden, -128, 127) + zero),
)

FAULTS.adder(FaultClass.ACCUMULATOR, scaled)("the input's sums wrap at 16 bits", _wrapping_sums(16))
FAULTS.adder(FaultClass.ACCUMULATOR, scaled)("the input's sums wrap at 24 bits", _wrapping_sums(24))
add = FAULTS.adder(FaultClass.ACCUMULATOR, dtypes("int16"))
add("the biases are cut to 32 bits", with_weights(partial(wrapped, bits=32), "bias"))
add("the input's sums wrap at 32 bits", _wrapping_sums(32))

add = FAULTS.adder(FaultClass.APPROXIMATION, scaled)
add("the gates are computed in floating point", with_stages(gates=_in_floats))
add(
    "the gates' tables are read without interpolation",
    with_stages(gates=lambda right, sums: right.gates(np.sign(sums) * (abs(sums) & -128))),
)
_POWERS: dict[str, Callable[[int], int]] = {
    "takes its scale for 2^-12": lambda _: SUM_SCALE_POWER,
    "never shifts right": partial(max, SUM_SCALE_POWER),
    "never shifts left": partial(min, SUM_SCALE_POWER),
}
for how, power in _POWERS.items():
    add(f"the cell's tanh {how}", with_fields(cell_scale_power=power))


def _rescaled_first(right: Any, cell: Array) -> Any:
    shift = right.cell_scale_power - SUM_SCALE_POWER
    codes = saturated(shift_ties_up(cell << max(shift, 0), max(-shift, 0)))
    return tanh_of_each_code(SUM_SCALE_POWER)[codes]


add("the cell is rescaled to 2^-12 before its tanh", with_stages(squash=_rescaled_first))
