"""Conv2D: its operator, its families and its faults, which are each long enough for a file."""

from testgen.cases.covering import Sizes
from testgen.cases.windows import around_the_kernel
from testgen.ops.conv import _families, _faults, _path_faults, _paths, _traits
from testgen.ops.conv._conv2d import Conv2D, ConvRecipe
from testgen.ops.conv._kernel import ConvKernel
from testgen.ops.conv._recipe import VALUE_SPACE, value_options
from testgen.ops.spec import OperatorSpec

__all__ = ["Conv2D"]

_EXAMPLE = "--input 1x14x14x32 --filters 64 --kernel 3x3 --dtype float32,int8 --run"
_SIZES = {"filters": Sizes((1, 2, 3, 4, 5, 8, 17)), "groups": (1, 1, 1, 1, 2, 3)}

SPEC = OperatorSpec(Conv2D, _EXAMPLE, ConvRecipe)
SPEC.families.all += _families.FAMILIES.all
SPEC.families.cross_paths(_paths.CONV2D, _paths.CONV2D_SPACE, _paths.conv2d_options)
SPEC.families.vary(
    _families.WINDOW_SPACE | _SIZES | VALUE_SPACE,
    lambda channels, filters, groups, **row: around_the_kernel(
        channels=channels * groups, filters=filters * groups, groups=groups, **value_options(**row)
    ),
)
SPEC.include(_faults.FAULTS, _path_faults.FAULTS)
SPEC.catalogue.traits = [_traits.traits_of]
SPEC.catalogue.kernel_type = ConvKernel
