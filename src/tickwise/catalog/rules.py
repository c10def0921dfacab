"""What each kind of logic may take, and which of it it may change."""

from tickwise.catalog.decorators import Mark
from tickwise.catalog.problems import Place
from tickwise.catalog.specs import Need

_LIFE = ("enter", "update", "exit")
ROLES: dict[str, tuple[str, ...]] = {
    "state": _LIFE,
    "task": _LIFE,
    "evaluator": _LIFE,
    "operator": ("wants", "update", "check", "restore"),
}
PAUSE_ROLES = ("pause", "resume")
KINDS_WITH_MEMORY = ("state", "task", "evaluator")
LAYER_KINDS = (*KINDS_WITH_MEMORY, "action")

_READING = frozenset(
    {
        Need.INTENT, Need.SIGNALS, Need.CONTEXT, Need.SHARED, Need.LEASE, Need.TICK, Need.ME,
        Need.CONFIG,
    }
)  # fmt: skip
_ALWAYS_CHANGED = frozenset({Need.MEMORY, Need.PROGRESS, Need.RANDOM, Need.OUTBOX})
_IN_STATE = _READING | _ALWAYS_CHANGED | {Need.OPERATION, Need.EXIT, Need.INBOX, Need.OTHERS}
_ALLOWED = {
    "state": _IN_STATE,
    "task": _IN_STATE,
    "evaluator": _IN_STATE - {Need.PROGRESS},
    "action": _IN_STATE - {Need.PROGRESS, Need.MEMORY, Need.EXIT},
    "condition": _READING | {Need.INBOX, Need.OTHERS},
    "derived": _READING,
    "operator": _READING
    | {Need.OPERATION, Need.RANDOM, Need.OUTBOX, Need.ACTOR, Need.INBOX, Need.OTHERS},
    "adapter": frozenset({Need.EVENT, Need.CONFIG}),
}
_HINTS = {
    Need.ACTOR: "only an operator may touch the world: write an operation for one to carry out",
    Need.EVENT: "only an adapter takes one event: take tw.Inbox[...] for all that arrived",
    Need.INBOX: "events are gone between ticks: let an evaluator keep what matters in a tw.Context",
    Need.OTHERS: "this also runs between ticks: let an evaluator or an operator look at the others",
    Need.MEMORY: "memory is for states, tasks and evaluators: keep this in a tw.Context",
    Need.OPERATION: "layers write operations and operators read them",
    Need.PROGRESS: "tw.Progress is for state logic and tasks",
    Need.EXIT: "tw.Exit is for the `exit` of a state or a task",
}
READ_ONLY_HINTS = {
    Need.INTENT: "only the game sets intents: keep what logic changes in a tw.Context",
    Need.SHARED: "shared data is read-only in a tick: set it through world.shared",
    Need.OPERATION: _HINTS[Need.OPERATION],
    Need.EVENT: "work with a copy of the value in a local variable",
    Need.INBOX: "an inbox only shows what arrived: take it without tw.Write",
    Need.OTHERS: "another actor can only be read: send it an event",
    Need.LEASE: "only states and tasks change a lease, with claim, release and heartbeat",
}
CONDITION_HINT = "a condition only reads: make the change in a state, an action or an evaluator"
_ONLY_IN_UPDATE = "`{}` may not change the actor: do that in `update`"


def check_parameter(mark: Mark, role: str, need: Need, asks_to_write: bool, place: Place) -> bool:
    """Whether the parameter at `place` is writable. Raises CompileError if it is not allowed."""
    subject = f'{mark.kind} {mark.name} cannot take "{place.name}"'
    changes = need in _ALWAYS_CHANGED
    if mark.kind == "condition" and (asks_to_write or changes or need is Need.OPERATION):
        raise place.error("impure-condition", f"{subject}, which it could change", CONDITION_HINT)
    if refusal := _refusal(mark, role, need):
        raise place.error("forbidden-parameter", f"{subject} ({need})", refusal)
    changes |= need is Need.OPERATION and mark.kind in LAYER_KINDS
    changes |= need is Need.LEASE and mark.kind in ("state", "task")
    if asks_to_write and not changes and (refusal := _write_refusal(mark, role, need)):
        raise place.error("forbidden-parameter", f"{subject} as tw.Write", refusal)
    return changes or asks_to_write


def _refusal(mark: Mark, role: str, need: Need) -> str:
    if need not in _ALLOWED[mark.kind]:
        if mark.kind == "adapter":
            return "an adapter takes one event, and config with defaults"
        return _HINTS.get(need, "this is for states, tasks, evaluators and operators")
    if need is Need.EXIT and role != "exit":
        return _HINTS[need]
    if mark.kind == "operator" and need in _ALWAYS_CHANGED and role != "update":
        return _ONLY_IN_UPDATE.format(role)
    if need is Need.OTHERS and role in ("check", "restore"):
        return _HINTS[need]
    if mark.batch and (
        need in (*_ALWAYS_CHANGED, Need.INBOX, Need.OTHERS)
        or (need is Need.ACTOR and role in ("wants", "update"))
    ):
        return "a batch operator gets whole columns, not one actor: drop batch=True"
    return ""


def _write_refusal(mark: Mark, role: str, need: Need) -> str:
    if need is Need.SIGNALS and mark.kind == "derived":
        return "only logic in a layer and operators raise signals"
    if need in (Need.CONTEXT, Need.SIGNALS):
        is_allowed = mark.kind != "operator" or role == "update"
        return "" if is_allowed else _ONLY_IN_UPDATE.format(role)
    return READ_ONLY_HINTS.get(need, "tw.Write is for tw.Context and tw.Signals blocks")
