"""The mutable tensor of uTensor's scripts."""

import warnings
from enum import Enum
from typing import Any

import numpy as np

from testgen.compat.quantization_util import parameters, quantize
from testgen.compat.templates import utensor
from testgen.errors import InputError
from testgen.model import tensor as core
from testgen.quant.arrays import Array
from testgen.render import literals


class QuantizationType(Enum):
    NONE = 0
    PER_TENSOR_ASYMMETRIC = 1
    PER_CHANNEL_ASYMMETRIC = 2
    PER_TENSOR_SYMMETRIC = 3
    PER_CHANNEL_SYMMETRIC = 4


class QuantizationParams:
    """Lists that a script may fill in. Their constants are named after `ref_name`."""

    def __init__(self, tensor: "Tensor") -> None:
        self.tensor = tensor
        self.ref_name = tensor.ref_name
        self.zp: list[Any] = []
        self.scale: list[Any] = []

    @property
    def ref_zp(self) -> str:
        return f"{self.ref_name or self.tensor.name.strip()}_zp"

    @property
    def ref_scale(self) -> str:
        return f"{self.ref_name or self.tensor.name.strip()}_scale"

    @property
    def num_channels(self) -> int:
        return len(self.zp)

    def definitions(self) -> list[str]:
        if not len(self.zp) == len(self.scale) > 0:
            raise InputError(
                f"Tensor {self.tensor.name!r} needs as many `zp` as `scale`, from one."
            )
        if self.tensor.per_channel_quantization:
            arrays = {
                self.ref_zp: np.array(self.zp, "i4"),
                self.ref_scale: np.array(self.scale, "f4"),
            }
            return [literals.array(name, values, values.size) for name, values in arrays.items()]
        return [
            f"const int32_t {self.ref_zp} = {int(self.zp[0])};",
            f"const float {self.ref_scale} = {literals.float_literal(self.scale[0])};",
        ]


class Tensor:
    """With a `ref_name` it is a constant of that name, and without one it lies in RAM."""

    def __init__(
        self,
        name: str,
        np_array: Any,
        ref_name: str | None = None,
        quantization_type: Enum = QuantizationType.NONE,
        quantize_dim: int | None = None,
        narrow_range: bool = False,
        num_quant_bits: int = 8,
    ) -> None:
        self.name = name
        self.np_array: Array = np.asarray(np_array)
        self.ref_name = ref_name
        self.quantization_type = quantization_type
        self.quantize_dim = quantize_dim
        self.narrow_range = narrow_range
        self.num_quant_bits = num_quant_bits
        self.quantize_params = QuantizationParams(self)
        self.quantized = False

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.np_array.shape)

    @property
    def dtype(self) -> str:
        """The C type."""
        return "float" if self._type == "float32" else f"{self._type}_t"

    def get_dtype(self) -> str:
        return self.dtype

    @property
    def utype(self) -> str:
        return str(utensor.tags[self._type])

    def flatten(self) -> Array:
        return self.np_array.flatten()

    def is_quantizable(self) -> bool:
        return self.quantization_type.name != "NONE"

    def is_quantized(self) -> bool:
        return self.quantized and self.is_quantizable()

    @property
    def symmetric(self) -> bool:
        return self.quantization_type.name.endswith("_SYMMETRIC")

    @property
    def per_tensor_quantization(self) -> bool:
        return self.quantization_type.name.startswith("PER_TENSOR")

    @property
    def per_channel_quantization(self) -> bool:
        return self._axis is not None

    def get_quantization_params(self) -> tuple[list[Any], list[Any]] | tuple[None, None]:
        """The zero points and scales: those that the script set, or else the data's."""
        if not self.is_quantizable():
            return None, None
        params = self.quantize_params
        if not (len(params.zp) or len(params.scale)):
            found = parameters(self.np_array, *self._scheme, self._axis)
            params.zp, params.scale = found.zero_point.tolist(), list(found.scale)
        return params.zp, params.scale

    def quantize(self) -> None:
        if self.is_quantizable() and not self.quantized:
            zero_points, scales = self.get_quantization_params()
            self.np_array = quantize(self.np_array, zero_points, scales, *self._scheme, self._axis)
            self.quantized = True

    def render_constant(self) -> str:
        lines = []
        if self.ref_name:
            values = core.Tensor(self.np_array).data.ravel()
            lines.append(literals.array(self.ref_name, values, values.size))
        if self.is_quantized() and self.quantize_params.ref_name:
            lines += self.quantize_params.definitions()
        return "\n".join(lines)

    def render_declaration(self) -> str:
        kind, params = "Rom" if self.ref_name else "Ram", self.quantize_params
        lines = [utensor.tensor(self.name, kind, self.shape or (1,), self._type, self.ref_name)]
        if self.is_quantized():
            if self._type == "float32":
                warnings.warn(
                    f"Tensor {self.name!r} is marked as quantized and still holds floats, so a "
                    "comparison with it says little. Call quantize() in place of setting the mark.",
                    stacklevel=2,
                )
            if not params.ref_name:
                lines += [f"  static {line}" for line in params.definitions()]
            names = params.ref_zp, params.ref_scale
            lines.append(utensor.quantization(self.name, self.per_channel_quantization, *names))
        return "\n".join(lines)

    @property
    def _type(self) -> str:
        name = "float32" if self.np_array.dtype.kind == "f" else self.np_array.dtype.name
        if name not in utensor.tags:
            raise InputError(f"uTensor has no {name}. Convert tensor {self.name!r} with astype().")
        return name

    @property
    def _axis(self) -> int | None:
        if self.quantize_dim is None or not self.quantization_type.name.startswith("PER_CHANNEL"):
            return None
        return self.quantize_dim % self.np_array.ndim

    @property
    def _scheme(self) -> tuple[bool, bool, int]:
        return self.symmetric, self.narrow_range, self.num_quant_bits
