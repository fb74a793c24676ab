"""What concatenation and pack share: each row of the output is that row of every input in turn."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from testgen.cases.base_recipe import CaseRequest
from testgen.cases.recipe import Recipe
from testgen.faults import loops
from testgen.faults.kernel import FaultyKernel
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.parameters import DATA, Parameter
from testgen.model.tensor import Tensor
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array


@dataclass(frozen=True)
class ManyInputs(Recipe):
    """The user's data is one array for all the inputs, since they share a scale."""

    @abstractmethod
    def parts(self, whole: Array) -> list[Array]:
        """That array as the inputs."""

    @classmethod
    def options(cls, operator: type[Operator]) -> tuple[Parameter, ...]:
        return (*super().options(operator), Parameter("input_data", DATA, cls.data_help("input")))

    def inputs(self, request: CaseRequest) -> dict[str, Tensor]:
        if not self.given:
            return super().inputs(request)
        whole = self.drawn(request, "input")
        return self.operator.ports[0].named(list(map(whole.with_data, self.parts(whole.data))))


def runs(k: FaultyKernel) -> list[Array]:
    """Each input as rows, of which the output takes one from each in turn."""
    rows = int(np.prod(k.right.shape[: k.case.params["axis"]]))
    return [tensor.data.reshape(rows, -1) for tensor in k.case.inputs.values()]


def with_runs(k: FaultyKernel, change: Callable[[int, Array], Array]) -> Array:
    """`change` takes an input's number, and its rows."""
    changed = [np.broadcast_to(change(n, run), run.shape) for n, run in enumerate(runs(k))]
    return np.hstack(changed).astype(k.right.dtype if k.right.dtype != bool else np.uint8)


def _only_the_first(most: int, k: FaultyKernel) -> Array:
    return with_runs(k, lambda n, run: run if n < most else k.unwritten)


def _with_length_in_uint8(k: FaultyKernel) -> Array:
    return with_runs(
        k, lambda n, run: np.where(np.arange(run.shape[1]) < run.shape[1] % 256, run, k.unwritten)
    )


def add_joining_faults(spec: OperatorSpec) -> None:
    spec.catalogue.traits.append(
        lambda case: {
            "the last axis": case.params["axis"] == len(case.output.shape) - 1,
            "the first axis": case.params["axis"] == 0,
            "more than 2 inputs": len(case.inputs) > 2,
            "inputs of unequal sizes": len({tensor.shape for tensor in case.inputs.values()}) > 1,
        }
    )
    spec.include(loops.ELEMENTS, loops.ONE_BATCH, loops.ELEMENTS_FOR_BYTES)
    add = spec.faults_of(FaultClass.AXES)
    add("whole inputs are joined end to end", lambda k: np.concatenate(runs(k), axis=None))
    add("the inputs are joined in reverse order", lambda k: np.hstack(runs(k)[::-1]))
    add("an input does not advance to its next row", lambda k: with_runs(k, lambda n, run: run[:1]))
    add = spec.faults_of(FaultClass.TAILS)
    for most in (2, 4, 8, 9):
        add(f"inputs after the first {most} are never copied", partial(_only_the_first, most))
    spec.faults_of(FaultClass.NARROW_INTEGERS)(
        "the length of a run is held in uint8", _with_length_in_uint8
    )
