"""A cost includes a few of the harness's instructions, and users have stored it in baselines."""

import pytest

from support import ROOT, shell, tiny_case
from testgen import run_suite, write_suite

# As the first release reported them.
COSTS = {
    "microbit": [44, 239, 476, 753, 29, 50, 16, 47],
    "mps2-an386": [37, 203, 411, 659, 25, 43, 12, 39],
    "mps3-an547": [37, 203, 411, 659, 25, 43, 12, 39],
}


@pytest.mark.parametrize("target", COSTS)
def test_the_harness_costs_what_it_always_did(target):
    if not shell("arm-none-eabi-gcc", "-dumpversion").startswith("12.2"):
        pytest.skip("another compiler gives other counts")
    write_suite([tiny_case(f"v{value}", value) for value in range(8)], "s")
    run = run_suite("s", target, kernel_sources=ROOT / "tests/data/uses_services.c")
    assert [result.cost for result in run.results] == COSTS[target]
