"""What the inspector offers: logic with its config, and the words that complete a name."""

from collections.abc import Iterator
from typing import get_args

from tickwise.asset.names import SPECIAL_TARGETS
from tickwise.catalog import Catalog
from tickwise.catalog.specs import ConfigField, Logic, LogicKind, Need
from tickwise.compiler import builtin_tasks
from tickwise.compiler.declarations import REDUCERS
from tickwise.compiler.functions import FUNCTIONS
from tickwise.compiler.library import Library
from tickwise.compiler.records import METHODS
from tickwise.compiler.statements import LIST_METHODS
from tickwise.compiler.tables import Select
from tickwise.compiler.variables import ROLES
from tickwise.data.fields import FieldType
from tickwise.data.packed import ListType, RecordType
from tickwise.editor.values import to_text
from tickwise.editor.view import Json

_CHOSEN_KINDS: tuple[LogicKind, ...] = ("state", "task", "evaluator")
_BUILT_IN = (
    ("seconds", "builtin", "time in the state"),
    ("progress", "builtin", "from 0 to 1"),
    ("dt", "builtin", "length of the tick"),
    ("in_state", "builtin", "in_state(layer.State)"),
    ("has_tag", "builtin", "has_tag(name)"),
    ("alive", "builtin", "takes an ActorId"),
    *((name, "builtin", f"takes {function.takes}") for name, function in FUNCTIONS.items()),
    ("len", "builtin", "takes an array or a list"),
    ("in", "builtin", "word"),
    *((word, "builtin", "word") for word in ("and", "or", "not", "if", "else", "true", "false")),
    ("signal", "statement", "signal(name)"),
    ("emit", "statement", "emit(event)"),
    ("spawn", "statement", "spawn(Population, field=value)"),
    ("raise", "chart statement", "raise event"),
    ("send", "chart statement", "send(event, after=seconds, id=name)"),
    ("cancel", "chart statement", "cancel(id)"),
    ("log", "chart statement", 'log("label", value)'),
    *((word, "result", "") for word in ("succeeded", "failed", "completed")),
)


def choices(catalog: Catalog) -> dict[str, list[str]]:
    """The values that each key with a fixed set of them may have."""
    return {
        "kind": ["machine", "tree", "chart"],
        "history": ["shallow", "deep"],
        "switch": ["next_tick", "same_tick"],
        "select": [*get_args(Select)],
        "complete": ["any", "all"],
        "window": ["progress", "seconds"],
        "to": sorted(SPECIAL_TARGETS),
        "type": ["bool", "int", "float", "str", "Vec2", "Vec3", "ActorId", *_own_types(catalog)],
        "reduce": [*REDUCERS, *catalog.names("reducer")],
    }


def _own_types(catalog: Catalog) -> list[str]:
    library = Library(catalog)
    return sorted({*library.records, *library.enums} - {"Vec2", "Vec3"})


def logic_views(catalog: Catalog) -> list[Json]:
    """An entry for each logic and each kind that it can serve as."""
    usable = [
        (kind, each) for kind in _CHOSEN_KINDS for each in catalog if catalog.find(each.name, kind)
    ]
    usable += [
        ("task", each) for each in builtin_tasks.specs().values() if each.name not in catalog
    ]
    return [
        {
            "name": logic.name,
            "kind": kind,
            "aliases": logic.aliases,
            "doc": logic.doc,
            "config": [_config(field, logic) for field in logic.config],
        }
        for kind, logic in usable
    ]


def subtree_views(graph: Json) -> list[Json]:
    """The subtrees of a `graph_view`, as logic whose config is their parameters."""
    return [
        {
            "name": layer["name"],
            "kind": "subtree",
            "aliases": [],
            "doc": "",
            "config": [_parameter(each) for each in layer["parameters"]],
        }
        for layer in graph["layers"]
        if layer["isSubtree"]
    ]


def _parameter(declaration: Json) -> Json:
    return {
        "name": declaration["name"],
        "type": declaration["type"] or "",
        "default": declaration["default"],
        "required": not declaration["default"],
        "doc": "",
        "choices": [],
    }


def _config(field: ConfigField, logic: Logic) -> Json:
    # A built-in task's flag is written as a condition or a signal, not as true or false.
    is_flag = field.type is not None and field.type.is_bool
    is_computed = is_flag and builtin_tasks.is_builtin(logic)
    enum = field.type.enum if field.type else None
    element = str(field.type or "str")
    kind = f"list of {element}" if field.is_tuple else element
    options = [*enum.__members__] if enum else ["true", "false"] if is_flag else []
    default = (
        field.type.present(field.default)
        if enum and field.type and not field.is_tuple
        else field.default
    )
    return {
        "name": field.name,
        "type": "expression" if is_computed else kind,
        "default": to_text(default),
        "required": field.required,
        "doc": field.doc,
        "choices": options,
    }


def terms(graph: Json, catalog: Catalog) -> list[Json]:
    """`graph` is a `graph_view`. A name is listed once for each kind of thing that it is."""
    details = {(name, kind): detail for name, kind, detail in _names(graph, catalog)}
    return [{"name": name, "kind": kind, "detail": text} for (name, kind), text in details.items()]


def _names(graph: Json, catalog: Catalog) -> Iterator[tuple[str, str, str]]:
    records = {
        kind.name: kind
        for kinds in (METHODS, *Library(catalog).records.values())
        for kind in kinds
        if isinstance(kind, RecordType)
    }
    for section in ("intents", "context", "parameters"):
        for each in graph[section]:
            yield each["name"], section.removesuffix("s"), ""
            if each["up_to"] is None:
                yield from _members(each["name"], records.get(each["type"]))
            elif section == "context":
                yield from _list_changes(each["name"])
    for name, record in records.items():
        yield f"{name}()", "builtin", ", ".join(f"{member.name}=" for member in record.members)
    yield from ((name, "signal", "") for name in graph["signals"])
    for block in catalog.blocks:
        if block.kind is Need.EVENT:
            yield block.name, "event", ""
        for field in block.fields:
            if block.kind in ROLES:
                yield field.name, ROLES[block.kind].value, ""
                yield from _members(field.name, field.type)
                if block.kind is Need.CONTEXT and isinstance(field.type, ListType):
                    yield from _list_changes(field.name)
            elif block.kind is Need.OPERATION:
                yield f"{block.name}.{field.name}", "operation", ""
            elif block.kind in (Need.SHARED, Need.EVENT):
                yield f"{block.name}.{field.name}", "member", f"{block.kind} field, {field.type}"
                yield from _members(f"{block.name}.{field.name}", field.type)
            if enum := field.type.enum:
                yield from ((f"{enum.__name__}.{name}", "member", "") for name in enum.__members__)
    for logic in (*catalog.of_kind("condition"), *catalog.of_kind("action")):
        keywords = ", ".join(f"{field.name}=" for field in logic.config)
        yield f"{logic.name}()", "statement" if logic.kind == "action" else "condition", keywords
    yield from ((name, "adapter", "") for name in catalog.names("adapter"))
    yield from _BUILT_IN


def _members(owner: str, kind: FieldType | None) -> Iterator[tuple[str, str, str]]:
    """What may follow a dot after a vector or a record."""
    if isinstance(kind, RecordType):
        for member in kind.members:
            yield f"{owner}.{member.name}", "member", str(member.type)
            yield from _members(f"{owner}.{member.name}", member.type)
        for name, (parameters, _) in METHODS.get(kind, {}).items():
            yield f"{owner}.{name}()", "member", ", ".join(parameters)


def _list_changes(owner: str) -> Iterator[tuple[str, str, str]]:
    for name, parameters in LIST_METHODS.items():
        yield f"{owner}.{name}()", "statement", ", ".join(parameters)
