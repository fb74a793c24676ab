"""A recipe with a misspelling is an error, so that no case claims an aim that it does not test."""

import pytest

from testgen import InputError, LeakyRelu
from testgen.cases.draw import Draw
from testgen.cases.recipe import Recipe
from testgen.ops import OPERATORS, spec_named


@pytest.mark.parametrize("name", OPERATORS)
@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"zero_piont": "lowest"}, TypeError, "zero_piont"),
        ({"kernels": 2}, TypeError, "kernels"),
        ({"data": "evrey"}, (InputError, TypeError), "evrey|'data'"),
        ({"level": "smok"}, InputError, "smok"),
    ],
)
def test_a_misspelled_option_or_value_is_refused(name, options, error, words):
    spec = spec_named(name)
    with pytest.raises(error, match=words):
        spec.recipe.from_options("misspelled", spec.operator, options)


def test_so_is_one_in_a_change_or_in_a_crossing():
    recipe = Recipe("right", LeakyRelu(), zero_point="lowest")
    with pytest.raises(InputError, match="one of inside, lowest, highest, zero"):
        recipe.but(zero_point="low")
    with pytest.raises(TypeError, match="zero_piont"):
        recipe.but(zero_piont="lowest")
    with pytest.raises(TypeError, match="alfa"):
        spec_named("leaky-relu").families.random_recipe(Draw(0, ""), {"alfa": 2})


@pytest.mark.parametrize("name", OPERATORS)
def test_every_recipe_of_every_level_is_well_typed_and_has_its_own_name(name):
    names = [recipe.name for recipe, _ in spec_named(name).families.recipes("thorough")]
    assert len(set(names)) == len(names) > 10
