"""The draft of Keras's GPTQ quantizer. Its range may leave 0 out, and so may its codes."""

from testgen.quant.conventions.keras_gptq import KerasGptq
from testgen.quant.formulas import Formula


class KerasGptqDraft(KerasGptq):
    name = "keras-gptq-draft"
    formula = Formula.DIVIDE_EVEN
    fills_groups_with_zeros = False
    includes_zero = False
    zero_point_may_lie_outside = True


CONVENTION = KerasGptqDraft()
