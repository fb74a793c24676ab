"""Runs cases to the end, starting again after each one that takes its image down."""

import time
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial

from testgen.errors import ToolError
from testgen.model.case import Case
from testgen.run.ahead import in_turn
from testgen.run.link import Link, describe_exit
from testgen.run.platform import Image, Platform
from testgen.run.results import CaseResult, RunResult, Status
from testgen.run.signals import Terminated
from testgen.run.transcript import Transcript
from testgen.words import counted

Progress = Callable[[int, int], None]
"""Takes how many cases are done, and how many there are."""

_MOST_HANGS_IN_A_ROW = 5


class InterruptedRun(RunResult):
    """The user ended it, so no other run may follow."""


class AbandonedRun(RunResult):
    """The kernel kept hanging. Cases are left, and yet no tool has failed."""

    @property
    def exit_status(self) -> int:
        return 1


class _TakenDownError(Exception):
    """A case ended its image, by a crash or by silence."""

    def __init__(self, result: CaseResult, was_silent: bool) -> None:
        self.result, self.was_silent = result, was_silent


class Session:
    def __init__(
        self,
        platform: Platform,
        standalone: bool,
        progress: Progress | None,
        known_failures: Collection[str] = (),
    ) -> None:
        self._known_failures = known_failures
        self._hangs_in_a_row = 0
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
        error, outcome = None, RunResult
        try:
            at_once = self._platform.images_at_once
            while images and not self._run_images(images, at_once):
                at_once = 1  # Each further crash would throw away what ran ahead of it.
                pending = [case for case in cases if case.name not in self._results]
                images = self._images(pending) if pending and not self._gives_up else []
        except ToolError as failure:
            error = str(failure)
            if self._silent is not None:
                # Nothing was heard since, so the silence was the link's and not the kernel's.
                del self._results[self._silent.name]
        except (KeyboardInterrupt, Terminated) as ending:
            error, outcome = str(ending) or "Interrupted.", InterruptedRun
        results = [self._results.get(c.name) or CaseResult(c.name, Status.NOT_RUN) for c in cases]
        left = [result for result in results if result.status is Status.NOT_RUN]
        if left and error is None and self._gives_up:
            why = f"{_MOST_HANGS_IN_A_ROW} cases in a row hung"
            for result in left:
                result.message = f"Not run, because {why}."
            note = (
                f"Stopped early, because {why}: {counted(len(left), 'case')} did not run. "
                "If the kernel is only slow, raise --timeout."
            )
            return AbandonedRun(results, notes=[note])
        if left and error is None:
            error = "Output was lost or damaged: some cases never reported a result."
        return outcome(results, error)

    @property
    def _gives_up(self) -> bool:
        return self._hangs_in_a_row >= _MOST_HANGS_IN_A_ROW

    def _images(self, cases: Sequence[Case]) -> list[Image]:
        images, skipped = self._platform.images(cases)
        for result in skipped:
            self._add(result)
        return images

    def _add(self, result: CaseResult) -> None:
        self._results[result.name] = result
        self._silent = None
        if result.status is not Status.SKIPPED and result.name not in self._known_failures:
            self._hangs_in_a_row = self._hangs_in_a_row + 1 if result.kind == "hang" else 0
        if self._progress is not None:
            self._progress(len(self._results), self._total)

    def _run_images(self, images: Sequence[Image], at_once: int) -> bool:
        """False if a case took its image down."""
        runs = [self._results_of(image) for image in images]
        try:
            with closing(in_turn(runs, at_once)) as results:
                for result in results:
                    self._add(result)
                    if self._gives_up:
                        break
        except _TakenDownError as ending:
            self._add(ending.result)
            self._silent = ending.result if ending.was_silent else None
            return False
        return True

    def _results_of(self, image: Image) -> Generator[CaseResult, None, None]:
        cases = {case.identifier: case for case in image.cases}
        transcript = Transcript(
            cases, self._standalone, image.id, partial(self._platform.locate, image)
        )
        with closing(self._platform.launch(image)) as link:
            try:
                yield from self._listen(link, transcript)
            except TimeoutError:
                seconds = self._platform.patience(transcript.current)
                if transcript.current is None:
                    raise _ended_early(f"nothing came for {seconds:.0f} s", transcript) from None
                hang = transcript.cut_short("hang", f"No result after {seconds:.0f} s.")
                raise _TakenDownError(hang, was_silent=True) from None
            if transcript.finished:
                # GoogleTest exits with 1 if a test failed.
                if (status := link.exit_status()) not in (None, 0, 1):
                    raise ToolError(f"After its last case, the program {describe_exit(status)}.")
                return
            ending = "restarted" if transcript.restarted else describe_exit(link.exit_status())
            if transcript.current is None:
                raise _ended_early(f"the program {ending}", transcript)
            crash = transcript.cut_short("crash", self._platform.describe_crash(ending))
            raise _TakenDownError(crash, was_silent=False)

    def _listen(self, link: Link, transcript: Transcript) -> Iterator[CaseResult]:
        """Until the last line, the end of the output or a restart. Chatter buys no time."""
        deadline = time.monotonic() + self._platform.patience(None)
        while not (transcript.finished or transcript.restarted):
            if (line := link.read_line(deadline)) is None:
                return
            before = transcript.current
            if result := transcript.feed(line):
                yield result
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
