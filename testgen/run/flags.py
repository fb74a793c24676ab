"""The user's compiler and linker flags: the paths in them, and which step each is for."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from pathlib import Path

from testgen.errors import InputError


class Role(Enum):
    """What a path in a flag is."""

    HEADER_FOLDER = auto()
    LIBRARY_FOLDER = auto()
    OTHER_PLACE = auto()
    """Any other folder, or a file that is written."""
    INPUT = auto()
    """A file that is read. If it is not in the current folder, the tool searches for it."""


_OPTIONS = {
    Role.HEADER_FOLDER: "-I -isystem -iquote -idirafter --include-directory",
    Role.LIBRARY_FOLDER: "-L --library-path --library-directory",
    Role.OTHER_PLACE: "-B -F -isysroot -iprefix --sysroot --gcc-toolchain -rpath --rpath "
    "-rpath-link --rpath-link -Map --Map -fprofile-dir= -fprofile-generate= "
    "-fprofile-instr-generate=",
    Role.INPUT: "@ -include --include -imacros --imacros -include-pch -T --script -specs --specs "
    "--config --version-script --dynamic-list --just-symbols --ld-path -fplugin= -fpass-plugin= "
    "-fprofile-use= -fprofile-instr-use= -fprofile-sample-use= -fauto-profile= -fprofile-list= "
    "-fsanitize-ignorelist= -fsanitize-blacklist=",
}
_ROLES = {option: role for role, options in _OPTIONS.items() for option in options.split()}
_WITH_PATH = re.compile(f"({'|'.join(sorted(_ROLES, key=len, reverse=True))})(=?)(.*)", re.S)
# The word after one of these is its value, and no file.
_WITH_VALUE = {"-D", "-U", "-x", "-u", "-e", "-z", "-l", "-target", "--param", "-mllvm", "--wrap"}
_PASSING_ON = ("-Xlinker", "-Xassembler", "-Xpreprocessor", "-Xclang")
_LISTS = ("-Wl,", "-Wa,", "-Wp,")

_ONLY_FOR_LINKING = re.compile(
    r"-(Wl,|Xlinker$|[lLT]|[uz]$|fuse-ld=|-ld-path=|static|shared-lib|(no-)?pie$|rdynamic$|-?rtlib)"
)
# These need a library or a plug-in. -ffast-math is not here: it would change the whole program.
_ALSO_FOR_LINKING = re.compile(
    r"-f(no-)?(lto|use-linker-plugin|sanitize|openmp|openacc|profile|cs-profile|memory-profile"
    r"|stack-protector|split-stack|gnu-tm|tree-parallelize-loops|xray-instrument)"
    r"|-(-?coverage$|pg?$|pthread$|-?specs|stdlib=|B)"
)
_GROUP_MARKS = {"--start-group", "--end-group", "-(", "-)"}
_RESPONSE_WORD = re.compile(r"""(?:\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^\s\\"'])+""", re.S)
_QUOTING = re.compile(r"""\\(.)|"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'""", re.S)
_MOST_NESTED_FILES = 20


def expanded(words: Iterable[str], folder: Path = Path(), depth: int = 0) -> Iterator[str]:
    """With the words of each @file in its place. Empty words are left out."""
    for word in filter(None, words):
        if not word.startswith("@"):
            yield word
            continue
        if depth > _MOST_NESTED_FILES:
            raise InputError(f"The flags in {word[1:]} include themselves. Correct that file.")
        try:
            text = os.fsdecode((folder / word[1:]).read_bytes()).removeprefix("\ufeff")
        except OSError as error:
            raise InputError(f"The flag {word}: {error.strerror}. Check the path.") from None
        yield from expanded(map(_unquoted, _RESPONSE_WORD.findall(text)), folder, depth + 1)


def response_file(words: Iterable[str]) -> bytes:
    """Read by the compiler itself, so that neither CMake nor a shell sees the words."""
    return os.fsencode("".join(re.sub(r"""([\s\\"'])""", r"\\\1", word) + "\n" for word in words))


def anchored(words: Sequence[str]) -> list[str]:
    """With paths that mean in the build folder what they mean in the current one."""

    def absolute(role: Role, text: str) -> str:
        is_special = text == "-" or text.startswith(("=", "$", "/"))
        if is_special or (role is Role.INPUT and not os.path.lexists(text)):
            return text
        return str(Path.cwd()) + os.sep + text

    return _with_paths(words, absolute)


def paths_in(words: Sequence[str]) -> dict[Role, list[str]]:
    found: dict[Role, list[str]] = {role: [] for role in Role}

    def note(role: Role, text: str) -> str:
        found[role].append(text)
        return text

    _with_paths(words, note)
    return found


def by_step(cflags: Sequence[str]) -> tuple[list[str], list[str]]:
    """Those for compiling, and those for linking."""
    compiling, linking, words = [], [], iter(cflags)
    for word in words:
        takes_next = word in _ROLES or word in _WITH_VALUE or word in _PASSING_ON
        flag = [word, *filter(None, [next(words, None) if takes_next else None])]
        is_library = word[0] != "-" and Path(word).suffix in (".a", ".o", ".so")
        only_links = is_library or _ONLY_FOR_LINKING.match(word)
        compiling += [] if only_links else flag
        linking += flag if only_links or _ALSO_FOR_LINKING.match(word) else []
    return compiling, linking


def ungrouped(link_flags: Sequence[str]) -> list[str]:
    """All libraries are linked as one group, and groups do not nest."""
    words: list[str] = []
    for word in link_flags:
        if word in _GROUP_MARKS and words[-1:] == ["-Xlinker"]:
            words.pop()
        elif (rest := ",".join(p for p in word.split(",") if p not in _GROUP_MARKS)) != "-Wl":
            words.append(rest)
    return words


def macro_names(words: Sequence[str]) -> list[str]:
    joined = (a + b if a == "-D" else b for a, b in zip(["", *words], words, strict=False))
    return [found[1] for word in joined if (found := re.match(r"-D(\w+)", word, re.A))]


def _unquoted(word: str) -> str:
    return _QUOTING.sub(
        lambda part: part[1] or re.sub(r"\\(.)", r"\1", part[2] or part[3] or "", flags=re.S), word
    )


def _with_paths(words: Sequence[str], change: Callable[[Role, str], str]) -> list[str]:
    waiting = ""  # The option whose value comes next.

    def changed(word: str) -> str:
        nonlocal waiting
        if not word or word in _PASSING_ON:
            return word
        if word.startswith(_LISTS):
            return word[:4] + ",".join(map(changed, word[4:].split(",")))
        option, waiting = waiting, ""
        if option:
            return change(_ROLES[option], word) if option in _ROLES else word
        if word in _ROLES or word in _WITH_VALUE:
            waiting = word
            return word
        if (found := _WITH_PATH.fullmatch(word)) and found[3]:
            if len(found[1]) == 2:  # In -I=dir, the sign stands for the system's root.
                return found[1] + change(_ROLES[found[1]], found[2] + found[3])
            return found[1] + found[2] + change(_ROLES[found[1]], found[3])
        return word if word[0] == "-" else change(Role.INPUT, word)

    return list(map(changed, words))
