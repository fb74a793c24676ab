"""Sends cases to a runner and reads their results, starting it again when one takes it down."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from dataclasses import replace
from itertools import count, islice
from typing import NamedTuple

from testgen.errors import ToolError
from testgen.model.case import Case
from testgen.run.link import Link, describe_exit
from testgen.run.platform import Image, Platform
from testgen.run.records import read_record
from testgen.run.results import CaseResult, Status
from testgen.run.transcript import Transcript
from testgen.runtimes import Runtime
from testgen.search.wire import frame, payload_of

_SENT_AHEAD = 24
_MOST_NOISE_LINES = 12
# After these, nothing in the runner's memory can be trusted.
_WRECKING = ("crash", "hang", "stack-overflow", "stray-write", "undefined-behavior")
# A board takes a while to be sent a case.
_SLOWEST_BYTES_A_SECOND = 2000
_PROGRESS = ("@tg step ", "@tg layer ", "@tg arena ", "@tg error ")


class Parcel(NamedTuple):
    """A case on its way. The case itself is asked for only if it is slow or does not pass."""

    payload: bytes
    case: Callable[[], Case]


def streamed_name(serial: int) -> str:
    """What the runner calls the case that a stream sent as this one, counting from 1."""
    return f"s{serial:08x}"


class _Sent(NamedTuple):
    parcel: Parcel
    serial: int

    @property
    def name(self) -> str:
        return streamed_name(self.serial)


class Stream:
    def __init__(self, platform: Platform, image: Image, runtime: Runtime) -> None:
        self._platform = platform
        self._image = image
        self.runtime = runtime
        self._serials = count(1)
        self._link: Link | None = None
        self._has_ended = False

    def run(self, case: Case) -> CaseResult:
        """`case` is bound to the runtime."""
        ((_, result),) = self.results([Parcel(payload_of(case, self.runtime), lambda: case)])
        return replace(result, name=case.name)

    def results(
        self, parcels: Iterable[Parcel]
    ) -> Generator[tuple[Parcel, CaseResult], None, None]:
        """In order. Results that pass have no name."""
        coming, sent = iter(parcels), deque[_Sent]()
        try:
            while True:
                for parcel in islice(coming, _SENT_AHEAD - len(sent)):
                    sent.append(_Sent(parcel, next(self._serials) % 2**32))
                    if self._link is not None:
                        self._link.waiting += frame(sent[-1].serial, parcel.payload)
                if not sent:
                    return
                if self._link is None:
                    self._link = self._platform.launch(self._image)
                    self._link.waiting += b"".join(frame(s.serial, s.parcel.payload) for s in sent)
                    self._await_image(self._link)
                result = self._result(self._link, sent[0])
                if result.kind in _WRECKING or self._has_ended:
                    self.close()
                yield sent.popleft().parcel, result
        finally:
            if sent:
                self.close()

    def close(self) -> None:
        link, self._link, self._has_ended = self._link, None, False
        if link is not None:
            link.close()

    def _locate(self, pc: int, lr: int) -> str:
        return self._platform.locate(self._image, pc, lr)

    def _await_image(self, link: Link) -> None:
        if self._image.id is not None:
            self._await(link, ("image", self._image.id), self._platform.patience(None))

    def _await(self, link: Link, record: tuple[str, str], seconds: float) -> str:
        """Returns the line with this record. Outside a case, trouble is not the kernel's."""
        deadline, noise = time.monotonic() + seconds, deque[str](maxlen=_MOST_NOISE_LINES)
        try:
            while (line := link.read_line(deadline)) is not None:
                if (found := read_record(line)) == record:
                    return line
                if found and found[0] == "damaged":
                    raise ToolError(f"The runner says that a case {found[1]}. Check the link.")
                noise.append(line[:300])
            why = f"the program {describe_exit(link.exit_status())}"
        except TimeoutError:
            why = f"nothing came for {seconds:.0f} s"
        last_words = "".join(f"\n  {line}" for line in noise)
        raise ToolError(f"The runner was lost outside any case: {why}.{last_words}")

    def _after_progress(self, link: Link, deadline: float) -> tuple[str | None, list[str]]:
        """The next line that tells of no step, layer or error's size, and those before it."""
        progress = []
        try:
            while (line := link.read_line(deadline)) and line.startswith(_PROGRESS):
                progress.append(line)
        except TimeoutError:
            return "", progress
        return line, progress

    def _result(self, link: Link, sent: _Sent) -> CaseResult:
        sending = len(sent.parcel.payload) / _SLOWEST_BYTES_A_SECOND
        opening = self._await(link, ("begin", sent.name), self._platform.patience(None) + sending)
        began = time.monotonic()
        line, progress = self._after_progress(link, began + self._platform.settings.timeout)
        record = read_record(line or "")
        if record and record[0] == "end" and record[1].split()[:2] == [sent.name, "passed"]:
            records = filter(None, map(read_record, progress))
            errors = [float(words) for kind, words in records if kind == "error"]
            return CaseResult("", Status.PASSED, largest_error=max(errors, default=None))
        case = sent.parcel.case()
        transcript = Transcript({sent.name: case.renamed(sent.name)}, False, None, self._locate)
        for earlier in (opening, *progress):
            transcript.feed(earlier)
        patience = self._platform.patience(case)
        result = None
        try:
            while line is not None and not (result := transcript.feed(line)):
                if transcript.restarted:
                    result = transcript.cut_short("crash", "The program restarted.")
                    break
                if (record := read_record(line)) and record[0] == "begin":
                    raise ToolError("Output was lost or damaged: a case never reported a result.")
                line = link.read_line(began + patience)
        except TimeoutError:
            result = transcript.cut_short("hang", f"No result after {patience:.0f} s.")
        if result is None:
            self._has_ended = True
            ending = describe_exit(link.exit_status())
            result = transcript.cut_short("crash", self._platform.describe_crash(ending))
        result.name = case.name
        return result
