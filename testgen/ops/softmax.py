"""Softmax along the last axis."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import numpy as np

from testgen.case import Case, Fault
from testgen.errors import InputError, UnsupportedError
from testgen.ops.shared import exact, fixed_point, probe
from testgen.ops.shared.builtin import Builtin, Field
from testgen.ops.shared.families import Families, Line, Order, Sizes, line
from testgen.ops.shared.layer import SCALING_PARAMS, Shapes, Tensors
from testgen.ops.shared.mutants import always, dtypes, in_tail, mutants_of, quantized, wrapped
from testgen.ops.shared.orders import ZERO_POINTS, kit_for, operand, shape_option
from testgen.ops.shared.probe import Probe
from testgen.ops.shared.squashing import FixedOutput, in_codes
from testgen.parameters import INTEGER, NUMBER, Parameter
from testgen.quant.arrays import INT32_MAX, Array, Int64Array
from testgen.quant.rounding import (
    Rounding,
    check_accumulator,
    double_rounding,
    quantize_multiplier,
    requantize,
    shift_ties_up,
)

_BETA = Parameter("beta", NUMBER, "Inputs are multiplied by it first.", 1.0)


@dataclass(frozen=True)
class Softmax(FixedOutput):
    name = "softmax"
    settings = (_BETA,)
    params = (
        _BETA,
        *SCALING_PARAMS,
        Parameter("diff_min", INTEGER, "int8: inputs further below their row's largest give 0."),
    )
    builtins = (Builtin("Softmax", 25, 9, (Field(0, "Float32", "beta"),)),)
    outputs = MappingProxyType({"int8": (1 / 256, -128), "int16": (1 / 32768, 0)})

    beta: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.beta <= 0:
            raise InputError(f"beta must be above 0, not {self.beta:g}.")

    def depth(self, shapes: Shapes) -> int:
        return 32

    def float_output(self, tensors: Tensors) -> tuple[Array, float]:
        """A row's sum errs by a rounding for each term, and exp and its argument by a few more."""
        values = tensors["input"].data.astype(np.float64)
        powers = exact.exp((values - values.max(axis=-1, keepdims=True)) * self.beta)
        # Unlike sum(), cumsum() has one order on every NumPy.
        shares = powers / powers.cumsum(axis=-1)[..., -1:]
        bound = (values.shape[-1] + 16) * exact.UNIT_ROUNDOFF * float(shares.max())
        return shares.astype(np.float32), exact.rounded_up(bound)

    def relative_roundings(self, case: Case) -> int:
        """exp multiplies the four roundings of its argument by that argument's size.

        That is below 88 for a normal result, and below ln(length) < 17 on average over the sum.
        """
        return case.input.shape[-1] + 16 + 4 * (88 + 17)

    def usual_rounding(self, tensors: Tensors) -> Rounding | None:
        return Rounding.DOUBLE if tensors["input"].dtype == "int16" else None

    def accumulate(self, tensors: Tensors, rounding: Rounding | None) -> Int64Array:
        return _differences(tensors["input"].data)

    def factor(self, tensors: Tensors) -> Array:
        """int8 differences go to Q5.26, and int16 ones to a table that spans -10..0."""
        unit = tensors["input"].scale.astype(np.float64) * self.beta
        wide = tensors["input"].dtype == "int16"
        return unit / (10 / 65535) if wide else np.minimum(unit * 2**26, INT32_MAX)

    def scaling(self, tensors: Tensors) -> dict[str, Any]:
        multiplier, shift = (int(each[0]) for each in quantize_multiplier(self.factor(tensors)))
        radius = 0 if tensors["input"].dtype == "int16" else fixed_point.input_radius(5, shift)
        return {"multiplier": multiplier, "shift": shift, "diff_min": -radius}

    def codes(self, case: Case, sums: Int64Array) -> Int64Array:
        if case.dtype == "int16":
            return _wide(case, sums)
        powers, totals = _narrow_powers(case, sums)
        bits = _bit_lengths(totals)
        reciprocal = fixed_point.one_over_one_plus((totals << 32 >> bits) - 2**31)
        return fixed_point.halved(fixed_point.multiply(reciprocal, powers), bits + 3) - 128

    def tflite_settings(self, case: Case) -> dict[str, Any]:
        check_within_int32(case)
        return super().tflite_settings(case)


def check_within_int32(case: Case) -> None:
    """Refuses what kernels assert against, or would shift by more than 31 bits for."""
    if case.dtype != "int8":
        return
    if (case.params["multiplier"] << case.params["shift"] + 31) <= 2**62:
        raise UnsupportedError("no input scale x beta below 2^-26; use a larger one")
    if _narrow_powers(case, _differences(case.input.data))[1].max() >= 2**28:
        raise UnsupportedError("no row whose exponentials add up to 512; use shorter rows")


def _differences(codes: Array) -> Int64Array:
    differences: Int64Array = codes.astype(np.int64) - codes.max(axis=-1, keepdims=True)
    return differences


def _bit_lengths(values: Int64Array) -> Int64Array:
    return np.frexp(values)[1].astype(np.int64)


def _narrow_powers(case: Case, differences: Int64Array) -> tuple[Int64Array, Int64Array]:
    """The exponentials in Q0.31, and each row's total in Q12.19."""
    multiplier, shift = (np.array(case.params[name], np.int64) for name in ("multiplier", "shift"))
    steps = -np.arange(256)
    counted = steps >= case.params["diff_min"]
    table = fixed_point.exp_of_negative(double_rounding(steps * counted, multiplier, shift), 5)
    powers = (table * counted)[-differences]
    return powers, fixed_point.halved(powers, 12).sum(axis=-1, keepdims=True)


def _wide(case: Case, differences: Int64Array) -> Int64Array:
    assert case.rounding is not None
    multiplier, shift = (np.array(case.params[name], np.int64) for name in ("multiplier", "shift"))
    scaled = requantize(differences, multiplier, shift, case.rounding, 32767)
    powers = fixed_point.interpolated(fixed_point.exp_table(), scaled)
    totals = powers.sum(axis=-1, keepdims=True)
    check_accumulator(totals, 32)
    bits = _bit_lengths(totals)
    one_to_two = shift_ties_up(totals << (31 - bits), 14)
    reciprocal = fixed_point.interpolated(fixed_point.reciprocal_table(), one_to_two - 3 * 2**15)
    return shift_ties_up(powers * reciprocal, bits - 1)


def _make(order: Order) -> Case:
    source = operand(order, span=order.draw.number(5, 9))
    return Softmax.configured(order.options).case(order.name, source, aims=order.aims)


family = Families(_make)


@family(Fault.APPROXIMATION, Fault.ROUNDING)
def scales() -> Iterator[Line]:
    """Short rows give large results, whose last bits show. The spans run from flat to one-hot."""
    for span in (0.05, 1, 4.3, 11, 25.5, 64, 300):
        level = "smoke" if span in (4.3, 25.5) else "default"
        yield line(f"span_{span}".replace(".", "_"), level, input="61x3", span=span)
    yield line("every_difference", input="1x256", data="every", span=16)
    for beta in (0.37, 2):
        yield line(f"beta_{round(beta * 100)}", "smoke", input="5x7", beta=beta)


@family(Fault.NARROW_INTEGERS, Fault.CLAMP)
def ends() -> Iterator[Line]:
    """Rows with both extremes, and rows wholly at one end, where a wrong maximum overflows."""
    yield line("both_ends", "smoke", input="9x3", data="ends", span=3)
    yield line("one_hot", input="9x2", data="ends", span=64)
    for data in ("low", "high"):
        yield line(f"all_{data}", input="7x4", data=data, span=24, zero_point="zero")
        yield line(f"all_{data}_steep", input="7x4", data=data, span=240, zero_point="zero")


@family(Fault.ACCUMULATOR, Fault.BATCH)
def shapes() -> Iterator[Line]:
    """Long rows, and every rank."""
    yield line("row_past_255", input="2x259", span=60)
    yield line("flat_long_row", input="1x200", span=0.5)
    yield line("rows_past_255", input="259x2")
    for shape in ("5", "2x3x4", "2x3x2x5"):
        yield line(f"shape_{shape}", "smoke", input=shape)
    yield line("input_past_65535", "thorough", input="6600x10")


family.cross(
    {
        "length": Sizes((2, 3, 4, 7, 8, 10, 16, 19, 35)),
        "span": (2, 7.7, 19, 41),
        "rows": (1, 2, 3),
        "zero_point": ZERO_POINTS,
    },
    lambda rows, length, **row: {**row, "input": (rows, length)},
)


def _with_powers(change: Callable[[Probe, Array], Array]) -> Callable[[Probe], Array]:
    """In floating point, with `change` choosing the terms of each row's sum."""

    def output(k: Probe) -> Array:
        values = k.case.input.dequantize().data.astype(np.float64) * k.case.params["beta"]
        powers = np.exp(values - values.max(axis=-1, keepdims=True))
        shares = in_codes(k, powers / change(k, powers))
        return k.finish(np.rint(shares) if quantized(k.case) else shares)

    return output


def _sum(powers: Array) -> Array:
    total: Array = powers.sum(axis=-1, keepdims=True)
    return total


def _without_tail(k: Probe, powers: Array) -> Array:
    return _sum(powers * ~in_tail(np.arange(powers.shape[-1]), powers.shape[-1], 4))


def _with_differences(k: Probe, differences: Array) -> Array:
    assert isinstance(k.case.operator, Softmax)
    return k.finish(k.case.operator.codes(k.case, -np.abs(differences)))


def _beta_ignored(k: Probe) -> Array:
    return Softmax().case("plain", k.case.input).output.data


_FAULTS = probe.catalogue(
    probe.CHANNEL_LOOP,
    probe.BATCH_LOOP,
    mutants_of(
        Fault.TAILS,
        always,
        {"the sum leaves out the tail after blocks of 4": _with_powers(_without_tail)},
    ),
    mutants_of(
        Fault.BATCH,
        always,
        {
            "the sum is not cleared between rows": _with_powers(
                lambda _, powers: _sum(powers).cumsum().reshape(_sum(powers).shape)
            ),
            "all axes but the first make one row": _with_powers(
                lambda _, p: p.sum(axis=tuple(range(min(p.ndim - 1, 1), p.ndim)), keepdims=True)
            ),
        },
    ),
    mutants_of(Fault.DISPATCH, always, {"beta is ignored": _beta_ignored}),
    mutants_of(
        Fault.NARROW_INTEGERS,
        quantized,
        {
            "the difference is held in the input's type": lambda k: _with_differences(
                k, wrapped(k.stage.sums, k.case.input.bits)
            ),
            "the maximum starts at code 0": lambda k: _with_differences(
                k, k.stage.sums + np.minimum(k.input.max(axis=-1, keepdims=True), 0)
            ),
        },
    ),
    mutants_of(
        Fault.ROUNDING,
        quantized,
        {
            "the result is rounded down": lambda k: k.finish(
                np.floor(
                    in_codes(
                        k, Softmax(k.case.params["beta"]).reals(k.input, {"input": k.case.input})[0]
                    )
                )
            ),
            "the multiplier has 6 bits": lambda k: k.but(
                multiplier=k.case.params["multiplier"] >> 25 << 25
            ),
        },
    ),
    mutants_of(
        Fault.CLAMP,
        dtypes("int8"),
        {
            "a result of one wraps": lambda k: k.where(k.right == 127, np.array(-128)),
            "the cut-off is an eighth of diff_min": lambda k: k.but(
                diff_min=k.case.params["diff_min"] // 8
            ),
        },
    ),
    mutants_of(
        Fault.APPROXIMATION,
        dtypes("int16"),
        {"it is computed in floating point": _with_powers(lambda _, powers: _sum(powers))},
    ),
    mutants_of(
        Fault.APPROXIMATION,
        dtypes("float32"),
        {
            "the maximum is not taken off": lambda k: (
                np.exp(k.input * k.case.params["beta"])
                / _sum(np.exp(k.input * k.case.params["beta"]))
            )
        },
    ),
    traits=lambda case: {"a beta other than 1": case.params["beta"] != 1},
)
KIT = kit_for(
    Softmax,
    "--input 4x10 --dtype int8,int16 --run",
    (shape_option("1x10"),),
    family,
    _FAULTS._replace(explain=probe.explain_by_input),
)
