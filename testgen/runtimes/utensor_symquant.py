"""uTensor's TflmSymQuantOps."""

from types import MappingProxyType

from testgen.case import Case
from testgen.errors import UnsupportedError
from testgen.runtimes import Runtime, check_symmetric
from testgen.runtimes.utensor import Call, Utensor, check_conv2d, conv2d_call

_ACTIVATIONS = {"none": "None", "relu": "Relu", "relu_n1_to_1": "Relu1", "relu6": "Relu6"}


class UtensorSymquant(Runtime):
    name = "utensor-symquant"
    summary = "uTensor's TflmSymQuantOps"
    dtypes = MappingProxyType({"conv2d": ("int8",)})
    can_round_once = False
    standalone_template = Utensor.standalone_template

    def check(self, case: Case) -> None:
        check_conv2d(case)
        check_symmetric(case)
        if "bias" not in case.tensors:
            raise UnsupportedError("no convolution without a bias; give one")
        if case.tensors["filter"].scale.size == 1:
            raise UnsupportedError("no single weight scale; use two or more per-channel filters")

    def standalone_call(self, case: Case) -> Call:
        activation = f"uTensor::TFLM::kTfLiteAct{_ACTIVATIONS[case.params['activation']]}"
        return conv2d_call(case, "TflmSymQuantOps::Conv2dOperator<int8_t>", "{1, 1}", activation)


RUNTIME = UtensorSymquant()
