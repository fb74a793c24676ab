"""Measures how many mutants of the `reference` kernels the default suites catch.

Usage: mutants.py [FILE ...], with names such as add.cpp or broadcast.h. It takes every .cpp file
unless some are named, and lists each mutant that is not caught, so that it can be read.
"""

import sys
import tempfile
from functools import cache
from pathlib import Path

from testgen import InputError, generate, mutate_kernel, write_suite
from testgen.ops import OPERATORS

KERNELS = Path(__file__).resolve().parent.parent / "cpp_harness/runtimes/reference"
SOURCES = {name: KERNELS / f"{name.replace('-', '_')}.cpp" for name in OPERATORS}
# Nearly every kernel includes these, so a few that use all of them stand for the rest.
COMMON_HEADERS = ("elements.h", "output.h", "requantize.h")
COMMON_USERS = ("conv2d", "fully-connected", "add", "cast", "requantize", "softmax", "select-v2")


def includes(path, header):
    own = [each for each in KERNELS.glob("*.h") if f'#include "{each.name}"' in path.read_text()]
    return header in own or any(includes(each, header) for each in own)


def users_of(path):
    if path.name in COMMON_HEADERS:
        return [name for name in COMMON_USERS if includes(SOURCES[name], path)]
    return [name for name, source in SOURCES.items() if source == path or includes(source, path)]


@cache
def default_suite(name, folder):
    cases = generate(name, folder / "one", extended=True).cases
    return [case.renamed(f"{SOURCES[name].stem}_{case.name}") for case in cases]


def mutants_of(path, folder):
    users = users_of(path)
    write_suite([case for name in users for case in default_suite(name, folder)], folder / "suite")
    sources = [SOURCES[name] for name in users]
    result = mutate_kernel(folder / "suite", kernel_sources=sources, mutate=path, timeout=0.5)
    assert not result.failing, result.failing
    return result.mutants


if __name__ == "__main__":
    paths = [KERNELS / name for name in sys.argv[1:]] or list(SOURCES.values())
    caught = total = 0
    with tempfile.TemporaryDirectory() as temporary:
        for path in paths:
            try:
                mutants = mutants_of(path, Path(temporary))
            except InputError as nothing_to_mutate:
                print(f"{path.name}: {nothing_to_mutate}")
                continue
            missed = [each for each in mutants if each.status != "caught"]
            print(f"{path.name}: {len(mutants) - len(missed)} of {len(mutants)}", flush=True)
            for each in missed:
                print(f"  {path.name}:{each.line}: {each.status}: {each.change}")
            caught, total = caught + len(mutants) - len(missed), total + len(mutants)
    print(f"{caught} of {total} mutants are caught.")
