"""The Conv2D operator."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from testgen.errors import InputError
from testgen.limits import shape_text
from testgen.ops.shared.builtin import WINDOW_FIELDS, Builtin, Field, activation_field, pair_fields
from testgen.ops.shared.convolution import DILATION, WINDOW_SETTINGS, Convolution, correlate
from testgen.ops.shared.exact import Bilinear
from testgen.ops.shared.formats import DTYPES
from testgen.ops.shared.layer import CLAMP, CLAMP_PARAMS, FUSED, Shape, Shapes, check_rank
from testgen.ops.shared.weighted import CHANNEL_SCALING_PARAMS
from testgen.ops.shared.window import PAD_PARAMS, STRIDE
from testgen.parameters import COUNT, Parameter
from testgen.quant.arrays import Array

_GROUPS = Parameter("groups", COUNT, "Groups that the channels are split into.", 1)
_FIELDS = (
    *WINDOW_FIELDS,
    activation_field(3),
    *pair_fields(4, "dilation", default=1),
    Field(6, "Int8", "bias_type"),
)


@dataclass(frozen=True)
class Conv2D(Convolution):
    """NHWC images and OHWI filters."""

    name = "conv2d"
    settings = (*WINDOW_SETTINGS, _GROUPS, FUSED, CLAMP)
    params = (STRIDE, DILATION, *PAD_PARAMS, _GROUPS, *CLAMP_PARAMS, *CHANNEL_SCALING_PARAMS)
    builtins = (Builtin("Conv2D", 3, 1, _FIELDS, Convolution.roles),)
    dtypes = DTYPES
    bias_widths = (64, 32)

    groups: int = 1
    activation: str = "none"
    clamp: tuple[float, float] | None = None

    def result_shape(self, image: Shape, weights: Shape) -> Shape:
        check_rank({"input": image, "filter": weights}, input="NHWC", filter="OHWI")
        self.check_groups(image[3], weights[0])
        if weights[3] * self.groups != image[3]:
            raise InputError(
                f"The filter {shape_text(weights)} (OHWI) takes {weights[3]} channel(s), and the "
                f"input {shape_text(image)} (NHWC) has {image[3] // self.groups} in each of "
                f"{self.groups} group(s). Check the filter's layout and the groups."
            )
        return self.slid_shape(image, weights)

    def check_groups(self, channels: int, filters: int) -> None:
        for what, count in (("input channels", channels), ("filters", filters)):
            if count % self.groups:
                raise InputError(
                    f"{self.groups} groups do not divide the {count} {what}. "
                    "Use a number that divides both the input channels and the filters."
                )

    def bilinear(self, image: Shape, weights: Shape) -> Bilinear:
        return partial(correlate, self.window(image, weights))

    @classmethod
    def imported(
        cls, settings: dict[str, Any], shapes: Shapes, arrays: Mapping[str, Array]
    ) -> Self:
        return cls(**settings, groups=max(shapes["input"][-1] // shapes["filter"][-1], 1))
