"""CMSIS-NN, through its wrapper functions."""

import math
from dataclasses import replace

from testgen.errors import UnsupportedError
from testgen.model.case import Case
from testgen.model.frameworks import check_symmetric
from testgen.model.window import Window, window_of
from testgen.quant.rounding import Rounding
from testgen.runtimes._described import BuiltInRuntime

_LARGEST = 65535
# Its float32 tanh interpolates a table up to 4, and gives 1 beyond that.
_TANH_TABLE_ERROR = 1 - math.tanh(4)
_WINDOWED = ("conv2d", "depthwise-conv2d", "max-pool2d", "average-pool2d")


class CmsisNn(BuiltInRuntime):
    name = "cmsis-nn"

    def check(self, case: Case) -> None:
        check_symmetric(case, *_weights_with_an_offset(case))
        super().check(case)
        steps = (
            size for key in ("stride", "dilation", "pads") for size in case.params.get(key, ())
        )
        if max(steps, default=0) > _LARGEST:
            raise UnsupportedError(f"no stride, dilation or pad above {_LARGEST:,}; use less")
        if case.operator.name in _WINDOWED and _needs_a_trailing_pad(window_of(case)):
            raise UnsupportedError(
                "no trailing pad alone, on an axis where the window is 1 long; pad both sides"
            )
        if "filter" in case.tensors:
            _check_weighted(case)
        elif lacking := _lacking(case):
            raise UnsupportedError(lacking)

    def check_aborts(self, case: Case) -> None:
        if case.operator.name == "softmax":
            case.operator.builtin.aborts(case)

    def roundings(self, case: Case) -> tuple[Rounding, ...]:
        # For 16x8 a flag picks the rule, so without a bias either can be asked for.
        if (case.operator.name, case.dtype) == ("conv2d", "int16") and "bias" not in case.tensors:
            return Rounding.REDUCED, Rounding.DOUBLE, Rounding.SINGLE
        return super().roundings(case)

    def with_tolerance(self, case: Case) -> Case:
        if (case.operator.name, case.dtype) != ("tanh", "float32"):
            return case
        return replace(case, tolerance=case.tolerance + _TANH_TABLE_ERROR)

    def ram_needed(self, case: Case) -> int:
        """Its scratch holds a few windows of the input or, if transposed, rows of sums."""
        if "filter" not in case.tensors:
            return super().ram_needed(case) + 4 * (case.output.shape or (1,))[-1]
        weights, outputs = case.tensors["filter"].data, (case.output.shape or (1,))[-1]
        scratch = {
            "depthwise-conv2d": max(2 * weights.size, 512 * weights.size // outputs),
            "transpose-conv2d": weights.size + 4 * case.output.data[0].size + 8 * weights[0].size,
        }.get(case.operator.name, 8 * weights[0].size + 4 * outputs)
        return super().ram_needed(case) + int(scratch) + 256


def _weights_with_an_offset(case: Case) -> list[str]:
    if (case.operator.name, case.dtype) == ("batch-matmul", "int8"):
        return ["input2"]
    is_dense = (case.operator.name, case.dtype) == ("fully-connected", "int8")
    return ["filter"] * (is_dense and len(set(case.tensors["filter"].zero_point.tolist())) == 1)


def _needs_a_trailing_pad(window: Window) -> bool:
    """It takes the leading pad and the output's size, which lets the last window overhang.

    A window of one value cannot overhang, so with no leading pad that axis reads as unpadded.
    """
    return any(
        (window.reach[axis], leading) == (1, 0)
        and (window.output[axis] - 1) * window.stride[axis] >= window.image[axis]
        for axis, leading in enumerate(window.pads[::2])
    )


def _check_weighted(case: Case) -> None:
    weights = case.tensors["filter"]
    if weights.data.size // (case.output.shape or (1,))[-1] > _LARGEST:
        raise UnsupportedError(f"no filter of more than {_LARGEST:,} weights; use a smaller one")


def _lacking(case: Case) -> str | None:
    params = case.params
    if case.dtype == "float32":
        if case.operator.name == "lstm" and case.steps != 1:
            return "no float32 LSTM that keeps its state between calls; make one call"
        return "no beta for softmax but 1; use that" if params.get("beta", 1) != 1 else None
    match case.operator.name:
        case "logistic" | "tanh" if (
            params["multiplier"] % 3 or (params["multiplier"] // 3).bit_count() != 1
        ):
            return "no input scale that is not a power of two; use one that is"
        case "relu" if case.input.data.size > _LARGEST:
            return f"no ReLU of more than {_LARGEST:,} values; use fewer"
        case "lstm" if params["cell_clip"] and not params["quantized_cell_clip"]:
            return "no cell clip below one code, which it takes for none; use a larger one"
        case "svdf" if case.tensors["state"].zero_point.any():
            return "no zero point for the state; use 0"
    return None


RUNTIME = CmsisNn()
