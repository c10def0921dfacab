"""How a per-actor operator of ours can run inside the step, on the native engine too."""

from collections.abc import Callable, MutableSequence, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Protocol, TypeAlias

# A row's array of `int8`.
Bytes: TypeAlias = MutableSequence[Annotated[int, "int8"]]


class Attendant(Protocol):
    """What CPython does for one actor, before and after the native pass."""

    def before_native(self) -> Sequence[float] | None:
        """The numbers to give the `caller`, or None if only `update` will do."""

    def after_native(self) -> Callable[[], None] | None:
        """Called if native code has run the actor's pass. Returns any call to the game's code.

        That is made once all attendants have been told. An exception from it faults the actor.
        """


@dataclass(frozen=True)
class Precompiled:
    """What an operator's `__precompiled__` returns. It must do all that its `update` does.

    `function` is compiled once, whatever the graph, and returns an int. It takes `data`, and then
    numbers and arrays, which are annotated as `MutableSequence` and whose indexes are not checked.
    It and its helpers may use dataclasses, tuples, lists and dicts with float keys, but make none
    except tuples of a fixed length. If it raises, or calls a helper that is annotated `NoReturn`,
    CPython runs the actor's tick again with `update`.

    `caller` is compiled with the step. It takes a handle for `call_precompiled`, an array of
    `results` floats, an array of `given` floats and a `place` in it, and then the blocks and
    services that `update` takes. At that place is a count, followed by an attendant's numbers.
    """

    function: Callable[..., int]
    caller: Callable[..., None]
    # A dataclass, of which each native worker gets a copy, with this much `room` in each list.
    data: Any
    room: int
    results: int
    # The id, handle and attendant of each actor that has one now, in any world.
    attended: Callable[[], Sequence[tuple[int, object, Attendant]]]


def call_precompiled(handle: Any, *arguments: Any) -> int:
    """In a `caller`: call the `function` with its data and these. Only native code can."""
    raise TypeError("CPython runs an operator's update, and not its precompiled form")
