"""How to install the optional dependencies."""

import re


def install_advice(extra: str) -> str:
    """Names the packages themselves, since the `testgen` on PyPI is someone else's."""
    from importlib.metadata import PackageNotFoundError, requires  # Slow, and seldom needed.

    try:
        requirements = requires("testgen") or []
    except PackageNotFoundError:
        requirements = []
    marker = re.compile(rf"(;| and) extra == .{extra}.$")
    wanted = [marker.sub("", each) for each in requirements if marker.search(each)]
    return "Run: pip install " + " ".join(f'"{each}"' for each in wanted or [f".[{extra}]"])
