"""How long a case may take."""

import pytest

from testgen import generate
from testgen.run.emulator import Emulator
from testgen.run.host import Host
from testgen.run.settings import Settings
from testgen.targets.load import load_target


def test_the_whole_allowance_scales_with_the_timeout():
    suite = generate("conv2d", "s", input="1x14x14x32", filters=64, dtype="int8")
    (case,) = suite.cases
    short, usual = (Host(suite, Settings(timeout=t)).patience(case) for t in (1, 10))
    assert short < 4
    assert usual == pytest.approx(10 * short)
    target = load_target("mps2-an386")
    short, usual = (Emulator(suite, Settings(timeout=t), target).patience(case) for t in (1, 10))
    assert usual > 9 * short
