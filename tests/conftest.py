import fcntl
import gc
import os
import shutil
import signal

import pytest
from hypothesis import settings

from support import WARNINGS
from testgen import generate

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# With TensorFlow loaded, the usual collections take longer than many tests.
gc.set_threshold(200_000, 50, 100)

# A shell starts a background job with Ctrl-C ignored, which the tests' programs would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

if "TESTGEN_RUNTIMES" in os.environ:
    os.environ["TESTGEN_RUNTIMES"] = os.path.realpath(os.environ["TESTGEN_RUNTIMES"])


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """One folder for all the workers. Each run of the tests starts with it empty."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture
def conv2d_suite(shared):
    """Gives a copy of a suite in every dtype. These take seconds, so each is generated once."""

    def copy(level="default", seed=0):
        original = shared / f"conv2d-{level}-{seed}"
        with original.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not original.exists():
                generate("conv2d", original, level=level, seed=seed)
        return shutil.copytree(original, "s")

    return copy


@pytest.fixture(autouse=True, scope="session")
def with_a_compiler_cache(shared):
    """Hundreds of builds compile the same harness."""
    if shutil.which("ccache"):
        # testgen turns the quicker direct mode off. test_rebuilding.py leaves that to it.
        launcher = "env;-u;CCACHE_NODIRECT;ccache"
        os.environ.update(
            CMAKE_C_COMPILER_LAUNCHER=launcher,
            CMAKE_CXX_COMPILER_LAUNCHER=launcher,
            CCACHE_DIR=str(shared / "ccache"),
            CCACHE_NOHASHDIR="1",
        )


@pytest.fixture(autouse=True)
def in_empty_folder_with_strict_warnings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CXXFLAGS", WARNINGS)
    monkeypatch.setenv("CFLAGS", WARNINGS)
    for name in [name for name in os.environ if name.startswith("TESTGEN_") and "_ROOT" in name]:
        monkeypatch.delenv(name)


@pytest.fixture
def with_suspects():
    """For the tests that look at them."""


@pytest.fixture(autouse=True)
def without_suspects(request, monkeypatch):
    """They would add a second or more to each of hundreds of failing runs."""
    if "with_suspects" not in request.fixturenames:
        monkeypatch.setattr("testgen.api.suspects.findings_to_trace", lambda run: [])
        monkeypatch.setattr("testgen.api.hunt.add_bugs_suspects", lambda *arguments: [])


@pytest.fixture
def with_cases_tried_alone():
    """For the tests that look at what comes of that."""


@pytest.fixture(autouse=True)
def without_cases_tried_alone(request, monkeypatch):
    """On a Cortex-M, each would link an image of its own, and then the suite's again."""
    if "with_cases_tried_alone" not in request.fixturenames:
        monkeypatch.setattr("testgen.api.run.mark_those_that_pass_alone", lambda *arguments: None)
