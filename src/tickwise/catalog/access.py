"""Follows a callback's parameters through it and its helpers, and checks what is done with them."""

import dis
import inspect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum
from types import FunctionType, ModuleType
from typing import cast

from tickwise.catalog.calls import (
    attribute_problem,
    call_problem,
    engine_problem,
    is_tickwise,
    needs_await,
    waiting_problem,
)
from tickwise.catalog.flow import (
    COMPUTED,
    Access,
    Call,
    Fact,
    Known,
    Resolver,
    Return,
    Value,
    facts_of,
)
from tickwise.catalog.problems import Place, Problem
from tickwise.catalog.reach import PLAIN_TYPES, closure_of, global_of, is_library, owner_of
from tickwise.catalog.returns import return_problem
from tickwise.catalog.rules import CONDITION_HINT, KINDS_WITH_MEMORY, LAYER_KINDS, READ_ONLY_HINTS
from tickwise.catalog.specs import SERVICES, Callback, Logic, Need, Requirement
from tickwise.data.blocks import Lease
from tickwise.data.diagnostics import Diagnostic
from tickwise.data.errors import suggestion
from tickwise.data.fields import FieldType, GridType, List
from tickwise.data.packed import TEXT, VEC2, VEC3, ListType, RecordType
from tickwise.data.services import Others, Outbox

_LIST_CHANGES = ("append", "extend", "insert", "pop", "remove", "clear")
# For the methods of pygame's vectors and of Python's lists, where the nearest name would mislead.
_VECTOR_HINTS = {
    "magnitude": 'did you mean "length"?',
    "clamp_magnitude": 'did you mean "clamp_length"?',
    "angle_to": "write b.angle() - a.angle(), which is in radians",
    **dict.fromkeys(("rotate", "rotate_ip"), 'did you mean "rotated"? It takes radians'),
    **dict.fromkeys(("length_squared", "magnitude_squared"), "write v.dot(v)"),
    "distance_squared_to": "write (a - b).dot(a - b)",
    "scale_to_length": "write v.normalized() * length",
}
_LIST_HINTS = {
    "sort": "insert each item in its place, or let the game sort the list",
    "reverse": "swap its items in a loop, or let the game reverse the list",
    "copy": "assigning a list to another field copies it",
}
_SEARCHES = ("near", "nearest", "offset")
_LEASE_CHANGES = ("claim", "release", "heartbeat", "claim_at")
_CLAIMS = (Known(Lease.claim), Known(Lease.claim_at))
_ON_A_GRID = ("claim_at", "is_free_at", "cell_of")
_LEASE_MEMBERS = ("held", "slot", "token", "refused", "is_free", *_LEASE_CHANGES, *_ON_A_GRID)


@dataclass(frozen=True, slots=True)
class _Argument:
    """A parameter of the callback, or the field of it that has this `name` and `type`."""

    wanted: Requirement
    name: str = ""
    type: FieldType | None = None
    # For `tw.Others`: whether this is all of them, those found, one of them, or a method.
    part: str = "all"

    @property
    def label(self) -> str:
        owner = self.wanted.block.name if self.wanted.block else self.wanted.name
        return f"{owner}.{self.name}" if self.name else owner


@dataclass(frozen=True, slots=True)
class _Config:
    """`self`, a config parameter, or a part of either."""

    path: str


@dataclass(frozen=True, slots=True)
class _Method:
    function: FunctionType


@dataclass(frozen=True, slots=True)
class _Nearest:
    """The id that `nearest` gave, when it was asked of the parameter `others`."""

    others: str


@dataclass(frozen=True, slots=True)
class _Claimed:
    """The None that a claim gave, when it was made on the parameter `lease`."""

    lease: str


_SELF = _Config("self")
_BUILT_TEXT = object()


def access_diagnostics(logic: Logic, callback: Callback) -> Iterator[Diagnostic]:
    arguments: dict[str, Value] = {
        each.name: _Config(each.name) if each.need is Need.CONFIG else _Argument(each)
        for each in callback.requirements
        if each.need not in (Need.ACTOR, Need.VALUE, Need.TIME)
    }
    function = inspect.unwrap(callback.function)
    if not isinstance(function, FunctionType):
        return
    if callback.is_method and function.__code__.co_argcount:
        arguments[function.__code__.co_varnames[0]] = _SELF
    # A wrapper may turn what the function returns into something else.
    role = callback.role if function is callback.function else ""
    waiting = [_Visit(logic, function, arguments, (function.__qualname__,), role)]
    seen = set()
    while waiting:
        visit = waiting.pop(0)
        key = visit.function, frozenset(visit.arguments.items())
        if key not in seen:
            seen.add(key)
            for fact in visit.facts():
                if isinstance(fact, Call):
                    waiting += visit.follow(fact)
                if diagnostic := visit.check(fact):
                    yield diagnostic


@dataclass(frozen=True)
class _Visit(Resolver):
    """One function, as it is called with certain arguments."""

    logic: Logic
    function: FunctionType
    arguments: dict[str, Value]
    chain: tuple[str, ...]
    # The callback's role, if what this function returns is what the callback does.
    role: str = ""
    # Whether the user compiled it with Numba, so that both engines call the same machine code.
    is_jitted: bool = False

    def facts(self) -> list[Fact]:
        cells = {name: Known(value, name) for name, value in closure_of(self.function).items()}
        return facts_of(self.function.__code__, {**cells, **self.arguments}, self)

    def global_value(self, name: str) -> Value:
        return Known(global_of(self.function, name), name)

    def attribute(self, subject: Value, name: str) -> Value:
        if isinstance(subject, _Argument) and _is_many_others(subject):
            return replace(subject, part=name) if name in _SEARCHES else None
        if isinstance(subject, _Argument) and not subject.name:
            return _part_of(subject.wanted, name)
        if isinstance(subject, _Argument) and (record := self._record(subject)):
            types = {each.name: each.type for each in record.members}
            if name in types:
                return _Argument(subject.wanted, f"{subject.name}.{name}", types[name])
        if subject == _SELF:
            member = inspect.getattr_static(owner_of(self.logic.target), name, None)
            if isinstance(member, FunctionType):
                return _Method(member)
            if isinstance(member, staticmethod):
                return Known(member.__func__)
        # Deeper than any config goes, this is a loop such as `node = node.next`.
        if isinstance(subject, _Config) and subject.path.count(".") < 8:
            return _Config(f"{subject.path}.{name}")
        if isinstance(subject, Known) and isinstance(subject.value, ModuleType | type):
            # Tickwise's names and an enum's members are only found by asking for them.
            is_lazy = is_tickwise(subject.value) or isinstance(subject.value, type(Enum))
            member = (getattr if is_lazy else inspect.getattr_static)(subject.value, name, None)
            found = member.__func__ if isinstance(member, staticmethod) else member
            return None if found is None else Known(found, f"{subject.name}.{name}")
        return None

    def item(self, subject: Value) -> Value:
        if isinstance(subject, _Argument) and _is_many_others(subject):
            return replace(subject, part="one")
        if isinstance(subject, _Argument) and subject.wanted.need is Need.INBOX:
            return _Argument(replace(subject.wanted, need=Need.EVENT))
        if isinstance(subject, _Argument) and subject.type and not self.logic.batch:
            kind = subject.type
            item = kind.line if isinstance(kind, GridType) else getattr(kind, "item", kind.element)
            is_known = not kind.is_packed or _has_items(kind)
            return _Argument(subject.wanted, f"{subject.name}[...]", item) if is_known else None
        return None

    def element(self, subject: Value) -> Value:
        is_others = isinstance(subject, _Argument) and _is_many_others(subject)
        return self.item(subject) if is_others else None

    def returned(self, function: Value) -> Value:
        if isinstance(function, _Argument) and function.part == "near":
            return _Argument(function.wanted, part="found")
        if isinstance(function, _Argument) and function.part == "nearest":
            return _Nearest(function.wanted.name)
        if isinstance(function, Known) and function in _CLAIMS:
            return _Claimed(function.name.partition(".")[0])
        return None

    def result(self, symbol: str, operands: list[Value]) -> Value:
        has_text = any(isinstance(each, _Argument) and each.type == TEXT for each in operands)
        return _BUILT_TEXT if has_text and symbol in ("+", "*", "%") else COMPUTED

    def follow(self, call: Call) -> list["_Visit"]:
        function, values = call.function, call.arguments
        if isinstance(function, _Method):
            callee, values = function.function, (_SELF, *values)
        elif isinstance(function, Known):
            callee = inspect.getattr_static(function.value, "py_func", function.value)
        else:
            return []
        if not isinstance(callee, FunctionType) or is_library(callee.__globals__.get("__name__")):
            return []
        if needs_await(callee, self.logic):
            return []
        code = callee.__code__
        named = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        bound = dict(zip(named[: code.co_argcount], values, strict=False))
        bound |= {name: value for name, value in call.keywords.items() if name in named}
        kept = {name: value for name, value in bound.items() if _is_worth_following(value)}
        is_jitted = isinstance(function, Known) and callee is not function.value
        chain = (*self.chain, callee.__qualname__)
        return [_Visit(self.logic, callee, kept, chain, is_jitted=is_jitted)]

    def check(self, fact: Fact) -> Diagnostic | None:
        if isinstance(fact, Return):
            problem = self._return(fact.value)
        else:
            problem = self._call(fact) if isinstance(fact, Call) else self._access(fact)
        if problem is None:
            return None
        code, finding, hint = problem
        through = f" (through {' -> '.join(self.chain)})" if len(self.chain) > 1 else ""
        place = Place.at(self.function.__code__.co_filename, fact.position or dis.Positions())
        return place.diagnostic(
            code, f"{self.logic.kind} {self.logic.name} {finding}{through}", hint
        )

    def _return(self, value: Value) -> Problem | None:
        is_field = isinstance(value, _Argument) and value.type is not None
        returned = COMPUTED if is_field or value is _BUILT_TEXT else value
        return return_problem(self.logic, self.role, returned) if self.role else None

    def _call(self, call: Call) -> Problem | None:
        if isinstance(call.function, _Method) and self.logic.is_fused:
            function = call.function.function
            return waiting_problem(Known(function, f"self.{function.__name__}"), self.logic)
        if isinstance(call.function, _Argument) and call.function.part in _SEARCHES:
            return _search_problem(call.function, call)
        if not isinstance(call.function, Known):
            return None
        if problem := _receiver_problem(call.function, *call.arguments):
            return problem
        is_compiled = self.logic.is_fused and not self.is_jitted
        if is_compiled and call.function.value is self.function:
            finding = "uses recursion, whose result may differ between the engines"
            return Problem("engines-differ", finding, "write a loop: only CPython limits the depth")
        differs = engine_problem(call.function) if is_compiled else None
        waits = waiting_problem(call.function, self.logic) if self.logic.is_fused else None
        return waits or differs or call_problem(call.function, call)

    def _access(self, access: Access) -> Problem | None:
        subject, problem = access.subject, None
        if isinstance(subject, _Argument):
            check = self._field if subject.name else self._parameter
            problem = check(subject, access)
        elif isinstance(subject, _Nearest):
            problem = _nearest_problem(subject, access)
        elif isinstance(subject, _Claimed) and access.action == "truth":
            hint = f"the answer is in {subject.lease}.held, from the next tick on"
            problem = Problem("constant-test", "tests what a claim returns, which is None", hint)
        elif isinstance(subject, _Config) and self.logic.is_fused:
            problem = self._config(subject, access)
        elif isinstance(subject, Known) and access.action == "get":
            problem = attribute_problem(subject, access.attribute)
        elif isinstance(subject, Known) and self.logic.is_fused and access.action.startswith("set"):
            is_flagged_anyway = isinstance(subject.value, list | dict | bytearray)
            if subject.name and not is_flagged_anyway:
                hint = "it is not rewound or saved: keep it in a tw.Context or a tw.Memory"
                problem = Problem("mutable-global", f"changes the global {subject.name}", hint)
        return problem

    def _parameter(self, given: _Argument, access: Access) -> Problem | None:
        wanted, name = given.wanted, access.attribute
        if access.action == "is" and wanted.need is Need.EXIT:
            return Problem("enum-identity", f"compares {wanted.name} with `is`", "write == or !=")
        if wanted.need is Need.INBOX and wanted.block and access.action in ("get", "set"):
            finding = f'uses "{name}" of {wanted.name}, which is all the events that arrived'
            hint = f"go over them, as in: for event in {wanted.name}"
            return Problem("undeclared-field", finding, hint)
        if _is_many_others(given):
            return _others_problem(given, access)
        members = _members(wanted)
        if access.action not in ("get", "set") or members is None or name.startswith("__"):
            return None
        if name not in members:
            finding = f'uses "{name}", which {given.label} does not declare'
            hint = suggestion(name, members)
            if wanted.need is Need.RANDOM and name == "choice":
                hint = f"write options[{wanted.name}.randint(0, len(options) - 1)]"
            return Problem("undeclared-field", finding, hint)
        lease = wanted.block if wanted.need is Need.LEASE else None
        if lease and name in _ON_A_GRID and not lease.grid:
            finding = f'uses "{name}", but {lease.name} is not a lease on a grid'
            return Problem("undeclared-field", finding, "declare it with slots=(wide, tall)")
        if lease and name in _LEASE_CHANGES and not wanted.writes:
            return self._read_only(wanted, f"calls {given.label}.{name}")
        field = self.attribute(given, name)
        if access.action == "set" and access.operand is _BUILT_TEXT and self.logic.is_fused:
            return _built_text(f"{given.label}.{name}")
        if access.action == "set":
            is_writable = wanted.writes and (
                isinstance(field, _Argument) or wanted.need is Need.PROGRESS
            )
            return None if is_writable else self._read_only(wanted, f"writes {given.label}.{name}")
        is_array = isinstance(field, _Argument) and field.type and _has_items(field.type)
        return None if is_array else self._operation_read(wanted, f"{given.label}.{name}")

    def _field(self, given: _Argument, access: Access) -> Problem | None:
        is_array = self.logic.batch or bool(given.type and _has_items(given.type))
        if not self.logic.batch and (problem := self._packed(given, access)):
            return problem
        if is_array and access.action in ("set item", "in place") and not given.wanted.writes:
            return self._read_only(given.wanted, f"writes to {given.label}")
        if is_array and access.action in ("get item", "iterate"):
            return self._operation_read(given.wanted, given.label)
        if access.action == "is" and given.type and given.type.enum:
            finding = f"compares {given.label} with `is`, but it reads as a plain number"
            return Problem("enum-identity", finding, "write == or !=")
        return None

    def _record(self, given: _Argument) -> RecordType | None:
        is_one = isinstance(given.type, RecordType) and given.type.length is None
        return cast(RecordType, given.type) if is_one and not self.logic.batch else None

    def _packed(self, given: _Argument, access: Access) -> Problem | None:
        name, record = access.attribute, self._record(given)
        if given.type == TEXT and access.action == "in place" and self.logic.is_fused:
            return _built_text(given.label)
        if isinstance(given.type, ListType) and access.action == "in place":
            finding = f"uses an operator such as += on the list {given.label}"
            return Problem("immutable-value", finding, f"write {given.name}.extend(...)")
        if record and access.action in ("set", "set item"):
            member = name or record.members[0].name
            whole = f"{given.wanted.name}.{given.name}"
            hint = f"assign a new one, as in {whole} = {whole}._replace({member}=...)"
            return Problem("immutable-value", f"changes a part of {given.label}", hint)
        if access.action != "get" or not (record or isinstance(given.type, ListType)):
            return None
        known = [each for each in dir(record.cls if record else List) if each[0] != "_"]
        if name not in known and name[0] != "_":
            hints = _LIST_HINTS if record is None else _VECTOR_HINTS if record.is_vector else {}
            hint = hints.get(name) or suggestion(name, known)
            return Problem(
                "unknown-attribute", f"uses {given.label}.{name}, which does not exist", hint
            )
        if not record and name in _LIST_CHANGES and not given.wanted.writes:
            return self._read_only(given.wanted, f"changes {given.label}")
        is_read = not record and name in ("pop", "remove", "index", "count")
        return self._operation_read(given.wanted, given.label) if is_read else None

    def _config(self, config: _Config, access: Access) -> Problem | None:
        if access.action in ("set", "set item"):
            target = f"{config.path}.{access.attribute}" if access.attribute else config.path
            keeper = "tw.Memory" if self.logic.kind in KINDS_WITH_MEMORY else "tw.Context"
            hint = f"config is frozen, and all actors share it: keep this in a {keeper}"
            return Problem("config-write", f"assigns to {target}", hint)
        if config != _SELF or access.action != "get":
            return None
        known = {each.name.partition(".")[0] for each in self.logic.config}
        known.update(dir(owner_of(self.logic.target)))
        if access.attribute in known or "__getattr__" in known:
            return None
        hint = suggestion(access.attribute, sorted(name for name in known if name[0] != "_"))
        return Problem(
            "undeclared-field", f"uses self.{access.attribute}, which it does not declare", hint
        )

    def _read_only(self, wanted: Requirement, finding: str) -> Problem:
        hint = READ_ONLY_HINTS.get(wanted.need, "")
        if wanted.block and wanted.need in (Need.CONTEXT, Need.SIGNALS):
            hint = f"declare it as {wanted.name}: tw.Write[{wanted.block.name}]"
            if self.logic.kind == "condition":
                hint = CONDITION_HINT
        return Problem("read-only-write", f"{finding}, which is read-only here", hint)

    def _operation_read(self, wanted: Requirement, label: str) -> Problem | None:
        if wanted.need is not Need.OPERATION or self.logic.kind not in LAYER_KINDS:
            return None
        hint = "layers only write operations: work the value out in a local variable, then assign"
        return Problem("operation-read", f"reads the operation field {label}", hint)


def _is_many_others(given: _Argument) -> bool:
    return given.wanted.need is Need.OTHERS and not given.name and given.part != "one"


def _search_problem(method: _Argument, call: Call) -> Problem | None:
    name, block = f"{method.wanted.name}.{method.part}", method.wanted.block
    assert block
    wanted = next((each.type for each in block.fields if each.name == block.position), None)
    if whole := _whole_block(*call.arguments):
        own = whole.wanted.block
        hint = f"give a field, such as .{(own and own.position) or block.position}"
        return Problem("bad-call", f"gives {name} a {whole.label}, not a point", hint)
    for point in call.arguments:
        kind = point.type if isinstance(point, _Argument) else None
        if wanted and kind in (VEC2, VEC3) and kind.size != wanted.size:
            finding = f"gives {name} a {kind}, and the position of {block.name} is {wanted}"
            return Problem("bad-call", finding, "give it a point with as many axes")
    return call_problem(Known(vars(Others)[method.part], name), call)


def _whole_block(first: Value = None, *_: Value) -> _Argument | None:
    """The first value, if it is one actor's block and not a field of it."""
    if not isinstance(first, _Argument) or first.name or _is_many_others(first):
        return None
    return first if first.wanted.need in (Need.CONTEXT, Need.INTENT, Need.OTHERS) else None


def _receiver_problem(method: Known, first: Value = None, *_: Value) -> Problem | None:
    """`send` takes one id, and `send_all` takes several actors."""
    is_many = isinstance(first, _Argument) and _is_many_others(first)
    if method.value is Outbox.send_all and (isinstance(first, _Nearest) or _whole_block(first)):
        finding = f"gives {method.name} one actor, not several"
        return Problem("bad-call", finding, "call send with its id")
    if method.value is Outbox.send and is_many:
        finding = f"gives {method.name} several actors, not one id"
        return Problem("bad-call", finding, f"write {method.name}_all")
    if method.value is Outbox.send and (other := _whole_block(first)):
        is_other = other.wanted.need is Need.OTHERS
        hint = "give its .id" if is_other else "outbox.emit(event) tells this actor itself"
        return Problem("bad-call", f"gives {method.name} a {other.label}, not an actor's id", hint)
    return None


def _nearest_problem(found: _Nearest, access: Access) -> Problem | None:
    call, name = f"{found.others}.nearest", access.attribute
    if access.action in ("is", "if None"):
        finding = f"compares the id that {call} gives with `is`"
        return Problem("constant-test", finding, "it is 0 for nobody, never None: write if target:")
    if access.action in ("get", "set") and not hasattr(0, name):
        hint = "that is the id itself" if name == "id" else f"write {found.others}[target].{name}"
        return Problem("unknown-attribute", f'uses "{name}" of the id that {call} gives', hint)
    return None


def _others_problem(given: _Argument, access: Access) -> Problem | None:
    name, attribute, block = given.wanted.name, access.attribute, given.wanted.block
    assert block
    if access.action == "set item":
        return Problem(
            "read-only-write", f"assigns to an item of {name}", READ_ONLY_HINTS[Need.OTHERS]
        )
    if access.action == "in" and given.part == "found":
        hint = f"loop over them, or write target in {name} and test its distance"
        return Problem("bad-call", f"uses `in` on what {name}.near gives", hint)
    if access.action in ("in", "get item") and (whole := _whole_block(access.operand)):
        is_other = whole.wanted.need is Need.OTHERS
        hint = "give its .id" if is_other else "an actor is never among its own others"
        return Problem("bad-call", f"looks in {name} for a {whole.label}, not an actor's id", hint)
    if access.action not in ("get", "set") or attribute.startswith("__"):
        return None
    if attribute not in _SEARCHES or access.action == "set":
        hint = suggestion(attribute, _SEARCHES)
        if attribute in (field.name for field in block.fields):
            hint = f"choose one of them, as in {name}[target].{attribute}"
        return Problem(
            "undeclared-field", f'uses "{attribute}" of {name}, which is all the others', hint
        )
    if block.position:
        return None
    hint = (
        f'name its vector field, as in class {block.name}(tw.{block.kind.title()}, position="pos")'
    )
    return Problem(
        "undeclared-field", f"calls {name}.{attribute}, and {block.name} has no position", hint
    )


def _has_items(kind: FieldType) -> bool:
    return kind.length is not None or isinstance(kind, ListType)


def _built_text(label: str) -> Problem:
    hint = "store a text that is written out or that another field holds, or let the game set it"
    return Problem("immutable-value", f"builds new text for {label}", hint)


def _is_worth_following(value: Value) -> bool:
    is_scalar = isinstance(value, Known) and type(value.value) in PLAIN_TYPES
    # A helper may well ask whether it was given an id at all.
    is_result = value is COMPUTED or isinstance(value, _Nearest | _Claimed)
    return value is not None and not is_result and not is_scalar


def _part_of(wanted: Requirement, name: str) -> Value:
    """A parameter's field or method."""
    if wanted.need is Need.INBOX:
        return None
    if wanted.block and wanted.need is not Need.LEASE:
        types = {each.name: each.type for each in wanted.block.fields}
        return _Argument(wanted, name, types[name]) if name in types else None
    method = vars(Lease if wanted.block else SERVICES[wanted.need]).get(name)
    return Known(method, f"{wanted.name}.{name}") if isinstance(method, FunctionType) else None


def _members(wanted: Requirement) -> tuple[str, ...] | None:
    """The attributes that a parameter has, if they are known."""
    if wanted.need is Need.LEASE:
        return _LEASE_MEMBERS
    if block := wanted.block:
        extra = {Need.EVENT: ("sender", "sequence")}.get(block.kind, ("sequence",) * block.discrete)
        extra += ("id",) * (wanted.need is Need.OTHERS)
        return (*(each.name for each in block.fields), *extra)
    if wanted.need is Need.EXIT:
        return None
    service = SERVICES[wanted.need]
    names = [*vars(service), *inspect.get_annotations(service)]
    return tuple(name for name in names if not name.startswith("_"))
