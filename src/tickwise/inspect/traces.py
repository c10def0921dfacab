"""The trace of one actor's tick."""

from dataclasses import dataclass
from typing import Any

from tickwise.data.errors import UnknownNameError, unknown_name
from tickwise.inspect.listing import layer_lines, operation_lines, section
from tickwise.inspect.records import Feed, LayerTrace, Loss, OperationField, Record, Status
from tickwise.inspect.wording import as_text, spell


@dataclass(frozen=True, slots=True, repr=False)
class Trace(Record):
    """One actor's tick. `note` says why, if it was anything but run and committed."""

    actor: str
    tick: int
    status: Status
    note: str = ""
    dt: float = 0.0
    intents: tuple[tuple[str, Any], ...] = ()
    signals: tuple[str, ...] = ()
    received: tuple[Feed, ...] = ()
    layers: tuple[LayerTrace, ...] = ()
    operations: tuple[OperationField, ...] = ()
    emitted: tuple[str, ...] = ()
    losses: tuple[Loss, ...] = ()
    leases: tuple[str, ...] = ()

    def layer(self, name: str | None = None) -> LayerTrace:
        """The layer called `name`, which may be left out if there is only one."""
        names = [layer.name for layer in self.layers]
        if name is None and len(names) > 1:
            raise UnknownNameError(f"name one of the layers: {', '.join(names)}")
        if name is not None and name not in names:
            raise unknown_name("layer", name, "this trace", names)
        return self.layers[0 if name is None else names.index(name)]

    def __repr__(self) -> str:
        length = f" ({spell(self.dt)}s)" if self.status in ("ran", "dropped") else ""
        lines = [f"{self.actor}, tick {self.tick}{length}", *filter(None, [self.note])]
        if self.status == "absent":
            return as_text(lines)
        given = [f"{name} = {spell(value)}" for name, value in self.intents]
        given += [f"{name} is up" for name in self.signals]
        given += [
            f"{feed.event} fed {feed.target} = {spell(feed.value)}"
            if (feed.target, feed.value) != (feed.event, True)
            else f"{feed.event} arrived"
            for feed in self.received
        ]
        lines += section("input", [*given, *(loss.reason for loss in self.losses)])
        for layer in self.layers:
            lines += layer_lines(layer)
        lines += section(
            "operations", [line for f in self.operations for line in operation_lines(f)]
        )
        lines += section("leases", list(self.leases))
        return as_text([*lines, *section("emitted", list(self.emitted))])
