"""The typed IR that tables are lowered to, and `rewrite`, with which every pass is written.

Operators on an `Expr` build nodes, so `TIME >= datum(3)` is a comparison. Arithmetic is Python's,
in 64 bits: a narrow cell widens when it is read. A number serves as a test, true unless it is 0.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any, Literal, TypeAlias, TypeVar, dataclass_transform

from tickwise.codegen.sites import Site
from tickwise.codegen.views import Area, Slot, Span, View
from tickwise.data.fields import BOOL, FLOAT, INT, FieldType, Scalar

# An Area is the address of a row or of scratch memory. None is nothing, or a Python object.
Type: TypeAlias = FieldType | View | Span | Area | None
Operand: TypeAlias = "Expr | Scalar"
Block: TypeAlias = Sequence["Statement"]
# For each class of node, or for `list`, what to put in the place of one.
Rules: TypeAlias = Mapping[type, Callable[[Any], Any]]

COMPARISONS = frozenset({"<", "<=", ">", ">=", "==", "!=", "is not"})
_SCALARS: dict[type, FieldType] = {bool: BOOL, int: INT, float: FLOAT}
_NO_RULES: Rules = {}
_Part = TypeVar("_Part")


@dataclass_transform(eq_default=False)
class Node:
    """Nodes never change, so one may stand in several places."""

    def __init_subclass__(cls) -> None:
        dataclass(eq=False, repr=False)(cls)


def _binary(operator: str) -> Callable[["Expr", Operand], "Expr"]:
    return lambda left, right: Binary(operator, left, right)


class Expr(Node):
    __add__, __sub__, __mul__, __truediv__ = map(_binary, "+-*/")
    __and__, __or__ = map(_binary, "&|")
    __lt__, __le__, __gt__, __ge__, eq, ne = map(_binary, ("<", "<=", ">", ">=", "==", "!="))

    def __getitem__(self, index: Operand) -> "Expr":
        return Index(self, index)

    def member(self, name: str) -> "Member":
        view = type_of(self)
        assert isinstance(view, View)
        return Member(self, name, view.members[name])


class Local(Expr):
    """A parameter or a variable. Two of one name are the same."""

    name: str
    type: Type = INT


class Const(Expr):
    """A number, or an object that is known when the step is generated. `label` helps readers.

    `is_setting` marks numbers that a designer tunes, which machine code reads from memory.
    """

    value: Any
    label: str = "CONSTANT"
    is_setting: bool = False

    @property
    def key(self) -> Hashable:
        """Equal only for constants that can stand for each other, as 0.0 and -0.0 cannot."""
        if isinstance(self.value, tuple):
            return type(self.value), repr(self.value)
        return repr(self.value) if type(self.value) in (bool, int, float, str) else id(self.value)


class Datum(Const):
    """A constant from the asset. Cases of a `Switch` that differ only in these share their code."""


class Table(Const):
    """A tuple of constants of one type."""

    @cached_property
    def key(self) -> Hashable:
        return f"{self.label}{self.value}" if type(self.value[0]) in _SCALARS else id(self.value)


class Symbol(Const):
    """The name of a function that is generated, or that every back end supplies."""


class Callback(Const):
    """A function of the user's."""


class Member(Expr):
    """`place` says where it lies. What only CPython has, or an event's field, just has a type."""

    owner: Expr
    name: str
    place: Slot | Type


class Index(Expr):
    array: Expr
    index: Operand


class Unary(Expr):
    """ "any" tests an array for an element above 0. "unsigned" promises a number of at least 0."""

    operator: Literal["-", "not", "any", "unsigned"]
    operand: Operand


class Binary(Expr):
    """`is_checked` arithmetic is an asset's: it must raise if 64 bits would give another result."""

    operator: str
    left: Operand
    right: Operand
    is_checked: bool = False


class Logical(Expr):
    """Looks no further than the first part that decides it."""

    operator: Literal["and", "or"]
    parts: Sequence[Operand]


class Select(Expr):
    test: Operand
    then: Operand
    otherwise: Operand


class Call(Expr):
    function: Expr
    arguments: Sequence[Operand]
    type: Type


class Keyword(Expr):
    """An argument that must be passed by name."""

    name: str
    value: Operand


class Pack(Expr):
    """A tuple."""

    items: Sequence[Operand]


class Config(Expr):
    """A frozen object that has these attributes and the methods of `cls`."""

    cls: type
    names: Sequence[str]
    values: Sequence[Operand]


class Probe(Expr):
    """`value`, at a site where a pass may report it with `details`."""

    site: Site
    value: Operand
    details: Sequence[Operand] = ()


class Lambda(Expr):
    """A Python function of no arguments that works out `value`."""

    value: Operand


class Statement(Node):
    pass


class Assign(Statement):
    """With an `operator`, the value is combined with the target's present one."""

    target: Expr
    value: Operand
    operator: str = ""


class Declare(Assign):
    """A local's first value, which is never read. Only a compiler has a use for it."""


class CopyBytes(Statement):
    """Each end is an array of bytes and a place in it, or None for an array of just that size."""

    target: tuple[Expr, Expr | None]
    source: tuple[Expr, Expr | None]
    size: int


class Do(Statement):
    call: Expr


class Return(Statement):
    value: Operand


class Break(Statement):
    pass


class Continue(Statement):
    pass


class If(Statement):
    """`is_rare` tells a compiler to keep `then` out of the way, and `is_usual` all else."""

    test: Operand
    then: Block
    otherwise: Block = ()
    is_rare: bool = False
    is_usual: bool = False


class For(Statement):
    """`bounds` are the arguments of `range`."""

    counter: Local
    bounds: Sequence[Operand]
    body: Block


class ForEach(Statement):
    names: Pack
    iterator: Expr
    body: Block


class Loop(Statement):
    body: Block


class Switch(Statement):
    """Runs the case that `selector` names. Every value that it can have needs one.

    `seldom` has the values that it is not expected to have for long.
    """

    selector: Local
    cases: Mapping[int, Block]
    seldom: frozenset[int] = frozenset()


class Either(Statement):
    """Two blocks with one effect, of which a pass keeps one. `quick` may be much more code."""

    quick: Block
    plain: Block


class Stage(Statement):
    """The part of a machine or a tree that enters waiting states, or that chooses a transition.

    A tree's choice ends in the one statement that passes a completed state's result on.
    """

    name: Literal["entry", "choice"]
    layer: int
    body: Block


class Mark(Statement):
    """Does nothing, at a site where a pass may report `values`."""

    site: Site
    values: Sequence[Operand]


class Heading(Statement):
    """Tells readers that what follows is for these layers, operators or values of a local."""

    subject: str
    numbers: Sequence[int]


class Function(Statement):
    name: str
    parameters: Sequence[Local]
    body: Block


def _parts_getter(kind: Any) -> Callable[[Node], Sequence[Any]]:
    names = kind.__match_args__
    return attrgetter(*names) if len(names) > 1 else lambda node: [getattr(node, n) for n in names]


# For each class of node that can have others inside it: what gives the fields of one, in order.
BRANCHES = {
    kind: _parts_getter(kind)
    for kind in (*Expr.__subclasses__(), *Statement.__subclasses__(), Declare)
    if kind not in (Const, Local)
}


def type_of(value: Operand) -> Type:
    match value:
        case Local(_, kind) | Call(_, _, kind):
            return kind
        case Table(items):
            return FieldType(k.scalar, len(items)) if (k := _SCALARS.get(type(items[0]))) else None
        case Member(_, _, place):
            return place.cell.type if isinstance(place, Slot) else place
        case Index(array):
            kind = type_of(array)
            return kind.element if isinstance(kind, FieldType | Span) else None
        case Logical() | Unary("not" | "any"):
            return BOOL
        case Binary(operator, left, right):
            kinds = {kind for kind in map(type_of, (left, right)) if isinstance(kind, FieldType)}
            if operator in (*COMPARISONS, "in") or (operator in "&|" and kinds == {BOOL}):
                return BOOL
            return FLOAT if operator == "/" or any(kind.is_float for kind in kinds) else INT
        case Unary(_, inner) | Select(_, inner) | Probe(_, inner) | Keyword(_, inner):
            return type_of(inner)
    return _SCALARS.get(type(value.value if isinstance(value, Const) else value))


def datum(value: Any) -> Datum:
    """A number, a text or a record. A member of an enum becomes its number."""
    if isinstance(value, str | tuple):
        return Datum(value, type(value).__name__)
    return Datum(value if isinstance(value, bool | float) else int(value))


def setting(value: Any) -> Datum:
    """Like `datum`, for a value on which the shape of the code does not depend."""
    made = datum(value)
    fits = type(made.value) is float or (type(made.value) is int and abs(made.value) < 1 << 63)
    return Datum(made.value, made.label, fits)


def table(label: str, values: Iterable[object], is_setting: bool = False) -> Table:
    return Table(tuple(values) or (0,), label, is_setting)


def call(function: Callable[..., Any] | str, *arguments: Operand, returns: Type = None) -> Call:
    name = function if isinstance(function, str) else function.__name__
    return Call(Symbol(name), arguments, returns)


def all_of(*tests: Operand) -> Operand:
    return Logical("and", tests) if len(tests) > 1 else tests[0] if tests else True


def any_of(*tests: Operand) -> Operand:
    return Logical("or", tests) if len(tests) > 1 else tests[0] if tests else False


def first_of(branches: Iterable[tuple[Operand, Block]]) -> Block:
    """An if/elif chain."""
    chain: Block = ()
    for test, body in reversed(list(branches)):
        chain = body if test is True else [If(test, body, chain)]
    return chain


def rewrite(root: _Part, rules: Rules, first: Rules = _NO_RULES, each_place: bool = False) -> _Part:
    """Apply the rules in `first` on the way down, and the others on the way up.

    A rule may put a whole block in a statement's place. A node that stands in several places is
    rewritten once, unless `each_place` is set.
    """
    wanted = {*rules, *first}
    reach = Node if any(issubclass(kind, Expr) for kind in wanted) else Statement
    entered = {list, tuple, dict, *wanted, *(kind for kind in BRANCHES if issubclass(kind, reach))}
    done: dict[int, Any] = {}
    # Kept so that no id in `done` is used again.
    interim: list[Any] = []

    def visit(part: Any) -> Any:
        kind, new = type(part), done.get(id(part))
        if new is not None:
            return new
        if kind is dict:
            return dict(zip(part, map(visit, part.values()), strict=True))
        new, is_sequence = part, kind is list or kind is tuple
        if kind in first:
            interim.append(new := first[kind](part))
            new = visit(new) if type(new) in entered else new
        elif is_sequence or kind in BRANCHES:
            items: list[Any] = []
            for old in part if is_sequence else BRANCHES[kind](part):
                item = visit(old) if type(old) in entered else old
                items += item if is_sequence and type(item) in (list, tuple) else (item,)
                new = new if item is old else items
            new = new if is_sequence or new is part else kind(*items)
        if kind in rules:
            new = rules[kind](new)
        if not is_sequence and not each_place:
            done[id(part)] = new
        return new

    rewritten: _Part = visit(root)
    return rewritten
