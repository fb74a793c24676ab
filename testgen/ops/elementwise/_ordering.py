"""Faults in telling which of two plain values is the larger."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from testgen.faults.fault import dtypes
from testgen.faults.kernel import FaultyKernel
from testgen.model.fault_class import FaultClass
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array

Decided = Callable[[FaultyKernel, Any, Any], Array]
"""The output of a kernel that compares these two arrays in place of its inputs."""


def values_of(k: FaultyKernel) -> list[Array]:
    return [tensor.data for tensor in k.case.inputs.values()]


def compared_as(dtype: str, decided: Decided, k: FaultyKernel) -> Array:
    return decided(k, *(values.astype(dtype) for values in values_of(k)))


def add_narrowing_faults(spec: OperatorSpec, decided: Decided) -> None:
    spec.faults_of(FaultClass.NARROW_INTEGERS, dtypes("int32", "int64"))(
        "values pass through float32", partial(compared_as, "float32", decided)
    )
    spec.faults_of(FaultClass.NARROW_INTEGERS, dtypes("int64"))(
        "values are held in 32 bits", partial(compared_as, "int32", decided)
    )


def add_sign_faults(spec: OperatorSpec, decided: Decided, *integers: str) -> None:
    """`integers` are the dtypes that the kernel compares as they are."""
    add = spec.faults_of(FaultClass.NARROW_INTEGERS, dtypes(*integers))
    add("values are compared as unsigned", lambda k: compared_as(f"u{k.case.dtype}", decided, k))
    add(
        "the sign of a difference that wraps decides",
        lambda k: decided(k, np.subtract(*values_of(k)), 0),
    )
    spec.faults_of(FaultClass.DISPATCH, dtypes("float32"))(
        "the bits of floats are compared as integers",
        lambda k: decided(k, *(values.view(np.int32) for values in values_of(k))),
    )
