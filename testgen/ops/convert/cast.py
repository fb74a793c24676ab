"""Values in another type, as C converts them. Scales play no part."""

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np

from testgen.cases.base_recipe import BaseRecipe, CaseRequest, hint
from testgen.cases.covering import LENGTHS
from testgen.cases.draw import Draw
from testgen.cases.families import add_length_families
from testgen.errors import InputError
from testgen.faults import loops
from testgen.faults.fault import Applies, Output
from testgen.limits import check_size, shape_text
from testgen.model.builtin import Builtin
from testgen.model.calibration import plain_as_given
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.model_layer import ModelLayer
from testgen.model.operator import Operator
from testgen.model.parameters import choice
from testgen.model.ports import INPUT, Port, PortKind, Shape
from testgen.model.settings import Setting, setting
from testgen.model.tensor import Tensor, Tensors
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array

_INTEGERS = ("int8", "int16", "int32", "uint32")
_OUTPUTS = (*_INTEGERS, "float32")


def _without_scales(layer: ModelLayer) -> Case:
    inputs = layer.operator.with_legal_values({"input": Tensor(layer.inputs["input"].data)})
    case: Case = layer.operator.case(layer.name, inputs["input"])
    return case


@dataclass(frozen=True)
class Cast(Operator):
    """An integer wraps into a narrower type. A float loses its fraction, and must then fit."""

    name = "cast"
    dtypes = (*_OUTPUTS, "bool")
    plain_integers = _INTEGERS
    ports = (INPUT, Port("output", PortKind.OUTPUT, dtypes=_OUTPUTS))
    builtins = (
        Builtin("CAST", ignored=("in_data_type", "out_data_type"), imported=_without_scales),
    )

    to: str = setting(
        choice(*_OUTPUTS),
        "float32",
        "The output's type. --dtype is the input's.",
        Setting((), implied=lambda tensors: tensors["output"].dtype),
    )

    def dtypes_of(self, port: Port, tensors: Tensors) -> tuple[str, ...]:
        return (self.to,) if port.is_written else self.dtypes

    def real(self, x: Array) -> Array:
        if not self._fits(x).all():
            raise InputError(f"C leaves a float beyond {self.to} undefined. Use smaller values.")
        return x.astype(self.to)

    def with_legal_values(self, inputs: Tensors) -> Tensors:
        x = inputs["input"]
        if (fits := self._fits(x.data)).all():
            return inputs
        return {"input": x.with_data(np.where(fits, x.data, np.abs(x.data) % 128))}

    def _fits(self, x: Array) -> Array:
        if x.dtype != np.float32 or self.to == "float32":
            return np.ones(x.shape, bool)
        whole, limits = np.trunc(x, dtype=np.float64), np.iinfo(self.to)
        return (whole >= limits.min) & (whole <= limits.max)

    def describe(self, case: Case) -> str:
        return f"{case.dtype} {shape_text(case.input.shape)} -> {self.to}"


_Values = Literal["any", "limits"]


@dataclass(frozen=True)
class _Casting(BaseRecipe):
    operator: Cast
    _: KW_ONLY
    values: _Values = hint(_Values, "any")
    """`any` have every magnitude. `limits` lie around each power of two, of either sign."""

    def make(self, request: CaseRequest) -> Case:
        dtype = request.format.dtype
        if (given := self.given.get("input")) is not None:
            x = plain_as_given("input", given, dtype)
        else:
            check_size("The input", self.input)
            drawn = Tensor(self._drawn(request.draw, dtype, self.input))
            x = self.operator.with_legal_values({"input": drawn})["input"]
        return self.operator.case(request.name, x, aims=request.aims)

    def _drawn(self, draw: Draw, dtype: str, shape: Shape) -> Array:
        if dtype == "bool":
            return draw.signs(shape) > 0
        is_float = dtype == "float32"
        bits = 8 * np.dtype(self.operator.to if is_float else dtype).itemsize
        if self.values == "limits":
            # Past 2**24, a float32 has ties at 1, 2, 4 and so on beyond a power of two.
            powers = 2.0 ** np.arange(bits + 1)[:, None]
            step = np.maximum(powers / 2**24, 0.5 if is_float else 1)
            near = powers + step * np.array([-1, 0, 1, 3])
            values = np.resize([near, -near], shape)
        else:
            values = draw.uniform(-1, 1, shape) * 2.0 ** draw.integers(1, bits, shape)
        return values.astype(np.float32) if is_float else values.astype(np.int64).astype(dtype)


SPEC = OperatorSpec(Cast, "--input 1x64 --dtype float32 --to int16 --run", _Casting)
add_length_families(SPEC.families, _Casting("", Cast()))
SPEC.families.vary({"input": LENGTHS, "to": _OUTPUTS, "values": ("any", "any", "limits")})
SPEC.add_special_values(_Casting("", Cast(), (1, 19)))


@SPEC.family(FaultClass.NARROW_INTEGERS, FaultClass.ROUNDING, FaultClass.TAILS)
def each_output_type() -> Iterator[BaseRecipe]:
    """Every pair of types has a loop of its own."""
    for to in _OUTPUTS:
        yield _Casting(f"limits_to_{to}_from", Cast(to), (2, 132), values="limits", level="smoke")
        for length in (3, 16, 47):
            yield _Casting(f"length_{length}_to_{to}_from", Cast(to), (1, length))


def _casts(inputs: tuple[str, ...], outputs: tuple[str, ...]) -> Applies:
    return lambda case: case.dtype in inputs and case.output.dtype in outputs


def _through(change: Callable[[Array], Any]) -> Output:
    return lambda k: change(k.input).astype(k.right.dtype)


def _rounded_toward_zero(x: Array) -> Array:
    nearest = x.astype(np.float32)
    too_far = np.abs(nearest, dtype=np.float64) > np.abs(x, dtype=np.float64)
    return np.where(too_far, np.nextafter(nearest, np.float32(0)), nearest)


SPEC.include(loops.ELEMENTS)
add = SPEC.faults_of(FaultClass.ROUNDING, _casts(("float32",), _INTEGERS))
add("floats are rounded to nearest", lambda k: k.finish(np.rint(k.input, dtype=np.float64)))
add("floats are rounded down", lambda k: k.finish(np.floor(k.input, dtype=np.float64)))
SPEC.faults_of(FaultClass.ROUNDING, _casts(("int32", "uint32"), ("float32",)))(
    "large integers are rounded toward zero", _through(_rounded_toward_zero)
)
SPEC.faults_of(FaultClass.CLAMP, _casts(_INTEGERS, _INTEGERS))(
    "integers saturate instead of wrapping", lambda k: k.finish(k.input.astype(np.int64))
)
SPEC.faults_of(FaultClass.NARROW_INTEGERS, _casts(("int8", "int16", "int32"), _OUTPUTS))(
    "the input is read as unsigned", _through(lambda x: x.view(f"u{x.itemsize}"))
)
SPEC.faults_of(FaultClass.NARROW_INTEGERS, _casts(("uint32",), ("float32",)))(
    "the input is read as signed", _through(lambda x: x.view(np.int32))
)
SPEC.faults_of(FaultClass.NARROW_INTEGERS, _casts(("int32", "uint32"), _INTEGERS))(
    "integers go by way of float32", _through(lambda x: x.astype(np.float32).astype(np.int64))
)
SPEC.faults_of(FaultClass.NARROW_INTEGERS, _casts(("float32",), ("uint32",)))(
    "floats go by way of int32", lambda k: np.minimum(k.right, 2**31 - 1)
)
SPEC.faults_of(FaultClass.DISPATCH, _casts(("bool",), _OUTPUTS))(
    "true becomes all ones", _through(lambda x: -x.astype(np.int64))
)
