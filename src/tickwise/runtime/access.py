"""`actor.context.x` and `population.context.x`: fields by name, for one actor or as columns."""

from typing import TYPE_CHECKING, Any

from tickwise.compiler.tables import Role
from tickwise.data.errors import UnknownNameError, unknown_name
from tickwise.engine.cells import Cell
from tickwise.engine.layout import Layout
from tickwise.runtime import commands
from tickwise.runtime.desk import Mode
from tickwise.runtime.values import checked, checked_column
from tickwise.timeline.inputs import Write

if TYPE_CHECKING:
    from tickwise.runtime.actor import Actor
    from tickwise.runtime.population import Population

_NOUNS = {Role.CONTEXT: "context field"}
_HOMES = {Role.CONTEXT: "context"}


def find_cell(layout: Layout, role: Role, name: str) -> Cell:
    variable = layout.variables.get(name)
    if variable is None:
        raise unknown_name(_NOUNS.get(role, role), name, layout.tables.name, layout.named(role))
    if variable.role is not role:
        home = _HOMES.get(variable.role, f"{variable.role}s")
        raise UnknownNameError(f'"{name}" is among the {home} of {layout.tables.name}: use .{home}')
    return layout.cells[name]


def _refuse_parameter(name: str) -> AttributeError:
    return AttributeError(f'cannot set the parameter "{name}": it is fixed when an actor spawns')


class ActorFields:
    """One actor's intents, signals, context or parameters."""

    __slots__ = ("_actor", "_role")
    _actor: "Actor"
    _role: Role

    def __init__(self, actor: "Actor", role: Role) -> None:
        object.__setattr__(self, "_actor", actor)
        object.__setattr__(self, "_role", role)

    def __getattr__(self, name: str) -> Any:
        actor = self._actor
        cell = find_cell(actor._population._crowd.layout, self._role, name)
        value = getattr(actor._current_row(), cell.name)
        return cell.type.present(value) if cell.type.enum or cell.type.length else value

    def __setattr__(self, name: str, value: Any) -> None:
        actor, role = self._actor, self._role
        population = actor._population
        cell = find_cell(population._crowd.layout, role, name)
        if population._desk.mode is not Mode.IDLE:
            population._desk.require_writable()
        if type(value) is not float or type(cell.default) is not float:
            value = checked(f"{role} {name}", cell.type, value)
        if role is Role.PARAMETER:
            raise _refuse_parameter(name)
        if actor._id < 0:
            population._desk.submit(Write(population.name, actor._id, name, value))
        elif role is Role.CONTEXT:
            actor._current_row()
            commands.apply(
                population._desk.simulation, Write(population.name, actor._id, name, value)
            )
        else:
            setattr(actor._current_row(), cell.name, value)

    def __dir__(self) -> list[str]:
        return list(self._actor._population._crowd.layout.named(self._role))

    def __repr__(self) -> str:
        return f"{self._role}({', '.join(f'{n}={getattr(self, n)!r}' for n in dir(self))})"


class PopulationFields:
    """The same as NumPy columns, which are valid until the next tick, spawn or despawn."""

    __slots__ = ("_population", "_role")
    _population: "Population"
    _role: Role

    def __init__(self, population: "Population", role: Role) -> None:
        object.__setattr__(self, "_population", population)
        object.__setattr__(self, "_role", role)

    def __getattr__(self, name: str) -> Any:
        roster, role = self._population._crowd.roster, self._role
        cell = find_cell(roster.layout, role, name)
        is_frozen = self._population._desk.mode in (Mode.TICKING, Mode.PREVIEWING)
        if role is Role.CONTEXT and not is_frozen:
            return roster.lend(name)
        roster.compact()
        column = roster.column(cell)
        if is_frozen or role is Role.PARAMETER:
            column.flags.writeable = False
        return column

    def __setattr__(self, name: str, values: object) -> None:
        self._population._desk.require_writable()
        column = getattr(self, name)
        if self._role is Role.PARAMETER:
            raise _refuse_parameter(name)
        if values is not column:
            kind = self._population._crowd.layout.cells[name].type
            column[:] = checked_column(f"{self._role} {name}", kind, values, len(column))

    def __dir__(self) -> list[str]:
        return list(self._population._crowd.layout.named(self._role))

    def __repr__(self) -> str:
        return f"<{self._role} columns of {self._population.name}: {', '.join(dir(self))}>"
