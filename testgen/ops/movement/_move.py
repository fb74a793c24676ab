"""What every operator of the group declares."""

from testgen.model.operator import Operator
from testgen.model.output_scale import AS_INPUT


class Move(Operator):
    """It copies values bit for bit, so all its tensors share one scale."""

    output_scale = AS_INPUT
    signed_zeros = True
