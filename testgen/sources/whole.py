"""Makes the case that runs a user's model whole, or says why none can."""

from collections.abc import Sequence

from testgen.errors import InputError, UnsupportedError
from testgen.model.case import Case, Skipped
from testgen.model.network import Bind, Network, NetworkLayer
from testgen.model.whole_model import whole_case
from testgen.sources.model import Walk
from testgen.sources.tflite_file import Graph

NAME = "whole_model"
_INVOKES, _INVOKES_WITH_STATE = 3, 8
_CONTROL_FLOW = ("IF", "WHILE", "CALL_ONCE", "VAR_HANDLE", "READ_VARIABLE", "ASSIGN_VARIABLE")


def with_whole_case(
    entries: Sequence[Case | Skipped], walk: Walk, data: bytes, bind: Bind
) -> tuple[list[Case | Skipped], Case | Skipped]:
    """The layers' entries, of which one with state now has every invoke, and the model's own."""
    try:
        network = network_of(entries, walk)
        has_state = any(layer.case.operator.has_state for layer in network.layers)
        inputs = walk.series(_INVOKES_WITH_STATE if has_state else _INVOKES)
        case, trace = whole_case(NAME, network, data, inputs, bind)
    except InputError as reason:
        return list(entries), Skipped(NAME, f"it cannot run whole, since {reason}")
    series = {cases[0].name: cases[0] for cases in trace.cases if cases[0].steps}
    return [series.get(entry.name, entry) for entry in entries], case


def network_of(entries: Sequence[Case | Skipped], walk: Walk) -> Network:
    graph, layers = walk.graph, []
    _check_nodes(graph)
    variable = {*graph.inputs}
    for entry, indices in zip(entries, walk.indices, strict=True):
        if isinstance(entry, Skipped):
            raise UnsupportedError(f"{entry.name} is skipped: {entry.reason}")
        variable |= {indices[name] for name in entry.outputs}
        if any(graph.tensors[indices[name]].is_variable for name in entry.inputs):
            raise UnsupportedError(f"{entry.name} reads a variable that is no state of its own")
        layers.append(NetworkLayer(entry, {n: at for n, at in indices.items() if at in variable}))
    if not (graph.inputs and graph.outputs and {*graph.outputs} <= variable):
        raise UnsupportedError("it lacks an input, or no layer gives one of its outputs")
    if walk.batch > 1:
        raise UnsupportedError(f"the file has a batch of 1, and --input-data one of {walk.batch}")
    return Network(layers, graph.inputs, graph.outputs)


def _check_nodes(graph: Graph) -> None:
    for number, node in enumerate(graph.nodes):
        if node.is_custom:
            raise UnsupportedError(
                f"layer {number} is the custom operator {node.name}, which testgen cannot register"
            )
        if node.name in _CONTROL_FLOW:
            raise UnsupportedError(
                f"layer {number} is {node.name}, and testgen follows no control flow or variable"
            )
