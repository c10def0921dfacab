"""Compiles a duration, which is a constant or is bound to a field."""

import re

from tickwise.compiler import config, values
from tickwise.compiler.problems import Site
from tickwise.compiler.scope import Scope
from tickwise.compiler.terms import Constant, Duration
from tickwise.data.fields import FLOAT


def duration(written: object, site: Site, scope: Scope, code: str = "bad-duration") -> Duration:
    """A subtree's parameter that has a constant value gives a constant."""
    if not config.is_binding(written):
        return values.duration(written, site, code)
    if re.search(r"[-+*/(]", str(written)):
        hint = 'keep the result in a context field, or write "when: seconds >= ..."'
        raise site.failure(code, "a duration can follow a field, but not an expression", hint)
    term = config.binding(str(written), FLOAT, "a duration in seconds", site, scope).term
    assert not isinstance(term, tuple)
    return values.duration(term.value, site, code) if isinstance(term, Constant) else term
