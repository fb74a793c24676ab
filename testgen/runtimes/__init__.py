"""The runtimes: what each supports, and how it rounds.

A built-in one is a module here, with a description beside it. A user's own is just a description.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from testgen.errors import InputError, UnsupportedError
from testgen.model.case import Case
from testgen.model.operator import Operator
from testgen.model.ports import PortKind
from testgen.model.tensor import Tensor
from testgen.model.whole_model import is_whole
from testgen.ops import OPERATORS, spec_named
from testgen.ops.rounding_rules import USUAL_RULES, RoundingRules
from testgen.quant.rounding import Rounding

if TYPE_CHECKING:
    from testgen.cases.base_recipe import BaseRecipe
    from testgen.runtimes._description import Library


class DtypesByOperator(Mapping[str, tuple[str, ...]]):
    """A runtime's dtypes, if the operators declare them. Imports only the one that is asked for."""

    def __init__(self, dtypes_of: Callable[[type[Operator]], tuple[str, ...]]) -> None:
        self._dtypes_of = dtypes_of

    def __getitem__(self, operator: str) -> tuple[str, ...]:
        if operator in OPERATORS and (dtypes := self._dtypes_of(spec_named(operator).operator)):
            return dtypes
        raise KeyError(operator)

    def __iter__(self) -> Iterator[str]:
        return (operator for operator in OPERATORS if operator in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


class Runtime:
    name: str
    summary: str
    dtypes: Mapping[str, tuple[str, ...]]
    """The dtypes of each operator that it has."""
    can_round_once = True
    has_adapters = True
    """Whether testgen has adapters for it."""
    needs_model = False
    """Whether it takes each case as a one-operator .tflite model."""
    has_kernels_in_adapters = False
    """Whether compiling its adapters compiles its kernels, so that coverage can count them."""
    standalone_template = "standalone_inlined.cpp.j2"

    @property
    def source(self) -> str:
        """What `runtime_named` finds it by: its name, or the path of its file."""
        return self.name

    @property
    def built_in(self) -> str:
        """The built-in runtime whose library and adapters it uses."""
        return self.name

    @property
    def adapters_folder(self) -> str:
        """Under cpp_harness/runtimes."""
        return self.built_in.replace("-", "_")

    def own_library(self) -> "Library | None":
        """What a user's file says to build."""
        return None

    def rules_named(self, rounding: str | None) -> RoundingRules:
        rules = RoundingRules.named(rounding)
        if rules.rounds_once and not self.can_round_once:
            raise UnsupportedError(
                f"{self.name} has no build with single rounding. Drop --rounding."
            )
        return rules

    def bind(
        self, case: Case, asked: RoundingRules = USUAL_RULES, allow_aborts: bool = False
    ) -> Case:
        """The case with the result and tolerance that hold for this runtime."""
        if is_whole(case):  # Its layers were bound when it was made.
            return case
        try:
            self.check_dtype(case.operator.name, case.stored_dtype)
            self.check(case)
            if (rounded := asked.applied(case)) is not case:
                self.check(case := rounded)  # What it lacks may depend on the results.
            if not allow_aborts:
                self._refuse_aborts(case)
            rules = self.roundings(case)
            if case.rounding is not None and case.rounding not in rules:
                raise UnsupportedError(f"no {case.rounding} rounding here; use {rules[0]}")
        except UnsupportedError as reason:
            raise UnsupportedError(f"{self.name} has {reason}") from None
        return self.with_tolerance(case)

    def check_dtype(self, operator: str, dtype: str) -> None:
        if operator not in self.dtypes:
            raise UnsupportedError(f"no {operator}; use another runtime")
        if dtype not in self.dtypes[operator]:
            raise UnsupportedError(f"no {dtype} {operator}; use {', '.join(self.dtypes[operator])}")

    def check(self, case: Case) -> None:
        """Raises UnsupportedError("no <what>; <remedy>") for what it refuses or would ignore."""

    def fitted(self, recipe: "BaseRecipe", case: Case) -> "BaseRecipe | None":
        """If the recipe's case lies outside what it promises, a recipe that comes nearer."""
        return None

    def check_aborts(self, case: Case) -> None:
        """The same for a legal case on which it would abort, or shift too far."""

    def _refuse_aborts(self, case: Case) -> None:
        try:
            self.check_aborts(case)
        except UnsupportedError as reason:
            raise UnsupportedError(f"{reason}, or --allow-aborts to have it fail") from None

    def usual_dtypes(self, operator: type[Operator], extended: bool) -> list[str]:
        """Of a default suite."""
        left_out = () if self.takes_extended(extended) else operator.extended_dtypes
        return [each for each in self.dtypes.get(operator.name, ()) if each not in left_out]

    def takes_extended(self, asked: bool = False) -> bool:
        """Its adapters are ours, so they know every form of an operator or refuse it."""
        return True

    def roundings(self, case: Case) -> tuple[Rounding, ...]:
        """The rules that its builds use for this operator, dtype and bias width, usual first."""
        usual = case.operator.usual_rounding(case.tensors)
        if usual is None:
            return ()
        has_variant = usual is Rounding.DOUBLE and self.can_round_once
        return (usual, Rounding.SINGLE) if has_variant else (usual,)

    def with_tolerance(self, case: Case) -> Case:
        return case

    def standalone_call(self, case: Case) -> Any:
        """What the standalone template needs to spell out the call."""
        return None

    def standalone_tensors(self, case: Case) -> Mapping[str, Tensor]:
        """In the layout of that call."""
        return case.tensors

    def ram_needed(self, case: Case) -> int:
        """Bytes that are enough for its adapter, with the inputs in RAM too."""
        names = (name for name, port in case.ports.items() if port.kind is not PortKind.CONSTANT)
        return sum(case.tensors[name].data.nbytes for name in names) // (case.steps or 1)


def check_dimensions(case: Case, largest: int) -> None:
    if any(size > largest for tensor in case.tensors.values() for size in tensor.shape):
        raise UnsupportedError(f"no dimension above {largest:,}; use a smaller shape")


RUNTIMES = tuple(
    sorted(path.stem.replace("_", "-") for path in Path(__file__).parent.glob("[!_]*.py"))
)


def runtime_named(name: str | PathLike[str]) -> Runtime:
    """A built-in runtime by its name, or a user's by the path of its file."""
    if is_runtime_file(name):
        from testgen.runtimes._described import OwnRuntime

        return OwnRuntime(Path(name))
    if name not in RUNTIMES:
        raise InputError(f"'{name}' is not a runtime. Use {', '.join(RUNTIMES)} or a .toml file.")
    runtime: Runtime = import_module(f"{__name__}.{str(name).replace('-', '_')}").RUNTIME
    return runtime


def is_runtime_file(name: str | PathLike[str]) -> bool:
    return str(name).lower().endswith(".toml")


def name_of(source: str | PathLike[str]) -> str:
    """A runtime's name, without reading its file."""
    return re.sub(r"[^\w.-]", "_", Path(source).stem) if is_runtime_file(source) else str(source)
