"""Checked expressions and statements, as the engines receive them.

Every node has a `text`: how the asset spelt it, for explanations. It is no part of the meaning.
"""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from tickwise.catalog.specs import BlockSpec, Logic
from tickwise.data.fields import Scalar


@dataclass(frozen=True, slots=True)
class Term:
    text: str = field(default="", compare=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Constant(Term):
    """A finite number or a bool. An enum member is its number."""

    value: Scalar


@dataclass(frozen=True, slots=True)
class Read(Term):
    """An intent, signal, context field or parameter; of an array, the element at `index`."""

    name: str
    index: "Expression | None" = None


@dataclass(frozen=True, slots=True)
class Clock(Term):
    name: Literal["dt", "seconds", "progress"]


@dataclass(frozen=True, slots=True)
class Unary(Term):
    operator: Literal["-", "not"]
    operand: "Expression"


@dataclass(frozen=True, slots=True)
class Binary(Term):
    """`+ - * / // % **`, or one comparison: a chain of them becomes `AllOf`."""

    operator: str
    left: "Expression"
    right: "Expression"


@dataclass(frozen=True, slots=True)
class AllOf(Term):
    """True if every part is, looking no further than the first that is not. Parts are bools."""

    parts: tuple["Expression", ...]


@dataclass(frozen=True, slots=True)
class AnyOf(Term):
    """True if some part is, looking no further than the first that is. Parts are bools."""

    parts: tuple["Expression", ...]


@dataclass(frozen=True, slots=True)
class Choice(Term):
    test: "Expression"
    then: "Expression"
    otherwise: "Expression"


@dataclass(frozen=True, slots=True)
class Builtin(Term):
    """`abs`, `min` or `max`. The compiler adds `float` wherever an int meets a float in `min`,
    `max`, a `Choice`, `**` or a binding, so that both engines see one type.
    """

    name: Literal["abs", "min", "max", "float"]
    arguments: tuple["Expression", ...]


@dataclass(frozen=True, slots=True)
class Bound:
    """A config value that is worked out at each call: `$name` is `Bound(Read("name"))`."""

    expression: "Expression"


@dataclass(frozen=True, slots=True)
class Use:
    """Logic with a value for each of its config fields, in their order.

    A value is a `Bound`, or a bool, int, float, enum member or str of exactly the field's type,
    or a tuple of those.
    """

    logic: Logic
    config: tuple[tuple[str, Any], ...] = ()


@dataclass(frozen=True, slots=True)
class Ask(Term):
    """A call of a registered condition."""

    use: Use


Expression: TypeAlias = (
    Constant | Read | Clock | Unary | Binary | AllOf | AnyOf | Choice | Builtin | Ask
)


@dataclass(frozen=True, slots=True)
class SetField(Term):
    """Sets a context field, or an element of one. `hp -= 1` arrives as `hp = hp - 1`."""

    name: str
    value: Expression
    index: Expression | None = None


@dataclass(frozen=True, slots=True)
class SetOperation(Term):
    operation: BlockSpec
    name: str
    value: Expression
    index: Expression | None = None


@dataclass(frozen=True, slots=True)
class RaiseSignal(Term):
    name: str


@dataclass(frozen=True, slots=True)
class Emit(Term):
    """Emits an event with a value for each of its fields, which are all scalars, in order."""

    event: BlockSpec
    values: tuple[Expression, ...] = ()


Statement: TypeAlias = SetField | SetOperation | RaiseSignal | Emit
