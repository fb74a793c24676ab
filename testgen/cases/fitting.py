"""Makes a recipe's case so that it lies within what a runtime promises."""

from collections.abc import Callable

from testgen.cases.base_recipe import BaseRecipe, CaseRequest
from testgen.errors import InputError
from testgen.model.case import Case

Fit = Callable[[BaseRecipe, Case], BaseRecipe | None]
"""Gives a recipe that comes nearer to the promise, or None if there is no need or no way."""

_MOST_CHANGES = 8


def as_it_is(recipe: BaseRecipe, case: Case) -> None:
    return None


def made(recipe: BaseRecipe, request: CaseRequest) -> Case | None:
    if recipe.only_dtype not in (None, request.format.dtype):
        return None
    if request.format.dtype != "float16":
        return recipe.make(request)
    from testgen.cases.float16 import float16_case

    return float16_case(recipe, request)


def made_to_fit(
    recipe: BaseRecipe, request: CaseRequest, fit: Fit, label: str = "fitted_"
) -> Case | None:
    """A changed case says so in its name, and claims no aim: what it was after may be gone.

    Where no change helps, the case comes as it is, to be listed as skipped.
    """
    original = case = made(recipe, request)
    for _ in range(_MOST_CHANGES):
        try:
            if case is None or (nearer := fit(recipe, case)) is None:
                return case or original
            recipe, case = (
                nearer,
                made(nearer, request._replace(name=label + request.name, aims=())),
            )
        except InputError:
            break
    return original
