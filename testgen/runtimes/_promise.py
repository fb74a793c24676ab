"""What a description says that a runtime has, and what it does not promise."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from testgen.cases.base_recipe import BaseRecipe
from testgen.cases.condition import Condition
from testgen.cases.formats import DTYPES
from testgen.errors import InputError, UnsupportedError
from testgen.model.case import Case
from testgen.ops import OPERATORS
from testgen.runtimes import check_dimensions
from testgen.runtimes._description import Description, OperatorTable
from testgen.tomlfile import suggestion


class _Limits(NamedTuple):
    lacks: tuple[Condition, ...]
    largest_rank: int | None
    largest_dimension: int | None


class Promise:
    def __init__(self, file: Description) -> None:
        listed = [file.operators] if isinstance(file.operators, str) else file.operators
        tables = listed if isinstance(listed, dict) else dict.fromkeys(listed, OperatorTable())
        self.optional_dtypes = _dtypes(file.optional_dtypes)
        self.usual_dtypes = None if file.dtypes is None else _dtypes(file.dtypes)
        self.dtypes: dict[str, tuple[str, ...] | None] = {}
        """For each operator that the file names. None stands for the usual ones."""
        self._of_all = _Limits(_conditions(file.lacks), None, file.largest_dimension)
        self._limits: dict[str, _Limits] = {}
        for spelling, table in tables.items():
            name = _one_of(OPERATORS, spelling, "an operator")
            if name in self.dtypes:
                raise InputError(f"{name} is given twice. Keep one.")
            self.dtypes[name] = None if table.dtypes is None else _dtypes(table.dtypes)
            self._limits[name] = _Limits(
                (*self._of_all.lacks, *_conditions(table.lacks)),
                table.largest_rank,
                table.largest_dimension or file.largest_dimension,
            )

    def check(self, case: Case) -> None:
        limits = self._limits.get(case.operator.name, self._of_all)
        for condition in limits.lacks:
            if condition.holds(case):
                raise UnsupportedError(f"no {condition.words}; use a case without that")
        if limits.largest_dimension is not None:
            check_dimensions(case, limits.largest_dimension)
        rank = max(len(tensor.shape) for tensor in case.tensors.values())
        if limits.largest_rank is not None and rank > limits.largest_rank:
            what = f"{case.operator.name} of more than {limits.largest_rank} dimensions"
            raise UnsupportedError(f"no {what}; use fewer")

    def fitted(self, recipe: BaseRecipe, case: Case) -> BaseRecipe | None:
        """Raises UnsupportedError if a feature that it lacks cannot be taken out."""
        for condition in self._limits.get(case.operator.name, self._of_all).lacks:
            if condition.holds(case):
                if (nearer := condition.taken_out_of(recipe)) is None:
                    raise UnsupportedError(f"no {condition.words}")
                return nearer
        return None


def _one_of(known: Iterable[str] | Mapping[str, object], spelling: str, kind: str) -> str:
    if (name := spelling.strip().lower().replace("_", "-")) not in (names := list(known)):
        advice = suggestion(name, names)
        advice = advice if len(advice) < 200 else "`testgen list` shows them."
        raise InputError(f"'{spelling}' is not {kind}. {advice}")
    return name


def _dtypes(texts: Iterable[str]) -> tuple[str, ...]:
    names = (name for text in texts for name in text.split(","))
    return tuple(dict.fromkeys(_one_of(DTYPES, name, "a dtype") for name in names))


def _conditions(texts: Iterable[str]) -> tuple[Condition, ...]:
    """Here a comma separates two things that it lacks."""
    return tuple(Condition.parse(part) for text in texts for part in text.split(","))
