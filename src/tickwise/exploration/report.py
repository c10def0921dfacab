"""What a search found, and how far that can be trusted."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from tickwise.data.diagnostics import Location, counted, printable

Kind = Literal["always", "fault", "dead-end", "unreached"]


class Gaps:
    """Why a search is not complete. While `is_exact`, all that it did expand, it did in full."""

    def __init__(self) -> None:
        self.reasons: dict[str, None] = {}
        self.is_exact = True

    def sampled(self, what: str, way_out: str) -> None:
        self.is_exact = False
        self.cut_short(what, way_out)

    def cut_short(self, what: str, way_out: str) -> None:
        self.reasons[f"{what}: {way_out}"] = None


@dataclass(frozen=True)
class Finding:
    """`recording` is a shortest run that ends at it, `ticks` long. "unreached" has none.

    `states` has the layer and the path of each leaf in which that run ends, or the unreached one.
    """

    kind: Kind
    message: str
    recording: Path | None = None
    ticks: int | None = None
    states: tuple[tuple[str, str], ...] = ()
    location: Location = field(default_factory=Location)


@dataclass(frozen=True, repr=False)
class Exploration:
    """`reasons` says why it is not complete, and `assumptions` what it took for granted."""

    graph: str
    findings: tuple[Finding, ...]
    reasons: tuple[str, ...]
    assumptions: tuple[str, ...]
    # What was proved, in words. It is empty unless the search was complete.
    proved: tuple[str, ...]
    situations: int
    steps: int
    seconds: float
    # The states that a search which was not complete did not come to.
    not_seen: tuple[str, ...] = ()
    # The input scripts that were written, and the transitions that fired but are in none of them.
    scripts: tuple[Path, ...] = ()
    not_scripted: tuple[str, ...] = ()

    @property
    def complete(self) -> bool:
        """Whether nothing was cut short or sampled."""
        return not self.reasons

    @property
    def ok(self) -> bool:
        """Whether it found no broken `always`, no fault and no dead end."""
        return all(each.kind == "unreached" for each in self.findings)

    def assert_ok(self) -> None:
        __tracebackhide__ = True
        if not self.ok:
            raise AssertionError(str(self))

    def assert_proved(self) -> None:
        """Fail unless it is both ok and complete."""
        __tracebackhide__ = True
        if not (self.ok and self.complete):
            raise AssertionError(str(self))

    def as_dict(self) -> dict[str, Any]:
        """As `tickwise explore --json` prints it."""
        findings = [
            {
                "kind": each.kind,
                "message": each.message,
                "recording": each.recording and str(each.recording),
                "ticks": each.ticks,
                "states": [{"layer": layer, "state": state} for layer, state in each.states],
            }
            for each in self.findings
        ]
        lists = ("reasons", "assumptions", "proved", "not_seen", "scripts", "not_scripted")
        return {
            "complete": self.complete,
            "situations": self.situations,
            "findings": findings,
            **{name: list(map(str, getattr(self, name))) for name in lists},
            "steps": self.steps,
            "seconds": self.seconds,
        }

    def summary(self) -> list[str]:
        """The lines that follow the findings."""
        verdict = "The search was complete." if self.complete else "The search was NOT complete:"
        work = f"{counted(self.situations, 'situation')} in {self.seconds:.1f} s"
        lines = [f"{self.graph}: {work}, {counted(len(self.findings), 'finding')}. {verdict}"]
        lines += (f"  - {reason}" for reason in self.reasons)
        for title, items in (
            ("Proved:", self.proved),
            ("Not seen, though they may be reachable:", self.not_seen),
            ("Assumed:", self.assumptions),
            ("Wrote these scripts:", self.scripts),
            ("No script could take:", self.not_scripted),
        ):
            lines += [title, *(f"  - {item}" for item in items)] if items else []
        return list(map(printable, lines))

    def __str__(self) -> str:
        lines = []
        for each in self.findings:
            lines.append(f"{each.kind}: {each.message}")
            lines += [f"  recording: {each.recording}"] if each.recording else []
        return "\n".join([*map(printable, lines), *[""] * bool(lines), *self.summary()])

    def __repr__(self) -> str:
        return f"<Exploration of {self.summary()[0].rstrip(':.')}>"
