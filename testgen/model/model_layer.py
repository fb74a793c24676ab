"""A layer of a user's model, and the case that it makes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from testgen.errors import InputError, UnsupportedError
from testgen.model.assembly import arguments
from testgen.model.case import Case
from testgen.model.output_scale import AS_INPUT
from testgen.model.ports import each_named
from testgen.model.tensor import Tensor
from testgen.quant.scheme import Quantization


class ModelLayer(NamedTuple):
    """A layer of a user's model. Its outputs have their type, shape and scale, and no values."""

    name: str
    operator: Any
    inputs: Mapping[str, Tensor]
    outputs: Mapping[str, Tensor]
    options: Mapping[str, Any]
    stored: frozenset[str] = frozenset()
    """The inputs whose values are part of the model."""

    def case(self) -> Case:
        operator = self.operator
        ports = each_named(operator.written_ports, self.outputs)
        scales = {port.name: self.quantization(name) for name, port in ports}
        if operator.output_scale is AS_INPUT:
            self._check_one_scale()
            scales = {}
        case: Case = operator.case(
            self.name, *arguments(operator.read_ports, self.inputs), **scales
        )
        return case

    def quantization(self, name: str) -> Quantization | None:
        """Of a written tensor. Making a case would choose one, where a model must have its own."""
        tensor = self.outputs[name]
        if tensor.quantization is None and tensor.dtype in ("int8", "uint8", "int16"):
            raise InputError(f"its {name} is {tensor.dtype} with no scale")
        return tensor.quantization

    def _check_one_scale(self) -> None:
        tensors = {**self.inputs, **self.outputs}
        ports = each_named(self.operator.ports, tensors)
        if all(tensors[name].quantization for name, port in ports if not port.holds_indices):
            try:
                AS_INPUT.check(self.operator, tensors)
            except InputError:
                what = f"{self.operator.name} that changes the quantization"
                raise UnsupportedError(f"testgen has no {what}") from None
