"""TensorFlow Lite's reference kernels, or what an operator's Builtin asks of TensorFlow instead."""

import os
import warnings

import numpy as np

from testgen.model.case import Case
from testgen.model.frameworks import Answer
from testgen.oracles.interpreter import interpreted
from testgen.quant.arrays import Array, is_denormal
from testgen.render.tflite import one_operator_model

# Both are read on import. oneDNN may compute in less than float32.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")

import tensorflow as tf


class _TensorFlow:
    module = tf

    def reference_kernel(self, case: Case, *stand_ins: str) -> Answer:
        model = one_operator_model(case)
        with warnings.catch_warnings(action="ignore"):
            # The default resolver picks optimized kernels, which round otherwise.
            interpreter = tf.lite.Interpreter(
                model_content=model.data,
                experimental_op_resolver_type=tf.lite.experimental.OpResolverType.BUILTIN_REF,
            )
        interpreter.allocate_tensors()
        fed, written = interpreter.get_input_details(), interpreter.get_output_details()

        def invoke(inputs: list[Array]) -> list[Array]:
            for details, values in zip(fed, inputs, strict=True):
                interpreter.set_tensor(details["index"], values)
            interpreter.invoke()
            return [np.array(interpreter.get_tensor(details["index"])) for details in written]

        return Answer(interpreted(case, model, invoke), stand_ins)


def compute(case: Case) -> Answer:
    case.operator.builtin.aborts(case)
    tensorflow, its_own_way = _TensorFlow(), case.operator.builtin.in_tensorflow
    answer = its_own_way(case, tensorflow) if its_own_way else tensorflow.reference_kernel(case)
    if any(tensor.special and is_denormal(tensor.data).any() for tensor in case.tensors.values()):
        return answer._replace(known_defect="no denormals: it flushes them to zero")
    return answer
