"""Transposed convolution: each input pixel adds the OHWI filter into a larger NHWC image."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from testgen.case import Case, Fault
from testgen.errors import InputError
from testgen.limits import check_size, shape_text
from testgen.ops import Kit
from testgen.ops.shared import output_mutants, probe
from testgen.ops.shared.builtin import WINDOW_FIELDS, Builtin, activation_field
from testgen.ops.shared.exact import Bilinear
from testgen.ops.shared.families import Families, Line, Sizes, line
from testgen.ops.shared.layer import (
    CLAMP,
    CLAMP_PARAMS,
    FUSED,
    Shape,
    Shapes,
    Tensors,
    centred,
    check_rank,
)
from testgen.ops.shared.lowering import ARITHMETIC_FAMILIES, borrow_families
from testgen.ops.shared.mutants import always, mutants_of, wrapped
from testgen.ops.shared.probe import Probe
from testgen.ops.shared.weighted import CHANNEL_SCALING_PARAMS, Weighted
from testgen.ops.shared.weighted_orders import VALUE_SPACE, make
from testgen.ops.shared.weighted_requests import (
    FILTERS,
    KERNEL,
    Form,
    image_option,
    requested_cases,
)
from testgen.ops.shared.window import PAD_PARAMS, PADDING_RULE, STRIDE, Pair, Window
from testgen.parameters import PAIR, Parameter
from testgen.quant.arrays import Array

_OUTPUT_SIZE = Parameter("output_size", PAIR, "Where several fit.  [default: as in Keras]")
_STRIDE = STRIDE._replace(help="Output pixels from one input pixel to the next: height, width.")
_INPUTS = ("output_shape", "filter", "input", "bias")


@dataclass(frozen=True)
class TransposeConv2D(Weighted):
    """Its pads are those of the convolution that leads from its output back to its input."""

    name = "transpose-conv2d"
    settings = (_STRIDE, PADDING_RULE, _OUTPUT_SIZE, FUSED, CLAMP)
    params = (_STRIDE, *PAD_PARAMS, *CLAMP_PARAMS, *CHANNEL_SCALING_PARAMS)
    builtins = (Builtin("TransposeConv", 67, 49, (*WINDOW_FIELDS, activation_field(3)), _INPUTS),)

    stride: Pair = (1, 1)
    padding: str = "valid"
    output_size: Pair | None = None
    activation: str = "none"
    clamp: tuple[float, float] | None = None

    def window(self, image: Shape, weights: Shape) -> Window:
        kernel = weights[1], weights[2]
        height, width = self.output_size or (
            size * step + max(taps - step, 0) * (self.padding == "valid")
            for size, step, taps in zip(image[1:3], self.stride, kernel, strict=True)
        )
        return Window((height, width), kernel, self.stride, (1, 1)).with_padding(self.padding)

    def result_shape(self, image: Shape, weights: Shape) -> Shape:
        check_rank({"input": image, "filter": weights}, input="NHWC", filter="OHWI")
        if weights[3] != image[3]:
            raise InputError(
                f"The filter {shape_text(weights)} (OHWI) takes {weights[3]} channel(s), and the "
                f"input has {image[3]}. Check the filter's layout."
            )
        window = self.window(image, weights)
        if window.output != image[1:3]:
            raise InputError(
                f"An output of {shape_text(window.image)} does not go with an input of "
                f"{shape_text(image[1:3])} at this stride and padding. Drop the output size."
            )
        check_size("The padded output", (image[0], *window.padded, weights[0]))
        return (image[0], *window.image, weights[0])

    def geometry(self, shapes: Shapes) -> dict[str, Any]:
        pads = self.window(shapes["input"], shapes["filter"]).pads
        return {**super().geometry(shapes), "pads": pads}

    def bilinear(self, image: Shape, weights: Shape) -> Bilinear:
        window = self.window(image, weights)
        return partial(_scatter, window.image, window.stride, (window.pads[0], window.pads[2]))

    def resized(self, case: Case, shapes: Shapes) -> Self:
        """The output keeps what it has beyond the least that goes with the input."""
        old = self.window(case.input.shape, case.tensors["filter"].shape)
        least = []
        for axis, step in enumerate(self.stride):
            first = old.kernel[axis] if self.padding == "valid" else 1
            extra = (case.output.shape[1 + axis] - first) % step
            first = shapes["filter"][1 + axis] if self.padding == "valid" else 1
            least.append((shapes["input"][1 + axis] - 1) * step + first + extra)
        return replace(self, output_size=(least[0], least[1]))

    def constants(self, case: Case) -> dict[str, Array]:
        return {"output_shape": np.array(case.output.shape)}

    @classmethod
    def settings_of(cls, params: Mapping[str, Any], tensors: Tensors) -> dict[str, Any]:
        return {**super().settings_of(params, tensors), "output_size": tensors["output"].shape[1:3]}

    @classmethod
    def imported(
        cls, settings: dict[str, Any], shapes: Shapes, arrays: Mapping[str, Array]
    ) -> Self:
        return cls(**settings, output_size=(shapes["output"][1], shapes["output"][2]))


def _scatter(size: Pair, stride: Pair, origin: Pair, image: Array, weights: Array) -> Array:
    """`origin` is where the output starts among all the pixels that the filter reaches."""
    (batch, rows, columns, _), (filters, height, width, _) = image.shape, weights.shape
    spans = (rows - 1) * stride[0] + 1, (columns - 1) * stride[1] + 1
    reached = (
        max(spans[0] + height, origin[0] + size[0]),
        max(spans[1] + width, origin[1] + size[1]),
    )
    sums = np.zeros((batch, *reached, filters), image.dtype)
    for y, x in np.ndindex(height, width):
        pixels = sums[:, y : y + spans[0] : stride[0], x : x + spans[1] : stride[1]]
        pixels += image @ weights[:, y, x].T
    return sums[:, origin[0] : origin[0] + size[0], origin[1] : origin[1] + size[1]]


FORM = Form(
    TransposeConv2D,
    (image_option("1x7x7x16"), FILTERS._replace(default=8), KERNEL),
    ("ohwi", "hwoi", "iohw"),
    lambda operator, image, sizes: (sizes["filters"], *sizes["kernel"], image[3]),
    channels=lambda operator, weights: weights[3],
)
family = Families(partial(make, FORM))


def _adapted(entry: Line) -> Iterator[Line]:
    yield entry if isinstance(entry.options.get("padding", ""), str) else entry.but(padding="same")


def _arranged(batch: int, size: Pair, channels: int, short: bool, **row: Any) -> dict[str, Any]:
    """`short` takes the smallest output that goes with the input, and not Keras's."""
    lengths = zip(size, row["stride"], row["kernel"], strict=True)
    least = tuple(
        (n - 1) * step + (k if row["padding"] == "valid" else 1) for n, step, k in lengths
    )
    return {**row, "input": (batch, *size, channels), "output_size": least if short else None}


borrow_families(family, (*ARITHMETIC_FAMILIES, "long_sums"), _adapted)
family.cross(
    {
        "kernel": ((1, 1), (2, 2), (3, 3), (1, 3), (4, 1), (2, 5), (4, 3)),
        "stride": ((1, 1), (2, 2), (1, 2), (2, 1), (3, 3), (1, 3), (4, 2)),
        "size": ((1, 1), (1, 4), (3, 1), (2, 2), (3, 4)),
        "channels": Sizes((1, 3, 4, 16, 19)),
        "filters": Sizes((1, 2, 4, 5, 9)),
        "padding": ("same", "valid"),
        "short": (False, False, True),
        "batch": (1, 3),
        **{key: VALUE_SPACE[key] for key in ("limit", "bias", "input_zero_point")},
    },
    _arranged,
)


@family(Fault.PADDING, Fault.AXES)
def overlaps_and_gaps() -> Iterator[Line]:
    """Windows that overlap, touch and leave gaps, unequally on the two axes."""
    for padding in ("same", "valid"):
        shape = {"input": "1x3x4x2", "filters": 3, "padding": padding}
        yield line(f"overlap_{padding}", "smoke", kernel="3x4", stride="2x1", **shape)
        yield line(f"wide_overlap_{padding}", kernel="6x5", stride="1x2", **shape)
        yield line(f"gaps_{padding}", "smoke", kernel="1x2", stride="2x3", **shape)
    yield line("channels_in_blocks", input="1x2x2x5", filters=19, kernel="2x2", stride=2)
    yield line("width_past_255", input="1x1x131x1", filters=1, kernel="1x3", stride="1x2")


def _scattered(k: Probe, **changes: Any) -> Array:
    case, pads = k.case, k.case.params["pads"]
    operands = case.input, case.tensors["filter"]
    image, weights = (centred(t) if case.rounding else t.data.astype(np.float64) for t in operands)
    right = {
        "stride": case.params["stride"],
        "origin": pads[::2],
        "image": image,
        "weights": weights,
    }
    arguments = right | {name: change(right[name]) for name, change in changes.items()}
    return k.stage.but(sums=_scatter((k.right.shape[1], k.right.shape[2]), **arguments))


def _in_gaps(k: Probe) -> Array:
    ones = [np.ones((1, *k.case.tensors[role].shape[1:3], 1)) for role in ("input", "filter")]
    size, params = (k.right.shape[1], k.right.shape[2]), k.case.params
    gaps: Array = _scatter(size, params["stride"], params["pads"][::2], *ones) == 0
    return gaps


def _traits(case: Case) -> dict[str, Any]:
    stride, kernel = case.params["stride"], case.tensors["filter"].shape[1:3]
    return {
        "a stride above 1": max(stride) > 1,
        "a stride above 2": max(stride) > 2,
        "a larger stride down than across": stride[0] > stride[1],
        "a larger stride across than down": stride[0] < stride[1],
        "a vertical stride beyond the filter": stride[0] > kernel[0],
        "a horizontal stride beyond the filter": stride[1] > kernel[1],
        "padding": any(case.params["pads"]),
        "an output height that the stride does not divide": case.output.shape[1] % stride[0],
        "more than 16 input channels": case.input.shape[3] > 16,
        "no bias": "bias" not in case.tensors,
    }


_FAULTS = probe.catalogue(
    output_mutants.MUTANTS,
    probe.CHANNEL_LOOP,
    probe.BATCH_LOOP,
    mutants_of(
        Fault.AXES,
        always,
        {
            "the strides are swapped": partial(_scattered, stride=lambda s: s[::-1]),
            "the vertical stride serves both axes": partial(_scattered, stride=lambda s: s[:1] * 2),
            "the top and left pads are swapped": partial(_scattered, origin=lambda o: o[::-1]),
            "the filter is flipped": partial(_scattered, weights=lambda w: w[:, ::-1, ::-1]),
            "the filter is read as IHWO": partial(
                _scattered, weights=lambda w: w.reshape(w.swapaxes(0, 3).shape).swapaxes(0, 3)
            ),
        },
    ),
    mutants_of(
        Fault.PADDING,
        always,
        {
            "padding is ignored": partial(_scattered, origin=lambda o: (0, 0)),
            "leading pads stop at 1": partial(_scattered, origin=lambda o: np.minimum(o, 1)),
            "the odd element of padding comes first": lambda k: _scattered(
                k, origin=lambda _: k.case.params["pads"][1::2]
            ),
            "pixels between windows are never written": lambda k: k.where(_in_gaps(k), k.unwritten),
            "pixels between windows get no bias": lambda k: k.where(
                _in_gaps(k), k.stage.but(bias=k.stage.bias * 0)
            ),
        },
    ),
    mutants_of(
        Fault.ZERO_POINT,
        output_mutants.ZERO_POINTS,
        {
            "the input zero point is ignored": lambda k: _scattered(
                k, image=lambda _: k.input.astype(np.int64)
            ),
            "the input less its zero point is held in 8 bits": partial(
                _scattered, image=lambda x: wrapped(x, 8)
            ),
        },
    ),
    traits=_traits,
)
KIT = Kit(
    TransposeConv2D,
    "--input 1x7x7x16 --filters 8 --kernel 3x3 --stride 2 --padding same --run",
    FORM.options,
    partial(requested_cases, FORM),
    lambda: family,
    lambda: _FAULTS,
)
