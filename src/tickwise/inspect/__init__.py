"""Explanations: one actor's tick, run again with tracing on, as data and as sentences."""

from tickwise.inspect.assembly import trace
from tickwise.inspect.questions import why
from tickwise.inspect.records import Explanation
from tickwise.inspect.traces import Trace

__all__ = ["Explanation", "Trace", "trace", "why"]
