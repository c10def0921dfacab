"""State machines for games and simulations: deterministic, rewindable and fast."""

from typing import TYPE_CHECKING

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
    "Explanation",
    "Fault",
    "Graph",
    "HistoryError",
    "Intent",
    "Lease",
    "Location",
    "Me",
    "Memory",
    "MigrationError",
    "MigrationReport",
    "MissingExtraError",
    "Operation",
    "Outbox",
    "Population",
    "Progress",
    "Random",
    "Recorder",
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
    "Trace",
    "UnknownNameError",
    "Watcher",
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

if TYPE_CHECKING:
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
    from tickwise.codegen.primitives import RuleError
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
    from tickwise.data.diagnostics import CompileError, Diagnostic, Location
    from tickwise.data.errors import MissingExtraError, TickwiseError, UnknownNameError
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
    from tickwise.runtime.actor import Actor
    from tickwise.runtime.errors import BusyError, RestoreError, StaleActorError, TickError
    from tickwise.runtime.explain.records import Explanation, Trace
    from tickwise.runtime.listeners import Change
    from tickwise.runtime.population import Population
    from tickwise.runtime.recorder import Recorder
    from tickwise.runtime.recording import Recording
    from tickwise.runtime.reselection import ReselectionWarning
    from tickwise.runtime.watching import Watcher
    from tickwise.runtime.world import World
    from tickwise.timeline.errors import DesyncError, MigrationError, SaveError
    from tickwise.timeline.faults import Fault
    from tickwise.timeline.history import HistoryError
    from tickwise.timeline.migration.report import MigrationReport, SavedActor
else:
    from tickwise.data.exports import on_first_use

    # A program pays only for the parts that it uses.
    __getattr__, __dir__ = on_first_use(
        __name__,
        {
            "catalog": [
                "Catalog",
                "adapter",
                "condition",
                "derived",
                "evaluator",
                "operator",
                "reducer",
                "state",
                "task",
            ],
            "compiler": ["Graph", "Report", "check", "load", "loads"],
            "codegen.primitives": ["RuleError"],
            "data.blocks": [
                "Context",
                "Event",
                "Intent",
                "Lease",
                "Memory",
                "Operation",
                "Shared",
                "Signals",
                "Write",
            ],
            "data.diagnostics": ["CompileError", "Diagnostic", "Location"],
            "data.errors": ["MissingExtraError", "TickwiseError", "UnknownNameError"],
            "data.fields": ["ActorId", "Array", "array"],
            "data.services": [
                "FAILED",
                "SUCCEEDED",
                "Exit",
                "Me",
                "Outbox",
                "Progress",
                "Random",
                "Result",
                "Tick",
            ],
            "runtime.actor": ["Actor"],
            "runtime.errors": ["BusyError", "RestoreError", "StaleActorError", "TickError"],
            "runtime.explain.records": ["Explanation", "Trace"],
            "runtime.listeners": ["Change"],
            "runtime.population": ["Population"],
            "runtime.recorder": ["Recorder"],
            "runtime.recording": ["Recording"],
            "runtime.reselection": ["ReselectionWarning"],
            "runtime.watching": ["Watcher"],
            "runtime.world": ["World"],
            "timeline.errors": ["DesyncError", "MigrationError", "SaveError"],
            "timeline.faults": ["Fault"],
            "timeline.history": ["HistoryError"],
            "timeline.migration.report": ["MigrationReport", "SavedActor"],
        },
    )
