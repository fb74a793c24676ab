"""Arm's CMSIS-NN test data sets, which carry multipliers and shifts in place of scales."""

import json
from collections import Counter

import numpy as np

import testgen
from support import codes, shared_file
from testgen import Quantization, Tensor


def clamp(p):
    return p["out_activation_min"], p["out_activation_max"]


def weighted(operator, entry, image_shape, filter_shape):
    p, arrays = entry["params"], entry["arrays"]
    wide = entry["dtype"] == "int16" and "xint32" not in entry["name"]
    return operator.case(
        entry["name"],
        codes(np.reshape(arrays["input"], image_shape), 1, -p["input_offset"], entry["dtype"]),
        codes(np.reshape(arrays["weights"], filter_shape), 1, -p.get("filter_offset", 0)),
        Tensor(arrays["bias"]) if "bias" in arrays else None,
        bias_bits=64 if wide else 32,
        output=Quantization(1.0, p["output_offset"]),
        multiplier=arrays.get("multiplier", p.get("output_multiplier")),
        shift=arrays.get("shift", p.get("output_shift")),
        rounding="reduced" if wide else "double",
    )


def convolution(entry):
    p = entry["params"]
    image, kernel = (-1, p["input_h"], p["input_w"], p["in_ch"]), (p["filter_y"], p["filter_x"])
    settings = {"stride": (p["stride_y"], p["stride_x"]), "clamp": clamp(p)}
    if entry["operator"] == "transpose-conv2d":
        same = (p["output_h"], p["output_w"]) == tuple(np.multiply(image[1:3], settings["stride"]))
        operator = testgen.TransposeConv2D(padding="same" if same else "valid", **settings)
        return weighted(operator, entry, image, (p["out_ch"], *kernel, p["in_ch"]))
    pads = []
    for axis, size in (("y", "h"), ("x", "w")):
        reach = (p[f"filter_{axis}"] - 1) * p[f"dilation_{axis}"] + 1
        needed = (p[f"output_{size}"] - 1) * p[f"stride_{axis}"] + reach
        pads += [p[f"pad_{axis}"], max(needed - p[f"input_{size}"] - p[f"pad_{axis}"], 0)]
    settings |= {"padding": pads, "dilation": (p["dilation_y"], p["dilation_x"])}
    if entry["operator"] == "depthwise-conv2d":
        operator = testgen.DepthwiseConv2D(depth_multiplier=p["out_ch"] // p["in_ch"], **settings)
        return weighted(operator, entry, image, (1, *kernel, p["out_ch"]))
    depth = p.get("filter_ch", p["in_ch"])
    operator = testgen.Conv2D(groups=p["in_ch"] // depth, **settings)
    return weighted(operator, entry, image, (p["out_ch"], *kernel, depth))


def fully_connected(entry):
    rows = (-1, entry["params"]["accumulation_depth"])
    return weighted(testgen.FullyConnected(clamp=clamp(entry["params"])), entry, rows, rows)


def pool(entry):
    p = entry["params"]
    kernel, stride, size, output = (
        np.array([p[f"{key}_h"], p[f"{key}_w"]]) for key in ("filter", "stride", "input", "output")
    )
    padding = "valid" if np.array_equal((size - kernel) // stride + 1, output) else "same"
    operator = testgen.MaxPool2D if entry["operator"] == "max-pool2d" else testgen.AveragePool2D
    image = codes(np.reshape(entry["arrays"]["input"], (-1, *size, p["input_c"])))
    bounds = p["activation_min"], p["activation_max"]
    return operator(kernel, stride, padding, clamp=bounds).case(entry["name"], image)


def elementwise(entry):
    p = entry["params"]
    inputs = [codes(entry["arrays"][f"input{n}"], 1, -p[f"input{n}_offset"]) for n in (1, 2)]
    ready = {"multiplier": p["output_mult"], "shift": p["output_shift"]}
    if entry["operator"] == "add":
        ready["left_shift"] = p["left_shift"]
        for role, theirs in (("input", "input1"), ("input2", "input2")):
            ready |= {
                f"{role}_multiplier": p[f"{theirs}_mult"],
                f"{role}_shift": p[f"{theirs}_shift"],
            }
    operator = getattr(testgen, entry["operator"].title())(clamp=clamp(p))
    return operator.case(
        entry["name"], *inputs, output=Quantization(1.0, p["output_offset"]), **ready
    )


def softmax(entry):
    p = entry["params"]
    ready = {
        "multiplier": p["input_mult"],
        "shift": p["input_left_shift"],
        "diff_min": p["diff_min"],
    }
    rows = codes(np.reshape(entry["arrays"]["input"], (p["num_rows"], -1)))
    return testgen.Softmax().case(entry["name"], rows, output=Quantization(1 / 256, -128), **ready)


BUILDERS = {
    "conv2d": convolution,
    "connected": fully_connected,
    "pool2d": pool,
    "add": elementwise,
    "mul": elementwise,
    "softmax": softmax,
}


def test_every_set_is_reproduced():
    lines = shared_file("cmsis-nn-known-answers.jsonl").read_text().splitlines()
    seen = Counter()
    for entry in map(json.loads, lines):
        case = BUILDERS[entry["operator"].split("-")[-1]](entry)
        assert case.output.data.ravel().tolist() == entry["arrays"]["output"], entry["name"]
        seen[case.operator.name] += 1
    assert (seen.total(), len(seen), seen["conv2d"]) == (104, 9, 43)
