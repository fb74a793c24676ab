"""The operators. Each folder here is one, and offers a `Kit` in its `kit` module."""

from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from testgen.case import Case, Operator
from testgen.errors import InputError
from testgen.ops.formats import Format
from testgen.parameters import Parameter

if TYPE_CHECKING:
    from testgen.ops.mutants import Faults

LEVELS = ("smoke", "default", "thorough")


class Kit(NamedTuple):
    """What the commands need of an operator."""

    operator: type[Operator]
    example: str
    options: tuple[Parameter, ...]
    requested_cases: Callable[[Mapping[str, Any], list[Format], int, int], Iterator[Case]]
    """(options, formats, seed, count): cases of the shape or data that the options give."""
    default_cases: Callable[[Format, str, int], Iterator[Case]]
    """(format, level, seed): the default suite."""
    faults: Callable[[], "Faults"]


OPERATORS = tuple(
    sorted(path.parent.name.replace("_", "-") for path in Path(__file__).parent.glob("*/kit.py"))
)


def kit_named(name: str) -> Kit:
    if name not in OPERATORS:
        raise InputError(f"'{name}' is not an operator. Use {', '.join(OPERATORS)}.")
    kit: Kit = import_module(f"{__name__}.{name.replace('-', '_')}.kit").KIT
    return kit
