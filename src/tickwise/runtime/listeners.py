"""A population's listeners, and the calls that a tick's notes turn into."""

import inspect
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.specs import BlockSpec
from tickwise.compiler.tables import LayerTable
from tickwise.data.blocks import Event
from tickwise.engine.layout import Layout
from tickwise.engine.messages import (
    ENTERED,
    EXITED,
    HEADER_WORDS,
    KIND,
    SENDER,
    SWITCH_BASE,
    SWITCHED,
    TARGET,
)
from tickwise.timeline.mail import Mail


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


class PlainEvent(Event):
    """An event that an asset emits by a name that no class has."""

    def __repr__(self) -> str:
        return f"{vars(self)['name']}()"


class Listener(NamedTuple):
    function: Callable[..., object]
    # Whether it takes a second argument: the change, the event or the fault.
    takes_detail: bool


class Listeners:
    """Topics are `(ENTERED or EXITED, state id or None)`, `(SWITCHED, None)`, `("event", name or
    None)`, `("fault", None)` and `("restore", None)`. None means all.

    `by_topic` is replaced, never changed, so a round of calls works from a frozen list.
    """

    def __init__(self) -> None:
        self.by_topic: Mapping[Hashable, tuple[Listener, ...]] = {}

    @property
    def need_notes(self) -> bool:
        return any(topic[0] in (ENTERED, EXITED, SWITCHED) for topic in self.by_topic)  # type: ignore[index]

    def add(self, topic: Hashable, function: Callable[..., object], has_detail: bool) -> None:
        if not callable(function):
            raise TypeError(f"a listener must be a function, not {function!r}")
        listener = Listener(function, has_detail and _takes_two(function))
        self.by_topic = {**self.by_topic, topic: (*self.by_topic.get(topic, ()), listener)}

    def follow(self, state_ids: Mapping[str, str]) -> None:
        """Go on listening to the states that a reload has given new ids."""
        moved: dict[Hashable, Hashable] = {
            (kind, old): (kind, new) for old, new in state_ids.items() for kind in (ENTERED, EXITED)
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
    by_topic: Mapping[Hashable, tuple[Listener, ...]], layout: Layout, notes: NDArray[np.int64]
) -> Iterator[tuple[tuple[Listener, ...], int, object]]:
    """For each note that anyone listens to, in order: the listeners, the row and the detail."""
    layers, events = layout.tables.layers, layout.messages.events
    mail = Mail(events, notes)
    # Notes that nobody hears are passed over in bulk: a crowd may have thousands in a tick.
    kinds, is_state = notes[:, KIND], np.isin(notes[:, KIND], (ENTERED, EXITED))
    codes = kinds + (np.where(is_state, notes[:, TARGET] * len(layers) + notes[:, SENDER], 0) << 32)
    _, firsts, inverse = np.unique(codes, return_index=True, return_inverse=True)
    audiences = []
    for kind, _, state, layer, _ in notes[firsts, :HEADER_WORDS].tolist():
        if kind >= 0:
            topics: list[Hashable] = [("event", events[kind].name), ("event", None)]
        elif kind == SWITCHED:
            topics = [(kind, None)]
        else:
            topics = [(kind, layers[layer].states[state].id), (kind, None)]
        audiences.append(tuple(each for topic in topics for each in by_topic.get(topic, ())))
    places = np.flatnonzero(np.array([bool(audience) for audience in audiences])[inverse])
    headers = notes[places, :HEADER_WORDS].tolist()
    for place, (kind, row, state, layer, other) in zip(places.tolist(), headers, strict=True):
        detail: object
        if kind >= 0:
            detail = event_from(events[kind], mail.payloads(kind)[place])
        else:
            states = layers[layer].states
            detail = states[state].path
            if kind == SWITCHED:
                detail = _change(layers[layer], state, other)
        yield audiences[inverse[place]], row, detail


def _change(layer: LayerTable, source: int, choice: int) -> Change:
    transition, target = (number - 1 for number in divmod(choice, SWITCH_BASE))
    return Change(
        layer.name,
        layer.states[source].path,
        layer.states[target].path if target >= 0 else None,
        layer.transitions[transition].id if transition >= 0 else None,
    )


def event_from(spec: BlockSpec, record: Any) -> Event:
    """An object of the event's class, from a message."""
    cls: Any = spec.cls or PlainEvent
    event: Event = cls.__new__(cls)
    values = {each.name: each.type.present(record[each.name]) for each in spec.fields}
    vars(event).update({} if spec.cls else {"name": spec.name}, **values)
    vars(event).update(sender=int(record["sender"]), sequence=int(record["sequence"]))
    return event


def _takes_two(function: Callable[..., object]) -> bool:
    """A second parameter with a default is the listener's own, as in `lambda actor, n=n: ...`."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return True
    required = [p for p in parameters if p.default is p.empty and p.kind < p.VAR_POSITIONAL]
    return len(required) > 1 or any(p.kind is p.VAR_POSITIONAL for p in parameters)
