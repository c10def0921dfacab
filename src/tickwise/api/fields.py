"""Fields by name: of one actor, of a population as columns, and of shared data."""

from collections.abc import Iterator
from copy import copy
from functools import partial
from typing import Any

from tickwise.api.driver import IDLE, Driver
from tickwise.api.handles import HandleState, PopulationEntry
from tickwise.catalog.specs import BlockSpec
from tickwise.compiler.tables import Role
from tickwise.data.blocks import Event
from tickwise.data.columns import column_of
from tickwise.data.errors import UnknownNameError, unknown_name
from tickwise.data.field_list import FieldArray, FieldList
from tickwise.data.fields import Field
from tickwise.data.packed import ListType
from tickwise.layout.cells import Cell
from tickwise.layout.row import Layout
from tickwise.sim import commands
from tickwise.sim.names import public_cells
from tickwise.sim.values import checked, checked_column
from tickwise.storage.inputs import Write

_INTENT = Role.INTENT
_NOUNS = {Role.CONTEXT: "context field"}
_HOMES = {Role.CONTEXT: "context"}


def find_cell(layout: Layout, role: Role, name: str) -> Cell:
    given: object = name
    if isinstance(given, Event):
        raise TypeError(f"{given!r} is an event, not the name of a signal or a field: use send()")
    name = given.__name__ if isinstance(given, type) else name
    variable = layout.variables.get(name)
    if variable is None or variable.is_internal:
        if any(event.name == name for event in layout.messages.received):
            raise UnknownNameError(f'"{name}" is an event of {layout.tables.name}: use send()')
        known = public_cells(layout, role)
        raise unknown_name(_NOUNS.get(role, role), name, layout.tables.name, known)
    if variable.role is not role:
        home = _HOMES.get(variable.role, f"{variable.role}s")
        raise UnknownNameError(f'"{name}" is among the {home} of {layout.tables.name}: use .{home}')
    return layout.cells[name]


def _refuse_parameter(name: str) -> AttributeError:
    return AttributeError(f'cannot set the parameter "{name}": it is fixed when an actor spawns')


class _Fields:
    """Iterates as pairs of a name and a value, so that `dict` takes it."""

    __slots__ = ()

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        for name in dir(self):
            value = getattr(self, name)
            # A copy of these is an ordinary list or tuple, which no longer sets the field.
            yield name, copy(value) if isinstance(value, FieldList | FieldArray) else value

    def __contains__(self, name: object) -> bool:
        return name in dir(self)


class ActorFields(_Fields):
    """One actor's intents, signals, context or parameters. Make them with `fields_of`."""

    __slots__ = ("_actor", "_driver", "_role")
    _actor: HandleState
    _role: Role
    _driver: Driver

    def __getattr__(self, name: str) -> Any:
        if name in ActorFields.__slots__:
            raise AttributeError(name)
        actor, role = self._actor, self._role
        cell = find_cell(actor.entry.executor.layout, role, name)
        value = cell.type.present(getattr(self._row(), cell.name))
        if cell.type.length is not None or isinstance(cell.type, ListType):
            make = FieldList if cell.type.length is None else FieldArray.of
            return make(value, partial(getattr, self, name), partial(setattr, self, name))
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        actor, role, driver = self._actor, self._role, self._driver
        entry = actor.entry
        cell = entry.names.cells[role].get(name) or find_cell(entry.executor.layout, role, name)
        if driver.mode is not IDLE:
            driver.require_writable()
        kind = type(value)
        if kind is not type(cell.default) or (kind is not float and kind is not bool):
            value = checked(f"{role} {name}", cell.type, value)
        # A replay takes intents from the rows, unless they are set between two requests.
        if role is _INTENT and actor.id >= 0 and not driver.is_serving:
            setattr(self._row(), cell.name, value)
        elif role is Role.PARAMETER:
            raise _refuse_parameter(name)
        else:
            given = Write(entry.name, actor.id_for_input(driver.is_queueing), name, value)
            if actor.id < 0 or (role is Role.SIGNAL and driver.is_queueing):
                driver.submit(given)
            else:
                commands.apply(driver.simulation, given)

    def __dir__(self) -> list[str]:
        return list(self._actor.entry.names.cells[self._role])

    def __repr__(self) -> str:
        return f"{self._role}({', '.join(f'{n}={getattr(self, n)!r}' for n in dir(self))})"

    def _row(self) -> Any:
        """After a reload, this also takes on the class for the new rows."""
        actor = self._actor
        if type(self) is not (cls := _class_for(actor.entry, self._role, self._driver)):
            object.__setattr__(self, "__class__", cls)
        return actor.current_row()


def fields_of(actor: HandleState, role: Role, driver: Driver) -> ActorFields:
    fields: ActorFields = object.__new__(_class_for(actor.entry, role, driver))
    _SET_ACTOR(fields, actor)
    _SET_DRIVER(fields, driver)
    _SET_ROLE(fields, role)
    return fields


_SET_ACTOR, _SET_DRIVER, _SET_ROLE = (vars(ActorFields)[n].__set__ for n in ActorFields.__slots__)


def _class_for(entry: PopulationEntry, role: Role, driver: Driver) -> type:
    """ActorFields, with a short way to each plain field while the actor's row has not moved."""
    if role in entry.field_classes:
        return entry.field_classes[role]
    store, plain = entry.executor.store, entry.names.plain[role]

    def getter(name: str, cell: str) -> property:
        def get(fields: ActorFields) -> Any:
            actor = fields._actor  # noqa: SLF001
            if actor.version is store.version:
                return getattr(actor.row, cell)
            return fields.__getattr__(name)

        return property(get)

    members: dict[str, Any] = {name: getter(name, cell) for name, cell in plain.items()}
    if role is _INTENT:
        cells = entry.names.cells[role]
        # A float or a bool needs no check.
        kinds = {n: k for n in plain if (k := type(cells[n].default)) in (float, bool)}
        unchecked = {name: (kind, plain[name]) for name, kind in kinds.items()}

        def set_intent(fields: ActorFields, name: str, value: Any) -> None:
            actor = fields._actor  # noqa: SLF001
            kind, cell = unchecked.get(name, (None, ""))
            if type(value) is kind and actor.version is store.version and driver.mode is IDLE:
                setattr(actor.row, cell, value)
            else:
                ActorFields.__setattr__(fields, name, value)

        members["__setattr__"] = set_intent
    made = type(ActorFields.__name__, (ActorFields,), {"__slots__": (), **members})
    return entry.field_classes.setdefault(role, made)


class PopulationFields(_Fields):
    """The same as NumPy columns, which are valid until the next tick, spawn or despawn."""

    __slots__ = ("_driver", "_entry", "_role")
    _entry: PopulationEntry
    _role: Role
    _driver: Driver

    def __init__(self, entry: PopulationEntry, role: Role, driver: Driver) -> None:
        object.__setattr__(self, "_entry", entry)
        object.__setattr__(self, "_role", role)
        object.__setattr__(self, "_driver", driver)

    def __getattr__(self, name: str) -> Any:
        store, role = self._entry.executor.store, self._role
        cell = find_cell(store.layout, role, name)
        is_frozen = not self._driver.is_writable
        if role is Role.CONTEXT and not is_frozen:
            return store.lend_to_game(name)
        store.compact()
        column = store.column(cell)
        if is_frozen or role is Role.PARAMETER:
            column.flags.writeable = False
        return column_of(column, cell.type)

    def __setattr__(self, name: str, values: object) -> None:
        self._driver.require_writable()
        column = getattr(self, name)
        if self._role is Role.PARAMETER:
            raise _refuse_parameter(name)
        if values is not column:
            store = self._entry.executor.store
            cell, where = store.layout.cells[name], f"{self._role} {name}"
            store.column(cell)[:] = checked_column(where, cell.type, values, len(column))

    def __dir__(self) -> list[str]:
        return list(self._entry.names.cells[self._role])

    def __repr__(self) -> str:
        return f"<{self._role} columns of {self._entry.name}: {', '.join(dir(self))}>"


class SharedFields(_Fields):
    """One shared block. An array may be changed in place until the next tick, or replaced."""

    def __init__(self, block: BlockSpec, driver: Driver) -> None:
        vars(self).update(_block=block, _driver=driver)

    def __getattr__(self, name: str) -> Any:
        field = self._field(name)
        value = self._driver.shared.get(self._block, field, self._driver.is_writable)
        if isinstance(field.type, ListType):
            return FieldList(value, partial(getattr, self, name), partial(setattr, self, name))
        return value

    def __setattr__(self, name: str, value: object) -> None:
        self._driver.require_writable()
        self._driver.shared.set(self._block, self._field(name), value)

    def __dir__(self) -> list[str]:
        return [field.name for field in self._block.fields]

    def __repr__(self) -> str:
        return f"{self._block.name}({', '.join(f'{n}={getattr(self, n)!r}' for n in dir(self))})"

    def _field(self, name: str) -> Field:
        block: BlockSpec = vars(self)["_block"]
        found = next((field for field in block.fields if field.name == name), None)
        if found is None:
            raise unknown_name("field", name, block.name, (field.name for field in block.fields))
        return found
