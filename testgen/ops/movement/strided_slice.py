"""Every so many positions between two bounds on each axis, as Python's x[begin:end:stride]."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from testgen.cases.base_recipe import Level
from testgen.cases.covering import LENGTHS, Sizes
from testgen.cases.recipe import Recipe
from testgen.errors import InputError
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.parameters import Kind, whole_numbers
from testgen.model.ports import INPUT, OUTPUT, Shape
from testgen.ops.movement._cuts import FAULTS, MASKS, Cut, cuts_of
from testgen.ops.movement._frameworks import beyond, up_to_rank
from testgen.ops.movement._move import Move
from testgen.ops.movement._settled import along_axis, as_constants, for_each_axis, settled_setting
from testgen.ops.movement._sources import add_source_faults
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import INT32_MAX, Array

_INT32_MIN = -INT32_MAX - 1
_NUMBERS = Kind("N,...", "32-bit integers", lambda v: whole_numbers(v, (), _INT32_MIN), "array")
_BITS = Kind("N", "a whole number from 0", lambda value: whole_numbers(value, (1,), 0)[0], "int")


def _bound(name: str, what: str) -> Any:
    told = f"{what} on each axis. A negative one counts from the end, and all are clamped."
    return settled_setting(name, _NUMBERS, f"{told}  [default: masked]", told, along_axis(name))


def _mask(name: str, meaning: str) -> Any:
    return settled_setting(name, _BITS, f"Bit n {meaning}", f"Bit n {meaning}", default=0)


@dataclass(frozen=True)
class StridedSlice(Move):
    """A list may be shorter than the rank. With no setting at all, every stride is 2."""

    name = "strided-slice"
    dtypes = ("int8", "int16", "float32", "int32", "bool")
    ports = (INPUT, OUTPUT._replace(scalar=True))
    builtins = (
        Builtin(
            "STRIDED_SLICE",
            constants=as_constants("begin", "end", "strides"),
            micro_check=up_to_rank(4),
            in_tensorflow=beyond(up_to_rank(5), lambda tf, x, told: tf.strided_slice(x, **told)),
        ),
    )

    begin: tuple[int, ...] | None = _bound("begin", "The first position")
    end: tuple[int, ...] | None = _bound("end", "The position to stop before")
    strides: tuple[int, ...] | None = settled_setting(
        "strides",
        _NUMBERS,
        "The step on each axis, which may be negative.  [default: 1, or 2 with no other setting]",
        "The step on each axis, which may be negative.",
        along_axis("stride"),
    )
    begin_mask: int = _mask("begin_mask", "starts axis n at its first position in stride order.")
    end_mask: int = _mask("end_mask", "runs axis n through its last position in stride order.")
    shrink_axis_mask: int = _mask("shrink_axis_mask", "takes only begin on axis n, and drops it.")

    def settled(self, shape: Shape) -> dict[str, Any]:
        every_axis = (1 << len(shape)) - 1
        for name in MASKS:
            if getattr(self, name) > every_axis:
                raise InputError(
                    f"--{name.replace('_', '-')} has a bit for an axis that the input lacks. "
                    f"With {len(shape)} axes it is {every_axis} at most."
                )
        begins, ends = len(self.begin or ()), len(self.end or ())
        usual_stride = 1 if any(vars(self).values()) else 2
        return {
            "begin": for_each_axis("--begin", self.begin, shape, 0),
            "end": for_each_axis("--end", self.end, shape, 0),
            "strides": for_each_axis("--strides", self.strides, shape, usual_stride),
            "begin_mask": self.begin_mask | every_axis >> begins << begins,
            "end_mask": self.end_mask | every_axis >> ends << ends,
            "shrink_axis_mask": self.shrink_axis_mask,
        }

    def output_shape(self, shape: Shape) -> Shape:
        cuts = cuts_of(shape, self.settled(shape))
        for axis, cut in enumerate(cuts):
            _check(axis, cut)
        return tuple(len(cut.positions) for cut in cuts if not cut.shrinks)

    def real(self, x: Array) -> Array:
        cuts = cuts_of(x.shape, self.settled(x.shape))
        return np.asarray(x[tuple(cut.subscript for cut in cuts)])


def _check(axis: int, cut: Cut) -> None:
    if cut.stride == 0:
        raise InputError(f"The stride on axis {axis} is 0. Choose other --strides.")
    if cut.shrinks and (cut.stride < 0 or not -cut.length <= (cut.begin or 0) < cut.length):
        raise InputError(
            f"To shrink axis {axis}, give it a stride above 0 and a begin from {-cut.length} to "
            f"{cut.length - 1}."
        )
    if not cut.positions:
        raise InputError(
            f"The slice takes none of the {cut.length} positions on axis {axis}. "
            "Choose another --begin or --end."
        )


SPEC = OperatorSpec(StridedSlice, "--input 1x8x8x4 --begin 0,1,-1 --strides 1,2,-1,1 --run")

# Behind a mask: a kernel that uses it starts or stops in the wrong place, in either direction.
_DECOY = 1


def _settings(*subscripts: int | slice) -> dict[str, Any]:
    """For x[subscripts]. An int is written as converters do, so x[-1] has the end 0."""
    slices = [each if isinstance(each, slice) else slice(each, each + 1) for each in subscripts]
    return {
        "begin": [_DECOY if each.start is None else each.start for each in slices],
        "end": [_DECOY if each.stop is None else each.stop for each in slices],
        "strides": [each.step or 1 for each in slices],
        "begin_mask": sum((each.start is None) << n for n, each in enumerate(slices)),
        "end_mask": sum((each.stop is None) << n for n, each in enumerate(slices)),
        "shrink_axis_mask": sum(isinstance(each, int) << n for n, each in enumerate(subscripts)),
    }


def _recipe(name: str, shape: Shape, subscripts: Any, level: Level = "default") -> Recipe:
    return Recipe(name, StridedSlice(**_settings(*subscripts)), shape, level=level)


_IMAGE = (3, 4, 5, 6)


def _but_on(axis: int, subscript: int | slice, others: slice) -> list[int | slice]:
    return [subscript if at == axis else others for at in range(len(_IMAGE))]


@SPEC.family(FaultClass.AXES, FaultClass.BATCH, FaultClass.DISPATCH)
def every_axis() -> Iterator[Recipe]:
    """A stride, a reversal and each mask on each axis alone, and every rank."""
    for axis in range(4):
        yield _recipe(f"stride_axis_{axis}", _IMAGE, _but_on(axis, np.s_[0:6:2], np.s_[:]))
        yield _recipe(f"reverse_axis_{axis}", _IMAGE, _but_on(axis, np.s_[::-1], np.s_[1:3]))
        yield _recipe(f"begin_mask_axis_{axis}", _IMAGE, _but_on(axis, np.s_[:2], np.s_[1:]))
        yield _recipe(f"shrink_axis_{axis}", _IMAGE, _but_on(axis, (2, -1, 1, -2)[axis], np.s_[:3]))
    mixed = np.s_[1:, ::-1, 1:, :3:2, -1::-2, 1:]
    for rank in range(1, 7):
        level: Level = "smoke" if rank in (2, 4) else "default"
        yield _recipe(f"rank_{rank}", (2, 2, 3, 4, 5, 4)[-rank:], mixed[-rank:], level)
    yield _recipe("whole", _IMAGE, np.s_[0:3, 0:4, 0:5, 0:6])


@SPEC.family(FaultClass.AXES, FaultClass.TAILS)
def bounds() -> Iterator[Recipe]:
    """From the end, beyond either end, and not a whole number of strides apart."""
    for name, cut in {
        "from_the_end": np.s_[-6:-1],
        "from_minus_length": np.s_[-7:3],
        "beyond_both_ends": np.s_[-9:10:3],
        "uneven_steps": np.s_[1:6:2],
        "stride_past_the_end": np.s_[2:7:9],
        "back_between": np.s_[5:1:-1],
        "back_from_0": np.s_[0::-1],
        "back_to_0": np.s_[6:0:-2],
        "back_from_the_end": np.s_[-2:-7:-3],
        "back_from_length": np.s_[7:-8:-1],
        "back_beyond_both_ends": np.s_[11:-12:-2],
        "widest": np.s_[_INT32_MIN:INT32_MAX],
        "back_widest": np.s_[INT32_MAX:_INT32_MIN:-1],
    }.items():
        yield _recipe(name, (7, 7), (cut, cut), "smoke" if name == "uneven_steps" else "default")


@SPEC.family(FaultClass.DISPATCH)
def shrunk_axes() -> Iterator[Recipe]:
    """As a model takes a sequence's last step, or one size out of a shape."""
    yield _recipe("last_step", (2, 5, 7), np.s_[:, -1, :], "smoke")
    yield _recipe("two_shrunk", _IMAGE, np.s_[1, ::-1, -5, 1::2])
    yield _recipe("scalar_of_vector", (4,), (2,))
    yield _recipe("scalar_of_matrix", (3, 4), (-1, 1))
    beyond_one = StridedSlice((1, 2), (4, 0), (2, 1), end_mask=3, shrink_axis_mask=1)
    yield Recipe("shrink_ignores_end", beyond_one, (5, 9))


@SPEC.family(FaultClass.TAILS, FaultClass.NARROW_INTEGERS)
def long_axes() -> Iterator[Recipe]:
    """Runs with remainders, and numbers past an 8-bit or a 16-bit count."""
    yield _recipe("run_of_19", (3, 23), np.s_[:, 3:22])
    yield _recipe("back_run_of_35", (2, 35), np.s_[:, ::-1])
    yield _recipe("run_past_255", (2, 261), np.s_[:, 1:260])
    yield _recipe("begin_past_255", (270, 2), np.s_[259:268, :])
    yield _recipe("stride_past_127", (265, 3), np.s_[::131, :])
    yield _recipe("offsets_past_65535", (303, 222), np.s_[::-1, 1:], "thorough")


def _arranged(rank: int, **factors: Any) -> dict[str, Any]:
    lengths = [factors[name] for name in _SIDES][-rank:]
    subscripts: list[int | slice] = []
    for length, name in zip(lengths, list(_SIDES)[-rank:], strict=True):
        stride, (first, last) = factors[f"stride_{name}"], divmod(factors[f"ends_{name}"], 36)
        first, last = sorted((first % length, last % length), reverse=stride < 0)
        # Each bound is masked, or counts from the start or from the end, or lies beyond the axis.
        far, stop = (length + 2) * (1 if stride > 0 else -1), last + (1 if stride > 0 else -1)
        starts = (None, first, first - length, -far)
        stops = (None, stop if stop >= 0 else None, stop - length or None, far)
        start, end = divmod(factors[f"form_{name}"], 4)
        subscripts.append(slice(starts[start], stops[end], stride) if stride else first - length)
    return {"input": lengths, **_settings(*subscripts)}


_SIDES = {"batch": (1, 3), "height": Sizes((1, 5)), "width": Sizes((2, 7)), "channels": LENGTHS}
SPEC.families.vary(
    {"rank": (1, 2, 3, 4, 4), **_SIDES}
    | {f"stride_{name}": (1, 1, 1, 1, 2, 3, -1, -1, -2, 0) for name in _SIDES}  # 0 shrinks it.
    | {f"ends_{name}": range(36 * 36) for name in _SIDES}
    | {f"form_{name}": range(16) for name in _SIDES},
    _arranged,
)


def _traits(case: Case) -> dict[str, object]:
    cuts = cuts_of(case.input.shape, case.params)
    return {
        "a negative stride": any(cut.stride < 0 for cut in cuts),
        "a last stride of 1": cuts[-1].stride == 1,
        "a negative begin": any((cut.begin or 0) < 0 for cut in cuts),
        "a negative end": any((cut.end or 0) < 0 for cut in cuts),
        **{f"a {name.replace('_', ' ')}": case.params[name] for name in MASKS},
    }


SPEC.catalogue.traits.append(_traits)
SPEC.include(FAULTS)
add_source_faults(SPEC)
SPEC.add_special_values(_recipe("", (4, 11), np.s_[1:, ::-1]))
