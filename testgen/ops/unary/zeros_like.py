"""Zeros in the input's shape. A quantized output gets code 0, whatever its zero point."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from testgen.cases.families import add_length_families
from testgen.cases.recipe import Recipe
from testgen.faults import loops
from testgen.faults.fault import dtypes
from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import lacks
from testgen.model.operator import Operator
from testgen.model.output_scale import Calibrated
from testgen.model.tensor import Tensor, Tensors
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array


def _inputs_range(operator: Any, inputs: Tensors) -> tuple[Array, float]:
    return inputs["input"].dequantize().data, float(inputs["input"].scale[0])


@dataclass(frozen=True)
class ZerosLike(Operator):
    name = "zeros-like"
    dtypes = ("int8", "float32", "int32", "int64")
    builtins = (Builtin("ZEROS_LIKE", in_tensorflow=lacks("int8")),)
    output_scale = Calibrated(_inputs_range)
    signed_zeros = True
    real = staticmethod(np.zeros_like)

    def evaluate(self, params: None, x: Tensor, y: Tensor, rule: None) -> Array:
        return np.zeros(x.shape, np.int64)


SPEC = OperatorSpec(ZerosLike, "--input 1x8x8x16 --run")
add_length_families(SPEC.families, Recipe("", ZerosLike()))
SPEC.add_special_values(Recipe("", ZerosLike(), (1, 19)), denormals=())

SPEC.include(fault for fault in loops.ELEMENTS if fault is not loops.STUCK_AT_FIRST_BLOCK)
SPEC.include(loops.ELEMENTS_FOR_BYTES)
SPEC.faults_of(FaultClass.DISPATCH)("the input is copied", lambda k: k.input)
SPEC.faults_of(FaultClass.ZERO_POINT, dtypes("int8"))(
    "it writes the zero point, where TensorFlow writes code 0",
    lambda k: k.where(True, k.case.output.zero_point),
)
SPEC.faults_of(FaultClass.SPECIAL_VALUES, dtypes("float32"))(
    "the input is multiplied by zero", lambda k: k.input * 0
)
