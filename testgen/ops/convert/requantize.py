"""From codes or accumulators to codes of another scale, zero point or type."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from testgen.cases.base_recipe import CaseRequest, hint, option, shape_option
from testgen.cases.covering import LENGTHS
from testgen.cases.formats import Format
from testgen.cases.recipe import ZERO_POINTS, Recipe
from testgen.errors import InputError, UnsupportedError
from testgen.faults import loops, outputs, rounding
from testgen.faults.fault import Output, dtypes, scaled
from testgen.limits import check_size, shape_text
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import Answer, TensorFlow, like_micro
from testgen.model.operator import Operator
from testgen.model.output_scale import GIVEN
from testgen.model.parameters import FLAG, POSITIVE, SHAPE, Parameter, choice
from testgen.model.ports import OUTPUT, Port, Shape
from testgen.model.settings import Setting, setting
from testgen.model.tensor import Tensor, Tensors
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array, round_away
from testgen.quant.conventions import pytorch
from testgen.quant.multiplier import OneMultiplier
from testgen.quant.rounding import Rounding
from testgen.quant.scheme import Quantization

_INPUTS = _OUTPUTS = ("int8", "uint8", "int16", "int32")
_MICRO_INPUTS = {
    "int8": _INPUTS,
    "uint8": ("int8",),
    "int16": ("int8", "int16", "int32"),
    "int32": ("int8", "int16"),
}
_ARITHMETIC_OF = {"tflite": "fixed_point", "pytorch": "float64"}
_ARITHMETIC = Parameter(
    "arithmetic",
    choice(*_ARITHMETIC_OF.values())._replace(c_enum="arithmetic"),
    "The multiplier and shift; or input scale / output scale in float64, with ties to even.",
)
_FACTORS = (1 / 2, 1 / 4, 3 / 8, 1, 3 / 2, 0.37, 0.83, 2.7, 0.0123, 0.61 / 2**14)


class _ConventionSetting(Setting):
    def told(self, name: str, operator: Any, tensors: Tensors) -> dict[str, Any]:
        return {"arithmetic": _ARITHMETIC_OF[operator.convention]}

    def restored(self, name: str, params: Mapping[str, Any], tensors: Tensors) -> str:
        return "pytorch" if params.get("arithmetic") == "float64" else "tflite"


def _check(case: Case) -> None:
    if case.rounding is None:
        raise UnsupportedError("no float64 requantize; use the tflite convention")


def _check_in_micro(case: Case) -> None:
    if case.input.dtype not in _MICRO_INPUTS[case.dtype]:
        raise UnsupportedError(f"no {case.input.dtype} to {case.dtype}; use other types")


def _in_tensorflow(case: Case, tensorflow: TensorFlow) -> Answer:
    if case.dtype == "int32":
        raise UnsupportedError("no requantize to int32")
    return like_micro(case, tensorflow)


@dataclass(frozen=True)
class Requantize(Operator):
    """`to` is the output's dtype."""

    name = "requantize"
    dtypes = _OUTPUTS
    extended_dtypes = ("int32",)
    plain_integers = ()
    ports = (Port("input", dtypes=_INPUTS), OUTPUT)
    builtins = (
        Builtin(
            "QUANTIZE", check=_check, micro_check=_check_in_micro, in_tensorflow=_in_tensorflow
        ),
    )
    output_scale = GIVEN

    convention: str = setting(
        choice(*_ARITHMETIC_OF),
        "tflite",
        "The framework whose formula is used. The other conventions have no requantize.",
        _ConventionSetting((_ARITHMETIC,)),
    )
    to: str = setting(
        choice(*_OUTPUTS), "int8", "", Setting((), implied=lambda t: t["output"].dtype)
    )

    Params = OneMultiplier

    def dtypes_of(self, port: Port, tensors: Tensors) -> tuple[str, ...]:
        return port.dtypes or (self.to,)  # type: ignore[return-value]

    def dtype_of(self, case: Case) -> str:
        return self.to

    def usual_rounding(self, tensors: Tensors) -> Rounding | None:
        return Rounding.DOUBLE if self.convention == "tflite" else None

    def evaluate(self, params: OneMultiplier, x: Tensor, y: Tensor, rule: Rounding | None) -> Array:
        if rule is not None:
            return params.output(x.centred, rule, y.zero_point)
        factor = self.factor({"input": x, "output": y})[0]
        return pytorch.requantize(x.centred, factor, int(y.zero_point[0]))

    def describe(self, case: Case) -> str:
        shape, factor = shape_text(case.input.shape), self.factor(case.tensors)[0]
        return f"{case.input.dtype} {shape} -> {self.to}, {self.convention}, factor {factor:.6g}"


@dataclass(frozen=True)
class Rescaled(Recipe):
    """Inputs lie on and beside the thresholds between output codes, and some beyond both ends."""

    operator: Requantize
    input: Shape = shape_option(SHAPE, (1, 256))
    _: KW_ONLY
    input_dtype: str = option(
        choice(*_INPUTS), "int32", "The input's type. --dtype is the output's."
    )
    factor: float | None = option(POSITIVE, None, "Input scale / output scale.  [default: random]")
    dyadic: bool = hint(FLAG, True)
    aimed: bool = hint(FLAG, False)
    """Whether it is left out where its inputs would reach too few output codes."""

    def make(self, request: CaseRequest) -> Case | None:
        draw, dtype, to = request.draw, self.input_dtype, request.format.dtype
        if to == "int32" and self.aimed and (dtype == to or self.operator.convention != "tflite"):
            return None
        factor = self.factor or draw.number(0.5, 1) / 2 ** (9 if dtype == "int32" else 0)
        if self.aimed and dtype != "int32" and factor * 256 ** np.dtype(dtype).itemsize < 8:
            return None
        lowest = request.format.activation_range[0]
        zero_point = 0 if to == "int16" else lowest + 117 + 2 * draw.integer(0, 10)
        if dtype == "int32":
            x = self._accumulators(request, factor, zero_point)
        else:
            x = self.drawn(request._replace(format=Format(dtype)), "input")
        output = Quantization(x.scale, np.array([zero_point]))
        x = Tensor(x.data, Quantization(x.scale * factor, x.zero_point))
        return replace(self.operator, to=to).case(request.name, x, output=output, aims=request.aims)

    def _accumulators(self, request: CaseRequest, factor: float, zero_point: int) -> Tensor:
        check_size("The input", self.input)
        draw, (lowest, highest) = request.draw, request.format.activation_range
        margin = (highest - lowest) // 16
        codes = draw.integers(lowest - margin, highest + margin, self.input) - zero_point
        sums = round_away((codes + 0.5) / factor) + draw.integers(-1, 1, self.input)
        given = self.given.get("input", np.clip(sums, -(2**30), 2**30))
        if np.any(given != np.clip(np.rint(given, dtype=np.float64), -(2**31), 2**31 - 1)):
            raise InputError("--input-data must hold int32 accumulators, or give --input-dtype.")
        return Tensor(given.astype(np.int32), Quantization(np.array([2.0**-12])))


def _can_saturate(case: Case) -> bool:
    """A result beyond int32 is refused."""
    return case.dtype != "int32"


_EXAMPLE = "--input 1x64 --input-dtype int32 --factor 0.0123 --run"
SPEC = OperatorSpec(Requantize, _EXAMPLE, Rescaled, selectors=("convention",))


def _of_each_kind(name: str, shape: Shape, **fields: Any) -> Iterator[Rescaled]:
    for convention, dtype in [*(("tflite", each) for each in _INPUTS), ("pytorch", "int32")]:
        full_name, operator = f"{convention}_{name}_from_{dtype}", Requantize(convention)
        yield Rescaled(full_name, operator, shape, input_dtype=dtype, aimed=True, **fields)


@SPEC.family(FaultClass.ROUNDING, FaultClass.REQUANTIZATION_RANGE, FaultClass.CLAMP)
def factors() -> Iterator[Rescaled]:
    """Exact ties and near ones, at factors below and above one. 8-bit inputs take every code."""
    for index, factor in enumerate(_FACTORS):
        level = "smoke" if factor == 3 / 8 else "default"
        yield from _of_each_kind(
            f"factor_{index}", (1, 256), data="every", factor=factor, level=level
        )
    yield from _of_each_kind("near_zero", (1, 47), data="tiny", factor=3 / 8)


@SPEC.family(FaultClass.ZERO_POINT, FaultClass.TAILS)
def lengths_and_zero_points() -> Iterator[Rescaled]:
    """Less than a block, exactly one, several, and several with a remainder."""
    for shape, zero_point in zip(
        ((1, 3), (1, 16), (1, 17), (3, 2, 5, 9)), ZERO_POINTS, strict=True
    ):
        yield from _of_each_kind(f"shape_{shape_text(shape)}", shape, zero_point=zero_point)
    yield from _of_each_kind("length_past_65535", (3, 151, 147), level="thorough")


@SPEC.family(FaultClass.NARROW_INTEGERS, FaultClass.REQUANTIZATION_RANGE)
def past_16_bits() -> Iterator[Rescaled]:
    """Only an int32 output has room for these."""
    for dtype, factor in (("int8", 4_000_037), ("int16", 30011), ("int16", 7.3)):
        yield Rescaled(
            f"times_{factor:.0f}_from_{dtype}",
            Requantize(),
            (1, 61),
            input_dtype=dtype,
            factor=factor,
            level="smoke",
            only_dtype="int32",
        )


SPEC.families.vary(
    {
        "input": LENGTHS,
        "input_dtype": _INPUTS,
        "factor": (*_FACTORS, *(0.003 * 1.37**n for n in range(25))),
        "zero_point": ZERO_POINTS,
        "convention": ("tflite", "tflite", "tflite", "pytorch"),
    }
)


def _rounded_by(to_code: Callable[[Array], Array]) -> Output:
    return lambda k: k.finish(
        to_code(k.case.input.centred * k.operator.factor(k.case.tensors)) + k.case.output.zero_point
    )


SPEC.catalogue.traits.append(lambda case: {f"{case.input.dtype} input": True})
SPEC.include(
    rounding.OF_THE_SHIFT, (f.only(scaled).only(_can_saturate) for f in outputs.OF_ANY_OUTPUT)
)
SPEC.include(rounding.NEAR_FACTOR_ONE, outputs.SCALED_IN_FLOAT64)
SPEC.include(f.only(_can_saturate) for f in (outputs.LOWER_BOUND_HIGH, outputs.UPPER_BOUND_LOW))
SPEC.include(loops.ELEMENTS)
SPEC.include(replace(outputs.INPUT_ZERO_POINT_IGNORED, applies=scaled))
add = SPEC.faults_of(FaultClass.ROUNDING, lambda case: case.rounding is None)
add("ties go away from zero", _rounded_by(round_away))
add("the result is truncated", _rounded_by(np.trunc))
SPEC.faults_of(FaultClass.NARROW_INTEGERS, dtypes("int32"))(
    "results saturate at 16 bits", lambda k: np.clip(k.right, -32768, 32767)
)
