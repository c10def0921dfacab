"""The three lists of what a graph needs from its game and gives to it."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any, Generic, TypeVar

from tickwise.catalog.specs import BlockSpec, Logic
from tickwise.compiler.tables import EVENT_PREFIX, Role, Route, Tables, Variable
from tickwise.data.errors import unknown_name
from tickwise.data.fields import BOOL, Field, Value


@dataclass(frozen=True, slots=True)
class Feed:
    """An event that raises a signal, or gives an intent its `field` or its `adapter`'s result."""

    event: str
    field: str | None
    adapter: str | None


@dataclass(frozen=True, slots=True)
class IntentEntry:
    """An intent, a signal, or an event that an `on` or a `tw.Inbox` names.

    `adapters` are the events that feed it, in the order that they run.
    """

    name: str
    role: str
    type: str
    default: Value
    adapters: tuple[Feed, ...]
    reduce: str
    capacity: int | None


@dataclass(frozen=True, slots=True)
class OperationField:
    """`offset` and `size` are in bytes, as in a C struct of the operation's fields."""

    name: str
    type: str
    default: Value
    offset: int
    size: int


@dataclass(frozen=True, slots=True)
class OperationEntry:
    name: str
    discrete: bool
    size: int
    fields: tuple[OperationField, ...]


@dataclass(frozen=True, slots=True)
class ContextEntry:
    """A context field or a parameter. Operators are not among `producers` until `world.add`."""

    name: str
    role: str
    type: str
    default: Value
    required: bool
    rewind: bool
    save: bool
    producers: tuple[str, ...]


_Entry = TypeVar("_Entry", IntentEntry, OperationEntry, ContextEntry)


class Manifest(tuple[_Entry, ...], Generic[_Entry]):
    """Entries sorted by name. A name works as an index, and with `in`."""

    __slots__ = ()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(entry.name for entry in self)

    def __contains__(self, item: object) -> bool:
        return item in self.names or super().__contains__(item)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            if key not in self.names:
                raise unknown_name("entry", key, "the manifest", self.names)
            key = self.names.index(key)
        return super().__getitem__(key)


@dataclass(frozen=True, slots=True)
class Manifests:
    intents: Manifest[IntentEntry]
    operations: Manifest[OperationEntry]
    context: Manifest[ContextEntry]

    def as_dict(self) -> dict[str, list[dict[str, Any]]]:
        """Plain data, ready for `json.dumps`."""
        return {
            "intents": [asdict(entry) for entry in self.intents],
            "operations": [asdict(entry) for entry in self.operations],
            "context": [asdict(entry) for entry in self.context],
        }


def manifests_of(tables: Tables) -> Manifests:
    feeds: dict[str, list[Route]] = {}
    for route in tables.routes:
        feeds.setdefault(route.target, []).append(route)
    told = [each for each in tables.variables if each.role in (Role.INTENT, Role.SIGNAL)]
    kept = [each for each in tables.variables if each.role in (Role.CONTEXT, Role.PARAMETER)]
    intents = [_intent(variable, feeds.get(variable.name, ())) for variable in told]
    named = {event.name for layer in tables.layers for event in layer.events}
    stand_ins = (Variable(EVENT_PREFIX + name, Role.SIGNAL, BOOL, False) for name in named)
    intents += (_intent(each, ()) for each in stand_ins if each.name not in feeds)
    return Manifests(
        Manifest(sorted(intents, key=lambda entry: entry.name)),
        Manifest(map(_operation, tables.operations)),
        Manifest(map(_context, kept)),
    )


def _intent(variable: Variable, routes: Iterable[Route]) -> IntentEntry:
    adapters = tuple(
        Feed(route.event.name, route.field, route.adapter.logic.name if route.adapter else None)
        for route in routes
    )
    reduce = variable.reduce.name if isinstance(variable.reduce, Logic) else variable.reduce
    entry = IntentEntry(*_common(variable), adapters, reduce, variable.capacity)
    event = variable.name.removeprefix(EVENT_PREFIX)
    return replace(entry, name=event, role="event") if variable.is_internal else entry


def _context(variable: Variable) -> ContextEntry:
    options = (variable.required, variable.rewind, variable.save)
    return ContextEntry(*_common(variable), *options, variable.producers)


def _common(variable: Variable) -> tuple[str, str, str, Value]:
    return variable.name, variable.role.value, str(variable.type), _default(variable)


def _default(field: Variable | Field) -> Any:
    return field.type.present(field.default) if field.type.is_packed else field.default


def _operation(block: BlockSpec) -> OperationEntry:
    fields, end, widest = [], 0, 1
    for field in block.fields:
        alignment, size = field.type.alignment, field.type.size
        offset = end + -end % alignment
        fields.append(OperationField(field.name, str(field.type), _default(field), offset, size))
        end, widest = offset + size, max(widest, alignment)
    return OperationEntry(block.name, block.discrete, end + -end % widest, tuple(fields))
