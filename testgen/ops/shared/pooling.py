"""What the two pools share: their window, their families, and the faults in walking it."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from testgen.case import Case, Fault
from testgen.ops import Kit
from testgen.ops.conv2d.families import around_the_kernel
from testgen.ops.shared import probe
from testgen.ops.shared.builtin import WINDOW_FIELDS, activation_field, pair_fields
from testgen.ops.shared.families import Families, Line, Order, Sizes, line
from testgen.ops.shared.layer import (
    CLAMP,
    CLAMP_PARAMS,
    FUSED,
    Shape,
    Shapes,
    Tensors,
    Unary,
    check_rank,
)
from testgen.ops.shared.mutants import Mutant, always, mutants_of, wrapped
from testgen.ops.shared.orders import ACTIVATIONS, finished, kit_for, operand
from testgen.ops.shared.probe import Probe
from testgen.ops.shared.weighted_requests import image_option
from testgen.ops.shared.window import PAD_PARAMS, PADDING_RULE, STRIDE, Pair, Window, window_of
from testgen.parameters import PAIR, Parameter
from testgen.quant.arrays import Array, Int64Array
from testgen.quant.rounding import Rounding

_KERNEL = Parameter("kernel", PAIR, "The window's height and width.", (2, 2))
_STRIDE = STRIDE._replace(help=f"{STRIDE.help}  [default: the window's size]", default=None)
POOL_FIELDS = (*WINDOW_FIELDS, *pair_fields(3, "kernel"), activation_field(5))


@dataclass(frozen=True)
class Pool(Unary):
    settings = (_KERNEL, _STRIDE, PADDING_RULE, FUSED, CLAMP)
    params = (_KERNEL, STRIDE, *PAD_PARAMS, *CLAMP_PARAMS)
    keeps_quantization = True

    kernel: Pair = (2, 2)
    stride: Pair | None = None
    padding: str = "valid"
    activation: str = "none"
    clamp: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "stride", self.stride or self.kernel)

    @abstractmethod
    def pooled(self, patches: Array, inside: Array) -> Array:
        """Over axes 3 and 4 of the patches, counting only the taps that are `inside`."""

    def window(self, image: Shape) -> Window:
        window = Window((image[1], image[2]), self.kernel, self.stride or self.kernel, (1, 1))
        return window.with_padding(self.padding)

    def output_shape(self, shapes: Shapes) -> Shape:
        check_rank(shapes, input="NHWC")
        (batch, _, _, channels), window = shapes["input"], self.window(shapes["input"])
        window.check(batch, channels)
        return (batch, *window.output, channels)

    def geometry(self, shapes: Shapes) -> dict[str, Any]:
        return {**super().geometry(shapes), "pads": self.window(shapes["input"]).pads}

    def depth(self, shapes: Shapes) -> int:
        return math.prod(self.kernel)

    def taps(self, image: Array) -> tuple[Array, Array]:
        window = self.window(image.shape)
        inside = window.pad(np.ones((1, *window.image, 1), bool), False)
        return window.patches(window.pad(image)), window.patches(inside)

    def accumulate(self, tensors: Tensors, rounding: Rounding | None) -> Int64Array:
        return self.pooled(*self.taps(tensors["input"].data.astype(np.int64)))

    def codes(self, case: Case, sums: Int64Array) -> Int64Array:
        return sums


def taps_of(k: Probe, **changes: Any) -> tuple[Array, Array]:
    """Patches and their mask, by index arithmetic that `changes` may spoil. Memory wraps round."""
    window, (batch, height, width, _) = window_of(k.case), k.input.shape
    right: dict[str, Any] = {
        "stride": window.stride,
        "kernel": window.kernel,
        "origin": window.pads[::2],
    }
    right |= {"bounds": (height, width), "pitch": width, "index": lambda x: x}
    walk: dict[str, Any] = right | {name: change(right[name]) for name, change in changes.items()}
    y, x = (
        np.arange(window.output[axis])[:, None] * walk["stride"][axis]
        + np.arange(walk["kernel"][axis])
        - walk["origin"][axis]
        for axis in (0, 1)
    )
    y, x = y[:, None, :, None], walk["index"](x)[None, :, None, :]
    inside = (y >= 0) & (y < walk["bounds"][0]) & (x >= 0) & (x < walk["bounds"][1])
    pixels = k.input.reshape(batch, height * width, -1).astype(
        "f8" if k.input.dtype == "f4" else "i8"
    )
    patches = pixels[:, (y * walk["pitch"] + x) % (height * width)]
    return patches * inside[None, ..., None], inside[None, ..., None]


def _walked(k: Probe, **changes: Any) -> Array:
    assert isinstance(k.case.operator, Pool)
    return k.finish(k.case.operator.pooled(*taps_of(k, **changes)))


def _negative_pads(k: Probe) -> Array:
    window = window_of(k.case)
    origin = [
        pad or -(spare // 2) for pad, spare in zip(window.pads[::2], window.leftover, strict=True)
    ]
    return _walked(k, origin=lambda _: origin)


_WALKING = [
    *mutants_of(
        Fault.PADDING,
        always,
        {
            "leading padding is ignored": partial(_walked, origin=lambda _: (0, 0)),
            "leading pads stop at 1": partial(_walked, origin=lambda o: np.minimum(o, 1)),
            "the odd element of padding comes first": lambda k: _walked(
                k, origin=lambda _: k.case.params["pads"][1::2]
            ),
            "padding goes negative when input is left over": _negative_pads,
            "the bottom edge is not checked": partial(_walked, bounds=lambda b: (math.inf, b[1])),
            "the right edge is not checked": partial(_walked, bounds=lambda b: (b[0], math.inf)),
        },
    ),
    *mutants_of(
        Fault.AXES,
        always,
        {
            "the strides are swapped": partial(_walked, stride=lambda s: s[::-1]),
            "the window's height and width are swapped": partial(_walked, kernel=lambda s: s[::-1]),
            "the top and left pads are swapped": partial(_walked, origin=lambda o: o[::-1]),
            "columns are checked against the height": partial(_walked, bounds=lambda b: b[:1] * 2),
            "rows are as long as the input is high": lambda k: _walked(
                k, pitch=lambda _: k.input.shape[1]
            ),
        },
    ),
    Mutant(
        Fault.DISPATCH,
        "the stride is taken to be the window's size",
        lambda k: _walked(k, stride=lambda _: k.case.params["kernel"]),
        always,
    ),
    Mutant(
        Fault.NARROW_INTEGERS,
        "the column is held in int8",
        partial(_walked, index=lambda _: partial(wrapped, bits=8)),
        always,
    ),
]


def _traits(case: Case) -> dict[str, Any]:
    window = window_of(case)
    return {
        "padding": any(window.pads),
        "a window of one pixel": window.kernel == (1, 1),
        "a window the size of the input": window.kernel == window.image,
        "a window that is not square": window.kernel[0] != window.kernel[1],
        "unequal strides": window.stride[0] != window.stride[1],
        "2 or more rows or columns left over": max(window.leftover) > 1,
    }


def _families(operator: type[Pool]) -> Families:
    def make(order: Order) -> Case:
        image = operand(order, data="banded", zero_point="inside")
        return finished(order, operator.configured(order.options), {"input": image})

    family = Families(make)

    @family(Fault.PADDING, Fault.AXES)
    def padding() -> Iterator[Line]:
        """With all values below zero, or all above, a padding that counts shows."""
        same = {"input": "1x5x6x3", "padding": "same"}
        for data in ("low", "high"):
            yield line(f"padding_{data}", "smoke", kernel="3x2", stride="2x1", data=data, **same)
        yield line("wide_padding", kernel="5x7", stride=1, data="every", **same)
        yield line("window_larger_than_input", input="1x2x3x2", kernel=5, stride=1, padding="same")
        for rule in ("same", "valid"):
            yield line(
                f"long_stride_{rule}", input="1x8x15x2", kernel="1x2", stride="4x5", padding=rule
            )

    @family(Fault.ROUNDING, Fault.ACCUMULATOR)
    def counts() -> Iterator[Line]:
        """Even counts make ties, in both signs. Large windows at the ends outgrow 16 bits."""
        for kernel in ("1x2", "2x2", "2x3", "3x3"):
            yield line(f"ties_{kernel}", "smoke", input="1x6x6x8", kernel=kernel, data="full")
        for data in ("low", "high"):
            yield line(f"whole_image_{data}", input="1x19x21x5", kernel="19x21", data=data)
        yield line("ends", input="1x4x8x4", kernel="1x2", data="ends", zero_point="zero")

    @family(Fault.CLAMP)
    def clamps() -> Iterator[Line]:
        """Both bounds lie strictly inside the type, with results beyond each."""
        for activation in ACTIVATIONS[1:]:
            yield line(activation, "smoke", input="1x4x4x10", activation=activation)

    @family(Fault.NARROW_INTEGERS)
    def long_dimensions() -> Iterator[Line]:
        """One thin dimension crosses the limit of an 8-bit or a 16-bit index."""
        yield line("width_past_255", input="1x1x261x1", kernel="1x3", stride=1, padding="same")
        yield line("height_past_255", input="1x261x1x1", kernel="3x1", stride=1, padding="same")
        yield line("channels_past_255", input="1x2x2x259")
        yield line("input_past_65535", "thorough", input="1x131x127x4", padding="same")

    family.cross(
        {
            "channels": Sizes((1, 2, 3, 4, 7, 16, 19, 35)),
            "kernel": ((1, 1), (2, 2), (3, 3), (1, 3), (4, 1), (2, 5)),
            "stride": ((1, 1), (2, 2), (1, 2), (3, 1), (3, 4)),
            "height": Sizes((1, 4, 5)),
            "width": Sizes((1, 6, 7)),
            "padding": ("same", "valid"),
            "batch": (1, 3),
            "activation": ACTIVATIONS,
        },
        around_the_kernel,
    )
    return family


def pool_kit(operator: type[Pool], own_faults: list[Mutant]) -> Kit:
    loops = probe.CHANNEL_LOOP, probe.BATCH_LOOP, probe.CLAMPING
    faults = probe.catalogue(own_faults, _WALKING, *loops, traits=_traits)
    return kit_for(
        operator,
        "--input 1x14x14x8 --kernel 3x3 --stride 2 --padding same --run",
        (image_option("1x14x14x8"),),
        _families(operator),
        faults._replace(regions=probe.window_regions),
    )
