"""State machines for games and simulations: deterministic, rewindable and fast."""

from tickwise.data.blocks import (
    Context,
    Event,
    Intent,
    Lease,
    Memory,
    Operation,
    Shared,
    Signals,
    Write,
)
from tickwise.data.diagnostics import CompileError, Diagnostic
from tickwise.data.errors import TickwiseError
from tickwise.data.fields import ActorId, Array, array
from tickwise.data.services import (
    FAILED,
    SUCCEEDED,
    Exit,
    Me,
    Outbox,
    Progress,
    Random,
    Result,
    Tick,
)
