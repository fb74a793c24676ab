"""A user's own data for an operator with weights, and the quantization that they ask for."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from testgen.cases.formats import Format
from testgen.errors import InputError
from testgen.limits import shape_text
from testgen.model.calibration import codes_as_given, quantize_as_usual
from testgen.model.tensor import QuantizationType, Tensor
from testgen.quant.arrays import Array

if TYPE_CHECKING:
    from testgen.ops.conv._recipe import WeightedRecipe

PER_TENSOR = "per-tensor-asymmetric or per-tensor-symmetric"


def in_usual_axes(
    given: Mapping[str, Array], own: str, layout: str | None, operator: Any
) -> dict[str, Array]:
    """The user's arrays, with the filter's output channels first."""
    given = dict(given)
    if layout and "filter" not in given:
        raise InputError("--filter-layout describes --filter-data. Give that too, or drop it.")
    layout, rank = layout or own, len(own)
    images = "NHWC or HWC" if rank == 4 else "batch x depth"
    for name, axes, ranks in (
        ("input", images, (rank - 1, rank)),
        ("filter", layout.upper(), (rank,)),
    ):
        if name in given and given[name].ndim not in ranks:
            shape = shape_text(given[name].shape) or "a scalar"
            raise InputError(f"--{name}-data is {shape}. Reshape it to {axes}.")
    if "filter" in given:
        weights = given["filter"]
        if "m" in layout:  # Keras's depthwise order, whose last two axes make the outputs.
            weights, layout = weights.reshape(1, *weights.shape[:2], -1), own
        weights = weights.transpose([layout.index(axis) for axis in own])
        given["filter"] = weights.swapaxes(0, operator.channel_axis)
    if "bias" in given and given["bias"].size == max(given["bias"].shape, default=1):
        given["bias"] = given["bias"].ravel()
    return given


def check_quantization(recipe: "WeightedRecipe", all_float: bool) -> None:
    if all_float and recipe.convention:
        raise InputError("float32 would ignore --convention. Drop it, or use --dtype int8.")
    for name in ("input", "filter", "output"):
        if (asked := recipe.asked(name)) is None:
            continue
        if all_float and asked is not QuantizationType.NONE:
            raise InputError(f"float32 would ignore --{name}-quant. Drop it, or use --dtype int8.")
        if not all_float and asked is QuantizationType.NONE:
            raise InputError(f"An integer {name} needs a scale. For none, use --dtype float32.")
        if asked.per_channel and name != "filter":
            raise InputError(
                f"Integer kernels take one scale for the {name} and would ignore the others. "
                f"Use --{name}-quant {PER_TENSOR}."
            )


def quantized(recipe: "WeightedRecipe", name: str, values: Array, number_format: Format) -> Tensor:
    is_filter, asked = name == "filter", recipe.asked(name)
    bits = number_format.weight_bits if is_filter else number_format.activation_bits
    if codes := codes_as_given(values, bits, number_format.signed, per_channel=is_filter):
        if asked:
            raise InputError(f"--{name}-data is already {values.dtype}. Drop --{name}-quant.")
        return codes
    convention = recipe.convention or "tflite"
    if convention == "tflite" and number_format.dtype == "int16":
        convention = "tflite-16x8"
    # Its per-channel form is rare in kernels for int4.
    if asked is None and is_filter and recipe.exact_product and bits == 4:
        asked = QuantizationType.PER_TENSOR_SYMMETRIC
    return quantize_as_usual(values, bits, number_format.signed, convention, asked, is_filter)
