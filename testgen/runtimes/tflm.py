"""TensorFlow Lite for Microcontrollers, through MicroInterpreter."""

from types import MappingProxyType

from testgen.case import Case, TfliteOperator
from testgen.runtimes import Runtime, check_symmetric


class Tflm(Runtime):
    name = "tflm"
    summary = "TFLite Micro, through MicroInterpreter"
    dtypes = MappingProxyType({"conv2d": ("int8", "int4", "int16", "float32")})
    needs_model = True
    standalone_template = "standalone_tflm.cpp.j2"

    def check(self, case: Case) -> None:
        check_symmetric(case)
        case.operator.tflite(case)

    def standalone_call(self, case: Case) -> TfliteOperator:
        return case.operator.tflite(case)


RUNTIME = Tflm()
