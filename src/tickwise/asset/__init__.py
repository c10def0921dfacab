"""The editable model of a graph, with its reader and writer."""

from typing import TYPE_CHECKING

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
else:
    from tickwise.data.exports import on_first_use

    # A game that only loads graphs does not pay for importing the editing half.
    __getattr__, __dir__ = on_first_use(
        __name__,
        {
            "document": ["PRESETS", "Document"],
            "outline": ["End", "LayerInfo", "StateInfo", "TransitionInfo"],
            "schema": ["json_schema"],
        },
    )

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
