"""Running a tool of the toolchain, such as nm, for what it prints."""

import os
import subprocess
from collections.abc import Sequence

from testgen.errors import ToolError


def output_of(command: Sequence[str], given: str = "") -> str:
    try:
        done = subprocess.run(command, input=given.encode(), capture_output=True, check=True)
    except OSError as error:
        raise ToolError(f"Could not start {command[0]}: {error.strerror}.") from None
    except subprocess.CalledProcessError as error:
        said = error.stderr.decode(errors="replace").strip()[-300:]
        raise ToolError(f"{command[0]} failed: {said}") from None
    return os.fsdecode(done.stdout)
