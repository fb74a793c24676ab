"""The sum over some axes."""

from dataclasses import dataclass

from testgen.cases.recipe import ZERO_POINTS
from testgen.faults.fault import quantized, wrapped
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import has_another_algorithm
from testgen.ops.reduce import _reduction as reduction
from testgen.ops.reduce import _summing as summing
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array
from testgen.quant.bounds import Inexact


@dataclass(frozen=True)
class Sum(summing.Summing):
    name = "sum"
    builtins = (
        reduction.reducer(
            "SUM",
            micro_arena=summing.arena_for_sums,
            in_tensorflow=has_another_algorithm("int8", "int16"),
        ),
    )

    def real(self, x: Array) -> Inexact:
        return summing.float_totals(self.sums, x, self.depth({"input": x.shape}))


SPEC = OperatorSpec(Sum, reduction.EXAMPLE, summing.Banded)
reduction.add_axes_families(SPEC, Sum, summing.Banded)
summing.add_summing(SPEC, Sum)
SPEC.add_special_values(summing.Banded("", Sum(), (10, 2)), denormals=(), zeros=())
SPEC.families.cross(
    {**reduction.THREE_SIZES, **reduction.SOME_AXES, "zero_point": ZERO_POINTS},
    reduction.in_three_axes,
)


SPEC.faults_of(FaultClass.DISPATCH)(
    "it gives the mean",
    lambda k: k.stage.but(sums=(k.stage.sums / summing.term_count(k)).astype(k.stage.sums.dtype)),
)
SPEC.faults_of(FaultClass.ACCUMULATOR, quantized)(
    "the sum is held in the input's type",
    lambda k: k.stage.but(sums=wrapped(k.stage.sums, k.case.input.bits)),
)
