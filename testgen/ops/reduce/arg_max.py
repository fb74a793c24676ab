"""The position of the largest value along an axis. Among equal ones, the first."""

from dataclasses import dataclass

from testgen.ops.reduce._arg import ArgExtreme, arg_builtin, arg_spec


@dataclass(frozen=True)
class ArgMax(ArgExtreme):
    name = "arg-max"
    builtins = (arg_builtin("ARG_MAX"),)
    sign = 1


SPEC = arg_spec(ArgMax)
