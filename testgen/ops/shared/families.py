"""Default suites: families of cases, each after one class of fault, and their crossing."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import Any, NamedTuple

from testgen.case import Case, Fault
from testgen.ops import LEVELS
from testgen.ops.shared.draw import Draw
from testgen.ops.shared.formats import Format

# Where a space has a factor of such a name, it means what the option means.
_FITTED_TO = {"kernel", "stride", "dilation", "groups"}


class Line(NamedTuple):
    """What a case is like. Its options are the command's, and hints about the data."""

    name: str
    options: Mapping[str, Any]
    level: str = "default"
    aims: tuple[str, ...] = ()
    """Beyond those of its family."""

    def but(self, **options: Any) -> "Line":
        return self._replace(options={**self.options, **options})


def line(name: str, level: str = "default", /, **options: Any) -> Line:
    return Line(name, options, level)


class Order(NamedTuple):
    """One case to make."""

    name: str
    format: Format
    draw: Draw
    options: Mapping[str, Any]
    aims: tuple[str, ...] = ()


Lines = Callable[[], Iterable[Line]]
Make = Callable[[Order], Case | None]
"""None if the number format has no such case."""
Space = Mapping[str, Sequence[Any]]


class Sizes(tuple[int, ...]):
    """Values of a factor that matter. A random case may have any up to the largest."""


class Family(NamedTuple):
    lines: Lines
    aims: tuple[Fault, ...]
    integers_only: bool
    level: str
    """No level below this has any of its cases."""


class Families:
    """Decorate a function that yields lines with a call of this, to add a family."""

    def __init__(self, make: Make) -> None:
        self.make = make
        self.all: list[Family] = []
        self._space: Space = {}
        self._arrange: Callable[..., Mapping[str, Any]] = dict

    def __call__(
        self, *aims: Fault, integers_only: bool = False, level: str = "smoke"
    ) -> Callable[[Lines], Lines]:
        def register(lines: Lines) -> Lines:
            self.all.append(Family(lines, aims, integers_only, level))
            return lines

        return register

    def vary(self, space: Space, arrange: Callable[..., Mapping[str, Any]] = dict) -> None:
        """Sets what random cases are drawn from. `arrange` turns a value of each into options."""
        self._space, self._arrange = space, arrange

    def cross(self, space: Space, arrange: Callable[..., Mapping[str, Any]] = dict) -> None:
        """As `vary`, and adds every pair of values, or in the thorough suite every triple."""
        self.vary(space, arrange)
        for level, strength in (("default", 2), ("thorough", 3)):

            def crossed(level: str = level, strength: int = strength) -> Iterator[Line]:
                for row in covering(space, strength):
                    # The name follows from the row alone, so that it outlives changes to others.
                    name = f"crossed_{zlib.crc32(repr((level, row)).encode()):08x}"
                    yield Line(name, arrange(**row), level)

            self(Fault.DISPATCH, level=level)(crossed)

    def cases(
        self, number_format: Format, level: str, seed: int, selected: Mapping[str, Any]
    ) -> Iterator[Case]:
        included = LEVELS[: LEVELS.index(level) + 1]
        for lines, aims, integers_only, least_level in self.all:
            if least_level not in included or (integers_only and number_format.is_float):
                continue
            for entry in lines():
                if entry.level in included and selected.items() <= entry.options.items():
                    name = f"{entry.name}_{number_format.suffix}"
                    all_aims = tuple(map(str, dict.fromkeys((*aims, *entry.aims))))
                    order = Order(name, number_format, Draw(seed, name), entry.options, all_aims)
                    if case := self.make(order):
                        yield case

    def random_options(self, draw: Draw, pinned: Mapping[str, Any] = {}) -> Mapping[str, Any]:
        """Mostly the values that matter, and now and then any size, to suit what is pinned."""
        picks = draw.integers(0, 2**30, (len(self._space), 2)).tolist()
        row = {
            name: 1 + pick % max(values)
            if isinstance(values, Sizes) and chance % 3 == 0
            else values[pick % len(values)]
            for (name, values), (pick, chance) in zip(self._space.items(), picks, strict=True)
        }
        row |= {name: pinned[name] for name in row.keys() & pinned.keys() & _FITTED_TO}
        return {**self._arrange(**row), **pinned}


def covering(space: Space, strength: int) -> Iterator[dict[str, Any]]:
    """Rows among which any `strength` factors take every combination of their values."""
    names, counts = list(space), [len(values) for values in space.values()]
    groups = list(combinations(range(len(names)), min(strength, len(names))))
    missing = dict.fromkeys(
        tuple(zip(group, values, strict=True))
        for group in sorted(groups, key=lambda group: [-counts[factor] for factor in group])
        for values in product(*(range(counts[factor]) for factor in group))
    )
    turn = 0
    while missing:
        turn += 1
        row = dict(next(iter(missing)))
        for factor in (factor for factor in range(len(names)) if factor not in row):
            others = list(combinations(row.items(), len(groups[0]) - 1))
            # Equally good values take turns.
            values = [(value + turn) % counts[factor] for value in range(counts[factor])]
            gains = [
                sum(tuple(sorted((*other, (factor, value)))) in missing for other in others)
                for value in values
            ]
            row[factor] = values[gains.index(max(gains))]
        for group in groups:
            missing.pop(tuple((factor, row[factor]) for factor in group), None)
        yield {name: space[name][row[factor]] for factor, name in enumerate(names)}
