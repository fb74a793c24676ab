import os

import pytest
from hypothesis import settings

from support import WARNINGS

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

if "TESTGEN_RUNTIMES" in os.environ:
    os.environ["TESTGEN_RUNTIMES"] = os.path.realpath(os.environ["TESTGEN_RUNTIMES"])


@pytest.fixture(autouse=True)
def in_empty_folder_with_strict_warnings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CXXFLAGS", WARNINGS)
    monkeypatch.setenv("CFLAGS", WARNINGS)
    for name in [name for name in os.environ if name.startswith("TESTGEN_") and "_ROOT" in name]:
        monkeypatch.delenv(name)
