"""Runs cases to the end, starting again after each one that takes its image down."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial

from testgen.case import Case
from testgen.errors import ToolError
from testgen.run.link import Link, describe_exit
from testgen.run.platform import Image, Platform
from testgen.run.results import CaseResult, RunResult, Status
from testgen.run.transcript import Transcript

Progress = Callable[[int, int], None]
"""Takes how many cases are done, and how many there are."""


class Session:
    def __init__(self, platform: Platform, standalone: bool, progress: Progress | None) -> None:
        self._platform = platform
        self._standalone = standalone
        self._progress = progress
        self._total = 0
        self._results: dict[str, CaseResult] = {}
        self._silent: CaseResult | None = None

    def run(self, cases: Sequence[Case]) -> RunResult:
        """Raises ToolError if nothing could be built. After that, results so far are kept."""
        self._total = len(cases)
        images = self._images(cases)
        error = None
        try:
            while images:
                if not self._run_image(images.pop(0)):
                    pending = [case for case in cases if case.name not in self._results]
                    images = self._images(pending) if pending else []
        except ToolError as failure:
            error = str(failure)
            if self._silent is not None:
                # Nothing was heard since, so the silence was the link's and not the kernel's.
                del self._results[self._silent.name]
        except KeyboardInterrupt:
            error = "Interrupted."
        results = [self._results.get(c.name) or CaseResult(c.name, Status.NOT_RUN) for c in cases]
        if error is None and any(result.status is Status.NOT_RUN for result in results):
            error = "Output was lost or damaged: some cases never reported a result."
        return RunResult(results, error)

    def _images(self, cases: Sequence[Case]) -> list[Image]:
        images, skipped = self._platform.images(cases)
        for result in skipped:
            self._add(result)
        return images

    def _add(self, result: CaseResult) -> None:
        self._results[result.name] = result
        self._silent = None
        if self._progress is not None:
            self._progress(len(self._results), self._total)

    def _run_image(self, image: Image) -> bool:
        """False if a case took the image down."""
        cases = {case.identifier: case for case in image.cases}
        transcript = Transcript(
            cases, self._standalone, image.id, partial(self._platform.locate, image)
        )
        with closing(self._platform.launch(image)) as link:
            try:
                self._listen(link, transcript)
            except TimeoutError:
                seconds = self._platform.patience(transcript.current)
                if transcript.current is None:
                    raise _ended_early(f"nothing came for {seconds:.0f} s", transcript) from None
                self._add(
                    silent := transcript.cut_short("hang", f"No result after {seconds:.0f} s.")
                )
                self._silent = silent
                return False
            if transcript.finished:
                # GoogleTest exits with 1 if a test failed.
                if (status := link.exit_status()) not in (None, 0, 1):
                    raise ToolError(f"After its last case, the program {describe_exit(status)}.")
                return True
            ending = "restarted" if transcript.restarted else describe_exit(link.exit_status())
            if transcript.current is None:
                raise _ended_early(f"the program {ending}", transcript)
            self._add(transcript.cut_short("crash", self._platform.describe_crash(ending)))
            return False

    def _listen(self, link: Link, transcript: Transcript) -> None:
        """Until the last line, the end of the output or a restart. Chatter buys no time."""
        deadline = time.monotonic() + self._platform.patience(None)
        while not (transcript.finished or transcript.restarted):
            if (line := link.read_line(deadline)) is None:
                return
            before = transcript.current
            if result := transcript.feed(line):
                self._add(result)
            if result or transcript.current is not before:
                deadline = time.monotonic() + self._platform.patience(transcript.current)


def _ended_early(why: str, transcript: Transcript) -> ToolError:
    last_words = "".join(f"\n  {line}" for line in transcript.log)
    if not transcript.started:
        return ToolError(
            f"The image never announced itself: {why}. "
            f"Check the target, and any serial port and its baud rate.{last_words}"
        )
    return ToolError(f"The output ended early: {why}, outside any case.{last_words}")
