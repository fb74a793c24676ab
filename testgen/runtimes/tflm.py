"""TensorFlow Lite for Microcontrollers, through MicroInterpreter.

What it has of an operator is declared in that operator's Builtin.
"""

from testgen.model.builtin import TfliteOperator
from testgen.model.case import Case
from testgen.model.operator import Operator
from testgen.runtimes import DtypesByOperator
from testgen.runtimes._described import BuiltInRuntime

_INTERPRETER_BYTES = 4608
# Its records of a tensor. The interpreter's bytes cover those of the first five.
_BYTES_PER_TENSOR = 160


def _dtypes(operator: type[Operator]) -> tuple[str, ...]:
    dtypes = (dtype for each in operator.builtins for dtype in each.micro_dtypes or operator.dtypes)
    return tuple(dict.fromkeys(dtypes))


class Tflm(BuiltInRuntime):
    name = "tflm"
    needs_model = True
    standalone_template = "standalone_tflm.cpp.j2"

    def __init__(self) -> None:
        super().__init__()
        self.dtypes = DtypesByOperator(_dtypes)

    def check(self, case: Case) -> None:
        super().check(case)
        case.operator.builtin.check_in_micro(case)

    def check_aborts(self, case: Case) -> None:
        case.operator.builtin.aborts(case)
        case.operator.builtin.micro_asserts(case)

    def standalone_call(self, case: Case) -> TfliteOperator:
        return case.operator.tflite(case)

    def ram_needed(self, case: Case) -> int:
        """The arena holds the inputs and the outputs again, and the kernel's tables and sums."""
        channels = (case.output.shape or (1,))[-1]
        own = _INTERPRETER_BYTES + _BYTES_PER_TENSOR * max(len(case.tensors) - 5, 0)
        sums = case.operator.builtin.micro_arena
        return 2 * super().ram_needed(case) + (sums(case) if sums else 0) + 32 * channels + own


RUNTIME = Tflm()
