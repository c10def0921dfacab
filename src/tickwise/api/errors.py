"""What a running world raises."""

from collections.abc import Sequence
from typing import Any

from tickwise.data.diagnostics import printable
from tickwise.data.errors import TickwiseError
from tickwise.storage.faults import Fault

_MOST_LISTED = 5


class TickError(TickwiseError):
    """Actors faulted with nobody listening, or listeners raised. The tick itself has counted.

    `faults` pairs each such actor with its fault. The first exception is the cause.
    """

    def __init__(
        self, faults: Sequence[tuple[Any, Fault]] = (), listener_errors: Sequence[Exception] = ()
    ) -> None:
        self.faults = tuple(faults)
        self.listener_errors = tuple(listener_errors)
        lines = [
            f"{actor} faulted in tick {f.tick}: {f.message}" for actor, f in faults[:_MOST_LISTED]
        ]
        lines += [f"a listener raised {error!r}" for error in listener_errors[:_MOST_LISTED]]
        if unlisted := len(faults) + len(listener_errors) - len(lines):
            lines.append(f"and {unlisted} more")
        if faults:
            lines.append("A faulted actor stands still until recover(); on_fault handles faults.")
        super().__init__("\n".join(map(printable, lines)))
        causes = [*(fault.error for _, fault in faults), *listener_errors]
        self.__cause__ = next(filter(None, causes), None)

    def __reduce__(self) -> tuple[Any, ...]:
        # Handles cannot leave their process, so another one gets the message alone.
        return TickError, (), {"args": self.args}


class StaleActorError(TickwiseError, LookupError):
    """The handle's actor is not in the world."""


class BusyError(TickwiseError, RuntimeError):
    """The world cannot do that from inside a tick, a listener, a replay or a preview."""


class RestoreError(TickwiseError):
    """An operator's `check` refused a rewind or a load, so nothing was changed."""
