"""Ranks lines by how well running them tells failing cases from passing ones."""

import math
from collections import Counter
from collections.abc import Sequence

from testgen.run.coverage.counts import Branch, Line
from testgen.run.coverage.probe import CountedCase
from testgen.run.suspect import Suspect

Step = Line | Branch

_MOST_SUSPECTS = 10
# A suspect is run by at least this share of the failing cases, and at most that of the passing.
_FAILING_SHARE, _PASSING_SHARE = 0.8, 0.5
# Or else by all of the failing cases, if as many passing ones would seldom all run it.
_CHANCE = 0.05
_SHARE_OF_THE_BEST = 0.75
_FEWEST_IN_A_PART = 2


def steps_of(case: CountedCase) -> set[Step]:
    return {*+case.counts.lines, *+case.counts.branches}


class Spectrum:
    """What some passing cases run, to set failing ones against."""

    def __init__(self, passing: Sequence[CountedCase]) -> None:
        self._paths = list(map(steps_of, passing))
        self._passing = Counter(step for path in self._paths for step in path)

    def suspects(self, failing: Sequence[CountedCase]) -> list[Suspect]:
        """Best first, with each line once. None if nothing sets the failing cases apart."""
        stops = Counter(case.stopped_at for case in failing if case.stopped_at)
        found = {
            line: self._suspect(line, "stop", count, len(failing), 0)
            for line, count in stops.most_common(1)
        }
        runs = Counter(step for case in failing for step in steps_of(case))
        scores = {
            step: self._score(step, count)
            for step, count in runs.items()
            if self._sets_apart(step, count, len(failing))
        }
        lowest = _SHARE_OF_THE_BEST * max(scores.values(), default=0)
        scores = {step: score for step, score in scores.items() if score >= lowest}
        # Among equals, the function that is most of the path comes before its callers and helpers.
        weights = Counter(_line_of(step).function for step in scores)
        openings = {line for case in failing for line in case.counts.calls}

        def rank(step: Step) -> tuple[object, ...]:
            line, is_branch = _line_of(step), isinstance(step, Branch)
            return -scores[step], -weights[line.function], is_branch, line in openings, line

        for step in sorted(scores, key=rank):
            line, evidence = _line_of(step), "branch" if isinstance(step, Branch) else "line"
            suspect = self._suspect(line, evidence, runs[step], len(failing), self._passing[step])
            found.setdefault(line, suspect)
        return list(found.values())[:_MOST_SUSPECTS]

    def parts(self, failing: Sequence[CountedCase]) -> list[list[CountedCase]]:
        """Splits failures where each part has a path of its own, which the others never take."""
        paths = {case.result.name: steps_of(case) for case in failing}
        left, parts, marks = list(failing), [], []
        while left:
            runs = Counter(step for case in left for step in paths[case.result.name])
            if not (rare := sorted(filter(self._is_rare, runs), key=repr)):
                return [list(failing)]
            marks.append(max(rare, key=lambda step: self._score(step, runs[step])))
            parts.append([case for case in left if marks[-1] in paths[case.result.name]])
            left = [case for case in left if marks[-1] not in paths[case.result.name]]
        for part, mark in zip(parts, marks, strict=True):
            is_own = sum(mark in path for path in paths.values()) == len(part)
            common = set.intersection(*(paths[case.result.name] for case in part))
            # Else this may be one bug, in code or in data that several paths share.
            is_telling = 4 * sum(common <= path for path in self._paths) <= len(part)
            if len(part) < _FEWEST_IN_A_PART or not is_own or not is_telling:
                return [list(failing)]
        return parts

    def only_theirs(self, failing: Sequence[CountedCase]) -> set[Step]:
        """What each of these runs, and no passing case does."""
        if not failing or not self._paths:
            return set()
        return set.intersection(*map(steps_of, failing)) - self._passing.keys()

    def _sets_apart(self, step: Step, count: int, failing: int) -> bool:
        if self._is_rare(step):
            return count >= _FAILING_SHARE * failing
        share = self._passing[step] / len(self._paths) if self._paths else 1
        return count == failing and share**failing < _CHANCE

    def _is_rare(self, step: Step) -> bool:
        return bool(self._paths) and self._passing[step] <= _PASSING_SHARE * len(self._paths)

    def _score(self, step: Step, failing: int) -> float:
        """Ochiai's coefficient, but for a factor that is the same for every step."""
        return failing / math.sqrt(failing + self._passing[step])

    def _suspect(
        self, line: Line, evidence: str, failing: int, rerun: int, passing: int
    ) -> Suspect:
        place = line.file or None, line.number or None, line.function
        return Suspect(*place, evidence, failing, rerun, passing, len(self._paths))


def _line_of(step: Step) -> Line:
    return step.line if isinstance(step, Branch) else step
