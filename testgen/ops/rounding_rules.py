"""`--rounding`: which rule a library uses, for all its operators or for some."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from testgen.errors import InputError
from testgen.model.case import Case
from testgen.model.parameters import ExplainedError, Kind, Parameter, choice
from testgen.ops import spec_named
from testgen.quant.rounding import Rounding

_RULE = choice("double", "single", "float64")


class RoundingRules(NamedTuple):
    usual: Rounding = Rounding.DOUBLE
    by_operator: Mapping[str, Rounding] = {}

    @classmethod
    def named(cls, text: Any) -> Self:
        """From such as "single" or "single,fully-connected=float64". None leaves cases alone."""
        rules = _rules(ROUNDING.parse(text))
        return cls(rules.pop("", Rounding.DOUBLE), rules)

    @property
    def rounds_once(self) -> bool:
        return Rounding.SINGLE in (self.usual, *self.by_operator.values())

    def applied(self, case: Case) -> Case:
        """Single rounding replaces only double. Float64 is for the operators that have it."""
        rule = self.by_operator.get(case.operator.name, self.usual)
        is_single = (rule, case.rounding) == (Rounding.SINGLE, Rounding.DOUBLE)
        is_float64 = rule is Rounding.FLOAT64 and case.operator.may_scale_in_float64
        return case.with_rounding(rule) if is_single or is_float64 else case


USUAL_RULES = RoundingRules()


def _rules(text: str) -> dict[str, Rounding]:
    """By operator, and under "" for the rest."""
    rules: dict[str, Rounding] = {}
    for item in text.split(","):
        name, _, word = item.rpartition("=")
        name, rule = name.strip().lower().replace("_", "-"), Rounding(_RULE.parse(word))
        if name and not spec_named(name).operator.may_scale_in_float64 and rule == "float64":
            raise InputError(f"{name} has no float64 rounding. Only fully-connected has.")
        if rules.setdefault(name, rule) is not rule:
            raise InputError(f"--rounding gives {name or 'every operator'} two rules. Drop one.")
    return rules


def _tidied(value: Any) -> str:
    try:
        rules = _rules(str(value)).items()
    except InputError as error:
        raise ExplainedError(str(error)) from None
    return ",".join(f"{name}={rule}" if name else rule for name, rule in rules)


ROUNDING = Parameter(
    "rounding",
    Kind("RULE", "double, single or float64, or such as single,fully-connected=float64", _tidied),
    "",
    "double",
)
