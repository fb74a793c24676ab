"""SVDF kernels that are wrong in one way."""

from collections.abc import Callable

import numpy as np

from testgen.faults import loops, outputs, rounding
from testgen.faults.fault import Faults, Output, dtypes, in_tail, scaled, wrapped
from testgen.faults.kernel import FaultyKernel
from testgen.model.fault_class import FaultClass
from testgen.ops.recurrent._svdf import feature_sums, memories_of
from testgen.quant.arrays import Array


def _with_state(change: Callable[[Array], Array]) -> Output:
    """`change` takes the right memories, less their zero point, as [step, batch, filter, age]."""

    def output(k: FaultyKernel) -> Array:
        *_, time, state, y = (each for name, each in k.case.tensors.items() if name != "bias")
        memories = change(state.levels.reshape(*state.shape[:2], *time.shape))
        if k.written == "state":
            return k.finish(memories + (state.zero_point if k.case.rounding else 0))
        if k.case.rounding is None:
            bias = 0 if k.case.bias is None else k.case.bias.data
            return k.finish(k.operator.unit_sums(memories, time.data) + bias)
        return k.finish(
            k.operator.from_state(k.params, memories, time, k.case.bias, y, k.case.rounding)
        )

    return output


def _with_state_offset(written: str, times: int) -> Output:
    """Only this tensor sees memories that are off by so many times the state's zero point."""

    def output(k: FaultyKernel) -> Array:
        offset = times * k.case.tensors["state"].zero_point * (k.written == written)
        return _with_state(lambda right: right + offset)(k)

    return output


def _with_weights(name: str, change: Callable[[Array, int], Array]) -> Output:
    """`change` takes the weights and the rank."""
    return lambda k: k.with_data(**{name: change(k.case.tensors[name].data, k.operator.rank)})


def _without_tail(weights: Array, rank: int) -> Array:
    return np.where(in_tail(np.arange(weights.shape[1]), weights.shape[1], 4), 0, weights)


def _newest_only(memories: Array) -> Array:
    return np.where(np.arange(memories.shape[-1]) == memories.shape[-1] - 1, memories, 0)


def _unsaturated(k: FaultyKernel) -> Array:
    x, weights, state = (k.case.tensors[n] for n in ("input", "feature_weights", "state"))
    features = k.params.feature(feature_sums(x.centred, weights.centred), k.case.rounding)
    return _with_state(lambda right: memories_of(wrapped(features, state.bits), right.shape[-1]))(k)


FAULTS = Faults()
add = FAULTS.adder(FaultClass.STATE)
add("the state is not kept from one call to the next", _with_state(_newest_only))
add("the newest feature is stored first", _with_state(lambda memories: memories[..., ::-1]))
add(
    "the state lags by one call",
    _with_state(lambda right: np.concatenate([0 * right[:1], right[:-1]])),
)
FAULTS.adder(FaultClass.BATCH)(
    "every batch has the first one's state",
    _with_state(lambda right: right[:, [0] * right.shape[1]]),
)
add = FAULTS.adder(FaultClass.AXES)
add("the time weights are reversed", _with_weights("time_weights", lambda w, _: w[:, ::-1]))
add(
    "only a unit's first filter counts",
    _with_weights("time_weights", lambda w, rank: w * (np.arange(len(w))[:, None] % rank == 0)),
)
add = FAULTS.adder(FaultClass.TAILS)
add("the depth after blocks of 4 is dropped", _with_weights("feature_weights", _without_tail))
add("the memory after blocks of 4 is dropped", _with_weights("time_weights", _without_tail))
FAULTS.adder(FaultClass.OPTIONAL_BIAS)(
    "the bias is ignored",
    lambda k: k.with_data(bias=0 * k.case.bias.data) if k.case.bias else k.right,
)
add = FAULTS.adder(FaultClass.ZERO_POINT, scaled)
add("the state's zero point is ignored", lambda k: k.without_zero_point("state"))
add("the state is read with its zero point", _with_state_offset("output", 1))
add("the state's zero point is subtracted, and not added", _with_state_offset("state", -2))
add("the output zero point is ignored", lambda k: k.without_zero_point("output"))
FAULTS.adder(FaultClass.CLAMP, scaled)("the state wraps instead of saturating", _unsaturated)
FAULTS.adder(FaultClass.CLAMP, dtypes("float32"))(
    "the activation is ignored", lambda k: k.with_settings(activation="none")
)
FAULTS += [outputs.INPUT_ZERO_POINT_IGNORED, *rounding.OF_THE_SHIFT, rounding.SINGLE_ROUNDING]
FAULTS += loops.CHANNELS
