"""Changes to a case's tensors and scales. Each gives a whole case, or raises InputError."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from testgen.cases.draw import Draw
from testgen.errors import InputError
from testgen.model.case import Case
from testgen.model.operator import Operator
from testgen.model.tensor import Tensor
from testgen.ops.shared.layer import Layer
from testgen.ops.shared.weighted import Weighted, bias_quantization
from testgen.quant.arrays import Array, all_within, keep_bits
from testgen.quant.scheme import Quantization


def operands(case: Case) -> dict[str, Tensor]:
    return {role: tensor for role, tensor in case.tensors.items() if role != "output"}


def remade(case: Case, tensors: Mapping[str, Tensor], operator: Operator | None = None) -> Case:
    """With just these operands. An `output` among them gives the output's quantization."""
    tensors = dict(tensors)
    if "bias" in tensors and tensors["bias"].quantization is not None:
        quantization = bias_quantization(tensors["input"], tensors["filter"])
        tensors["bias"] = Tensor(tensors["bias"].data, quantization)
    kept = {role: case.tensors[role] for role in tensors if role in case.tensors}
    before = replace(case, tensors={**kept, "output": tensors.get("output", case.output)})
    return (operator or case.operator).rebuilt(before, tensors)


def levels(tensor: Tensor) -> Array:
    """Codes less their zero point, or the floats themselves."""
    if tensor.quantization is None:
        return tensor.data.astype(np.float64 if tensor.dtype == "float32" else np.int64)
    zero_point = tensor.quantization.spread(tensor.zero_point, tensor.shape)
    centred: Array = tensor.data.astype(np.int64) - zero_point
    return centred


def with_levels(tensor: Tensor, values: Array, quantization: Quantization | None = None) -> Tensor:
    """What lies beyond the type is clipped."""
    quantization = quantization or tensor.quantization
    if tensor.dtype == "float32":
        return Tensor(values.astype(np.float32))
    if quantization is not None:
        values = values + quantization.spread(quantization.zero_point, values.shape)
    return Tensor(np.clip(values, *tensor.code_range).astype(tensor.data.dtype), quantization)


def has_free_scales(case: Case) -> bool:
    """A conversion's params follow from its scales in each convention's own way."""
    return isinstance(case.operator, Layer) and case.input.quantization is not None


def with_zero_point(case: Case, role: str, zero_point: int) -> Case:
    assert isinstance(case.operator, Layer)
    tensors = dict(case.tensors)
    for each in ("input", "output") if case.operator.keeps_quantization else (role,):
        tensor = tensors[each]
        assert tensor.quantization is not None
        quantization = replace(tensor.quantization, zero_point=np.array([zero_point]))
        tensors[each] = with_levels(tensor, levels(tensor), quantization)
    return remade(case, tensors)


def with_unit_scales(case: Case) -> Case:
    return _rescaled(case, lambda scale: np.ones(1))


def with_dyadic_scales(case: Case) -> Case:
    return _rescaled(case, lambda scale: keep_bits(scale.astype(np.float64), 1))


def with_finer_steps(case: Case) -> Case:
    """The same codes, with room for them between a fused activation's bounds."""
    if not has_free_scales(case):
        raise InputError("It has no scales to change.")
    tensors = dict(case.tensors)
    for role in tensors.keys() - {"filter", "bias"}:
        tensor = tensors[role]
        assert tensor.quantization is not None
        finer = replace(tensor.quantization, scale=tensor.scale / 128)
        tensors[role] = Tensor(tensor.data, finer)
    return remade(case, tensors)


def _rescaled(case: Case, change: Callable[[Array], Array]) -> Case:
    if not has_free_scales(case):
        raise InputError("It has no scales to change.")
    tensors = dict(case.tensors)
    for role, tensor in tensors.items():
        assert tensor.quantization is not None
        scale = change(tensor.scale)
        zero_point, axis = tensor.zero_point[: scale.size], tensor.quantization.axis
        quantization = replace(
            tensor.quantization,
            scale=scale,
            zero_point=zero_point,
            axis=axis if scale.size > 1 else None,
        )
        tensors[role] = Tensor(tensor.data, quantization)
    return remade(case, tensors)


def with_small_numbers(case: Case, seed: int) -> Case:
    """Whole numbers of one digit, at scale 1."""
    draw, tensors = Draw(seed, "small"), {}
    for role, tensor in operands(case).items():
        values = draw.integers(1, 3, tensor.shape) * (draw.signs(tensor.shape) if seed else 1)
        tensors[role] = with_levels(tensor, values)
    case = remade(case, tensors)
    return with_unit_scales(case) if has_free_scales(case) else case


def with_new_numbers(case: Case, seed: int) -> Case:
    """From all of each type. A sum's output scale is fitted to them again."""
    draw, tensors = Draw(seed, "new"), {}
    for role, tensor in operands(case).items():
        if tensor.dtype == "float32":
            tensors[role] = Tensor(
                draw.integers(1, 64, tensor.shape) / 16 * draw.signs(tensor.shape)
            )
        elif isinstance(case.operator, Layer) and (tensor.bits <= 16 or role == "bias"):
            lowest, highest = tensor.code_range if role != "bias" else (-300, 300)
            codes = draw.integers(lowest + (role == "filter"), highest, tensor.shape)
            tensors[role] = Tensor(codes.astype(tensor.data.dtype), tensor.quantization)
        else:
            tensors[role] = tensor
    if isinstance(case.operator, Weighted) and has_free_scales(case):
        return case.operator.assemble(case.name, tensors, rounding=case.rounding, aims=case.aims)
    return remade(case, tensors)


def with_sums_of(case: Case, earlier: Case) -> Case:
    """A single pixel's bias makes up for the products that have gone, so that a tie stays one."""
    operator = case.operator
    one_pixel = earlier.output.data.size == case.output.data.size == case.output.shape[-1]
    dropped = "bias" in earlier.tensors and "bias" not in case.tensors
    if dropped or not (one_pixel and isinstance(operator, Weighted) and has_free_scales(case)):
        raise InputError("No bias can make up for it.")
    case = case if "bias" in case.tensors else with_bias(case, True)
    bias = case.tensors["bias"]
    assert isinstance(earlier.operator, Layer)
    missing = earlier.operator.accumulators(earlier).ravel() - operator.accumulators(case).ravel()
    if not all_within(bias.data + missing, *bias.code_range):
        raise InputError("The bias cannot hold it.")
    return remade(case, {**operands(case), "bias": with_levels(bias, bias.data + missing)})


def with_bias(case: Case, wanted: bool) -> Case:
    tensors = {role: tensor for role, tensor in operands(case).items() if role != "bias"}
    if wanted:
        ones = np.ones(case.output.shape[-1])
        if case.input.quantization is None:
            tensors["bias"] = Tensor(ones)
        else:
            storage = np.int64 if case.dtype == "int16" else np.int32
            tensors["bias"] = Tensor(ones.astype(storage), Quantization(np.ones(1)))
    return remade(case, tensors)
