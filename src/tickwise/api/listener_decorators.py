"""The decorators by which a game listens to a population."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar, overload

from tickwise.api.handles import PopulationEntry
from tickwise.api.listeners import Topic
from tickwise.compiler.lookup import find_state
from tickwise.data.blocks import Event
from tickwise.layout.messages import ENTERED, EXITED, PAUSED, RESUMED, SWITCHED
from tickwise.sim.sending import block_of

_Function = TypeVar("_Function", bound=Callable[..., object])
_NO_DETAIL = ("restore", "spawn", "despawn")


class _Decorator(Protocol):
    def __call__(self, listener: _Function, /) -> _Function: ...


class ListenerDecorators:
    """Each decorator works with or without brackets. With nothing in them, it hears everything.

    A listener is called after the tick has committed, with the actor, and if it takes a second
    argument, with the detail that its decorator names.
    """

    _entry: PopulationEntry

    @overload
    def on_enter(self, state: _Function) -> _Function: ...
    @overload
    def on_enter(self, state: str | None = None, layer: str | None = None) -> _Decorator: ...
    def on_enter(self, state: Any = None, layer: str | None = None) -> Any:
        """Listen for entries into a state. The detail is the state's path."""
        return self._listen_to_state(ENTERED, state, layer)

    @overload
    def on_exit(self, state: _Function) -> _Function: ...
    @overload
    def on_exit(self, state: str | None = None, layer: str | None = None) -> _Decorator: ...
    def on_exit(self, state: Any = None, layer: str | None = None) -> Any:
        """Listen for exits from a state. The detail is the state's path."""
        return self._listen_to_state(EXITED, state, layer)

    @overload
    def on_pause(self, state: _Function) -> _Function: ...
    @overload
    def on_pause(self, state: str | None = None, layer: str | None = None) -> _Decorator: ...
    def on_pause(self, state: Any = None, layer: str | None = None) -> Any:
        """Listen for a push that pauses a state. The detail is the state's path."""
        return self._listen_to_state(PAUSED, state, layer)

    @overload
    def on_resume(self, state: _Function) -> _Function: ...
    @overload
    def on_resume(self, state: str | None = None, layer: str | None = None) -> _Decorator: ...
    def on_resume(self, state: Any = None, layer: str | None = None) -> Any:
        """Listen for a pop that resumes a state. The detail is the state's path."""
        return self._listen_to_state(RESUMED, state, layer)

    @overload
    def on_event(self, event: type[Event] | str | None = None) -> _Decorator: ...
    @overload
    def on_event(self, event: _Function) -> _Function: ...
    def on_event(self, event: Any = None) -> Any:
        """Listen for an event that these actors emit. The detail is the event."""
        if not isinstance(event, str | type):
            return self._listen(("event", None), event)
        emitted = self._entry.executor.layout.messages.emitted
        where = f"the events that {self._entry.executor.name} emits"
        return self._listen(("event", block_of(event, emitted, "event", where).name))

    @overload
    def on_transition(self, listener: _Function) -> _Function: ...
    @overload
    def on_transition(self) -> _Decorator: ...
    def on_transition(self, listener: Any = None) -> Any:
        """Listen for every change of state. The detail has `layer`, `source` and `target`."""
        return self._listen((SWITCHED, None), listener)

    @overload
    def on_fault(self, listener: _Function) -> _Function: ...
    @overload
    def on_fault(self) -> _Decorator: ...
    def on_fault(self, listener: Any = None) -> Any:
        """Listen for faults, so that `tick` does not raise them. The detail is the fault."""
        return self._listen(("fault", None), listener)

    @overload
    def on_restore(self, listener: _Function) -> _Function: ...
    @overload
    def on_restore(self) -> _Decorator: ...
    def on_restore(self, listener: Any = None) -> Any:
        """Listen for actors that a load creates, or that a rewind or a replay brings back."""
        return self._listen(("restore", None), listener)

    @overload
    def on_spawn(self, listener: _Function) -> _Function: ...
    @overload
    def on_spawn(self) -> _Decorator: ...
    def on_spawn(self, listener: Any = None) -> Any:
        """Listen for every actor that appears: by a spawn, a rewind, a rollback or a load."""
        return self._listen(("spawn", None), listener)

    @overload
    def on_despawn(self, listener: _Function) -> _Function: ...
    @overload
    def on_despawn(self) -> _Decorator: ...
    def on_despawn(self, listener: Any = None) -> Any:
        """Listen for every actor that disappears. The listener can read it as it last was."""
        return self._listen(("despawn", None), listener)

    def remove_listener(self, listener: Callable[..., object]) -> None:
        self._entry.listeners.remove(listener)
        self._entry.executor.is_listened_to = self._entry.listeners.need_notes

    def _listen_to_state(self, kind: int, state: object, layer: str | None) -> Any:
        if not isinstance(state, str):
            if layer is not None:
                raise TypeError("name a state too: a layer only says where to look for it")
            return self._listen((kind, None), state)
        _, found = find_state(self._entry.executor.layout.tables, state, layer)
        return self._listen((kind, found.id))

    def _listen(self, topic: Topic, listener: Any = None) -> Any:
        """Add `listener`, or without one, return a decorator that does."""

        def register(function: _Function) -> _Function:
            self._entry.listeners.add(topic, function, has_detail=topic[0] not in _NO_DETAIL)
            self._entry.executor.is_listened_to = self._entry.listeners.need_notes
            return function

        return register if listener is None else register(listener)
