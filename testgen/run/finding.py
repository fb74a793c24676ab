"""Failures that have one cause, and what is known of it."""

from dataclasses import dataclass

from testgen.case import Fault


@dataclass
class Finding:
    """Failures that seem to have one cause."""

    cases: list[str]
    """Smallest first."""
    cause: str
    fault: Fault | None = None
    shared: tuple[str, ...] = ()
    """What they all have; 'not ' starts what they all lack."""
    passing_alike: int = 0
    """How many passing cases have all of `shared` too."""
    conditions: str = ""
    """What varying a shrunk case has shown."""

    def lines(self) -> list[str]:
        lines = [f"Cause: {self.cause}." + (f" Class: {self.fault}." if self.fault else "")]
        have = [trait for trait in self.shared if not trait.startswith("not ")]
        lack = [trait.removeprefix("not ") for trait in self.shared if trait not in have]
        if self.shared:
            has = " and ".join(have)
            lacks = f", and none has {' or '.join(lack)}" if lack else ""
            what = (
                f"All {len(self.cases)} have {has}{lacks}"
                if have
                else f"All {len(self.cases)} lack {' and '.join(lack)}"
            )
            alike = (
                f"The same holds for {self.passing_alike} passing case(s)"
                if self.passing_alike
                else "No passing case is like that"
            )
            lines.append(f"{what}. {alike}.")
        return lines + [self.conditions] * bool(self.conditions)
