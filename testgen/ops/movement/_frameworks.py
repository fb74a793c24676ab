"""Where TFLite Micro's and TensorFlow Lite's kernels stop short of an operator's definition."""

from collections.abc import Callable
from typing import Any

from testgen.errors import UnsupportedError
from testgen.model.case import Case
from testgen.model.frameworks import Answer, TensorFlow, check_symmetric
from testgen.quant.arrays import Array

Check = Callable[[Case], None]


def up_to_rank(most: int) -> Check:
    def check(case: Case) -> None:
        check_symmetric(case)
        if max(len(case.input.shape), len(case.output.shape)) > most:
            name = case.operator.name
            raise UnsupportedError(f"no {name} of more than {most} dimensions; use fewer")

    return check


def beyond(
    check: Check, operation: Callable[[Any, Array, Any], Any]
) -> Callable[[Case, TensorFlow], Answer]:
    """TensorFlow itself judges what `check` refuses. `operation` takes it, the input and params."""

    def answer(case: Case, tensorflow: TensorFlow) -> Answer:
        try:
            check(case)
        except UnsupportedError:
            result = operation(tensorflow.module, case.input.data, case.params)
            return Answer({"output": result.numpy()}, ("by TensorFlow's own operation",))
        return tensorflow.reference_kernel(case)

    return answer
