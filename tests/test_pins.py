"""The default suites keep their cases."""

import pytest
from pins import pins_of

from support import ROOT
from testgen.api.generate import cases_for
from testgen.ops import OPERATORS


@pytest.mark.parametrize("operator", OPERATORS)
def test_the_default_suite_has_the_pinned_cases(operator):
    lines = (ROOT / "tests/data/pins.txt").read_text().splitlines()
    pinned = [line for line in lines if line.split()[0] == operator]
    found = pins_of(operator, cases_for(operator, "reference", 0)[0])
    assert found == pinned, "If the change is meant, record it as tests/pins.py says."
