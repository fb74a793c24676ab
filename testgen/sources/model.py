"""Runs a model's graph on NumPy, and makes a case of each layer on the way."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from testgen.cases.draw import Draw
from testgen.errors import InputError, UnsupportedError
from testgen.limits import MAX_ELEMENTS, check_size, check_suite_size, shape_text
from testgen.model.builtin import ENUMS, Builtin
from testgen.model.case import ROLES, Case, Skipped
from testgen.model.tensor import Tensor
from testgen.ops import OPERATORS, spec_named
from testgen.ops.dequantize import Dequantize
from testgen.ops.fully_connected import FullyConnected
from testgen.ops.quantize import Quantize
from testgen.ops.requantize import Requantize
from testgen.ops.reshape import Reshape
from testgen.ops.shared.layer import Layer
from testgen.ops.shared.weighted import Weighted
from testgen.quant.arrays import Array
from testgen.quant.rounding import Rounding
from testgen.quant.scheme import Quantization
from testgen.render.tflite import TENSOR_TYPES
from testgen.sources.provenance import Provenance
from testgen.sources.tflite_file import Graph, Node
from testgen.sources.tflite_tensors import ModelTensor

_QUANTIZE, _DEQUANTIZE = 114, 6
_OTHER_CHOICES = {("activation", 4): "fused TANH", ("activation", 5): "fused SIGN_BIT"}
# The converter gives a channel of zeros the scale 0 in 16x8. This too gives the multiplier 0.
_SCALE_OF_ZEROS = 2.0**-60


@cache
def _layers() -> dict[int, tuple[type[Layer], Builtin]]:
    operators = [spec_named(name).operator for name in OPERATORS]
    layers = [operator for operator in operators if issubclass(operator, Layer)]
    return {builtin.code: (layer, builtin) for layer in layers for builtin in layer.builtins}


def builtins() -> dict[int, Builtin]:
    return {code: builtin for code, (_, builtin) in _layers().items()}


class Walk:
    """`inputs` are (what it is, values) for the model's first inputs. The others are drawn."""

    def __init__(
        self, graph: Graph, inputs: Sequence[tuple[str, Array]], seed: int, single_rounding: bool
    ) -> None:
        if len(inputs) > len(graph.inputs):
            raise InputError(f"The model has {len(graph.inputs)} input(s), not {len(inputs)}.")
        self._graph, self._seed, self._single_rounding = graph, seed, single_rounding
        self._batch = 1
        self._values: dict[int, Array] = {}
        self._origins: dict[int, str] = {}
        self._lost_constants: dict[int, str] = {}
        """Tensors that a skipped layer computes from constants alone, and that layer."""
        self.provenance = Provenance()
        for number, index in enumerate(graph.inputs):
            tensor = graph.tensors[index]
            if number < len(inputs):
                what, values = inputs[number]
                self._values[index] = self._fed(tensor, values, what)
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

    def layers(self, count: int) -> Iterator[Case | Skipped]:
        """The first `count` of them."""
        nodes = self._graph.nodes[:count]
        check_suite_size(count, sum(map(self._elements, nodes)), "Take the first with --layers.")
        width = max(len(str(len(self._graph.nodes) - 1)), 2)
        provenance = self.provenance
        for number, node in enumerate(nodes):
            name = f"layer_{number:0{width}}_{self._operator_name(node)}"
            try:
                case = self._case(name, node)
            except InputError as reason:
                self._skip(name, node)
                yield Skipped(name, str(reason).partition(". ")[0].partition(";")[0])
                continue
            if self._single_rounding and case.rounding is Rounding.DOUBLE:
                case = case.with_rounding(Rounding.SINGLE)
            operands = [node.inputs[place] for place in self._role_places(node).values()]
            provenance.add_case(name, operands, node.output)
            roots = provenance.roots_of(node.output)
            after_skip = roots & provenance.gaps.keys() - {*self._graph.inputs}
            self._values[node.output] = case.output.data
            self._origins[node.output] = f"{name}, after a skipped layer" if after_skip else name
            if isinstance(case.operator, Quantize) and roots and provenance.is_real(node.output):
                what = provenance.given.get(operands[0], f"the input of {name}")
                provenance.check_saturation(what, case.input.data, case.output)
            yield case

    def _skip(self, name: str, node: Node) -> None:
        if self._widen_constant(node):
            return
        inputs = [index for index in node.inputs if index >= 0]
        from_constants = bool(inputs) and all(map(self._is_constant, inputs))
        for index in node.outputs:
            if from_constants:
                self._lost_constants[index] = name
            else:
                self._origins[index] = f"seeded random, since {name} is skipped"
                self.provenance.gaps[index] = f"{name} is skipped"

    def _is_constant(self, index: int) -> bool:
        if index in self._values:
            return not self.provenance.roots_of(index)
        tensor = self._graph.tensors[index]
        return index not in self._origins and not tensor.is_variable

    def _shapes(self, node: Node) -> dict[str, tuple[int, ...]]:
        indices = {role: node.inputs[place] for role, place in self._role_places(node).items()}
        indices["output"] = node.output
        return {role: self._shape(self._graph.tensors[i]) for role, i in indices.items() if i >= 0}

    def _elements(self, node: Node) -> int:
        """Of its case. A layer that will be skipped has none."""
        sizes = list(map(math.prod, self._shapes(node).values()))
        known = node.code in _layers() or node.code == _DEQUANTIZE
        return sum(sizes) if known and max(sizes, default=0) <= MAX_ELEMENTS else 0

    def _operator_name(self, node: Node) -> str:
        if (
            node.code == _QUANTIZE
            and node.inputs
            and self._graph.tensors[node.inputs[0]].dtype == "float32"
        ):
            return Quantize.name
        name = _layers()[node.code][0].name if node.code in _layers() else node.name
        return "".join(each if each.isascii() and each.isalnum() else "_" for each in name.lower())

    def _role_places(self, node: Node) -> dict[str, int]:
        """Where each role that the node has stands among its inputs."""
        names = _layers()[node.code][1].inputs if node.code in _layers() else ("input",)
        given = zip(names, enumerate(node.inputs), strict=False)
        return {name: place for name, (place, index) in given if name in ROLES and index >= 0}

    def _case(self, name: str, node: Node) -> Case:
        if node.code not in (*_layers(), _DEQUANTIZE):
            raise UnsupportedError(f"testgen has no {node.name}")
        if node.obstacle:
            raise UnsupportedError(node.obstacle)
        most = len(_layers()[node.code][1].inputs) if node.code in _layers() else 1
        if len(node.outputs) > 1 or any(index >= 0 for index in node.inputs[most:]):
            raise UnsupportedError(f"it has more inputs or outputs than testgen's {node.name}")
        indices = {role: node.inputs[place] for role, place in self._role_places(node).items()}
        needed = _layers()[node.code][0].roles if node.code in _layers() else ("input",)
        if node.output < 0 or {*needed} - {"bias"} - indices.keys():
            raise InputError("it lacks an input or its output")
        for role, shape in self._shapes(node).items():
            if 0 in shape:
                raise InputError(f"its {role} is empty")
            check_size(f"its {role}", shape)
        tensors = {role: self._tensor(index, role) for role, index in indices.items()}
        output = self._graph.tensors[node.output]
        _check_usable(output, "output")
        origin = {
            role: self._origins.get(index, "a constant of the model")
            for role, index in indices.items()
        }
        case = self._built(name, node, tensors, output)
        if case.output.dtype != output.dtype or case.output.data.size != math.prod(
            self._shape(output)
        ):
            raise InputError(
                f"its inputs do not give its {output.dtype} {shape_text(output.shape)} output"
            )
        return replace(case, origin=origin)

    def _built(
        self, name: str, node: Node, tensors: dict[str, Tensor], output: ModelTensor
    ) -> Case:
        source, quantization = tensors["input"], _quantization(output)
        if node.code == _DEQUANTIZE:
            return Dequantize().case(name, source)
        if node.code == _QUANTIZE and source.quantization is None and quantization is not None:
            bits = 16 if output.dtype == "int16" else 8
            return Quantize().case(
                name, source, replace(quantization, bits=bits), output.dtype != "uint8"
            )
        layer, builtin = _layers()[node.code]
        _check_formats(layer, tensors, output)
        arrays = {}
        for key, index in zip(builtin.inputs, node.inputs, strict=False):
            if key not in ROLES and index >= 0:
                constant = self._graph.tensors[index]
                if constant.obstacle:
                    raise UnsupportedError(f"its tensor of {key} {constant.obstacle}")
                if constant.data is not None:
                    arrays[key] = constant.data
        shapes = {role: tensor.shape for role, tensor in tensors.items()} | {
            "output": self._shape(output)
        }
        settings = _settings(node, layer) | dict(builtin.implies)
        try:
            operator = layer.imported(
                {"to": output.dtype} if layer is Requantize else settings, shapes, arrays
            )
        except (KeyError, IndexError):
            raise UnsupportedError("its axes, pads or shape are not known before it runs") from None
        # Every runtime's reshape copies codes, whatever the output's scale.
        if operator.keeps_quantization and layer is not Reshape and _rescales(source, quantization):
            raise UnsupportedError(f"testgen has no {layer.name} that changes the quantization")
        wanted = (
            None if operator.keeps_quantization or source.quantization is None else quantization
        )
        if not isinstance(operator, Weighted):
            return operator.assemble(name, tensors, output=wanted)
        weights = tensors["filter"]
        if isinstance(operator, FullyConnected) and source.data.size % weights.shape[-1] == 0:
            source = Tensor(source.data.reshape(-1, weights.shape[-1]), source.quantization)
        return operator.case(name, source, weights, tensors.get("bias"), output=wanted)

    def _shape(self, tensor: ModelTensor) -> tuple[int, ...]:
        shape = tensor.shape or (1,)
        return (shape[0] * (self._batch if tensor.dynamic_batch else 1), *shape[1:])

    def _tensor(self, index: int, role: str) -> Tensor:
        tensor = self._graph.tensors[index]
        _check_usable(tensor, role)
        if index in self._lost_constants:
            raise UnsupportedError(
                f"its {role} is a constant from {self._lost_constants[index]}, which is skipped"
            )
        absent = tensor.data is None and index not in self._values
        if absent and self._is_constant(index):
            raise InputError(f"the file has no values for its {role}")
        if role in ("filter", "bias") and (absent or not self.provenance.is_real(index)):
            if index in self._graph.inputs:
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
        if role == "bias":
            # Kernels take its scale for granted, and old converters gave it an axis that it lacks.
            return Tensor(values.ravel())
        return Tensor(values.reshape(self._shape(tensor)), _quantization(tensor))

    def _drawn(self, index: int) -> Array:
        tensor, draw = self._graph.tensors[index], Draw(self._seed, f"tensor {index}")
        shape = self._shape(tensor)
        if tensor.dtype != "float32":
            limits = np.iinfo(tensor.dtype if tensor.dtype in ("uint8", "int16") else "int8")
            return draw.integers(limits.min, limits.max, shape).astype(
                tensor.dtype.replace("int4", "int8")
            )
        # A quantized core says which range its float input is meant to have.
        for node in self._graph.nodes:
            coded = self._graph.tensors[node.output]
            if node.code == _QUANTIZE and node.inputs[:1] == (index,) and coded.scale.size == 1:
                limits = np.iinfo(coded.dtype if coded.dtype in ("uint8", "int16") else "int8")
                steps = draw.uniform(limits.min, limits.max, shape) - coded.zero_point[0]
                reals: Array = steps * float(coded.scale[0])
                return reals
        return draw.uniform(-1, 1, shape)

    def _fed(self, tensor: ModelTensor, values: Array, what: str) -> Array:
        """Floats are quantized for an integer input, and its own type is taken as codes."""
        if tensor.dynamic_batch and values.shape[1:] == tensor.shape[1:] and values.ndim:
            self._batch = len(values)
        shape = self._shape(tensor)
        sizes, wanted = ([size for size in each if size != 1] for each in (values.shape, shape))
        if sizes != wanted and [values.size] != wanted:
            raise InputError(
                f"{what} is {shape_text(values.shape)}, and the model takes {shape_text(shape)}."
            )
        values, quantization = values.reshape(shape), _quantization(tensor)
        if tensor.dtype in ("float32", values.dtype.name):
            return values.astype(tensor.dtype)
        if values.dtype.kind != "f" or quantization is None:
            raise InputError(
                f"{what} is {values.dtype}, and the model takes {tensor.dtype}. "
                f"Give its codes as {tensor.dtype}, or real values as floats."
            )
        bits = 16 if tensor.dtype == "int16" else 8
        coded = Tensor(values).quantize_with(
            replace(quantization, bits=bits), tensor.dtype != "uint8"
        )
        self.provenance.check_saturation(what, values, coded)
        return coded.data

    def _widen_constant(self, node: Node) -> bool:
        """Weights stored as float16 reach their layer through a DEQUANTIZE."""
        source = self._graph.tensors[node.inputs[0]] if node.inputs else None
        if (
            node.code != _DEQUANTIZE
            or source is None
            or source.dtype != "float16"
            or source.data is None
        ):
            return False
        self._values[node.output] = source.data.astype(np.float32)
        self._origins[node.output] = "a float16 constant of the model"
        return True


def _check_usable(tensor: ModelTensor, role: str) -> None:
    if tensor.obstacle:
        raise UnsupportedError(f"its {role} {tensor.obstacle}")
    if tensor.dtype not in TENSOR_TYPES:
        raise UnsupportedError(f"its {role} is {tensor.dtype}")


def _check_formats(layer: type[Layer], tensors: dict[str, Tensor], output: ModelTensor) -> None:
    """Making a case would quantize a bias or choose a scale, where a model must have its own."""
    dtype = tensors["input"].dtype
    if output.dtype not in (layer.dtypes if layer is Requantize else [dtype]):
        raise UnsupportedError(f"testgen has no {layer.name} from {dtype} to {output.dtype}")
    if output.dtype not in layer.dtypes:
        raise UnsupportedError(f"testgen has no {dtype} {layer.name}")
    for role in ("filter", "bias"):
        if role in tensors and (tensors[role].dtype == "float32") != (dtype == "float32"):
            raise UnsupportedError(
                f"testgen has no hybrid {layer.name}, of {dtype} input and "
                f"{tensors[role].dtype} {role}"
            )
    if dtype != "float32" and layer is not Reshape and not output.scale.size:
        raise InputError(f"its output is {output.dtype} with no scale")


def _rescales(source: Tensor, output: Quantization | None) -> bool:
    if source.quantization is None or output is None:
        return False
    apart = abs(float(np.max(output.scale)) - float(source.scale[0]))
    return apart > 1e-6 or bool(np.any(output.zero_point != source.zero_point[0]))


def _quantization(tensor: ModelTensor) -> Quantization | None:
    if tensor.dtype == "float32" or not tensor.scale.size:
        return None
    axis = tensor.axis if tensor.scale.size > 1 and len(tensor.shape) > 1 else 0
    scale = np.where(tensor.scale == 0, _SCALE_OF_ZEROS, tensor.scale)
    bits = 4 if tensor.dtype == "int4" else None
    return Quantization(scale, tensor.zero_point, axis if scale.size > 1 else None, bits)


def _settings(node: Node, layer: type[Layer]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for (name, half), value in node.options.items():
        if name in ENUMS:
            if not 0 <= value < len(ENUMS[name]):
                known = _OTHER_CHOICES.get((name, value), f"{name} number {value}")
                raise UnsupportedError(f"testgen has no {known}")
            value = ENUMS[name][value]
        elif name == "shuffled" and value:
            raise UnsupportedError("its weights are shuffled")
        if any(setting.name == name for setting in layer.settings):
            settings[name] = (
                value if half is None else (node.options[name, 0], node.options[name, 1])
            )
    return settings
