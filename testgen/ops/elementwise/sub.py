"""Subtraction, with broadcasting."""

from dataclasses import dataclass

import numpy as np

from testgen.cases.base_recipe import CaseRequest
from testgen.faults.kernel import FaultyKernel
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.ops.elementwise._broadcasting import BinaryRecipe, arithmetic_spec
from testgen.ops.elementwise._summing import FAULTS, Summing, summing_builtin
from testgen.quant.arrays import Array, keep_bits


@dataclass(frozen=True)
class Sub(Summing):
    name = "sub"
    builtins = (summing_builtin("SUB"),)
    combine = staticmethod(np.subtract)


class SubRecipe(BinaryRecipe):
    """TFLite Micro's versions divide scales in float32 or in float64, so each ratio is exact.

    The larger input scale keeps 12 bits, the smaller is a multiple of it, and the output's is that
    scale times a power of two.
    """

    def make(self, request: CaseRequest) -> Case:
        tensors = self.inputs(request)
        if request.format.is_float or self.given:
            return self.finished(request, tensors)
        largest = max(float(tensor.scale[0]) for tensor in tensors.values())
        unit, upward = float(keep_bits(largest, 12)), 1 if self.saturate else 1.999
        for name, tensor in tensors.items():
            share = keep_bits(float(tensor.scale[0]) / largest, 12)
            tensors[name] = tensor.with_quantization(scale=unit * share)
        return self.finished(request, tensors, lambda s: unit * keep_bits(upward * s / unit, 1))


def _reversed_if_smaller(k: FaultyKernel) -> Array:
    smaller = k.input.size < k.case.tensors["input2"].data.size
    return k.where(smaller, k.stage.but(sums=-k.stage.sums))


SPEC = arithmetic_spec(Sub, SubRecipe, *FAULTS)
SPEC.faults_of(FaultClass.BROADCASTING)(
    "the sign is reversed where the first input is the smaller", _reversed_if_smaller
)
