"""The usual kind of recipe: data drawn in the integer domain, and a calibrated output."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, get_args

import numpy as np

from testgen.cases.base_recipe import BaseRecipe, CaseRequest, hint
from testgen.cases.draw import Draw
from testgen.cases.formats import Format
from testgen.limits import check_size
from testgen.model.calibration import codes_as_given, plain_as_given, quantize_as_usual
from testgen.model.case import Case
from testgen.model.output_scale import AS_INPUT, Calibrated
from testgen.model.parameters import COUNT, FLAG, POSITIVE
from testgen.model.ports import Shape
from testgen.model.tensor import Tensor, Tensors
from testgen.quant.arrays import Array, keep_bits, storage_type
from testgen.quant.scheme import Quantization

Data = Literal["full", "banded", "low", "high", "ends", "small", "tiny", "every"]
ZeroPoint = Literal["inside", "lowest", "highest", "zero"]
ZERO_POINTS: tuple[ZeroPoint, ...] = get_args(ZeroPoint)


@dataclass(frozen=True)
class Recipe(BaseRecipe):
    _: KW_ONLY
    data: Data = hint(Data, "full")
    """`full` spans the type. `banded` gives each channel a part of it, so that averages and maxima
    vary. `low`, `high` and `ends` keep to the ends, and `small` near the zero point, as `tiny`
    does to within six codes. `every` steps evenly from one end to the other."""
    zero_point: ZeroPoint = hint(ZeroPoint, "inside")
    span: float | None = hint(POSITIVE)
    """The real width of an input's range."""
    scale_bits: int = hint(COUNT, 24)
    """How many significant bits the inputs' scales have."""
    dyadic: bool = hint(FLAG, False)
    """Whether the scales are powers of two, which make exact ties."""
    saturate: bool = hint(FLAG, False)
    """Whether results reach past both ends of the type."""
    factor: float | None = hint(POSITIVE)
    """The scale from accumulators to output codes."""

    def make(self, request: CaseRequest) -> Case | None:
        return self.finished(request, self.inputs(request))

    def inputs(self, request: CaseRequest) -> dict[str, Tensor]:
        tensors: dict[str, Tensor] = {}
        for name in self.shapes():
            first, tensor = next(iter(tensors.values()), None), self.drawn(request, name)
            shares_scale = tensor.quantization and self.operator.output_scale is AS_INPUT
            tensors[name] = first.with_data(tensor.data) if first and shares_scale else tensor
        return tensors

    def drawn(self, request: CaseRequest, name: str, span: float | None = None) -> Tensor:
        """The user's data for this tensor, or else new data. `span` yields to the recipe's."""
        number_format, draw = request.format, request.draw
        bits, signed = number_format.activation_bits, number_format.signed
        if (given := self.given.get(name)) is not None:
            if not number_format.is_quantized:
                return plain_as_given(name, given, number_format.dtype)
            return codes_as_given(given, bits, signed) or quantize_as_usual(given, bits, signed)

        shape = self.shapes()[name]
        check_size(f"The {name}", shape)
        if not (number_format.is_quantized or number_format.is_float):
            return Tensor(_plain(self.data, number_format.dtype, draw, shape))
        levels, lowest = 2**bits, number_format.activation_range[0]
        zero_point = _zero_point(self.zero_point, number_format, draw)
        middle = (zero_point - lowest + 0.5) / levels
        shares = _shares(self.data, draw, shape, middle, levels)
        span = self.span or span or self.usual_span(draw)
        if number_format.is_float:
            return Tensor((shares - middle) * span)
        scale = keep_bits(span / levels, 1 if self.dyadic else self.scale_bits)
        codes = np.floor(shares * levels).clip(0.0, levels - 1.0) + lowest
        quantization = Quantization(scale, np.array([zero_point]))
        return Tensor(codes.astype(storage_type(bits, signed)), quantization)

    def usual_span(self, draw: Draw) -> float:
        """Wide enough for values beyond both bounds of the operator's activation."""
        narrow = getattr(self.operator, "activation", None) == "relu_n1_to_1"
        return (4 if narrow else 24) * draw.number(0.85, 1.2)

    def finished(
        self, request: CaseRequest, tensors: Tensors, adjust: Callable[[float], Any] = float
    ) -> Case:
        """The case, with a calibrated output whose scale the hints and then `adjust` may change."""
        operator = self.operator
        case = operator.assemble(request.name, tensors, aims=request.aims)
        if case.output.quantization is None or not isinstance(operator.output_scale, Calibrated):
            return case
        scale = calibrated = float(case.output.scale[0])
        if self.factor is not None:
            scale *= float(operator.factor(case.tensors)[0]) / self.factor
        elif self.saturate:
            scale *= 0.7
        elif self.dyadic:
            scale = float(keep_bits(scale, 1)) * 2
        scale, zero_point = float(adjust(scale)), case.output.zero_point
        if self.saturate and case.dtype != "int16":
            lowest, highest = case.output.code_range
            zero_point = np.clip(zero_point, lowest + 40, highest - 40)
        if scale == calibrated:
            return case
        output = Quantization(np.array([scale]), zero_point)
        return operator.assemble(request.name, tensors, output=output, aims=request.aims)


def _zero_point(wanted: ZeroPoint, number_format: Format, draw: Draw) -> int:
    lowest, highest = number_format.activation_range
    if number_format.dtype == "int16":
        return 0
    inside = lowest + 128 + int(draw.signs(1)[0]) * draw.integer(5, 30)
    return {"inside": inside, "lowest": lowest, "highest": highest, "zero": 0}[wanted]


def _shares(data: Data, draw: Draw, shape: Shape, middle: float, levels: int) -> Array:
    """From 0 at the type's lowest value to 1 at its highest."""
    count, uniform = math.prod(shape), np.asarray(draw.uniform(0, 1, shape))
    if data == "every":
        return ((np.arange(count) + 0.5) / count).reshape(shape)
    if data == "ends":
        return np.asarray(np.rint(uniform))
    if data in ("small", "tiny"):
        width = 1 / 24 if data == "small" else 13 / levels
        return np.asarray(np.clip(middle + (uniform - 0.5) * width, 0, 1))
    if data in ("low", "high"):
        return np.asarray(uniform * 0.2 + 0.8 * (data == "high"))
    if data == "banded" and shape[-1] > 1:
        bands = (np.arange(shape[-1]) * 3 + draw.integer(0, 4)) % 5
        return np.asarray((bands + uniform * 2) / 6)
    if count >= 8:
        first = draw.integer(0, count - 2)
        uniform.flat[first : first + 2] = 0, 1
    return uniform


def _plain(data: Data, dtype: str, draw: Draw, shape: Shape) -> Array:
    """Bools, or integers whose every byte varies."""
    if dtype == "bool":
        return draw.signs(shape) > 0
    shares, limits = _shares(data, draw, shape, 0.5, 2**16), np.iinfo(dtype)
    top = np.clip(np.floor(shares * 2**16), 0, 2**16 - 1).astype(np.int64) - 2**15
    if data in ("small", "tiny"):
        return np.asarray(top, dtype)
    for _ in range(limits.bits // 16 - 1):
        top = top << 16 | draw.integers(0, 2**16 - 1, shape)
    return np.select([shares == 0, shares == 1], [limits.min, limits.max], top).astype(dtype)
