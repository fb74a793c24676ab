import gc
import os
import shutil

import pytest
from hypothesis import settings

from support import WARNINGS

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# With TensorFlow loaded, the usual collections take longer than many tests.
gc.set_threshold(200_000, 50, 100)

if "TESTGEN_RUNTIMES" in os.environ:
    os.environ["TESTGEN_RUNTIMES"] = os.path.realpath(os.environ["TESTGEN_RUNTIMES"])


@pytest.fixture(autouse=True, scope="session")
def with_a_compiler_cache(tmp_path_factory):
    """Hundreds of builds compile the same harness. Each run of the tests starts with no cache."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    if shutil.which("ccache"):
        os.environ.update(
            CMAKE_C_COMPILER_LAUNCHER="ccache",
            CMAKE_CXX_COMPILER_LAUNCHER="ccache",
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
