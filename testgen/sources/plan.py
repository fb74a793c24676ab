"""Reads a plan file into jobs, one for each suite folder."""

import math
import os
import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from testgen.cases.requests import SUITE_OPTIONS
from testgen.errors import InputError
from testgen.limits import MAX_CASES, MAX_PLAN_BYTES, LimitError
from testgen.model.parameters import DATA, FLAG, INTEGER, RANGE, Kind, Parameter, choice
from testgen.ops import OPERATORS, spec_named
from testgen.ops.rounding_rules import ROUNDING
from testgen.runtimes import RUNTIMES, is_runtime_file, name_of
from testgen.sources.names import as_file_name, folder_name
from testgen.textfile import read_toml_text, syntax_hint

# What a default suite or a model counts for, before its cases are made.
_CASES_IN_A_WHOLE_SUITE = 500


def _text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise TypeError
    return value.strip()


def _path(value: Any) -> Path:
    path = Path(as_file_name(_text(value)).replace("\\", "/"))
    return path.expanduser() if path.parts[:1] == ("~",) else path


def _number(value: Any) -> float:
    if isinstance(value, bool):
        raise TypeError
    return float(str(value).strip().removesuffix("%"))


def _runtime(value: Any) -> Any:
    return _path(value) if is_runtime_file(_text(value)) else _BUILT_IN.parse(value)


_BUILT_IN = choice(*RUNTIMES)
_PATH, _ANY = Kind("", "a path in quotes", _path), Kind("", "", lambda value: value)
_COMMON = (
    Parameter("name", Kind("", "text in quotes", _text), ""),
    Parameter("out", _PATH, ""),
    Parameter("runtime", _BUILT_IN._replace(parse=_runtime), ""),
    Parameter("seed", INTEGER, ""),
    ROUNDING,
    SUITE_OPTIONS["dtype"],
    Parameter("emit_tflite", FLAG, ""),
    Parameter("standalone", FLAG, ""),
    Parameter("allow_aborts", FLAG, ""),
    SUITE_OPTIONS["framework"],
)
_OPERATOR = Parameter("operator", choice(*OPERATORS), "")
_OF_OPERATORS = (
    _OPERATOR,
    Parameter("extended", FLAG, ""),
    *(SUITE_OPTIONS[name] for name in ("level", "count", "bias_bits")),
)
_OF_MODELS = (
    Parameter("model", _PATH, ""),
    Parameter("input_data", _PATH, ""),
    Parameter("input_range", RANGE, ""),
    Parameter("whole", FLAG, ""),
    Parameter("layers", _ANY, ""),
    Parameter("fit", Kind("", "a target in quotes", _text), ""),
)

_TEXT, _NUMBER = Kind("", "text in quotes", _text), Kind("", "a number", _number)
# The options of `testgen run`, by what they take. A repeated one has its argument's name here.
_REPEATED = {
    "target": ("target", _TEXT),
    **{key: (key, _TEXT) for key in ("only", "exclude", "sanitize")},
    **{key: (f"{key}s", _TEXT) for key in ("define", "cflag", "link_flag")},
    **{key: (f"{key}s", _PATH) for key in ("include", "kernel_source")},
    "library": ("libraries", _PATH),
}
_REPEATED |= {name: (name, kind) for name, kind in _REPEATED.values()} | {
    "targets": _REPEATED["target"]
}
_SINGLE = {
    **dict.fromkeys(("runtime_root", "build_dir", "known_failures", "baseline"), _PATH),
    **dict.fromkeys(("save_baseline", "html", "junit", "json", "coverage"), _PATH),
    **dict.fromkeys(("runner", "compiler", "console"), _TEXT),
    **dict.fromkeys(("vector_length", "read_slack", "alignment"), INTEGER),
    **dict.fromkeys(("tolerance", "timeout", "max_slowdown"), _NUMBER),
    **dict.fromkeys(("fail_on_skip", "update_known_failures", "no_suspects"), FLAG),
    **dict.fromkeys(("verbose", "debug"), FLAG),
}
_OF_THE_RUN = _REPEATED.keys() | _SINGLE.keys()


class Job(NamedTuple):
    where: str
    """Its place in the plan, for messages."""
    out: Path
    options: Mapping[str, Any]
    """With `operator` or `model`."""
    sweeps: Mapping[str, list[Any]]

    @property
    def size(self) -> int:
        """In cases, or roughly so."""
        options, general = self.options, {each.name for each in (*_COMMON, *_OF_OPERATORS)}
        whole = "model" in options or not (
            self.sweeps or options.keys() - general or "count" in options
        )
        each = options.get("count", 1) * len(options.get("dtype", [None]))
        return (
            _CASES_IN_A_WHOLE_SUITE if whole else each * math.prod(map(len, self.sweeps.values()))
        )

    def combinations(self) -> Iterator[dict[str, Any]]:
        for values in product(*self.sweeps.values()):
            yield dict(zip(self.sweeps, values, strict=True))


class Plan(NamedTuple):
    jobs: list[Job]
    run_options: dict[str, Any]
    """As the arguments of `run_suite`, with a list under `target`."""


def read_plan(path: Path) -> Plan:
    text = read_toml_text(path, MAX_PLAN_BYTES)
    try:
        plan = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError, ValueError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}.{syntax_hint(text, str(error))}"
        ) from None
    tables = [plan.pop(key) for key in list(plan) if _key(key) == "suite"]
    suites = [suite for each in tables for suite in (each if isinstance(each, list) else [each])]
    of_the_run = {key: plan.pop(key) for key in list(plan) if _key(key) in _OF_THE_RUN}
    for key in [key for key in plan if _key(key) == "run" and isinstance(plan[key], dict)]:
        of_the_run |= plan.pop(key)
    reader = _Reader(path, text, plan)
    run_options = reader.run_options(of_the_run)
    if not all(isinstance(suite, dict) for suite in suites):
        raise InputError(f"{reader.place(0, 'suite')}: write each suite as a [[suite]] table.")
    jobs = [job for number, suite in enumerate(suites, 1) for job in reader.jobs(number, suite)]
    reader.check_defaults()
    if not jobs:
        raise InputError(f'{path} has no suite. Add [[suite]], and under it operator = "conv2d".')
    if (size := sum(job.size for job in jobs)) > MAX_CASES:
        raise LimitError(
            f"{path} expands to {size:,} cases, beyond a plan's limit of {MAX_CASES:,}. "
            "Sweep over less, or split the plan."
        )
    folders: dict[str, Job] = {}
    for job in jobs:
        if (other := folders.setdefault(os.path.realpath(job.out), job)) is not job:
            raise InputError(
                f"{job.where} and {other.where} both write {job.out}. Give each a name."
            )
    return Plan(jobs, run_options)


def _key(spelling: str) -> str:
    return spelling.strip().lstrip("-").lower().replace("-", "_")


class _Reader:
    def __init__(self, path: Path, text: str, defaults: dict[str, Any]) -> None:
        self._path, self._lines, self._defaults = path, text.split("\n"), defaults
        headers = [
            n for n, line in enumerate(self._lines) if re.match(r"\s*\[+\s*suite\s*\]", line, re.I)
        ]
        self._starts = [0, *headers]
        self._unused = set(defaults)
        self._offered = {each.name for each in _COMMON} | {"suite"}

    def place(self, number: int, key: str | None = None) -> str:
        """Of a key of the numbered suite, or of its header. Suite 0 is the top of the file."""
        start = self._starts[number] if number < len(self._starts) else 0
        if key:
            pattern = re.compile(rf"""(^|[{{,])\s*(\[+\s*)?["']?{re.escape(key)}["']?\s*[=.\]]""")
            lines = range(start, len(self._lines))
            start = next((n for n in lines if pattern.search(self._lines[n])), start)
        return f"{self._path}:{start + 1}"

    def jobs(self, number: int, suite: dict[str, Any]) -> Iterator[Job]:
        given = {_key(key): (0, key, value) for key, value in self._defaults.items()}
        own = {_key(key): (number, key, value) for key, value in suite.items()}
        if len(given) < len(self._defaults) or len(own) < len(suite):
            table = number if len(own) < len(suite) else 0
            raise InputError(f"{self.place(table)}: a key stands twice, in two spellings.")
        declared, swept = self._declared(number, given | own, own)
        self._offered |= declared.keys()
        options, sweeps = {}, {}
        for name, (table, key, value) in (given | own).items():
            if name not in declared:
                if table:
                    raise self._unknown(table, key, list(declared))
                continue
            self._unused.discard(key if table == 0 else given.get(name, (0, None))[1])
            values = self._values(table, key, declared[name], value)
            if name in ("runtime", "dtype") or (name == "input_data" and "model" in declared):
                options[name] = values
            elif len(values) == 1:
                options[name] = values[0]
            elif name in swept:
                sweeps[name] = values
            else:
                raise InputError(
                    f"{self.place(table, key)}: {key} takes one value. Use several suites."
                )
        yield from self._for_each_runtime(number, options, sweeps, own_folder="out" in own)

    def run_options(self, given: Mapping[str, Any]) -> dict[str, Any]:
        options: dict[str, Any] = {}
        for key, value in given.items():
            if _key(key) not in _OF_THE_RUN:
                raise self._unknown(0, key, sorted(_OF_THE_RUN))
            name, kind = _REPEATED.get(_key(key)) or (_key(key), _SINGLE[_key(key)])
            if name in options:
                raise InputError(f"{self.place(0, key)}: a key stands twice, in two spellings.")
            if name == "sanitize" and isinstance(value, bool):
                options[name] = value
                continue
            if name == "target" and isinstance(value, str):
                value = value.split(",")
            items = value if isinstance(value, list) and _key(key) in _REPEATED else [value]
            try:
                values = list(map(Parameter(_key(key), kind, "").parse, items))
            except InputError as error:
                raise InputError(f"{self.place(0, key)}: {error}") from None
            if name == "target":
                values = [_path(each) if each.endswith(".toml") else each for each in values]
            values = [self._path.parent / v if isinstance(v, Path) else v for v in values]
            options[name] = tuple(values) if _key(key) in _REPEATED else values[0]
        return options

    def check_defaults(self) -> None:
        for key in self._defaults:
            if key in self._unused and _key(key) not in self._offered - {"suite"}:
                raise self._unknown(0, key, sorted(self._offered | _OF_THE_RUN))

    def _declared(
        self, number: int, given: Mapping[str, Any], own: Mapping[str, Any]
    ) -> tuple[dict[str, Parameter], set[str]]:
        """The keys that this suite takes, and those that can be swept."""
        if "model" in own and "operator" in own:
            raise InputError(f"{self.place(number)}: a suite has an operator or a model, not both.")
        if "model" in own or ("model" in given and "operator" not in own):
            return {each.name: each for each in (*_COMMON, *_OF_MODELS)}, set()
        if "operator" not in given:
            for table, key, _ in own.values():
                if get_close_matches(_key(key), ("operator", "model")):
                    raise self._unknown(table, key, ["operator", "model"])
            raise InputError(f"{self.place(number)}: this suite needs an operator or a model.")
        table, key, value = given["operator"]
        options = spec_named(self._values(table, key, _OPERATOR, value)[0]).options
        declared = {each.name: each for each in (*_COMMON, *_OF_OPERATORS, *options)}
        return declared, {each.name for each in options}

    def _values(self, table: int, key: str, parameter: Parameter, value: Any) -> list[Any]:
        """A list is a sweep, unless it is of numbers that together make one value."""
        parameter = parameter._replace(kind=_PATH) if parameter.kind is DATA else parameter
        if parameter.name in ("dtype", "runtime") and isinstance(value, str):
            value = value.split(",")
        items = value if isinstance(value, list) and parameter.kind is not _ANY else [value]
        if parameter.kind is not _PATH and parameter.name not in ("name", "fit", "runtime"):
            items = [unicodedata.normalize("NFKC", i) if isinstance(i, str) else i for i in items]
        try:
            if len(items) > 1 and all(isinstance(item, int | float) for item in items):
                return [parameter.parse(value)]
        except InputError:
            pass
        try:
            if not items or any(isinstance(item, dict) for item in items):
                raise InputError(f"{key} needs a value, or a list of them.")
            values = list(map(parameter.parse, items))
        except InputError as error:
            raise InputError(f"{self.place(table, key)}: {error}") from None
        if parameter.kind is _ANY:
            return values
        return [self._path.parent / v if isinstance(v, Path) else v for v in dict.fromkeys(values)]

    def _for_each_runtime(
        self, number: int, options: dict[str, Any], sweeps: dict[str, list[Any]], own_folder: bool
    ) -> Iterator[Job]:
        source = options["model"].stem if "model" in options else options["operator"]
        name = folder_name(options.pop("name", source))
        out, runtimes = (
            options.pop("out", self._path.parent / "generated"),
            options.pop("runtime", ["reference"]),
        )
        if "model" in options and "dtype" in options:
            dtypes = [None] if options["model"].suffix == ".tflite" else options["dtype"]
            if len(dtypes) > 1:
                raise InputError(
                    f"{self.place(number)}: a model is converted to one dtype. Use several suites."
                )
            options["dtype"] = dtypes[0]
        if str(options.get("fit")).endswith(".toml"):
            options["fit"] = self._path.parent / _path(options["fit"])
        for runtime in runtimes:
            folder = (
                out if own_folder and len(runtimes) == 1 else out / f"{name}-{name_of(runtime)}"
            )
            yield Job(self.place(number), folder, {**options, "runtime": str(runtime)}, sweeps)

    def _unknown(self, table: int, key: str, names: list[str]) -> InputError:
        if table and _key(key) in _OF_THE_RUN:
            remedy = "It holds for the whole run, so put it above the first [[suite]]."
        elif _key(key).replace("_", "-") in OPERATORS:
            remedy = f'Write [[suite]], and under it operator = "{key}".'
        else:
            nearest = get_close_matches(_key(key), names, 1, cutoff=0)[0].replace("_", "-")
            remedy = f"The nearest is '{nearest}'."
        return InputError(f"{self.place(table, key)}: unknown key {key!r}. {remedy}")
