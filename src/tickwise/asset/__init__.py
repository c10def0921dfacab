"""The editable model of a graph, with its reader and writer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tickwise.asset.errors import ChangedOnDiskError, EditError, InitialStateError
from tickwise.asset.model import (
    Asset,
    Declaration,
    EventRoute,
    Layer,
    Rule,
    Signal,
    State,
    Task,
    Transition,
)

if TYPE_CHECKING:
    from tickwise.asset.document import PRESETS, Document
    from tickwise.asset.outline import End, LayerInfo, StateInfo, TransitionInfo
    from tickwise.asset.schema import json_schema

__all__ = [
    "PRESETS",
    "Asset",
    "ChangedOnDiskError",
    "Declaration",
    "Document",
    "EditError",
    "End",
    "EventRoute",
    "InitialStateError",
    "Layer",
    "LayerInfo",
    "Rule",
    "Signal",
    "State",
    "StateInfo",
    "Task",
    "Transition",
    "TransitionInfo",
    "json_schema",
]

# A game that only loads graphs does not pay for importing the editing half.
_LAZY = {
    "document": ("Document", "PRESETS"),
    "outline": ("End", "LayerInfo", "StateInfo", "TransitionInfo"),
    "schema": ("json_schema",),
}


def __getattr__(name: str) -> Any:
    for module, names in _LAZY.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
