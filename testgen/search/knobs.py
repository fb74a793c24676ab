"""A case as whole numbers that can be set one by one, to any value that is legal.

They are its sizes, the numbers in its settings, its zero points, the exponents of its scales, its
output multiplier, and the first value of each tensor.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from enum import Enum, auto
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from testgen.cases.draw import Draw
from testgen.errors import InputError
from testgen.model.case import Case
from testgen.model.parameters import RANGE, Parameter
from testgen.model.ports import PortKind
from testgen.model.tensor import Tensor
from testgen.quant.arrays import Array
from testgen.search import edits
from testgen.search.extents import Extent, extents_of, taken

MULTIPLIER = "multiplier"
LARGEST_SIZE = 70_000
_LARGEST_SETTING = 300
_EXPONENTS = range(-40, 21)
# A float32 scale settles the top 24 bits of a 31-bit multiplier.
_MULTIPLIER_STEP = 256


class Kind(Enum):
    SIZE = auto()
    SETTING = auto()
    QUANTIZATION = auto()
    VALUE = auto()


class Knob(NamedTuple):
    kind: Kind
    value: int
    changed: Callable[[int], Case]
    """Raises InputError if there is no such case."""
    step: int = 1
    """The least change that is likely to show."""


@lru_cache(maxsize=256)
def knobs_of(case: Case) -> dict[str, Knob]:
    extents = extents_of(case).by_name
    knobs = {
        name: Knob(Kind.SIZE, extent.size, partial(_resized, case, extent))
        for name, extent in extents.items()
    }
    if not edits.is_conversion(case.operator):
        sizes = {extent.setting for extent in extents.values()}
        for setting in case.operator.settings:
            knobs.update(() if setting.name in sizes else _of_setting(case, setting))
    if edits.has_free_scales(case):
        knobs.update(_of_quantization(case))
    for name in free_tensors(case):
        if (tensor := case.tensors[name]).data.dtype.kind in "iu":
            first = int(tensor.data.flat[0])
            knobs[f"{name} value"] = Knob(Kind.VALUE, first, partial(_with_first, case, name))
    return knobs


def cost_of(case: Case) -> int:
    return case.operator.operations(case) + case.nbytes


def free_tensors(case: Case) -> list[str]:
    """Those whose values may be any of their type. A conversion's have a convention's range."""
    return [] if edits.is_conversion(case.operator) else list(case.inputs)


def value_range(case: Case, name: str) -> tuple[int, int]:
    """Symmetric weights leave out the lowest code."""
    tensor = case.tensors[name]
    lowest, highest = (0, 1) if tensor.dtype == "bool" else tensor.code_range
    return lowest + (case.ports[name].kind is PortKind.CONSTANT and lowest < 0), highest


def with_values(case: Case, name: str, values: Array) -> Case:
    """What lies beyond their range is clipped."""
    return edited(case, edits.remade(case, case.inputs | {name: _holding(case, name, values)}))


def edited(before: Case, after: Case) -> Case:
    """With the low bits of the earlier multiplier, which its scales cannot hold."""
    earlier = _multiplier(before)
    return after if earlier is None else _with_low_bits(after, earlier)


def _holding(case: Case, name: str, values: Array) -> Tensor:
    tensor = case.tensors[name]
    if tensor.dtype != "float32":
        values = np.clip(values, *value_range(case, name))
    return tensor.with_data(values.astype(tensor.data.dtype))


def _resized(case: Case, extent: Extent, size: int) -> Case:
    if not 0 < size <= (extent.port.most if extent.port else LARGEST_SIZE):
        raise InputError("No size is that.")
    resized = taken(case, extent.name, np.arange(size) % extent.size)
    if size <= extent.size or not free_tensors(case):
        return edited(case, resized)
    # Values that merely repeat would hide a wrong index.
    draw, inputs = Draw(size, extent.name), resized.inputs
    for name, tensor in inputs.items():
        if name in case.tensors and tensor.shape != case.tensors[name].shape:
            values = random_values(resized, name, draw)
            values[tuple(map(slice, case.tensors[name].shape))] = case.tensors[name].data
            inputs[name] = _holding(resized, name, values)
    return edited(case, edits.remade(resized, inputs))


def random_values(case: Case, name: str, draw: Draw) -> Array:
    """From all of a narrow type. Wider ones stay as large as they are, or sums would overflow."""
    tensor = case.tensors[name]
    if tensor.dtype == "float32":
        return draw.integers(-64, 64, tensor.shape) / 16
    if tensor.dtype == "bool" or tensor.bits <= 8:
        return draw.integers(*value_range(case, name), tensor.shape)
    largest = int(min(max(np.abs(tensor.data.astype(np.float64)).max(), 100), 2**29))
    return draw.integers(-largest, largest, tensor.shape)


def _of_setting(case: Case, setting: Parameter) -> Iterator[tuple[str, Knob]]:
    operator: Any = case.operator
    way, own = operator.ways[setting.name], getattr(operator, setting.name)
    if way.implied is not None:
        return
    if own is None or isinstance(own, str):  # A rule, such as for pads: the numbers that it gave.
        told = (case.params.get(field.name) for field in way.fields or (setting,))
        own = next((each for each in told if isinstance(each, tuple)), None)
    numbers = own if isinstance(own, tuple) else (own,)

    def changed(index: int, value: int) -> Case:
        if abs(value) > _LARGEST_SETTING and setting.kind is not RANGE:
            raise InputError("No setting is that large.")
        new = (*numbers[:index], value, *numbers[index + 1 :]) if numbers is own else value
        return edited(
            case, edits.remade(case, case.inputs, replace(operator, **{setting.name: new}))
        )

    for index, number in enumerate(numbers):
        if type(number) is int:
            yield f"{setting.name} {index}", Knob(Kind.SETTING, number, partial(changed, index))


def _of_quantization(case: Case) -> Iterator[tuple[str, Knob]]:
    shared = edits.shares_one_scale(case)
    for name in list(case.tensors)[: 1 if shared else None]:
        tensor, port = case.tensors[name], case.ports[name]
        if tensor.quantization is None or port.scale_of:
            continue
        # Weights and wider types are symmetric, unless the case itself says otherwise.
        is_affine = tensor.bits == 8 and port.kind is not PortKind.CONSTANT
        if is_affine or tensor.zero_point.any():
            zero_point, changed = int(tensor.zero_point[0]), partial(_with_zero_point, case, name)
            yield f"{name} zero point", Knob(Kind.QUANTIZATION, zero_point, changed)
        if port.kind is not PortKind.CONSTANT and not shared:
            changed = partial(_with_exponent, case, name)
            yield f"{name} exponent", Knob(Kind.QUANTIZATION, _exponent(tensor), changed)
    if multiplier := _multiplier(case):
        changed = partial(_with_multiplier, case)
        yield MULTIPLIER, Knob(Kind.QUANTIZATION, multiplier, changed, 1 << 24)


def _with_zero_point(case: Case, name: str, zero_point: int) -> Case:
    """The codes stay as they are, since the kernel may have compared them."""
    lowest, highest = case.tensors[name].code_range
    if not lowest <= zero_point <= highest:
        raise InputError("No zero point is that.")
    tensors = dict(case.tensors)
    for each in edits.sharing_a_scale(case, name):
        same = np.full_like(tensors[each].zero_point, zero_point)
        tensors[each] = tensors[each].with_quantization(zero_point=same)
    return edited(case, edits.remade(case, tensors))


def _exponent(tensor: Tensor) -> int:
    return math.frexp(float(tensor.scale[0]))[1]


def _with_exponent(case: Case, name: str, exponent: int) -> Case:
    if exponent not in _EXPONENTS:
        raise InputError("No scale is that.")
    return edited(case, _scaled(case, name, 2.0 ** (exponent - _exponent(case.tensors[name]))))


def _scaled(case: Case, name: str, factor: float) -> Case:
    tensor = case.tensors[name]
    scaled = tensor.with_quantization(scale=tensor.scale.astype(np.float64) * factor)
    return edits.remade(case, {**case.tensors, name: scaled})


def _multiplier(case: Case) -> int | None:
    """That of the first output channel."""
    if case.rounding is None or "output" not in case.operator.Params._fields:
        return None
    value = case.params.get("multiplier")
    return value[0] if isinstance(value, tuple) else value


def _with_multiplier(case: Case, multiplier: int) -> Case:
    if not 2**30 <= multiplier < 2**31:
        raise InputError("No multiplier is that.")
    # Clear of the ends, where rounding the scale would change the shift.
    aim = min(max(multiplier, 2**30 + _MULTIPLIER_STEP / 2), 2**31 - _MULTIPLIER_STEP / 2)
    return _scaled(case, case.output_name, (_multiplier(case) or 0) / aim)


def with_exact_multiplier(case: Case, multiplier: int) -> Case:
    """Only for a kernel that was seen to use the multiplier, and not to derive its own."""
    return _with_low_bits(_with_multiplier(case, multiplier), multiplier)


def _with_low_bits(case: Case, multiplier: int) -> Case:
    if not 0 < abs((_multiplier(case) or 0) - multiplier) <= _MULTIPLIER_STEP:
        return case
    own = case.params["multiplier"]
    # Channels that share a scale share a multiplier.
    new = tuple(multiplier if m == own[0] else m for m in own) if isinstance(own, tuple) else None
    return replace(case, params={**case.params, "multiplier": new or multiplier}).recomputed()


def _with_first(case: Case, name: str, value: int) -> Case:
    """A bias moves as a whole, and every sum with it."""
    lowest, highest = value_range(case, name)
    if not max(lowest, -(2**62)) <= value <= min(highest, 2**62):
        raise InputError("No value is that.")
    values = case.tensors[name].data.astype(np.int64)
    if case.ports[name].scale_of:
        values += value - values.flat[0]
    values.flat[0] = value
    return with_values(case, name, values)
