"""Changes to a case's tensors and scales. Each gives a whole case, or raises InputError."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from testgen.analysis.wrapped_sums import scales_weighted_sums
from testgen.cases.draw import Draw
from testgen.errors import InputError
from testgen.model.calibration import bias_quantization
from testgen.model.case import Case
from testgen.model.operator import Operator
from testgen.model.output_scale import AS_INPUT
from testgen.model.ports import Port, PortKind, each_named, shape_from
from testgen.model.prepared import has_multiplier
from testgen.model.tensor import Tensor, Tensors
from testgen.quant.arrays import Array, all_within, keep_bits
from testgen.quant.scheme import Quantization

_LARGEST_NEW_BIAS = 300
# Wider weights would overflow the sums.
_LARGEST_NEW_WEIGHT = 127


def remade(case: Case, tensors: Tensors, operator: Operator | None = None) -> Case:
    """With just these inputs. A written tensor among them gives its quantization."""
    written = {name: tensors.get(name, each) for name, each in case.outputs.items()}
    ports = each_named(case.operator.read_ports, tensors)
    inputs = _with_bias_scales(case, {name: tensors[name] for name, _ in ports}, written)
    kept = {name: case.tensors.get(name, each) for name, each in inputs.items()}
    return (operator or case.operator).rebuilt(replace(case, tensors={**kept, **written}), inputs)


def _with_bias_scales(case: Case, inputs: Tensors, written: Tensors) -> dict[str, Tensor]:
    tensors, inputs = {**inputs, **written}, dict(inputs)
    for name, port in each_named(case.operator.read_ports, inputs):
        if port.scale_of and inputs[name].quantization is not None:
            first, weights = (tensors[each] for each in port.scale_of)
            inputs[name] = Tensor(inputs[name].data, bias_quantization(first, weights))
    return inputs


def with_levels(tensor: Tensor, values: Array, quantization: Quantization | None = None) -> Tensor:
    """What lies beyond the type is clipped."""
    quantization = quantization or tensor.quantization
    if tensor.dtype == "float32":
        return tensor.with_data(values.astype(np.float32))
    if quantization is not None:
        values = values + quantization.spread(quantization.zero_point, values.shape)
    return Tensor(np.clip(values, *tensor.code_range).astype(tensor.data.dtype), quantization)


def is_conversion(operator: Operator) -> bool:
    """Its params follow from its scales and settings in each convention's own way."""
    return not (hasattr(operator, "real") or has_multiplier(operator.Params))


def has_free_scales(case: Case) -> bool:
    return case.input.quantization is not None and not is_conversion(case.operator)


def shares_one_scale(case: Case) -> bool:
    return case.operator.output_scale is AS_INPUT


def sharing_a_scale(case: Case, name: str) -> list[str]:
    """This tensor, and any that must keep its scale and zero point."""
    quantized = [each for each, tensor in case.tensors.items() if tensor.quantization is not None]
    return quantized if shares_one_scale(case) else [name]


def with_zero_point(case: Case, name: str, zero_point: int) -> Case:
    tensors = dict(case.tensors)
    for each in sharing_a_scale(case, name):
        tensor = tensors[each]
        assert tensor.quantization is not None
        quantization = replace(tensor.quantization, zero_point=np.array([zero_point]))
        tensors[each] = with_levels(tensor, tensor.levels, quantization)
    return remade(case, tensors)


def with_unit_scales(case: Case) -> Case:
    return _rescaled(case, lambda scale, port: np.ones(1))


def with_dyadic_scales(case: Case) -> Case:
    return _rescaled(case, lambda scale, port: keep_bits(scale.astype(np.float64), 1))


def with_finer_steps(case: Case) -> Case:
    """The same codes, with room for them between a fused activation's bounds."""
    return _rescaled(
        case, lambda scale, port: scale if port.kind is PortKind.CONSTANT else scale / 128
    )


def _rescaled(case: Case, change: Callable[[Array, Port], Array]) -> Case:
    if not has_free_scales(case):
        raise InputError("It has no scales to change.")
    tensors = dict(case.tensors)
    for name, tensor in case.tensors.items():
        if tensor.quantization is not None:
            scale = change(tensor.scale, case.ports[name])
            tensors[name] = tensor.with_quantization(
                scale=scale,
                zero_point=tensor.zero_point[: scale.size],
                axis=tensor.quantization.axis if scale.size > 1 else None,
            )
    return remade(case, tensors)


def with_small_numbers(case: Case, seed: int) -> Case:
    """Whole numbers of one digit, at scale 1."""
    draw, tensors = Draw(seed, "small"), {}
    for name, tensor in case.inputs.items():
        values = draw.integers(1, 3, tensor.shape) * (draw.signs(tensor.shape) if seed else 1)
        tensors[name] = with_levels(tensor, values)
    case = remade(case, tensors)
    return with_unit_scales(case) if has_free_scales(case) else case


def with_new_numbers(case: Case, seed: int) -> Case:
    """From all of each type. The scales of sums with weights are fitted to them again."""
    draw, operator = Draw(seed, "new"), case.operator
    inputs = {name: _new_tensor(case, name, draw) for name in case.inputs}
    has_weights = any(port.kind is PortKind.CONSTANT for port in operator.ports)
    if not (has_weights and has_free_scales(case)):
        return remade(case, inputs)
    states = {}
    if operator.has_state:  # A bias may be at a state's scale, so that is fitted first.
        biases = {name for name, port in case.ports.items() if port.scale_of and port.optional}
        unbiased = {name: each for name, each in inputs.items() if name not in biases}
        fitted = operator.assemble(case.name, unbiased).outputs
        states = {n: t for n, t in fitted.items() if case.ports[n].kind is PortKind.STATE}
        inputs = _with_bias_scales(case, inputs, fitted)
    scales = {name: each.quantization for name, each in states.items()}
    return operator.assemble(case.name, inputs, rounding=case.rounding, aims=case.aims, **scales)


def _new_tensor(case: Case, name: str, draw: Draw) -> Tensor:
    tensor, port = case.tensors[name], case.ports[name]
    if tensor.dtype == "float32":
        return Tensor(draw.integers(1, 64, tensor.shape) / 16 * draw.signs(tensor.shape))
    lowest, highest = tensor.code_range
    if port.scale_of:
        lowest, highest = -_LARGEST_NEW_BIAS, _LARGEST_NEW_BIAS
    elif port.kind is PortKind.CONSTANT and tensor.bits > 8:
        lowest, highest = -_LARGEST_NEW_WEIGHT, _LARGEST_NEW_WEIGHT
    elif port.kind is PortKind.CONSTANT:
        lowest += 1
    elif tensor.quantization is None and tensor.bits > 16:
        every_byte = draw.integers(0, 255, tensor.data.nbytes).astype(np.uint8)
        return Tensor(every_byte.view(tensor.data.dtype).reshape(tensor.shape))
    elif tensor.bits > 16 or is_conversion(case.operator):
        return tensor
    return tensor.with_data(draw.integers(lowest, highest, tensor.shape).astype(tensor.data.dtype))


def with_sums_of(case: Case, earlier: Case) -> Case:
    """A single pixel's bias makes up for the products that have gone, so that a tie stays one."""
    port = next((port for port in case.operator.ports if port.scale_of), None)
    one_pixel = (earlier.output.data.size,) == (case.output.data.size,) == case.output.shape[-1:]
    dropped = earlier.bias is not None and case.bias is None
    if port is None or dropped or not (one_pixel and scales_weighted_sums(case)):
        raise InputError("No bias can make up for it.")
    case = case if port.name in case.tensors else with_optional(case, port, True)
    bias = case.tensors[port.name]
    before, after = (each.operator.accumulators(each).ravel() for each in (earlier, case))
    if not all_within(values := bias.data + (before - after), *bias.code_range):
        raise InputError("The bias cannot hold it.")
    return remade(case, {**case.inputs, port.name: with_levels(bias, values)})


def with_optional(case: Case, port: Port, wanted: bool) -> Case:
    """Without the port's tensor, or with one of ones."""
    tensors = {name: tensor for name, tensor in case.inputs.items() if name != port.name}
    if wanted:
        shape = (
            shape_from(port, case.operator.sizes(case.shapes)) if port.axes else case.input.shape
        )
        ones = np.ones(shape, case.operator.dtypes_of(port, tensors)[0])
        is_coded = case.input.quantization is not None and ones.dtype.kind in "iu"
        tensors[port.name] = Tensor(ones, Quantization(np.ones(1)) if is_coded else None)
    return remade(case, tensors)
