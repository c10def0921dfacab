"""Fields by name: of one actor, of a population as columns, and of shared data."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from operator import attrgetter
from types import MethodType
from typing import Any, ClassVar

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
    """One actor's intents, signals, context or parameters. Make them with `fields_of`.

    Each population has a subclass for each role, which gains a short way to a field once that
    has been used. A reload takes those away again.
    """

    __slots__ = ("_actor",)
    _actor: HandleState
    _role: ClassVar[Role]
    _driver: ClassVar[Driver]

    def __getattr__(self, name: str) -> Any:
        if name in ActorFields.__slots__:
            raise AttributeError(name)
        actor, role = self._actor, self._role
        entry = actor.entry
        if plain := entry.names.plain[role].get(name):
            if name not in vars(type(self)):
                # While the actor has no view of its row, this fails, and Python comes back here.
                setattr(type(self), name, property(attrgetter(f"_actor.row.{plain}")))
            return getattr(actor.current_row(), plain)
        cell = find_cell(entry.executor.layout, role, name)
        value = cell.type.present(getattr(actor.current_row(), cell.name))
        if cell.type.length is not None or isinstance(cell.type, ListType):
            make = FieldList if cell.type.length is None else FieldArray.of
            return make(value, partial(getattr, self, name), partial(setattr, self, name))
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        _set_field(self._actor, self._role, self._driver, name, value)

    def __dir__(self) -> list[str]:
        return list(self._actor.entry.names.cells[self._role])

    def __repr__(self) -> str:
        return f"{self._role}({', '.join(f'{n}={getattr(self, n)!r}' for n in dir(self))})"


class _Intents(ActorFields):
    """Python finds `__setattr__` in a slot, where `fields_of` binds it straight to the actor."""

    __slots__ = ("__setattr__",)


_SET_ACTOR = vars(ActorFields)["_actor"].__set__
_SET_SETTER = vars(_Intents)["__setattr__"].__set__


def fields_of(actor: HandleState, role: Role, driver: Driver) -> ActorFields:
    classes = actor.entry.field_classes
    if role not in classes:
        members: dict[str, Any] = {"__slots__": (), "_role": role, "_driver": driver}
        base = ActorFields
        if role is _INTENT:
            base, members["_setter"] = _Intents, _intent_setter(driver)
        classes[role] = type(ActorFields.__name__, (base,), members)
    cls: Any = classes[role]
    fields: ActorFields = cls()
    _SET_ACTOR(fields, actor)
    if role is _INTENT:
        _SET_SETTER(fields, MethodType(cls._setter, actor))
    return fields


def _intent_setter(driver: Driver) -> Callable[[HandleState, str, Any], None]:
    def set_intent(actor: HandleState, name: str, value: Any) -> None:
        """Between ticks, a number of the field's own type goes straight in."""
        try:
            kind, column = actor.entry.intent_columns[name]
            if type(value) is kind and driver.mode is IDLE:
                column[actor.index] = value
                return
        except (KeyError, TypeError, ValueError):
            # The name is new, the actor's row has to be found, or the number does not fit.
            pass
        _set_field(actor, _INTENT, driver, name, value)

    return set_intent


def _set_field(actor: HandleState, role: Role, driver: Driver, name: str, value: Any) -> None:
    entry = actor.entry
    cell = entry.names.cells[role].get(name) or find_cell(entry.executor.layout, role, name)
    if driver.mode is not IDLE:
        driver.require_writable()
    kind = type(value)
    if kind is not type(cell.default) or (kind is not float and kind is not bool):
        value = checked(f"{role} {name}", cell.type, value)
    # A replay takes intents from the rows, unless they are set between two requests.
    if role is _INTENT and actor.id >= 0 and not driver.is_serving:
        setattr(actor.current_row(), cell.name, value)
        if name not in entry.intent_columns:
            is_plain = name in entry.names.plain[role]
            column = entry.executor.store.cell_view(cell) if is_plain else None
            entry.intent_columns[name] = type(value) if is_plain else None, column
    elif role is Role.PARAMETER:
        raise _refuse_parameter(name)
    else:
        given = Write(entry.name, actor.id_for_input(driver.is_queueing), name, value)
        if actor.id < 0 or (role is Role.SIGNAL and driver.is_queueing):
            driver.submit(given)
        else:
            commands.apply(driver.simulation, given)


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
