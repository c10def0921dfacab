"""What an expression can ask about the actor that an id names."""

from tickwise.catalog.specs import BlockSpec, Need
from tickwise.compiler.problems import Site
from tickwise.compiler.scope import Operand, Scope
from tickwise.compiler.tables import Role
from tickwise.compiler.terms import Expression, OtherField
from tickwise.data.fields import Field


def field_of_actor(actor: Expression, name: str, text: str, site: Site, scope: Scope) -> Operand:
    """`target.hp`. It gives this graph's own actors no `hp`."""
    namespace = scope.namespace
    blocks = namespace.library.blocks_with_field.get(name, ())
    fields = (f for block in blocks if block.kind is not Need.SIGNALS for f in block.fields)
    types = {field.type for field in fields if field.name == name}
    own = namespace.variables.get(name)
    if own and own.role is not Role.SIGNAL and not own.is_internal:
        types = {own.type} if name in namespace.sites else types | {own.type}
    if len(types) > 1:
        message = f"{text} could be {' or '.join(sorted(map(str, types)))}, as the logic has both"
        raise site.failure("manifest-conflict", message, "rename one of the fields")
    if not types and (own or blocks):
        message = f'"{name}" is a signal, which only its own actor sees'
        raise site.failure("wrong-role", message, "keep it in a context field, or send an event")
    if not types:
        hint = site.misspelling(name, namespace.names)
        hint = hint or "declare it in this asset, or in a tw.Context of its logic"
        raise namespace.missing(site, "unknown-name", "field", name, hint)
    kind = types.pop()
    block = BlockSpec("Actor", Need.CONTEXT, (Field(name, kind, kind.blank),))
    return Operand(OtherField(actor, block, name, kind, text=text), kind)
