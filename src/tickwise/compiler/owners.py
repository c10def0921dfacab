"""What `Owner.name` means when the owner is a class: an enum, shared data or an event."""

from tickwise.catalog.specs import BlockSpec
from tickwise.compiler import values
from tickwise.compiler.problems import Names, Site
from tickwise.compiler.scope import Operand, Scope
from tickwise.compiler.terms import BlockField, Constant


def class_member(owner: str, name: str, text: str, site: Site, scope: Scope) -> Operand:
    namespace, library = scope.namespace, scope.namespace.library
    if owner in library.enums:
        kind = library.enum_type(owner, site)
        assert kind.enum
        value = int(values.member(kind.enum, name, site, "unknown-name"))
        return Operand(Constant(value, text=text), kind)
    if block := library.shared.get(owner) or _event(owner, text, site, scope):
        field = values.field_of(block, name, site)
        return Operand(BlockField(block, name, field.type, text=text), field.type)
    if owner in library.operations:
        message = f"{owner} is an operation, which a layer writes and only an operator reads"
        raise site.failure("write-only", message, "keep the value in a context field too")
    known = Names(library.enums, library.shared, library.events)
    hint = library.missing_class(owner, "IntEnum, tw.Shared or tw.Event", known, site)
    if owner in library.leases or name in ("held", "refused"):
        hint = "only logic sees a lease: call a @tw.condition that takes it"
    if name in namespace.names:
        hint = f'a field needs no prefix: write "{name}"'
    raise namespace.missing(site, "unknown-name", "class", owner, hint)


def _event(name: str, text: str, site: Site, scope: Scope) -> BlockSpec | None:
    event = scope.namespace.event(name)
    if event and name not in scope.events:
        hint = (
            f'read it in a transition whose "on" is {name} alone, or in the "on_enter" of its '
            f"target; logic can take tw.Inbox[{name}]"
        )
        raise site.failure("no-event", f"{text} has no value here", hint)
    return event
