"""A state's duration as a row has it, between ticks."""

from collections.abc import Callable
from typing import Any

from tickwise.codegen.library import bound_flicks
from tickwise.compiler.terms import Constant, Duration, Read
from tickwise.compiler.walk import descend
from tickwise.layout.row import Layout


def state_length(duration: Duration, layout: Layout, read: Callable[[str], Any]) -> int:
    """In flicks. `read` gives the value of the row's cell of that name."""
    if isinstance(duration, int):
        return duration
    field = next(part for part in descend(duration) if isinstance(part, Read))
    value = read(layout.cells[field.name].name)
    if isinstance(field.index, Constant):
        value = value[field.index.value]
    return bound_flicks(float(value), 1)
