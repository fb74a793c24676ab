"""Conv2D as the commands see it. What only some commands need is imported when they need it."""

from collections.abc import Mapping
from functools import partial
from importlib import import_module
from typing import Any

from testgen.ops import Kit
from testgen.ops.conv2d.operator import Conv2D
from testgen.ops.shared.layer import Shape
from testgen.ops.shared.weighted_requests import (
    FILTERS,
    KERNEL,
    Form,
    image_option,
    requested_cases,
)


def _filter_shape(operator: Any, image: Shape, options: Mapping[str, Any]) -> Shape:
    operator.check_groups(image[3], options["filters"])
    return (options["filters"], *options["kernel"], image[3] // operator.groups)


FORM = Form(
    Conv2D,
    (image_option("1x14x14x32"), FILTERS, KERNEL),
    ("ohwi", "hwio", "oihw"),
    _filter_shape,
    channels=lambda operator, weights: weights[3] * operator.groups,
)
KIT = Kit(
    Conv2D,
    "--input 1x14x14x32 --filters 64 --kernel 3x3 --dtype float32,int8 --run",
    FORM.options,
    partial(requested_cases, FORM),
    families=lambda: import_module(f"{__name__}.families").FAMILIES,
    faults=lambda: import_module(f"{__name__}.faults").FAULTS,
)
