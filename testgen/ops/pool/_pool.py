"""What the two pools share: their window, their families, and the faults in walking it."""

import math
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from testgen.cases.base_recipe import hint, shape_option
from testgen.cases.covering import Sizes
from testgen.cases.recipe import Data, Recipe
from testgen.cases.windows import EXPLICIT_PADS, around_the_kernel
from testgen.errors import InputError
from testgen.faults import loops, outputs, windows
from testgen.faults.catalogue import Traits
from testgen.faults.fault import Faults
from testgen.limits import shape_text
from testgen.model import window_settings
from testgen.model.activation import ACTIVATIONS, explicit_clamp, fused_activation
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.output_scale import AS_INPUT
from testgen.model.parameters import IMAGE, PAIR
from testgen.model.ports import OUTPUT, Port, Shape, Shapes
from testgen.model.settings import Setting, setting
from testgen.model.window import IMAGE_AXES, Pads, Pair, Sliding, Window, padded_window, window_of
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array

_KERNEL = Setting(
    tflite=("filter_height", "filter_width"), parts=window_settings.both_axes("kernel")
)
_STRIDE_HELP = f"{window_settings.STRIDE_HELP}  [default: the window's size]"


def _fill(case: Case) -> float | None:
    pool: Any = case.operator
    fill: float | None = pool.padding_fill(case)
    return fill


@dataclass(frozen=True)
class Pool(Operator, Sliding):
    ports = (Port("input", axes=IMAGE_AXES), OUTPUT)
    output_scale = AS_INPUT

    kernel: Pair = setting(PAIR, (2, 2), "The window's height and width.", _KERNEL)
    stride: Pair | None = window_settings.window_stride(None, _STRIDE_HELP)
    padding: str | Pads = window_settings.padding_rule_or_pads(_fill)
    activation: str = fused_activation()
    clamp: tuple[float, float] | None = explicit_clamp()

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "stride", self.stride or self.kernel)
        pads: tuple[int, ...] = () if isinstance(self.padding, str) else self.padding
        if any(pad >= self.kernel[side // 2] for side, pad in enumerate(pads)):
            raise InputError(
                f"A window of {shape_text(self.kernel)} could lie wholly in these pads. "
                "Make each pad smaller than the window."
            )

    def padding_fill(self, case: Case) -> float | None:
        """The input value that acts as the padding does, if any does."""
        return None

    def window(self, shapes: Shapes) -> Window:
        return padded_window(shapes["input"][1:3], self.kernel, self.stride, (1, 1), self.padding)

    def output_shape(self, image: Shape) -> Shape:
        return self.window({"input": image}).output_shape(image, image[3])

    def depth(self, shapes: Shapes) -> int:
        return math.prod(self.kernel)

    def taps(self, image: Array) -> tuple[Array, Array]:
        """The patches, and which of their values are not padding."""
        window = self.window({"input": image.shape})
        inside = window.pad(np.ones((1, *window.image, 1), bool), False)
        return window.patches(window.pad(image)), window.patches(inside)


@dataclass(frozen=True)
class Image(Recipe):
    input: Shape = shape_option(IMAGE, (1, 14, 14, 8))
    _: KW_ONLY
    data: Data = hint(Data, "banded")


def pool_spec(operator: type[Pool], own_faults: Faults) -> OperatorSpec:
    example = "--input 1x14x14x8 --kernel 3x3 --stride 2 --padding same --run"
    spec = OperatorSpec(operator, example, Image)
    _add_families(spec, operator)
    spec.include(own_faults, windows.FAULTS)
    spec.faults_of(FaultClass.AXES)(
        "the window's height and width are swapped", lambda k: k.walked(taps=k.walk.taps[::-1])
    )
    spec.faults_of(FaultClass.DISPATCH)(
        "the stride is taken to be the window's size", lambda k: k.walked(stride=k.walk.taps)
    )
    spec.include(loops.CHANNELS, loops.BATCHES, outputs.CLAMPING)
    spec.catalogue.traits.append(_traits)
    return spec


def _add_families(spec: OperatorSpec, pool: type[Pool]) -> None:
    @spec.family(FaultClass.PADDING, FaultClass.AXES)
    def padding() -> Iterator[Recipe]:
        """With all values below zero, or all above, a padding that counts shows."""
        padded = pool((3, 2), (2, 1), "same")
        for data in ("low", "high"):
            yield Image(f"padding_{data}", padded, (1, 5, 6, 3), data=data, level="smoke")
        yield Image("wide_padding", pool((5, 7), (1, 1), "same"), (1, 5, 6, 3), data="every")
        yield Image("window_larger_than_input", pool((5, 5), (1, 1), "same"), (1, 2, 3, 2))
        for rule in ("same", "valid"):
            yield Image(f"long_stride_{rule}", pool((1, 2), (4, 5), rule), (1, 8, 15, 2))

    @spec.family(FaultClass.ROUNDING, FaultClass.ACCUMULATOR)
    def counts() -> Iterator[Recipe]:
        """Even counts make ties, in both signs. Large windows at the ends outgrow 16 bits."""
        for down, across in ((1, 2), (2, 2), (2, 3), (3, 3)):
            name, operator = f"ties_{down}x{across}", pool((down, across))
            yield Image(name, operator, (1, 6, 6, 8), data="full", level="smoke")
        for data in ("low", "high"):
            yield Image(f"whole_image_{data}", pool((19, 21)), (1, 19, 21, 5), data=data)
        yield Image("ends", pool((1, 2)), (1, 4, 8, 4), data="ends", zero_point="zero")

    @spec.family(FaultClass.CLAMP)
    def clamps() -> Iterator[Recipe]:
        """Both bounds lie strictly inside the type, with results beyond each."""
        for name in ACTIVATIONS[1:]:
            yield Image(name, pool(activation=name), (1, 4, 4, 10), level="smoke")

    @spec.family(FaultClass.NARROW_INTEGERS)
    def long_dimensions() -> Iterator[Recipe]:
        """One thin dimension crosses the limit of an 8-bit or a 16-bit index."""
        yield Image("width_past_255", pool((1, 3), (1, 1), "same"), (1, 1, 261, 1))
        yield Image("height_past_255", pool((3, 1), (1, 1), "same"), (1, 261, 1, 1))
        yield Image("channels_past_255", pool(), (1, 2, 2, 259))
        yield Image("input_past_65535", pool(padding="same"), (1, 131, 127, 4), level="thorough")

    @spec.family(FaultClass.PADDING, FaultClass.AXES, extended=True)
    def explicit_pads() -> Iterator[Recipe]:
        """Each side alone, all unlike, and the even pads that PyTorch has."""
        for pads in EXPLICIT_PADS:
            for stride, data in (((1, 1), "low"), ((2, 3), "high")):
                name = f"pads_{'_'.join(map(str, pads))}_stride_{shape_text(stride)}"
                level = "smoke" if len(set(pads)) == 4 else "default"
                yield Image(name, pool((3, 4), stride, pads), (1, 5, 6, 3)).but(
                    data=data, level=level
                )

    spec.families.cross(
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


def _traits(case: Case) -> Traits:
    window = window_of(case)
    return {
        "padding": any(window.pads),
        "a window of one pixel": window.kernel == (1, 1),
        "a window the size of the input": window.kernel == window.image,
        "a window that is not square": window.kernel[0] != window.kernel[1],
        "unequal strides": window.stride[0] != window.stride[1],
        "2 or more rows or columns left over": max(window.leftover) > 1,
    }
