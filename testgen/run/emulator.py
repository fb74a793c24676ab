"""Runs images under QEMU, or under the command that a target file gives."""

import tempfile
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from testgen.errors import InputError, ToolError
from testgen.run import tools
from testgen.run.images import CrossPlatform
from testgen.run.link import Link, ProcessLink
from testgen.run.platform import Image, gdb_command
from testgen.run.settings import Settings
from testgen.suite import Suite
from testgen.targets import Target
from testgen.targets.load import with_vector_length
from testgen.workers import parallel_jobs


class Emulator(CrossPlatform):
    def __init__(self, suite: Suite, settings: Settings, target: Target) -> None:
        if not target.launch_command:
            raise InputError(
                f"{target.name} has no emulator. Use `testgen flash --board`, "
                "or give its target file `qemu` or `launch`."
            )
        if settings.debug and target.launch:
            raise InputError("--debug needs QEMU. For another simulator, use its own debugger.")
        target = replace(target, console=settings.console or target.console)
        if settings.vector_length is not None:
            target = with_vector_length(target, settings.vector_length)
        super().__init__(suite, settings, target, target.name)
        # Another simulator may have one licence or one port.
        self.images_at_once = 1 if target.launch else parallel_jobs()

    def configure(self) -> None:
        if not self.target.launch:
            tools.qemu(self.target.architecture).require()
        super().configure()

    def launch(self, image: Image) -> Link:
        return ProcessLink(self.filled(self.target.launch_command, image), pipe=image.pipe)

    def debug(self, image: Image, say: Callable[[str], None]) -> None:
        with tempfile.TemporaryDirectory(prefix="testgen-") as folder:
            socket = Path(folder, "gdb")
            halted = ["-S", "-gdb", f"unix:{socket},server=on,wait=off"]
            qemu = ProcessLink([*self.filled(self.target.launch_command, image), *halted])
            with closing(qemu):
                while not socket.exists():
                    if qemu.process.poll() is not None:
                        raise ToolError(f"QEMU did not start: {qemu.receive(0)!r}")
                    time.sleep(0.02)
                gdb = tools.gdb(self.target.architecture)
                attach = gdb_command(gdb, image, f"target remote {socket}", "continue")
                say(f"QEMU is waiting. This stops before the kernel:\n  {attach}")
                while True:
                    with suppress(TimeoutError):
                        if (line := qemu.read_line(time.monotonic() + 60)) is None:
                            return
                        if "@tg " not in line:
                            say(line)
