"""The faults that quantize, dequantize and fake-quant share."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from testgen.faults import loops
from testgen.faults.catalogue import Traits
from testgen.faults.fault import Applies, Fault, Faults, both, dtypes
from testgen.faults.kernel import FaultyKernel
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.ops.convert._conversion import SMALL
from testgen.quant.arrays import Array
from testgen.quant.formulas import Formula

_CONVENTION_OF = {
    Formula.DIVIDE_AWAY: "tflite",
    Formula.DIVIDE_EVEN: "onnx",
    Formula.OFFSET_EVEN: "pytorch",
    Formula.MULTIPLY_EVEN: "paddle",
    Formula.TRUNCATE: "utensor",
    Formula.NUDGED_MULTIPLY: "tf-fake-quant",
    Formula.NUDGED_DIVIDE: "tf-fake-quant-vars",
}


def has(param: str, *values: object) -> Applies:
    return lambda case: case.params[param] in values


def swapped_nibbles(output: Callable[[FaultyKernel, Callable[[Array], Array]], Array]) -> Fault:
    """`output` takes the function that swaps them."""
    name, packed = "the two codes of a byte are swapped", has("packed", True)
    return Fault(FaultClass.TAILS, name, lambda k: output(k, lambda x: x >> 4 | x << 4), packed)


def conversion_traits(case: Case) -> Traits:
    params = case.params
    return {
        **{f"the {params[key]} formula": True for key in ("encoding", "decoding") if key in params},
        "several scales": params["axis"] >= 0,
        "groups": params["group_size"],
        "fewer than 255 codes": params["codes"][1] - params["codes"][0] < 254,
    }


def _changing(field: str, change: Callable[[Array], Array], k: FaultyKernel) -> Array:
    """Changes a Quantization's field, and the params that have a value for each of its own."""
    case, quantization = k.case, k.operator.quantization_of(k.case)
    names = {"scale", "reciprocal", "maximum"} if field == "scale" else {field}
    params, tensors = dict(case.params), dict(case.tensors)
    for name in names & params.keys():
        if len(params[name]) == quantization.scale.size:
            params[name] = tuple(change(np.reshape(params[name], quantization.scale.shape)).ravel())
    for name, tensor in tensors.items():
        if tensor.quantization is not None:
            tensors[name] = tensor.with_quantization(
                **{field: change(getattr(quantization, field))}
            )
    return k.computed(replace(case, params=params, tensors=tensors))


def _within(k: FaultyKernel, below: int, above: int) -> Array:
    return k.but(codes=tuple(np.add(k.params.layout.codes, (below, above)).tolist()))


def _flushed(k: FaultyKernel) -> Array:
    least_normal = k.operator.small.magnitudes[1 << k.operator.small.mantissa_bits]
    return k.with_data(input=k.input * (np.abs(k.input) >= least_normal))


def _without_the_top_code(k: FaultyKernel) -> Array:
    largest = k.operator.small.magnitudes[-2]
    return k.with_data(input=np.clip(k.input, -largest, largest))


_HAS_SCALES = has("exponent_bits", 0)

ENCODING_FAULTS = Faults()
for formula in Formula:
    ENCODING_FAULTS.adder(FaultClass.ROUNDING, has("encoding", *set(Formula) - {formula}))(
        f"the {formula} formula",
        partial(FaultyKernel.but, encoding=formula),
        hint=f"try `--convention {_CONVENTION_OF[formula]}`" if formula in _CONVENTION_OF else "",
    )
add = ENCODING_FAULTS.adder(FaultClass.CLAMP, _HAS_SCALES)
add("the lowest code is one too high", lambda k: _within(k, 1, 0))
add("nothing stops codes above the highest", lambda k: _within(k, 0, 2**20))
add("nothing stops codes below the lowest", lambda k: _within(k, -(2**20), 0))
add = ENCODING_FAULTS.adder(FaultClass.ROUNDING, has("encoding", SMALL))
add(
    "a small float's ties go away from zero",
    lambda k: k.with_data(input=np.nextafter(k.input, 2 * k.input)),
)
add("a small float's subnormals are flushed", _flushed)
add("a small float's top code is kept for NaN", _without_the_top_code)

SHARED_FAULTS = Faults(loops.ELEMENTS)
SHARED_FAULTS.adder(FaultClass.ZERO_POINT, both(_HAS_SCALES, dtypes("int8", "uint8")))(
    "the zero point is ignored", partial(_changing, "zero_point", np.zeros_like)
)
add = SHARED_FAULTS.adder(FaultClass.PER_CHANNEL, _HAS_SCALES)
add(
    "channel 0's scale serves all",
    partial(_changing, "scale", lambda each: np.full_like(each, each.flat[0])),
)
add(
    "each channel takes the next one's scale",
    partial(_changing, "scale", partial(np.roll, shift=-1)),
)
SHARED_FAULTS.adder(FaultClass.PER_CHANNEL, lambda case: bool(case.params["group_size"]))(
    "the first group's scale serves the whole channel",
    partial(_changing, "scale", lambda each: np.broadcast_to(each[:, :1], each.shape)),
)
