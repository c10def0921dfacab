"""The places at which the traced step reports what it does."""

from typing import Literal, NamedTuple

from tickwise.catalog.specs import Need
from tickwise.compiler.tables import ROOT, Route, Window
from tickwise.compiler.terms import Term, Use

SiteKind = Literal[
    "route",  # An event fed `route`; the value is the target's new one.
    "layer",  # The layer begins; the value is its deepest active state.
    "end",  # The layer has finished; the value is its deepest active state.
    "enter",  # The state is about to be entered; so with "update" and "exit".
    "update",
    "exit",
    "call",  # The callback `role` of `use` is about to run.
    "result",  # The value is what that task returned, as a number.
    "statement",  # `term` is about to run.
    "term",  # The value is that of `term`. Inner terms come first. See `fields_given`.
    "signal",  # The value says whether the transition's signal `name` is up.
    "window",  # Whether `window` is open; the details are the previous and current clock.
    "eligible",  # Whether the transition's signals, windows and condition all held.
    "began",  # A tree that was in no state has selected one, or tried to.
    "losses",  # The value pairs each transition that leaves the path with its Loss so far, or None.
    "waiting",  # The transition's delay keeps a completed state waiting.
    "chosen",  # The layer has chosen. Only passes see this.
    "rival",  # Another has fired. The value is a function that tests this one all the same.
    "aim",  # The value is the tree transition whose target is selected next.
    "delay",  # The value is the delay's cell: 0 unarmed, else 1 + the flicks that remain.
    "require",  # Whether the value, a state, may be selected; the detail is the verdict.
    "score",  # The value is the state's score.
    "select",  # Selection starts at the value, a state or ROOT.
    "selected",  # It ended at the value, a state or -1.
    "completed",  # The state completed; the value is the Result.
    "switch",  # The value is the transition taken, or -1; the detail is the new deepest state.
]


class Site(NamedTuple):
    """The traced step calls `observe(site, value, *details)`, which returns the value."""

    kind: SiteKind
    layer: int | None = None
    state: int = ROOT
    transition: int | None = None
    term: Term | None = None
    use: Use | None = None
    role: str = ""
    name: str = ""
    window: Window | None = None
    route: Route | None = None


def fields_given(use: Use) -> list[str]:
    """The variables that a condition can read. Their values are the details of its "term"."""
    needs = (Need.INTENT, Need.SIGNALS, Need.CONTEXT)
    blocks = (wanted.block for need in needs for wanted in use.logic.takes(need))
    return list(dict.fromkeys(field.name for block in blocks if block for field in block.fields))
