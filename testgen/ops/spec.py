"""OperatorSpec: all that the commands know of an operator."""

from collections.abc import Iterable, Sequence

from testgen.cases.base_recipe import BaseRecipe
from testgen.cases.families import Families
from testgen.cases.recipe import Recipe
from testgen.cases.special import add_special_families
from testgen.faults import special
from testgen.faults.catalogue import Catalogue
from testgen.faults.fault import Fault
from testgen.model.operator import Operator


class OperatorSpec:
    """An operator's module calls its own `SPEC`, and then adds families and faults to it."""

    def __init__(
        self,
        operator: type[Operator],
        example: str,
        recipe: type[BaseRecipe] = Recipe,
        selectors: tuple[str, ...] = (),
    ) -> None:
        self.operator = operator
        self.example = example
        """Options that its command's help shows."""
        self.recipe = recipe
        self.selectors = selectors
        """Options that choose among the default suite's cases, instead of asking for a shape."""
        self.options = recipe.options(operator)
        self.families = Families(operator, recipe)
        self.catalogue = Catalogue()
        self.family = self.families.add
        self.faults_of = self.catalogue.faults.adder

    def include(self, *faults: Fault | Iterable[Fault]) -> None:
        """Faults that other operators can have too."""
        for some in faults:
            self.catalogue.faults += [some] if isinstance(some, Fault) else some

    def add_special_values(self, like: BaseRecipe, gap: int = 3, **own: Sequence[float]) -> None:
        """Adds the recipe's float32 case with `infinities`, `nan`, `denormals` and `zeros` in turn.

        `gap` of the recipe's own values follow each run of those. `own` gives a kind other values,
        or none where the operator does not define the result, or adds a kind.
        """
        add_special_families(self.families, like, gap, own)
        self.include(fault for fault in special.FAULTS if fault not in self.catalogue.faults)
