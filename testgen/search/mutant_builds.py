"""The builds that mutation needs: one with nearly all the mutants, and one for each of the rest."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from queue import SimpleQueue

from testgen.errors import InputError, ToolError
from testgen.search.mutants import Source
from testgen.search.schemata import Mutant, Schemata, numbers_blamed, sites_in
from testgen.search.shadow import Command, Shadow, commands_of
from testgen.search.traced import Built, Workshop, c_sources
from testgen.workers import parallel_jobs

MOST_COMPILERS = 8


class MutantBuilds:
    def __init__(self, workshop: Workshop, schemata: Schemata, folder: Path) -> None:
        """`folder` is for the copies of the kernel."""
        platform = workshop.prepare(workshop.settings)
        platform.configure()
        platform.images(workshop.runner.cases)  # Its commands are those of the user's own build.
        self._workshop, self._schemata = workshop, schemata
        self._sources = schemata.sources
        self._originals = {source.path: source.text for source in self._sources}
        self._kernel = [Path(each) for each in workshop.settings.kernel_sources]
        self._commands = commands_of(platform.build, c_sources(workshop.settings))
        self._log = platform.build.folder / "build.log"
        self._folder = folder
        self._shadow = self._new_shadow("switched")
        self._users = {source: self._users_of(source) for source in self._sources}
        self._used = [c for c in self._commands if any(c in each for each in self._users.values())]
        self._spare = SimpleQueue[Shadow]()
        for number in range(min(parallel_jobs(), MOST_COMPILERS)):
            self._spare.put(self._new_shadow(f"single-{number}"))
        self._original_code: dict[Source, bytes | None] = {}
        self._left_out = set(schemata.constant_sites)
        self._inactive: set[int] = set()

    def build_switched(self) -> Built:
        """Leaves out whatever does not compile in that form."""
        self._weave(set())
        texts = (self._shadow.compile(command, "-E", "-P") for command in self._used)
        present = sites_in("".join(text for _, text in texts))
        self._inactive = set(self._schemata.site_numbers) - present
        self._left_out |= self._inactive
        self._settle(self._syntax_errors)
        built: list[Built] = []

        def build_errors() -> str | None:
            try:
                built.append(self._build("switched", "-Og", "-g0", "-fno-inline"))
            except ToolError:
                return self._log.read_text(errors="replace")
            return None

        self._settle(build_errors)
        return built[-1]

    def is_inactive(self, mutant: Mutant) -> bool:
        """Whether the preprocessor drops it."""
        return mutant.site_number in self._inactive

    def is_switched(self, mutant: Mutant) -> bool:
        return not {mutant.number, mutant.site_number} & self._left_out

    def has_switch(self, mutant: Mutant) -> bool:
        """Whether a trace tells if its place was reached."""
        return mutant.site_number not in self._left_out

    def build_alone(self, mutant: Mutant) -> Built | None:
        self._shadow.write(self._with(mutant))
        try:
            return self._build("mutant")
        except ToolError:
            return None

    def changes_code(self, mutant: Mutant) -> bool | None:
        """With the user's own flags. None if it does not compile. Threads may share this."""
        source = mutant.source
        with self._borrowed() as shadow:
            if source not in self._original_code:
                shadow.write(self._originals)
                self._original_code[source] = shadow.code(self._users[source])
            shadow.write(self._with(mutant))
            code = shadow.code(self._users[source])
        return None if code is None else code != self._original_code[source]

    @contextmanager
    def _borrowed(self) -> Iterator[Shadow]:
        shadow = self._spare.get()
        try:
            yield shadow
        finally:
            self._spare.put(shadow)

    def _with(self, mutant: Mutant) -> dict[Path, bytes]:
        return self._originals | {mutant.source.path: mutant.edit.applied(mutant.source.text)}

    def _new_shadow(self, name: str) -> Shadow:
        shadow = Shadow(self._folder / name, list(self._originals), self._commands)
        shadow.write(self._originals)
        return shadow

    def _users_of(self, source: Source) -> list[Command]:
        own = [each for each in self._commands if each.source.resolve() == source.path]
        users = own or [each for each in self._commands if self._shadow.includes(each, source.path)]
        if not users:
            raise InputError(
                f"--mutate {source.path} is no kernel source, and none includes it by a relative "
                "path. Give it, or a file that includes it, with --kernel-source."
            )
        return users

    def _build(self, label: str, *options: str) -> Built:
        shadow, settings = self._shadow, self._workshop.settings
        includes = shadow.include_flags(self._commands[0])
        in_c = {each.source for each in self._commands}
        return self._workshop.build(
            label,
            kernel_sources=[shadow.source(each) if each in in_c else each for each in self._kernel],
            cflags=[*includes, *settings.cflags, "-w", *options],
        )

    def _weave(self, left_out: set[int]) -> None:
        self._shadow.write({s.path: self._schemata.text(s, left_out) for s in self._sources})

    def _syntax_errors(self) -> str | None:
        outputs = [self._shadow.compile(command, "-fsyntax-only") for command in self._used]
        return "".join(text for _, text in outputs) if any(bad for bad, _ in outputs) else None

    def _settle(self, errors_of: Callable[[], str | None]) -> None:
        """Leaves out more until there are no errors."""

        def errors_without(sites: Sequence[int]) -> str | None:
            self._weave(self._left_out.union(sites))
            return errors_of()

        while (errors := errors_without(())) is not None:
            if blamed := numbers_blamed(errors) - self._left_out:
                self._left_out |= blamed
                continue
            # The error shows elsewhere, as when a size is no longer constant.
            sites = [each for each in self._schemata.site_numbers if each not in self._left_out]
            if (errors := errors_without(sites)) is not None:
                raise ToolError(f"A copy of the kernel does not build:\n{errors[-2000:]}")
            good, bad = 0, len(sites)  # How many sites compile, and how many do not.
            while bad - good > 1:
                middle = (good + bad) // 2
                good, bad = (
                    (middle, bad) if errors_without(sites[middle:]) is None else (good, middle)
                )
            self._left_out.add(sites[good])
