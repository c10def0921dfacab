"""Finds the blocks that the game names, and checks the events that it sends."""

from collections.abc import Iterable

from tickwise.catalog.specs import BlockSpec
from tickwise.compiler.charts.events import MAX_NAME_LENGTH
from tickwise.compiler.charts.triggers import known_as
from tickwise.compiler.tables import Role
from tickwise.data.blocks import Event
from tickwise.data.errors import UnknownNameError, unknown_name
from tickwise.layout.row import Layout
from tickwise.sim.names import public_cells
from tickwise.sim.values import checked
from tickwise.storage.inputs import Ignored, Send


def block_of(given: type | str, known: Iterable[BlockSpec], what: str, where: str) -> BlockSpec:
    """The block with this name or this class's name, so that a reloaded class still finds it."""
    name = given.__name__ if isinstance(given, type) else given
    if not isinstance(name, str):
        raise TypeError(f"expected a {what}'s class or name, not {given!r}")
    by_name = {block.name: block for block in known}
    if name not in by_name:
        raise unknown_name(what, name, where, by_name)
    return by_name[name]


def send_input(layouts: list[Layout], event: Event | str, target: int) -> Send | Ignored:
    """Refuses an event that none of these graphs lists, unless one has a chart.

    A chart takes such an event as the nearest of its wider names. With none, it is ignored.
    """
    if not isinstance(event, Event | str):
        raise TypeError(f"expected an event, such as Damage(amount=3), not {event!r}")
    name = event if isinstance(event, str) else type(event).__name__
    for layout in reversed(layouts):
        if (kind := layout.messages.kinds.get(name)) is not None:
            spec = layout.messages.received[kind]
            break
    else:
        wider = _wider_event(layouts, name, isinstance(event, str))
        return Send(target, wider, {}) if wider else Ignored(target, name[:MAX_NAME_LENGTH])
    given = {} if isinstance(event, str) else vars(event)
    values = {
        field.name: checked(f"{spec.name}.{field.name}", field.type, given[field.name])
        for field in spec.fields
        if field.name in given
    }
    return Send(target, spec, values)


def _wider_event(layouts: list[Layout], name: str, is_text: bool) -> BlockSpec | None:
    for layout in layouts:
        if is_text and name in layout.variables and name in public_cells(layout, Role.SIGNAL):
            raise UnknownNameError(f'"{name}" is a signal of {layout.tables.name}: use signal()')
    received = {spec.name: spec for layout in layouts for spec in layout.messages.received}
    if not any(layer.chart for layout in layouts for layer in layout.layers):
        where = f"the events that {' or '.join(layout.tables.name for layout in layouts)} receives"
        raise unknown_name("event", name, where, received)
    return received.get(known_as(name, received) or "")
