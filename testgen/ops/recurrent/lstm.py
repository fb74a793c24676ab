"""The LSTM: its operator, its families and its faults, which are each long enough for a file."""

from typing import Any

from testgen.faults.catalogue import Traits
from testgen.model.case import Case
from testgen.ops.recurrent import _lstm_families, _lstm_faults, _lstm_integer_faults
from testgen.ops.recurrent._lstm import Lstm
from testgen.ops.recurrent._lstm_cell import GATES, SUM_SCALE_POWER
from testgen.ops.recurrent._lstm_recipe import Sequences
from testgen.ops.spec import OperatorSpec

__all__ = ["Lstm"]


def _traits(case: Case) -> Traits:
    sizes, params = case.operator.sizes(case.shapes), case.params
    holds = {
        "time before batch": params["time_major"],
        "a cell clip": params["cell_clip"],
        "several calls": sizes["steps"] > 1,
        "several time steps": sizes["time"] > 1,
        "a batch above 1": sizes["batch"] > 1,
    }
    for name, words in (("depth", "a depth"), ("units", "a number of units")):
        holds |= {f"{words} that {n} does not divide": sizes[name] % n for n in (2, 4, 16)}
        holds[f"{words} above 255"] = sizes[name] > 255
    if case.rounding is not None:
        holds["an input zero point"] = case.input.zero_point.any()
        holds["a hidden state with a zero point"] = case.output.zero_point.any()
        holds["a cell scale below 2^-12"] = params["cell_scale_power"] < SUM_SCALE_POWER
        holds["a cell scale above 2^-12"] = params["cell_scale_power"] > SUM_SCALE_POWER
        holds["a left shift"] = any(factor.shift > 0 for factor in case.prepared[:8])
    return holds


def _explained(case: Case, index: tuple[int, ...]) -> str:
    lstm: Any = case.operator
    trace = lstm.trace_of(case)
    gates = lstm.time_first(trace.gates)[index[:-1]][:, index[-1]]
    each = ", ".join(f"{name} gate {value:.6g}" for name, value in zip(GATES, gates, strict=True))
    return f"{each}, cell {lstm.time_first(trace.cell)[index]:.6g}"


SPEC = OperatorSpec(Lstm, "--input 3x1x8x16 --units 8 --cell-clip 10 --run", Sequences)
SPEC.families = _lstm_families.FAMILIES
SPEC.include(_lstm_faults.FAULTS, _lstm_integer_faults.FAULTS)
SPEC.catalogue.traits, SPEC.catalogue.explain = [_traits], _explained
