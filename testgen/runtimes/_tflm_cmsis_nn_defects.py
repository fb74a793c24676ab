"""The defects of the kernels by which TFLite Micro calls CMSIS-NN. docs/defects.md lists them."""

from testgen.cases.condition import Condition
from testgen.model.case import Case
from testgen.runtimes import _defect_conditions as when
from testgen.runtimes._defects import Defect

# What needs explicit pads, floats or a zero point on weights never reaches CMSIS-NN this way, and
# the lost state hides its LSTM's own defects.
_OUT_OF_REACH = (
    when.window_wholly_in_padding,
    when.three_by_three_that_overhangs_by_two,
    when.float_three_by_three_that_overhangs_by_two,
    when.row_with_a_top_pad,
    when.weight_zero_point_and_four_scales,
    when.exponential_underflows,
)


def shows_through(defect: Defect) -> bool:
    """Of one of CMSIS-NN's own."""
    return defect.operator != "lstm" and defect.condition not in _OUT_OF_REACH


def _where(operator: str, features: str, summary: str) -> Defect:
    return Defect(operator, Condition.parse(features).holds, summary)


def _rank_above_four(case: Case) -> object:
    return len(case.output.shape) > 4


def _int8_of_rank_above_four(case: Case) -> object:
    return case.dtype == "int8" and _rank_above_four(case)


def _runs_as_a_convolution(case: Case) -> object:
    has_one_scale = case.tensors["filter"].scale.size == 1 if case.dtype == "int8" else False
    return has_one_scale and len(case.output.shape) > 2 and case.input.shape[-1] % 4 == 0


def _has_an_int8_state(case: Case) -> object:
    return case.tensors["state"].dtype == "int8"


def _state_has_a_zero_point(case: Case) -> object:
    return _has_an_int8_state(case) and case.tensors["state"].zero_point.any()


def _int8_state_saturates(case: Case) -> object:
    state = case.tensors["state"].data
    return _has_an_int8_state(case) and (state.min() == -128 or state.max() == 127)


OF_ITS_KERNELS = [
    _where("conv2d", "groups and not int8 and not float32", "only int8 really has groups"),
    _where("conv2d", "int16 without a bias", "16x8 without a bias is summed and scaled in 32 bits"),
    _where("fully-connected", "int16 and 32-bit-bias", "a 32-bit bias is read as 64 bits"),
    Defect("fully-connected", _rank_above_four, "it asserts that the output has 4 axes at most"),
    Defect(
        "fully-connected",
        _runs_as_a_convolution,
        "its 1x1 path asserts that a scratch buffer's index is 4 or more",
    ),
    _where("transpose-conv2d", "activation and not float32", "the fused activation is ignored"),
    _where("transpose-conv2d", "int16 without a bias", "16x8 reads a bias that is not there"),
    _where("lstm", "not float32", "the LSTM's state is lost between invocations"),
    Defect("svdf", _state_has_a_zero_point, "the zero point of an int8 state is ignored"),
    Defect("svdf", _int8_state_saturates, "an int8 state is clamped to 16 bits, and wraps"),
    *(
        Defect(each, _rank_above_four, "it asserts that there are 4 axes at most")
        for each in ("minimum", "maximum")
    ),
    *(
        Defect(each, _int8_of_rank_above_four, "the first of five axes is dropped")
        for each in ("pad", "padv2")
    ),
    Defect("transpose", _int8_of_rank_above_four, "the refusal of five axes is not passed on"),
]
