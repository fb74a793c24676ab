"""The random graphs of a hunt. Each follows from the seed and its number alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from testgen.cases.base_recipe import CaseRequest
from testgen.cases.draw import Draw
from testgen.cases.formats import Format, formats_of
from testgen.cases.recipe import Recipe
from testgen.errors import InputError, UnsupportedError
from testgen.model.calibration import bias_quantization
from testgen.model.case import Case
from testgen.model.network import Network, NetworkLayer, Trace, Values
from testgen.model.output_scale import AS_INPUT
from testgen.model.ports import PortKind
from testgen.model.tensor import Tensor
from testgen.model.whole_model import whole_case
from testgen.ops import spec_named
from testgen.ops.rounding_rules import RoundingRules
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import INT32_MAX, Array
from testgen.render.tflite import network_model
from testgen.runtimes import Runtime
from testgen.runtimes._defects import defects_of

FEWEST_LAYERS, MOST_LAYERS = 2, 10
_INVOKES = 2
_MOST_ELEMENTS = 1024
_ATTEMPTS = 200
# TFLite refuses an activation's bound whose code overflows an int32.
_LEAST_SCALE = 1e-8
_FLOAT32_IN_SOME_RELEASES = ("fully-connected", "lstm", "relu", "sub")
_FLOAT32_ERROR = 256


class Graph(NamedTuple):
    network: Network
    inputs: Values

    def case(self, name: str, runtime: Runtime, rules: RoundingRules) -> tuple[Case, Trace]:
        """Raises InputError if the runtime cannot take it, or is known to get a layer wrong."""
        bind = partial(runtime.bind, asked=rules)
        case, trace = whole_case(name, self.network, network_model(self.network), self.inputs, bind)
        for each in (each for cases in trace.cases for each in cases):
            if any(
                defect.condition(each) for defect in defects_of(runtime.built_in, each.operator)
            ):
                raise UnsupportedError(f"{each.name} meets a known defect.")
            if each.output.quantization and (each.output.scale < _LEAST_SCALE).any():
                raise UnsupportedError(f"{each.name} gives little but zeros.")
            if each.operator.name == "div" and not each.tensors["input2"].data.all():
                raise UnsupportedError(f"{each.name} divides by a zero, whose sign is open.")
            if _depends_on_the_release(each):
                raise UnsupportedError(f"{each.name} has a result too near a tie.")
        return case, trace


def _depends_on_the_release(case: Case) -> bool:
    """Whether a result would change if its multipliers were worked out in float32."""
    if case.operator.name not in _FLOAT32_IN_SOME_RELEASES or case.output.quantization is None:
        return False
    multipliers = {name: each for name, each in case.params.items() if name.endswith("multiplier")}
    if np.hstack([*multipliers.values(), 0]).max() > INT32_MAX - _FLOAT32_ERROR:
        return True  # It may round to a power of two, which has exact ties.
    for error in (-_FLOAT32_ERROR, _FLOAT32_ERROR):
        moved = {name: _moved(each, error) for name, each in multipliers.items()}
        results = case.operator.results(replace(case, params={**case.params, **moved}))
        if any((results[name] != each.data).any() for name, each in case.outputs.items()):
            return True
    return False


def _moved(multiplier: Any, error: int) -> Any:
    if isinstance(multiplier, tuple):
        return tuple(_moved(each, error) for each in multiplier)
    return multiplier and multiplier + error


def graph_of(layers: Sequence[NetworkLayer], values: Values, shown: Sequence[int]) -> Graph:
    """What no layer writes is an input. What none reads is an output, as is any that is `shown`."""
    written = {
        index: layer.case.ports[name].kind
        for layer in layers
        for name, index in layer.writes.items()
    }
    read = dict.fromkeys(index for layer in layers for index in layer.reads.values())
    inputs = [index for index in read if index not in written]
    results = (index for index, kind in written.items() if kind is PortKind.OUTPUT)
    outputs = [index for index in results if index in shown or index not in read]
    numbers = {index: number for number, index in enumerate([*inputs, *written])}
    layers = [
        NetworkLayer(
            case.renamed(f"layer_{number:02}_{case.operator.name.replace('-', '_')}"),
            {name: numbers[index] for name, index in indices.items()},
        )
        for number, (case, indices) in enumerate(layers)
    ]
    network = Network(
        layers, [numbers[each] for each in inputs], [numbers[each] for each in outputs]
    )
    return Graph(network, {numbers[index]: values[index] for index in inputs})


class GraphDrawing:
    def __init__(
        self,
        runtime: Runtime,
        operators: Sequence[str],
        dtypes: Sequence[str],
        seed: int,
        rules: RoundingRules,
    ) -> None:
        self.runtime, self.rules, self._dtypes, self._seed = runtime, rules, dtypes, seed
        specs = [spec_named(name) for name in operators]
        # Most layers of real models have weights or a window, or join two branches.
        self._specs = [
            spec
            for spec in specs
            for _ in range(
                1 + 2 * (len(spec.operator.ports) > 2 or "padding" in spec.operator.ways)
            )
        ]

    def case(self, number: int) -> Case:
        return self.drawn(number)[1]

    def drawn(self, number: int) -> tuple[Graph, Case]:
        name = f"graph_{number}"
        draw = Draw(self._seed, name)
        for _ in range(_ATTEMPTS):
            try:
                graph = self._graph(draw)
                return graph, graph.case(name, self.runtime, self.rules)[0]
            except InputError:
                continue
        raise InputError("No graph can be drawn of these operators and dtypes. Allow more.")

    def _graph(self, draw: Draw) -> Graph:
        dtype, count = _pick(draw, self._dtypes), draw.integer(FEWEST_LAYERS, MOST_LAYERS)
        shape = (_pick(draw, (1, 1, 1, 2)), *draw.integers(1, 6, 3).tolist())[
            -_pick(draw, (4, 4, 4, 3, 2)) :
        ]
        draft = _Draft(draw)
        first = Recipe("", self._specs[0].operator(), shape).drawn(
            CaseRequest("", Format(dtype), draw), "input"
        )
        draft.add_input(first)
        for _ in range(_ATTEMPTS):
            try:
                draft.add_layer(_pick(draw, self._specs), self.runtime)
            except InputError:
                continue
            if len(draft.layers) == count:
                return graph_of(
                    draft.layers, draft.values, [draw.integer(0, 3 * len(draft.tensors))]
                )
        raise InputError("Too few layers fit.")


@dataclass
class _Draft:
    draw: Draw
    layers: list[NetworkLayer] = field(default_factory=list)
    tensors: dict[int, Tensor] = field(default_factory=dict)
    """What a new layer may read, as it is in the first invoke."""
    values: dict[int, Array] = field(default_factory=dict)
    """Of the inputs, in every invoke."""
    count: int = 0

    def add_input(self, tensor: Tensor) -> int:
        """Later invokes get its values in another order, which keeps them legal."""
        flat = tensor.data.ravel()
        later = [
            flat[np.argsort(self.draw.uniform(0, 1, flat.size), kind="stable")]
            for _ in range(1, _INVOKES)
        ]
        index = self._new_index()
        self.tensors[index], self.values[index] = (
            tensor,
            np.reshape([flat, *later], (_INVOKES, *tensor.shape)),
        )
        return index

    def add_layer(self, spec: OperatorSpec, runtime: Runtime) -> None:
        """It mostly goes on from the newest tensor, and else starts a branch."""
        indices = list(self.tensors)
        source = indices[-1] if self.draw.integer(0, 2) else _pick(self.draw, indices)
        like = self._like(spec, self.tensors[source], runtime)
        joined = self._joined(like, source)
        case = runtime.bind(
            _reading(like, {name: self.tensors[index] for name, index in joined.items()})
        )
        if any(tensor.data.size > _MOST_ELEMENTS for tensor in case.outputs.values()):
            raise InputError("Its output is too large.")
        for name in _data_inputs(case):
            if name not in joined and self.draw.integer(0, 1):  # The others become constants.
                joined[name] = self.add_input(_in_one_call(case, name))
        for name in case.outputs:
            joined[name] = self._new_index()
            if case.ports[name].kind is PortKind.OUTPUT:
                self.tensors[joined[name]] = _in_one_call(case, name)
        self.layers.append(NetworkLayer(case, joined))

    def _like(self, spec: OperatorSpec, source: Tensor, runtime: Runtime) -> Case:
        """A random case of the operator, for an input of this shape and type."""
        operator = spec.operator
        if source.dtype not in runtime.dtypes[operator.name] or not source.shape:
            raise InputError("The operator does not take it.")
        pinned: dict[str, Any] = {
            "input": (1, *source.shape) if operator.has_state else source.shape
        }
        if "input2" in spec.recipe.notes and self.draw.integer(0, 3):
            pinned["input2"] = source.shape
        request = CaseRequest("", formats_of(operator, [source.dtype])[0], self.draw, hurried=True)
        case = spec.families.random_recipe(self.draw, pinned).make(request._replace(name="layer"))
        if case is None:
            raise InputError("The operator has no such case.")
        return case

    def _joined(self, case: Case, source: int) -> dict[str, int]:
        """The source, and for other inputs mostly any earlier tensor that suits."""
        joined: dict[str, int] = {}
        for name in _data_inputs(case):
            wanted = case.tensors[name].dtype, case.call_shape(name)
            suiting = [n for n, each in self.tensors.items() if (each.dtype, each.shape) == wanted]
            if source not in joined.values() and source in suiting:
                joined[name] = source
            elif joined and case.operator.output_scale is AS_INPUT:
                scale = self.tensors[source].quantization
                suiting = [n for n in suiting if self.tensors[n].quantization is scale]
            if name not in joined and joined and suiting and self.draw.integer(0, 5):
                joined[name] = _pick(self.draw, suiting)
        if not joined:
            raise InputError("It has no input of that shape.")
        return joined

    def _new_index(self) -> int:
        self.count += 1
        return self.count - 1


def _pick(draw: Draw, choices: Sequence[Any]) -> Any:
    return choices[draw.integer(0, len(choices) - 1)]


def _data_inputs(case: Case) -> list[str]:
    return [
        n
        for n, port in case.ports.items()
        if port.kind is PortKind.INPUT and not port.holds_indices
    ]


def _in_one_call(case: Case, name: str) -> Tensor:
    tensor = case.tensors[name]
    return tensor.with_data(tensor.data.reshape(case.call_shape(name)))


def _reading(case: Case, sources: Mapping[str, Tensor]) -> Case:
    """With these inputs and their scales, and its output calibrated on them."""
    operator, inputs = case.operator, case.inputs
    inputs |= {n: each.with_data(each.data.reshape(inputs[n].shape)) for n, each in sources.items()}
    first = next(iter(sources.values()))
    states = {
        n: t.quantization for n, t in case.outputs.items() if case.ports[n].kind is PortKind.STATE
    }
    for name, port in case.ports.items():
        if name in sources or name not in inputs or inputs[name].quantization is None:
            continue
        if operator.output_scale is AS_INPUT:
            inputs[name] = first.with_data(inputs[name].data)
        elif port.scale_of:
            scales = bias_quantization(
                *({**case.tensors, **inputs}[each] for each in port.scale_of)
            )
            inputs[name] = Tensor(inputs[name].data, scales)
    return operator.assemble(case.name, inputs, **states)


def drawable_operators(runtime: Runtime) -> list[str]:
    """A conversion's params belong to the scales that it was made with."""
    operators = (spec_named(name).operator for name in runtime.dtypes)
    return [each.name for each in operators if hasattr(each, "real")]
