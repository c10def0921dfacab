"""Compiles the `events` list: which event raises which signal, or feeds which intent."""

from collections import Counter
from contextlib import suppress

from tickwise.asset.model import EventRoute
from tickwise.catalog.specs import BlockSpec, Need
from tickwise.compiler import config, values
from tickwise.compiler.namespace import Namespace
from tickwise.compiler.problems import AlreadyReportedError, Site, SourceAsset
from tickwise.compiler.scope import Scope
from tickwise.compiler.tables import Role, Route, Variable
from tickwise.compiler.typed import fits
from tickwise.data.fields import FieldType

REDUCE_HINT = 'under "intents", give it a "reduce": sum, min, max, a reducer, or last if meant'


def compile_routes(origins: list[SourceAsset], namespace: Namespace) -> tuple[Route, ...]:
    """The routes that assets list, in order, and then one for each event that is awaited."""
    routes: dict[tuple[str, str], tuple[Route, Site]] = {}
    for origin in origins:
        for position, written in enumerate(origin.asset.events):
            site = Site(origin, written, adapter=position, prefix=("events", position))
            with suppress(AlreadyReportedError):
                _add(_route(written, site, namespace), site, routes)
    for signal, (event, site) in sorted(namespace.awaited.items()):
        routes[event.name, signal] = (Route(event, signal), site)
    placed = list(routes.values())
    _check_capacities(placed, namespace)
    _check_domains(placed)
    _warn_of_overwriting(placed, namespace)
    return tuple(route for route, _ in placed)


def _add(route: Route, site: Site, routes: dict[tuple[str, str], tuple[Route, Site]]) -> None:
    first, first_site = routes.setdefault((route.event.name, route.target), (route, site))
    # A linked asset may list what its host lists too.
    if first is not route and (first_site.origin is site.origin or first != route):
        message = f'{route.event.name} already feeds "{route.target}"{first_site.place()}'
        site.error("duplicate-route", message, "remove one, or join the two in one adapter")


def _route(written: EventRoute, site: Site, namespace: Namespace) -> Route:
    if written.signal is not None and written.intent is None:
        for key in ("field", "adapter"):
            if getattr(written, key) is not None:
                message = f'a signal carries no value, so it takes no "{key}"'
                raise site.key(key).failure("bad-route", message, 'remove it, or feed an "intent"')
        signal = namespace.require(written.signal, Role.SIGNAL, site.at("signal"))
        return Route(namespace.add_plain_event(written.event, site.at("event")), signal.name)
    if written.intent is None or written.signal is not None:
        if written.intent is None and site.origin.graph_id in site.origin.damaged:
            raise site.consequence()
        message = 'an event\'s entry has either "signal" or "intent"'
        raise site.failure("bad-route", message, "write one entry for each")
    intent = namespace.require(written.intent, Role.INTENT, site.at("intent"))
    event = namespace.event_class(written.event, site.at("event"))
    if written.adapter is None:
        return _from_field(event, written.field, intent, site)
    if written.field is not None:
        message = 'the value comes from either "field" or "adapter"'
        raise site.key("field").failure("bad-route", message, "remove one")
    return _from_adapter(event, written.adapter, intent, site.at("adapter"), namespace)


def _from_field(event: BlockSpec, name: str | None, intent: Variable, site: Site) -> Route:
    if name is None:
        if len(event.fields) != 1:
            count = len(event.fields)
            message = f"{event.name} has {count} fields, so the value to feed is not clear"
            raise site.failure("bad-route", message, 'add "field" or "adapter"')
        name = event.fields[0].name
    site = site.at("field")
    _check_type(f"{event.name}.{name}", values.field_of(event, name, site).type, intent, site)
    return Route(event, intent.name, field=name)


def _from_adapter(
    event: BlockSpec, name: str, intent: Variable, site: Site, namespace: Namespace
) -> Route:
    adapter = namespace.library.find("adapter", name, site)
    for wanted in adapter.takes(Need.EVENT):
        if wanted.block and wanted.block.cls is not event.cls:
            message = f"{name} takes {wanted.block.name}, not {event.name}"
            raise site.failure("bad-route", message, f"name an adapter of {event.name}")
    if returns := adapter.callbacks[0].returns:
        _check_type(f"the result of {name}", returns, intent, site)
    return Route(event, intent.name, adapter=config.bind(adapter, {}, site, Scope(namespace, "")))


def _check_type(what: str, given: FieldType, intent: Variable, site: Site) -> None:
    if given.length != intent.type.length or not fits(given.element, intent.type.element):
        message = f'{what} is {given}, but "{intent.name}" is {intent.type}'
        raise site.failure("bad-type", message, "change the intent's type, or use an adapter")


def _check_capacities(routes: list[tuple[Route, Site]], namespace: Namespace) -> None:
    feeding: Counter[str] = Counter()
    for route, site in routes:
        feeding[route.target] += 1
        capacity = namespace.variables[route.target].capacity
        if capacity is not None and feeding[route.target] == capacity + 1:
            message = f'more events feed "{route.target}" than its capacity of {capacity} allows'
            site.at("intent").error("over-capacity", message, 'raise its "capacity"')


def _warn_of_overwriting(routes: list[tuple[Route, Site]], namespace: Namespace) -> None:
    first: dict[str, Route] = {}
    for route, site in routes:
        intent = namespace.variables[route.target]
        earlier = first.setdefault(route.target, route)
        if earlier is not route and intent.keeps_last_by_default:
            message = (
                f"when {earlier.event.name} and {route.event.name} arrive in one tick, "
                f'"{intent.name}" keeps only the last value'
            )
            site.at("intent").warn("overwritten-event", message, REDUCE_HINT)


def _check_domains(routes: list[tuple[Route, Site]]) -> None:
    typed = [(route.event, site) for route, site in routes if route.event.cls]
    reported = {event.domain for event, _ in typed[:1]}
    for event, site in typed:
        if event.domain not in reported:
            reported.add(event.domain)
            first = typed[0][0]
            message = (
                f'{event.name} is in the domain "{event.domain}", '
                f'but this graph also receives {first.name}, in "{first.domain}"'
            )
            named = site if site.path else site.at("event")
            named.error("mixed-domains", message, "give their classes the same domain=")
