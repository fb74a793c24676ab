"""A case as the templates see it."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from testgen.model.case import Case
from testgen.quant.arrays import Array
from testgen.render import literals
from testgen.render.call import NAMED_FIELDS, call_lists, entries, fits_named_fields
from testgen.render.shared_arrays import SharedArrays
from testgen.runtimes import Runtime

if TYPE_CHECKING:
    from testgen.render.tflite import Model

# A case's structs, test function and table entry, and a model's tables. Both err on the high side.
_FLASH_OVERHEAD = 512
_MODEL_OVERHEAD = 700
_LISTED_TENSOR_BYTES = 72
# What a case's namespace defines besides the arrays of its tensors and params.
_OWN_NAMES = ("model", "halvings", "params", "bounds", "tensors", "ports", "places", "test")


def test_name(case: Case) -> str:
    """As GoogleTest prints it."""
    return f"{type(case.operator).__name__}.{case.identifier}"


class CaseView:
    def __init__(
        self,
        case: Case,
        runtime: Runtime,
        standalone: bool,
        readable: bool = True,
        shared: SharedArrays | None = None,
    ) -> None:
        self._shared = shared or SharedArrays()
        self._most_expected = literals.MOST_EXPECTED_NUMBERS if readable else literals.MOST_NUMBERS
        self.case = case
        self.tensors = runtime.standalone_tensors(case) if standalone else case.tensors
        self._runtime = runtime
        self.suite, self.identifier = test_name(case).split(".")
        self.namespace = f"{self.identifier}_case"
        self.operator = case.operator.name.replace("-", "_")
        self.operations = case.operator.operations(case)
        self.rounding = f"TESTGEN_ROUNDING_{(case.rounding or 'none').upper()}"
        self.fits_named_fields = fits_named_fields(case)
        self.tolerance = literals.float_literal(case.tolerance)
        self._array_params = {
            name: np.array(case.params[name], "i4" if kind.c_type == "array" else "f4")
            for name, kind, _, _ in case.operator.params
            if kind.c_type in ("array", "floats") and name in case.params
        }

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
        from testgen.render.tflite import model_of

        return model_of(self.case)

    @property
    def flash_bytes(self) -> int:
        """An estimate, from which CMake starts when it splits a suite into images."""
        scales = sum(t.scale.size for t in self.tensors.values() if t.quantization is not None)
        data = sum(-(-tensor.data.size * tensor.bits // 8) for tensor in self.tensors.values())
        params = sum(4 * len(values) for values in self._array_params.values())
        model = _MODEL_OVERHEAD + 12 * scales if self._runtime.needs_model else 0
        data += 0 if self.halvings is None else self.halvings.size
        data += 0 if self.fits_named_fields else _LISTED_TENSOR_BYTES * len(self.tensors)
        return data + 8 * scales + params + model + len(self.identifier) + _FLASH_OVERHEAD

    def symbol(self, name: str) -> str:
        """What a tensor's data is called in the case's namespace.

        The suffixes keep any port's name apart from C++'s keywords and from `_OWN_NAMES`.
        """
        if name in NAMED_FIELDS:
            return "expected" if name == "output" else name
        return f"{name}_expected" if self.case.ports[name].is_written else f"{name}_data"

    def arrays(self) -> Iterator[str]:
        """The definitions of every array that the case has."""
        if self.model is not None:
            yield literals.byte_string("model", self.model.data)
        for name, tensor in self.tensors.items():
            yield self.definition(name)
            if tensor.quantization is not None:
                yield literals.array(f"{name}_scale", tensor.scale, tensor.scale.size)
                yield literals.array(f"{name}_zero_point", tensor.zero_point, tensor.scale.size)
        for name, values in self._array_params.items():
            yield literals.array(self._param_symbol(name), values, values.size)
        if self.halvings is not None:
            yield literals.byte_string("halvings", self.halvings.tobytes())

    def definition(self, name: str) -> str:
        """Of a tensor's data."""
        symbol, tensor = self.symbol(name), self.tensors[name]
        if self.model is not None and name in self.model.offsets:
            return f"constexpr const char* {symbol} = model + {self.model.offsets[name]};"
        if self.case.is_float16 and tensor.dtype == "float32":
            return literals.array(symbol, self.case.stored(name)[1].view("<u2"))
        if shared := self._shared.symbol_of(tensor):
            return f"constexpr const void* {symbol} = {shared};"
        if self.case.ports[name].is_written:
            return literals.array(symbol, tensor.data, self._most_expected)
        return literals.array(symbol, literals.packed(tensor))

    @property
    def halvings(self) -> Array | None:
        return self.case.bounds.halvings

    @property
    def model_symbol(self) -> str:
        return "model" if self.model else "nullptr"

    @property
    def parts(self) -> "list[CaseView]":
        """Views whose constants must come before its own."""
        return []

    def bounds_fields(self) -> str:
        """An initializer of testgen::Bounds."""
        bounds = self.case.bounds
        codes, reals = bounds.harness_ranges(self.case.output.dtype == "float32")
        low, high, relative = map(literals.float_literal, (*reals, bounds.relative))
        halvings = "nullptr" if self.halvings is None else f"{self.namespace}::halvings"
        fields = [literals.braces(codes), literals.braces([low, high]), relative, halvings]
        if self.case.special:
            fields += [str(flag).lower() for flag in (bounds.signed_zeros, bounds.may_saturate)]
        return literals.braces(fields)

    def param_fields(self) -> str:
        arrays = {name: self._param_symbol(name) for name in self._array_params}
        values = {**self.case.params, **arrays}
        return ", ".join(
            literals.parameter_value(self.operator, parameter, values.get(parameter.name))
            for parameter in self.case.operator.params
            if parameter.kind.c_type
        )

    def tensor_fields(self) -> Iterator[str]:
        """An initializer of testgen_tensor for each of the call's named fields."""
        return map(self._tensor, NAMED_FIELDS)

    def named_tensors(self) -> Iterator[str]:
        """An initializer of testgen::NamedTensor for each entry of the call's lists."""
        for name, is_constant in chain(*entries(self.case)):
            yield f'{{"{name}", {str(is_constant).lower()}, {self._tensor(name)}}}'

    def ports_fields(self) -> str:
        """An initializer of testgen::Ports."""
        lists = zip(call_lists(type(self.case.operator)), entries(self.case), strict=True)
        counts = [f"/*{name}=*/{len(each)}" for name, each in lists]
        return literals.braces(["tensors", *counts, f"/*steps=*/{self.case.steps or 0}"])

    def _tensor(self, name: str) -> str:
        if (tensor := self.tensors.get(name)) is None:
            return "{}"
        scales, shape = "0, nullptr, nullptr", self.case.call_shape(name)
        if tensor.quantization is not None:
            scales = f"{tensor.scale.size}, {name}_scale, {name}_zero_point"
        return (
            f"{{{self.symbol(name)}, TESTGEN_{self.case.stored(name)[0].upper()}, "
            f"{len(shape)}, {literals.braces(shape)}, {scales}}}"
        )

    def _param_symbol(self, name: str) -> str:
        return f"{name}_param" if name in self._taken else name

    @cached_property
    def _taken(self) -> set[str]:
        scales = (f"{name}_{what}" for name in self.tensors for what in ("scale", "zero_point"))
        return {*_OWN_NAMES, *map(self.symbol, self.tensors), *scales}
