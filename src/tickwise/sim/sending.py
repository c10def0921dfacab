"""Finds the blocks that the game names, and checks the events that it sends."""

from collections.abc import Iterable

from tickwise.catalog.specs import BlockSpec
from tickwise.compiler.tables import Role
from tickwise.data.blocks import Event
from tickwise.data.errors import UnknownNameError, unknown_name
from tickwise.layout.row import Layout
from tickwise.sim.names import public_cells
from tickwise.sim.values import checked
from tickwise.storage.inputs import Send


def block_of(given: type | str, known: Iterable[BlockSpec], what: str, where: str) -> BlockSpec:
    """The block with this name or this class's name, so that a reloaded class still finds it."""
    name = given.__name__ if isinstance(given, type) else given
    if not isinstance(name, str):
        raise TypeError(f"expected a {what}'s class or name, not {given!r}")
    by_name = {block.name: block for block in known}
    if name not in by_name:
        raise unknown_name(what, name, where, by_name)
    return by_name[name]


def send_input(layouts: list[Layout], event: Event | str, target: int) -> Send:
    """Refuses an event that none of these graphs lists."""
    if not isinstance(event, Event | str):
        raise TypeError(f"expected an event, such as Damage(amount=3), not {event!r}")
    received = [spec for layout in layouts for spec in layout.messages.received]
    if isinstance(event, str) and all(spec.name != event for spec in received):
        for layout in (each for each in layouts if event in public_cells(each, Role.SIGNAL)):
            raise UnknownNameError(f'"{event}" is a signal of {layout.tables.name}: use signal()')
    where = f"the events that {' or '.join(layout.tables.name for layout in layouts)} receives"
    spec = block_of(event if isinstance(event, str) else type(event), received, "event", where)
    given = {} if isinstance(event, str) else vars(event)
    values = {
        field.name: checked(f"{spec.name}.{field.name}", field.type, given[field.name])
        for field in spec.fields
        if field.name in given
    }
    return Send(target, spec, values)
