"""The messages in which logic asks for new actors. They have the types of those actors' fields."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

from tickwise.catalog.specs import SpawnCall
from tickwise.compiler.tables import Role, Variable
from tickwise.data.errors import unknown_name
from tickwise.data.fields import Field

# The variables of each population in a world.
Spawnable: TypeAlias = Mapping[str, Mapping[str, Variable]]


class SpawnForm(NamedTuple):
    """A population, and the fields that one call gives it, in the order written."""

    population: str
    fields: tuple[Field, ...]

    @property
    def keywords(self) -> tuple[str, ...]:
        return tuple(field.name for field in self.fields)


def spawn_forms(calls: Iterable[SpawnCall], spawnable: Spawnable) -> tuple[SpawnForm, ...]:
    """A call that does not write its population out may mean any that its fields fit."""
    forms: dict[tuple[str, ...], SpawnForm] = {}
    for named, keywords in calls:
        for population in spawnable if named is None else (named,):
            if not spawn_problem(population, keywords, spawnable):
                given = (spawnable[population][name] for name in keywords)
                fields = tuple(Field(v.name, v.type, v.default) for v in given)
                forms[population, *keywords] = SpawnForm(population, fields)
    return tuple(forms.values())


def spawn_problem(population: object, keywords: tuple[str, ...], spawnable: Spawnable) -> str:
    """Why that call cannot work in this world, or "" if it can."""
    if not isinstance(population, str):
        return f"give the name of a population, not {population!r}"
    if population not in spawnable:
        unknown = unknown_name("population", population, "this world", spawnable)
        return f"{unknown} (world.add makes a population)"
    variables = spawnable[population].values()
    known = [v.name for v in variables if v.role is not Role.SIGNAL and not v.is_internal]
    for name in keywords:
        if name not in known:
            return str(unknown_name("parameter, context field or intent", name, population, known))
    if missing := [v.name for v in variables if v.required and v.name not in keywords]:
        wanted = ", ".join(f"{name}=..." for name in missing)
        return f"it has parameters with no default: spawn it with {wanted}"
    return ""
