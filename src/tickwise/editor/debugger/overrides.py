"""Input given by hand. It goes in just before a tick, so that the game cannot overwrite it."""

from typing import Any

from tickwise.api.actor import Actor
from tickwise.api.fields import find_cell
from tickwise.compiler.tables import Role
from tickwise.data.fields import FieldType, Value
from tickwise.editor.channel import RefusalError
from tickwise.editor.debugger.moments import spelt
from tickwise.editor.values import from_text
from tickwise.editor.view import Json


class Overrides:
    """A signal is raised for one tick. An intent is held until it is released."""

    def __init__(self) -> None:
        self.given: dict[tuple[Actor, Role, str], Value] = {}

    def raise_signal(self, actor: Actor, name: str) -> None:
        find_cell(actor.population._executor.layout, Role.SIGNAL, name)
        self.given[actor, Role.SIGNAL, name] = True

    def hold(self, actor: Actor, name: str, text: str) -> None:
        kind = find_cell(actor.population._executor.layout, Role.INTENT, name).type
        try:
            self.given[actor, Role.INTENT, name] = kind.coerce(_parsed(kind, from_text(text)))
        except (TypeError, ValueError) as error:
            raise RefusalError(f"cannot set {name}: {error}") from None

    def release(self, actor: Actor, name: str) -> None:
        self.given.pop((actor, Role.INTENT, name), None)

    def apply(self) -> None:
        for key, value in list(self.given.items()):
            actor, role, name = key
            try:
                setattr(actor.signals if role is Role.SIGNAL else actor.intents, name, value)
            except (LookupError, TypeError, ValueError):
                # A despawn or a reload has taken its place away.
                del self.given[key]
            else:
                if role is Role.SIGNAL:
                    del self.given[key]

    def view(self) -> list[Json]:
        return [
            {"actor": actor._id, "name": name, "value": _shown(actor, name, value)}
            for (actor, _, name), value in self.given.items()
        ]


def _parsed(kind: FieldType, value: Any) -> Any:
    if isinstance(value, list):
        return [_parsed(kind.element, item) for item in value]
    if kind.enum and isinstance(value, str):
        return kind.enum.__members__.get(value.removeprefix(f"{kind.enum.__name__}."), value)
    return value


def _shown(actor: Actor, name: str, value: Value) -> str:
    cell = actor.population._executor.layout.cells.get(name)
    return spelt(cell.type.present(value) if cell and cell.type.length is None else value)
