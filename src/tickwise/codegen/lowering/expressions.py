"""Expressions, and the calls of logic that they and statements contain."""

from collections.abc import Mapping
from enum import Enum
from typing import Any, cast

from tickwise.catalog.specs import Callback, Need, Requirement
from tickwise.codegen import ir, library, neighbours
from tickwise.codegen.ir import Expr, Operand, call, datum
from tickwise.codegen.lowering import state_terms
from tickwise.codegen.lowering.context import Lowering, Scope
from tickwise.codegen.lowering.workspace import in_row
from tickwise.codegen.names import INDEX, WORK
from tickwise.codegen.sites import fields_given
from tickwise.compiler import terms
from tickwise.compiler.terms import Bound, Use
from tickwise.data.fields import BOOL, FLOAT, INT
from tickwise.data.packed import RecordType
from tickwise.data.time import FLICKS_PER_SECOND

# Arguments that the caller has ready: by Need, by Need and name, or as "self".
Given = Mapping[Any, Expr]
NONE: Given = {}
# The functions of one argument whose result does not have the type of that argument.
_RESULTS = {"float": FLOAT, **dict.fromkeys(("int", "round", "floor", "len"), INT)}


class Expressions:
    """Lowers the expressions of one scope."""

    def __init__(self, lowering: Lowering, scope: Scope) -> None:
        self._lowering = lowering
        self._scope = scope

    def value(self, term: terms.Expression) -> Expr:
        if isinstance(term, terms.Constant):
            is_packed = isinstance(term.value, str | tuple)
            return self._setting(term.value) if is_packed else ir.setting(term.value)
        if (
            isinstance(term, terms.BlockField | terms.Item | terms.OtherField)
            and term.type.length is not None
        ):
            # A trace would copy it, and a shared array may be huge.
            return cast("Expr", self._computed(term))
        names = fields_given(term.use) if isinstance(term, terms.Ask) else ()
        given = [self._lowering.variable(name, self._scope) for name in names]
        if isinstance(term, terms.InState):
            given = state_terms.states_seen(self._lowering, term)
        return self._scope.probe("term", self._computed(term), *given, term=term)

    def call(self, use: Use, role: str = "update", owner: str = "", given: Given = NONE) -> Expr:
        """A call of `use`'s callback for `role`. `owner` names the use's memory."""
        callback, arguments = use.logic.callback(role), []
        assert callback
        if callback.is_method:
            target = use.logic.target
            cls = target if isinstance(target, type) else type(target)
            arguments.append(given.get("self") or self._group(use, "", cls))
        for wanted in callback.requirements:
            value = given.get(wanted.need) or given.get((wanted.need, wanted.name))
            value = value or self._argument(use, callback, wanted, owner)
            arguments.append(ir.Keyword(wanted.name, value) if wanted.keyword_only else value)
        self._lowering.logic[use.logic] = None
        return ir.Call(ir.Callback(callback.function), arguments, callback.returns)

    def _computed(self, term: terms.Expression) -> Operand:
        value, scope = self.value, self._scope
        match term:
            case terms.Read(name, index):
                variable = self._lowering.variable(name, scope)
                return variable if index is None else variable[value(index)]
            case terms.BlockField():
                return self.block_field(term)
            case terms.Alive(actor):
                everyone = self._lowering.workspace.others(terms.ANY_ACTOR)
                return call(neighbours.is_present, everyone, value(actor), returns=BOOL)
            case terms.OtherField(actor, block, name):
                others = self._lowering.workspace.others(block)
                record = others.member("records")[0]
                given = others, value(actor), ir.Const(term.text)
                return call(neighbours.record_of, *given, returns=ir.type_of(record)).member(name)
            case terms.Item(sequence, index):
                return value(sequence)[value(index)]
            case terms.Member(record, name, kind):
                return ir.Member(value(record), name, kind)
            case terms.Build(parts, RecordType() as kind):
                return ir.Call(ir.Const(kind.cls, kind.name), list(map(value, parts)), kind)
            case terms.Build(parts):
                return ir.Pack(list(map(value, parts)))
            case terms.Method("-", [vector]):
                return ir.Unary("-", value(vector))
            case terms.Method("+" | "-" | "*" | "/" as operator, [left, right]):
                return ir.Binary(operator, value(left), value(right))
            case terms.Method(name, [vector, *others], kind):
                return ir.Call(ir.Member(value(vector), name, None), [*map(value, others)], kind)
            case terms.Draw():
                stream = self._lowering.workspace.random()
                return call(library.random, stream, returns=FLOAT)
            case terms.Clock("dt"):
                return self._lowering.workspace["tick"].member("dt")
            case terms.Clock(name):
                return scope.seconds if name == "seconds" else scope.progress
            case terms.InState():
                return state_terms.in_state(self._lowering, term)
            case terms.StateTime():
                return state_terms.state_time(self._lowering, scope, term) / FLICKS_PER_SECOND
            case terms.Buffered(name):
                assert scope.layer
                return in_row(scope.layer.timers.buffers[name]) > 0
            case terms.Unary(operator, operand):
                return ir.Unary(operator, value(operand))
            case terms.Binary("**", left, right):
                return call("power", value(left), value(right), returns=FLOAT)
            case terms.Binary(operator, left, right):
                return ir.Binary(operator, value(left), value(right), is_checked=True)
            case terms.AllOf(parts):
                return ir.all_of(*map(value, parts))
            case terms.AnyOf(parts):
                return ir.any_of(*map(value, parts))
            case terms.Choice(test, then, otherwise):
                return ir.Select(value(test), value(then), value(otherwise))
            case terms.Builtin(name, arguments):
                return _builtin(name, list(map(value, arguments)))
            case terms.AskNumber(use, kind):
                return call(str(kind), self.call(use), returns=kind)
            case terms.Ask(use):
                return call(bool, self.call(use), returns=BOOL)
        raise AssertionError(term)

    def block_field(self, term: terms.BlockField) -> Expr:
        lowering, scope = self._lowering, self._scope
        if term.block.kind is Need.SHARED:
            return lowering.workspace.shared(term.block).member(term.name)
        assert scope.layer
        if scope.transition is None or scope.layer.chart:
            return in_row(scope.layer.event_cell(term))
        transition = scope.layer.table.transitions[scope.transition]
        if scope.has_fired and transition.delay:
            return in_row(scope.layer.event_cell(term, transition))
        return lowering.workspace.chosen_event(term.block).member(term.name)

    def _argument(self, use: Use, callback: Callback, wanted: Requirement, owner: str) -> Expr:
        workspace, scope = self._lowering.workspace, self._scope
        match wanted.need:
            case Need.CONFIG:
                return self._config(use, wanted.name)
            case Need.TICK if callback.reads_seconds:
                tick = workspace["tick"]
                return call(library.tick_at, tick, scope.seconds, returns=ir.type_of(tick))
            case Need.TICK:
                return workspace["tick"]
            case Need.TIME:
                return scope.time
            case Need.PROGRESS:
                cell = scope.layer.cell(scope.state, "progress") if scope.layer else None
                assert cell
                return workspace.progress(cell)
            case Need.RANDOM:
                return workspace.random()
            case Need.OUTBOX:
                return workspace["journal"]
            case Need.ME:
                return workspace.me()
            case Need.ACTOR:
                return ir.Call(ir.Member(WORK, "actor_at", None), [INDEX], None)
        return self._block(wanted, owner)

    def _block(self, wanted: Requirement, owner: str) -> Expr:
        lowering, scope, block = self._lowering, self._scope, wanted.block
        workspace, layout = lowering.workspace, lowering.layout
        assert block
        names = [field.name for field in block.fields]
        match wanted.need:
            case Need.OPERATION:
                return workspace.operation(block, wanted.writes)
            case Need.SHARED:
                return workspace.shared(block)
            case Need.INBOX:
                return workspace.received(block)
            case Need.OTHERS:
                assert layout.id
                others = workspace.others(block)
                return call(
                    neighbours.seen_by, others, in_row(layout.id), returns=ir.type_of(others)
                )
            case Need.LEASE:
                return workspace.lease(block, wanted.writes)
            case Need.MEMORY:
                assert scope.layer
                return workspace.block(
                    block, "row", scope.layer.memory(scope.state, owner, block), True
                )
            case Need.SIGNALS if scope.owns_signals:
                return workspace.block(
                    block, "work", map(lowering.signal_cell, names), wanted.writes
                )
            case Need.SIGNALS if wanted.writes:
                return workspace.block(block, "row", (layout.raised[name] for name in names), True)
        return workspace.block(block, "row", (layout.cells[name] for name in names), wanted.writes)

    def _config(self, use: Use, name: str) -> Expr:
        groups = dict(use.logic.config_groups)
        if name in groups:
            return self._group(use, f"{name}.", groups[name])
        return self._setting(dict(use.config)[name])

    def _setting(self, value: object) -> Expr:
        if isinstance(value, Bound):
            return self.value(value.expression)
        self._lowering.settings.append(value)
        if hasattr(value, "_fields"):
            return datum(value)
        if isinstance(value, tuple):
            return ir.Pack(list(map(self._setting, value)))
        is_number = isinstance(value, bool | int | float) and not isinstance(value, Enum)
        return ir.setting(value) if is_number else ir.Const(value)

    def _group(self, use: Use, prefix: str, cls: type) -> Expr:
        """`self`, or a nested dataclass: the config values whose names begin with `prefix`."""
        inside = (name.removeprefix(prefix) for name, _ in use.config if name.startswith(prefix))
        names = tuple(dict.fromkeys(name.partition(".")[0] for name in inside))
        return ir.Config(cls, names, [self._config(use, prefix + name) for name in names])


def _builtin(name: str, values: list[Expr]) -> Expr:
    kind = _RESULTS.get(name) if len(values) == 1 else None
    if name == "clamp":
        return _builtin("min", [_builtin("max", values[:2]), values[2]])
    return call(name, *values, returns=kind or ir.type_of(values[0]))
