"""Describes the view of a table of other actors, which `codegen/neighbours.py` searches."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from tickwise.catalog.specs import BlockSpec
from tickwise.codegen import neighbours
from tickwise.codegen.views import Slot, Span, View
from tickwise.data.fields import BOOL, FLOAT, INT, FieldType
from tickwise.layout.cells import INT32, Record
from tickwise.layout.others import ID, dimensions, other_record
from tickwise.layout.row import Layout

_NUMBERS = {
    **dict.fromkeys(("me", "count", "width", "cells_x", "cells_y", "cells_z"), INT),
    **dict.fromkeys(("scale_x", "scale_y", "scale_z", "size_x", "size_y", "size_z"), FLOAT),
    # How far `nearest` looks at first.
    "first_reach": FLOAT,
    # The square of a distance up to which no way round an edge is shorter.
    "unwrapped": FLOAT,
    "has_depth": BOOL,
}
# `heads` and `words` are the records again, as ints and as floats.
_ARRAYS = {"ids": INT, "places": INT32, "starts": INT32, "heads": INT, "words": FLOAT}
_BY_ID: dict[str, Callable[..., Any]] = {
    "__contains__": neighbours.contains,
    "__getitem__": neighbours.item,
    "__len__": neighbours.count,
    "__bool__": neighbours.is_any,
    "__iter__": neighbours.each,
}
_BY_POSITION: dict[int, dict[str, Callable[..., Any]]] = {
    0: {},
    2: {
        "near": neighbours.near_2d,
        "nearest": neighbours.nearest_2d,
        "offset": neighbours.offset_2d,
    },
    3: {
        "near": neighbours.near_3d,
        "nearest": neighbours.nearest_3d,
        "offset": neighbours.offset_3d,
    },
}


def others_prefix(layout: Layout, block: BlockSpec) -> str:
    """The runtime binds each member of the view to its name with this before it."""
    return f"others_{list(layout.others).index(block)}_"


def others_view(
    layout: Layout, block: BlockSpec, scratch: Record, span: Callable[[str, FieldType | View], Span]
) -> View:
    prefix, record = others_prefix(layout, block), other_record(block)
    other = View(block.name, "row", stride=record.size)
    other.refusal = "another actor can only be read: send it an event"
    other.members = {name: Slot(cell, False) for name, cell in record.cells.items()}
    other.members.setdefault("id", Slot(record.cells[ID], False))
    view = View("Others", "work", methods=_BY_ID | _BY_POSITION[dimensions(block)], plain=True)
    view.members |= {name: Slot(scratch.add(prefix + name, t)) for name, t in _NUMBERS.items()}
    view.members |= {
        name: replace(span(prefix + name, kind), is_checked=False) for name, kind in _ARRAYS.items()
    }
    view.members["counters"] = replace(span("counters", INT), writable=True, is_checked=False)
    view.members["records"] = span(prefix + "records", other)
    return view
