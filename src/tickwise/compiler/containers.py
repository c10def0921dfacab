"""The typing rules of arrays and lists: their items and their lengths."""

from dataclasses import replace

from tickwise.catalog.specs import Need
from tickwise.compiler.problems import Site
from tickwise.compiler.scope import Operand
from tickwise.compiler.terms import BlockField, Builtin, Constant, Expression, Item, Read
from tickwise.compiler.typed import Typed
from tickwise.data.fields import INT, FieldType, GridType
from tickwise.data.packed import ListType


def item_type(kind: FieldType, name: str, site: Site) -> FieldType:
    """What indexing gives. `name` is the text of what is indexed."""
    if isinstance(kind, GridType):
        return kind.line
    if kind.length is not None:
        return kind.element
    if isinstance(kind, ListType):
        return kind.item
    raise site.failure("bad-type", f'"{name}" is {kind}, not an array or a list')


def position(index: Expression, length: int | None, kind: FieldType, site: Site) -> Expression:
    """In an array whose `length` is known, a constant is checked and counted from the start."""
    if length is None or not isinstance(index, Constant):
        return index
    if not -length <= index.value < length:
        message = f"there is no element {index.text} in {kind}"
        raise site.failure("bad-index", message, f"count from 0 to {length - 1}")
    return Constant(index.value % length, text=index.text)


def item(found: Operand, index: Expression, name: str, text: str, sites: list[Site]) -> Operand:
    """`sites` are those of what is indexed, and of the index."""
    sequence, kind = found.term, item_type(found.type, name, sites[0])
    index = position(index, _fixed_length(found), found.type, sites[1])
    if isinstance(sequence, Read) and found.type.length is not None:
        return Operand(Read(sequence.name, index, text=text), kind)
    if not isinstance(sequence, tuple):
        return Operand(Item(sequence, index, kind, text=text), kind)
    if not isinstance(index, Constant):
        message = f'"{name}" is a constant array here, and needs a constant index'
        raise sites[0].failure("bad-index", message, "bind it to a field with $name")
    return Operand(replace(sequence[index.value], text=text), kind)


def length(found: Operand, text: str) -> Typed:
    known = _fixed_length(found)
    if isinstance(found.term, tuple) or known is not None:
        return Typed(Constant(known, text=text), INT)
    return Typed(Builtin("len", (found.term,), text=text), INT)


def _fixed_length(found: Operand) -> int | None:
    """A list has none, and the game may give shared data any."""
    whole = found.term.sequence if isinstance(found.term, Item) else found.term
    if isinstance(whole, BlockField) and whole.block.kind is Need.SHARED:
        return None
    return len(whole) if isinstance(whole, tuple) else found.type.length
