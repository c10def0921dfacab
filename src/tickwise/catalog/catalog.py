"""The frozen set of logic and blocks that an asset is compiled against."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from pathlib import PurePath
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from tickwise.catalog.blocks import block_spec, is_block, place_of
from tickwise.catalog.decorators import mark_of
from tickwise.catalog.digest import describe_spec, hash_texts, logic_digest
from tickwise.catalog.problems import Place, Problems
from tickwise.catalog.reach import is_library
from tickwise.catalog.returns import may_return
from tickwise.catalog.signatures import logic_spec
from tickwise.catalog.specs import BlockSpec, Logic, LogicKind, Need
from tickwise.data.diagnostics import CompileError, Diagnostic

# Assets, saves and worlds know these by name. Other blocks are only lists of fields.
_NAMED_KINDS = (Need.OPERATION, Need.EVENT, Need.SHARED, Need.LEASE)


class Label(NamedTuple):
    """Names a member of a catalog in a file. All after `name` tells it from its namesakes."""

    kind: str
    name: str
    digest: str = ""
    file: str = ""
    folder: str = ""
    module: str = ""
    line: int = 0


@dataclass(frozen=True, init=False, repr=False)
class Catalog:
    """The logic and blocks in `sources`, sorted by name.

    A source is a module, a decorated function, class or instance, a block, an IntEnum, a namespace
    such as `globals()`, another catalog, or a list of these. Nothing is raised for faulty logic:
    it is left out, and `diagnostics` says why.
    """

    logic: tuple[Logic, ...]
    blocks: tuple[BlockSpec, ...]
    # Those that were given, or that stand in a module, for expressions to name.
    enums: tuple[type[IntEnum], ...]
    diagnostics: tuple[Diagnostic, ...]
    # The names of what was left out, so that an asset is not also blamed for using them.
    broken: frozenset[str]
    # The names of the user's functions and classes that have no decorator, for a hint.
    unmarked: frozenset[str]

    def __init__(self, *sources: object) -> None:
        found = _Collector()
        found.add(sources)
        logic = sorted(found.logic, key=lambda each: (each.name, each.origin))
        blocks = sorted(found.blocks, key=lambda each: (each.name, each.kind, each.origin))
        found.problems.add(*_duplicate_logic(logic), *_duplicate_blocks(blocks))
        diagnostics = sorted(
            found.problems.diagnostics, key=lambda each: (each.location.file, each.location.line)
        )
        vars(self).update(
            logic=tuple(logic),
            blocks=tuple(blocks),
            enums=tuple(sorted(found.enums, key=lambda enum: enum.__name__)),
            diagnostics=tuple(diagnostics),
            broken=frozenset(found.broken),
            unmarked=frozenset(found.unmarked),
            _by_name={name: each for each in reversed(logic) for name in _names(each)},
        )

    def find(self, name: str, kind: LogicKind | None = None) -> Logic | None:
        """The logic with this name or alias, if there is one and it can serve as a `kind`.

        State logic can serve as a task, and a task that never finishes as state logic.
        """
        logic: Logic | None = vars(self)["_by_name"].get(name)
        return logic if logic and (kind is None or _serves_as(logic, kind)) else None

    def of_kind(self, kind: LogicKind) -> tuple[Logic, ...]:
        """The logic that was declared as a `kind`."""
        return tuple(each for each in self.logic if each.kind == kind)

    def names(self, kind: LogicKind | None = None) -> tuple[str, ...]:
        """The names, without aliases, of the logic that can serve as a `kind`."""
        return tuple(each.name for each in self.logic if kind is None or _serves_as(each, kind))

    def block(self, name: str, kind: Need | None = None) -> BlockSpec | None:
        """The block with this name, and of this kind if one is given."""
        matches = (each for each in self.blocks if each.name == name and kind in (None, each.kind))
        return next(matches, None)

    def blocks_of(self, kind: Need) -> tuple[BlockSpec, ...]:
        return tuple(each for each in self.blocks if each.kind is kind)

    @property
    def members(self) -> tuple[object, ...]:
        """Its logic, blocks and enums, any of which can be a source of another catalog."""
        return (*self.logic, *self.blocks, *self.enums)

    @property
    def digest(self) -> str:
        """A hash of all that is in it, and where. It is worked out afresh on each use."""
        return hash_texts(
            [
                *(f"{logic_digest(each)} {each.file} {each.line} {each.doc}" for each in self),
                *(field.doc for each in self for field in each.config),
                *(f"{describe_spec(each)} {each.origin}" for each in self.blocks),
                describe_spec(self.enums),
                *map(str, self.diagnostics),
                *sorted(self.unmarked),
            ]
        )

    def __iter__(self) -> Iterator[Logic]:
        return iter(self.logic)

    def __len__(self) -> int:
        return len(self.logic)

    def __bool__(self) -> bool:
        return bool(self.logic or self.blocks or self.enums or self.diagnostics)

    def __contains__(self, name: object) -> bool:
        return name in vars(self)["_by_name"]

    def __repr__(self) -> str:
        listed = ", ".join(f"{each.kind} {each.name}" for each in self.logic) or "no logic"
        problems = f"; problems: {len(self.diagnostics)}" if self.diagnostics else ""
        return f"<Catalog: {listed}{problems}>"


def label_of(member: Any) -> Label:
    if isinstance(member, type):
        return Label("enum", member.__name__, hash_texts([describe_spec(member)])[:8])
    if isinstance(member, Logic):
        fields = member.config
        module = member.callbacks[0].function.__module__ if member.callbacks else ""
    else:
        fields, module = member.fields, member.cls.__module__
    digest = hash_texts(repr((each.name, each.default)) for each in fields)[:8]
    file, line = member.origin
    path = PurePath(file)
    place = path.name, path.parent.name, str(module).rpartition(".")[2], line
    return Label(str(member.kind), member.name, digest, *place)


class _Collector:
    def __init__(self) -> None:
        self.logic: list[Logic] = []
        self.blocks: dict[BlockSpec, None] = {}
        self.enums: list[type[IntEnum]] = []
        self.broken: set[str] = set()
        self.unmarked: set[str] = set()
        self.problems = Problems()
        self._seen: dict[int, object] = {}

    def add(self, source: Any) -> None:
        if source is None or id(source) in self._seen:
            return
        if isinstance(source, Logic):
            self._add_logic(source)
            return
        self._seen[id(source)] = source
        if isinstance(source, BlockSpec):
            self.blocks[source] = None
        elif isinstance(source, Catalog):
            self.problems.add(*source.diagnostics)
            self.broken |= source.broken
            self.unmarked |= source.unmarked
            self.add(source.members)
        elif isinstance(source, ModuleType | SimpleNamespace | Mapping):
            members = list((source if isinstance(source, Mapping) else vars(source)).values())
            self.add([each for each in members if _is_for_catalog(each)])
            self.unmarked.update(each.__name__ for each in members if _is_unmarked(each))
        elif _is_enum(source):
            self.enums.append(source)
        elif _is_list(source):
            for each in source:
                self.add(each)
        else:
            self._read(source)

    def _read(self, source: Any) -> None:
        try:
            if is_block(source):
                self.blocks[block_spec(source)] = None
            else:
                del self._seen[id(source)]
                self._add_logic(logic_spec(source))
        except CompileError as error:
            self.problems.add(*error.diagnostics)
            if mark := mark_of(source) or mark_of(type(source)):
                self.broken.update((mark.name, *mark.aliases))
            elif is_block(source):
                self.broken.add(source.__name__)

    def _add_logic(self, logic: Logic) -> None:
        if id(logic.target) in self._seen:
            return
        self._seen[id(logic.target)] = logic.target
        self.logic.append(logic)
        for callback in logic.callbacks:
            taken = (wanted.block for wanted in callback.requirements if wanted.block)
            for block in (*taken, *callback.emits):
                if block.cls and id(block.cls) not in self._seen:
                    self._seen[id(block.cls)] = block.cls
                    self.blocks[block] = None


def _is_for_catalog(member: Any) -> bool:
    is_own_enum = _is_enum(member) and not is_library(member.__module__)
    return bool(mark_of(member)) or is_block(member) or is_own_enum


def _is_unmarked(member: Any) -> bool:
    is_code = issubclass(type(member), FunctionType | type)
    return is_code and not _is_for_catalog(member) and not is_library(member.__module__)


def _is_enum(value: Any) -> bool:
    return issubclass(type(value), type) and issubclass(value, IntEnum) and len(value) > 0


def _is_list(source: object) -> bool:
    is_one = isinstance(source, str | bytes | type) or mark_of(type(source))
    return isinstance(source, Iterable) and not is_one


def _names(logic: Logic) -> tuple[str, ...]:
    return tuple(dict.fromkeys((logic.name, *logic.aliases)))


def _duplicate_logic(logic: list[Logic]) -> Iterator[Diagnostic]:
    owners: dict[str, Logic] = {}
    for each in logic:
        for name in _names(each):
            first = owners.setdefault(name, each)
            if first is not each:
                place = Place(each.file, each.line, getattr(each.target, "__name__", ""))
                message = f'"{name}" already names the {first.kind} at {first.file}:{first.line}'
                yield place.diagnostic("duplicate-logic", message, "give one of them another name=")


def _duplicate_blocks(blocks: list[BlockSpec]) -> Iterator[Diagnostic]:
    owners: dict[tuple[str, Need], BlockSpec] = {}
    for each in blocks:
        first = owners.setdefault((each.name, each.kind), each)
        if each.kind in _NAMED_KINDS and each.cls and first.cls is not each.cls:
            file, line = first.origin
            message = f'"{each.name}" already names the {each.kind} at {file}:{line}'
            hint = "rename one; in a notebook, run the cells that use the older one again"
            yield place_of(each.cls).diagnostic("duplicate-block", message, hint)


def _serves_as(logic: Logic, kind: LogicKind) -> bool:
    if (logic.kind, kind) == ("task", "state"):
        return bool(logic.script) or not any(
            may_return(each) for each in logic.callbacks if each.role in ("enter", "update")
        )
    return logic.kind == kind or (logic.kind, kind) == ("state", "task")
