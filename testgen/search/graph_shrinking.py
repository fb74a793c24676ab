"""Shrinks a failing graph to the fewest layers, and then to the smallest shapes."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

import numpy as np

from testgen.errors import InputError
from testgen.model.case import Case
from testgen.model.network import NetworkLayer, Values
from testgen.model.ports import STEPS, Shape
from testgen.search.edits import remade
from testgen.search.extents import extents_of, taken
from testgen.search.graphs import Graph, graph_of

StillFails = Callable[[Graph], bool]


def shrunk(graph: Graph, still_fails: StillFails) -> Graph:
    while smaller := next(filter(still_fails, _smaller(graph)), None):
        graph = smaller
    return graph


def _smaller(graph: Graph) -> Iterator[Graph]:
    network, layers = graph.network, list(graph.network.layers)
    values = network.run(graph.inputs, lambda case: case).values
    for number in reversed(range(len(layers) if len(layers) > 1 else 0)):
        # What it wrote for later layers becomes an input, with the same values.
        yield graph_of(layers[:number] + layers[number + 1 :], values, network.outputs)
        # What it read may have had to live on, for the failure to show.
        kept = [*network.outputs, *layers[number].reads.values()]
        yield graph_of(layers[:number] + layers[number + 1 :], values, kept)
    for number, layer in enumerate(layers):
        for name, extent in extents_of(layer.case).by_name.items():
            if extent.port is not None or extent.key == STEPS:
                continue
            for size in sorted({1, extent.size // 2, extent.size - 1} - {0, extent.size}):
                with suppress(InputError):
                    yield _with_layer(graph, number, taken(layer.case, name, np.arange(size)))


def _with_layer(graph: Graph, number: int, case: Case) -> Graph:
    """The graph's inputs are cut to what that layer now reads, and the other layers follow."""
    network = graph.network
    shapes = {index: graph.inputs[index].shape[1:] for index in network.inputs}
    wanted = {index: case.call_shape(name) for name, index in network.layers[number].reads.items()}
    shapes |= {index: shape for index, shape in wanted.items() if index in shapes}
    inputs: Values = {index: _cut(graph.inputs[index], shapes[index]) for index in network.inputs}
    layers = []
    for at, layer in enumerate(network.layers):
        reads = {name: shapes[index] for name, index in layer.reads.items()}
        fitted = _reading(case if at == number else layer.case, reads)
        if fitted.outputs.keys() != layer.case.outputs.keys():
            raise InputError("It has other outputs now.")
        layers.append(NetworkLayer(fitted, layer.indices))
        shapes |= {index: fitted.call_shape(name) for name, index in layer.writes.items()}
    if _size(layers) >= _size(list(network.layers)):
        raise InputError("It is no smaller.")
    return graph_of(layers, inputs, network.outputs)


def _size(layers: list[NetworkLayer]) -> int:
    return sum(layer.case.nbytes for layer in layers)


def _cut(series: np.ndarray, shape: Shape) -> np.ndarray:
    return series[(slice(None), *map(slice, shape))]


def _reading(case: Case, shapes: Mapping[str, Shape]) -> Case:
    """With inputs of these shapes. Its weights lose what goes with the part that is cut."""
    for name, shape in shapes.items():
        for axis in range(-len(shape), 0):
            extents, axes = extents_of(case)
            if len(case.call_shape(name)) != len(shape):
                raise InputError("Its input has another rank now.")
            names = axes[name][axis]
            if (
                case.call_shape(name)[axis] != shape[axis]
                and names
                and shape[axis] <= extents[names[-1]].size
            ):
                with suppress(InputError):
                    case = taken(case, names[-1], np.arange(shape[axis]))
    if all(case.call_shape(name) == shape for name, shape in shapes.items()):
        return case
    series = (1,) * case.operator.has_state
    resized = {
        n: case.tensors[n].with_data(np.resize(case.tensors[n].data, series + s))
        for n, s in shapes.items()
    }
    return remade(case, {**case.inputs, **resized})
