"""Any uTensor operator class, and a test of one call of it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Self

from testgen.compat.templates import env2, utensor
from testgen.compat.tensors import Tensor
from testgen.errors import InputError

# What uTensor's own scripts give for floats.
_FLOAT_THRESHOLD = 1e-4


class Operator:
    """`dtypes` are its template arguments: C types, or functions such as `tensor.get_dtype`."""

    def __init__(
        self,
        op_type: str,
        name: str,
        dtypes: Sequence[str | Callable[[], str]] = (),
        param_str: str | None = None,
    ) -> None:
        self.op_type = op_type
        self.name = name
        self._dtypes = dtypes
        self.param_str = param_str
        self.ns = ""
        self.input_map: Mapping[str, Tensor] = {}
        self.output_map: Mapping[str, Tensor] = {}

    @property
    def dtypes(self) -> list[str]:
        return [each() if callable(each) else each for each in self._dtypes]

    @property
    def type_signature(self) -> str:
        arguments = f"<{', '.join(self.dtypes)}>" if self._dtypes else ""
        return f"{self.ns}{self.op_type}{arguments}"

    def set_namespace(self, namespace_str: str) -> Self:
        self.ns = namespace_str and namespace_str.removesuffix("::") + "::"
        return self

    def set_inputs(self, input_map: Mapping[str, Tensor]) -> Self:
        self.input_map = input_map
        return self

    def set_outputs(self, output_map: Mapping[str, Tensor]) -> Self:
        self.output_map = output_map
        return self

    def quantize(self) -> None:
        for tensor in (*self.input_map.values(), *self.output_map.values()):
            tensor.quantize()

    def render_declaration(self) -> str:
        arguments = f"({self.param_str})" if self.param_str else ""
        return f"  {self.type_signature} {self.name}{arguments};"

    def render_eval(self) -> str:
        inputs, outputs = (
            [(slot, tensor.name) for slot, tensor in tensors.items()]
            for tensors in (self.input_map, self.output_map)
        )
        return str(utensor.evaluate(self.name, self.type_signature, inputs, outputs))


class SingleOpTest:
    def __init__(self, test_group: str, test_name: str, target_op: Operator) -> None:
        self.test_group = test_group
        self.test_name = test_name
        self.target_op = target_op
        self.compare_tensors: list[tuple[Tensor, Tensor]] = []
        self.thresholds: list[float | None] = []

    @property
    def tensor_set(self) -> list[Tensor]:
        """Each tensor once, in a fixed order."""
        maps = self.target_op.input_map, self.target_op.output_map
        groups = *(tensors.values() for tensors in maps), *self.compare_tensors
        return list(dict.fromkeys(tensor for group in groups for tensor in group))

    def add_tensor_comparison(self, a: Tensor, b: Tensor, threshold: float | None = None) -> None:
        """Without a threshold, integers must be equal, and floats within 0.0001."""
        if a.np_array.size != b.np_array.size:
            raise InputError(f"Tensors {a.name!r} and {b.name!r} differ in size.")
        self.compare_tensors.append((a, b))
        self.thresholds.append(threshold)

    def quantize(self) -> None:
        for tensor in self.tensor_set:
            tensor.quantize()

    def render(self) -> tuple[str, list[str]]:
        """The test, and the constants that it needs."""
        tensors = self.tensor_set
        comparisons = [
            (a, b, _FLOAT_THRESHOLD * (a.dtype == "float") if threshold is None else threshold)
            for (a, b), threshold in zip(self.compare_tensors, self.thresholds, strict=True)
        ]
        # An operator may take memory of its own, such as a multiplier for each channel.
        data_bytes = 1024 + sum(12 * t.np_array.size for t in tensors if not t.ref_name)
        test = env2.get_template("single_op_test.j2").render(
            test=self, tensors=tensors, comparisons=comparisons, data_bytes=data_bytes
        )
        return test, [tensor.render_constant() for tensor in tensors]
