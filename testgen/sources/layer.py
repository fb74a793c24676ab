"""Makes a case of one layer of a model, as its operator's ports and Builtin say."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from testgen.errors import InputError, UnsupportedError
from testgen.model.builtin import ABSENT, Builtin, schema
from testgen.model.case import Case
from testgen.model.model_layer import ModelLayer
from testgen.model.operator import Operator
from testgen.model.parameters import Parameter
from testgen.model.ports import Port, PortKind, each_named
from testgen.model.tensor import Tensor, Tensors
from testgen.ops import OPERATORS, spec_named
from testgen.ops import index as operator_index
from testgen.sources.tflite_file import Node
from testgen.sources.tflite_tensors import ModelTensor


@cache
def _forms(code: int) -> list[tuple[type[Operator], Builtin]]:
    """The index spares a model from importing the operators that it lacks."""
    users = (
        each for each in OPERATORS if code in operator_index().get(each, {}).get("opcodes", [code])
    )
    operators = (spec_named(each).operator for each in users)
    return [
        (each, builtin) for each in operators for builtin in each.builtins if builtin.code == code
    ]


def builtin_with(code: int) -> Builtin | None:
    """Operators that share an opcode share its table of options too."""
    return next((builtin for _, builtin in _forms(code)), None)


class Layer(NamedTuple):
    """A node of an operator that testgen has."""

    node: Node
    operator: type[Operator]
    builtin: Builtin
    indices: dict[str, int]
    """In the graph, of the tensor of each name at the operator's ports."""
    constants: dict[str, ModelTensor]
    """Those of its Builtin."""
    has_surplus: bool
    """Whether the node has tensors for which there is no port."""
    stored: frozenset[str]

    @property
    def ports(self) -> dict[str, Port]:
        return dict(each_named(self.operator.ports, self.indices))

    def check(self) -> None:
        """Refuses options and numbers of tensors that no case can hold."""
        node, builtin = self.node, self.builtin
        if node.obstacle:
            raise UnsupportedError(node.obstacle)
        if self.has_surplus:
            raise UnsupportedError(f"it has more inputs or outputs than testgen's {node.name}")
        needed = (port.names(1)[0] for port in self.operator.ports if not port.optional)
        if not {*needed} <= self.indices.keys() or self.indices.keys() != self.ports.keys():
            raise InputError("it lacks an input or its output")
        held = {*builtin.more_fields, *builtin.ignored}
        held.update(*builtin.setting_fields(self.operator).values())
        for name, value in node.options.items():
            if name not in held and value != builtin.table[1][name].default:
                what = _option_text(name, value)
                raise UnsupportedError(f"testgen has no {self.operator.name} with {what}")

    def case(self, name: str, inputs: Tensors, outputs: Tensors, is_random: bool) -> Case:
        """`outputs` have the model's types, shapes and scales, and no values."""
        dtype = next(iter(inputs.values())).dtype
        for key, tensor in outputs.items():
            if self.ports[key].kind is PortKind.OUTPUT:
                self._check_dtype(dtype, tensor, _possible_dtypes(self.operator, self.ports[key]))
        if dtype not in _possible_dtypes(self.operator, self.operator.ports[0]):
            raise UnsupportedError(f"testgen has no {dtype} {self.operator.name}")
        self._check_not_hybrid(dtype, inputs)
        operator = self.operator(**self._settings({**inputs, **outputs}))
        for key, tensor in outputs.items():
            if self.ports[key].kind is PortKind.OUTPUT:
                self._check_dtype(dtype, tensor, operator.dtypes_of(self.ports[key], inputs))
        inputs = operator.with_legal_values(inputs) if is_random else inputs
        layer = ModelLayer(name, operator, inputs, outputs, self.node.options, self.stored)
        return (self.builtin.imported or ModelLayer.case)(layer)

    def _check_dtype(self, dtype: str, output: Tensor, allowed: Sequence[str]) -> None:
        if output.dtype not in allowed:
            name = self.operator.name
            converts = f"{name} from {dtype} to {output.dtype}"
            what = f"{dtype} {name}" if dtype == output.dtype else converts
            raise UnsupportedError(f"testgen has no {what}")

    def _check_not_hybrid(self, dtype: str, inputs: Tensors) -> None:
        """Making a case would quantize a bias of floats, where a model must have its own."""
        for key, tensor in inputs.items():
            is_weight = self.ports[key].kind is PortKind.CONSTANT
            if is_weight and dtype == "float32" and tensor.dtype in ("int8", "int4"):
                raise UnsupportedError(
                    f"it has float32 input and {tensor.dtype} weights, from dynamic-range "
                    "quantization, which TFLite Micro refuses: convert the model again with a "
                    "representative dataset, or with no quantization"
                )
            if is_weight and (tensor.dtype == "float32") != (dtype == "float32"):
                raise UnsupportedError(
                    f"testgen has no hybrid {self.operator.name}, of {dtype} input and "
                    f"{tensor.dtype} {key}"
                )

    def _settings(self, tensors: Tensors) -> dict[str, Any]:
        for name, constant in self.constants.items():
            if constant.obstacle:
                raise UnsupportedError(f"its tensor of {name} {constant.obstacle}")
        settings, fields = dict(self.builtin.implies), self.builtin.setting_fields(self.operator)
        for setting in self.operator.settings:
            # The tensors come first: newer converters leave an option at 0 if the shapes settle it.
            if (implied := self.operator.ways[setting.name].implied) is not None:
                try:
                    settings[setting.name] = implied(tensors)
                except IndexError:
                    raise InputError("one of its tensors has too few axes") from None
            elif setting.name in fields:
                settings[setting.name] = _from_options(
                    setting, fields[setting.name], self.node.options
                )
            elif setting.name in self.builtin.constants:
                settings[setting.name] = _from_constant(setting, self.constants.get(setting.name))
        return settings


def layer_of(node: Node, tensors: Sequence[ModelTensor]) -> Layer | None:
    """Among operators that share an opcode, the first input's dtype decides."""
    layers = [_matched(node, tensors, *form) for form in _forms(node.code)]
    for layer in layers:
        port = layer.operator.ports[0]
        first = layer.indices.get(port.names(1)[0])
        if first is not None and tensors[first].dtype in _possible_dtypes(layer.operator, port):
            return layer
    return layers[-1] if layers else None


def _matched(
    node: Node, tensors: Sequence[ModelTensor], operator: type[Operator], builtin: Builtin
) -> Layer:
    ports = {port.name: port for port in operator.ports}
    results = [name for name, port in ports.items() if port.kind is PortKind.OUTPUT]
    indices: dict[str, int] = {}
    has_surplus = False
    for places, given in ((builtin.input_names(operator), node.inputs), (results, node.outputs)):
        count = len(given) - len(places) + 1  # For a variadic port.
        names = [each for place in places for each in ports.get(place, Port(place)).names(count)]
        indices |= {name: index for name, index in zip(names, given, strict=False) if index >= 0}
        has_surplus |= any(index >= 0 for index in given[len(names) :])
    constants = {name: tensors[indices.pop(name)] for name in builtin.constants if name in indices}
    has_surplus |= indices.pop(ABSENT, None) is not None
    stored = frozenset(name for name, index in indices.items() if tensors[index].is_stored)
    return Layer(node, operator, builtin, indices, constants, has_surplus, stored)


def _possible_dtypes(operator: type[Operator], port: Port) -> Sequence[str]:
    """With any settings, and beside any other tensors."""
    if isinstance(port.dtypes, Mapping):
        return [dtype for some in port.dtypes.values() for dtype in some]
    return port.dtypes or operator.dtypes


def _from_options(setting: Parameter, fields: Sequence[str], options: Mapping[str, Any]) -> Any:
    values = tuple(options[field] for field in fields)
    if len(values) > 1:
        return values
    if not (choices := setting.kind.choices):
        return values[0]
    if not 0 <= values[0] < len(choices):
        raise UnsupportedError(f"testgen has no {_option_text(fields[0], values[0])}")
    return choices[values[0]]


def _from_constant(setting: Parameter, constant: ModelTensor | None) -> Any:
    if constant is None or constant.data is None:
        raise UnsupportedError(f"its tensor of {setting.name} is not known before it runs")
    values = tuple(constant.data.ravel().tolist())
    return values[0] if len(values) == 1 and isinstance(setting.default, int) else values


def _option_text(field: str, value: Any) -> str:
    if field == "fused_activation_function":
        names = {number: name for name, number in schema()["activations"].items()}
        return f"fused {names.get(value, f'activation number {value}')}"
    return field if value is True else f"{field} {value}"
