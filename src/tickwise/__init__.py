"""State machines for games and simulations: deterministic, rewindable and fast."""

from typing import TYPE_CHECKING

from tickwise.catalog import (
    Catalog,
    adapter,
    condition,
    derived,
    evaluator,
    operator,
    reducer,
    state,
    task,
)
from tickwise.compiler import Graph, Report, check, load, loads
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
from tickwise.data.errors import TickwiseError, UnknownNameError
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
from tickwise.engine.primitives import RuleError
from tickwise.runtime.actor import Actor
from tickwise.runtime.errors import BusyError, RestoreError, StaleActorError, TickError
from tickwise.runtime.listeners import Change
from tickwise.runtime.population import Population
from tickwise.runtime.reselection import ReselectionWarning
from tickwise.runtime.world import World
from tickwise.timeline.errors import DesyncError, MigrationError, SaveError
from tickwise.timeline.faults import Fault
from tickwise.timeline.history import HistoryError
from tickwise.timeline.migration.report import MigrationReport, SavedActor

if TYPE_CHECKING:
    from tickwise.runtime.recording import Recording

__all__ = [
    "FAILED",
    "SUCCEEDED",
    "Actor",
    "ActorId",
    "Array",
    "BusyError",
    "Catalog",
    "Change",
    "CompileError",
    "Context",
    "DesyncError",
    "Diagnostic",
    "Event",
    "Exit",
    "Fault",
    "Graph",
    "HistoryError",
    "Intent",
    "Lease",
    "Me",
    "Memory",
    "MigrationError",
    "MigrationReport",
    "Operation",
    "Outbox",
    "Population",
    "Progress",
    "Random",
    "Recording",
    "Report",
    "ReselectionWarning",
    "RestoreError",
    "Result",
    "RuleError",
    "SaveError",
    "SavedActor",
    "Shared",
    "Signals",
    "StaleActorError",
    "Tick",
    "TickError",
    "TickwiseError",
    "UnknownNameError",
    "World",
    "Write",
    "adapter",
    "array",
    "check",
    "condition",
    "derived",
    "evaluator",
    "load",
    "loads",
    "operator",
    "reducer",
    "state",
    "task",
]

if not TYPE_CHECKING:

    def __getattr__(name):
        """Import what few programs use only when it is asked for."""
        if name != "Recording":
            raise AttributeError(f"module 'tickwise' has no attribute {name!r}")
        from tickwise.runtime.recording import Recording

        return Recording
