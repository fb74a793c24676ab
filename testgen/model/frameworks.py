"""What TensorFlow and TFLite Micro make of a case, in the terms that a Builtin declares it in."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple, Protocol

import numpy as np

from testgen.errors import UnsupportedError
from testgen.model.assembly import prepared_params
from testgen.model.case import Case
from testgen.model.output_scale import AS_INPUT, Fixed
from testgen.model.ports import PortKind
from testgen.model.tensor import Tensor
from testgen.quant.arrays import Array


class MicroDefect(NamedTuple):
    """Where TFLite Micro's kernel is wrong. Such cases stay in its suites, and fail there."""

    condition: Callable[[Case], object]
    summary: str
    crashes: bool = False
    """Whether it can end the process, so that the wheel must not be given the case."""
    varies: bool = False
    """Whether the result depends on stale memory, so that the wheel's would be down to chance."""


class Answer(NamedTuple):
    """An oracle's outputs, and how what it computed departs from the case that it was given."""

    outputs: Mapping[str, Array]
    stand_ins: tuple[str, ...] = ()
    """Each reads after "judged", such as "as a 1x1 convolution"."""
    known_defect: str | None = None
    """Of the oracle's, which this case can show."""


class TensorFlow(Protocol):
    """What `verify` lends to an operator."""

    module: Any

    def reference_kernel(self, case: Case, *stand_ins: str) -> Answer:
        """Runs the case's model."""


def _unjudged(what: str, *dtypes: str) -> Callable[[Case, TensorFlow], Answer]:
    def answer(case: Case, tensorflow: TensorFlow) -> Answer:
        if case.dtype in dtypes:
            raise UnsupportedError(f"{what} for {case.dtype} {case.operator.name}")
        return tensorflow.reference_kernel(case)

    return answer


# For dtypes that TensorFlow computes otherwise, such as by a table, or not at all.
has_another_algorithm = partial(_unjudged, "another algorithm")
lacks = partial(_unjudged, "no kernel")


def by_its_function(name: str, *params: str) -> Callable[[Case, TensorFlow], Answer]:
    """For an operator that its reference kernels leave out. `name` is such as "math.ceil"."""

    def answer(case: Case, tensorflow: TensorFlow) -> Answer:
        if case.output.quantization and case.operator.output_scale is not AS_INPUT:
            raise UnsupportedError(f"no reference kernel for {case.dtype} {case.operator.name}")
        function = attrgetter(name)(tensorflow.module)
        result = function(case.input.data, *(case.params[each] for each in params))
        return Answer({"output": result.numpy()}, ("by TensorFlow's own operation",))

    return answer


def like_micro(case: Case, tensorflow: TensorFlow) -> Answer:
    """For an operator of which TensorFlow has no more than TFLite Micro has."""
    case.operator.builtin.check_in_micro(case)
    check_symmetric(case)
    return tensorflow.reference_kernel(case)


class _ScalesInFloat64(Tensor):
    @property
    def scale(self) -> Array:
        return super().scale.astype(np.float64)


def in_either_precision(case: Case) -> None:
    """For a kernel whose releases work out the multipliers in float32, or else in float64."""
    check_symmetric(case)
    if case.input.quantization is None:
        return
    wide = {name: _ScalesInFloat64(t.data, t.quantization) for name, t in case.tensors.items()}
    other = replace(case, params={**case.params, **prepared_params(case.operator, wide)})
    if other.params == case.params:
        return
    # Not the case's own outputs, or a wrong one of them would pass for this difference.
    ours, theirs = case.operator.results(case), case.operator.results(other)
    if any((ours[name] != theirs[name]).any() for name in ours):
        raise UnsupportedError(
            "releases that differ here, in the precision of multipliers; use other scales"
        )


def check_symmetric(case: Case, *exempt: str) -> None:
    """TensorFlow Lite's scheme has no zero point on weights or on 16-bit values."""
    for name, tensor in case.tensors.items():
        port = case.ports[name]
        is_fixed = port.is_written and isinstance(case.operator.output_scale, Fixed)
        must_be_zero = port.kind is PortKind.CONSTANT or (tensor.dtype == "int16" and not is_fixed)
        has_one = tensor.quantization is not None and tensor.zero_point.any()
        if must_be_zero and has_one and name not in exempt:
            raise UnsupportedError(
                f"no zero point for the {tensor.dtype} {name}; use symmetric quantization"
            )


def check_scales_give_params(case: Case) -> None:
    """For runtimes that work out their own multipliers."""
    prepared = prepared_params(case.operator, case.tensors)
    if any(case.params[name] != value for name, value in prepared.items()):
        raise UnsupportedError("no ready multipliers; give scales")
