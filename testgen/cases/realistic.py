"""The level of realistic layers, whose costs say something of a kernel's speed."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from testgen.cases.base_recipe import BaseRecipe, CaseRequest
from testgen.cases.draw import Draw
from testgen.cases.fitting import Fit, made_to_fit
from testgen.cases.formats import Format
from testgen.errors import InputError
from testgen.model.case import Case
from testgen.model.operator import Operator

REALISTIC = "realistic"


@cache
def realistic_layers() -> dict[str, dict[str, dict[str, Any]]]:
    """For each operator, the options of each layer by its name."""
    import tomllib

    return tomllib.loads(Path(__file__).with_name("mlperf_tiny.toml").read_text("utf-8"))


def realistic_recipes(operator: type[Operator], recipe: type[BaseRecipe]) -> list[BaseRecipe]:
    if (layers := realistic_layers().get(operator.name)) is None:
        raise InputError(
            f"The MLPerf Tiny models have no {operator.name}, so it has no realistic level. "
            "Give a shape, or take the layers of your own model with `testgen from-model`."
        )
    declared = {option.name: option for option in recipe.options(operator)}
    return [
        recipe.from_options(name, operator, {k: declared[k].parse(v) for k, v in options.items()})
        for name, options in layers.items()
    ]


def realistic_cases(
    recipes: Sequence[BaseRecipe], formats: Iterable[Format], seed: int, fit: Fit
) -> Iterator[Case]:
    for number_format in formats:
        for recipe in recipes:
            name = f"{recipe.name}_{number_format.suffix}"
            if case := made_to_fit(recipe, CaseRequest(name, number_format, Draw(seed, name)), fit):
                yield case
