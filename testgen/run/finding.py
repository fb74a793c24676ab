"""Failures that have one cause, and what is known of it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from testgen.model.fault_class import FaultClass
from testgen.run.suspect import Suspect, suspects_text
from testgen.words import counted


class Aim(NamedTuple):
    """A class of fault whose cases fail more often than chance allows."""

    fault: str
    failing: int
    aimed: int
    others_failing: int
    others: int


@dataclass
class Finding:
    """Failures that seem to have one cause."""

    cases: list[str]
    """First the smallest typical one."""
    cause: str
    fault: FaultClass | None = None
    shared: tuple[str, ...] = ()
    """The traits that they all have."""
    passing_alike: int = 0
    """How many passing cases have all of `shared` too, and none of `lacked`."""
    conditions: str = ""
    """What varying a shrunk case has shown."""
    lacked: tuple[str, ...] = ()
    matched: int = 0
    """If the cause is a known fault, in how many cases the values bear it out."""
    aim: Aim | None = None
    beyond_tflite: tuple[str, ...] = ()
    """Each case has one of these, which TFLite never emits."""
    tolerances: dict[str, float] = field(default_factory=dict)
    """If it is only ever slightly off, the --tolerance that would pass it, for each dtype."""
    suspects: list[Suspect] = field(default_factory=list, compare=False)
    """Best first."""
    known_defects: tuple[str, ...] = ()
    """The runtime's, from docs/runtimes.md. Each case meets the condition of one."""
    layer: str | None = None
    """In a whole model, the case of the layer that is at fault."""

    def lines(self) -> list[str]:
        lines = [
            f"Cause: {self.cause}." + (f" Class: {self.fault}." if self.fault else ""),
            self._share_matched(),
            self._aim(),
            self._traits(),
            self.conditions,
            *(f"It fits a known defect: {defect}." for defect in self.known_defects),
            *suspects_text(self.suspects),
            self._beyond_tflite(),
            self._tolerances(),
        ]
        return [line for line in lines if line]

    def _share_matched(self) -> str:
        if not 0 < self.matched < len(self.cases):
            return ""
        return f"The values bear that out in {self.matched} of them, and the others are alike."

    def _aim(self) -> str:
        if (aim := self.aim) is None:
            return ""
        return (
            f"It points at the class {aim.fault}: {aim.failing} of the {aim.aimed} cases aimed at "
            f"that fail, and {aim.others_failing} of the {aim.others} others."
        )

    def _traits(self) -> str:
        if self.shared:
            lacks = f", and none has {' or '.join(self.lacked)}" if self.lacked else ""
            what = f"All {len(self.cases)} have {' and '.join(self.shared)}{lacks}"
        elif self.lacked:
            what = f"All {len(self.cases)} lack {' and '.join(self.lacked)}"
        else:
            return ""
        if self.passing_alike:
            return f"{what}. The same holds for {counted(self.passing_alike, 'passing case')}."
        return f"{what}. No passing case is like that."

    def _beyond_tflite(self) -> str:
        if not self.beyond_tflite:
            return ""
        return (
            f"TFLite never emits these cases: each has {', or '.join(self.beyond_tflite)}. "
            "If your kernel is not meant for that, return TESTGEN_UNSUPPORTED for it."
        )

    def _tolerances(self) -> str:
        if not self.tolerances:
            return ""
        options = ", ".join(
            f"`--tolerance {value:.9g}`" + f" for {dtype}" * (len(self.tolerances) > 1)
            for dtype, value in self.tolerances.items()
        )
        return f"It is only ever off by a little. If that is by design, allow it with {options}."
