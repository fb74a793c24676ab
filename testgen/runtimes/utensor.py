"""uTensor's ReferenceOperators."""

import math
from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import ClassVar, NamedTuple

from testgen.case import Case
from testgen.errors import UnsupportedError
from testgen.ops.conv2d import operator as conv2d
from testgen.ops.conv2d.reference import float_kernel_error
from testgen.runtimes import Runtime, check_dimensions


class Call(NamedTuple):
    """An operator's class and constructor arguments, and its name for each role."""

    operator: str
    arguments: str
    inputs: Mapping[str, str]
    output: str


class Utensor(Runtime):
    name = "utensor"
    summary = "uTensor's ReferenceOperators"
    dtypes: ClassVar[Mapping[str, tuple[str, ...]]] = MappingProxyType(
        {"conv2d": ("int8", "float32")}
    )
    can_round_once = False
    standalone_template = "standalone_utensor.cpp.j2"

    def check(self, case: Case) -> None:
        check_conv2d(case)
        if case.params["activation"] != "none":
            raise UnsupportedError("no fused activation; use none")

    def with_tolerance(self, case: Case) -> Case:
        if case.rounding is None:
            return case
        # The int8 kernel sums in float32 and truncates, which errs by less than 1. Double
        # rounding errs by 0.75 at most.
        error = 1 + 0.75 + float_kernel_error(conv2d.window_of(case), case.tensors)
        return replace(case, tolerance=min(math.ceil(error) - 1, 255))

    def standalone_call(self, case: Case) -> Call:
        element = "float" if case.dtype == "float32" else "int8_t"
        return conv2d_call(case, f"ReferenceOperators::Conv2dOperator<{element}>")


def check_conv2d(case: Case) -> None:
    """What both of uTensor's convolutions lack."""
    check_dimensions(case, 32767)
    conv2d.named_padding(case)
    conv2d.check_fused_clamp(case)
    conv2d.check_scales_give_multipliers(case)
    if case.params["dilation"] != (1, 1):
        raise UnsupportedError("no dilation; use 1")
    if case.params["groups"] != 1:
        raise UnsupportedError("no groups; use 1")
    if max(case.params["stride"]) > 32767:
        raise UnsupportedError("no stride above 32,767; use a smaller one")


def conv2d_call(case: Case, operator: str, *more_arguments: str) -> Call:
    down, across = case.params["stride"]
    arguments = [f"{{{down}, {across}}}", f"uTensor::{conv2d.named_padding(case).upper()}"]
    names = {"input": "in", "filter": "filter", "bias": "bias"}
    inputs = {role: name for role, name in names.items() if role in case.tensors}
    return Call(f"uTensor::{operator}", ", ".join([*arguments, *more_arguments]), inputs, "out")


RUNTIME = Utensor()
