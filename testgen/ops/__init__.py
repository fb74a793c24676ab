"""The operators. Each module or package here but `shared` is one, and offers a `KIT`."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from testgen.case import Case, Operator
from testgen.errors import InputError
from testgen.ops.shared.formats import Format
from testgen.parameters import Parameter

if TYPE_CHECKING:
    from testgen.ops.shared.families import Families
    from testgen.ops.shared.mutants import Faults
    from testgen.ops.shared.requests import Requested

LEVELS = ("smoke", "default", "thorough")


class Kit(NamedTuple):
    """What the commands need of an operator. What only some need is behind a call."""

    operator: type[Operator]
    example: str
    options: tuple[Parameter, ...]
    requested_cases: Callable[[Mapping[str, Any], list[Format], int, int], "Requested"]
    """(options, formats, seed, count): cases of the shape or data that the options give."""
    families: Callable[[], "Families"]
    faults: Callable[[], "Faults"]
    selectors: tuple[str, ...] = ()
    """Options that choose among the default suite's cases, instead of asking for a shape."""

    def default_cases(
        self, number_format: Format, level: str, seed: int, **selected: Any
    ) -> Iterator[Case]:
        return self.families().cases(number_format, level, seed, selected)


OPERATORS = tuple(
    sorted(
        path.stem.replace("_", "-")
        for path in Path(__file__).parent.glob("[!_]*")
        if path.name != "shared" and (path.suffix == ".py" or (path / "__init__.py").exists())
    )
)


@cache
def kit_named(name: str) -> Kit:
    if name not in OPERATORS:
        raise InputError(f"'{name}' is not an operator. Use {', '.join(OPERATORS)}.")
    kit: Kit = import_module(f"{__name__}.{name.replace('-', '_')}").KIT
    return kit
