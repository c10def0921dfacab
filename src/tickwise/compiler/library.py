"""A catalog, indexed by the names that an asset uses."""

from collections.abc import Collection
from enum import IntEnum

from tickwise.catalog import Catalog
from tickwise.catalog.specs import BlockSpec, Logic, LogicKind, Need
from tickwise.compiler import builtin_tasks
from tickwise.compiler.problems import Names, Site
from tickwise.compiler.variables import ROLES
from tickwise.data.fields import FieldType
from tickwise.data.packed import RecordType, types_in

_PASS_IT = "pass its module as logic=, or with --logic"
NO_LOGIC = f"no logic was given: {_PASS_IT}"


def missing_decorator(kind: LogicKind, name: str) -> str:
    """The hint for a name in `Catalog.unmarked`."""
    return f"{name} is in the logic, but has no decorator: put @tw.{kind} above it"


class Library:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.operations = {block.name: block for block in catalog.blocks_of(Need.OPERATION)}
        self.events = {block.name: block for block in catalog.blocks_of(Need.EVENT)}
        self.shared = {block.name: block for block in catalog.blocks_of(Need.SHARED)}
        self.leases = {block.name: block for block in catalog.blocks_of(Need.LEASE)}
        self.conditions = catalog.names("condition")
        self.actions = catalog.names("action")
        # The blocks of intents, signals and context.
        self.named_blocks = [block for block in catalog.blocks if block.kind in ROLES]
        self.blocks_with_field: dict[str, list[BlockSpec]] = {}
        for block in self.named_blocks:
            for field in block.fields:
                self.blocks_with_field.setdefault(field.name, []).append(block)
        self.enums: dict[str, set[type[IntEnum]]] = {}
        types = [field.type for block in catalog.blocks for field in block.fields]
        types += [field.type for logic in catalog for field in logic.config if field.type]
        self.records: dict[str, set[RecordType]] = {}
        for kind in (each for whole in types for each in types_in(whole)):
            if isinstance(kind, RecordType):
                self.records.setdefault(kind.name, set()).add(kind)
            if kind.enum:
                self.enums.setdefault(kind.enum.__name__, set()).add(kind.enum)
        # An enum that a field has wins over another of its name that a module merely holds.
        for enum in [enum for enum in catalog.enums if enum.__name__ not in self.enums]:
            self.enums.setdefault(enum.__name__, set()).add(enum)
        self._found: dict[tuple[LogicKind, str, bool], Logic | None] = {}

    @property
    def named_logic(self) -> list[Logic]:
        """The catalog's logic that assets have asked for so far."""
        found = (logic for logic in self._found.values() if logic)
        return [logic for logic in found if not builtin_tasks.is_builtin(logic)]

    def get(self, kind: LogicKind, name: str, pauses: bool = False) -> Logic | None:
        """The logic that can serve as a `kind`: the catalog's, or else a built-in task.

        Its `pause` and `resume` are callbacks only for a layer that `pauses` states.
        """
        if (key := (kind, name, pauses)) not in self._found:
            logic = self.catalog.find(name, kind)
            if logic is None and kind == "task" and name not in self.catalog.broken:
                logic = builtin_tasks.specs().get(name)
            self._found[key] = logic if pauses or not logic else logic.never_paused or logic
        return self._found[key]

    def find(
        self,
        kind: LogicKind,
        name: str,
        site: Site,
        also: Collection[str] = (),
        pauses: bool = False,
    ) -> Logic:
        """Like `get`, with an error if there is none. `also` has more names for its hint."""
        if logic := self.get(kind, name, pauses):
            for diagnostic in logic.pause_problems if pauses else ():
                site.origin.problems.add(diagnostic)
            return logic
        if name in self.catalog.broken:
            raise site.consequence()
        wanted = "state logic" if kind == "state" else kind
        if other := self.catalog.find(name) or builtin_tasks.specs().get(name):
            message = f'no {wanted} "{name}": that is a @tw.{other.kind}'
            hint = 'list it under "tasks", in a tree' if other.kind == "task" else ""
            raise site.failure("unknown-logic", message, hint or f"name a @tw.{kind}")
        builtins = builtin_tasks.specs() if kind == "task" else ()
        hint = site.suggest(name, Names(self.catalog.names(kind), builtins, also))
        if "(" in name:
            hint = "give only its name here, and its values under config"
        elif name in self.catalog.unmarked:
            hint = missing_decorator(kind, name)
        elif not (hint.startswith("did you") or self.catalog.names(kind)):
            hint = f"the logic has no @tw.{kind}: write one, or {_PASS_IT}"
            hint = hint if self.catalog else NO_LOGIC
        raise site.failure("unknown-logic", f'no {wanted} "{name}"', hint)

    def missing_class(self, name: str, base: str, known: Collection[str], site: Site) -> str:
        """The hint for a class that is not among those `known` to derive from `base`."""
        if known:
            return site.suggest(name, known)
        return f"the logic has no {base}: write one, or {_PASS_IT}" if self.catalog else NO_LOGIC

    def can_finish(self, task: Logic) -> bool:
        """Whether a task may return a result. One that never does can also serve as state logic."""
        if task.script:
            return bool(task.script.results)
        return builtin_tasks.is_builtin(task) or self.get("state", task.name) is None

    def record_type(self, name: str, site: Site) -> RecordType:
        """The record called `name`, which is one of `records`."""
        record, *others = self.records[name]
        if others:
            message = f'the logic has more than one NamedTuple called "{name}"'
            raise site.failure("manifest-conflict", message, "rename one")
        return record

    def enum_type(self, name: str, site: Site) -> FieldType:
        """The type of the enum called `name`, which is one of `enums`."""
        enum, *others = self.enums[name]
        if others:
            message = f'the logic has more than one enum called "{name}"'
            raise site.failure("manifest-conflict", message, "rename one")
        return FieldType("int64", enum=enum)
