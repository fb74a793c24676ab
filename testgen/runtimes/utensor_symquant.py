"""uTensor's TflmSymQuantOps."""

from testgen.errors import UnsupportedError
from testgen.model.case import Case
from testgen.model.frameworks import check_symmetric
from testgen.runtimes.utensor import Utensor, braces, check_what_both_lack

_ACTIVATIONS = {"none": "None", "relu": "Relu", "relu_n1_to_1": "Relu1", "relu6": "Relu6"}


class UtensorSymquant(Utensor):
    name = "utensor-symquant"
    namespace = "TflmSymQuantOps"

    def check(self, case: Case) -> None:
        check_what_both_lack(case)
        if "filter" not in case.tensors:
            case.operator.tflite(case)
            return
        check_symmetric(case)
        several_scales = case.tensors["filter"].scale.size > 1
        if case.operator.name == "fully-connected":
            if several_scales:
                raise UnsupportedError("no per-channel fully-connected; use one weight scale")
        elif "bias" not in case.tensors:
            raise UnsupportedError("no convolution without a bias; give one")
        elif not several_scales:
            raise UnsupportedError("no single weight scale; use two or more per-channel filters")

    def with_tolerance(self, case: Case) -> Case:
        return case

    def arguments(self, case: Case) -> list[str]:
        params, arguments = case.params, super().arguments(case)
        if "depth_multiplier" in params:
            arguments.append(str(params["depth_multiplier"]))
        if "dilation" in params:
            arguments.append(braces(*params["dilation"]))
        if "activation" in params:
            arguments.append(f"uTensor::TFLM::kTfLiteAct{_ACTIVATIONS[params['activation']]}")
        return arguments


RUNTIME = UtensorSymquant()
