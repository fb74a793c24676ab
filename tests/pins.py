"""A digest of each default suite's cases: their names, aims, parameters and arrays.

Users' known-failures files and baselines depend on these. After a change that is meant to alter
some: python tests/pins.py > tests/data/pins.txt
"""

import hashlib
import json

from testgen.api.generate import cases_for
from testgen.ops import OPERATORS


def case_bytes(case):
    described = [case.name, case.aims, case.rounding, sorted(case.params.items())]
    arrays = []
    for name, tensor in sorted(case.tensors.items()):
        described += [name, tensor.dtype, tensor.shape]
        arrays.append(tensor.data)
        if tensor.quantization is not None:
            described.append(tensor.quantization.axis)
            arrays += [tensor.scale, tensor.zero_point]
    return json.dumps(described).encode() + b"".join(array.tobytes() for array in arrays)


def pins_of(operator, cases):
    """A line for each dtype."""
    by_dtype = {}
    for case in cases:
        by_dtype.setdefault(case.dtype, []).append(case_bytes(case))
    return [
        f"{operator} {dtype} {len(each)} {hashlib.sha256(b''.join(each)).hexdigest()[:16]}"
        for dtype, each in by_dtype.items()
    ]


if __name__ == "__main__":
    for name in OPERATORS:
        print(*pins_of(name, cases_for(name, "reference", 0)[0]), sep="\n")
