"""A case as the templates see it."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from testgen.model.case import Case
from testgen.quant.arrays import Array
from testgen.render import literals
from testgen.runtimes import Runtime

if TYPE_CHECKING:
    from testgen.render.tflite import Model

ROLES = ("input", "input2", "filter", "bias", "output")
# A case's structs, test function and table entry, and a model's tables. Both err on the high side.
_FLASH_OVERHEAD = 512
_MODEL_OVERHEAD = 700


def test_name(case: Case) -> str:
    """As GoogleTest prints it."""
    return f"{type(case.operator).__name__}.{case.identifier}"


class CaseView:
    def __init__(
        self, case: Case, runtime: Runtime, standalone: bool, readable: bool = True
    ) -> None:
        self._most_expected = literals.MOST_EXPECTED_NUMBERS if readable else literals.MOST_NUMBERS
        self.case = case
        self.tensors = runtime.standalone_tensors(case) if standalone else case.tensors
        self._runtime = runtime
        self.suite, self.identifier = test_name(case).split(".")
        self.namespace = f"{self.identifier}_case"
        self.operator = case.operator.name.replace("-", "_")
        self.operations = case.operator.operations(case)
        self.rounding = f"TESTGEN_ROUNDING_{(case.rounding or 'none').upper()}"
        self.tolerance = literals.float_literal(case.tolerance)

    @cached_property
    def summary(self) -> str:
        case = self.case
        name = "" if case.name == case.identifier else f'"{case.name}": '
        aims = f"; aims at {', '.join(case.aims)}" if case.aims else ""
        return literals.comment(f"{name}{case.describe()}{aims}.")

    @property
    def call(self) -> Any:
        return self._runtime.standalone_call(self.case)

    @cached_property
    def model(self) -> "Model | None":
        if not self._runtime.needs_model:
            return None
        from testgen.render.tflite import one_operator_model

        return one_operator_model(self.case)

    @property
    def flash_bytes(self) -> int:
        """An estimate, from which CMake starts when it splits a suite into images."""
        scales = sum(t.scale.size for t in self.tensors.values() if t.quantization is not None)
        data = sum(-(-tensor.data.size * tensor.bits // 8) for tensor in self.tensors.values())
        params = sum(4 * len(values) for _, values in self._array_params())
        model = _MODEL_OVERHEAD + 12 * scales if self._runtime.needs_model else 0
        data += 0 if self.case.bounds.halvings is None else self.case.bounds.halvings.size
        return data + 8 * scales + params + model + len(self.identifier) + _FLASH_OVERHEAD

    def arrays(self) -> Iterator[str]:
        """The definitions of every array that the case has."""
        if self.model is not None:
            yield literals.byte_string("model", self.model.data)
        for role, tensor in self.tensors.items():
            if self.model is not None and role in self.model.offsets:
                yield f"constexpr const char* {role} = model + {self.model.offsets[role]};"
            elif role == "output":
                yield literals.array("expected", tensor.data, self._most_expected)
            else:
                yield literals.array(role, literals.packed(tensor))
            if tensor.quantization is not None:
                yield literals.array(f"{role}_scale", tensor.scale, tensor.scale.size)
                yield literals.array(f"{role}_zero_point", tensor.zero_point, tensor.scale.size)
        for name, values in self._array_params():
            yield literals.array(name, values, values.size)
        if (halvings := self.case.bounds.halvings) is not None:
            yield literals.byte_string("halvings", halvings.tobytes())

    def bounds_fields(self) -> str:
        """An initializer of testgen::Bounds."""
        bounds = self.case.bounds
        codes, reals = bounds.harness_ranges(self.case.output.dtype == "float32")
        low, high, relative = map(literals.float_literal, (*reals, bounds.relative))
        halvings = "nullptr" if bounds.halvings is None else f"{self.namespace}::halvings"
        return f"{{{literals.braces(codes)}, {{{low}, {high}}}, {relative}, {halvings}}}"

    def param_fields(self) -> str:
        return ", ".join(
            literals.parameter_value(self.operator, parameter, self.case.params.get(parameter.name))
            for parameter in self.case.operator.params
            if parameter.kind.c_type
        )

    def tensor_fields(self) -> Iterator[str]:
        """An initializer of testgen_tensor for each role."""
        for role in ROLES:
            tensor = self.tensors.get(role)
            if tensor is None:
                yield "{}"
                continue
            scales = "0, nullptr, nullptr"
            if tensor.quantization is not None:
                scales = f"{tensor.scale.size}, {role}_scale, {role}_zero_point"
            yield (
                f"{{{'expected' if role == 'output' else role}, TESTGEN_{tensor.dtype.upper()}, "
                f"{tensor.data.ndim}, {literals.braces(tensor.shape)}, {scales}}}"
            )

    def _array_params(self) -> Iterator[tuple[str, Array]]:
        for name, kind, _, _ in self.case.operator.params:
            if kind.c_type in ("array", "floats") and name in self.case.params:
                yield (
                    name,
                    np.array(self.case.params[name], "i4" if kind.c_type == "array" else "f4"),
                )
