"""Fully connected: a batch of rows, and a filter of [outputs, depth]."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from testgen.case import Case, Fault
from testgen.errors import InputError
from testgen.limits import shape_text
from testgen.ops import Kit
from testgen.ops.conv2d import faults as conv2d
from testgen.ops.shared import probe
from testgen.ops.shared.builtin import Builtin, Field, activation_field
from testgen.ops.shared.exact import Bilinear
from testgen.ops.shared.families import Families, Line, Sizes, line
from testgen.ops.shared.layer import CLAMP, CLAMP_PARAMS, FUSED, Shape, check_rank
from testgen.ops.shared.lowering import ARITHMETIC_FAMILIES, as_conv2d, borrow_families, reshaped
from testgen.ops.shared.mutants import Faults, Mutant, always
from testgen.ops.shared.weighted import CHANNEL_SCALING_PARAMS, Weighted
from testgen.ops.shared.weighted_orders import VALUE_SPACE, make
from testgen.ops.shared.weighted_requests import FILTERS, Form, requested_cases
from testgen.parameters import IMAGE, PAIR, Kind, Parameter, whole_numbers
from testgen.quant.arrays import Array

_ROWS = Kind(
    "BxK",
    "a batch and a depth, such as 2x64",
    lambda value: (1, *whole_numbers(value, (1, 2), 1))[-2:],
)
_FIELDS = (activation_field(0), Field(1, "Int8", "shuffled"), Field(4, "Int8", "bias_type"))


@dataclass(frozen=True)
class FullyConnected(Weighted):
    name = "fully-connected"
    settings = (FUSED, CLAMP)
    params = (*CLAMP_PARAMS, *CHANNEL_SCALING_PARAMS)
    builtins = (Builtin("FullyConnected", 9, 8, _FIELDS, Weighted.roles),)
    dtypes = ("int8", "int4", "int16", "float32")
    bias_widths = (64, 32)

    activation: str = "none"
    clamp: tuple[float, float] | None = None

    def result_shape(self, image: Shape, weights: Shape) -> Shape:
        check_rank({"input": image, "filter": weights}, input="BK", filter="OK")
        if image[1] != weights[1]:
            raise InputError(
                f"The filter {shape_text(weights)} takes rows of {weights[1]}, and the input's "
                f"have {image[1]}. Check the filter's layout: it is outputs x depth."
            )
        return image[0], weights[0]

    def bilinear(self, image: Shape, weights: Shape) -> Bilinear:
        return lambda rows, filters: rows @ filters.T


def lowered(case: Case) -> Case:
    """As a 1x1 convolution of a batch of single pixels."""
    roles = ("input", "filter", "output")
    tensors = {r: reshaped(case.tensors[r], len(case.tensors[r].data), 1, 1, -1) for r in roles}
    return as_conv2d(case, tensors, {})


FORM = Form(
    FullyConnected,
    (Parameter("input", _ROWS, "Input shape.", (1, 256)), FILTERS),
    ("oi", "io"),
    lambda operator, rows, sizes: (sizes["filters"], rows[1]),
    channels=lambda operator, weights: weights[1],
    exact_product=True,
)
family = Families(partial(make, FORM))


def _adapted(entry: Line) -> Iterator[Line]:
    """Pixels become rows. Most kernels take one weight scale, so each line comes with one too."""
    *pixels, channels = IMAGE.parse(entry.options["input"])
    depth = channels * math.prod(PAIR.parse(entry.options["kernel"]))
    rows = entry.but(input=(min(math.prod(pixels), 7 if depth < 100 else 3), depth))
    yield rows
    if entry.options.get("per_channel", True):
        factors = entry.options.get("factors", ())
        for index, factor in enumerate(dict.fromkeys(factors[:: max(len(factors) // 6, 1)])):
            single = rows.but(per_channel=False, factors=(factor,) * len(factors))
            yield single._replace(name=f"{entry.name}_one_scale_{index}", level="default")
        if not factors:
            yield rows.but(per_channel=False)._replace(name=f"{entry.name}_one_scale")


borrow_families(family, (*ARITHMETIC_FAMILIES, "long_sums"), _adapted)
family.cross(
    {
        "depth": Sizes((1, 2, 3, 4, 7, 8, 16, 19, 32, 53)),
        "filters": Sizes((1, 2, 3, 4, 5, 8, 11, 16, 19)),
        "batch": (1, 2, 3),
    }
    | VALUE_SPACE,
    lambda batch, depth, **row: {**row, "input": (batch, depth)},
)


@family(Fault.NARROW_INTEGERS)
def long_dimensions() -> Iterator[Line]:
    """One thin dimension crosses the limit of an 8-bit or a 16-bit index."""
    one = {"per_channel": False}
    yield line("filters_past_255", input="2x2", filters=259, **one)
    yield line("batch_past_255", input="259x2", filters=1, **one)
    yield line("depth_past_32767", "thorough", input="2x33001", filters=3, **one)
    yield line("filter_past_65535", "thorough", input="2x259", filters=263, **one)


def _in_rows(mutant: Mutant) -> Mutant:
    def output(kernel: Any) -> Array:
        return mutant.output(kernel).reshape(len(kernel.right), -1)

    return mutant._replace(output=output)


def _traits(case: Case) -> set[str]:
    of_images = ("1x1", "height", "width", "pixel")
    traits = conv2d.FAULTS.traits_of(lowered(case))
    return {trait for trait in traits if not any(words in trait for words in of_images)}


_OF_IMAGES = (Fault.PADDING, Fault.AXES, Fault.DISPATCH, Fault.DILATION_GROUPS)
_OUT_OF_PLACE = (
    "pixel",
    "the row",
    "the column",
    "rows are",
    "output's size",
    "input's offset is",
    "weights after blocks",
)
_MUTANTS = [
    *(
        mutant
        for mutant in conv2d.MUTANTS
        if not (mutant.path or mutant.fault in _OF_IMAGES)
        and not any(words in mutant.name for words in (*_OUT_OF_PLACE, "group"))
    ),
    Mutant(
        Fault.AXES,
        "the filter is read as depth x outputs",
        lambda k: k.with_weights(k.weights.reshape(-1, len(k.weights)).T),
        always,
    ),
]
_FAULTS = Faults(
    list(map(_in_rows, _MUTANTS)),
    lambda case, fill: conv2d.FAULTS.kernel_for(lowered(case), fill),
    _traits,
    probe.explain,
    probe.regions,
)
KIT = Kit(
    FullyConnected,
    "--input 2x256 --filters 10 --filter-quant per-tensor-symmetric --run",
    FORM.options,
    partial(requested_cases, FORM),
    lambda: family,
    lambda: _FAULTS,
)
