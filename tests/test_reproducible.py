"""The same command gives the same bytes everywhere."""

import os
import sys

import pytest

from support import ROOT, shell


@pytest.mark.parametrize("threads", ["1", "2"])
def test_output_has_the_recorded_digests_with_any_thread_count(threads):
    names = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "PYTHONHASHSEED")
    environment = os.environ | dict.fromkeys(names, threads)
    found = shell(sys.executable, ROOT / "tests/digests.py", env=environment)
    recorded = (ROOT / "tests/data/digests.txt").read_text()
    assert found == recorded, "If the change is meant, record it as tests/digests.py says."
