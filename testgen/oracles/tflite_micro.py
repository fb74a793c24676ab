"""TFLite Micro's own interpreter and kernels, from its makers' wheel."""

import numpy as np
from tflite_micro.python.tflite_micro import runtime

from testgen.errors import UnsupportedError
from testgen.model.case import Case
from testgen.model.frameworks import Answer
from testgen.model.whole_model import is_whole
from testgen.oracles.interpreter import interpreted
from testgen.quant.arrays import Array
from testgen.quant.rounding import Rounding
from testgen.render.tflite import model_of
from testgen.runtimes.tflm import RUNTIME


def _known_defect(case: Case) -> str | None:
    """Raises UnsupportedError for a case that the wheel must not be given."""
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
    return known_defect


def compute(case: Case) -> Answer:
    if is_whole(case):
        sizes = (case.params[name] for name in ("arena_bytes", "record_bytes", "scratch_bytes"))
        known_defect, arena_size = None, 2 * sum(sizes)
    else:
        known_defect, arena_size = _known_defect(case), RUNTIME.ram_needed(case) + 4 * case.nbytes
    model, arena_size = model_of(case), arena_size + (1 << 16)
    interpreter = runtime.Interpreter.from_bytes(model.data, arena_size=arena_size)

    def invoke(inputs: list[Array]) -> list[Array]:
        for index, values in enumerate(inputs):
            interpreter.set_input(
                values.reshape(interpreter.get_input_details(index)["shape"]), index
            )
        interpreter.invoke()
        return [np.array(interpreter.get_output(index)) for index in range(len(model.outputs))]

    return Answer(interpreted(case, model, invoke), known_defect=known_defect)
