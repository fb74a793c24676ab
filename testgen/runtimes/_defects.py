"""The defects that docs/defects.md lists, for a finding to name."""

from collections.abc import Callable
from typing import NamedTuple

from testgen.model.case import Case
from testgen.model.operator import Operator
from testgen.runtimes import _defect_conditions as when

PLAIN, DSP, HELIUM = "plain C", "DSP", "Helium"
UP_TO_7 = "7.0.0 and earlier"
MURISCV, MURISCV_VECTOR = "muRISCV-NN", "muRISCV-NN with vectors"
_CONV, _DEPTHWISE, _TRANSPOSED = "conv2d", "depthwise-conv2d", "transpose-conv2d"
_POOLS = ("max-pool2d", "average-pool2d")


class Defect(NamedTuple):
    operator: str
    condition: Callable[[Case], object]
    summary: str
    builds: tuple[str, ...] = (PLAIN, DSP, HELIUM)


_NEGATIVE_PADDING = "uTensor's padding goes negative when inputs are left over"

DEFECTS = {
    "utensor": [
        *(Defect(each, when.shifts_its_window, _NEGATIVE_PADDING) for each in (_CONV, *_POOLS)),
        Defect("max-pool2d", when.padded, "uTensor counts padding as 0"),
        Defect("average-pool2d", when.padded, "uTensor's divisor counts the padding"),
        Defect(
            "average-pool2d", when.integer_average, "uTensor sums int8 in 8 bits, and truncates"
        ),
        Defect(
            "softmax", when.exponent_leaves_float32, "uTensor subtracts a code from real values"
        ),
        Defect("softmax", when.rank_not_two, "uTensor indexes wrongly above 2 dimensions"),
        Defect("tanh", when.saturates, "uTensor does not clamp int8"),
        Defect("tanh", when.in_float32, "uTensor reads quantization parameters in float32"),
        *(
            Defect(each, when.tied_winners, "uTensor gives the last of equal values")
            for each in ("arg-max", "arg-min")
        ),
        Defect("transpose", when.not_its_own_inverse, "uTensor applies the inverse permutation"),
    ],
    "utensor-symquant": [
        Defect(_CONV, lambda case: True, "uTensor takes the input's sizes from its batch size"),
        Defect(_DEPTHWISE, when.rules_differ, "uTensor swaps SAME and VALID"),
        Defect(_DEPTHWISE, when.unequal_strides, "uTensor swaps the two strides"),
        Defect(
            "fully-connected",
            when.no_more_inputs_than_outputs,
            "uTensor needs fewer outputs than inputs",
        ),
    ],
    "cmsis-nn": [
        Defect(
            _CONV,
            when.groups_without_bias,
            "with groups, CMSIS-NN's arm_convolve_s8 advances a null bias pointer",
        ),
        Defect(
            _CONV,
            when.row_with_uneven_ends,
            "CMSIS-NN's 1xN kernel assumes SAME padding",
            (HELIUM,),
        ),
        Defect(
            _CONV,
            when.row_whose_last_window_overhangs_by_two,
            "CMSIS-NN's 1xN kernel takes a window to overhang the end by 1",
            (HELIUM,),
        ),
        Defect(
            _CONV, when.row_with_a_top_pad, "CMSIS-NN's 1xN kernel ignores a top pad", (HELIUM,)
        ),
        Defect(
            _CONV,
            when.strided_row_without_padding,
            "CMSIS-NN's 1xN kernel copies a window that starts after the last",
            (HELIUM,),
        ),
        Defect(
            _CONV,
            when.int4_row_that_is_all_edge,
            "CMSIS-NN's int4 1xN kernel refuses a row that is short for its padding",
            (HELIUM,),
        ),
        Defect(
            _CONV,
            when.padded_int4_row_of_odd_channels,
            "CMSIS-NN's int4 1xN kernel misreads weights at the edges, for odd channels",
            (HELIUM,),
        ),
        Defect(
            "fully-connected",
            when.weight_zero_point_and_four_scales,
            "with a weight zero point, CMSIS-NN scales four channels by one multiplier",
            (HELIUM,),
        ),
        Defect(
            _CONV,
            when.deep_with_an_odd_filter,
            "in 16x8, CMSIS-NN takes the last odd filter's tail from the wrong count",
            (DSP,),
        ),
        Defect(
            _CONV,
            when.odd_pixel_past_32_bits,
            "in 16x8, CMSIS-NN sums the last odd pixel in 32 bits",
            (PLAIN, DSP),
        ),
        Defect(
            _DEPTHWISE,
            when.odd_int4_channels,
            "CMSIS-NN's generic int4 kernel is wrong for an odd number of channels",
        ),
        Defect(
            _DEPTHWISE,
            when.window_wholly_in_padding,
            "CMSIS-NN's fast path overruns its scratch when padding exceeds the filter",
            (PLAIN, DSP),
        ),
        Defect(
            _DEPTHWISE,
            when.three_by_three_that_overhangs_by_two,
            "CMSIS-NN's 3x3 kernel takes a window to overhang the right edge by at most 1",
            (PLAIN, DSP),
        ),
        Defect(_DEPTHWISE, when.past_32767, "a 16-bit index of CMSIS-NN's overflows", (PLAIN, DSP)),
        Defect(
            _DEPTHWISE,
            when.three_biases_past_the_end,
            "CMSIS-NN's 16x8 fast path reads the bias in fours",
            (HELIUM,),
        ),
        Defect(
            _DEPTHWISE,
            when.int4_fast_path,
            "GCC 12.2 miscompiles CMSIS-NN's int4 fast path",
            (HELIUM,),
        ),
        Defect(
            _TRANSPOSED,
            when.stride_across_past_filter,
            "CMSIS-NN asks for too little scratch at a long horizontal stride",
        ),
        Defect(
            _TRANSPOSED,
            when.last_stride_is_short,
            "CMSIS-NN writes past an output that ends within the last stride",
        ),
        Defect(
            _TRANSPOSED,
            when.rows_past_the_last_window,
            "CMSIS-NN never writes rows past the last window",
        ),
        Defect(
            _TRANSPOSED,
            when.columns_past_the_last_window,
            "CMSIS-NN keeps no sums for columns past the last window",
        ),
        *(
            Defect(
                each,
                when.one_value_for_each_row,
                "CMSIS-NN skips every other value of an input that has one for each row",
            )
            for each in ("minimum", "maximum")
        ),
        Defect(
            "lstm",
            when.recurrent_part_past_int16,
            "CMSIS-NN adds a gate's recurrent part before it saturates",
        ),
        Defect(
            "lstm",
            when.added_part_past_int16,
            "CMSIS-NN adds input gate x cell gate before it saturates",
        ),
        Defect(
            "lstm",
            when.bias_and_512_products_past_32_bits,
            "in 16x8, CMSIS-NN holds the bias and the first 512 products in 32 bits",
            (HELIUM,),
        ),
        Defect(
            _CONV,
            when.pointwise_with_groups,
            "up to 7.0.0, CMSIS-NN asks for no scratch for a 1x1 filter with groups",
            (UP_TO_7,),
        ),
        Defect(
            _TRANSPOSED,
            when.top_pad_within_a_stride,
            "up to 7.0.0, CMSIS-NN misplaces rows unless the stride divides the top pad",
            (UP_TO_7,),
        ),
        Defect(_CONV, when.grouped, "muRISCV-NN accepts groups, and has none", (MURISCV,)),
        *(
            Defect(each, when.batched, "muRISCV-NN pools only the first batch", (MURISCV,))
            for each in _POOLS
        ),
        Defect(
            _DEPTHWISE,
            when.three_by_three_without_bias,
            "muRISCV-NN's 3x3 kernel reads a null bias",
            (MURISCV,),
        ),
        Defect(
            _DEPTHWISE,
            when.fast_path_with_a_left_shift,
            "muRISCV-NN's vector kernel takes every shift for a right shift",
            (MURISCV_VECTOR,),
        ),
        *(
            Defect(each, when.exponential_underflows, "CMSIS-NN's float32 exp stops at e^-80")
            for each in ("logistic", "softmax")
        ),
        Defect(
            _DEPTHWISE,
            when.float_three_by_three_that_overhangs_by_two,
            "CMSIS-NN's float 3x3 kernels take a window to overhang an end by at most 1",
        ),
        Defect("lstm", when.in_float32, "CMSIS-NN's float32 tanh is a table, good to 7e-4"),
        Defect(
            "transpose",
            when.matrix_left_as_it_is,
            "CMSIS-NN transposes a matrix whatever the permutation",
        ),
        Defect(
            "transpose",
            when.four_axes_left_as_they_are,
            "CMSIS-NN swaps the last two of four axes whenever the first two stay",
            (HELIUM,),
        ),
        Defect(
            "transpose",
            when.gather_offsets_past_16_bits,
            "CMSIS-NN's 16-bit offsets overflow when it gathers from long rows",
            (HELIUM,),
        ),
    ],
    "esp-nn": [
        Defect(_CONV, when.pointwise_with_groups, "ESP-NN's optimized 1x1 path ignores groups"),
        Defect(_DEPTHWISE, when.past_32767, "ESP-NN holds a row and a column in 16 bits"),
    ],
}


def defects_of(runtime: str, operator: Operator) -> list[Defect]:
    if runtime == "tflm":
        own = operator.builtin.micro_defects
        return [Defect(operator.name, each.condition, each.summary) for each in own]
    listed = DEFECTS.get(runtime, [])
    if runtime == "tflm-cmsis-nn":
        from testgen.runtimes._tflm_cmsis_nn_defects import OF_ITS_KERNELS, shows_through

        beneath = [each for each in DEFECTS["cmsis-nn"] if shows_through(each)]
        listed = [*OF_ITS_KERNELS, *beneath, *defects_of("tflm", operator)]
    return [defect for defect in listed if defect.operator == operator.name]
