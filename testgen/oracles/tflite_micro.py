"""TFLite Micro's own interpreter and kernels, from its makers' wheel."""

import numpy as np
from tflite_micro.python.tflite_micro import runtime

from testgen.case import Case
from testgen.quant.arrays import Array
from testgen.render.tflite import one_operator_model
from testgen.runtimes import runtime_named


def compute(case: Case) -> Array:
    tflm = runtime_named("tflm")
    tflm.check_dtype(case.operator.name, case.dtype)
    tflm.check(case)
    arena_size = 4 * case.nbytes + 64 * case.output.shape[-1] + (1 << 16)
    model = one_operator_model(case).data
    interpreter = runtime.Interpreter.from_bytes(model, arena_size=arena_size)
    interpreter.set_input(np.array(case.input.data), 0)
    interpreter.invoke()
    return np.array(interpreter.get_output(0))
