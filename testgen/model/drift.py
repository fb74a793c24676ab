"""How far a network's tensors may stray when some of its layers round as they like.

A bound for the worst case grows by the sum of the weights at each layer, and soon allows anything.
So the network runs again with each such layer off by all of its own tolerance, in random
directions. Real rounding errors are a small part of that tolerance.
"""

import hashlib

import numpy as np

from testgen.errors import UnsupportedError
from testgen.model.case import Case
from testgen.model.network import Bind, Network, NetworkLayer, Trace
from testgen.quant.arrays import Array, largest_finite
from testgen.quant.bounds import distance
from testgen.quant.exact import UNIT_ROUNDOFF, rounded_up

_RUNS = 4
_MARGIN = 4
_LARGEST_TOLERANCE = 1e38
# Only a code that lies near a tie can come out otherwise, so one in so many is moved.
_CODES_PER_MOVED_ONE = 16


def tolerances(network: Network, trace: Trace, bind: Bind) -> dict[int, float]:
    """For each tensor that need not be exact."""
    own = _own_tolerances(network, trace)
    if not own:
        return {}
    inputs, drift = (
        {index: trace.values[index] for index in network.inputs},
        dict.fromkeys(own, 0.0),
    )
    for number in range(_RUNS):

        def disturb(layer: NetworkLayer, case: Case, name: str, number: int = number) -> Array:
            error = own.get(layer.indices[name], 0)
            return _disturbed(case, name, error, number) if error else case.tensors[name].data

        values = network.run(inputs, bind, disturb).values
        for index in own:
            drift[index] = max(
                drift[index], float(distance(values[index], trace.values[index]).max())
            )
    allowed = {}
    for layer in network.layers:
        for name, index in layer.writes.items():
            if index not in own:
                continue
            tensor = layer.case.tensors[name]
            if tensor.dtype == "float32":
                last_bit = 4 * UNIT_ROUNDOFF * largest_finite(trace.values[index])
                bound = _MARGIN * drift[index] + own[index] + last_bit
                if not bound < _LARGEST_TOLERANCE:
                    raise UnsupportedError(f"{layer.case.name}: rounding may overflow its result")
                allowed[index] = rounded_up(bound)
            elif tensor.quantization is not None:
                allowed[index] = _MARGIN * drift[index] + max(own[index], 1)
            elif drift[index]:
                raise UnsupportedError(
                    f"{layer.case.name}: rounding may decide its {tensor.dtype} result"
                )
    return allowed


def _own_tolerances(network: Network, trace: Trace) -> dict[int, float]:
    """What each layer may add by itself. It is 0 where a tensor only inherits an error."""
    own: dict[int, float] = {}
    for layer, cases in zip(network.layers, trace.cases, strict=True):
        inherited = [layer.case.tensors[n] for n, index in layer.reads.items() if index in own]
        tolerance = max(case.tolerance for case in cases)
        for name, index in layer.writes.items():
            is_coded = layer.case.tensors[name].quantization is not None
            quantizes = is_coded and any(each.dtype == "float32" for each in inherited)
            if tolerance or inherited:
                own[index] = max(tolerance, float(quantizes))
    return own


def _disturbed(case: Case, name: str, error: float, number: int) -> Array:
    tensor = case.tensors[name]
    key = hashlib.shake_128(f"{case.name}/{name}/{number // 2}".encode())
    chance = np.frombuffer(key.digest(tensor.data.size), np.uint8).reshape(tensor.shape)
    # Runs come in pairs of opposite signs, so that a value near a jump crosses it in one.
    signs = np.where(chance & 128, 1, -1) * (-1) ** number
    if tensor.dtype != "float32":
        steps = signs * int(error) * (chance % _CODES_PER_MOVED_ONE == 0)
        return case.clamped(tensor.data + steps, name)
    bounds = case.bounds if name == case.output_name else case.bounds._replace(halvings=None)
    errors = bounds.allowed_errors(tensor.data, case.tolerance)
    moved = tensor.data + signs * errors
    if number == _RUNS - 1:  # A divisor that may be 0 must be seen to be so.
        moved = np.where(np.abs(tensor.data) <= errors, 0, moved)
    return case.clamped(moved, name)
