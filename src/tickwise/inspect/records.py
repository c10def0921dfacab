"""What a trace is made of. States are dotted paths, ids are the asset's, and times are seconds."""

import json
import math
from dataclasses import dataclass, fields
from enum import Enum
from typing import Any, Literal

Verdict = Literal["true", "false", "not reached"]
Status = Literal["ran", "dropped", "suspended", "stopped", "faulted", "absent"]
Outcome = Literal[
    "fired", "beaten", "signal down", "window closed", "condition false", "disabled", "delayed",
    "not selectable", "target active", "not completed", "not reached", "nothing paused",
    "pre-empted",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Record:
    def as_dict(self) -> dict[str, Any]:
        """Data that JSON can hold: enum members, NaN and the infinities become text."""
        return {field.name: _plain(getattr(self, field.name)) for field in fields(self)}

    def to_json(self, indent: int | None = None) -> str:
        return json.dumps(self.as_dict(), indent=indent)


@dataclass(frozen=True, slots=True)
class Check(Record):
    """A signal, a window, or one node of a condition. `values` are those that it was tested on."""

    kind: Literal["paused", "signal", "window", "held", "entry", "all", "any", "not", "test"]
    text: str
    verdict: Verdict
    reason: str = ""
    values: tuple[tuple[str, Any], ...] = ()
    parts: tuple["Check", ...] = ()


@dataclass(frozen=True, slots=True)
class Attempt(Record):
    """A transition that leaves the active path. `verdict` is that of its checks together."""

    id: str
    # Its row in the layer's compiled table.
    index: int
    label: str
    priority: int
    verdict: Verdict
    outcome: Outcome
    reason: str
    checks: tuple[Check, ...] = ()
    # The seconds that an armed delay has still to run.
    delay: float | None = None


@dataclass(frozen=True, slots=True)
class Candidate(Record):
    """A state that a selection came to."""

    state: str
    outcome: Literal["selected", "refused", "no child", "passed over", "not reached"]
    reason: str
    require: Check | None = None
    score: float | None = None


@dataclass(frozen=True, slots=True)
class Selection(Record):
    """One search for a path through a tree: from the top, or through a transition's target."""

    cause: str
    transition: str | None
    selected: str | None
    candidates: tuple[Candidate, ...]


@dataclass(frozen=True, slots=True)
class Origin(Record):
    """When a field last got a new value, and from whom. Both are None beyond history."""

    field: str
    tick: int | None
    by: str | None
    text: str


@dataclass(frozen=True, slots=True)
class Binding(Record):
    """A config value that is worked out at each call, with the origin of each field in it."""

    name: str
    text: str
    value: Any
    origins: tuple[Origin, ...]


@dataclass(frozen=True, slots=True)
class Call(Record):
    """A callback or a statement that ran. `changes` are the context fields that it changed."""

    state: str | None
    role: Literal["enter", "update", "exit", "pause", "resume", "do"]
    kind: Literal["state", "task", "evaluator", "statement"]
    name: str
    result: Literal["running", "succeeded", "failed"] | None = None
    bindings: tuple[Binding, ...] = ()
    changes: tuple[tuple[str, Any], ...] = ()


@dataclass(frozen=True, slots=True)
class Task(Record):
    """One activation of a task. `started` and `finished` are ticks, or None beyond history."""

    state: str
    name: str
    background: bool
    result: Literal["running", "succeeded", "failed"]
    started: int | None
    finished: int | None
    # The time since it started.
    seconds: float
    # Why it exited in this tick, if it did.
    exit: Literal["completed", "interrupted"] | None = None


@dataclass(frozen=True, slots=True)
class ScriptFrame(Record):
    """A script or a helper at one of its awaits, with the locals that it will read again."""

    function: str
    file: str
    line: int
    locals: tuple[tuple[str, Any], ...]


@dataclass(frozen=True, slots=True, repr=False)
class ScriptPlace(Record):
    """Where a script is between two ticks. It prints as `text`."""

    layer: str
    state: str
    name: str
    status: Literal["new", "waiting", "ended"]
    text: str
    # Such as "waits 0.12 s more".
    waits: str = ""
    # What is left of a `tw.wait`, and of the earliest limit that may cut the await short.
    seconds: float | None = None
    limit: float | None = None
    # The script itself, and then each helper that it is in.
    frames: tuple[ScriptFrame, ...] = ()

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Switch(Record):
    """A layer's change of state. `transition` is None when a tree selected from its top."""

    source: str | None
    target: str | None
    transition: str | None
    cause: str


@dataclass(frozen=True, slots=True)
class Step(Record):
    """A chart took `trigger`, a timer or a transition with no trigger, or entered its first states.

    `transitions` are those that wait for it in the active states. `leaves` are as it left them.
    """

    origin: Literal["start", "event", "signal", "raised", "sent", "deferred", "timer", "condition"]
    trigger: str | None
    transitions: tuple[Attempt, ...]
    exited: tuple[str, ...]
    entered: tuple[str, ...]
    leaves: tuple[str, ...]
    calls: tuple[Call, ...] = ()
    # What each history that it came to did.
    histories: tuple[str, ...] = ()
    # The state that made the trigger wait.
    deferred_by: str | None = None

    @property
    def fired(self) -> tuple[Attempt, ...]:
        return tuple(attempt for attempt in self.transitions if attempt.outcome == "fired")


@dataclass(frozen=True, slots=True)
class LayerTrace(Record):
    """`active` is the path that this tick updated, root first, and `after` the deepest state
    that it left the layer in.
    """

    name: str
    id: str
    kind: Literal["machine", "tree", "chart"]
    active: tuple[str, ...]
    after: str | None
    # Whether the tick came to this layer at all.
    ran: bool = False
    # How a tree has ended, if it has.
    ended: Literal["succeeded", "failed"] | None = None
    entered: tuple[str, ...] = ()
    exited: tuple[str, ...] = ()
    calls: tuple[Call, ...] = ()
    tasks: tuple[Task, ...] = ()
    transitions: tuple[Attempt, ...] = ()
    selections: tuple[Selection, ...] = ()
    switch: Switch | None = None
    # Those of `active`, as this tick's updates left them.
    scripts: tuple[ScriptPlace, ...] = ()
    # The states that this tick paused and resumed, and the paused leaves after it, oldest first.
    paused: tuple[str, ...] = ()
    resumed: tuple[str, ...] = ()
    stack: tuple[str, ...] = ()
    # A chart's steps, and the active leaves after them. Its `active` is in file order.
    steps: tuple[Step, ...] = ()
    leaves: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Write(Record):
    """One write to an operation's field, by a logic's name or a statement's text."""

    layer: str
    state: str | None
    role: str
    by: str
    value: Any


@dataclass(frozen=True, slots=True)
class OperationField(Record):
    """`name` is such as "Move.speed" or "Aim.at[1]". With no `winner`, it kept its default."""

    name: str
    value: Any
    winner: Write | None
    overruled: tuple[Write, ...]


@dataclass(frozen=True, slots=True)
class Feed(Record):
    """An event raised a signal, or brought an intent to `value`.

    One that a transition waits for has its own name as its `target`.
    """

    event: str
    target: str
    value: Any


@dataclass(frozen=True, slots=True)
class Loss(Record):
    """A signal or an event that nothing took, an intent in which events overwrote others,
    or a name that was sent to a chart which has no such event.
    """

    kind: Literal["untaken", "overwritten", "unknown"]
    name: str
    reason: str


@dataclass(frozen=True, slots=True, repr=False)
class Explanation(Record):
    """The answer to `why`. It prints as `text`, and `"words" in explanation` searches that.

    `happened` says whether the transition fired or the state is active; for a question about
    neither, whether any layer changed state.
    """

    text: str
    tick: int
    happened: bool
    transitions: tuple[Attempt, ...] = ()
    selections: tuple[Selection, ...] = ()

    def __contains__(self, words: str) -> bool:
        return words in self.text

    def __repr__(self) -> str:
        return self.text


def _plain(value: Any) -> Any:
    if isinstance(value, Record):
        return value.as_dict()
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    if isinstance(value, Enum):
        return f"{type(value).__name__}.{value.name}"
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
