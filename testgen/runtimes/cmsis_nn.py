"""CMSIS-NN, through its wrapper functions."""

from types import MappingProxyType

from testgen.case import Case
from testgen.errors import UnsupportedError
from testgen.quant.rounding import Rounding
from testgen.runtimes import Runtime, check_dimensions, check_symmetric

_LARGEST = 65535


class CmsisNn(Runtime):
    name = "cmsis-nn"
    summary = "CMSIS-NN, through its wrapper functions"
    dtypes = MappingProxyType({"conv2d": ("int8", "int4", "int16")})

    def check(self, case: Case) -> None:
        check_symmetric(case)
        check_dimensions(case, _LARGEST)
        if case.tensors["filter"].data[0].size > _LARGEST:
            raise UnsupportedError(
                f"no filter of more than {_LARGEST:,} weights; use a smaller one"
            )
        if max(*case.params["stride"], *case.params["dilation"], *case.params["pads"]) > _LARGEST:
            raise UnsupportedError(f"no stride, dilation or pad above {_LARGEST:,}; use less")
        # These would return success with wrong values.
        if case.params["groups"] != 1 and case.dtype != "int8":
            raise UnsupportedError(f"no groups for {case.dtype}; use int8")

    def roundings(self, case: Case) -> tuple[Rounding, ...]:
        # For 16x8 a flag picks the rule, so without a bias either can be asked for.
        if case.dtype == "int16" and "bias" not in case.tensors:
            return Rounding.REDUCED, Rounding.DOUBLE, Rounding.SINGLE
        return super().roundings(case)


RUNTIME = CmsisNn()
