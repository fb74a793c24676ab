"""Runtimes that a file describes: the built-in ones, and the user's own."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from msgspec import structs

from testgen.cases.base_recipe import BaseRecipe
from testgen.errors import InputError, UnsupportedError
from testgen.model.case import Case
from testgen.model.operator import Operator
from testgen.ops import spec_named
from testgen.ops.rounding_rules import RoundingRules
from testgen.quant.rounding import Rounding
from testgen.runtimes import Runtime, name_of, runtime_named
from testgen.runtimes._description import Description, Library, library_of
from testgen.runtimes._promise import Promise
from testgen.textfile import read_toml_text
from testgen.tomlfile import parse_toml


class DescribedRuntime(Runtime):
    def __init__(self, file: Description) -> None:
        self.file, self.promise = file, Promise(file)
        self.summary = file.description or self.name

    def check(self, case: Case) -> None:
        self.promise.check(case)

    def fitted(self, recipe: BaseRecipe, case: Case) -> BaseRecipe | None:
        return self.promise.fitted(recipe, case)

    def usual_dtypes(self, operator: type[Operator], extended: bool) -> list[str]:
        offered = super().usual_dtypes(operator, extended)
        return [each for each in offered if extended or each not in self.promise.optional_dtypes]


class BuiltInRuntime(DescribedRuntime):
    """Its description lies beside its module, which adds what no file can say."""

    def __init__(self) -> None:
        super().__init__(_built_in_description(self.name))
        usual = self.promise.usual_dtypes or ()
        self.dtypes = {name: own or usual for name, own in self.promise.dtypes.items()}

    @property
    def adapters_folder(self) -> str:
        return (self.file.root and self.file.root.adapters) or super().adapters_folder


def _built_in_description(name: str) -> Description:
    """One with a base is found under its root as that is, but for what it says itself."""
    file = parse_toml(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"), Description)[0]
    if file.base and file.root and (inherited := _built_in_description(file.base).root):
        own = {key: value for key, value in structs.asdict(file.root).items() if value}
        file.root = structs.replace(inherited, **own)
    return file


class OwnRuntime(DescribedRuntime):
    """Whatever the user's file leaves open is as in its base, or else in `reference`."""

    def __init__(self, path: Path) -> None:
        self.name, self._path = name_of(path), path.resolve()
        with self._errors_placed():
            super().__init__(parse_toml(read_toml_text(path), Description)[0])
            file, self._base = self.file, runtime_named(self.file.base or "reference")
            if file.root is not None:
                raise InputError("[root] is for built-in runtimes. Use includes and libraries.")
            if not (file.base or (self.promise.dtypes and (file.adapters or file.sources))):
                raise InputError("It needs operators and adapters, or else a base.")
            RoundingRules.named(file.rounding)
            self.dtypes = self._dtypes()
        self.has_adapters = file.base is not None
        self.needs_model, self.can_round_once = self._base.needs_model, self._base.can_round_once

    @property
    def source(self) -> str:
        return str(self._path)

    @property
    def built_in(self) -> str:
        return self._base.name

    @property
    def adapters_folder(self) -> str:
        return self._base.adapters_folder

    def own_library(self) -> Library:
        with self._errors_placed():
            return library_of(self.file, self._path.parent)

    def rules_named(self, rounding: str | None) -> RoundingRules:
        return super().rules_named(self.file.rounding if rounding is None else rounding)

    def check(self, case: Case) -> None:
        super().check(case)
        self._base.check(case)

    def fitted(self, recipe: BaseRecipe, case: Case) -> BaseRecipe | None:
        return super().fitted(recipe, case) or self._base.fitted(recipe, case)

    def usual_dtypes(self, operator: type[Operator], extended: bool) -> list[str]:
        offered = list(self.dtypes.get(operator.name, ()))
        if not (self.promise.dtypes.get(operator.name) or self.promise.usual_dtypes):
            offered = self._base.usual_dtypes(operator, extended) or offered
        return [each for each in offered if extended or each not in self.promise.optional_dtypes]

    def takes_extended(self, asked: bool = False) -> bool:
        return asked

    def check_aborts(self, case: Case) -> None:
        self._base.check_aborts(case)

    def roundings(self, case: Case) -> tuple[Rounding, ...]:
        return self._base.roundings(case)

    def with_tolerance(self, case: Case) -> Case:
        return self._base.with_tolerance(case)

    def ram_needed(self, case: Case) -> int:
        return self._base.ram_needed(case)

    def _dtypes(self) -> Mapping[str, tuple[str, ...]]:
        """With a base, the file's tables add to what that has. Without one, they are all."""
        promise, dtypes = self.promise, {}
        for name in dict.fromkeys(
            [*promise.dtypes, *(self._base.dtypes if self.file.base else ())]
        ):
            operator = spec_named(name).operator
            possible = [*operator.dtypes, *["float16"] * bool(operator.in_float16)]
            if own := promise.dtypes.get(name):
                if odd := [each for each in own if each not in possible]:
                    raise UnsupportedError(f"{name} has no {odd[0]}. Use {', '.join(possible)}.")
            elif promise.usual_dtypes is not None:
                offered = self._base.dtypes.get(name, possible) if self.file.base else possible
                own = tuple(each for each in promise.usual_dtypes if each in offered)
            else:
                own = self._base.dtypes.get(name, operator.dtypes)
            if own:
                dtypes[name] = own
            elif name in promise.dtypes:
                raise InputError(f"{name} has none of these dtypes. Use {', '.join(possible)}.")
        return dtypes

    @contextmanager
    def _errors_placed(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            reason = str(error).rpartition(f"{self._path.name}: ")[2]
            raise InputError(f"{self._path}: {reason}") from None
