"""Runs a model's graph on NumPy, and makes a case of each layer on the way."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from testgen.cases.draw import Draw
from testgen.errors import InputError, UnsupportedError
from testgen.limits import MAX_ELEMENTS, check_size, check_suite_size, shape_text
from testgen.model.case import Case, Skipped
from testgen.model.ports import Port, PortKind, Shape
from testgen.model.tensor import Tensor
from testgen.ops.rounding_rules import RoundingRules
from testgen.quant.arrays import Array
from testgen.quant.scheme import Quantization
from testgen.sources.layer import Layer, layer_of
from testgen.sources.opened_model import OpenedModel
from testgen.sources.provenance import Provenance
from testgen.sources.tflite_file import Node
from testgen.sources.tflite_tensors import USABLE_DTYPES, ModelTensor
from testgen.sources.wheel import tensors_by_the_wheel
from testgen.words import counted

# The converter gives a channel of zeros the scale 0 in 16x8. This too gives the multiplier 0.
_SCALE_OF_ZEROS = 2.0**-60


class Walk:
    """Inputs that the user left out are drawn. With `takes_series`, one may hold many invokes."""

    def __init__(
        self, model: OpenedModel, seed: int, rules: RoundingRules, takes_series: bool = False
    ) -> None:
        graph, inputs = model.graph, model.inputs
        self.graph, self._data, self._seed, self._rules = graph, model.data, seed, rules
        self._later_inputs: dict[int, list[Array]] = {}
        self._layers = [layer_of(node, graph.tensors) for node in graph.nodes]
        self.batch = 1
        self._values: dict[int, Array] = {}
        self._origins: dict[int, str] = {}
        self._lost_constants: dict[int, str] = {}
        """Tensors that a skipped layer computes from constants alone, and that layer."""
        self.provenance = Provenance()
        for number, index in enumerate(graph.inputs):
            tensor = graph.tensors[index]
            if number < len(inputs):
                what, values = inputs[number]
                is_series = takes_series and _is_series(values, tensor)
                first, *later = (
                    self._fed(tensor, x, what) for x in (values if is_series else [values])
                )
                self._values[index], self._later_inputs[index] = first, later
                self._origins[index] = f"the model's input, from {what}"
                self.provenance.given[index] = what
                self.provenance.add_root(index)
            elif not tensor.is_stored:
                self._origins[index] = "the model's input, seeded random"
                if inputs:
                    self.provenance.gaps[index] = f"input {number} has no --input-data"
            if any(tensor.dynamic_axes):
                self.provenance.remarks.append(
                    f"Input {number} has a dynamic size besides its batch. The cases use the shape "
                    f"that the file holds, {shape_text(tensor.shape)}."
                )
        if graph.other_subgraphs:
            self.provenance.remarks.append(
                f"Only the main graph is read, and the model has {graph.other_subgraphs} more."
            )

    @property
    def indices(self) -> list[dict[str, int]]:
        """For each layer, of the tensor of each name at its operator's ports."""
        return [layer.indices if layer else {} for layer in self._layers]

    def series(self, usual_count: int) -> dict[int, Array]:
        """Each input for several invokes: as many as the user gave, or else some drawn ones too."""
        count = 1 + (max(map(len, self._later_inputs.values()), default=0) or usual_count - 1)
        series = {}
        for index in self.graph.inputs:
            given = [self._input(index), *self._later_inputs.get(index, ())]
            drawn = (self._drawn(index, invoke) for invoke in range(len(given), count))
            series[index] = np.stack([*given, *drawn]).astype(self.graph.tensors[index].dtype)
        return series

    def _input(self, index: int) -> Array:
        return self._values[index] if index in self._values else self._drawn(index)

    def layers(self, count: int) -> Iterator[Case | Skipped]:
        """The first `count` of them."""
        layers = self._layers[:count]
        check_suite_size(count, sum(map(self._elements, layers)), "Take the first with --layers.")
        width = max(len(str(len(self._layers) - 1)), 2)
        for number, (node, layer) in enumerate(zip(self.graph.nodes, layers, strict=False)):
            kind = (node.name if layer is None else layer.operator.name).lower()
            kind = "".join(each if each.isascii() and each.isalnum() else "_" for each in kind)
            name = f"layer_{number:0{width}}_{kind}"
            try:
                if layer is None:
                    raise UnsupportedError(f"testgen has no {node.name}")
                case = self._rules.applied(self._case(name, layer))
            except InputError as reason:
                if layer is None or not self._widen_constant(node):
                    self._skip(name, node)
                yield Skipped(name, str(reason).partition(". ")[0].partition(";")[0])
                continue
            self._pass_on(case, layer.indices)
            yield case

    def _pass_on(self, case: Case, indices: dict[str, int]) -> None:
        """Keeps what the case writes, and where that came from, for the layers after it."""
        name, provenance = case.name, self.provenance
        operands = [indices[each] for each in case.inputs]
        roots = provenance.add_case(name, operands, [indices[each] for each in case.outputs])
        after_skip = roots & provenance.gaps.keys() - {*self.graph.inputs}
        for each, tensor in case.outputs.items():
            self._values[indices[each]] = tensor.data
            self._origins[indices[each]] = f"{name}, after a skipped layer" if after_skip else name
        quantizes = case.input.dtype == "float32" and case.output.quantization is not None
        if quantizes and roots and provenance.is_real(indices[case.output_name]):
            what = provenance.given.get(operands[0], f"the input of {name}")
            provenance.check_saturation(what, case.input.data, case.output)

    def _skip(self, name: str, node: Node) -> None:
        inputs = [index for index in node.inputs if index >= 0]
        from_constants = bool(inputs) and all(map(self._is_constant, inputs))
        for index in node.outputs:
            if from_constants:
                self._lost_constants[index] = name
            elif index in self._by_the_wheel:
                self._values[index] = self._by_the_wheel[index]
                self._origins[index] = f"{name}, as TFLite Micro computes it"
                self.provenance.add_case(name, {*inputs, *self.graph.inputs}, [index])
            else:
                self._origins[index] = f"seeded random, since {name} is skipped"
                self.provenance.gaps[index] = f"{name} is skipped"

    @cached_property
    def _by_the_wheel(self) -> dict[int, Array]:
        graph = self.graph
        written = {index for node in graph.nodes for index in node.outputs if index >= 0}
        written = {index for index in written if graph.tensors[index].dtype in USABLE_DTYPES}
        elements = sum(math.prod(tensor.shape) for tensor in graph.tensors)
        if (
            self.batch > 1
            or elements > MAX_ELEMENTS
            or any(graph.tensors[i].dtype not in USABLE_DTYPES for i in graph.inputs)
        ):
            return {}
        inputs = {i: self._input(i).astype(graph.tensors[i].dtype) for i in graph.inputs}
        return tensors_by_the_wheel(self._data, inputs, written, 8 * elements + (4 << 20))

    def _is_constant(self, index: int) -> bool:
        if index in self._values:
            return not self.provenance.roots_of(index)
        tensor = self.graph.tensors[index]
        return index not in self._origins and not tensor.is_variable

    def _shapes(self, layer: Layer) -> dict[str, Shape]:
        """As a case has them. A layer with state becomes a series of one call."""
        shapes = {}
        for name, port in layer.ports.items():
            tensor = self.graph.tensors[layer.indices[name]]
            in_series = layer.operator.has_state and port.kind is not PortKind.CONSTANT
            shape = () if port.scalar and not tensor.shape else self._shape(tensor)
            shapes[name] = (1, *shape) if in_series else shape
        return shapes

    def _elements(self, layer: Layer | None) -> int:
        """Of its case. A layer that will be skipped has none."""
        sizes = [] if layer is None else list(map(math.prod, self._shapes(layer).values()))
        return sum(sizes) if max(sizes, default=0) <= MAX_ELEMENTS else 0

    def _case(self, name: str, layer: Layer) -> Case:
        layer.check()
        shapes, inputs, outputs, origin = self._shapes(layer), {}, {}, {}
        for role, shape in shapes.items():
            if 0 in shape:
                raise InputError(f"its {role} is empty")
            check_size(f"its {role}", shape)
        for role, port in layer.ports.items():
            index = layer.indices[role]
            _check_usable(self.graph.tensors[index], role)
            if port.is_written:
                outputs[role] = self._blank(index, role, port, shapes[role])
            else:
                inputs[role] = self._operand(index, role, port, shapes[role])
                origin[role] = self._origins.get(index, "a constant of the model")
        indices = (layer.indices[role] for role in inputs if layer.ports[role].holds_indices)
        case = layer.case(name, inputs, outputs, not all(map(self.provenance.is_real, indices)))
        if case.outputs.keys() != outputs.keys():
            raise InputError(f"its options do not give its {counted(len(outputs), 'output')}")
        for role, made in case.outputs.items():
            if (made.dtype, made.data.size) != (outputs[role].dtype, outputs[role].data.size):
                wanted = self.graph.tensors[layer.indices[role]]
                raise InputError(
                    f"its inputs do not give its {wanted.dtype} {shape_text(wanted.shape)} {role}"
                )
        return replace(case, origin=origin)

    def _shape(self, tensor: ModelTensor) -> Shape:
        shape = tensor.shape or (1,)
        return (shape[0] * (self.batch if tensor.dynamic_batch else 1), *shape[1:])

    def _blank(self, index: int, role: str, port: Port, shape: Shape) -> Tensor:
        """The type, shape and scale of a tensor that a layer writes."""
        tensor = self.graph.tensors[index]
        if port.kind is PortKind.STATE and not tensor.is_variable:
            raise InputError(f"its {role} is not a variable")
        if port.kind is PortKind.STATE and index in self._origins:
            raise UnsupportedError(f"it shares its {role} with an earlier layer or the caller")
        return Tensor(np.zeros(shape, tensor.dtype.replace("int4", "int8")), _quantization(tensor))

    def _operand(self, index: int, role: str, port: Port, shape: Shape) -> Tensor:
        tensor = self.graph.tensors[index]
        if index in self._lost_constants:
            raise UnsupportedError(
                f"its {role} is a constant from {self._lost_constants[index]}, which is skipped"
            )
        absent = tensor.data is None and index not in self._values
        if absent and self._is_constant(index):
            raise InputError(f"the file has no values for its {role}")
        if port.kind is PortKind.CONSTANT and (absent or not self.provenance.is_real(index)):
            if index in self.graph.inputs:
                raise InputError(f"its {role} is an input of the model that has no --input-data")
            raise UnsupportedError(f"its {role} is known only when the model runs")
        if absent:
            if index not in self._origins:
                self._origins[index] = "seeded random, since it is a variable"
                self.provenance.gaps[index] = f"tensor {index} is a variable"
            self._values[index] = self._drawn(index)
            self.provenance.add_root(index)
        values = self._values.get(index, tensor.data)
        assert values is not None
        if port.scale_of:
            # Kernels take its scale for granted, and old converters gave it an axis that it lacks.
            return Tensor(values.ravel())
        return Tensor(values.reshape(shape), _quantization(tensor))

    def _drawn(self, index: int, invoke: int = 0) -> Array:
        name = f"tensor {index}" + f" in invoke {invoke}" * bool(invoke)
        tensor, draw = self.graph.tensors[index], Draw(self._seed, name)
        shape = self._shape(tensor)
        if tensor.dtype == "bool":
            return draw.signs(shape) > 0
        if tensor.dtype != "float32":
            limits = np.iinfo(tensor.dtype if tensor.dtype in ("uint8", "int16") else "int8")
            return draw.integers(limits.min, limits.max, shape).astype(
                tensor.dtype.replace("int4", "int8")
            )
        # A quantized core says which range its float input is meant to have.
        for node in (layer.node for layer in self._layers if layer is not None):
            coded = self.graph.tensors[node.output]
            if node.inputs[:1] == (index,) and coded.dtype != "float32" and coded.scale.size == 1:
                limits = np.iinfo(coded.dtype if coded.dtype in ("uint8", "int16") else "int8")
                steps = draw.uniform(limits.min, limits.max, shape) - coded.zero_point[0]
                reals: Array = steps * float(coded.scale[0])
                return reals
        return draw.uniform(-1, 1, shape)

    def _fed(self, tensor: ModelTensor, values: Array, what: str) -> Array:
        """Floats are quantized for an integer input, and its own type is taken as codes."""
        if tensor.dynamic_batch and values.shape[1:] == tensor.shape[1:] and values.ndim:
            self.batch = len(values)
        shape = self._shape(tensor)
        sizes, wanted = ([size for size in each if size != 1] for each in (values.shape, shape))
        if sizes != wanted and [values.size] != wanted:
            raise InputError(
                f"{what} is {shape_text(values.shape)}, and the model takes {shape_text(shape)}."
            )
        values, quantization = values.reshape(shape), _quantization(tensor)
        is_bool = values.dtype == bool
        if tensor.dtype == values.dtype.name or (tensor.dtype == "float32" and not is_bool):
            return values.astype(tensor.dtype)
        if values.dtype.kind != "f" or quantization is None:
            remedy = f"Give its codes as {tensor.dtype}, or real values as floats."
            raise InputError(
                f"{what} is {values.dtype}, and the model takes {tensor.dtype}. "
                + (f"Convert it to {tensor.dtype}." if quantization is None else remedy)
            )
        bits = 16 if tensor.dtype == "int16" else 8
        coded = Tensor(values).quantize_with(
            replace(quantization, bits=bits), tensor.dtype != "uint8"
        )
        self.provenance.check_saturation(what, values, coded)
        return coded.data

    def _widen_constant(self, node: Node) -> bool:
        """Weights stored as float16 reach their layer through one that makes float32 of them."""
        if len(node.inputs) != 1:
            return False
        source, result = (self.graph.tensors[index] for index in (*node.inputs, node.output))
        if (source.dtype, result.dtype) != ("float16", "float32") or source.data is None:
            return False
        self._values[node.output] = source.data.astype(np.float32)
        self._origins[node.output] = "a float16 constant of the model"
        return True


def _is_series(values: Array, tensor: ModelTensor) -> bool:
    """Whether its first axis counts invokes, as the only one more than the model takes."""
    sizes, wanted = ([size for size in each if size != 1] for each in (values.shape, tensor.shape))
    return values.ndim > 0 and len(values) > 1 and sizes[1:] == wanted


def _check_usable(tensor: ModelTensor, role: str) -> None:
    if tensor.obstacle:
        raise UnsupportedError(f"its {role} {tensor.obstacle}")
    if tensor.dtype not in USABLE_DTYPES:
        raise UnsupportedError(f"its {role} is {tensor.dtype}")


def _quantization(tensor: ModelTensor) -> Quantization | None:
    if tensor.dtype in ("float32", "bool") or not tensor.scale.size:
        return None
    axis = tensor.axis if tensor.scale.size > 1 and len(tensor.shape) > 1 else 0
    scale = np.where(tensor.scale == 0, _SCALE_OF_ZEROS, tensor.scale)
    bits = 4 if tensor.dtype == "int4" else None
    return Quantization(scale, tensor.zero_point, axis if scale.size > 1 else None, bits)
