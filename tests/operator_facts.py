"""What the tests of every operator must know of one, from the tables in data/operators/."""

import tomllib
from functools import cache

import msgspec

from support import ROOT


class OperatorFacts(msgspec.Struct, forbid_unknown_fields=True):
    # By dtype, how many default cases an oracle cannot judge. It must agree with all the others.
    beyond_tensorflow: dict[str, int] = {}
    beyond_the_wheel: dict[str, int] = {}
    # Shapes that its command takes with no other option. The second has side x side elements.
    small_input: tuple[int, ...] = (1, 4, 3, 4)
    square_input: str = "1x{side}x{side}x1"
    least_input: float = -20.0
    # Whether its output says little about its input's values.
    has_a_plain_output: bool = False


@cache
def facts_of(operator):
    files = sorted(ROOT.glob("tests/data/operators/*.toml"))
    tables = tomllib.loads("".join(path.read_text() for path in files))
    return msgspec.convert(tables.get(operator, {}), OperatorFacts)
