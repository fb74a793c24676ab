"""The random cases of a hunt. Each follows from the seed and its number alone."""

from collections.abc import Mapping
from typing import Any

from testgen.cases.base_recipe import CaseRequest
from testgen.cases.draw import Draw
from testgen.cases.fitting import as_it_is, made_to_fit
from testgen.cases.formats import Format
from testgen.errors import InputError
from testgen.model.case import Case
from testgen.model.parameters import DATA, Parameter
from testgen.ops.rounding_rules import USUAL_RULES, RoundingRules
from testgen.ops.spec import OperatorSpec
from testgen.runtimes import Runtime

# One case in so many takes the shape of a default case, with new data: those are at the edges.
_ONE_KNOWN_SHAPE_IN = 4
_ATTEMPTS = 2000
NO_FLOAT16 = (
    "float16 is only for suites: hunt, shrink, grow and mutate cannot take it. Use float32."
)


def pinnable(spec: OperatorSpec) -> list[Parameter]:
    """The operator's options, less those about the user's data and how to quantize it."""
    return [
        o for o in spec.options if o.kind is not DATA and o.name not in spec.recipe.about_own_data
    ]


class Drawing:
    """`ram` is how much a case may need, if there is a limit."""

    def __init__(
        self,
        spec: OperatorSpec,
        runtime: Runtime,
        formats: list[Format],
        pinned: Mapping[str, Any],
        seed: int,
        rules: RoundingRules = USUAL_RULES,
    ) -> None:
        if any(each.dtype == "float16" for each in formats):
            raise InputError(NO_FLOAT16)
        self._families = spec.families
        self.runtime = runtime
        self._formats = formats
        self.seed = seed
        self.rules = rules
        self.ram: int | None = None
        self._pinned = dict(pinned)
        self.is_pinned = bool(pinned)
        known = () if pinned else self._families.recipes("default", runtime.takes_extended())
        self._known = [(recipe, family) for recipe, family in known if not family.is_special]

    def case(self, number: int) -> Case:
        """Bound to the runtime. Raises InputError if the pinned options allow no case."""
        name, refusal = f"hunt_{number}", InputError("The target has too little RAM for it.")
        draw = Draw(self.seed, name)
        for _ in range(_ATTEMPTS):
            try:
                case = self._attempt(name, draw)
            except InputError as error:
                refusal = error
                continue
            if case and self.fits(case):
                return case
        raise type(refusal)(f"No case can be drawn. {str(refusal).rstrip('.')}.")

    def fits(self, case: Case) -> bool:
        return self.ram is None or self._ram_needed(case) <= self.ram

    def _attempt(self, name: str, draw: Draw) -> Case | None:
        which, way, pick = draw.integers(0, 2**30, 3).tolist()
        number_format = self._formats[which % len(self._formats)]
        if self._known and way % _ONE_KNOWN_SHAPE_IN == 0:
            recipe, family = self._known[pick % len(self._known)]
            if family.quantized_only and not number_format.is_quantized:
                return None
            aims = tuple(map(str, (*family.aims, *recipe.aims)))
        else:
            recipe, aims = self._families.random_recipe(draw, self._pinned), ()
        request = CaseRequest(name, number_format, draw, aims, hurried=True)
        case = made_to_fit(recipe, request, as_it_is if self._pinned else self.runtime.fitted, "")
        return case and self.runtime.bind(case, self.rules)

    def _ram_needed(self, case: Case) -> int:
        """The case's own data lies in RAM too, and its weights again in a model."""
        return self.runtime.ram_needed(case) + case.nbytes * (1 + self.runtime.needs_model)
