"""TensorFlow Lite for Microcontrollers, through MicroInterpreter."""

from types import MappingProxyType

from testgen.errors import UnsupportedError
from testgen.model.builtin import TfliteOperator
from testgen.model.case import Case
from testgen.runtimes import Runtime, check_symmetric

_USUAL = ("int8", "int16", "float32")
_WITH_INT4 = ("int8", "int4", "int16", "float32")
_REQUANTIZES = {
    "int8": ("int8", "uint8", "int16", "int32"),
    "uint8": ("int8",),
    "int16": ("int8", "int16", "int32"),
}


class Tflm(Runtime):
    name = "tflm"
    summary = "TFLite Micro, through MicroInterpreter"
    dtypes = MappingProxyType(
        dict.fromkeys(("conv2d", "depthwise-conv2d", "fully-connected"), _WITH_INT4)
        | dict.fromkeys(("transpose-conv2d", "max-pool2d", "average-pool2d", "mean"), _USUAL)
        | dict.fromkeys(("add", "sub", "mul", "softmax", "logistic", "tanh", "relu"), _USUAL)
        | dict.fromkeys(("pad", "reshape"), _USUAL)
        | dict.fromkeys(("dequantize", "requantize"), ("int8", "uint8", "int16"))
        | {"quantize": ("int8", "int16")}
    )
    needs_model = True
    standalone_template = "standalone_tflm.cpp.j2"

    def check(self, case: Case) -> None:
        self.check_kernels(case)
        if case.operator.name == "depthwise-conv2d" and "bias" not in case.tensors:
            raise UnsupportedError("no depthwise-conv2d without a bias, which it asserts; give one")

    def check_kernels(self, case: Case) -> None:
        """What even a build without assertions lacks."""
        operator, bias = case.operator, case.tensors.get("bias")
        if not operator.name.endswith("quantize"):
            check_symmetric(case)
        operator.tflite(case)
        # It would read such a bias as 64 bits wide.
        if case.dtype == "int16" and bias is not None and bias.bits not in operator.bias_widths:
            raise UnsupportedError(f"no 32-bit bias for 16x8 {operator.name}; use 64 bits")
        narrow = (operator.name, case.dtype) == ("fully-connected", "int4")
        if narrow and case.tensors["filter"].scale.size > 1:
            raise UnsupportedError("no per-channel int4 fully-connected; use one weight scale")
        if operator.name == "requantize" and case.input.dtype not in _REQUANTIZES[case.dtype]:
            raise UnsupportedError(f"no {case.input.dtype} to {case.dtype}; use other types")

    def standalone_call(self, case: Case) -> TfliteOperator:
        return case.operator.tflite(case)

    def ram_needed(self, case: Case) -> int:
        """The arena holds the input and the output again, and the kernel's tables and sums."""
        sums = 4 * case.output.data.nbytes * (case.operator.name in ("transpose-conv2d", "mean"))
        return 2 * super().ram_needed(case) + sums + 32 * case.output.shape[-1] + 4608


RUNTIME = Tflm()
