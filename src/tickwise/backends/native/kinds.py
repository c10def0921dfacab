"""The Numba types of views, arrays and config."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from tickwise.codegen.views import Slot, View
from tickwise.data.fields import FieldType
from tickwise.data.packed import ListType, RecordType

BYTES = types.CPointer(types.uint8)
# Numba refuses to read an attribute called "view" from anything but an array.
VIEW_ALIAS = "view "
STRINGS = (types.UnicodeType, types.StringLiteral)
# The tuples of `codegen.neighbours`.
SPHERE = types.UniTuple(types.float64, 4)
WINDOW = types.UniTuple(types.int64, 7)
CURSOR = types.UniTuple(types.int64, 5)


@dataclass(frozen=True, eq=False)
class Family:
    """What the types of one step share. `tag` keeps its symbols apart from every other step's."""

    tag: str
    rank_offset: int
    jit: Callable[[Callable[..., Any]], Any]
    # The codes of the texts that its logic may store.
    texts: tuple[int, ...] = ()


class CodeType(types.Type):  # type: ignore[misc]
    """A text that was read from a field, held as its code."""

    def __init__(self, family: Family) -> None:
        self.family = family
        super().__init__("text")

    @property
    def key(self) -> object:
        return self.family

    def unify(self, typing: Any, other: Any) -> Any:
        return self if isinstance(other, STRINGS) else None


class ViewType(types.Type):  # type: ignore[misc]
    """Two addresses: of a row or message, and of the worker's scratch memory."""

    def __init__(self, view: View, family: Family) -> None:
        self.view, self.family = view, family
        super().__init__(f"{view.name}#{id(view):x}")

    @property
    def key(self) -> object:
        return self.view, self.family


class OthersType(ViewType, types.IterableType):  # type: ignore[misc]
    """The view of a `tw.Others`."""

    @property
    def item(self) -> ViewType:
        records = self.view.spans()["records"].element
        assert isinstance(records, View)
        return ViewType(records, self.family)

    @property
    def iterator_type(self) -> "OthersIteratorType":
        return OthersIteratorType(self)


class FoundType(types.IterableType):  # type: ignore[misc]
    """What `near` returns: where to look. The search runs as logic goes over it."""

    def __init__(self, others: OthersType) -> None:
        self.others, self.item = others, others.item
        super().__init__(f"Found[{self.item}]")

    @property
    def key(self) -> object:
        return self.others

    @property
    def iterator_type(self) -> "OthersIteratorType":
        return OthersIteratorType(self)


class OthersIteratorType(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, source: OthersType | FoundType) -> None:
        self.source = source
        super().__init__(f"iter({source})", source.item)

    @property
    def key(self) -> object:
        return self.source


class LanesType(types.IterableType):  # type: ignore[misc]
    """An array field or a span. Reads widen to 64 bits, as they do in CPython."""

    name: str

    def __init__(
        self, element: FieldType | View, family: Family, writable: bool, ranked: bool = False
    ) -> None:
        self.element, self.family, self.writable, self.ranked = element, family, writable, ranked
        name = f"{element.name}#{id(element):x}" if isinstance(element, View) else element.scalar
        name = str(element) if isinstance(element, FieldType) and element.is_packed else name
        super().__init__(f"Array[{name}{'' if writable else ', read-only'}{', ranked' * ranked}]")

    @property
    def key(self) -> object:
        return self.name, self.element, self.family

    @property
    def item(self) -> Any:
        if isinstance(self.element, View):
            return ViewType(self.element, self.family)
        return value_type(self.element, self.family)

    @property
    def converts(self) -> bool:
        """Whether `packed.py` converts what is stored in it, where Numba would cast."""
        is_packed = isinstance(self.element, FieldType) and self.element.is_packed
        return is_packed or isinstance(self, ListViewType)

    @property
    def iterator_type(self) -> "LanesIteratorType":
        return LanesIteratorType(self)


class InboxType(LanesType):
    """The events that one actor received: the only span of views that logic can index."""


class UncheckedLanesType(LanesType):
    """A span whose indexes are known to be in range."""


class ListViewType(LanesType):
    """A list field. Its length is the word before its items, and it has one rank for them all."""

    def __init__(self, kind: ListType, family: Family, writable: bool, ranked: bool) -> None:
        self.capacity = kind.capacity
        super().__init__(kind.item, family, writable, ranked)
        self.name = f"{self.name.replace('Array', 'List', 1)} up to {kind.capacity}"


class GridViewType(LanesType):
    """A shared array of two dimensions, whose items are its lines."""

    def __init__(self, element: FieldType, family: Family) -> None:
        super().__init__(element, family, writable=False)
        self.name = f"Array[{self.name}]"

    @property
    def item(self) -> Any:
        return LanesType(self.element, self.family, writable=False)


class LanesIteratorType(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, lanes: LanesType) -> None:
        self.lanes = lanes
        super().__init__(f"iter({lanes})", lanes.item)

    @property
    def key(self) -> object:
        return self.lanes


class BundleType(types.Type):  # type: ignore[misc]
    """Frozen values under names, with the methods and constants of a class: config or an event."""

    def __init__(
        self,
        name: str,
        fields: tuple[str, ...],
        values: Any,
        members: Mapping[str, Any],
        family: Family,
    ) -> None:
        self.fields, self.values, self.members, self.family = fields, values, members, family
        self._label = name
        super().__init__(f"{name}#{id(members):x}{values}")

    def holding(self, values: Any) -> "BundleType":
        return BundleType(self._label, self.fields, values, self.members, self.family)

    def can_convert_to(self, typing: Any, other: Any) -> Any:
        is_alike = isinstance(other, BundleType) and other.members is self.members
        return typing.can_convert(self.values, other.values) if is_alike else None

    @property
    def key(self) -> object:
        return self.name, self.family


class MethodType(types.Callable):  # type: ignore[misc]
    """A jitted function bound to a view or a bundle, whose value is that object's."""

    def __init__(self, owner: Any, dispatcher: Any) -> None:
        self.owner, self.function = owner, types.Dispatcher(dispatcher)
        super().__init__(f"{owner}.{dispatcher.py_func.__name__}")

    @property
    def key(self) -> object:
        return self.owner, self.function

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        signature = self.function.get_call_type(context, (self.owner, *args), kws)
        return signature and signature.as_method()

    def get_call_signatures(self) -> Any:
        return self.function.get_call_signatures()

    def get_impl_key(self, signature: Any) -> Any:
        return self.function.get_impl_key(signature.as_function())


def field_of(owner: Any, name: str) -> FieldType | None:
    """The type of a view's field, or of an array's elements."""
    if isinstance(owner, LanesType):
        return owner.element if isinstance(owner.element, FieldType) else None
    slot = owner.view.members.get(name) if isinstance(owner, ViewType) else None
    return slot.cell.type if isinstance(slot, Slot) else None


def unaliased(name: str) -> str:
    return "view" if name == VIEW_ALIAS else name


def without_literals(kind: Any) -> Any:
    if type(kind) in (types.Tuple, types.UniTuple):
        return types.BaseTuple.from_types([without_literals(item) for item in kind])
    is_scalar = isinstance(kind, types.IntegerLiteral | types.BooleanLiteral | types.StringLiteral)
    return types.unliteral(kind) if is_scalar else kind


def stored(kind: FieldType) -> Any:
    return types.boolean if kind.is_bool else getattr(types, kind.scalar)


def widened(kind: FieldType) -> Any:
    return types.boolean if kind.is_bool else types.float64 if kind.is_float else types.int64


def value_type(kind: FieldType, family: Family) -> Any:
    """The type of what logic reads from one element."""
    if isinstance(kind, RecordType):
        return types.BaseTuple.from_types([value_type(p, family) for p in kind.parts], kind.cls)
    return CodeType(family) if kind.is_packed else widened(kind)


def pack(context: Any, builder: Any, kind: Any, **members: Any) -> Any:
    """A value of a struct type."""
    made = cgutils.create_struct_proxy(kind)(context, builder)
    for name, value in members.items():
        setattr(made, name, value)
    return made._getvalue()


def _struct(cls: type, members: Callable[[Any], list[tuple[str, Any]]]) -> None:
    register_model(cls)(lambda manager, kind: models.StructModel(manager, kind, members(kind)))


_struct(ViewType, lambda _: [("row", BYTES), ("work", BYTES)])
_struct(OthersType, lambda _: [("row", BYTES), ("work", BYTES)])
_struct(FoundType, lambda kind: [("others", kind.others), ("sphere", SPHERE), ("window", WINDOW)])
_struct(
    OthersIteratorType,
    lambda kind: [("source", kind.source), ("cursor", types.EphemeralPointer(CURSOR))],
)
_LANES = [("data", BYTES), ("length", types.int64), ("ranks", BYTES), ("work", BYTES)]
_struct(LanesType, lambda _: _LANES)
_struct(UncheckedLanesType, lambda _: _LANES)
_struct(InboxType, lambda _: _LANES)
_struct(ListViewType, lambda _: _LANES)
_struct(GridViewType, lambda _: [*_LANES, ("width", types.int64)])
register_model(CodeType)(lambda manager, kind: models.IntegerModel(manager, types.int64))
_struct(
    LanesIteratorType,
    lambda kind: [("lanes", kind.lanes), ("index", types.EphemeralPointer(types.int64))],
)
_struct(BundleType, lambda kind: [("values", kind.values)])
register_model(MethodType)(lambda manager, kind: manager.lookup(kind.owner))
