"""The position of the smallest value along an axis. Among equal ones, the first."""

from dataclasses import dataclass

from testgen.ops.reduce._arg import ArgExtreme, arg_builtin, arg_spec


@dataclass(frozen=True)
class ArgMin(ArgExtreme):
    name = "arg-min"
    builtins = (arg_builtin("ARG_MIN"),)
    sign = -1


SPEC = arg_spec(ArgMin)
