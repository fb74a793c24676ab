"""The steps from tensors to a case. They follow from the operator's ports and methods."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np

from testgen.errors import InputError
from testgen.model import checks
from testgen.model.case import Case
from testgen.model.output_scale import ValueRange
from testgen.model.ports import Port, Shapes, by_name, each_named
from testgen.model.prepared import flattened
from testgen.model.tensor import QuantizationType, Tensor, Tensors, shapes_of
from testgen.quant.arrays import Array, all_finite
from testgen.quant.bounds import Bounds, Inexact, Precision
from testgen.quant.rounding import Rounding, rounding_named
from testgen.quant.scheme import Quantization

if TYPE_CHECKING:
    from testgen.model.operator import Operator

Output = Quantization | QuantizationType | None


def assemble(
    operator: "Operator",
    name: str,
    tensors: Tensors,
    *,
    output: Output = None,
    output_range: ValueRange | None = None,
    rounding: Rounding | str | None = None,
    aims: Iterable[str] = (),
    **more: Any,
) -> Case:
    """A case with its expected output.

    The output's scale follows the operator's rule, unless `output_range` or a Quantization in
    `output` fixes it. In `more`, a state port's name gives its Quantization, and params such as
    `multiplier` replace those that the scales would give.
    """
    shapes = checks.output_shapes(operator, shapes_of(tensors))
    tensors = {name: tensors[name] for name, _ in each_named(operator.read_ports, tensors)}
    checks.check_types(operator, tensors)
    scales = {port.name: more.pop(port.name, None) for port in operator.written_ports}
    if is_plain(operator, tensors):
        if more or any(each is not None for each in (output, output_range, rounding)):
            dtype = next(iter(tensors.values())).dtype
            raise InputError(f"A {dtype} case takes no output quantization and no rounding.")
    elif isinstance(output, Quantization):
        if output_range is not None:
            raise InputError("Give the output's Quantization or its range, not both.")
        scales["output"] = output
    elif more and output is None and output_range is None:
        scales["output"] = Quantization(np.ones(1))
    elif _has_scaled_output(operator, tensors):
        scales["output"] = operator.output_scale.chosen(operator, tensors, output, output_range)

    for written, port in each_named(operator.written_ports, shapes):
        dtype = operator.dtypes_of(port, tensors)[0]
        tensors[written] = Tensor(np.zeros(shapes[written], dtype), scales[port.name])
    checks.check_types(operator, tensors, operator.written_ports)
    prepared = prepared_params(operator, tensors)
    params = told_params(operator, tensors) | prepared | _ready(operator, more, prepared)
    rule = _rule(operator, tensors, rounding)
    return finished(Case(name, operator, params, tensors, rule, 0, tuple(map(str, aims))))


def _has_scaled_output(operator: "Operator", inputs: Tensors) -> bool:
    port = operator.ports[-1]
    return not (port.holds_indices or operator.dtypes_of(port, inputs)[0] in ("bool", "float32"))


def reassembled(operator: "Operator", case: Case, tensors: Tensors) -> Case:
    inputs = {
        name: each for name, each in {**case.inputs, **tensors}.items() if name not in case.outputs
    }
    inputs = dict(operator.with_legal_values(inputs))
    ports = each_named(operator.written_ports, case.outputs)
    scales: dict[str, Any] = {port.name: case.tensors[name].quantization for name, port in ports}
    return assemble(operator, case.name, inputs, rounding=case.rounding, aims=case.aims, **scales)


def finished(case: Case) -> Case:
    """Gives a case that is being made its expected results and, for floats, their tolerance.

    In place, since making each case twice would slow every suite.
    """
    arrays, precision = results(case)
    tensors = {**case.tensors, **{name: _written(case, name, arrays[name]) for name in arrays}}
    vars(case).update(
        tensors=MappingProxyType(tensors), tolerance=precision.tolerance, precision=precision
    )
    return case


def _written(case: Case, name: str, values: Array) -> Tensor:
    if values.dtype.kind == "f" and not (case.special or all_finite(values)):
        index = np.argwhere(~np.isfinite(values))[0].tolist()
        raise InputError(
            f"The {name} would hold {values[tuple(index)]} at {index}. "
            f"Give data for which {case.operator.name} has finite results."
        )
    return Tensor(values, case.tensors[name].quantization, special=case.special)


def results(case: Case) -> tuple[dict[str, Array], Precision]:
    """The right values of every tensor that the kernel writes."""
    operator, precision = case.operator, Precision()
    if is_plain(operator, case.tensors):
        values, precision = _real(case), Precision(0.0)
    else:
        values = evaluated(case, case.prepared)
    if isinstance(values, Inexact):
        values, precision = values.values, values.precision(case.params.get("clamp"))
    return stored(case, values), precision


def real_values(case: Case) -> Any:
    """Of a plain case, before any clamp."""
    values = _real(case)
    return values.values if isinstance(values, Inexact) else values


def _real(case: Case) -> Any:
    arrays = {name: tensor.data for name, tensor in case.tensors.items()}
    with np.errstate(all="ignore"):  # A result that is not finite is wanted, or else refused.
        return case.operator.real(*arguments(case.operator.read_ports, arrays))


def evaluated(case: Case, params: Any) -> Any:
    operator = case.operator
    if case.rounding is Rounding.FLOAT64 and not operator.may_scale_in_float64:
        raise InputError(f"{operator.name} has no float64 rounding. Only fully-connected has.")
    return operator.evaluate(params, *arguments(operator.ports, case.tensors), case.rounding)


def moved_codes(operator: "Operator", inputs: Sequence[Any]) -> Any:
    """`real` of the codes less their zero point, which all the tensors but indices share."""
    centred = ([t.levels for t in x] if isinstance(x, list) else x.levels for x in inputs)
    zero_point = (inputs[0][0] if isinstance(inputs[0], list) else inputs[0]).zero_point
    moved = operator.real(*centred)
    if operator.ports[-1].holds_indices:
        return moved
    return [each + zero_point for each in moved] if isinstance(moved, list) else moved + zero_point


def bounds(case: Case) -> Bounds:
    usual = _usual_bounds(case)
    if not (case.special and case.output.dtype == "float32"):
        return usual
    # A kernel that applies the clamp that it is told turns an infinity into the largest float.
    has_clamp = "clamp" in case.params
    return usual._replace(signed_zeros=case.operator.signed_zeros, may_saturate=has_clamp)


def _usual_bounds(case: Case) -> Bounds:
    clamp_only = Bounds(case.params.get("clamp"))
    if not case.tolerance or case.output.dtype != "float32":
        return clamp_only
    derived, found = case.precision or results(case)[1]
    if case.tolerance > derived:  # Someone has widened it on purpose.
        return Bounds(found.range or clamp_only.range)
    return found._replace(range=found.range or clamp_only.range)


def stored(case: Case, values: Any) -> dict[str, Array]:
    """What `real` or `evaluate` gave, as the tensors hold it."""
    named = by_name(case.operator.written_ports, values)
    return {name: case.clamped(np.asarray(each), name) for name, each in named.items()}


def is_plain(operator: "Operator", tensors: Tensors) -> bool:
    """Whether `real` gives the results, and not `prepare` and `evaluate`."""
    return hasattr(operator, "real") and next(iter(tensors.values())).quantization is None


def told_params(operator: "Operator", tensors: Tensors) -> dict[str, Any]:
    """Those that follow from the settings."""
    params: dict[str, Any] = {}
    for name, way in operator.ways.items():
        params |= way.told(name, operator, tensors)
    return params


def prepared_params(operator: "Operator", tensors: Tensors) -> dict[str, Any]:
    """Those that follow from the scales."""
    if is_plain(operator, tensors):
        return {}
    prepared = operator.prepare(*arguments(operator.ports, tensors))
    return {} if prepared is None else flattened(prepared)


def check_stored(operator: "Operator", params: Mapping[str, Any], tensors: Tensors) -> None:
    written = dict(each_named(operator.written_ports, tensors))
    inputs: Shapes = {name: each.shape for name, each in tensors.items() if name not in written}
    fits = checks.output_shapes(operator, inputs) == {n: tensors[n].shape for n in written}
    if fits:
        checks.check_types(operator, tensors)
        told, prepared = told_params(operator, tensors), prepared_params(operator, tensors)
        fits = all(params.get(name) == value for name, value in told.items()) and all(
            name in params and np.size(params[name]) == np.size(value)
            for name, value in prepared.items()
        )
    if not fits:
        raise InputError("Its pads, multipliers or output do not fit its shapes.")


def arguments(ports: Sequence[Port], named: Mapping[str, Any]) -> list[Any]:
    return [port.argument(named) for port in ports]


def _rule(operator: "Operator", tensors: Tensors, asked: Rounding | str | None) -> Rounding | None:
    usual = operator.usual_rounding(tensors)
    if asked is not None and usual is None:
        dtype = next(iter(tensors.values())).dtype
        raise InputError(f"{operator.name} has no rounding rule for {dtype}.")
    return usual if asked is None else rounding_named(asked)


def _ready(
    operator: "Operator", ready: Mapping[str, Any], prepared: Mapping[str, Any]
) -> dict[str, Any]:
    """A single value stands for each channel's."""
    if not ready:
        return {}
    declared = {each.name: each for each in operator.params if each.name in prepared}
    if ready.keys() != declared.keys():
        raise InputError(f"Give all of {', '.join(declared) or 'nothing'}, or none of them.")
    parsed = {name: declared[name].parse(value) for name, value in ready.items()}
    for name, values in parsed.items():
        if isinstance(values, tuple):
            count = len(prepared[name])
            if len(values) not in (1, count):
                raise InputError(f"Give the {name} with 1 or {count} values.")
            parsed[name] = values * (count // len(values))
    return parsed
