"""Expressions, and the calls of logic that they and statements contain."""

from enum import Enum
from typing import Any

from tickwise.catalog.specs import Callback, Need, Requirement
from tickwise.codegen.bundles import build
from tickwise.codegen.ir import hole
from tickwise.codegen.lowering.context import Lowering, Scope
from tickwise.codegen.sites import fields_given
from tickwise.compiler import terms
from tickwise.compiler.terms import Bound, Use

# Native code calls these instead, which raise where 64 bits would give another result.
_CHECKED = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv"}


class Expressions:
    """Writes the expressions of one scope. Each result can be an operand of `and` as it is."""

    def __init__(self, lowering: Lowering, scope: Scope) -> None:
        self._lowering = lowering
        self._scope = scope

    def text(self, term: terms.Expression) -> str:
        if isinstance(term, terms.Constant):
            return hole(term.value)
        lowering, scope = self._lowering, self._scope
        names = fields_given(term.use) if lowering.traced and isinstance(term, terms.Ask) else []
        given = (lowering.variable(name, scope) for name in names)
        return lowering.observed("term", scope, self._unobserved(term), *given, term=term)

    def operand(self, term: terms.Expression) -> str:
        """Text that can stand beside any operator."""
        text = self.text(term)
        return f"({text})" if isinstance(term, terms.Unary | terms.Binary) else text

    def call(
        self, use: Use, callback: Callback, owner: str = "", given: dict[Any, str] | None = None
    ) -> str:
        """`owner` names the use's memory. `given` has arguments by Need, by name, or as "self"."""
        given = given or {}
        arguments = []
        if callback.is_method:
            target = use.logic.target
            cls = target if isinstance(target, type) else type(target)
            arguments.append(given.get("self") or self._group(use, "", cls))
        for wanted in callback.requirements:
            text = given.get(wanted.need) or given.get((wanted.need, wanted.name))
            text = text or self._argument(use, callback, wanted, owner)
            arguments.append(f"{wanted.name}={text}" if wanted.keyword_only else text)
        name = self._lowering.symbols.callback(use.logic, callback.function)
        return f"{name}({', '.join(arguments)})"

    def _unobserved(self, term: terms.Expression) -> str:
        match term:
            case terms.Read(name, index):
                variable = self._lowering.variable(name, self._scope)
                return variable if index is None else f"{variable}[{self.text(index)}]"
            case terms.Clock("dt"):
                return "work.tick.dt"
            case terms.Clock(name):
                return f"({self._scope.seconds})" if name == "seconds" else self._scope.progress
            case terms.Unary(operator, operand):
                return f"{'not ' if operator == 'not' else '-'}{self.operand(operand)}"
            case terms.Binary("**", left, right):
                return f"power({self.text(left)}, {self.text(right)})"
            case terms.Binary(operator, left, right) if (
                self._lowering.native and operator in _CHECKED
            ):
                return f"{_CHECKED[operator]}({self.text(left)}, {self.text(right)})"
            case terms.Binary(operator, left, right):
                return f"{self.operand(left)} {operator} {self.operand(right)}"
            case terms.AllOf(parts):
                return f"({' and '.join(map(self.text, parts))})" if parts else "True"
            case terms.AnyOf(parts):
                return f"({' or '.join(map(self.text, parts))})" if parts else "False"
            case terms.Choice(test, then, otherwise):
                return f"({self.text(then)} if {self.text(test)} else {self.text(otherwise)})"
            case terms.Builtin(name, arguments):
                return f"{name}({', '.join(map(self.text, arguments))})"
            case terms.Ask(use):
                return f"bool({self.call(use, use.logic.callbacks[0])})"
        raise AssertionError(term)

    def _argument(self, use: Use, callback: Callback, wanted: Requirement, owner: str) -> str:
        workspace, scope = self._lowering.workspace, self._scope
        match wanted.need:
            case Need.CONFIG:
                return self._config(use, wanted.name)
            case Need.TICK if callback.reads_seconds:
                return f"tick_at(work.tick, {scope.seconds})"
            case Need.TICK:
                return "work.tick"
            case Need.PROGRESS:
                cell = scope.layer.cell(scope.state, "progress") if scope.layer else None
                assert cell
                return workspace.progress(cell)
            case Need.RANDOM:
                return workspace.random()
            case Need.OUTBOX:
                return "work.journal"
            case Need.ME:
                return workspace.me()
            case Need.ACTOR:
                return "work.actor_at(i)"
        return self._block(wanted, owner)

    def _block(self, wanted: Requirement, owner: str) -> str:
        lowering, scope, block = self._lowering, self._scope, wanted.block
        workspace, layout = lowering.workspace, lowering.layout
        assert block
        names = [field.name for field in block.fields]
        match wanted.need:
            case Need.OPERATION:
                return workspace.operation(block, wanted.writes)
            case Need.SHARED:
                return workspace.shared(block)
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

    def _config(self, use: Use, name: str) -> str:
        groups = dict(use.logic.config_groups)
        if name in groups:
            return self._group(use, f"{name}.", groups[name])
        return self._value(dict(use.config)[name])

    def _value(self, value: object) -> str:
        if isinstance(value, Bound):
            return self.text(value.expression)
        if isinstance(value, tuple):
            return f"({''.join(f'{self._value(item)}, ' for item in value)})"
        if isinstance(value, bool | int | float) and not isinstance(value, Enum):
            return hole(value)
        return self._lowering.symbols.constant((type(value), value), "CONSTANT", value)

    def _group(self, use: Use, prefix: str, cls: type) -> str:
        """`self`, or a nested dataclass: the config values whose names begin with `prefix`."""
        inside = {n.removeprefix(prefix): v for n, v in use.config if n.startswith(prefix)}
        symbols = self._lowering.symbols
        if self._lowering.native or any(isinstance(value, Bound) for value in inside.values()):
            fields = tuple(dict.fromkeys(name.partition(".")[0] for name in inside))
            values = "".join(f"{self._config(use, prefix + name)}, " for name in fields)
            return f"{symbols.bundle(cls, fields)}(({values}))"
        # CPython is slow to build an object for each call, so it picks from a list of them.
        name = symbols.constant(cls, f"{cls.__name__}_configs", [])
        built: list[object] = symbols.constants[name]
        built.append(build(use, prefix, cls))
        return f"{name}[{hole(len(built) - 1)}]"
