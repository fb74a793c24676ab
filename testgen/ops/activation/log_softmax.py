"""The logarithm of softmax along the last axis."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from testgen.errors import InputError
from testgen.faults.fault import Output, dtypes, in_tail, quantized, wrapped
from testgen.faults.kernel import FaultyKernel
from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.output_scale import Fixed
from testgen.model.ports import Shapes
from testgen.model.tensor import Tensor
from testgen.ops.activation import _rows as rows
from testgen.quant import exact, fixed_point
from testgen.quant.arrays import Array
from testgen.quant.bounds import Inexact
from testgen.quant.rounding import check_accumulator, rounding_shift


def _total(powers: Array) -> Array:
    """Unlike sum(), cumsum() has one order on every NumPy."""
    return powers.cumsum(axis=-1)[..., -1:]


def _codes(params: rows.Params, differences: Array) -> Array:
    totals = rows.int8_powers(params, differences)[1]
    check_accumulator(totals, 32)
    logarithms = rows.in_q5(params, differences) - fixed_point.log_from_one(totals)
    return np.where(differences >= params.diff_min, rounding_shift(logarithms, 22) + 127, -128)


@dataclass(frozen=True)
class LogSoftmax(Operator):
    name = "log-softmax"
    dtypes = ("int8", "float32")
    builtins = (Builtin("LOG_SOFTMAX"),)
    output_scale = Fixed({"int8": (1 / 16, 127)})
    Params = rows.Params

    def depth(self, shapes: Shapes) -> int:
        return 32

    def real(self, x: Array) -> Inexact:
        """The sum's relative error is the logarithm's absolute one.

        A kernel may add the logarithm to the largest input first, so that one's size counts too.
        """
        values = x.astype(np.float64)
        largest = values.max(axis=-1, keepdims=True)
        logarithm = np.log(_total(exact.exp(values - largest))).astype(np.float32)
        roundings = x.shape[-1] + 16 + 12 * logarithm + 2 * (np.abs(values) + 2 * np.abs(largest))
        errors = roundings * exact.UNIT_ROUNDOFF
        return Inexact(values - largest - logarithm, exact.rounded_up(float(errors.max())), errors)

    def prepare(self, x: Tensor, y: Tensor) -> rows.Params:
        if not 2**-26 < x.scale[0] < 16:
            raise InputError("log-softmax takes an input scale between 2^-26 and 16.")
        return rows.int8_params(float(x.scale[0]))

    def evaluate(self, params: rows.Params, x: Tensor, y: Tensor, rule: None) -> Array:
        return _codes(params, rows.below_largest(x.data))


SPEC = rows.rows_spec(LogSoftmax, "--input 4x10 --run")


@SPEC.family(FaultClass.APPROXIMATION, FaultClass.CLAMP, quantized_only=True)
def logarithms() -> Iterator[rows.Rows]:
    """A code is 1/16, so it takes many rows to show the logarithm's error in each half octave."""
    for length, span in ((2, 2.3), (5, 1.7), (12, 1.1)):
        yield rows.Rows(f"sums_to_{length}", LogSoftmax(), (1200 // length, length), span=span)
    yield rows.Rows("sum_past_512", LogSoftmax(), (1, 1100), span=0.7)
    yield rows.Rows("at_the_cut_off", LogSoftmax(), (1, 256), data="every", span=16.01)


def _subtracting(logarithm: Callable[[Array], Array]) -> Output:
    """In floating point, with `logarithm` of the exponentials."""

    def output(k: FaultyKernel) -> Array:
        differences = k.reals - k.reals.max(axis=-1, keepdims=True)
        return k.from_reals(differences - logarithm(np.exp(differences)))

    return output


def _with_differences(change: Callable[[FaultyKernel, Array], Array]) -> Output:
    return lambda k: k.finish(_codes(k.params, -np.abs(change(k, rows.below_largest(k.input)))))


SPEC.faults_of(FaultClass.TAILS)(
    "the sum leaves out the tail after blocks of 4",
    _subtracting(lambda p: np.log(_total(p * ~in_tail(np.arange(p.shape[-1]), p.shape[-1], 4)))),
)
SPEC.faults_of(FaultClass.BATCH)(
    "the sum is not cleared between rows",
    _subtracting(lambda powers: np.log(_total(powers).cumsum().reshape(_total(powers).shape))),
)
SPEC.faults_of(FaultClass.APPROXIMATION)(
    "the logarithm has base 2", _subtracting(lambda powers: np.log2(_total(powers)))
)
add = SPEC.faults_of(FaultClass.ROUNDING, quantized)
add("the result is rounded down", lambda k: k.from_reals(k.operator.real(k.reals).values, np.floor))
add("the multiplier has 6 bits", lambda k: k.but(multiplier=k.params.output.multiplier >> 25 << 25))
SPEC.faults_of(FaultClass.NARROW_INTEGERS, quantized)(
    "the difference is held in int8", _with_differences(lambda k, each: wrapped(each, 8))
)
SPEC.faults_of(FaultClass.CLAMP, quantized)(
    "the cut-off is half of diff_min", lambda k: k.but(diff_min=k.params.diff_min // 2)
)
add = SPEC.faults_of(FaultClass.APPROXIMATION, dtypes("float32"))
add("the maximum is not taken off", lambda k: k.input - np.log(_total(np.exp(k.input))))
add("the logarithm is taken of each share", lambda k: np.log(np.exp(k.right)))
