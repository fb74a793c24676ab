"""L2 pooling of NHWC images: the root of each window's mean square. Padding is not counted."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from testgen.cases.recipe import Recipe
from testgen.errors import InputError
from testgen.faults.fault import Faults, Output
from testgen.faults.kernel import FaultyKernel
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.ops.pool._pool import Pool, pool_spec
from testgen.quant import exact
from testgen.quant.arrays import FLOAT32_MAX, Array
from testgen.quant.bounds import UNDERFLOW, Inexact

_TAPS = (3, 4)


@dataclass(frozen=True)
class L2Pool2D(Pool):
    name = "l2-pool-2d"
    dtypes = ("float32",)
    builtins = (Builtin("L2_POOL_2D", "Pool2DOptions"),)

    def real(self, x: Array) -> Inexact:
        depth, squares = math.prod(self.kernel), np.square(x, dtype=np.float64)
        if not squares.max() * depth < FLOAT32_MAX / 2:
            raise InputError("The squares could overflow float32. Use smaller values.")
        sums = exact.float_sums(
            lambda some, unit: self.taps(some * unit)[0].sum(_TAPS), squares, np.ones(1), depth
        )
        roots = np.sqrt(sums / _counts(self.taps(x)[1]))
        # The root halves the sum's relative error, which leaves room for its own.
        errors = exact.rounding_error_bound(roots, depth, 2) + math.sqrt(UNDERFLOW)
        return Inexact(roots.astype(np.float32), exact.rounded_up(float(errors.max())), errors)

    def over_windows(self, case: Case, patches: Array, inside: Array) -> Array:
        roots: Array = np.sqrt(np.square(patches).sum(_TAPS) / _counts(inside))
        return roots


def _counts(inside: Array) -> Array:
    counts: Array = np.maximum(inside.sum(_TAPS), 1)
    return counts


def _giving(result: Callable[[FaultyKernel, Array, Array], Array]) -> Output:
    """`result` takes each window's sum of squares, and its count."""
    return lambda k: k.finish(
        result(k, np.square(k.walk.patches).sum(_TAPS), _counts(k.walk.inside))
    )


_FAULTS = Faults()
_FAULTS.adder(FaultClass.PADDING)(
    "padding is counted", _giving(lambda k, sums, _: np.sqrt(sums / math.prod(k.walk.taps)))
)
add = _FAULTS.adder(FaultClass.APPROXIMATION)
add("the sum is not divided", _giving(lambda _, sums, count: np.sqrt(sums)))
add("the root is taken before dividing", _giving(lambda _, sums, count: np.sqrt(sums) / count))
add("the root is not taken", _giving(lambda _, sums, count: sums / count))
add("1e-12 is added under the root", _giving(lambda _, sums, count: np.sqrt(sums / count + 1e-12)))
_FAULTS.adder(FaultClass.ACCUMULATOR)(
    "the count is held in uint8", _giving(lambda _, sums, count: np.sqrt(sums / (count & 255)))
)
SPEC = pool_spec(L2Pool2D, _FAULTS)


@SPEC.family(FaultClass.CLAMP, FaultClass.APPROXIMATION)
def magnitudes() -> Iterator[Recipe]:
    """A lower bound above zero, which no activation has, and very small and large values."""
    yield Recipe("lower_bound", L2Pool2D(clamp=(5, 8)), (1, 4, 4, 10))
    for name, span in (("tiny", 1e-6), ("huge", 1e15)):
        yield Recipe(f"{name}_values", L2Pool2D(), (1, 4, 4, 3), span=span)
