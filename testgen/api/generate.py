"""Making suites."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from itertools import filterfalse
from os import PathLike
from pathlib import Path
from typing import Any

from testgen.cases.formats import Format, check_has_cases, formats_of
from testgen.cases.realistic import REALISTIC, realistic_cases, realistic_recipes
from testgen.cases.requests import SUITE_OPTIONS, Requested, usual_dtype
from testgen.errors import InputError, UnsupportedError
from testgen.limits import check_size, check_suite_size
from testgen.model.case import Case, Skipped
from testgen.model.operator import Operator
from testgen.model.parameters import DATA, parse_all
from testgen.model.whole_model import is_whole
from testgen.ops import spec_named
from testgen.quant.arrays import Array
from testgen.runtimes import Runtime, name_of, runtime_named
from testgen.suite import Suite
from testgen.suite.write import write
from testgen.user_path import given_path


def generate(
    operator: str,
    out: str | PathLike[str] | None = None,
    *,
    runtime: str = "reference",
    seed: int = 0,
    rounding: str | None = None,
    emit_tflite: bool = False,
    standalone: bool = False,
    allow_aborts: bool = False,
    framework: str = "gtest",
    **options: Any,
) -> Suite:
    """Writes what `testgen <operator>` writes. The arguments are that command's options."""
    cases, requested = cases_for(operator, runtime, seed, rounding=rounding, **options)
    return write_suite(
        cases,
        Path("generated", f"{operator}-{name_of(runtime)}") if out is None else out,
        runtime,
        seed=seed,
        rounding=rounding,
        emit_tflite=emit_tflite,
        standalone=standalone,
        allow_aborts=allow_aborts,
        skip_unsupported=not requested,
        framework=framework,
    )


def cases_for(
    operator: str,
    runtime: str,
    seed: int,
    dtype: str | Sequence[str] | None = None,
    bias_bits: int | None = None,
    rounding: str | None = None,
    level: str | None = None,
    count: int | None = None,
    extended: bool = False,
    **options: Any,
) -> tuple[Iterator[Case], bool]:
    """The cases, and whether the options ask for a shape and not for the default suite."""
    spec, chosen = spec_named(operator), runtime_named(runtime)
    values = parse_all(spec.options, options)
    given = [option for option in spec.options if options.get(option.name) is not None]
    selected = {o.name: values[o.name] for o in given if o.name in spec.selectors}
    requested = count is not None or any(
        values[option.name] is not False for option in given if option.name not in selected
    )
    usual = usual_dtype(values) if requested else None
    formats = chosen_formats(spec.operator, chosen, dtype, bias_bits, usual, extended)
    if rounding is not None and all(each.dtype.startswith("float") for each in formats):
        raise InputError("float32 has no rounding rule. Drop --rounding.")
    if not requested:
        depth = SUITE_OPTIONS["level"].parse(level)
        if depth == REALISTIC:
            recipes = realistic_recipes(spec.operator, spec.recipe)
            return realistic_cases(recipes, formats, seed, chosen.fitted), False
        extended = chosen.takes_extended(extended)
        return spec.families.cases(formats, depth, seed, extended, chosen.fitted, **selected), False
    if level is not None:
        raise InputError("--level chooses a default suite. Drop it, or drop the shape options.")
    takes_bools = any(each.dtype == "bool" for each in formats) or any(
        "bool" in port.dtypes for port in spec.operator.read_ports
    )
    arrays = {
        option.name.removesuffix("_data"): _user_array(
            values[option.name], option.flag, takes_bools
        )
        for option in given
        if option.kind is DATA
    }
    asked = {option.name: values[option.name] for option in given if option.kind is not DATA}
    recipe = spec.recipe.requested(spec.operator, asked, arrays, formats)
    return Requested(recipe, formats, seed, SUITE_OPTIONS["count"].parse(count)), True


def _user_array(source: Any, flag: str, may_be_bool: bool) -> Array:
    from testgen.sources.npy import user_array

    return user_array(source, flag, may_be_bool)


def write_suite(
    cases: Iterable[Case | Skipped],
    out: str | PathLike[str],
    runtime: str = "reference",
    *,
    seed: int = 0,
    rounding: str | None = None,
    emit_tflite: bool = False,
    standalone: bool = False,
    skip_unsupported: bool = False,
    allow_aborts: bool = False,
    framework: str = "gtest",
) -> Suite:
    """Writes the cases as a suite, with the results and tolerances that hold for this runtime.

    A case that the runtime cannot take is an error or, with `skip_unsupported`, listed as skipped.
    """
    folder, chosen = given_path("--out", out), runtime_named(runtime)
    rules = chosen.rules_named(rounding)
    if (framework := SUITE_OPTIONS["framework"].parse(framework)) == "unity":
        _check_suits_unity(chosen, standalone)
    if standalone and chosen.own_library() is not None:
        raise InputError("A runtime file cannot be used with --standalone. Drop that option.")
    if isinstance(cases, Sized):
        check_suite_size(sum(isinstance(case, Case) for case in cases), 0, "Split it.")
    bound, skipped, identifiers = [], [], set()
    elements = 0
    for case in cases:
        if isinstance(case, Skipped):
            skipped.append(case)
            continue
        if case.identifier in identifiers:
            raise InputError(f"Two cases are named {case.name!r}. Give each its own name.")
        if case.is_float16 and (standalone or emit_tflite):
            raise InputError("float16 cannot be used with --standalone or --emit-tflite.")
        identifiers.add(case.identifier)
        for name, tensor in case.tensors.items():
            check_size(f"The {name}", tensor.data.shape)
            elements += tensor.data.size
        check_suite_size(len(identifiers), elements, "Split it.")
        try:
            bound.append(chosen.bind(case, rules, allow_aborts))
        except UnsupportedError as reason:
            if not skip_unsupported:
                raise UnsupportedError(
                    f"{reason}, or another runtime (case {case.name})."
                ) from None
            skipped.append(Skipped(case.name, str(reason).partition(";")[0]))
    if not bound:
        why = f": {skipped[0].reason.rstrip('.')}" if skipped else ""
        raise InputError(
            f"There is no case that {chosen.name} can take, so nothing was written{why}."
        )
    suite = Suite(folder, chosen.source, seed, bound, skipped, standalone, framework=framework)
    write(suite, _with_models(bound, skip_unsupported) if emit_tflite else [])
    return suite


def _check_suits_unity(runtime: Runtime, standalone: bool) -> None:
    if standalone:
        raise InputError("A suite for Unity needs nothing of testgen's already. Drop --standalone.")
    if runtime.built_in != "reference":
        raise InputError(
            f"The adapters for {runtime.built_in} are C++, and a suite for Unity is C. "
            "Drop --runtime, or describe your own adapters in a runtime file."
        )


def _with_models(cases: list[Case], skip_unsupported: bool) -> list[Case]:
    modelled = []
    for case in filterfalse(is_whole, cases):
        try:
            case.operator.tflite(case)
            modelled.append(case)
        except UnsupportedError as reason:
            if not skip_unsupported:
                raise UnsupportedError(
                    f"A .tflite model has {reason}, or drop --emit-tflite."
                ) from None
    return modelled


def chosen_formats(
    operator: type[Operator],
    runtime: Runtime,
    dtype: str | Sequence[str] | None,
    bias_bits: int | None,
    usual: str | None,
    extended: bool = False,
) -> list[Format]:
    """`usual` is the dtype for a given shape. A default suite has none, and takes them all."""
    if dtype is None:
        offered = runtime.usual_dtypes(operator, extended) or ["int8"]
        dtypes = offered if usual is None else [usual if usual in operator.dtypes else offered[0]]
    else:
        names = dtype.split(",") if isinstance(dtype, str) else dtype
        dtypes = list(dict.fromkeys(map(SUITE_OPTIONS["dtype"].parse, names)))
    for name in dtypes:
        check_has_cases(operator, name)
        try:
            runtime.check_dtype(operator.name, name)
        except UnsupportedError as reason:
            raise UnsupportedError(f"{runtime.name} has {reason}.") from None
    formats = formats_of(operator, dtypes)
    if bias_bits is None:
        return [each for each in formats if usual is None or each != ("int16", 32)]
    width = int(SUITE_OPTIONS["bias_bits"].parse(bias_bits))
    if "int16" not in dtypes:
        raise InputError("--bias-bits is for 16x8. Add --dtype int16, or drop it.")
    if width not in operator.bias_widths:
        raise UnsupportedError(f"{operator.name} has no {width}-bit bias. Drop --bias-bits.")
    return [each for each in formats if each.dtype != "int16" or each.bias_bits == width]
