"""State machines for games and simulations: deterministic, rewindable and fast."""

from typing import TYPE_CHECKING

from tickwise import plugins  # noqa: F401 (importing it provides them)

__all__ = [
    "FAILED",
    "SUCCEEDED",
    "Actor",
    "ActorId",
    "Array",
    "BusyError",
    "Catalog",
    "Change",
    "Collector",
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
    "Inbox",
    "Intent",
    "Lease",
    "List",
    "Location",
    "Me",
    "Memory",
    "MigrationError",
    "MigrationReport",
    "MissingExtraError",
    "Operation",
    "Others",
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
    "Vec2",
    "Vec3",
    "Watcher",
    "World",
    "Write",
    "action",
    "adapter",
    "array",
    "check",
    "condition",
    "derived",
    "during",
    "evaluator",
    "every",
    "load",
    "loads",
    "move_on_after",
    "next_tick",
    "operator",
    "receive",
    "reducer",
    "state",
    "task",
    "until",
    "up_to",
    "wait",
]

if TYPE_CHECKING:
    from tickwise.api.actor import Actor
    from tickwise.api.collector import Collector
    from tickwise.api.errors import BusyError, RestoreError, StaleActorError, TickError
    from tickwise.api.listeners import Change
    from tickwise.api.population import Population
    from tickwise.api.recorder import Recorder
    from tickwise.api.recording import Recording
    from tickwise.api.reselection import ReselectionWarning
    from tickwise.api.watching import Watcher
    from tickwise.api.world import World
    from tickwise.catalog import (
        Catalog,
        action,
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
    from tickwise.data.diagnostics import CompileError, Diagnostic, Location
    from tickwise.data.errors import MissingExtraError, RuleError, TickwiseError, UnknownNameError
    from tickwise.data.fields import ActorId, Array, List, array, up_to
    from tickwise.data.services import (
        FAILED,
        SUCCEEDED,
        Exit,
        Inbox,
        Me,
        Others,
        Outbox,
        Progress,
        Random,
        Result,
        Tick,
    )
    from tickwise.data.vectors import Vec2, Vec3
    from tickwise.data.waits import during, every, move_on_after, next_tick, receive, until, wait
    from tickwise.inspect.records import Explanation
    from tickwise.inspect.traces import Trace
    from tickwise.persist.errors import DesyncError, MigrationError, SaveError
    from tickwise.persist.migration.report import MigrationReport, SavedActor
    from tickwise.storage.faults import Fault
    from tickwise.storage.history import HistoryError
else:
    from tickwise.data.exports import on_first_use

    # A program pays only for the parts that it uses.
    __getattr__, __dir__ = on_first_use(
        __name__,
        {
            "catalog": [
                "Catalog",
                "action",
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
            "data.errors": ["MissingExtraError", "RuleError", "TickwiseError", "UnknownNameError"],
            "data.fields": ["ActorId", "Array", "List", "array", "up_to"],
            "data.vectors": ["Vec2", "Vec3"],
            "data.services": [
                "FAILED",
                "SUCCEEDED",
                "Exit",
                "Inbox",
                "Me",
                "Others",
                "Outbox",
                "Progress",
                "Random",
                "Result",
                "Tick",
            ],
            "data.waits": [
                "during",
                "every",
                "move_on_after",
                "next_tick",
                "receive",
                "until",
                "wait",
            ],
            "api.actor": ["Actor"],
            "api.errors": ["BusyError", "RestoreError", "StaleActorError", "TickError"],
            "inspect.records": ["Explanation"],
            "inspect.traces": ["Trace"],
            "api.listeners": ["Change"],
            "api.population": ["Population"],
            "api.collector": ["Collector"],
            "api.recorder": ["Recorder"],
            "api.recording": ["Recording"],
            "api.reselection": ["ReselectionWarning"],
            "api.watching": ["Watcher"],
            "api.world": ["World"],
            "persist.errors": ["DesyncError", "MigrationError", "SaveError"],
            "storage.faults": ["Fault"],
            "storage.history": ["HistoryError"],
            "persist.migration.report": ["MigrationReport", "SavedActor"],
        },
    )
