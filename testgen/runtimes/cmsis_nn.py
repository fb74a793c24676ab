"""CMSIS-NN, through its wrapper functions."""

from types import MappingProxyType

from testgen.errors import UnsupportedError
from testgen.model.builtin import check_symmetric
from testgen.model.case import Case
from testgen.model.window import Window, window_of
from testgen.quant.rounding import Rounding
from testgen.runtimes import Runtime, check_dimensions

_LARGEST = 65535
_BOTH = ("int8", "int16")
_WINDOWED = ("conv2d", "depthwise-conv2d", "max-pool2d", "average-pool2d")


class CmsisNn(Runtime):
    name = "cmsis-nn"
    summary = "CMSIS-NN, through its wrapper functions"
    dtypes = MappingProxyType(
        dict.fromkeys(("conv2d", "depthwise-conv2d", "fully-connected"), ("int8", "int4", "int16"))
        | dict.fromkeys(("max-pool2d", "average-pool2d", "add", "mul", "softmax", "relu"), _BOTH)
        | dict.fromkeys(("transpose-conv2d", "pad", "reshape"), ("int8",))
        | dict.fromkeys(("minimum", "maximum", "concatenation", "padv2", "transpose"), ("int8",))
        | {"lstm": _BOTH, "batch-matmul": _BOTH, "svdf": ("int8",)}
        | dict.fromkeys(("logistic", "tanh"), ("int16",))
    )

    def check(self, case: Case) -> None:
        check_symmetric(case, *_weights_with_an_offset(case))
        check_dimensions(case, _LARGEST)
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
    name, weights, bias = case.operator.name, case.tensors["filter"], case.tensors.get("bias")
    if weights.data.size // (case.output.shape or (1,))[-1] > _LARGEST:
        raise UnsupportedError(f"no filter of more than {_LARGEST:,} weights; use a smaller one")
    # These would return success with wrong values.
    if case.params.get("groups", 1) != 1 and case.dtype != "int8":
        raise UnsupportedError(f"no groups for {case.dtype}; use int8")
    if name != "conv2d" and case.dtype == "int16" and bias is not None and bias.bits == 32:
        raise UnsupportedError(f"no 32-bit bias for 16x8 {name}; use 64 bits")
    scalings = set(zip(case.params["multiplier"], case.params["shift"], strict=True))
    if name == "fully-connected" and case.dtype != "int8" and len(scalings) > 1:
        raise UnsupportedError(f"no per-channel {case.dtype} {name}; use one weight scale")


def _lacking(case: Case) -> str | None:
    params = case.params
    match case.operator.name:
        case "add" | "mul" if case.input.shape != case.tensors["input2"].shape:
            return "no broadcasting; use inputs of one shape"
        case "average-pool2d" if params.get("count_padding") and any(params["pads"]):
            return "no counted padding; drop --count-padding"
        case "minimum" | "maximum" if len(case.output.shape) > 4:
            return "no more than 4 dimensions; use fewer"
        case "logistic" | "tanh" if (
            params["multiplier"] % 3 or (params["multiplier"] // 3).bit_count() != 1
        ):
            return "no input scale that is not a power of two; use one that is"
        case "relu":
            plain = params.get("multiplier", 2**30) == 2**30 and params.get("shift", 1) == 1
            six = params["activation"] == "relu6"
            if not plain or case.input.zero_point.any() or params["clamp"][0] != 0:
                return "no ReLU with a zero point or a change of scale; use neither"
            if six and (case.dtype, params["clamp"][1]) != ("int8", 6):
                return "no ReLU6 but for int8 at scale 1; use that"
            if case.input.data.size > _LARGEST:
                return f"no ReLU of more than {_LARGEST:,} values; use fewer"
        case "lstm" if params["cell_clip"] and not params["quantized_cell_clip"]:
            return "no cell clip below one code, which it takes for none; use a larger one"
        case "svdf" if case.tensors["state"].zero_point.any():
            return "no zero point for the state; use 0"
        case "pad" | "padv2" if len(case.input.shape) > 4:
            return "no padding of more than 4 dimensions; use fewer"
        case "concatenation" | "transpose" | "batch-matmul" if len(case.output.shape) > 4:
            return f"no {case.operator.name} of more than 4 dimensions; use fewer"
    return None


RUNTIME = CmsisNn()
