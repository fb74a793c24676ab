"""The operators, in groups. Each module of a group is one, unless its name starts with `_`."""

import os
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from testgen.errors import InputError

if TYPE_CHECKING:
    from testgen.ops.spec import OperatorSpec

INDEX_FILE = Path(__file__).with_name("index.json")
GROUP_OF = {
    file.removesuffix(".py").replace("_", "-"): group.name
    for group in os.scandir(INDEX_FILE.parent)
    if group.is_dir() and group.name[0] != "_"
    for file in os.listdir(group)  # noqa: PTH208, since a Path for each would slow every command.
    if file.endswith(".py") and file[0].isalpha()
}
OPERATORS = tuple(sorted(GROUP_OF))


@cache
def spec_named(name: str) -> "OperatorSpec":
    if name not in GROUP_OF:
        raise InputError(f"'{name}' is not an operator. Use {', '.join(OPERATORS)}.")
    spec: OperatorSpec = import_module(f"{__name__}.{GROUP_OF[name]}.{name.replace('-', '_')}").SPEC
    return spec


@cache
def index() -> dict[str, dict[str, Any]]:
    """What scripts/regenerate has noted of each operator, so that few need to be imported.

    A new module works before it is here.
    """
    import json

    return {k: v for k, v in json.loads(INDEX_FILE.read_bytes()).items() if k in GROUP_OF}
