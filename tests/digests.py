"""Digests of suites whose bytes must not depend on NumPy's version or on the machine.

After a change that is meant to alter the output: python tests/digests.py > tests/data/digests.txt
"""

import hashlib
import tempfile
from pathlib import Path

from testgen import from_model, generate
from testgen.ops import OPERATORS

# Large enough for BLAS to share the products among its threads.
LARGE = {"input": "1x30x30x32", "filters": 32, "dtype": "float32,int8,int16", "runtime": "tflm"}


def digest(folder):
    hashed = hashlib.sha256()
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        hashed.update(f"{path.relative_to(folder)}\0".encode() + path.read_bytes())
    return hashed.hexdigest()[:16]


def digests():
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        for operator in OPERATORS:
            generate(operator, root / operator, level="smoke")
        generate("conv2d", root / "large", emit_tflite=True, **LARGE)
        for dtype in ("float32", "int8"):
            from_model(root / f"large/models/random_0_{dtype}.tflite", root / f"model-{dtype}")
        return "".join(f"{digest(folder)}  {folder.name}\n" for folder in sorted(root.iterdir()))


if __name__ == "__main__":
    print(digests(), end="")
