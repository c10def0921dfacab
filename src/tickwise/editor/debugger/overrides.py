"""Input given by hand. It goes in just before a tick, so that the game cannot overwrite it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tickwise.api.actor import Actor
from tickwise.api.fields import find_cell
from tickwise.api.tools import executor_of
from tickwise.compiler.tables import Role
from tickwise.data.fields import FieldType
from tickwise.data.packed import TEXT, with_leaves
from tickwise.editor.channel import RefusalError
from tickwise.editor.debugger.views import value_text
from tickwise.editor.values import from_text
from tickwise.editor.view import Json
from tickwise.inspect.references import ActorRef


@dataclass
class _Hold:
    # None from its release until the next tick.
    value: Any
    # What the game had set when the last tick began.
    game: Any = None


class Overrides:
    """A signal is raised for one tick. An intent is held until it is released.

    A held value is in place only during a tick. Between ticks the actor has the game's own, so
    the game's writes are never lost. `find` gives the actor that a ref means now, if there is one.
    """

    def __init__(self, find: Callable[[ActorRef], Actor | None]) -> None:
        self._find = find
        self._signals: dict[tuple[ActorRef, str], None] = {}
        self._holds: dict[tuple[ActorRef, str], _Hold] = {}

    def raise_signal(self, ref: ActorRef, name: str) -> None:
        self._type(ref, Role.SIGNAL, name)
        self._signals[ref, name] = None

    def hold(self, ref: ActorRef, name: str, text: str) -> None:
        self._holds[ref, name] = _Hold(typed(self._type(ref, Role.INTENT, name), name, text))

    def send(self, ref: ActorRef, name: str, texts: dict[str, str]) -> None:
        """An event needs no holding: the world queues it. A field with no text has its default."""
        actor = self.actor(ref)
        received = executor_of(actor.population).layout.messages.received
        spec = next((each for each in received if each.name == name), None)
        kinds = {field.name: field.type for field in spec.fields} if spec else {}
        if not isinstance(texts, dict) or texts.keys() - kinds.keys():
            raise RefusalError(f"the fields of {name} are: {', '.join(kinds) or 'none'}")
        values = {key: typed(kinds[key], key, str(text)) for key, text in texts.items() if text}
        make: Any = spec and spec.cls
        try:
            actor.send(make(**values) if make else name)
        except (TypeError, ValueError) as error:
            raise RefusalError(f"cannot send {name}: {error}") from None

    def actor(self, ref: ActorRef) -> Actor:
        if (actor := self._find(ref)) is None:
            raise RefusalError(f"{ref.name} is not in the world")
        return actor

    def release(self, ref: ActorRef, name: str) -> None:
        if hold := self._holds.get((ref, name)):
            hold.value = None

    def clear(self) -> None:
        self._signals, self._holds = {}, {}

    def apply(self) -> None:
        """Before a tick. An override goes when a reload takes its field away."""
        signals, self._signals = self._signals, {}
        for ref, name in signals:
            if (actor := self._find(ref)) and name in dir(actor.signals):
                actor.signal(name)
        for (ref, name), hold in list(self._holds.items()):
            try:
                if hold.value is None:
                    del self._holds[ref, name]
                elif actor := self._find(ref):
                    hold.game = getattr(actor.intents, name)
                    setattr(actor.intents, name, hold.value)
                    # As it was stored, which for a narrow float is another number.
                    hold.value = getattr(actor.intents, name)
            except (LookupError, TypeError, ValueError):
                del self._holds[ref, name]

    def withdraw(self) -> None:
        """After a tick, or a rewind to one: put back the game's value where the held one is."""
        for actor, _, name, hold in self._applicable():
            # NaN equals itself only as text.
            if hold.game is not None and repr(getattr(actor.intents, name)) == repr(hold.value):
                setattr(actor.intents, name, hold.game)

    def view(self) -> list[Json]:
        return [{"ref": ref.text, "name": name, "value": "true"} for ref, name in self._signals] + [
            {
                "ref": ref.text,
                "name": name,
                "value": None if hold.value is None else value_text(hold.value),
                "game": value_text(getattr(actor.intents, name)),
            }
            for actor, ref, name, hold in self._applicable()
        ]

    def _applicable(self) -> list[tuple[Actor, ActorRef, str, _Hold]]:
        """The holds whose actor and intent exist."""
        return [
            (actor, ref, name, hold)
            for (ref, name), hold in self._holds.items()
            if (actor := self._find(ref)) and name in dir(actor.intents)
        ]

    def _type(self, ref: ActorRef, role: Role, name: str) -> FieldType:
        return find_cell(executor_of(self.actor(ref).population).layout, role, name).type


def typed(kind: FieldType, name: str, text: str) -> Any:
    """The value of the text that was typed for the field `name`."""
    try:
        is_bare = kind == TEXT and not text.startswith(('"', "'"))
        given = text if is_bare else with_leaves(kind, from_text(text), _parsed)
        return kind.present(kind.coerce(given))
    except (TypeError, ValueError) as error:
        raise RefusalError(f"cannot set {name}: {error}") from None


def _parsed(kind: FieldType, value: Any) -> Any:
    if kind.enum and isinstance(value, str):
        return kind.enum.__members__.get(value.removeprefix(f"{kind.enum.__name__}."), value)
    return value
