"""The small set of instructions that tables are lowered to.

Expressions inside them are Python text built from generated names. A number from the asset is
written as a `hole`, so that the cases of a `Switch` that differ only in numbers can share code.
"""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from tickwise.data.fields import Scalar

HOLE = re.compile("«([^»]*)»")


def hole(value: Scalar) -> str:
    plain = value if isinstance(value, bool | float) else int(value)
    return f"«{plain!r}»"


def conjunction(tests: Iterable[str]) -> str:
    """Tests must bind at least as tightly as `and`."""
    return " and ".join(tests) or "True"


def disjunction(tests: Sequence[str]) -> str:
    return f"({' or '.join(tests)})" if len(tests) > 1 else tests[0] if tests else "False"


class Instruction:
    __slots__ = ()


Block: TypeAlias = Sequence[Instruction]


@dataclass(frozen=True, slots=True)
class Assign(Instruction):
    target: str
    value: str
    operator: str = "="


@dataclass(frozen=True, slots=True)
class Do(Instruction):
    """A call, `break`, `continue` or `return`."""

    text: str


@dataclass(frozen=True, slots=True)
class Comment(Instruction):
    text: str


@dataclass(frozen=True, slots=True)
class If(Instruction):
    """`is_rare` tells the native compiler to keep `then` out of the way."""

    test: str
    then: Block
    otherwise: Block = ()
    is_rare: bool = False


@dataclass(frozen=True, slots=True)
class For(Instruction):
    """`bounds` are the arguments of `range`."""

    name: str
    bounds: str
    body: Block


@dataclass(frozen=True, slots=True)
class ForEach(Instruction):
    names: str
    iterable: str
    body: Block


@dataclass(frozen=True, slots=True)
class While(Instruction):
    test: str
    body: Block


@dataclass(frozen=True, slots=True)
class Switch(Instruction):
    """Runs the case that the local `selector` names. Every value that it can have needs one."""

    selector: str
    cases: Mapping[int, Block]


@dataclass(frozen=True, slots=True)
class CopyBytes(Instruction):
    """Copies `size` bytes between two byte arrays, each with its starting place."""

    target: tuple[str, str]
    source: tuple[str, str]
    size: int


@dataclass(frozen=True, slots=True)
class Function:
    """`hoisted` are members of `work` that stay the same objects while it runs."""

    name: str
    parameters: str
    body: Block
    hoisted: Container[str] = ()


def first_of(branches: Iterable[tuple[str, Block]]) -> Block:
    """An if/elif chain."""
    chain: Block = ()
    for test, body in reversed(list(branches)):
        chain = body if test == "True" else [If(test, body, chain)]
    return chain
