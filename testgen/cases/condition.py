"""A condition on a case's features, as people write it in a file."""

import re
from dataclasses import replace
from typing import NamedTuple

from testgen.cases.base_recipe import BaseRecipe
from testgen.cases.features import EVERY_FEATURE
from testgen.cases.formats import DTYPES
from testgen.errors import InputError
from testgen.model.case import Case
from testgen.tomlfile import suggestion

# As people would rather say them.
_OTHER_NAMES = {"no-bias": "missing-bias", "explicit-padding": "explicit-pads", "batch": "batches"}


class Condition(NamedTuple):
    """Features that a case must all have, or, where they are marked False, lack."""

    terms: tuple[tuple[str, bool], ...]

    @classmethod
    def parse(cls, text: str) -> "Condition":
        """From such as "1x1 filter with groups and not int8"."""
        words = re.sub(r"\bwithout\b", "and not", text.lower().replace("_", " "))
        parts = re.split(r",|\b(?:and|with|in|for)\b", words)
        terms = tuple(_term(part.split()) for part in parts if part.strip())
        if not terms:
            raise InputError("A condition is empty.")
        return cls(terms)

    def __str__(self) -> str:
        return " and ".join(name if held else f"not {name}" for name, held in self.terms)

    def holds(self, case: Case) -> bool:
        return all(bool(EVERY_FEATURE[name].is_in(case)) is held for name, held in self.terms)

    @property
    def words(self) -> str:
        """They read after "has no"."""
        first, *others = self.terms
        text = EVERY_FEATURE[first[0]].words if first[1] else f"case without {first[0]}"
        for name, held in others:
            joint = ("for", "except for") if name in DTYPES else ("with", "without")
            text += f" {joint[not held]} {EVERY_FEATURE[name].words}"
        return text

    def taken_out_of(self, recipe: BaseRecipe) -> BaseRecipe | None:
        for name, held in self.terms:
            if not held or (without := EVERY_FEATURE[name].without) is None:
                continue
            changes = dict(without(recipe))
            settings = {key: changes.pop(key) for key in changes.keys() & recipe.operator.ways}
            if all(hasattr(recipe, key) for key in changes):
                return recipe.but(operator=replace(recipe.operator, **settings), **changes)
        return None


def _term(words: list[str]) -> tuple[str, bool]:
    held = words[0] != "not"
    name = "-".join(word for word in words[not held :] if word not in ("a", "an"))
    if name == "bias":
        return "missing-bias", not held
    if (name := _OTHER_NAMES.get(name, name)) not in EVERY_FEATURE:
        raise InputError(f"'{name}' is not a feature. {suggestion(name, EVERY_FEATURE)}")
    return name, held
