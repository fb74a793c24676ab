"""testgen's own plain C++ kernels."""

from types import MappingProxyType

from testgen.case import Case
from testgen.ops.formats import DTYPES
from testgen.quant.rounding import Rounding
from testgen.runtimes import Runtime


class Reference(Runtime):
    name = "reference"
    summary = "testgen's own plain C++ kernels"
    dtypes = MappingProxyType({"conv2d": DTYPES})

    def roundings(self, case: Case) -> tuple[Rounding, ...]:
        return tuple(Rounding)


RUNTIME = Reference()
