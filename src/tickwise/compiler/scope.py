"""What the names in an expression can mean at one place in a graph."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from tickwise.compiler.namespace import Namespace
from tickwise.compiler.problems import Site
from tickwise.compiler.state_names import StateRef
from tickwise.compiler.terms import Constant, Expression, Read
from tickwise.compiler.trees import Tree
from tickwise.data.fields import FieldType, Value


class Operand(NamedTuple):
    """What a name stands for: a term, perhaps of a whole array, or a constant array's values."""

    term: Expression | tuple[Constant, ...]
    type: FieldType

    @classmethod
    def constant(cls, value: Value, kind: FieldType) -> "Operand":
        if kind.is_packed:
            shown = kind.present(value)
            if kind.length is None and not isinstance(shown, list):
                return cls(Constant(shown, text=repr(shown)), kind)
            return cls(tuple(Constant(item, text=repr(item)) for item in shown), kind)
        if isinstance(value, tuple):
            return cls(tuple(Constant(item, text=str(item)) for item in value), kind)
        assert not isinstance(value, bytes)
        return cls(Constant(value, text=str(value)), kind)


@dataclass(frozen=True, slots=True)
class Scope:
    namespace: Namespace
    # "layer NAME": the producer of whatever is written here.
    producer: str
    # The parameters of the linked tree that this is in. None is one whose value was refused.
    arguments: Mapping[str, Operand | None] = field(default_factory=dict)
    # The events whose fields have a value here.
    events: Container[str] = ()
    # The layer that this is in, with the link state if it is in a subtree.
    home: StateRef | None = None
    # That layer, if it is a chart.
    chart: Tree | None = None

    def operand(self, name: str, site: Site) -> Operand | None:
        if name in self.arguments:
            if argument := self.arguments[name]:
                return argument
            raise site.consequence()
        variable = self.namespace.find(name, site)
        return Operand(Read(name, text=name), variable.type) if variable else None

    def trigger(self, name: str, site: Site) -> str:
        """The signal that stands for `name`, a signal or an event."""
        if name in self.arguments:
            message = f'"{name}" is a parameter of this tree, not a signal'
            raise site.failure("wrong-role", message, 'test it in "when"')
        return self.namespace.trigger(name, site)
