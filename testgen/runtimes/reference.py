"""testgen's own plain C++ kernels."""

from collections.abc import Iterator, Mapping

from testgen.model.case import Case
from testgen.ops import OPERATORS, spec_named
from testgen.quant.rounding import Rounding
from testgen.runtimes import Runtime


class _Everything(Mapping[str, tuple[str, ...]]):
    """Imports only the operator that is asked for."""

    def __getitem__(self, operator: str) -> tuple[str, ...]:
        return spec_named(operator).operator.dtypes

    def __iter__(self) -> Iterator[str]:
        return iter(OPERATORS)

    def __len__(self) -> int:
        return len(OPERATORS)


class Reference(Runtime):
    name = "reference"
    summary = "testgen's own plain C++ kernels"
    dtypes = _Everything()

    def roundings(self, case: Case) -> tuple[Rounding, ...]:
        return tuple(Rounding)


RUNTIME = Reference()
