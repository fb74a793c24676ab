"""TFLite Micro's own interpreter and kernels, from its makers' wheel."""

import numpy as np
from tflite_micro.python.tflite_micro import runtime

from testgen.model.case import Case
from testgen.oracles import Answer
from testgen.render.tflite import one_operator_model
from testgen.runtimes.tflm import RUNTIME


def compute(case: Case) -> Answer:
    RUNTIME.check_dtype(case.operator.name, case.dtype)
    RUNTIME.check_kernels(case)
    arena_size = RUNTIME.ram_needed(case) + 4 * case.nbytes + (1 << 16)
    model = one_operator_model(case).data
    interpreter = runtime.Interpreter.from_bytes(model, arena_size=arena_size)
    for index, role in enumerate(role for role in ("input", "input2") if role in case.tensors):
        interpreter.set_input(np.array(case.tensors[role].data), index)
    interpreter.invoke()
    return Answer(np.array(interpreter.get_output(0)))
