"""Joins up to ten inputs along an axis. They all have the output's scale and zero point."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from testgen.cases.base_recipe import Level, shape_option
from testgen.cases.covering import Sizes
from testgen.cases.recipe import Recipe
from testgen.errors import InputError
from testgen.faults import loops
from testgen.faults.kernel import FaultyKernel
from testgen.limits import shape_text
from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.output_scale import AS_INPUT
from testgen.model.parameters import COUNTS
from testgen.model.ports import OUTPUT, Port, Shape
from testgen.ops.movement._axis import axis_setting, from_zero
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array


@dataclass(frozen=True)
class Concatenation(Operator):
    name = "concatenation"
    dtypes = ("int8", "int16", "float32", "int32", "int64", "bool")
    ports = (Port("input", most=10), OUTPUT)
    builtins = (Builtin("CONCATENATION"),)
    output_scale = AS_INPUT

    axis: int = axis_setting("The axis to join along.")

    def output_shape(self, shapes: list[Shape]) -> Shape:
        first, axis = shapes[0], from_zero(self.axis, shapes[0])
        for shape in shapes:
            if len(shape) != len(first) or _with_size(shape, axis, 0) != _with_size(first, axis, 0):
                raise InputError(
                    f"{shape_text(first)} and {shape_text(shape)} cannot be joined along axis "
                    f"{axis}. They must be alike on every other axis."
                )
        return _with_size(first, axis, sum(shape[axis] for shape in shapes))

    def real(self, inputs: list[Array]) -> Array:
        return np.concatenate(inputs, self.axis)


def _with_size(shape: Shape, axis: int, size: int) -> Shape:
    return (*shape[:axis], size, *shape[axis + 1 :])


@dataclass(frozen=True)
class Joined(Recipe):
    sizes: tuple[int, ...] | None = shape_option(
        COUNTS, None, "Each input's size along the axis.  [default: two of the --input shape]"
    )

    def shapes(self) -> dict[str, Shape]:
        axis = from_zero(self.value_of("axis"), self.input)
        sizes = self.sizes or (self.input[axis],) * 2
        return self.operator.ports[0].named([_with_size(self.input, axis, n) for n in sizes])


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


def _runs(k: FaultyKernel) -> list[Array]:
    """Each input as rows, of which the output takes one from each in turn."""
    rows = int(np.prod(k.right.shape[: k.case.params["axis"]]))
    return [tensor.data.reshape(rows, -1) for tensor in k.case.inputs.values()]


def _with_runs(k: FaultyKernel, change: Any) -> Array:
    """`change` takes an input's number, and its rows."""
    runs = [np.broadcast_to(change(n, run), run.shape) for n, run in enumerate(_runs(k))]
    return np.hstack(runs).astype(k.right.dtype if k.right.dtype != bool else np.uint8)


def _with_the_first_length(n: int, run: Array, k: FaultyKernel) -> Array:
    starts = np.arange(len(run))[:, None] * _runs(k)[0].shape[1]
    return np.asarray(run.take(starts + np.arange(run.shape[1]), mode="wrap"))


def _only_the_first(most: int, k: FaultyKernel) -> Array:
    return _with_runs(k, lambda n, run: run if n < most else k.unwritten)


SPEC.catalogue.traits.append(
    lambda case: {
        "the last axis": case.params["axis"] == len(case.output.shape) - 1,
        "the first axis": case.params["axis"] == 0,
        "more than 2 inputs": len(case.inputs) > 2,
        "inputs of unequal sizes": len({tensor.shape for tensor in case.inputs.values()}) > 1,
    }
)
SPEC.include(loops.ELEMENTS, loops.ONE_BATCH, loops.ELEMENTS_FOR_BYTES)
add = SPEC.faults_of(FaultClass.AXES)
add("whole inputs are joined end to end", lambda k: np.concatenate(_runs(k), axis=None))
add("the inputs are joined in reverse order", lambda k: np.hstack(_runs(k)[::-1]))
add("an input does not advance to its next row", lambda k: _with_runs(k, lambda n, run: run[:1]))
add(
    "every input's rows are as long as the first's",
    lambda k: _with_runs(k, lambda n, run: _with_the_first_length(n, run, k)),
)
add = SPEC.faults_of(FaultClass.TAILS)
for most in (2, 4, 8, 9):
    add(f"inputs after the first {most} are never copied", partial(_only_the_first, most))
SPEC.faults_of(FaultClass.NARROW_INTEGERS)(
    "the length of a run is held in uint8",
    lambda k: _with_runs(
        k, lambda n, run: np.where(np.arange(run.shape[1]) < run.shape[1] % 256, run, k.unwritten)
    ),
)
