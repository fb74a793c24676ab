"""Default suites: families of cases, each after some classes of fault, and their crossing."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from testgen.cases.base_recipe import LEVELS, BaseRecipe, CaseRequest, Level
from testgen.cases.covering import LENGTHS, Row, Sizes, Space, covering
from testgen.cases.draw import Draw
from testgen.cases.fast_paths import FastPath, rows_around
from testgen.cases.fitting import Fit, as_it_is, made_to_fit
from testgen.cases.formats import Format
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.workers import shared_out

Recipes = Callable[[], Iterable[BaseRecipe]]
Rows = Iterator[tuple[str, Row]]
"""Each after the start of the name that its case gets."""
Arrange = Callable[..., Mapping[str, Any]]
"""Turns a value of each factor into an operator's settings and a recipe's fields."""


class Family(NamedTuple):
    recipes: Recipes
    aims: tuple[FaultClass, ...]
    quantized_only: bool = False
    level: Level = "smoke"
    """No level below this has any of its cases."""
    is_special: bool = False
    """Whether it is about infinities, NaN, denormals and -0, which hunts do not draw."""
    is_extended: bool = False
    """Whether an adapter that was written for the operator's plain form could misread its cases.
    Suites for users' own kernels have them only on request."""


class Families:
    """An operator's default suite, and the space that its random cases are drawn from."""

    def __init__(self, operator: type[Operator], recipe: type[BaseRecipe]) -> None:
        self.operator, self.recipe = operator, recipe
        self.all: list[Family] = []
        self._space: Space = {"input": LENGTHS}
        self._arrange: Arrange = dict

    def add(
        self,
        *aims: FaultClass,
        quantized_only: bool = False,
        level: Level = "smoke",
        extended: bool = False,
    ) -> Callable[[Recipes], Family]:
        """Decorates a function that yields recipes."""

        def register(recipes: Recipes) -> Family:
            self.all.append(Family(recipes, aims, quantized_only, level, is_extended=extended))
            return self.all[-1]

        return register

    def borrow(self, families: Iterable[Family], adapt: Callable[[Any], Iterable[Any]]) -> None:
        """Another operator's families, with each recipe adapted to none or more of this one's."""

        def adapted(recipes: Recipes) -> Iterator[BaseRecipe]:
            return (each for recipe in recipes() for each in adapt(recipe))

        self.all += [each._replace(recipes=partial(adapted, each.recipes)) for each in families]

    def vary(self, space: Space, arrange: Arrange = dict) -> None:
        """Sets what random cases are drawn from."""
        self._space, self._arrange = space, arrange

    def cross(self, space: Space, arrange: Arrange = dict) -> None:
        """As `vary`, and adds every pair of values, or in the thorough suite every triple."""
        self.vary(space, arrange)

        def rows(level: Level) -> Rows:
            return (("crossed", row) for row in covering(space, 2 if level == "default" else 3))

        self._add_rows(rows, arrange)

    def cross_paths(self, paths: Iterable[FastPath], space: Space, arrange: Arrange) -> None:
        """Adds cases on each fast path, and those that break one or two of its conditions."""

        def rows(level: Level) -> Rows:
            for path in paths:
                for label, row in rows_around(path, space, thorough=level == "thorough"):
                    yield f"crossed_{label}", row

        self._add_rows(rows, arrange)

    def _add_rows(self, rows: Callable[[Level], Rows], arrange: Arrange) -> None:
        def recipes(level: Level) -> Iterator[BaseRecipe]:
            # The name follows from the row alone, so that it outlives changes to others. A factor
            # that lists a value twice, to have it more often, can repeat a whole row.
            named = {
                f"{label}_{zlib.crc32(repr((level, row)).encode()):08x}": row
                for label, row in rows(level)
            }
            for name, row in named.items():
                options = {**arrange(**row), "level": level}
                yield self.recipe.from_options(name, self.operator, options)

        for level in LEVELS[1:]:
            self.add(FaultClass.DISPATCH, level=level)(partial(recipes, level))

    def recipes(self, level: Level, extended: bool = True) -> Iterator[tuple[BaseRecipe, Family]]:
        included = LEVELS[: LEVELS.index(level) + 1]
        for family in self.all:
            is_wanted = family.level in included and (extended or not family.is_extended)
            for recipe in family.recipes() if is_wanted else ():
                if recipe.level in included:
                    yield recipe, family

    def cases(
        self,
        formats: Iterable[Format],
        level: Level,
        seed: int,
        extended: bool = True,
        fit: Fit = as_it_is,
        **selected: Any,
    ) -> Iterator[Case]:
        """`selected` keeps only the recipes that have these values of some options."""
        recipes = [
            (recipe, family)
            for recipe, family in self.recipes(level, extended)
            if all(recipe.value_of(name) == value for name, value in selected.items())
        ]
        wanted = [
            (recipe, family, number_format)
            for number_format in formats
            for recipe, family in recipes
            if number_format.is_quantized or not family.quantized_only
        ]

        def make(recipe: BaseRecipe, family: Family, number_format: Format) -> Case | None:
            name = f"{recipe.name}_{number_format.suffix}"
            aims = tuple(map(str, dict.fromkeys((*family.aims, *recipe.aims))))
            return made_to_fit(
                recipe, CaseRequest(name, number_format, Draw(seed, name), aims), fit
            )

        yield from filter(None, shared_out(lambda each: make(*each), wanted))

    def random_recipe(self, draw: Draw, pinned: Mapping[str, Any] = {}) -> BaseRecipe:
        """Mostly the values that matter, and now and then any size, to suit what is pinned."""
        picks = draw.integers(0, 2**30, (len(self._space), 2)).tolist()
        row = {
            name: 1 + pick % max(values)
            if isinstance(values, Sizes) and chance % 3 == 0
            else values[pick % len(values)]
            for (name, values), (pick, chance) in zip(self._space.items(), picks, strict=True)
        }
        row |= {name: pinned[name] for name in row.keys() & pinned.keys()}
        return self.recipe.from_options("random", self.operator, {**self._arrange(**row), **pinned})


def add_length_families(families: Families, like: BaseRecipe) -> None:
    """For operators that treat their input as one run of elements."""

    @families.add(FaultClass.TAILS)
    def lengths() -> Iterator[BaseRecipe]:
        """Less than a block, exactly one, several, and several with a remainder."""
        for count in (1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 47, 64, 71):
            level = "smoke" if count in (3, 47) else "default"
            yield like.but(name=f"length_{count}", input=(1, count), level=level)

    @families.add(FaultClass.NARROW_INTEGERS, FaultClass.BATCH)
    def long_runs() -> Iterator[BaseRecipe]:
        """Every dimension counts, and the count crosses the limit of an 8-bit or 16-bit index."""
        yield like.but(name="four_dimensions", input=(3, 4, 5, 7), level="smoke")
        yield like.but(name="length_past_65535", input=(3, 151, 147), level="thorough")
