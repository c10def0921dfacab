"""How a per-actor operator of ours can run inside the step, on the native engine too."""

from collections.abc import Callable, MutableSequence, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

# A row's array of `int8`.
Bytes: TypeAlias = MutableSequence[Annotated[int, "int8"]]


@dataclass(frozen=True)
class Precompiled:
    """What an operator's `__precompiled__` returns. It must do all that its `update` does.

    `function` is compiled once, whatever the graph, and returns an int. It takes `data`, and then
    numbers and arrays, which are annotated as `MutableSequence` and whose indexes are not checked.
    It and its helpers may use dataclasses, tuples, lists and dicts with float keys, but make none
    except tuples of a fixed length. If it raises, or calls a helper that is annotated `NoReturn`,
    CPython runs the actor's tick again with `update`.

    `caller` is compiled with the step. It takes a handle for `call_precompiled`, an array of
    `results` floats, and then the blocks and services that `update` takes.
    """

    function: Callable[..., int]
    caller: Callable[..., None]
    # A dataclass, of which each native worker gets a copy, with this much `room` in each list.
    data: Any
    room: int
    results: int
    # The ids of the actors for which only `update` will do, as things stand.
    held: Callable[[], Sequence[int]]


def call_precompiled(handle: Any, *arguments: Any) -> int:
    """In a `caller`: call the `function` with its data and these. Only native code can."""
    raise TypeError("CPython runs an operator's update, and not its precompiled form")
