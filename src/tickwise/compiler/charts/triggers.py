"""Numbers all that a chart can take from its queues, so that each name in `on` is one range."""

from bisect import bisect_left
from collections.abc import Container, Iterable

from tickwise.catalog.specs import BlockSpec, Need
from tickwise.compiler import terms, walk
from tickwise.compiler.tables import LayerTable

# The trigger of the transitions that wait for none.
NO_TRIGGER = 0
ANY_EVENT = "*"
# No event's name has a space, so these cannot be mistaken for one. A state's id follows DONE.
SIGNAL, DONE = "signal ", "done.state. "


def known_as(name: str, known: Container[str]) -> str | None:
    """The name itself, or else the longest of "door.*" and "*" that stands for it."""
    if name in known:
        return name
    parts = name.split(".")
    wider = (".".join([*parts[:count], ANY_EVENT]) for count in reversed(range(len(parts))))
    return next((each for each in wider if each in known), None)


def patterns_of(table: LayerTable) -> list[str]:
    """All that its `on` and `defer` name, but for the signals in `on`."""
    listed = (*(row.events for row in table.transitions), *(s.defer for s in table.states))
    return list(dict.fromkeys(pattern for patterns in listed for pattern in patterns))


def received_by(table: LayerTable) -> list[BlockSpec]:
    """The events that it names, and one for all the longer names that each of those matches."""
    wider = [f"{event.name}.{ANY_EVENT}" for event in table.events]
    wider += [ANY_EVENT] * (ANY_EVENT in patterns_of(table))
    return [*table.events, *(BlockSpec(name, Need.EVENT) for name in wider)]


class Triggers:
    """`names` are by number: NO_TRIGGER, the events in the order of their parts, the signals."""

    def __init__(self, table: LayerTable) -> None:
        self._table = table
        parts = list(walk.parts_of_layer(table))
        named = {part.trigger for part in parts if isinstance(part, terms.Raise | terms.Send)}
        named.update(patterns_of(table), (event.name for event in received_by(table)))
        above = {at for state in table.states if state.final for at in state.chain[:-1]}
        named.update(DONE + table.states[at].id for at in above)
        signals = {name for name in named if name.startswith(SIGNAL)}
        self._parts = sorted(name.split(".") for name in named - signals)
        signals.update(SIGNAL + name for name in table.signals)
        self.names = ("", *map(".".join, self._parts), *sorted(signals))
        self.numbers = {name: number for number, name in enumerate(self.names)}
        # What `cancel` can name, numbered from 0.
        self.ids = tuple(sorted({p.id for p in parts if isinstance(p, terms.Send | terms.Cancel)}))

    def matching(self, patterns: Iterable[str]) -> list[range]:
        """The numbers that any of `patterns` match, in order and each once."""
        spans: list[range] = []
        for span in sorted(map(self._span, patterns), key=lambda span: span.start):
            if spans and span.start <= spans[-1].stop:
                spans[-1] = range(spans[-1].start, max(span.stop, spans[-1].stop))
            else:
                spans.append(span)
        return spans

    def of_event(self, name: str) -> int:
        """The number of an event from outside, or NO_TRIGGER if the chart has no use for it."""
        return self.numbers[known_as(name, self.numbers) or ""]

    def spelt(self, number: int) -> str:
        """Its name as an asset would write it."""
        name = self.names[number]
        if name.startswith(DONE):
            (state,) = (each for each in self._table.states if DONE + each.id == name)
            return DONE.strip() + state.path
        return name.removeprefix(SIGNAL)

    def spelt_pattern(self, pattern: str) -> str:
        return "any event" if pattern == ANY_EVENT else self.spelt(self.numbers[pattern])

    def _span(self, pattern: str) -> range:
        if pattern == ANY_EVENT:
            return range(1, 1 + len(self._parts))
        start = self.numbers[pattern]
        if pattern.startswith(SIGNAL):
            return range(start, start + 1)
        *head, last = pattern.split(".")
        return range(start, 1 + bisect_left(self._parts, [*head, last + "\0"]))
