"""The operators, in groups. Each module of a group is one, unless its name starts with `_`."""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from testgen.errors import InputError

if TYPE_CHECKING:
    from testgen.ops.spec import OperatorSpec

_MODULES = {
    path.stem.replace("_", "-"): f"{__name__}.{path.parent.name}.{path.stem}"
    for path in Path(__file__).parent.glob("[!_]*/[!_]*.py")
}
OPERATORS = tuple(sorted(_MODULES))


@cache
def spec_named(name: str) -> "OperatorSpec":
    if name not in _MODULES:
        raise InputError(f"'{name}' is not an operator. Use {', '.join(OPERATORS)}.")
    spec: OperatorSpec = import_module(_MODULES[name]).SPEC
    return spec
