"""Explanations: one actor's tick, run again with tracing on, as data and as sentences."""

from tickwise.runtime.explain.assembly import trace
from tickwise.runtime.explain.questions import why
from tickwise.runtime.explain.records import Explanation, Trace

__all__ = ["Explanation", "Trace", "trace", "why"]
