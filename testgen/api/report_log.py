"""A suite's results, from the console of a user's own firmware."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import fields
from pathlib import Path
from typing import Any

from testgen.api.report_files import ReportFiles
from testgen.api.reports import Reports, baseline_options, part_of
from testgen.errors import InputError
from testgen.model.parameters import COUNT, NUMBER, Parameter
from testgen.run.device_log import DeviceLog
from testgen.run.results import RunResult
from testgen.run.selection import chosen_names, skipped_results
from testgen.run.settings import PathName
from testgen.suite.folder import opened
from testgen.suite.read import read_suite, stamp_of
from testgen.textfile import read_text
from testgen.user_path import given_path

_TARGET = "device"
_MOST_LOG_BYTES = 256 << 20


def report_log(
    folder: PathName,
    log: PathName,
    *,
    only: str | Sequence[str] = (),
    exclude: str | Sequence[str] = (),
    baud: int = 115200,
    timeout: float = 60,
    **options: Any,
) -> RunResult:
    """The arguments are those of `testgen report`."""
    path, source = given_path("The suite's folder", folder), given_path("The log's path", log)
    by_name = {name: options.pop(name, None) for name in ("junit", "html", "json")}
    files = ReportFiles(Path(os.path.realpath(path)).name, targets=[_TARGET], **by_name)
    with files.explaining_early_endings():
        if unknown := options.keys() - {each.name for each in fields(Reports)}:
            raise InputError(f"report_log() takes no argument '{min(unknown)}'.")
        options |= baseline_options(options, _TARGET, [_TARGET])
        reports = Reports(**options)
        with opened(path):
            suite, stamp = read_suite(path), stamp_of(path)
        if suite.standalone:
            raise InputError("A standalone suite writes no records. Write it without --standalone.")
        names = chosen_names(suite.names, only, exclude)
        device = DeviceLog([case for case in suite.cases if case.name in names], stamp)
        if source.is_char_device() or re.fullmatch(r"COM\d+", str(source)):
            _listen(device, str(source), baud, timeout)
        else:
            for line in read_text(source, _MOST_LOG_BYTES, may_be_noisy=True).split("\n"):
                device.feed(line)
        run = device.result(str(source))
        run.results += skipped_results(suite, names)
        reports.explain(run, suite, _TARGET)
        reports.finish(run, suite, _TARGET)
        title = f"{files.name}: {suite.runtime_name} on a device"
        files.add(part_of(files, _TARGET, run, suite, title, ""))
    return run


def _listen(device: DeviceLog, port_name: str, baud: int, timeout: float) -> None:
    for line in _lines_from(port_name, baud, timeout):
        device.feed(line)
        if device.is_over:
            return


def _lines_from(port_name: str, baud: int, timeout: float) -> Iterator[str]:
    """Until no record has come for `timeout` seconds. Other chatter buys no time."""
    from testgen.run.boards.serial_port import SerialPort

    Parameter("baud", COUNT, "").parse(baud)
    if Parameter("timeout", NUMBER, "").parse(timeout) <= 0:
        raise InputError("--timeout must be above 0.")
    deadline, pending = time.monotonic() + timeout, b""
    with closing(SerialPort(port_name, baud)) as port:
        while time.monotonic() < deadline:
            *lines, pending = (pending + port.read()).split(b"\n")
            if any(b"@tg " in line for line in lines):
                deadline = time.monotonic() + timeout
            yield from (line.decode(errors="replace") for line in lines)
