"""Conditions on an actor between ticks, such as those of `always`. They add nothing to a graph."""

from collections.abc import Iterable
from dataclasses import replace

from tickwise.catalog import Catalog
from tickwise.catalog.specs import BlockSpec
from tickwise.compiler import expressions, terms
from tickwise.compiler.library import NO_LOGIC, Library
from tickwise.compiler.namespace import Namespace
from tickwise.compiler.problems import Problems, Site, SourceAsset
from tickwise.compiler.scope import Scope
from tickwise.compiler.state_names import StateNames
from tickwise.compiler.tables import Tables
from tickwise.compiler.walk import descend
from tickwise.data.packed import RecordType, types_in

_ONLY_IN_A_TICK = (
    terms.Clock, terms.StateTime, terms.Draw, terms.BlockField, terms.Alive, terms.OtherField,
)  # fmt: skip
_WAY_OUT = "test fields, in_state and has_tag, and let the graph store anything else in a field"


def condition_on(
    tables: Tables,
    written: object,
    site: Site,
    shared: Iterable[BlockSpec] = (),
    events: Iterable[BlockSpec] = (),
) -> terms.Expression:
    """A condition over the fields and states of a compiled graph. It cannot call logic."""
    library = Library(Catalog(None))
    library.shared.update((block.name, block) for block in shared)
    library.events.update((block.name, block) for block in events)
    for kind in (kind for each in tables.variables for kind in types_in(each.type)):
        if kind.enum:
            library.enums.setdefault(kind.enum.__name__, set()).add(kind.enum)
        if isinstance(kind, RecordType):
            library.records.setdefault(kind.name, set()).add(kind)
    namespace = Namespace(library, site.origin.problems)
    namespace.variables.update((each.name, each) for each in tables.variables)
    namespace.sites.update(dict.fromkeys(namespace.variables, site))
    namespace.states = StateNames.of(tables.layers)
    return expressions.condition(written, site, Scope(namespace, "a test", {}, library.events))


def invariant(tables: Tables, written: str, site: Site) -> terms.Expression:
    """Raises AlreadyReportedError once it has told the site what is wrong."""
    problems = Problems()
    apart = replace(site, origin=SourceAsset(site.origin.asset, (), problems))
    try:
        term = condition_on(tables, written, apart)
    finally:
        # The usual hints would ask for logic, which cannot help here.
        for each in problems.in_order(""):
            is_about_logic = each.code == "unknown-logic" or each.hint == NO_LOGIC
            site.origin.problems.add(replace(each, hint=_WAY_OUT) if is_about_logic else each)
    for part in descend(term):
        if isinstance(part, _ONLY_IN_A_TICK):
            raise site.failure("no-clock", f"{part.text} has no value between ticks", _WAY_OUT)
    return term
