"""The largest value over some axes."""

from dataclasses import dataclass

from testgen.ops.reduce._extreme import Extreme, extreme_builtin, extreme_spec


@dataclass(frozen=True)
class ReduceMax(Extreme):
    name = "reduce-max"
    builtins = (extreme_builtin("REDUCE_MAX"),)
    sign = 1


SPEC = extreme_spec(ReduceMax)
