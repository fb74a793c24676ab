"""testgen's own plain C++ kernels."""

from testgen.model.case import Case
from testgen.quant.rounding import Rounding
from testgen.runtimes import DtypesByOperator, Runtime


class Reference(Runtime):
    name = "reference"
    summary = "testgen's own plain C++ kernels"
    has_kernels_in_adapters = True
    dtypes = DtypesByOperator(lambda operator: operator.dtypes)

    def takes_extended(self, asked: bool = False) -> bool:
        """Users' own adapters stand in for its kernels."""
        return asked

    def roundings(self, case: Case) -> tuple[Rounding, ...]:
        return tuple(Rounding)


RUNTIME = Reference()
