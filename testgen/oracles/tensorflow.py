"""TensorFlow: tf.nn for floats, and TensorFlow Lite's reference kernels for integers."""

import os
import warnings
from dataclasses import replace

import numpy as np

from testgen.errors import UnsupportedError
from testgen.model.activation import BOUNDS
from testgen.model.case import Case
from testgen.model.tensor import Tensor
from testgen.ops.shared import weighted
from testgen.oracles import Answer
from testgen.quant.rounding import quantize_multiplier
from testgen.render.tflite import one_operator_model
from testgen.runtimes import check_symmetric
from testgen.runtimes.tflm import RUNTIME as TFLM

# Both are read on import. oneDNN may compute in less than float32.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")

import tensorflow as tf

# Its tables for these differ from TFLite Micro's arithmetic, by one code now and then.
_OTHER_ALGORITHM = {("logistic", "int8"), ("tanh", "int8"), ("softmax", "int16")}


def compute(case: Case) -> Answer:
    name = case.operator.name
    if (name, case.dtype) == ("conv2d", "float32"):
        return _float_conv2d(case)
    if name == "fully-connected" and case.dtype != "float32":
        # Its own kernel scales in float64. Its 1x1 convolution rounds as TFLite Micro's does.
        from testgen.ops.fully_connected import lowered

        output, stand_ins = _reference_kernel(lowered(case))
        how = "as a 1x1 convolution, since TensorFlow's own fully connected kernel rounds otherwise"
        return Answer(output.reshape(case.output.shape), (how, *stand_ins))
    if (name, case.dtype) in _OTHER_ALGORITHM:
        raise UnsupportedError(f"another algorithm for {case.dtype} {name}")
    if name == "mul" and case.rounding is not None:
        _check_multiplier_in_float32(case)
    if name.endswith("quantize"):
        TFLM.check_dtype(name, case.dtype)
        TFLM.check_kernels(case)
        check_symmetric(case)
    return _reference_kernel(case)


def _check_multiplier_in_float32(case: Case) -> None:
    first, second, output = (case.tensors[role].scale for role in ("input", "input2", "output"))
    multiplier, shift = (int(each[0]) for each in quantize_multiplier(first * second / output))
    theirs = replace(case, params={**case.params, "multiplier": multiplier, "shift": shift})
    if not np.array_equal(case.operator.compute(case), case.operator.compute(theirs)):
        raise UnsupportedError("a multiplier for mul from float32, which changes this case")


def _float_conv2d(case: Case) -> Answer:
    params = case.params
    images = np.split(case.input.data, params["groups"], axis=3)
    filters = np.split(case.tensors["filter"].data.transpose(1, 2, 3, 0), params["groups"], axis=3)
    settings = {
        "strides": list(params["stride"]),
        "padding": params["padding"].upper(),
        "dilations": list(params["dilation"]),
    }
    groups = [tf.nn.conv2d(*pair, **settings) for pair in zip(images, filters, strict=True)]
    result = tf.concat(groups, axis=3)
    if "bias" in case.tensors:
        result = tf.nn.bias_add(result, case.tensors["bias"].data)
    stand_ins = []
    if params["groups"] > 1:
        stand_ins.append("as one convolution for each group")
    if params["activation"] != "none":
        stand_ins.append("with the fused activation as a step of its own")
    output = np.array(tf.clip_by_value(result, *BOUNDS[params["activation"]]))
    return Answer(output, tuple(stand_ins))


def _reference_kernel(case: Case) -> Answer:
    stand_ins: tuple[str, ...] = ()
    if "filter" in case.tensors and case.dtype != "float32":
        if "bias" not in case.tensors:
            stand_ins = ("with a bias of zeros, since TensorFlow insists on a bias",)
        case = _with_bias(case)
    with warnings.catch_warnings(action="ignore"):
        # The default resolver picks optimized kernels, which round otherwise.
        interpreter = tf.lite.Interpreter(
            model_content=one_operator_model(case).data,
            experimental_op_resolver_type=tf.lite.experimental.OpResolverType.BUILTIN_REF,
        )
    interpreter.allocate_tensors()
    for details in interpreter.get_input_details():
        interpreter.set_tensor(details["index"], case.tensors[details["name"]].data)
    interpreter.invoke()
    output = interpreter.get_tensor(interpreter.get_output_details()[0]["index"])
    return Answer(np.array(output), stand_ins)


def _with_bias(case: Case) -> Case:
    """It insists on a bias, and zeros add nothing."""
    weights = case.tensors["filter"]
    if case.dtype != "uint8":
        check_symmetric(case)
    elif weights.scale.size > 1 or weights.dtype != "uint8":
        raise UnsupportedError("no weights for uint8 but uint8 ones with one scale")
    if "bias" in case.tensors:
        return case
    zeros = np.zeros(case.output.shape[-1], np.int64 if case.dtype == "int16" else np.int32)
    bias = Tensor(zeros, weighted.bias_quantization(case.input, weights))
    return replace(case, tensors={**case.tensors, "bias": bias})
