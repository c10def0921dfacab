"""Reads a decorated function, class or instance into a `Logic`."""

import copyreg
import dataclasses
import inspect
import pickle
import typing
from collections import ChainMap
from collections.abc import Callable
from dataclasses import MISSING
from inspect import Parameter
from pathlib import Path
from types import FunctionType
from typing import Any

from tickwise.catalog.annotations import (
    Annotation,
    Scope,
    class_annotations,
    class_scope,
    item_type,
    resolve,
    spell,
)
from tickwise.catalog.blocks import block_spec, is_block
from tickwise.catalog.config import ConfigReader, attribute_value, type_of_value
from tickwise.catalog.decorators import Mark, mark_of
from tickwise.catalog.problems import Place, Problems
from tickwise.catalog.reach import Reach, owner_of, unwrap_static
from tickwise.catalog.rules import PAUSE_ROLES, ROLES, check_parameter
from tickwise.catalog.scripts.callbacks import compile_script
from tickwise.catalog.spawning import spawn_calls
from tickwise.catalog.specs import SERVICES, BlockSpec, Callback, Logic, Need, Requirement
from tickwise.data.blocks import BASES, Context, Event, Intent
from tickwise.data.diagnostics import CompileError
from tickwise.data.fields import FLOAT, INT, ActorHandle, FieldType
from tickwise.data.introspection import signature_of
from tickwise.data.services import Inbox, Others

_AWAITS = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def logic_spec(target: object) -> Logic:
    """What a decorated function, class or instance takes and how it is configured.

    An instance's attributes become the defaults of its config. Nothing of it is called.
    Raises CompileError with all that is wrong with it.
    """
    mark = mark_of(target) or mark_of(type(target))
    if mark is None:
        raise _not_logic(target)
    logic, owner = _Reader(target, mark).read(), owner_of(target)
    if mark.kind not in ("state", "task") or not any(_has_method(owner, r) for r in PAUSE_ROLES):
        return logic
    try:
        return dataclasses.replace(_Reader(target, mark, PAUSE_ROLES).read(), never_paused=logic)
    except CompileError as error:
        return dataclasses.replace(logic, pause_problems=tuple(error.diagnostics))


def _reduce(logic: Logic) -> Any:
    """The callbacks of a script cannot be imported, so another process compiles them again."""
    if not logic.script:
        return logic.__reduce_ex__(pickle.DEFAULT_PROTOCOL)
    return _read_again, (logic.target, logic.never_paused is not None)


def _read_again(target: object, may_pause: bool) -> Logic:
    logic = logic_spec(target)
    return logic if may_pause else logic.never_paused or logic


copyreg.pickle(Logic, _reduce)


def _has_method(cls: type | None, name: str) -> bool:
    return isinstance(getattr(cls, name, None), FunctionType)


def place_of_function(function: Callable[..., Any]) -> Place:
    code = getattr(inspect.unwrap(function), "__code__", function.__code__)
    return Place(code.co_filename, code.co_firstlineno, code.co_name)


def _not_logic(target: object) -> CompileError:
    if isinstance(target, str | Path):
        module = Path(target).stem if str(target).endswith(".py") else target
        message = f'"{target}" is a name, not logic'
        return Place().error("not-logic", message, f"import {module}, and pass the module itself")
    name = getattr(target, "__name__", None) or repr(target)[:60]
    place = place_of_function(target) if isinstance(target, FunctionType) else Place()
    hint = "mark it with @tw.state, @tw.operator or another of the decorators"
    return place.error("not-logic", f"{name} is not logic", hint)


class _Reader:
    def __init__(self, target: Any, mark: Mark, further_roles: tuple[str, ...] = ()) -> None:
        self.target = target
        self.further_roles = further_roles
        self.mark = mark
        self.owner = owner_of(target)
        self.place = Place(mark.file, mark.line, (self.owner or target).__name__)
        self.config = ConfigReader(mark.name, mark.scope)
        self.problems = Problems()

    def read(self) -> Logic:
        callbacks = []
        for role, member in self._members().items():
            with self.problems.collect():
                callbacks.append(self._callback(role, member))
        mark = self.mark
        logic = Logic(
            mark.name,
            mark.kind,
            self.target,
            tuple(callbacks),
            aliases=mark.aliases,
            doc=inspect.cleandoc((self.owner or self.target).__doc__ or ""),
            file=mark.file,
            line=mark.line,
            batch=mark.batch,
            claims=mark.claims,
            priority=mark.priority,
        )
        if self.owner:
            # An operator that could not be read may be one that is free to hold anything.
            is_sure = mark.kind != "operator" or logic.callback("update") is not None
            self._read_attributes(self.owner, strict=is_sure and logic.is_fused)
        self.problems.raise_any()
        config, groups = tuple(self.config.fields), tuple(self.config.groups)
        logic = dataclasses.replace(logic, config=config, config_groups=groups)
        if any(each.function.__code__.co_flags & _AWAITS for each in callbacks):
            logic = compile_script(logic)
        reaching = tuple(self._with_reach(each, logic.is_fused) for each in logic.callbacks)
        logic = dataclasses.replace(logic, callbacks=reaching)
        _check_whole(logic, self.place)
        return logic

    def _members(self) -> dict[str, object]:
        """The function of each role."""
        cls = self.owner
        if cls is None:
            return {"update": self.target}
        if inspect.isabstract(cls) or vars(cls).get("_is_protocol"):
            missing = ", ".join(sorted(getattr(cls, "__abstractmethods__", ()))) or "its methods"
            hint = f"implement {missing}, or decorate a subclass instead"
            raise self.place.error("abstract-logic", f"{cls.__name__} is abstract", hint)
        members = {
            name: value for base in cls.__mro__[-2::-1] for name, value in vars(base).items()
        }
        public = [
            name
            for name, value in members.items()
            if isinstance(value, FunctionType | staticmethod) and not name.startswith("_")
        ]
        kind = self.mark.kind
        if kind in ROLES:
            found = {role: members[role] for role in ROLES[kind] if members.get(role) is not None}
            found |= {role: members[role] for role in self.further_roles if role in public}
            is_complete = "update" in found if kind == "operator" else bool(found) or not public
            is_complete |= kind in ("state", "task") and {*public} <= {*PAUSE_ROLES}
        else:
            names = [name for name in ("update", "__call__") if name in members][:1] or public
            found = {"update": members[names[0]]} if names else {}
            is_complete = len(names) == 1
        if not is_complete:
            wanted = "enter, update or exit" if "enter" in ROLES.get(kind, ()) else "update"
            message = f"{kind} {self.mark.name} has no method called {wanted}"
            raise self.place.error("bad-callback", message, "add or rename one")
        return found

    def _callback(self, role: str, member: object) -> Callback:
        is_static = isinstance(member, staticmethod)
        function = unwrap_static(member)
        may_await = role == "update" and self.mark.kind in ("state", "task")
        refused = inspect.CO_GENERATOR | (0 if may_await else _AWAITS)
        if not isinstance(function, FunctionType) or function.__code__.co_flags & refused:
            is_function = isinstance(function, FunctionType)
            place = place_of_function(function) if is_function else self.place.of(role)
            message = f"`{role}` of {self.mark.name} must be a plain function"
            hint = "only the update of a state or a task can wait, as an `async def` with no yield"
            raise place.error("bad-callback", message, hint)
        place = place_of_function(function)
        is_method = self.owner is not None and not is_static
        signature = signature_of(function)
        parameters = list(signature.parameters.values())
        if is_method:
            first = parameters.pop(0) if parameters else None
            if first is None or (first.name != "self" and first.annotation is not first.empty):
                message = f"`{role}` of {self.mark.name} is a method, so it takes self first"
                raise place.error("bad-signature", message)
        scope = self._scope(function)
        problems = Problems()
        requirements, returns = [], None
        if self.mark.kind in ("adapter", "reducer"):
            with problems.collect():
                returns = self._result(signature.return_annotation, scope, place)
        for parameter in parameters:
            with problems.collect():
                where = place.of(parameter.name)
                found = self._annotation(parameter, scope, where)
                requirements.append(self._requirement(role, parameter, found, returns, where))
        problems.raise_any()
        spelt = spell(signature.return_annotation) if self.mark.kind == "condition" else ""
        gives_number = {"float": FLOAT, "int": INT}.get(spelt)
        return Callback(
            role, function, tuple(requirements), is_method, (), returns, gives_number=gives_number
        )

    def _scope(self, function: FunctionType) -> Scope:
        written = inspect.unwrap(function)
        names: list[Any] = [self.mark.scope, getattr(written, "__globals__", {})]
        if self.owner is None:
            return ChainMap(*names)
        bases = self.owner.__mro__[:-1]
        holders = (b for b in bases if any(unwrap_static(m) is function for m in vars(b).values()))
        holder = next(holders, self.owner)
        if holder is not self.owner:
            names.reverse()
        outer = ChainMap(*names)
        return ChainMap(class_scope(holder, outer), *(dict(vars(base)) for base in bases))  # type: ignore[arg-type]

    def _annotation(self, parameter: Parameter, scope: Scope, place: Place) -> Annotation:
        if parameter.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
            message = f'{self.mark.name} cannot take any number of "{parameter.name}"'
            raise place.error("bad-signature", message, "list each parameter with its type")
        if parameter.annotation is Parameter.empty:
            message = f'"{parameter.name}" of {self.mark.name} has no annotation'
            hint = "its type says what to pass: a block, tw.Tick, or float and the like for config"
            raise place.error("missing-annotation", message, hint)
        return resolve(parameter.annotation, scope, place)

    def _requirement(
        self, role: str, parameter: Parameter, annotated: Annotation, returns: Any, place: Place
    ) -> Requirement:
        name, keyword_only = parameter.name, parameter.kind is Parameter.KEYWORD_ONLY
        if self.mark.kind == "reducer":
            if returns is not None and item_type(annotated.type, place) != returns:
                message = f'"{name}" of reducer {self.mark.name} must be {returns}, like its result'
                raise place.error("bad-signature", message)
            return Requirement(name, Need.VALUE, keyword_only=keyword_only)
        if any(annotated.type is base for base in BASES):
            message = f'"{name}" of {self.mark.name} is a bare tw.{annotated.type.__name__}'
            raise place.error("unsupported-type", message, "subclass it and declare the fields")
        block = block_spec(annotated.type, self.mark.scope) if is_block(annotated.type) else None
        need = block.kind if block else _service(annotated.type)
        if Inbox in (annotated.type, typing.get_origin(annotated.type)):
            need, block = Need.INBOX, self._received_event(annotated.type, place)
        if Others in (annotated.type, typing.get_origin(annotated.type)):
            need, block = Need.OTHERS, self._seen_block(annotated.type, place)
        writes = check_parameter(self.mark, role, need, annotated.writes, place)
        if need is Need.CONFIG:
            if self.owner:
                message = (
                    f'a method of {self.mark.name} cannot take "{name}: {spell(annotated.type)}"'
                )
                hint = "the config of a class is its annotated attributes"
                raise place.error("unsupported-type", message, hint)
            default = MISSING if parameter.default is Parameter.empty else parameter.default
            self.config.add(name, annotated, default, place)
        return Requirement(name, need, block, writes, keyword_only)

    def _received_event(self, inbox: Any, place: Place) -> BlockSpec:
        event = next(iter(typing.get_args(inbox)), None)
        if not (isinstance(event, type) and is_block(event) and issubclass(event, Event)):
            message = f'"{place.name}" of {self.mark.name} must name one class of event'
            hint = "write tw.Inbox[Pickup], where Pickup is a subclass of tw.Event"
            raise place.error("unsupported-type", message, hint)
        return block_spec(event, self.mark.scope)

    def _seen_block(self, others: Any, place: Place) -> BlockSpec:
        cls = next(iter(typing.get_args(others)), None)
        if not (isinstance(cls, type) and is_block(cls) and issubclass(cls, Context | Intent)):
            message = f'"{place.name}" of {self.mark.name} must name one block'
            hint = "write tw.Others[Body], where Body is a subclass of tw.Context or tw.Intent"
            raise place.error("unsupported-type", message, hint)
        return block_spec(cls, self.mark.scope)

    def _result(self, annotation: object, scope: Scope, place: Place) -> FieldType:
        subject = f"{self.mark.kind} {self.mark.name}"
        if annotation is Parameter.empty:
            message = f"{subject} does not say what it returns"
            raise place.error("missing-annotation", message, "add -> float, or another field type")
        annotated = resolve(annotation, scope, place).type
        returns = item_type(annotated, place, scope)
        if returns is None:
            message = f"{subject} cannot return {spell(annotated)}"
            raise place.error(
                "unsupported-type", message, "return one number, bool, enum, text or record"
            )
        return returns

    def _read_attributes(self, cls: type, *, strict: bool) -> None:
        """Read a class's config. Unless `strict`, attributes that cannot be config are let be."""
        annotations = class_annotations(cls)
        own = {} if self.target is cls else getattr(self.target, "__dict__", {})
        for name in annotations | (own if strict else {}):
            place = self.place.of(name)
            value = attribute_value(self.target, name)
            reader = self.config if strict else ConfigReader(self.mark.name, self.mark.scope)
            try:
                if name in annotations:
                    annotation, holder = annotations[name]
                    annotated = resolve(annotation, class_scope(holder, self.mark.scope), place)
                else:
                    annotated = Annotation(type_of_value(value))
                if not annotated.is_class_variable and annotated.type is not dataclasses.KW_ONLY:
                    reader.add(name, annotated, value, place)
            except CompileError as error:
                if strict:
                    self.problems.add(*error.diagnostics)
                continue
            if not strict:
                self.config.fields += reader.fields
                self.config.groups += reader.groups

    def _with_reach(self, callback: Callback, is_fused: bool) -> Callback:
        has_outbox, has_tick = callback.takes(Need.OUTBOX), callback.takes(Need.TICK)
        if not has_outbox and not has_tick and not callback.takes(Need.OTHERS):
            return callback
        reach = Reach([callback.function], self.owner, with_data=is_fused)
        events = dict.fromkeys(
            each.value
            for each in reach.found
            if has_outbox and is_block(each.value) and issubclass(each.value, Event)
        )
        emits = sorted((block_spec(event) for event in events), key=lambda event: event.name)
        reads_seconds = bool(has_tick) and "seconds" in reach.names
        searches = bool(callback.takes(Need.OTHERS) and {"near", "nearest"} & set(reach.names))
        return dataclasses.replace(
            callback,
            emits=tuple(emits),
            reads_seconds=reads_seconds,
            searches=searches,
            spawns=spawn_calls(reach) if has_outbox else (),
            despawns=bool(has_outbox) and "despawn" in reach.names,
        )


def _service(annotated: Any) -> Need:
    if isinstance(annotated, type) and issubclass(annotated, ActorHandle):
        return Need.ACTOR
    return next((need for need, service in SERVICES.items() if annotated is service), Need.CONFIG)


def _check_whole(logic: Logic, place: Place) -> None:
    """Refuse logic whose parameters are each allowed, but do not add up to its kind."""
    subject = f"{logic.kind} {logic.name}"
    if logic.kind == "adapter" and len(logic.takes(Need.EVENT)) != 1:
        raise place.error("bad-signature", f"{subject} must take exactly one event")
    if logic.kind == "reducer" and len(logic.takes(Need.VALUE)) != 2:
        raise place.error("bad-signature", f"{subject} must take exactly two values")
    if logic.kind == "derived" and not any(each.writes for each in logic.takes(Need.CONTEXT)):
        hint = "take the block that it works out as tw.Write[...]"
        raise place.error("bad-signature", f"{subject} produces nothing", hint)
    if logic.kind in ("adapter", "reducer", "derived"):
        for field in logic.config:
            if field.required:
                message = f'"{field.name}" of {subject} needs a default: no asset configures it'
                raise place.of(field.name).error("bad-signature", message)
    wants = logic.callback("wants")
    if wants and logic.is_fused and wants.takes(Need.ACTOR):
        message = f"`wants` of {subject} takes the actor, and its `update` does not"
        raise place.of("wants").error("forbidden-parameter", message, "take tw.Actor in both")
