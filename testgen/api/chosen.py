"""The suites that a run is given, and the cases that it takes from them."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from os import PathLike
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from testgen.api.report_files import ReportFiles
from testgen.api.written import is_untouched
from testgen.errors import InputError
from testgen.model.case import Case, Skipped
from testgen.run import children
from testgen.run.build import Build
from testgen.run.selection import chosen_names
from testgen.run.settings import PathName, Settings
from testgen.suite import Suite
from testgen.suite.folder import opened
from testgen.suite.joined import joined_builds
from testgen.suite.read import read_folder
from testgen.user_path import given_path

_BUILDS = ".testgen-build"


class Member(NamedTuple):
    folder: Path
    label: str = ""
    """What its cases' names start with. A suite that runs alone has none."""
    reports: ReportFiles | None = None
    """For this suite alone."""


class Suites(NamedTuple):
    name: str
    """For the reports."""
    members: list[Member]
    skipped: Sequence[Skipped] = ()
    """Whole operators, of which no suite could be written."""

    @classmethod
    def given(cls, folders: "PathName | Sequence[PathName] | Suites") -> "Suites":
        if isinstance(folders, Suites):
            return folders
        listed = [folders] if isinstance(folders, str | PathLike) else folders
        paths = [given_path("The suite's folder", each) for each in listed]
        paths = list({os.path.realpath(path): path for path in reversed(paths)}.values())[::-1]
        if not paths:
            raise InputError("There is no suite to run. Give its folder.")
        if len(paths) == 1:
            return cls(Path(os.path.realpath(paths[0])).name, [Member(paths[0])])
        return cls("suites", list(map(Member, paths, labels_of(paths))))


def labels_of(folders: Sequence[Path]) -> Iterator[str]:
    """Their names, without the dots that end a label. Suites in two places can have one name."""
    used: Counter[str] = Counter()
    for folder in folders:
        name = re.sub(r"[.\ud800-\udfff]", "_", Path(os.path.realpath(folder)).name)
        used[name] += 1
        yield name if used[name] == 1 else f"{name} ({used[name]})"


class Chosen(NamedTuple):
    members: list[tuple[Member, Suite]]
    builds: list[Suite]
    """The suites as they are built, some of them joined."""
    whole: Suite
    """All of them as one, for the reports."""
    names: set[str]

    @property
    def folders(self) -> list[Path]:
        return [suite.folder for _, suite in self.members]

    @property
    def listed(self) -> list[str]:
        return [name for name in self.whole.names if name in self.names]

    def cases_of(self, suite: Suite) -> list[Case]:
        return [case for case in suite.cases if case.name in self.names]


@contextmanager
def chosen_from(
    suites: Suites,
    only: str | Sequence[str],
    exclude: str | Sequence[str],
    build_dir: PathName | None = None,
    on_host: Settings | None = None,
) -> Iterator[Chosen]:
    """Reads the suites, and holds them still."""
    with ExitStack() as stack:
        for member in suites.members:
            stack.enter_context(opened(member.folder))
        first = suites.members[0]
        if first.label:
            members = [(member, _runnable(_read(member.folder))) for member in suites.members]
            labelled = [(member.label, suite) for member, suite in members]
            builds = list(joined_builds(labelled, _joining_place(suites, build_dir)))
            builds[0].skipped.extend(suites.skipped)
        else:
            members = [(first, _runnable(_read_while_building(first.folder, on_host)))]
            builds = [members[0][1]]
        whole = builds[0]._replace(
            cases=[case for suite in builds for case in suite.cases],
            skipped=[each for suite in builds for each in suite.skipped],
            labels=tuple(label for suite in builds for label in suite.labels),
        )
        yield Chosen(members, builds, whole, chosen_names(whole.names, only, exclude))


def _read(folder: Path) -> Suite:
    return read_folder(folder, may_be_edited=not is_untouched(folder))


def _runnable(suite: Suite) -> Suite:
    if suite.framework == "unity":
        raise InputError(
            f"{suite.folder} is for Unity, so your own build runs it. "
            "For `testgen run`, write it without --framework."
        )
    return suite


def _joining_place(suites: Suites, build_dir: PathName | None) -> Path:
    """Among the builds, where neither git nor a CMake project that globs for suites finds it."""
    if build_dir is not None:
        return Path(build_dir, "joined")
    builds = suites.members[0].folder.resolve().parent / _BUILDS
    with suppress(OSError):  # Writing the joined suite reports it.
        builds.mkdir(exist_ok=True)
        (builds / ".gitignore").write_text("*\n")
    return builds


def _read_while_building(folder: Path, on_host: Settings | None) -> Suite:
    """With settings `on_host`, an edited kernel compiles meanwhile."""
    helper = Thread(target=Build(folder, on_host, "host").make_ahead if on_host else None)
    helper.start()
    try:
        suite = _read(folder)
        helper.join()
    except BaseException:
        children.end_thread(helper)
        raise
    return suite
