"""Checked expressions and statements, as the engines receive them.

Every node has a `text`: how the asset spelt it, for explanations. It is no part of the meaning.
"""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from tickwise.catalog.specs import BlockSpec, Logic, Need
from tickwise.data.fields import FieldType


@dataclass(frozen=True, slots=True)
class Term:
    text: str = field(default="", compare=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Constant(Term):
    """A finite number, a bool, a text or a record. An enum member is its number."""

    value: Any


@dataclass(frozen=True, slots=True)
class Read(Term):
    """An intent, signal, context field or parameter; of an array, the element at `index`."""

    name: str
    index: "Expression | None" = None


@dataclass(frozen=True, slots=True)
class BlockField(Term):
    """`Sky.night` of shared data, or `Pay.amount` of the event that a transition is `on`."""

    block: BlockSpec
    name: str
    type: FieldType


@dataclass(frozen=True, slots=True)
class Alive(Term):
    """Whether the actor with this id was in the world as the tick began."""

    actor: "Expression"


# What `Alive` looks in. It has no fields, so every actor has it.
ANY_ACTOR = BlockSpec("Actor", Need.CONTEXT)


@dataclass(frozen=True, slots=True)
class OtherField(Term):
    """`target.hp`, as the tick began. `block` has no class, and that one field."""

    actor: "Expression"
    block: BlockSpec
    name: str
    type: FieldType


@dataclass(frozen=True, slots=True)
class Item(Term):
    """An element of a sequence that is not simply an array field, which `Read` indexes."""

    sequence: "Expression"
    index: "Expression"
    type: FieldType


@dataclass(frozen=True, slots=True)
class Member(Term):
    """A member of a record or a vector."""

    record: "Expression"
    name: str
    type: FieldType


@dataclass(frozen=True, slots=True)
class Build(Term):
    """A record or a vector from a value for each member, or a list from its items."""

    parts: tuple["Expression", ...]
    type: FieldType


@dataclass(frozen=True, slots=True)
class Method(Term):
    """A method of the vector that is the first argument, or one of `+ - * /` with a vector."""

    name: str
    arguments: tuple["Expression", ...]
    type: FieldType


@dataclass(frozen=True, slots=True)
class Clock(Term):
    name: Literal["dt", "seconds", "progress"]


@dataclass(frozen=True, slots=True)
class InState(Term):
    """Whether a layer's deepest state is in a span of indexes, each `(layer, start, stop)`."""

    spans: tuple[tuple[int, int, int], ...]


@dataclass(frozen=True, slots=True)
class StateTime(Term):
    """The seconds of a state of the same layer, or 0 if it is not active.

    Without `is_entered`, it stands in the `require` or the `score` of a state.
    """

    state: int
    is_entered: bool


@dataclass(frozen=True, slots=True)
class Buffered(Term):
    """Whether the layer has this signal in a buffer. Only the analysis of bounds makes these."""

    signal: str


@dataclass(frozen=True, slots=True)
class Unary(Term):
    operator: Literal["-", "not"]
    operand: "Expression"


@dataclass(frozen=True, slots=True)
class Binary(Term):
    """`+ - * / // % **`, `in`, or one comparison: a chain of them becomes `AllOf`."""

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
    """One of the functions in `compiler.functions`. The compiler adds `float` wherever an int
    meets a float in `min`, `max`, a `Choice`, `**` or a binding, so that both engines see one type.
    """

    name: str
    arguments: tuple["Expression", ...]


@dataclass(frozen=True, slots=True)
class Draw(Term):
    """The next number of the actor's random stream, so no two of these have the same value."""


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


@dataclass(frozen=True, slots=True)
class AskNumber(Ask):
    """The same, for the number that it returns and not only for its truth."""

    type: FieldType


Expression: TypeAlias = (
    Constant | Read | BlockField | Item | Member | Build | Method | Clock | Draw | Ask
    | InState | StateTime | Buffered | Unary | Binary | AllOf | AnyOf | Choice | Builtin
    | Alive | OtherField
)  # fmt: skip
# A number of flicks, or the float field that gives it in seconds.
Duration: TypeAlias = int | Expression


@dataclass(frozen=True, slots=True)
class SetField(Term):
    """Sets a context field, or an element of one. `hp -= 1` arrives as `hp = hp - 1`."""

    name: str
    value: Expression
    index: Expression | None = None


@dataclass(frozen=True, slots=True)
class ChangeList(SetField):
    """Calls a method of a list in the context, with `index` and `value` if it takes them."""

    method: str = "clear"

    @property
    def arguments(self) -> tuple[Expression, ...]:
        place = () if self.index is None else (self.index,)
        return place if self.method in ("pop", "clear") else (*place, self.value)


@dataclass(frozen=True, slots=True)
class SetOperation(Term):
    operation: BlockSpec
    name: str
    value: Expression
    index: Expression | None = None


@dataclass(frozen=True, slots=True)
class Act(Ask):
    """A call of a registered action, which is a statement."""


@dataclass(frozen=True, slots=True)
class RaiseSignal(Term):
    name: str


@dataclass(frozen=True, slots=True)
class Emit(Term):
    """Emits an event with a value for each of its fields, which are all scalars, in order."""

    event: BlockSpec
    values: tuple[Expression, ...] = ()


@dataclass(frozen=True, slots=True)
class Spawn(Term):
    """Only a world knows the population, and so whether the values' `types` fit its fields."""

    population: str
    keywords: tuple[str, ...]
    values: tuple[Expression, ...]
    types: tuple[FieldType, ...]


@dataclass(frozen=True, slots=True)
class Despawn(Term):
    """What `despawn: true` adds to a state's `on_enter`."""


@dataclass(frozen=True, slots=True)
class Raise(Term):
    """Puts a chart's trigger before all that came from outside."""

    trigger: str


@dataclass(frozen=True, slots=True)
class Send(Term):
    """Has a chart take a trigger after so many seconds, unless `id` is cancelled first."""

    trigger: str
    after: Expression
    id: str


@dataclass(frozen=True, slots=True)
class Cancel(Term):
    id: str


@dataclass(frozen=True, slots=True)
class Log(Term):
    """Works out values, which only a trace shows."""

    values: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class Branch(Term):
    test: Expression
    then: tuple["Statement", ...]
    otherwise: tuple["Statement", ...]


Statement: TypeAlias = (
    SetField | SetOperation | RaiseSignal | Act | Emit | Despawn | Raise | Send | Cancel | Log
    | Branch | Spawn
)  # fmt: skip
