"""Resizes NHWC images by interpolating between the four input pixels round each output pixel."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from testgen.cases.recipe import Recipe
from testgen.errors import InputError
from testgen.faults.fault import Output, dtypes, quantized, rounding
from testgen.faults.kernel import FaultyKernel
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import Answer, MicroDefect, TensorFlow
from testgen.model.ports import Shapes
from testgen.model.tensor import Tensor, Tensors
from testgen.ops.resize._resize import MODES, Image, Resize, moving, resize_spec, resizer
from testgen.quant import exact
from testgen.quant.arrays import FLOAT32_MAX, Array, round_away
from testgen.quant.bounds import UNDERFLOW, Inexact
from testgen.quant.rounding import Rounding

_PIXEL = 1 << 10
"""In the fixed point of the int8 kernel's positions."""
_PAST_THE_EDGE = "int8 resize-bilinear reads past the edge once its rounded step has drifted there"


def drifts_past_the_edge(case: Case) -> bool:
    operator: Any = case.operator
    sides = zip(operator.grid(case.input.shape, case.rounding), case.input.shape[1:3], strict=True)
    return any(positions[-1] >= source for positions, source in sides)


def _in_tensorflow(case: Case, tensorflow: TensorFlow) -> Answer:
    defect = f"a known defect: its {_PAST_THE_EDGE}" if drifts_past_the_edge(case) else None
    return tensorflow.reference_kernel(case)._replace(known_defect=defect)


@dataclass(frozen=True)
class ResizeBilinear(Resize):
    name = "resize-bilinear"
    dtypes = ("int8", "float32")
    builtins = (
        resizer(
            "RESIZE_BILINEAR",
            micro_defects=(MicroDefect(drifts_past_the_edge, f"TFLite Micro's {_PAST_THE_EDGE}"),),
            in_tensorflow=_in_tensorflow,
        ),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.align_corners and self.half_pixel_centers:
            raise InputError("Give --align-corners or --half-pixel-centers, not both.")

    def usual_rounding(self, tensors: Tensors) -> Rounding | None:
        """It has no multiplier, but a build with single rounding takes its ties up."""
        return None if tensors["input"].quantization is None else Rounding.DOUBLE

    def depth(self, shapes: Shapes) -> int:
        return 4

    def positions(self, at: Array, step: tuple[int, int], rule: Rounding | None) -> Array:
        """For codes the step is rounded to 10 bits of fraction, and its error adds up."""
        source, size = step
        if rule is None:
            offset = self.half_pixel_centers / 2
            return np.asarray((at + offset) * source / size - offset)
        return self.fixed_positions(at, (source * _PIXEL + size // 2) // size)

    def fixed_positions(self, at: Array, step: int) -> Array:
        return np.asarray(
            (at * step + self.half_pixel_centers * (step // 2 - _PIXEL // 2)) / _PIXEL
        )

    def sampled(self, image: Array, rows: Array, columns: Array, rule: Rounding | None) -> Array:
        """Exact for codes, which are rounded as they are, with their zero point."""
        values = _between(_between(image.astype(np.float64), rows, 1), columns, 2)
        if rule is Rounding.REDUCED:
            raise InputError(f"{self.name} takes double or single rounding.")
        if rule is None:
            return values
        return _ties_up(values) if rule is Rounding.SINGLE else round_away(values)

    def evaluate(self, params: None, x: Tensor, y: Tensor, rule: Rounding) -> Array:
        return self.resized(x.data, rule)

    def real(self, x: Array) -> Inexact:
        """A kernel has its positions in float32, so their errors grow along each axis."""
        largest = np.abs(x).max(axis=(1, 2), keepdims=True).astype(np.float64)
        if not largest.max() < FLOAT32_MAX / 4:
            raise InputError("The interpolation could overflow float32. Use smaller values.")
        rows, columns = (np.abs(each) + 1 for each in self.grid(x.shape, None))
        # A position is rounded 3 times, and a slope is at most twice the largest value.
        of_positions = 6 * (rows[:, None] + columns)[..., None]
        # So is a term 7 times, and at a corner the magnitudes of the weights add up to 4.
        errors = (of_positions + 7 * 4 + 1) * exact.UNIT_ROUNDOFF * largest + 2 * UNDERFLOW
        values = self.resized(x).astype(np.float32)
        return Inexact(values, exact.rounded_up(float(errors.max())), errors)


def _between(values: Array, positions: Array, axis: int) -> Array:
    """Along one axis. Beyond either edge, that edge's pixel repeats."""
    before = np.floor(positions).astype(np.int64)
    first, second = (values.take(at, axis, mode="clip") for at in (before, before + 1))
    weights = (positions - before).reshape(-1, *[1] * (values.ndim - 1 - axis))
    return np.asarray(first + (second - first) * weights)


def _ties_up(values: Array) -> Array:
    return np.asarray(np.floor(values + 0.5))


SPEC = resize_spec(ResizeBilinear, MODES)


@SPEC.family(FaultClass.ROUNDING, FaultClass.ZERO_POINT, FaultClass.ACCUMULATOR)
def ties_and_ends() -> Iterator[Recipe]:
    """Halves on both sides of code 0 and of the zero point, and the steepest slopes."""
    doubled = Image("", ResizeBilinear((6, 8)), (1, 3, 4, 5))
    yield doubled.but(name="ties_near_zero", data="tiny", zero_point="zero")
    yield doubled.but(name="ties_at_the_lowest_zero_point", zero_point="lowest")
    yield Image("ends", ResizeBilinear((7, 9), half_pixel_centers=True), (1, 3, 4, 3), data="ends")


@SPEC.family(FaultClass.APPROXIMATION, FaultClass.PADDING)
def long_steps() -> Iterator[Recipe]:
    """A step's rounding shows after many of them, and can carry the last past the edge."""
    for mode, flags in MODES.items():
        yield Image(f"many_steps_{mode}", ResizeBilinear((2, 48), **flags), (1, 2, 13, 2))
    yield Image("steps_past_the_right_edge", ResizeBilinear((2, 83)), (1, 2, 2, 2))
    yield Image("steps_past_the_bottom_edge", ResizeBilinear((83, 1)), (2, 2, 1, 2))


def _rounded(faulty: Callable[[FaultyKernel, Array], Array]) -> Output:
    """`faulty` takes the interpolated codes before they are rounded."""

    def output(k: FaultyKernel) -> Array:
        grid = k.operator.grid(k.input.shape, k.case.rounding)
        return k.finish(faulty(k, k.operator.sampled(k.input, *grid, None)))

    return output


def _rounded_between_the_axes(k: FaultyKernel) -> Array:
    rows, columns = k.operator.grid(k.input.shape, k.case.rounding)
    across = k.operator.sampled(k.input, np.arange(k.input.shape[1]), columns, k.case.rounding)
    return k.finish(k.operator.sampled(across, rows, np.arange(len(columns)), k.case.rounding))


def _past_the_right_edge(k: FaultyKernel) -> Array:
    """There lies the first pixel of the next row."""
    firsts = np.roll(k.input[:, :, :1].reshape(-1, k.input.shape[3]), -1, axis=0)
    wider = np.concatenate([k.input, firsts.reshape(k.input[:, :, :1].shape)], axis=2)
    grid = k.operator.grid(k.input.shape, k.case.rounding)
    return k.finish(k.operator.sampled(wider, *grid, k.case.rounding))


def _as_for(rule: Rounding | None) -> Output:
    return moving(lambda k, axis, at: k.operator.grid(k.input.shape, rule)[axis])


def _with_a_truncated_step(k: FaultyKernel, axis: int, positions: Array) -> Any:
    source, size = k.operator.step(k.input.shape[1 + axis], len(positions))
    return k.operator.fixed_positions(np.arange(len(positions)), source * _PIXEL // size)


add = SPEC.faults_of(FaultClass.AXES)
add("the two weights are swapped", moving(lambda k, axis, at: np.floor(at) + np.ceil(at) - at))
add("only rows are interpolated", moving(lambda k, axis, at: np.floor(at) if axis else at))
add = SPEC.faults_of(FaultClass.PADDING)
add("the right edge is not checked", _past_the_right_edge)
add("positions before the first pixel are mirrored", moving(lambda k, axis, at: np.abs(at)))
SPEC.faults_of(FaultClass.APPROXIMATION, dtypes("float32"))(
    "positions have 10 bits of fraction", _as_for(Rounding.DOUBLE)
)
add = SPEC.faults_of(FaultClass.APPROXIMATION, quantized)
add("positions are exact, and not in 10 bits of fraction", _as_for(None))
add("the step is truncated", moving(_with_a_truncated_step))
SPEC.faults_of(FaultClass.ROUNDING, rounding(Rounding.DOUBLE))(
    "ties go up", _rounded(lambda _, x: _ties_up(x)), hint="try `--rounding single`"
)
SPEC.faults_of(FaultClass.ROUNDING, rounding(Rounding.SINGLE))(
    "ties go away from code 0", _rounded(lambda _, x: round_away(x)), hint="try `--rounding double`"
)
add = SPEC.faults_of(FaultClass.ROUNDING, quantized)
add("results are truncated", _rounded(lambda _, x: np.trunc(x)))
add("results are rounded down", _rounded(lambda _, x: np.floor(x)))
add("ties go to even", _rounded(lambda _, x: np.rint(x)))
add("negative results are rounded like positive ones", _rounded(lambda _, x: np.trunc(x + 0.5)))
add(
    "ties go away from the zero point",
    _rounded(lambda k, x: round_away(x - k.zero_point) + k.zero_point),
)
add("results are rounded between the two axes", _rounded_between_the_axes)
