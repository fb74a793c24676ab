"""The smallest value over some axes."""

from dataclasses import dataclass

from testgen.ops.reduce._extreme import Extreme, extreme_builtin, extreme_spec


@dataclass(frozen=True)
class ReduceMin(Extreme):
    name = "reduce-min"
    builtins = (extreme_builtin("REDUCE_MIN"),)
    sign = -1


SPEC = extreme_spec(ReduceMin)
