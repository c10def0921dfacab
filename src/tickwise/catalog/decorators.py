"""The decorators that mark functions and classes as logic."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from types import FrameType, FunctionType
from typing import Any, Protocol, TypedDict, TypeVar, Unpack, dataclass_transform, overload

from tickwise.catalog.specs import LogicKind
from tickwise.data.errors import TickwiseError, unknown_name
from tickwise.data.introspection import annotations_of, caller_frame

_Target = TypeVar("_Target", bound=Callable[..., Any])
_MARK = "__tickwise__"


class _Decorator(Protocol):
    def __call__(self, target: _Target, /) -> _Target: ...


class Naming(TypedDict, total=False):
    """`name` is what assets call the logic; `aliases` are older names that still load."""

    name: str
    aliases: Iterable[str]


class OperatorOptions(Naming, total=False):
    """`batch` asks for whole columns. Among operators that share a claim, `priority` decides."""

    batch: bool
    claims: Iterable[str]
    priority: int


@dataclass(frozen=True, slots=True)
class Mark:
    """What a decorator leaves on its target."""

    kind: LogicKind
    name: str
    aliases: tuple[str, ...]
    batch: bool
    claims: tuple[str, ...]
    priority: int
    file: str
    line: int
    # What postponed annotations may name besides the globals of the function that has them.
    scope: dict[str, Any] = field(compare=False, repr=False)


def mark_of(target: object) -> Mark | None:
    """The mark of a decorated function or class. A subclass does not inherit it."""
    if issubclass(type(target), FunctionType | type):
        mark = vars(target).get(_MARK)
        return mark if isinstance(mark, Mark) else None
    return None


@overload
def state(target: _Target, /, **options: Unpack[Naming]) -> _Target: ...
@overload
def state(**options: Unpack[Naming]) -> _Decorator: ...
@dataclass_transform(kw_only_default=True)
def state(target: Any = None, /, **options: Any) -> Any:
    """Mark what a state does: a class with `enter`, `update` and `exit`, or an update function."""
    return _decorate("state", target, options)


@overload
def task(target: _Target, /, **options: Unpack[Naming]) -> _Target: ...
@overload
def task(**options: Unpack[Naming]) -> _Decorator: ...
@dataclass_transform(kw_only_default=True)
def task(target: Any = None, /, **options: Any) -> Any:
    """Mark a tree's task: state logic that finishes by returning `SUCCEEDED` or `FAILED`."""
    return _decorate("task", target, options)


@overload
def condition(target: _Target, /, **options: Unpack[Naming]) -> _Target: ...
@overload
def condition(**options: Unpack[Naming]) -> _Decorator: ...
@dataclass_transform(kw_only_default=True)
def condition(target: Any = None, /, **options: Any) -> Any:
    """Mark a test that expressions may call. It can take nothing that it could change."""
    return _decorate("condition", target, options)


@overload
def action(target: _Target, /, **options: Unpack[Naming]) -> _Target: ...
@overload
def action(**options: Unpack[Naming]) -> _Decorator: ...
@dataclass_transform(kw_only_default=True)
def action(target: Any = None, /, **options: Any) -> Any:
    """Mark logic that a statement calls, as in `do: pay(amount=2)`. It runs at once."""
    return _decorate("action", target, options)


@overload
def evaluator(target: _Target, /, **options: Unpack[Naming]) -> _Target: ...
@overload
def evaluator(**options: Unpack[Naming]) -> _Decorator: ...
@dataclass_transform(kw_only_default=True)
def evaluator(target: Any = None, /, **options: Any) -> Any:
    """Mark logic that runs first in each tick of a layer, whichever state is active."""
    return _decorate("evaluator", target, options)


@overload
def operator(target: _Target, /, **options: Unpack[OperatorOptions]) -> _Target: ...
@overload
def operator(**options: Unpack[OperatorOptions]) -> _Decorator: ...
@dataclass_transform(kw_only_default=True)
def operator(target: Any = None, /, **options: Any) -> Any:
    """Mark logic that runs after the layers and carries out their operations."""
    return _decorate("operator", target, options)


@overload
def derived(target: _Target, /, **options: Unpack[Naming]) -> _Target: ...
@overload
def derived(**options: Unpack[Naming]) -> _Decorator: ...
@dataclass_transform(kw_only_default=True)
def derived(target: Any = None, /, **options: Any) -> Any:
    """Mark logic that works out context fields from other fields."""
    return _decorate("derived", target, options)


@overload
def adapter(target: _Target, /, **options: Unpack[Naming]) -> _Target: ...
@overload
def adapter(**options: Unpack[Naming]) -> _Decorator: ...
@dataclass_transform(kw_only_default=True)
def adapter(target: Any = None, /, **options: Any) -> Any:
    """Mark logic that turns one event into a value for an intent."""
    return _decorate("adapter", target, options)


@overload
def reducer(target: _Target, /, **options: Unpack[Naming]) -> _Target: ...
@overload
def reducer(**options: Unpack[Naming]) -> _Decorator: ...
@dataclass_transform(kw_only_default=True)
def reducer(target: Any = None, /, **options: Any) -> Any:
    """Mark logic that combines two values that events feed to one intent in one tick."""
    return _decorate("reducer", target, options)


def _decorate(kind: LogicKind, target: Any, options: dict[str, Any]) -> Any:
    known = (OperatorOptions if kind == "operator" else Naming).__annotations__
    for option in options.keys() - known:
        raise unknown_name("option", option, f"@tw.{kind}", known)
    if target is None:
        return lambda target: _mark(kind, target, options, caller_frame(1))
    return _mark(kind, target, options, caller_frame(2))


def _mark(kind: LogicKind, target: Any, options: dict[str, Any], frame: FrameType) -> Any:
    if not isinstance(target, FunctionType | type):
        hint = f': write @tw.{kind}(name="{target}")' if isinstance(target, str) else ""
        raise TickwiseError(f"@tw.{kind} marks a function or a class, not {target!r}{hint}")
    mark = Mark(
        kind,
        _checked(kind, "name", options.get("name", target.__name__), str),
        _names(kind, "aliases", options.get("aliases", ())),
        _checked(kind, "batch", options.get("batch", False), bool),
        _names(kind, "claims", options.get("claims", ())),
        _checked(kind, "priority", options.get("priority", 0), int),
        *_origin(target, frame),
        _scope(target, frame),
    )
    earlier = mark_of(target)
    if earlier and earlier != mark and not hasattr(target, "__wrapped__"):
        raise TickwiseError(
            f'{target.__name__} is already the {earlier.kind} "{earlier.name}": '
            "decorate it once, and give further names with aliases="
        )
    setattr(target, _MARK, mark)
    if isinstance(target, type) and _has_no_constructor(target):
        type.__setattr__(target, "__init__", _init_from_config)
    return target


def _checked(kind: str, option: str, value: Any, expected: type) -> Any:
    if not isinstance(value, expected) or value == "":
        raise TickwiseError(f"@tw.{kind}: {option} must be a {expected.__name__}, not {value!r}")
    return value


def _names(kind: str, option: str, value: Any) -> tuple[str, ...]:
    listed = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    names = [_checked(kind, f"each of {option}", name, str) for name in listed]
    return tuple(sorted(set(names)))


def _origin(target: Any, frame: FrameType) -> tuple[str, int]:
    code = getattr(inspect.unwrap(target), "__code__", None)
    if code is None:
        return frame.f_code.co_filename, frame.f_lineno
    return code.co_filename, code.co_firstlineno


def _scope(target: Any, frame: FrameType) -> dict[str, Any]:
    """The names in the target's postponed annotations that can be seen from `frame`.

    Only those are kept, so that the mark holds on to nothing else of the caller's.
    """
    wanted = _postponed_names(target)
    scope: dict[str, Any] = {}
    outer: FrameType | None = frame
    while outer is not None and wanted:
        if outer.f_globals is frame.f_globals and outer.f_locals is not outer.f_globals:
            scope = {name: outer.f_locals[name] for name in wanted & set(outer.f_locals)} | scope
        inner, outer = outer, outer.f_back
        # Callers count only as far as they also enclose the definition in the source.
        if outer is not None and inner.f_code not in outer.f_code.co_consts:
            break
    if isinstance(target, type):
        scope = {name: frame.f_globals[name] for name in wanted & set(frame.f_globals)} | scope
    return scope


def _postponed_names(target: Any) -> set[str]:
    members = vars(target).values() if isinstance(target, type) else ()
    names: set[str] = set()
    for owner in (target, *members):
        if isinstance(owner, FunctionType | staticmethod | type):
            for annotation in annotations_of(inspect.unwrap(owner)).values():
                spelt = "".join(c if f"_{c}".isidentifier() else " " for c in repr(annotation))
                names.update(spelt.split())
    return names


def _has_no_constructor(cls: type) -> bool:
    return not any({"__init__", "__new__"} & vars(base).keys() for base in cls.__mro__[:-1])


def _init_from_config(self: object, /, **config: object) -> None:
    """Take config by keyword. What is left out keeps the default of the class."""
    cls = type(self)
    known = [name for base in reversed(cls.__mro__) for name in annotations_of(base)]
    for name, value in config.items():
        if name not in known:
            raise unknown_name("config", name, cls.__name__, known)
        object.__setattr__(self, name, value)
    for name in known:
        if not hasattr(self, name):
            raise TypeError(f'{cls.__name__} needs a value for "{name}", which has no default')
