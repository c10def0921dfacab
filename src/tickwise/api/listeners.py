"""A population's listeners, and the calls that a tick's notes turn into."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.compiler.tables import LayerTable
from tickwise.data.introspection import signature_of
from tickwise.layout.messages import (
    HEADER_WORDS,
    KIND,
    SENDER,
    STATE_NOTES,
    SWITCH_BASE,
    SWITCHED,
    TARGET,
)
from tickwise.layout.row import Layout
from tickwise.storage.mail import Mail, event_from

Topic = tuple[int | str, str | None]
_FEW_NOTES = 200


@dataclass(frozen=True, slots=True)
class Change:
    """A layer moved from one deepest state to another. Both are dotted paths; None is no state."""

    layer: str
    source: str | None
    target: str | None
    # The id of the transition that fired, or None if a tree selected again from its top.
    transition: str | None = field(default=None, compare=False)

    def __str__(self) -> str:
        return f"{self.source} -> {self.target}"


class Listener(NamedTuple):
    function: Callable[..., object]
    # Whether it takes a second argument: the change, the event or the fault.
    takes_detail: bool


class Listeners:
    """Topics are `(one of STATE_NOTES, state id or None)`, `(SWITCHED, None)`, `("event", name or
    None)`, and "fault", "restore", "spawn" or "despawn" with None. None means all.

    `by_topic` is replaced, never changed, so a round of calls works from a frozen list.
    """

    def __init__(self) -> None:
        self.by_topic: Mapping[Topic, tuple[Listener, ...]] = {}

    @property
    def need_notes(self) -> bool:
        return any(topic[0] in (*STATE_NOTES, SWITCHED) for topic in self.by_topic)

    @property
    def follow_actors(self) -> bool:
        return ("spawn", None) in self.by_topic or ("despawn", None) in self.by_topic

    def add(self, topic: Topic, function: Callable[..., object], has_detail: bool) -> None:
        if not callable(function):
            raise TypeError(f"a listener must be a function, not {function!r}")
        if _takes_nothing(function):
            name = getattr(function, "__name__", function)
            raise TypeError(f"a listener is called with the actor, and {name} takes no argument")
        listener = Listener(function, has_detail and _takes_two(function))
        self.by_topic = {**self.by_topic, topic: (*self.by_topic.get(topic, ()), listener)}

    def follow(self, state_ids: Mapping[str, str]) -> None:
        """Go on listening to the states that a reload has given new ids."""
        moved: dict[Topic, Topic] = {
            (kind, old): (kind, new) for old, new in state_ids.items() for kind in STATE_NOTES
        }
        self.by_topic = {moved.get(topic, topic): each for topic, each in self.by_topic.items()}

    def remove(self, function: Callable[..., object]) -> None:
        if all(each.function != function for listed in self.by_topic.values() for each in listed):
            raise ValueError(f"{function!r} is not a listener of this population")
        kept = {
            topic: tuple(each for each in listed if each.function != function)
            for topic, listed in self.by_topic.items()
        }
        self.by_topic = {topic: listed for topic, listed in kept.items() if listed}


def heard(
    by_topic: Mapping[Topic, tuple[Listener, ...]], layout: Layout, notes: NDArray[np.int64]
) -> Iterator[tuple[tuple[Listener, ...], int, object]]:
    """For each note that anyone listens to, in order: the listeners, the row and the detail."""
    layers, events = layout.tables.layers, layout.messages.events
    audiences: dict[tuple[int, int, int], tuple[Listener, ...]] = {}

    def audience(kind: int, state: int, layer: int) -> tuple[Listener, ...]:
        key = (kind, state, layer) if kind in STATE_NOTES else (kind, 0, 0)
        if key not in audiences:
            topics: list[Topic] = [(kind, None)]
            if kind >= 0:
                topics = [("event", events[kind].name), ("event", None)]
            elif kind != SWITCHED:
                topics.insert(0, (kind, layers[layer].states[state].id))
            audiences[key] = tuple(each for topic in topics for each in by_topic.get(topic, ()))
        return audiences[key]

    if len(notes) > _FEW_NOTES:
        notes = _with_audience(notes, len(layers), audience)
    mail = Mail(events, notes)
    for place, (kind, row, state, layer, other) in enumerate(notes[:, :HEADER_WORDS].tolist()):
        if not (listeners := audience(kind, state, layer)):
            continue
        if kind >= 0:
            yield listeners, row, event_from(events[kind], mail.payloads(kind)[place])
        elif kind == SWITCHED:
            yield listeners, row, _change(layers[layer], state, other)
        else:
            yield listeners, row, layers[layer].states[state].path


def _with_audience(
    notes: NDArray[np.int64], layers: int, audience: Callable[[int, int, int], object]
) -> NDArray[np.int64]:
    """Leaves out in bulk the notes that nobody hears: a crowd has thousands in a tick."""
    kinds = notes[:, KIND]
    is_state = (kinds < 0) & (kinds != SWITCHED)
    codes = kinds + (np.where(is_state, notes[:, TARGET] * layers + notes[:, SENDER], 0) << 32)
    _, firsts, inverse = np.unique(codes, return_index=True, return_inverse=True)
    samples = notes[firsts][:, [KIND, TARGET, SENDER]].tolist()
    heard_notes: NDArray[np.int64] = notes[np.array([bool(audience(*s)) for s in samples])[inverse]]
    return heard_notes


def _change(layer: LayerTable, source: int, choice: int) -> Change:
    transition, target = (number - 1 for number in divmod(choice, SWITCH_BASE))
    return Change(
        layer.name,
        layer.states[source].path,
        layer.states[target].path if target >= 0 else None,
        layer.transitions[transition].id if transition >= 0 else None,
    )


def _takes_nothing(function: Callable[..., object]) -> bool:
    try:
        parameters = signature_of(function, follow_wrapped=False).parameters.values()
    except (TypeError, ValueError):
        return False
    return all(p.kind > p.VAR_POSITIONAL for p in parameters)


def _takes_two(function: Callable[..., object]) -> bool:
    """A second parameter with a default is the listener's own, as in `lambda actor, n=n: ...`."""
    try:
        parameters = list(signature_of(function).parameters.values())
    except (TypeError, ValueError):
        return True
    required = [p for p in parameters if p.default is p.empty and p.kind < p.VAR_POSITIONAL]
    return len(required) > 1 or any(p.kind is p.VAR_POSITIONAL for p in parameters)
