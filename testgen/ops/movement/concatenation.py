"""Joins up to ten inputs along an axis. They all have the output's scale and zero point."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from testgen.cases.base_recipe import Level, shape_option
from testgen.cases.covering import Sizes
from testgen.errors import InputError
from testgen.faults.kernel import FaultyKernel
from testgen.limits import shape_text
from testgen.model.axis import from_zero
from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.model.parameters import COUNTS
from testgen.model.ports import OUTPUT, Port, Shape
from testgen.ops.movement._axis import axis_setting, with_size
from testgen.ops.movement._joining import ManyInputs, add_joining_faults, runs, with_runs
from testgen.ops.movement._move import Move
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array


@dataclass(frozen=True)
class Concatenation(Move):
    name = "concatenation"
    in_float16 = "sums"
    dtypes = ("int8", "int16", "float32", "int32", "int64", "bool")
    ports = (Port("input", most=10), OUTPUT)
    builtins = (Builtin("CONCATENATION"),)

    axis: int = axis_setting("The axis to join along.")

    def output_shape(self, shapes: list[Shape]) -> Shape:
        first, axis = shapes[0], from_zero(self.axis, shapes[0])
        for shape in shapes:
            if len(shape) != len(first) or with_size(shape, axis, 0) != with_size(first, axis, 0):
                raise InputError(
                    f"{shape_text(first)} and {shape_text(shape)} cannot be joined along axis "
                    f"{axis}. They must be alike on every other axis."
                )
        return with_size(first, axis, sum(shape[axis] for shape in shapes))

    def real(self, inputs: list[Array]) -> Array:
        return np.concatenate(inputs, self.axis)


@dataclass(frozen=True)
class Joined(ManyInputs):
    sizes: tuple[int, ...] | None = shape_option(
        COUNTS, None, "Each input's size along the axis.  [default: two of the --input shape]"
    )

    @classmethod
    def data_help(cls, port: str) -> str:
        return "Your own inputs, already joined. They are cut by --sizes, or else in two."

    def shapes(self) -> dict[str, Shape]:
        axis = from_zero(self.value_of("axis"), self.input)
        sizes = self._sizes(self.input[axis])
        return self.operator.ports[0].named([with_size(self.input, axis, n) for n in sizes])

    def parts(self, whole: Array) -> list[Array]:
        axis = self.value_of("axis")
        return np.split(whole, np.cumsum(self._sizes(whole.shape[axis]))[:-1], axis)

    def _sizes(self, length: int) -> tuple[int, ...]:
        if not self.given:
            return self.sizes or (length, length)
        sizes = self.sizes or tuple(filter(None, (length // 2, length - length // 2)))
        if sum(sizes) != length:
            raise InputError(
                f"--sizes add up to {sum(sizes)}, and the data has {length} positions along the "
                "axis. Give the inputs already joined."
            )
        return sizes


SPEC = OperatorSpec(Concatenation, "--input 1x8x8x3 --axis 3 --sizes 3,16,5 --run", Joined)


@SPEC.family(FaultClass.AXES, FaultClass.BATCH)
def every_axis() -> Iterator[Joined]:
    """All sizes differ, so that no axis and no input can stand in for another."""
    for rank in range(1, 7):
        for axis in range(rank):
            level: Level = "smoke" if rank == 3 else "default"
            shape, name = (2, 2, 3, 2, 4, 5)[-rank:], f"rank_{rank}_axis_{axis}"
            yield Joined(name, Concatenation(axis), shape, (3, 1, 2), level=level)


@SPEC.family(FaultClass.TAILS, FaultClass.NARROW_INTEGERS)
def every_count() -> Iterator[Joined]:
    """One input to ten, and runs that cross the limit of an 8-bit or a 16-bit count."""
    for count in range(1, 11):
        sizes = (5, 2, 7, 1, 16, 3, 4, 19, 1, 6)[:count]
        level: Level = "smoke" if count == 10 else "default"
        yield Joined(f"inputs_{count}", Concatenation(), (3, 1), sizes, level=level)
    yield Joined("two_values", Concatenation(), (1,), (1, 1))
    yield Joined("run_past_255", Concatenation(), (2, 1), (259, 3, 261))
    yield Joined("rows_past_255", Concatenation(), (259, 1), (1, 2))
    yield Joined("run_past_65535", Concatenation(0), (1, 221), (301, 2), level="thorough")


def _arranged(rows: int, inner: int, count: int, size: int, equal: bool, axis: int) -> Any:
    sizes = [size if equal else 1 + (size + 3 * n) % 19 for n in range(count)]
    return {"input": (rows, 2, inner), "axis": axis, "sizes": sizes}


SPEC.families.cross(
    {
        "size": Sizes((1, 2, 3, 4, 8, 16, 19)),
        "count": Sizes((1, 2, 3, 4, 10)),
        "inner": Sizes((1, 3, 4)),
        "axis": (0, 1, 2),
        "rows": (1, 3),
        "equal": (False, True),
    },
    _arranged,
)


def _with_the_first_length(k: FaultyKernel) -> Array:
    first = runs(k)[0]
    starts = np.arange(len(first))[:, None] * first.shape[1]
    return with_runs(k, lambda n, run: run.take(starts + np.arange(run.shape[1]), mode="wrap"))


add_joining_faults(SPEC)
SPEC.faults_of(FaultClass.AXES)(
    "every input's rows are as long as the first's", _with_the_first_length
)
SPEC.add_special_values(Joined("", Concatenation(1), (2, 9), sizes=(9, 10)))
