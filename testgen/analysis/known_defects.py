"""Says when a finding is one of the runtime's defects that docs/runtimes.md lists."""

from collections.abc import Iterable, Sequence

from testgen.model.case import Case
from testgen.model.whole_model import is_whole
from testgen.run.finding import Finding
from testgen.run.images import CrossPlatform
from testgen.run.platform import Platform
from testgen.runtimes._defects import DSP, HELIUM, PLAIN, defects_of

_BUILDS = {f"cortex-m{number}": DSP for number in ("4", "7", "33", "35p")}
_BUILDS |= {"cortex-m55": HELIUM, "cortex-m85": HELIUM}


def name_known_defects(
    findings: Iterable[Finding], cases: Sequence[Case], runtime: str, platform: Platform
) -> None:
    """Only if each of a finding's cases fits one. The user's own kernel has none of them."""
    if platform.settings.kernel_sources:
        return
    build = (
        _BUILDS.get(platform.target.cpu, PLAIN) if isinstance(platform, CrossPlatform) else PLAIN
    )
    by_name = {case.name: case for case in cases}
    for finding in findings:
        own = [by_name[name] for name in finding.cases]
        if is_whole(own[0]):  # Its layer's own finding names any.
            continue
        fitting = {
            defect.summary: {case.name for case in own if defect.condition(case)}
            for defect in defects_of(runtime, own[0].operator)
            if build in defect.builds
        }
        named, left = [], set(finding.cases)
        while any(names & left for names in fitting.values()):
            named.append(max(fitting, key=lambda summary: len(fitting[summary] & left)))
            left -= fitting[named[-1]]
        if not left:
            finding.known_defects = tuple(named)
