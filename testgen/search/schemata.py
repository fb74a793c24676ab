"""Writes all of a file's mutants into one text, in which `testgen_mutant` switches between them."""

import re
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from testgen.search.mutants import Edit, Form, Site, Source

_PRELUDE = b"""#ifdef __cplusplus
extern "C" {
#endif
extern __UINT32_TYPE__ testgen_mutant;
int testgen_switch(__UINT32_TYPE__ first, __UINT32_TYPE__ count);
#ifdef __cplusplus
}
#endif
#line 1
"""
# Each mutant's text has a file name of its own, so that a compiler's errors say which it is.
_MARK = re.compile(r"testgen-mutant-(\d+)")
_SWITCH = re.compile(r"testgen_switch\((\d+),")
_AS_FORM = {Form.CONDITION: b"!!(%s)", Form.EFFECT: b"(void)(%s)"}


class Mutant(NamedTuple):
    number: int
    site_number: int
    """One less than that of the site's first mutant."""
    source: Source
    edit: Edit


class Schemata:
    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        self.mutants: list[Mutant] = []
        self._sites: dict[Source, list[tuple[int, Site]]] = {source: [] for source in sources}
        self.constant_sites: set[int] = set()
        number = 1
        for source in sources:
            for site in source.sites:
                self._sites[source].append((number, site))
                self.mutants += (
                    Mutant(own, number, source, edit)
                    for own, edit in enumerate(site.edits, number + 1)
                )
                self.constant_sites |= {number} if site.form is Form.CONSTANT else set()
                number += 1 + len(site.edits)

    @property
    def site_numbers(self) -> list[int]:
        return [number for sites in self._sites.values() for number, _ in sites]

    def text(self, source: Source, left_out: Set[int]) -> bytes:
        """Without the sites and the mutants that have these numbers."""
        sites = [each for each in self._sites[source] if each[0] not in left_out]
        return _PRELUDE + b"".join(_woven(source.text, 0, len(source.text), sites[::-1], left_out))


def numbers_blamed(errors: str) -> set[int]:
    return set(map(int, _MARK.findall(errors)))


def sites_in(preprocessed: str) -> set[int]:
    return set(map(int, _SWITCH.findall(preprocessed)))


def _woven(
    text: bytes, start: int, end: int, waiting: list[tuple[int, Site]], left_out: Set[int]
) -> Iterator[bytes]:
    """Takes the sites that lie in this part from the end of `waiting`."""
    while waiting and waiting[-1][1].start < end:
        number, site = waiting.pop()
        yield text[start : site.start]
        original = b"".join(_woven(text, site.start, site.end, waiting, left_out))
        mutants = {
            own: _marked(own, edit.applied(text, site.start, site.end))
            for own, edit in enumerate(site.edits, number + 1)
            if own not in left_out
        }
        yield _switched(number, site, original, mutants)
        start = site.end
    yield text[start:end]


def _marked(number: int, code: bytes) -> bytes:
    return b'\n#line 1 "testgen-mutant-%d"\n%s' % (number, code)


def _switched(number: int, site: Site, original: bytes, mutants: dict[int, bytes]) -> bytes:
    asks = _marked(number, b"testgen_switch(%d, %d)" % (number, 1 + len(site.edits)))
    after = b'\n#line 1 "kernel"\n'
    if site.form is Form.STATEMENT:
        arms = b"".join(b"if (testgen_mutant == %d) {%s} else " % each for each in mutants.items())
        return b"{ if (%s) { %s; } else {%s} }%s" % (asks, arms, _marked(number, original), after)
    form = _AS_FORM.get(site.form, b"(%s)")
    wrapped = [(own, form % code) for own, code in mutants.items()]
    otherwise = form % _marked(number, original)
    if not wrapped:
        return b"(%s, %s)%s" % (asks, otherwise, after)
    arms = b"".join(b"testgen_mutant == %d ? %s : " % each for each in wrapped[:-1])
    return b"(%s ? (%s%s) : %s)%s" % (asks, arms, wrapped[-1][1], otherwise, after)
