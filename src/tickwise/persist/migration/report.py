"""What the game may say about a migration, and what it hears back."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from tickwise.data.diagnostics import counted, printable
from tickwise.persist.errors import MigrationError
from tickwise.storage.inputs import Key

Verb: TypeAlias = Literal[
    "added", "removed", "renamed", "moved", "converted", "replaced", "changed", "dropped"
]
_MOST_LISTED = 12


@dataclass(frozen=True, slots=True)
class SavedActor:
    """An actor as it was saved, for a migration function to change in place.

    `fields` has its intents, signals, context and parameters by name, with enums as the names of
    their members. `states` has the path of each layer's deepest state, or None.
    """

    population: str
    id: int
    key: Key | None
    fields: dict[str, Any]
    states: dict[str, str | None]


Fallback: TypeAlias = str | Mapping[str, str] | None
Migrate: TypeAlias = Callable[[SavedActor], object] | None


class Adaptation(NamedTuple):
    """One thing that did not carry over as it was. `population` is "" for the world's own data."""

    kind: Verb
    population: str
    message: str

    def __str__(self) -> str:
        return printable(f"{self.population or 'world'}: {self.message}")


@dataclass(frozen=True, slots=True)
class MigrationReport:
    """What a load or a reload adapted. It is false when everything carried over as it was."""

    adaptations: tuple[Adaptation, ...] = ()

    def __iter__(self) -> Iterator[Adaptation]:
        return iter(self.adaptations)

    def __len__(self) -> int:
        return len(self.adaptations)

    def __str__(self) -> str:
        return "\n".join(map(str, self.adaptations)) or "nothing was adapted"


class Notes:
    """Gathers adaptations, each once, and every reason why the migration cannot go ahead."""

    def __init__(self) -> None:
        self.population = ""
        self.adaptations: dict[Adaptation, None] = {}
        self._problems: dict[str, None] = {}

    def add(self, kind: Verb, message: str) -> None:
        self.adaptations[Adaptation(kind, self.population, message)] = None

    def refuse(self, problem: str) -> None:
        self._problems[f"{self.population}: {problem}" if self.population else problem] = None

    def report(self, attempt: str) -> MigrationReport:
        """Raises MigrationError if anything was refused."""
        if problems := list(self._problems):
            if len(problems) > _MOST_LISTED:
                problems[_MOST_LISTED:] = [f"and {len(problems) - _MOST_LISTED} more"]
            raise MigrationError("\n  ".join([f"cannot {attempt}; nothing was changed", *problems]))
        return MigrationReport(tuple(self.adaptations))


def actors(count: int) -> str:
    return counted(count, "actor")
