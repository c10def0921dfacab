"""The data of an imported chart, and the expressions and statements that use them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from tickwise.asset.model import Declaration, Mark
from tickwise.interchange.ecmascript import ExpressionError, Literal, parse
from tickwise.interchange.naming import field_names
from tickwise.interchange.problems import Problems, quoted
from tickwise.interchange.translation import KINDS, Code, Translator, common_kind, constant


class Datum(NamedTuple):
    """`source` is the expression of its first value, if it has one."""

    id: str
    source: str | None
    at: Mark


class Datamodel:
    """A field has one type, which is the widest of all that the chart ever assigns to it.

    `assignments` are all of those, as (id, expression). An expression names a datum by its id
    after `prefix`.
    """

    def __init__(
        self,
        data: Sequence[Datum],
        assignments: Sequence[tuple[str, str]],
        in_state: Callable[[str], str],
        problems: Problems,
        prefix: str = "",
    ) -> None:
        self._problems, self._prefix = problems, prefix
        self.names = field_names(each.id for each in data)
        self._fields: dict[str, Code] = {}
        self.translator = Translator(self._fields, in_state)
        self._infer([*((it.id, it.source) for it in data if it.source), *assignments])
        self.declarations = {each.id: self._declaration(each) for each in data}

    def condition(self, source: str, at: Mark) -> str:
        with self._problems.translating(source, at):
            return self.translator.condition(parse(source)).text
        return "false"

    def assignment(self, target: str, source: str, at: Mark) -> list[str]:
        if target not in self.names:
            hint = "declare it as a number, a bool or text"
            self._problems.refuse(at, f"{quoted(target)} is not among the data of the chart", hint)
            return []
        field = self._fields[self._prefix + target]
        with self._problems.translating(source, at):
            value = self.translator.value(parse(source))
            if common_kind(field.kind, value.kind) is None:
                holds = f'"{target}" holds {KINDS[field.kind]} elsewhere'
                raise ExpressionError(f"it is {KINDS[value.kind]}, and {holds}")
            return [f"{field.text} = {value.text}"]
        return []

    def log(self, label: str | None, source: str | None, at: Mark) -> list[str]:
        shown = [constant(label)] if label else []
        try:
            shown += self.translator.pieces(parse(source)) if source else []
        except ExpressionError as error:
            self._problems.note(at, f"the log of {quoted(source or '')} is left out: {error}")
            return []
        return [f"log({', '.join(each.text for each in shown)})"]

    def _infer(self, assignments: Sequence[tuple[str, str]]) -> None:
        parsed = []
        for target, source in dict.fromkeys(assignments):
            with suppress(ExpressionError):
                parsed += [(target, parse(source))] if target in self.names else []
        # The second pass is for data that are only assigned from one another.
        for _ in range(2):
            before = None
            while before != self._fields:
                before = dict(self._fields)
                for target, node in parsed:
                    with suppress(ExpressionError):
                        self._widen(target, self.translator.value(node).kind)
            for target in self.names:
                self._widen(target, int)

    def _widen(self, target: str, kind: type) -> None:
        known = self._fields.setdefault(self._prefix + target, Code(self.names[target], kind))
        wider = common_kind(known.kind, kind) or known.kind
        self._fields[self._prefix + target] = known._replace(kind=wider)

    def _declaration(self, datum: Datum) -> Declaration:
        name, kind = self.names[datum.id], self._fields[self._prefix + datum.id].kind
        value = literal(datum.source)
        default = kind() if value is None else kind(value)
        if name != datum.id:
            self._problems.note(datum.at, f'"{datum.id}" cannot name a field, so it is "{name}"')
        if datum.source is None:
            message = f'"{datum.id}" has no value, so it begins as {constant(default).text}'
            self._problems.note(datum.at, message)
        return Declaration(name, "str" if kind is str else None, default, marks={(): datum.at})


def literal(source: str | None) -> bool | int | float | str | None:
    """The value of an expression that is one constant."""
    with suppress(ExpressionError):
        if isinstance(node := parse(source or ""), Literal):
            return node.value
    return None
