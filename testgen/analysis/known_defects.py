"""Says when a finding is one of the runtime's defects that docs/defects.md lists."""

from collections.abc import Sequence

from testgen.model.case import Case
from testgen.model.whole_model import is_whole
from testgen.run.finding import Finding
from testgen.run.images import CrossPlatform
from testgen.run.platform import Platform
from testgen.runtimes import runtime_named
from testgen.runtimes._defects import (
    DSP,
    HELIUM,
    MURISCV,
    MURISCV_VECTOR,
    PLAIN,
    UP_TO_7,
    defects_of,
)
from testgen.targets.riscv import has_vectors

_BUILDS = {f"cortex-m{number}": DSP for number in ("4", "7", "33", "35p")}
_BUILDS |= {"cortex-m55": HELIUM, "cortex-m85": HELIUM}


def name_known_defects(
    findings: Sequence[Finding], cases: Sequence[Case], runtime: str, platform: Platform
) -> None:
    """Only if each of a finding's cases fits one. The user's own kernel has none of them."""
    if platform.settings.kernel_sources or not findings:
        return
    builds = _builds_of(platform)
    by_name = {case.name: case for case in cases}
    for finding in findings:
        own = [by_name[name] for name in finding.cases]
        if is_whole(own[0]):  # Its layer's own finding names any.
            continue
        fitting = {
            defect.summary: {case.name for case in own if defect.condition(case)}
            for defect in defects_of(runtime_named(runtime).built_in, own[0].operator)
            if builds & set(defect.builds)
        }
        named, left = [], set(finding.cases)
        while any(names & left for names in fitting.values()):
            named.append(max(fitting, key=lambda summary: len(fitting[summary] & left)))
            left -= fitting[named[-1]]
        if not left:
            finding.known_defects = tuple(named)


def _builds_of(platform: Platform) -> set[str]:
    target = platform.target if isinstance(platform, CrossPlatform) else None
    if platform.build.defines("TESTGEN_IS_MURISCV_NN"):
        return {MURISCV, MURISCV_VECTOR} if target and has_vectors(target) else {MURISCV}
    # The first release after 7.0.0 gave its LSTM a state.
    release = {UP_TO_7} if platform.build.defines("TESTGEN_LACKS_LSTM_STATE") else set()
    return {_BUILDS.get(target.cpu, PLAIN) if target else PLAIN, *release}
