"""What add and sub share: both inputs go to a common unit, are combined, and are scaled again."""

from typing import Annotated, ClassVar, NamedTuple

import numpy as np

from testgen.errors import UnsupportedError
from testgen.faults.fault import Faults, scaled
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.tensor import Tensor, Tensors
from testgen.ops.elementwise._broadcasting import Arithmetic
from testgen.quant.arrays import Array
from testgen.quant.multiplier import Multiplier
from testgen.quant.rounding import Rounding


class Summing(Arithmetic):
    combine: ClassVar["staticmethod[..., Array]"]

    class Params(NamedTuple):
        output: Multiplier
        left_shift: Annotated[int, "Of both inputs, less their zero points."]
        input: Multiplier
        input2: Multiplier

    def real(self, first: Array, second: Array) -> Array:
        """One operation, which every float32 kernel rounds alike."""
        with np.errstate(over="ignore"):
            return self.combine(first, second)

    def factor(self, tensors: Tensors) -> Array:
        first, second, y = tensors.values()
        return np.array([_unit(first, second) / (2 ** _left_shift(first) * float(y.scale[0]))])

    def prepare(self, first: Tensor, second: Tensor, y: Tensor) -> Params:
        factor = self.factor({"input": first, "input2": second, "output": y})
        to_unit = (Multiplier.of(float(x.scale[0]) / _unit(first, second)) for x in (first, second))
        return self.Params(Multiplier.of(factor), _left_shift(first), *to_unit)

    def evaluate(self, params: Params, a: Tensor, b: Tensor, y: Tensor, rule: Rounding) -> Array:
        return params.output(self._sums(params, a, b, rule), rule, y.zero_point)

    def accumulators(self, case: Case) -> Array:
        assert case.rounding is not None
        return self._sums(case.prepared, case.input, case.tensors["input2"], case.rounding)

    def _sums(self, params: Params, first: Tensor, second: Tensor, rule: Rounding) -> Array:
        a, b = (x.centred << params.left_shift for x in (first, second))
        return self.combine(params.input(a, rule), params.input2(b, rule))


def _left_shift(x: Tensor) -> int:
    return 15 if x.dtype == "int16" else 20


def _unit(first: Tensor, second: Tensor) -> float:
    return 2 * float(max(first.scale[0], second.scale[0]))


def _check_no_left_shift(case: Case) -> None:
    if case.params.get("shift", 0) > 0:
        raise UnsupportedError("no output scale so far below the inputs'; use a larger one")


def summing_builtin(name: str) -> Builtin:
    # Unless told not to, TensorFlow takes another path for int16 scales that are powers of two.
    return Builtin(
        name, more_fields={"pot_scale_int16": lambda _: False}, aborts=_check_no_left_shift
    )


FAULTS = Faults()
add = FAULTS.adder(FaultClass.REQUANTIZATION_RANGE, scaled)
add(
    "the inputs are not shifted left",
    lambda k: k.but(left_shift=0, shift=k.params.output.shift + k.params.left_shift),
)
add(
    "the first input's multiplier serves both",
    lambda k: k.but(input2_multiplier=k.params.input.multiplier),
)
add("the first input's shift is ignored", lambda k: k.but(input_shift=0))
add("the second input's shift is ignored", lambda k: k.but(input2_shift=0))
