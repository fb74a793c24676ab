"""TensorFlow's fake_quant_with_min_max_vars, which divides where the other two forms multiply."""

from testgen.quant.conventions.tf_fake_quant import TfFakeQuant
from testgen.quant.formulas import Encoding, Formula
from testgen.quant.scheme import Quantization


class TfFakeQuantVars(TfFakeQuant):
    name = "tf-fake-quant-vars"
    takes_a_range_of_zeros = True

    def encoding(self, quantization: Quantization, signed: bool) -> Encoding:
        encoding = super().encoding(quantization, signed)
        divides = quantization.axis is None and encoding.reciprocal.all()
        return encoding._replace(formula=Formula.NUDGED_DIVIDE) if divides else encoding


CONVENTION = TfFakeQuantVars()
