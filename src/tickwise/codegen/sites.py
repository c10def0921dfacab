"""The places at which the traced step reports what it does."""

from dataclasses import dataclass
from typing import Literal

from tickwise.catalog.specs import Need
from tickwise.compiler.tables import ROOT, Route, Window
from tickwise.compiler.terms import Term, Use

SiteKind = Literal[
    "route",  # An event fed `route`; the value is the target's new one.
    "layer",  # The layer begins; the value is its deepest active state.
    "end",  # The layer has finished; the value is its deepest active state.
    "enter",  # The state is about to be entered; so with the next four.
    "update",
    "exit",
    "pause",
    "resume",
    "paused",  # Whether any state is paused, for a pop to go back to.
    "call",  # The callback `role` of `use` is about to run.
    "result",  # The value is what that task returned, as a number.
    "statement",  # `term` is about to run.
    "term",  # The value is that of `term`. Inner terms come first. See `fields_given`.
    "signal",  # The value says whether the transition's signal `name` counts. With a buffer, the
    # details are whether it is up now, the buffer's cell and its length.
    "window",  # Whether `window` is open; details: the previous and current clock, and its ends.
    "counted",  # The terms since the last report on the transition were tested for its `for`.
    "held",  # Whether its condition has held long enough; the details are its cell and the time.
    "entry",  # Whether the state `name` may be entered: its cooldown, is it active, is it paused.
    "carried",  # The value is the flicks that the transition carries over.
    "event",  # The transition's condition is about to be tested with the next of its events.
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
    "turned",  # The value is the transition whose refusal made that success a failure.
    "runs",  # The value counts the runs or tries that are over, for a `repeat` or a `retry`.
    "interval",  # Whether a `reselect` is due; the details are its state's time and the interval.
    "child paused",  # It is due, but waits for a child that is paused.
    "switch",  # The value is the transition taken, or -1; the detail is the new deepest state.
    # In charts.
    "regions",  # The value has each region's deepest state as the tick begins.
    "beginning",  # States that were waiting are about to be entered.
    "begun",  # They have been. The value is as for "regions".
    "looks",  # The value is a timer, whose windows are reported next.
    "trigger",  # The chart takes the value, a trigger. `name` says where it came from.
    "due",  # It takes the value, a transition whose time has come.
    "step",  # It looks for transitions on the value, a trigger or NO_TRIGGER.
    "deferred",  # The trigger must wait for the value, a state.
    "elsewhere",  # Whether a transition from `any` has a target that is not active.
    "enabled",  # The value is the first eligible transition for the detail, a leaf.
    "pre-empted",  # The value is a transition that gives way to the detail.
    "firing",  # The transitions that remain are about to fire.
    "history",  # The value is a history; the detail is what it remembers first, or -1.
    "initial",  # The `on_initial` of the value, a state, is about to run.
    "stepped",  # The value has each region's deepest state after a step.
]


@dataclass(frozen=True, slots=True)
class Site:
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
