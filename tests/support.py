"""What several test modules share."""

import json
import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from testgen import Conv2D, Quantization, Tensor, write_suite
from testgen.cli import main

ROOT = Path(__file__).resolve().parent.parent
WARNINGS = "-Wall -Wextra -Wpedantic -Werror"
MAIN_JOB = "--input 1x14x14x32 --filters 64 --kernel 3x3 --padding valid --dtype float32,int8"
SMALL = "--input 1x4x5x3 --filters 4"


def sampled(values, one_in):
    """Parameters, of which all but one in so many are marked `long`."""
    return [
        pytest.param(value, marks=[pytest.mark.long] * (number % one_in > 0))
        for number, value in enumerate(values)
    ]


def cli(line, *arguments, status=0):
    """Runs `testgen <line> <arguments>` and returns what it printed. A traceback is a failure."""
    words = [*line.split(), *map(str, arguments)]
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def shell(*command, cwd=None, status=0, env=None):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True, errors="replace"
    )
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def is_alive(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


def manifest(folder):
    return json.loads(Path(folder, "manifest.json").read_text())


def contents(folder):
    """Every file of a folder, but for its builds."""
    paths = (path for path in Path(folder).rglob("*") if ".testgen-build" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths if path.is_file()}


def codes(values, scale=1.0, zero_point=0, dtype=np.int8, **more):
    return Tensor(np.array(values, dtype), Quantization(scale, zero_point, **more))


def tiny_case(name, value=3):
    """One product, at scale 1."""
    image, weights = codes([[[[value]]]]), codes([[[[2]]]])
    return Conv2D().case(name, image, weights, output=Quantization(1.0))


def move_expected(folder, *names):
    """Moves the first expected value of each case just past its tolerance, in the header."""
    entries = {case["name"]: case for case in manifest(folder)["cases"]}
    pattern = rf"(namespace ({'|'.join(names)})_case \{{.*? \w*expected\w*\[\] = \{{\s*)([^,f}}]+)"

    def moved(match):
        before, entry, value = match[1], entries[match[2]], match[3]
        if "." in value:
            step = 2.01 * entry["tolerance"] or np.spacing(np.float32(value))
            return f"{before}{float(value) + float(step):.8e}"
        if list(entry["tensors"].values())[-1]["dtype"] == "bool":
            return f"{before}{1 - int(value)}"
        step = 2 * int(entry["tolerance"]) + 1  # The kernel may already be a tolerance away.
        return f"{before}{int(value) + (step if int(value) < 0 else -step)}"

    changes = 0
    for header in Path(folder).glob("constants_*.hpp"):
        text, count = re.subn(pattern, moved, header.read_text(), flags=re.S)
        if count:
            header.write_text(text)
        changes += count
    assert changes == len(names)


def shared_file(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"{name} is other people's data, and is not beside this checkout")
    return path


def runtime_root(runtime, target="host"):
    """A built runtime under TESTGEN_RUNTIMES, which holds <runtime>/<target>/ prefixes."""
    runtime = runtime.removesuffix("-symquant")
    root = Path(os.environ.get("TESTGEN_RUNTIMES", "missing"), runtime, target)
    if not root.is_dir():
        pytest.skip(f"needs a built {runtime} in $TESTGEN_RUNTIMES/{runtime}/{target}")
    return root


MISBEHAVING = ROOT / "tests/data/misbehaving_kernel.c"
MISBEHAVIOURS = {"faults": 1, "overflows": 2, "hangs": 3, "aborts": 4, "locks_up": 5, "fine": 9}
MISBEHAVIOURS |= {"overruns": -1, "clobbers": -2}


def misbehaving_suite(folder, *names):
    """Returns the options that run it."""
    write_suite([tiny_case(name, MISBEHAVIOURS[name]) for name in names], folder)
    return {"kernel_sources": [MISBEHAVING], "defines": ["TURNS=1"], "timeout": 1}


def misbehaving_line(comment):
    lines = MISBEHAVING.read_text().splitlines()
    number = next(n for n, line in enumerate(lines, 1) if f"/* {comment} */" in line)
    return f"misbehaving_kernel.c:{number} in testgen_conv2d()"
