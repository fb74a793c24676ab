"""Checking a suite against a framework."""

from os import PathLike

from testgen.oracles import Verification, verify
from testgen.suite.read import read_suite


def verify_suite(folder: str | PathLike[str], oracle: str) -> Verification:
    """Recomputes every expected output with 'tensorflow' or 'tflite-micro'."""
    return verify(read_suite(folder).cases, oracle)
