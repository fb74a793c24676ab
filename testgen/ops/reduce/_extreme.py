"""The reductions that pick one of their values: the maximum, the minimum, and `all` of bools."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from testgen.faults import loops
from testgen.faults.fault import Output, dtypes
from testgen.faults.kernel import FaultyKernel
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import Answer, MicroDefect, TensorFlow
from testgen.model.output_scale import AS_INPUT
from testgen.ops.reduce import _reduction as reduction
from testgen.ops.reduce._search import WINNERS, Planted, add_search, scores_of
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array


def has_only_losing_infinities(case: Case) -> bool:
    """In some line, as -inf is for a maximum."""
    operator: Any = case.operator
    return bool((operator.sign * case.output.data.astype(np.float64) == -np.inf).any())


def _in_tensorflow(case: Case, tensorflow: TensorFlow) -> Answer:
    """TensorFlow Lite's kernel has TFLite Micro's defect."""
    if not has_only_losing_infinities(case):
        return tensorflow.reference_kernel(case)
    operator: Any = case.operator
    reduce = tensorflow.module.reduce_max if operator.sign > 0 else tensorflow.module.reduce_min
    results = reduce(case.input.data, case.params["axes"], operator.keep_dims).numpy()
    return Answer({"output": results}, ("by TensorFlow's own reduction",))


def extreme_builtin(name: str) -> Builtin:
    summary = "TFLite Micro's search starts at the largest finite float, which beats an infinity"
    defect = MicroDefect(has_only_losing_infinities, summary)
    return reduction.reducer(name, micro_defects=(defect,), in_tensorflow=_in_tensorflow)


@dataclass(frozen=True)
class Extreme(reduction.Reduction):
    dtypes: ClassVar[tuple[str, ...]] = ("int8", "float32")
    output_scale = AS_INPUT
    sign: ClassVar[int]
    """1 if the largest value wins, and -1 if the smallest does."""

    def real(self, x: Array) -> Array:
        pick = np.max if self.sign > 0 else np.min
        return np.reshape(pick(x, self.reduced(x.shape)), self.output_shape(x.shape))

    def results_of(self, lines: Array, winners: Array) -> Array:
        """From the position that a faulty search finds in each line."""
        values: Array = lines[np.arange(len(lines)), winners]
        return values


def extreme_spec(operator: type[Extreme]) -> OperatorSpec:
    spec = OperatorSpec(operator, reduction.EXAMPLE, Planted)
    reduction.add_axes_families(spec, operator, Planted)
    add_search(spec, lambda axis: operator((axis,)))
    space = {**reduction.THREE_SIZES, **reduction.SOME_AXES}
    spec.families.cross(space, reduction.in_three_axes)
    spec.families.vary({**space, "winner": WINNERS}, reduction.in_three_axes)

    spec.catalogue.traits.append(reduction.axes_traits)
    spec.include(loops.BATCHES)
    add = spec.faults_of(FaultClass.ACCUMULATOR)
    add("the search starts at 0", _starting_at(lambda k: 0))
    add(
        "the search goes on from the output before",
        _starting_at(lambda k: np.maximum.accumulate(scores_of(k).max(axis=1))),
    )
    spec.faults_of(FaultClass.ACCUMULATOR, dtypes("int8"))(
        "the search starts one code short of the type's end",
        _starting_at(lambda k: -127 if k.operator.sign > 0 else -126),
    )
    spec.faults_of(FaultClass.ACCUMULATOR, dtypes("float32"))(
        "the search starts at a magnitude of 1e30", _starting_at(lambda k: -1e30)
    )
    return spec


def _starting_at(score: Callable[[FaultyKernel], Array | float]) -> Output:
    def output(k: FaultyKernel) -> Array:
        best: Array = k.operator.sign * np.maximum(scores_of(k).max(axis=1), score(k))
        return best.astype(k.right.dtype)

    return output
