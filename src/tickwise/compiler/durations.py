"""Compiles a duration, which is a constant or is bound to a field."""

from tickwise.compiler import config, values
from tickwise.compiler.problems import Site
from tickwise.compiler.scope import Scope
from tickwise.compiler.terms import Constant, Duration
from tickwise.data.fields import FLOAT


def duration(written: object, site: Site, scope: Scope, code: str = "bad-duration") -> Duration:
    """A subtree's parameter that has a constant value gives a constant."""
    if not config.is_binding(written):
        return values.duration(written, site, code)
    term = config.binding(str(written), FLOAT, "a duration in seconds", site, scope).term
    assert not isinstance(term, tuple)
    return values.duration(term.value, site, code) if isinstance(term, Constant) else term
