"""`actor.context.x` and `population.context.x`: fields by name, for one actor or as columns."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tickwise.api.driver import IDLE, Mode
from tickwise.compiler.tables import Role
from tickwise.data.errors import UnknownNameError, unknown_name
from tickwise.layout.cells import Cell
from tickwise.layout.row import Layout
from tickwise.sim import commands
from tickwise.sim.names import public_cells
from tickwise.sim.values import checked, checked_column
from tickwise.storage.inputs import Write

if TYPE_CHECKING:
    from tickwise.api.actor import Actor
    from tickwise.api.population import Population

_INTENT = Role.INTENT
_NOUNS = {Role.CONTEXT: "context field"}
_HOMES = {Role.CONTEXT: "context"}


def find_cell(layout: Layout, role: Role, name: str) -> Cell:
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


_OWN = frozenset((*dir(object), "_of"))


class ActorFields:
    """One actor's intents, signals, context or parameters."""

    __slots__ = ("_of",)
    _of: "tuple[Actor, Role]"

    def __init__(self, actor: "Actor", role: Role) -> None:
        object.__setattr__(self, "_of", (actor, role))

    def __getattribute__(self, name: str) -> Any:
        # Quicker than __getattr__, which only runs once an AttributeError has been made.
        actor, role = _parts(self)
        executor = actor._population._executor
        plain = executor.names.plain[role].get(name)
        if plain and actor._version is executor.store.version:
            return getattr(actor._row, plain)
        if name in _OWN:
            return object.__getattribute__(self, name)
        cell = find_cell(executor.layout, role, name)
        return cell.type.present(getattr(actor._current_row(), cell.name))

    def __setattr__(self, name: str, value: Any) -> None:
        actor, role = _parts(self)
        population = actor._population
        executor, driver = population._executor, population._driver
        cell = executor.names.cells[role].get(name) or find_cell(executor.layout, role, name)
        if driver.mode is not IDLE:
            driver.require_writable()
        kind = type(value)
        if kind is not type(cell.default) or (kind is not float and kind is not bool):
            value = checked(f"{role} {name}", cell.type, value)
        if role is _INTENT and actor._id >= 0:
            row = actor._row if actor._version is executor.store.version else actor._current_row()
            setattr(row, cell.name, value)
        elif role is Role.PARAMETER:
            raise _refuse_parameter(name)
        elif actor._id < 0 or (role is Role.SIGNAL and driver.is_queueing):
            driver.submit(Write(population.name, actor._known_id(), name, value))
        else:
            commands.apply(
                driver.simulation, Write(population.name, actor._known_id(), name, value)
            )

    def __dir__(self) -> list[str]:
        actor, role = self._of
        return list(actor._population._executor.names.cells[role])

    def __repr__(self) -> str:
        return f"{self._of[1]}({', '.join(f'{n}={getattr(self, n)!r}' for n in dir(self))})"


_parts: "Callable[[ActorFields], tuple[Actor, Role]]" = vars(ActorFields)["_of"].__get__


class PopulationFields:
    """The same as NumPy columns, which are valid until the next tick, spawn or despawn."""

    __slots__ = ("_population", "_role")
    _population: "Population"
    _role: Role

    def __init__(self, population: "Population", role: Role) -> None:
        object.__setattr__(self, "_population", population)
        object.__setattr__(self, "_role", role)

    def __getattr__(self, name: str) -> Any:
        store, role = self._population._executor.store, self._role
        cell = find_cell(store.layout, role, name)
        is_frozen = self._population._driver.mode in (Mode.TICKING, Mode.PREVIEWING)
        if role is Role.CONTEXT and not is_frozen:
            return store.lend(name)
        store.compact()
        column = store.column(cell)
        if is_frozen or role is Role.PARAMETER:
            column.flags.writeable = False
        return column

    def __setattr__(self, name: str, values: object) -> None:
        self._population._driver.require_writable()
        column = getattr(self, name)
        if self._role is Role.PARAMETER:
            raise _refuse_parameter(name)
        if values is not column:
            kind = self._population._executor.layout.cells[name].type
            column[:] = checked_column(f"{self._role} {name}", kind, values, len(column))

    def __dir__(self) -> list[str]:
        return list(self._population._executor.names.cells[self._role])

    def __repr__(self) -> str:
        return f"<{self._role} columns of {self._population.name}: {', '.join(dir(self))}>"
