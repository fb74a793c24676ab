"""TFLite Micro's own interpreter and kernels, from its makers' wheel."""

import numpy as np
from tflite_micro.python.tflite_micro import runtime

from testgen.errors import UnsupportedError
from testgen.model.builtin import Answer
from testgen.model.case import Case
from testgen.oracles.interpreter import interpreted
from testgen.quant.arrays import Array
from testgen.quant.rounding import Rounding
from testgen.render.tflite import one_operator_model
from testgen.runtimes.tflm import RUNTIME


def compute(case: Case) -> Answer:
    RUNTIME.check_dtype(case.operator.name, case.dtype)
    case.operator.builtin.check_in_micro(case)
    if case.rounding is Rounding.FLOAT64:
        raise UnsupportedError("no float64 rounding")
    case.operator.builtin.aborts(case)
    known_defect = None
    for defect in case.operator.builtin.micro_defects:
        if defect.condition(case):
            known_defect = f"a known defect: {defect.summary}"
            if defect.crashes or defect.varies:
                raise UnsupportedError(known_defect)
    arena_size = RUNTIME.ram_needed(case) + 4 * case.nbytes + (1 << 16)
    model = one_operator_model(case)
    interpreter = runtime.Interpreter.from_bytes(model.data, arena_size=arena_size)

    def invoke(inputs: list[Array]) -> list[Array]:
        for index, values in enumerate(inputs):
            interpreter.set_input(values, index)
        interpreter.invoke()
        return [np.array(interpreter.get_output(index)) for index in range(len(model.outputs))]

    return Answer(interpreted(case, model, invoke), known_defect=known_defect)
