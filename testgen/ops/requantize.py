"""From codes or accumulators to codes of another scale, zero point or type."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from testgen.case import Case, Fault
from testgen.errors import InputError, UnsupportedError
from testgen.limits import check_size
from testgen.ops.shared import output_mutants, probe
from testgen.ops.shared.builtin import Builtin
from testgen.ops.shared.families import Families, Line, Order, line
from testgen.ops.shared.formats import Format
from testgen.ops.shared.layer import (
    SCALING_PARAMS,
    Shapes,
    Tensors,
    Unary,
    check_one_scale,
)
from testgen.ops.shared.mutants import Mutant, both, chosen, integers, mutants_of
from testgen.ops.shared.orders import LENGTHS, ZERO_POINTS, kit_for, operand, shape_option
from testgen.parameters import NUMBER, SHAPE, Parameter, choice
from testgen.quant.arrays import Array, Int64Array, round_away
from testgen.quant.conventions import pytorch
from testgen.quant.rounding import Rounding
from testgen.quant.scheme import Quantization
from testgen.tensor import Tensor

_OUTPUTS = ("int8", "uint8", "int16")
_INPUTS = (*_OUTPUTS, "int32")
_CONVENTIONS = ("tflite", "pytorch")
_CONVENTION = Parameter(
    "convention", choice(*_CONVENTIONS), "The others have no requantize.  [default: tflite]"
)
_ARITHMETIC = Parameter(
    "arithmetic",
    choice("fixed_point", "float64"),
    "The multiplier and shift; or input scale / output scale in float64, with ties to even.",
)
_FACTORS = (1 / 2, 1 / 4, 3 / 8, 1, 3 / 2, 0.37, 0.83, 2.7, 0.0123, 0.61 / 2**14)


@dataclass(frozen=True)
class Requantize(Unary):
    """`to` is the output's dtype."""

    name = "requantize"
    dtypes = _OUTPUTS
    settings = (
        _CONVENTION._replace(default="tflite"),
        Parameter("to", choice(*dtypes), "", "int8"),
    )
    params = (_ARITHMETIC, *SCALING_PARAMS)
    builtins = (Builtin("Quantize", 114),)

    convention: str = "tflite"
    to: str = "int8"

    def geometry(self, shapes: Shapes) -> dict[str, Any]:
        return {"arithmetic": _ARITHMETIC.kind.choices[_CONVENTIONS.index(self.convention)]}

    def check_types(self, tensors: Tensors) -> None:
        if tensors["input"].dtype not in _INPUTS:
            raise InputError(f"The input must be {', '.join(_INPUTS)}. For floats, use Quantize.")
        for role, tensor in tensors.items():
            check_one_scale(role, tensor)

    def output_storage(self, tensors: Tensors) -> np.dtype[Any]:
        return np.dtype(self.to)

    def output_quantization(self, *arguments: Any, **named: Any) -> Quantization:
        raise InputError("requantize needs the output's Quantization. Give it as `output`.")

    def float_output(self, tensors: Tensors) -> tuple[Array, float]:
        return tensors["input"].data, 0.0

    def usual_rounding(self, tensors: Tensors) -> Rounding | None:
        return Rounding.DOUBLE if self.convention == "tflite" else None

    def codes(self, case: Case, sums: Int64Array) -> Int64Array:
        if case.rounding is not None:
            return super().codes(case, sums)
        return pytorch.requantize(
            sums, self.factor(case.tensors)[0], int(case.output.zero_point[0])
        )

    def dtype_of(self, case: Case) -> str:
        return self.to

    def describe(self, case: Case) -> str:
        shape, factor = "x".join(map(str, case.input.shape)), self.factor(case.tensors)[0]
        return f"{case.input.dtype} {shape} -> {self.to}, {self.convention}, factor {factor:.6g}"

    def tflite_settings(self, case: Case) -> dict[str, Any]:
        if self.convention != "tflite":
            raise UnsupportedError("no float64 requantize; use the tflite convention")
        return super().tflite_settings(case)

    @classmethod
    def settings_of(cls, params: Any, tensors: Tensors) -> dict[str, Any]:
        convention = _CONVENTIONS[_ARITHMETIC.kind.choices.index(params["arithmetic"])]
        return {"convention": convention, "to": tensors["output"].dtype}


def _make(order: Order) -> Case | None:
    """Inputs lie on and beside the thresholds between output codes, and some beyond both ends."""
    options, draw = order.options, order.draw
    dtype, (lowest, highest) = options.get("input_dtype", "int32"), order.format.activation_range
    factor = options.get("factor") or draw.number(0.5, 1) / 2 ** (9 if dtype == "int32" else 0)
    if factor <= 0:
        raise InputError("--factor must be above 0.")
    if options.get("aimed") and dtype != "int32" and factor * 256 ** np.dtype(dtype).itemsize < 8:
        return None  # Such inputs reach too few codes.
    zero_point = 0 if order.format.dtype == "int16" else lowest + 117 + 2 * draw.integer(0, 10)
    if dtype == "int32":
        shape = SHAPE.parse(options["input"])
        check_size("The input", shape)
        margin = (highest - lowest) // 16
        codes = draw.integers(lowest - margin, highest + margin, shape) - zero_point
        sums = round_away((codes + 0.5) / factor) + draw.integers(-1, 1, shape)
        given = options.get("input_data", np.clip(sums, -(2**30), 2**30))
        if np.any(given != np.clip(np.rint(given), -(2**31), 2**31 - 1)):
            raise InputError("--input-data must hold int32 accumulators, or give --input-dtype.")
        source = Tensor(given.astype(np.int32), Quantization(np.array([2.0**-12])))
    else:
        source = operand(order._replace(format=Format(dtype)), dyadic=True)
    assert source.quantization is not None
    output = Quantization(source.scale, np.array([zero_point]))
    source = Tensor(source.data, Quantization(source.scale * factor, source.zero_point))
    operator = Requantize(options.get("convention", "tflite"), order.format.dtype)
    return operator.case(order.name, source, output=output, aims=order.aims)


family = Families(_make)


def _for_each_kind(name: str, level: str = "default", **options: Any) -> Iterator[Line]:
    for convention, dtype in [*(("tflite", each) for each in _INPUTS), ("pytorch", "int32")]:
        kind = {"convention": convention, "input_dtype": dtype, "aimed": True}
        yield line(f"{convention}_{name}_from_{dtype}", level, **kind, **options)


@family(Fault.ROUNDING, Fault.REQUANTIZATION_RANGE, Fault.CLAMP)
def factors() -> Iterator[Line]:
    """Exact ties and near ones, at factors below and above one. 8-bit inputs take every code."""
    for index, factor in enumerate(_FACTORS):
        level = "smoke" if factor == 3 / 8 else "default"
        yield from _for_each_kind(
            f"factor_{index}", level, input="1x256", data="every", factor=factor
        )
    yield from _for_each_kind("near_zero", input="1x47", data="tiny", factor=3 / 8)


@family(Fault.ZERO_POINT, Fault.TAILS)
def lengths_and_zero_points() -> Iterator[Line]:
    """Less than a block, exactly one, several, and several with a remainder."""
    for shape, zero_point in zip(("1x3", "1x16", "1x17", "3x2x5x9"), ZERO_POINTS, strict=True):
        yield from _for_each_kind(f"shape_{shape}", input=shape, zero_point=zero_point)
    yield from _for_each_kind("length_past_65535", "thorough", input="3x151x147")


family.vary(
    {
        "input": LENGTHS,
        "input_dtype": _INPUTS,
        "factor": (*_FACTORS, *(0.003 * 1.37**n for n in range(25))),
        "zero_point": ZERO_POINTS,
        "convention": ("tflite", "tflite", "tflite", "pytorch"),
    }
)


def _in_float64(case: Case) -> bool:
    return case.rounding is None


KIT = kit_for(
    Requantize,
    "--input 1x64 --input-dtype int32 --factor 0.0123 --run",
    (shape_option("1x256"),),
    family,
    probe.catalogue(
        [m._replace(applies=both(integers, m.applies)) for m in probe.SCALING + probe.FINE_SCALING],
        chosen(output_mutants.MUTANTS, "scaling in float64"),
        probe.CLAMPING[2:],
        probe.ELEMENT_LOOP,
        [
            Mutant(
                Fault.ZERO_POINT,
                "the input zero point is ignored",
                lambda k: k.with_quantization("input", zero_point=np.zeros(1, int)),
                integers,
            )
        ],
        mutants_of(
            Fault.ROUNDING,
            _in_float64,
            {
                "ties go away from zero": lambda k: k.finish(
                    round_away(k.stage.sums * k.stage.factor) + k.case.output.zero_point
                ),
                "the result is truncated": lambda k: k.finish(
                    np.trunc(k.stage.sums * k.stage.factor) + k.case.output.zero_point
                ),
            },
        ),
        traits=lambda case: {f"{case.input.dtype} input": True},
    ),
    more=(
        Parameter("input_dtype", choice(*_INPUTS), "--dtype is the output's.  [default: int32]"),
        Parameter("factor", NUMBER, "Input scale / output scale.  [default: random]"),
        _CONVENTION,
    ),
    selectors=("convention",),
)
