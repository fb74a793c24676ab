"""TFLite Micro, built with CMSIS-NN's kernels in place of some of its own."""

from testgen.errors import UnsupportedError
from testgen.model.case import Case
from testgen.runtimes import runtime_named
from testgen.runtimes.tflm import Tflm


class TflmCmsisNn(Tflm):
    name = "tflm-cmsis-nn"

    def check(self, case: Case) -> None:
        super().check(case)
        is_wide_and_dense = (case.operator.name, case.dtype) == ("fully-connected", "int16")
        if is_wide_and_dense and case.tensors["filter"].scale.size > 1:
            raise UnsupportedError("no per-channel int16 fully-connected; use one weight scale")

    def check_aborts(self, case: Case) -> None:
        # Unlike the reference kernel, CMSIS-NN's depthwise takes a null bias.
        if case.operator.name != "depthwise-conv2d" or case.dtype == "float32":
            super().check_aborts(case)

    def ram_needed(self, case: Case) -> int:
        """CMSIS-NN's scratch comes on top."""
        return super().ram_needed(case) + runtime_named("cmsis-nn").ram_needed(case)


RUNTIME = TflmCmsisNn()
