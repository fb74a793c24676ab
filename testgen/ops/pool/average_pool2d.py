"""Average pooling of NHWC images. Padding counts only on request. Ties go away from zero."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from testgen.cases.base_recipe import Level
from testgen.cases.windows import EXPLICIT_PADS
from testgen.errors import UnsupportedError
from testgen.faults.fault import Faults, Output, dtypes, quantized, wrapped
from testgen.faults.kernel import FaultyKernel
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.parameters import FLAG
from testgen.model.ports import Shape, Shapes
from testgen.model.settings import LaterFlag, setting
from testgen.model.tensor import Tensor
from testgen.model.window import Pads, Window, window_of
from testgen.model.window_settings import real_zero
from testgen.ops.pool._pool import Image, Pool, pool_spec
from testgen.quant import exact
from testgen.quant.arrays import Array
from testgen.quant.bounds import Inexact


def _check_is_plain(case: Case) -> None:
    if case.params.get("count_padding") and any(case.params["pads"]):
        raise UnsupportedError("no counted padding; drop --count-padding")
    if window_of(case).pads != case.params["pads"]:
        raise UnsupportedError("no ceil mode; drop --ceil-mode")


@dataclass(frozen=True)
class AveragePool2D(Pool):
    name = "average-pool2d"
    in_float16 = "averages"
    builtins = (Builtin("AVERAGE_POOL_2D", "Pool2DOptions", check=_check_is_plain),)

    ceil_mode: bool = setting(
        FLAG, False, "A last window may overhang the pads, as in PyTorch.", LaterFlag()
    )
    count_padding: bool = setting(
        FLAG, False, "The pads count as real zeros. An overhang never does.", LaterFlag()
    )

    def window(self, shapes: Shapes) -> Window:
        """In ceil mode, its trailing pads take in the overhang."""
        window = super().window(shapes)
        if not self.ceil_mode:
            return window
        pads = list(window.pads)
        for axis, step in enumerate(window.stride):
            # The window that is added must start before the trailing pad does.
            starts_inside = window.output[axis] * step < pads[2 * axis] + window.image[axis]
            if window.leftover[axis] and starts_inside:
                pads[2 * axis + 1] += step - window.leftover[axis]
        return window._replace(pads=(pads[0], pads[1], pads[2], pads[3]))

    def padding_fill(self, case: Case) -> float | None:
        overhangs = window_of(case).pads != case.params["pads"]
        return real_zero(case) if self.count_padding and not overhangs else None

    def counts(self, image: Shape, inside: Array) -> Array:
        """What each window's sum is divided by."""
        if not self.count_padding:
            return _total(inside)
        window = self.window({"input": image})
        rows, columns = window.with_padding(self.padding).padded
        counted = np.zeros((1, *window.padded, 1), bool)
        counted[:, :rows, :columns] = True
        return _total(window.patches(counted))

    def real(self, x: Array) -> Inexact:
        counts = self.counts(x.shape, self.taps(x)[1])
        return exact.float_means(lambda values: _total(self.taps(values)[0]), x, counts)

    def evaluate(self, params: Any, x: Tensor, y: Tensor, rule: None) -> Array:
        """It is the codes themselves that are averaged, so ties go away from code 0."""
        patches, inside = self.taps(x.centred)
        counts = self.counts(x.shape, inside)
        return _divided(_total(patches) + x.zero_point * counts, counts)

    def over_windows(self, case: Case, patches: Array, inside: Array) -> Array:
        zero_point, counts = real_zero(case), self.counts(case.input.shape, inside)
        return _divided(_total(patches) + zero_point * counts, counts) - zero_point


def _total(patches: Array) -> Array:
    total: Array = patches.sum(axis=(3, 4))
    return total


def _divided(sums: Array, counts: Array | int) -> Array:
    counts = np.maximum(counts, 1)
    if sums.dtype.kind == "f":
        means: Array = sums / counts
        return means
    rounded: Array = np.sign(sums) * ((np.abs(sums) + counts // 2) // counts)
    return rounded


def _dividing(divide: Callable[[FaultyKernel, Array, Array], Array]) -> Output:
    """`divide` takes each window's sum of codes, and its count."""

    def output(k: FaultyKernel) -> Array:
        counts = k.operator.counts(k.input.shape, k.walk.inside)
        return k.finish(divide(k, _total(k.walk.patches) + k.zero_point * counts, counts))

    return output


_FAULTS = Faults()
_FAULTS.adder(FaultClass.PADDING)(
    "padding is counted", _dividing(lambda k, sums, _: _divided(sums, math.prod(k.walk.taps)))
)
_FAULTS.adder(FaultClass.ROUNDING, dtypes("int8"))(
    "ties go away from the zero point",
    _dividing(lambda k, sums, n: _divided(sums - n * k.zero_point, n) + k.zero_point),
)
add = _FAULTS.adder(FaultClass.ROUNDING, quantized)
add("the division truncates", _dividing(lambda _, sums, n: np.trunc(sums / n)))
add("the division rounds down", _dividing(lambda _, sums, n: sums // n))
add("ties go up", _dividing(lambda _, sums, n: (sums + n // 2) // n))
add("ties go to even", _dividing(lambda _, sums, n: np.rint(sums / n)))
add(
    "negative sums are rounded like positive ones",
    _dividing(lambda _, sums, n: np.trunc((sums + n // 2) / n)),
)
add = _FAULTS.adder(FaultClass.ACCUMULATOR, quantized)
add(
    "the sum is held in the input's type",
    _dividing(lambda k, sums, n: _divided(wrapped(sums, k.case.input.bits), n)),
)
add(
    "the sum has 8 bits more than the input",
    _dividing(lambda k, sums, n: _divided(wrapped(sums, k.case.input.bits + 8), n)),
)
add("the count is held in uint8", _dividing(lambda _, sums, n: _divided(sums, n & 255)))
_FAULTS.adder(FaultClass.PADDING, lambda case: "count_padding" in case.params)(
    "the pads are not counted", lambda k: k.with_settings(count_padding=False)
)
SPEC = pool_spec(AveragePool2D, _FAULTS)


@SPEC.family(FaultClass.PADDING, FaultClass.AXES, extended=True)
def as_in_pytorch() -> Iterator[Image]:
    """Windows that overhang, one that would start in the trailing pad, and pads that count."""
    paddings: tuple[str | Pads, ...] = ("valid", "same", *EXPLICIT_PADS)
    for ceil_mode, count_padding in ((True, False), (False, True), (True, True)):
        kind = "ceil_" * ceil_mode + "counted_" * count_padding
        like = AveragePool2D((3, 4), (2, 3), ceil_mode=ceil_mode, count_padding=count_padding)
        for index, padding in enumerate(paddings):
            level: Level = "smoke" if padding == EXPLICIT_PADS[-1] else "default"
            yield Image(f"{kind}{index}", replace(like, padding=padding), (1, 6, 8, 3), level=level)
        short = replace(like, kernel=(2, 2), stride=(2, 2), padding=(1, 1, 1, 1))
        yield Image(f"{kind}start_in_pad", short, (2, 5, 3, 2), data="high")
