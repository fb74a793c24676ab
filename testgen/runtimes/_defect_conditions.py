"""Which cases can show each of the runtimes' known defects. Each result counts as true or false.

Tests check that every failure of a default suite meets one of these.
"""

from typing import Any

import numpy as np

from testgen.model.case import Case
from testgen.model.window import window_of
from testgen.quant.arrays import Array


def groups_without_bias(case: Case) -> object:
    return case.dtype == "int8" and case.params["groups"] > 1 and "bias" not in case.tensors


def pointwise_with_groups(case: Case) -> object:
    return case.params["groups"] > 1 and window_of(case).kernel == (1, 1)


def grouped(case: Case) -> object:
    return case.params["groups"] > 1


def batched(case: Case) -> object:
    return len(case.input.data) > 1


def top_pad_within_a_stride(case: Case) -> object:
    return case.params["pads"][0] % case.params["stride"][0]


def three_by_three_without_bias(case: Case) -> object:
    return takes_the_fast_path(case) and window_of(case).kernel == (3, 3) and case.bias is None


def fast_path_with_a_left_shift(case: Case) -> object:
    return case.dtype == "int8" and takes_the_fast_path(case) and max(case.params["shift"]) > 0


def exponential_underflows(case: Case) -> object:
    return case.dtype == "float32" and case.output.data.min() < np.exp(-80)


def _takes_the_row_kernel(case: Case, *dtypes: str) -> bool:
    window = window_of(case)
    is_row = window.image[0] == window.kernel[0] == window.dilation[1] == case.params["groups"] == 1
    return is_row and case.dtype in dtypes and window.stride[1] * case.input.shape[3] % 4 == 0


def row_with_uneven_ends(case: Case) -> object:
    window = window_of(case)
    total = (window.output[1] - 1) * window.stride[1] + window.kernel[1] - window.image[1]
    return _takes_the_row_kernel(case, "int8", "int4") and total - 2 * window.pads[2] not in (0, 1)


def row_with_a_top_pad(case: Case) -> object:
    return _takes_the_row_kernel(case, "int8", "int4") and case.params["pads"][0]


def row_whose_last_window_overhangs_by_two(case: Case) -> object:
    window = window_of(case)
    return _takes_the_row_kernel(case, "int8") and window.stride[1] > 1 and window.pads[3] > 1


def strided_row_without_padding(case: Case) -> object:
    window = window_of(case)
    is_strided = min(window.stride[1], window.kernel[1]) > 1
    return _takes_the_row_kernel(case, "int8") and is_strided and not window.pads[3]


def int4_row_that_is_all_edge(case: Case) -> object:
    """The windows that overhang its start, and those that overhang its end, are too many."""
    window = window_of(case)
    overhanging = sum(-(-pad // window.stride[1]) for pad in window.pads[2:])
    return _takes_the_row_kernel(case, "int4") and overhanging > window.output[1]


def padded_int4_row_of_odd_channels(case: Case) -> object:
    return _takes_the_row_kernel(case, "int4") and padded(case) and case.input.shape[3] % 2


def weight_zero_point_and_four_scales(case: Case) -> object:
    weights = case.tensors["filter"]
    return case.dtype == "int8" and weights.zero_point.any() and weights.scale.size >= 4


def deep_with_an_odd_filter(case: Case) -> object:
    weights = case.tensors["filter"].data
    deep = weights[0].size > 512 and weights[0].size % 4
    return case.rounding == "reduced" and deep and len(weights) % 2


def odd_pixel_past_32_bits(case: Case) -> object:
    if case.dtype != "int16":
        return False
    sums = case.operator.accumulators(case) - (
        case.tensors["bias"].data if "bias" in case.tensors else 0
    )
    return np.prod(case.output.shape[1:3]) % 2 and np.abs(sums[:, -1, -1]).max() >= 2**31


def tied_winners(case: Case) -> object:
    search: Any = case.operator
    return search.has_tied_winners(case.input.data)


def not_its_own_inverse(case: Case) -> object:
    return tuple(np.argsort(case.params["perm"])) != case.params["perm"]


def matrix_left_as_it_is(case: Case) -> object:
    return case.params["perm"] == (0, 1) and min(case.input.shape) > 1


def four_axes_left_as_they_are(case: Case) -> object:
    return case.params["perm"] == (0, 1, 2, 3) and min(case.input.shape[2:]) > 1


def gather_offsets_past_16_bits(case: Case) -> object:
    """It gathers one value from each of up to 8 rows."""
    if case.params["perm"] not in ((1, 0), (0, 1, 3, 2)):
        return False
    rows, columns = case.input.shape[-2:]
    return (min(rows, 8) - 1) * columns > 65535


def one_value_for_each_row(case: Case) -> object:
    first, second = ((1, 1, 1, *each.shape)[-3:] for each in case.inputs.values())
    pairs = (first, second), (second, first)
    return any(one[0] > 1 and one[1:] == (1, 1) and other[1] > 1 for one, other in pairs)


def _saturates_otherwise(first: Array, second: Array) -> object:
    """Whether it matters that the second term is held to int16 before it is added."""
    first = _in_int16(first)
    return (_in_int16(first + second) != _in_int16(first + _in_int16(second))).any()


def _in_int16(values: Array) -> Array:
    return values.clip(-32768, 32767)


def recurrent_part_past_int16(case: Case) -> object:
    if case.dtype == "float32":
        return False
    lstm: Any = case.operator
    trace = lstm.trace_of(case)
    return _saturates_otherwise(trace.from_input, trace.from_hidden)


def added_part_past_int16(case: Case) -> object:
    if case.dtype == "float32":
        return False
    lstm: Any = case.operator
    trace = lstm.trace_of(case)
    return _saturates_otherwise(trace.kept, trace.added)


def bias_and_512_products_past_32_bits(case: Case) -> object:
    if case.dtype != "int16":
        return False
    lstm: Any = case.operator
    weights = lstm.cell_of(case).weights
    sums = np.tensordot(case.input.centred[..., :512], weights.input[..., :512], (-1, -1))
    return np.abs(sums + weights.bias).max() >= 2**31


def padded(case: Case) -> object:
    return any(case.params["pads"])


def rules_differ(case: Case) -> object:
    """uTensor's depthwise pads as the other rule would."""
    window = window_of(case)
    same, valid = window.with_padding("same"), window.with_padding("valid")
    return any(same.pads) or same.output != valid.output


def unequal_strides(case: Case) -> object:
    return len(set(case.params["stride"])) > 1


def integer_average(case: Case) -> object:
    return case.dtype == "int8" and case.params["kernel"] != (1, 1)


def no_more_inputs_than_outputs(case: Case) -> object:
    return case.output.shape[1] >= case.input.shape[1]


def exponent_leaves_float32(case: Case) -> object:
    """Softmax takes the largest code, and not its value, from each value."""
    if case.dtype != "int8":
        return False
    exponents = case.input.dequantize().data.max(-1) - case.input.data.max(-1)
    return np.abs(exponents * case.params["beta"]).max() > 80


def rank_not_two(case: Case) -> object:
    return len(case.input.shape) > 2


def in_float32(case: Case) -> object:
    return case.dtype == "float32"


def saturates(case: Case) -> object:
    return case.dtype == "int8" and case.output.data.max() == 127


def odd_int4_channels(case: Case) -> object:
    return case.dtype == "int4" and case.input.shape[3] % 2 and not takes_the_fast_path(case)


def takes_the_fast_path(case: Case) -> object:
    params = case.params
    one_image = len(case.input.data) == 1 or case.dtype == "int16"
    return one_image and (params["depth_multiplier"], params["dilation"]) == (1, (1, 1))


def window_wholly_in_padding(case: Case) -> object:
    return takes_the_fast_path(case) and max(case.params["pads"][:2]) > window_of(case).kernel[0]


def three_by_three_that_overhangs_by_two(case: Case) -> object:
    window = window_of(case)
    is_usual = case.dtype == "int8" and window.kernel == (3, 3) and max(window.pads[::2]) <= 1
    return takes_the_fast_path(case) and is_usual and window.pads[3] > 1


def float_three_by_three_that_overhangs_by_two(case: Case) -> object:
    window = window_of(case)
    is_usual = case.dtype == "float32" and window.kernel == (3, 3)
    return is_usual and case.params["depth_multiplier"] == 1 and max(window.pads[1::2]) > 1


def past_32767(case: Case) -> object:
    return max(case.input.shape) > 32767


def stride_across_past_filter(case: Case) -> object:
    (down, across), width = case.params["stride"], case.tensors["filter"].shape[2]
    return across > max(width, down)


def rows_past_the_last_window(case: Case) -> object:
    return _past_the_last_window(case, axis=1)


def columns_past_the_last_window(case: Case) -> object:
    return _past_the_last_window(case, axis=2)


def _past_the_last_window(case: Case, axis: int) -> object:
    stride, taps = case.params["stride"][axis - 1], case.tensors["filter"].shape[axis]
    summed = (case.input.shape[axis] - 1) * stride + max(taps, stride)
    return case.params["pads"][2 * axis - 2] + case.output.shape[axis] > summed


def last_stride_is_short(case: Case) -> object:
    rows = case.input.shape[1] * case.params["stride"][0] - case.params["pads"][0]
    return rows > case.output.shape[1]


def three_biases_past_the_end(case: Case) -> object:
    """Helium reads them in fours, and three of 64 bits are more than its slack."""
    has_bias = case.dtype == "int16" and "bias" in case.tensors
    return has_bias and takes_the_fast_path(case) and case.output.shape[3] % 4 == 1


def int4_fast_path(case: Case) -> object:
    """GCC 12.2 miscompiles its constant Helium predicate."""
    return case.dtype == "int4" and takes_the_fast_path(case)


def shifts_its_window(case: Case) -> object:
    """uTensor's padding formula, which has no floor at zero."""
    rounding = 1 if case.params["padding"] == "valid" else 0
    for axis in (1, 2):
        needed = (case.output.shape[axis] - 1) * case.params["stride"][axis - 1]
        needed += window_of(case).kernel[axis - 1] - case.input.shape[axis]
        if int((needed + rounding) / 2) < 0:
            return True
    return False
