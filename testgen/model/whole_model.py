"""A whole model as one case: several invokes in a row, with every layer watched on the way.

cpp_harness/core/layer_watch.cpp reads the params.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Annotated, Any, NamedTuple

import numpy as np

from testgen.errors import UnsupportedError
from testgen.limits import MAX_RANK, shape_text
from testgen.model import drift
from testgen.model.arena import Lifetime, planned
from testgen.model.case import Case
from testgen.model.network import Bind, Network, Trace, Values
from testgen.model.operator import Operator
from testgen.model.ports import Port, PortKind
from testgen.model.prepared import flattened
from testgen.model.tensor import Tensor
from testgen.quant.arrays import INT32_MAX, Array
from testgen.quant.bounds import Bounds
from testgen.words import counted

SAMPLES = 16
# Each takes one of the harness's guarded buffers, of which a Cortex-M has 32.
_MOST_INPUTS = _MOST_OUTPUTS = 12

Integers = tuple[int, ...]


class Check(IntEnum):
    """How a tensor's values are judged as soon as they are written."""

    NONE = 0
    CHECKSUM = 1
    SAMPLES = 2


class Params(NamedTuple):
    layer_count: Annotated[int, "They run in the model's order."]
    tensor_count: Annotated[
        int, "Of those that are no constants. The lists have an entry for each."
    ]
    model_index: Annotated[Integers, "Its number in the model's file."]
    writer: Annotated[Integers, "The layer that writes it, or -1 for an input of the model."]
    last_reader: Annotated[Integers, "`layer_count` for an output of the model, and for a state."]
    is_state: Annotated[Integers, "Whether it must last from one invoke to the next."]
    bytes: Annotated[Integers, "Its size."]
    offset: Annotated[Integers, "Its place in the arena, for a runtime that plans none itself."]
    check: Annotated[Integers, "1 to judge it by its checksum, 2 by its samples, or else 0."]
    checksum: Annotated[Integers, "For each invoke, 31 bits of each tensor's CRC-32."]
    samples: Annotated[tuple[float, ...], "For each invoke, 16 evenly spread values of each."]
    tolerance: Annotated[tuple[float, ...], "Of its samples."]
    output_place: Annotated[Integers, "For each output of the model. Its inputs come first."]
    arena_bytes: Annotated[int, "What those offsets take."]
    record_bytes: Annotated[int, "About what an interpreter needs for its records of the layers."]
    scratch_bytes: Annotated[int, "Ample for any one layer."]


@dataclass(frozen=True, eq=False)
class WholeModel(Operator):
    """Its inputs and outputs have a first axis of invokes."""

    name = "model"
    ports = (Port("input", most=_MOST_INPUTS), Port("output", PortKind.OUTPUT, most=_MOST_OUTPUTS))
    Params = Params

    data: bytes = field(default=b"", repr=False)
    """The .tflite file."""
    layer_names: tuple[str, ...] = ()
    """Those of their own cases."""
    operators: tuple[str, ...] = ()
    """All that the layers use."""
    multiplications: int = 0
    """In all the invokes."""
    network: Network | None = field(default=None, repr=False)
    """With the layers as the runtime takes them. A stored suite does not keep it."""

    __eq__, __hash__ = object.__eq__, object.__hash__

    def bounds(self, case: Case) -> Bounds:
        return Bounds()

    def operations(self, case: Case) -> int:
        return self.multiplications

    def results(self, case: Case) -> dict[str, Array]:
        raise UnsupportedError("A whole model's results come from `testgen from-model --whole`.")

    def describe(self, case: Case) -> str:
        inputs, outputs = (
            " and ".join(f"{each.dtype} {shape_text(each.shape[1:])}" for each in side.values())
            for side in (case.inputs, case.outputs)
        )
        invokes = len(case.input.data)
        return (
            f"{counted(len(self.layer_names), 'layer')}, {inputs} -> "
            f"{outputs}, {counted(invokes, 'invoke')}"
        )


def is_whole(case: Case) -> bool:
    return isinstance(case.operator, WholeModel)


def operators_used(case: Case) -> Sequence[str]:
    """All whose adapters or kernels it needs."""
    own = case.operator.operators if isinstance(case.operator, WholeModel) else ()
    return case.operator.name, *own


def whole_case(
    name: str, network: Network, data: bytes, inputs: Values, bind: Bind
) -> tuple[Case, Trace]:
    """Raises InputError, with the reason, if the network cannot run whole."""
    if len(network.inputs) > _MOST_INPUTS or len(network.outputs) > _MOST_OUTPUTS:
        raise UnsupportedError(f"it has more than {_MOST_INPUTS} inputs or outputs")
    trace = network.run(inputs, bind)
    allowed = drift.tolerances(network, trace, bind)
    layers = [
        each._replace(case=cases[0])
        for each, cases in zip(network.layers, trace.cases, strict=True)
    ]
    network, every_case = (
        network._replace(layers=layers),
        [c for cases in trace.cases for c in cases],
    )
    operator = WholeModel(
        data,
        tuple(layer.case.name for layer in layers),
        tuple(dict.fromkeys(layer.case.operator.name for layer in layers)),
        sum(case.operator.operations(case) for case in every_case),
        network,
    )
    ends = {"input": network.inputs, "output": network.outputs}
    tensors = {
        f"{side}_{number}": _series(network, index, trace.values[index])
        for side, indices in ends.items()
        for number, index in enumerate(indices)
    }
    params = {
        k: v for k, v in flattened(_params(network, trace.values, allowed)).items() if v != ()
    }
    tolerance = max(allowed.get(index, 0) for index in network.outputs)
    return Case(name, operator, params, tensors, None, tolerance), trace


def _series(network: Network, index: int, values: Array) -> Tensor:
    like = next((tensor for each, tensor, _ in network.tensors() if each == index), None)
    quantization = (
        like.quantization if like and like.quantization and like.scale.size == 1 else None
    )
    return Tensor(
        values if values.ndim <= MAX_RANK else values.reshape(len(values), -1), quantization
    )


def _params(network: Network, values: Values, allowed: dict[int, float]) -> Params:
    count, layers = len(network.layers), list(enumerate(network.layers))
    writers = dict.fromkeys(network.inputs, -1)
    writers |= {index: number for number, layer in layers for index in layer.writes.values()}
    states = {
        index
        for layer in network.layers
        for name, index in layer.writes.items()
        if layer.case.ports[name].kind is PortKind.STATE
    }
    last = writers | {index: number for number, layer in layers for index in layer.reads.values()}
    last |= dict.fromkeys((*network.outputs, *states), count)
    lifetimes = {
        index: Lifetime(-1 if index in states else writer, last[index], values[index][0].nbytes)
        for index, writer in writers.items()
    }
    offsets, arena_bytes = planned(lifetimes)
    checks = {index: _check_of(values[index], index in allowed) for index in writers}
    invokes, has_samples = range(len(values[network.inputs[0]])), Check.SAMPLES in checks.values()
    cases = [layer.case for layer in network.layers]
    return Params(
        count,
        len(writers),
        tuple(writers),
        tuple(writers.values()),
        tuple(last[index] for index in writers),
        tuple(int(index in states) for index in writers),
        tuple(each.bytes for each in lifetimes.values()),
        tuple(offsets[index] for index in writers),
        tuple(map(int, checks.values())),
        tuple(_checksum(values[index][k]) for k in invokes for index in writers),
        tuple(x for k in invokes for index in writers for x in _samples(values[index][k]))
        if has_samples
        else (),
        tuple(float(np.float32(allowed.get(index, 0))) for index in writers) if has_samples else (),
        tuple(map(list(writers).index, network.outputs)),
        arena_bytes,
        4096 + sum(map(_record_bytes, cases)),
        min(65536 + 8 * max(case.nbytes for case in cases), INT32_MAX // 4),
    )


def _check_of(values: Array, is_inexact: bool) -> Check:
    """Floats that are equal may differ in the sign of a zero, so they have no checksum."""
    if values.dtype == np.float32:
        return Check.SAMPLES
    return Check.NONE if is_inexact else Check.CHECKSUM


def _checksum(values: Any) -> int:
    return (
        zlib.crc32(values.astype(values.dtype.newbyteorder("<"), copy=False).tobytes()) & INT32_MAX
    )


def _samples(values: Any) -> list[float]:
    picked: list[float] = (
        values.ravel()[np.arange(SAMPLES) * values.size // SAMPLES].astype(np.float32).tolist()
    )
    return picked


def _record_bytes(case: Case) -> int:
    """Tables for each channel, and what the kernel keeps besides."""
    kept = case.operator.builtin.micro_arena
    has_tables = any(port.kind is PortKind.CONSTANT for port in case.operator.ports)
    channels = (case.output.shape or (1,))[-1] * has_tables
    return 256 + 48 * len(case.tensors) + 12 * channels + (kept(case) if kept else 0)
