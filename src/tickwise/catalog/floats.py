"""Which of a logic's stores are sure to be of a Python float, and so need no conversion."""

from dataclasses import dataclass
from types import FunctionType

from tickwise.catalog.flow import Access, Known, Resolver, Value, facts_of, knows_this_python
from tickwise.catalog.reach import Reach, owner_of
from tickwise.catalog.specs import Callback, Logic, Need

_FLOAT = Known(0.0)


@dataclass(frozen=True)
class _Holder:
    """A parameter whose attributes of these names are floats."""

    names: frozenset[str]


class _Floats(Resolver):
    def attribute(self, subject: Value, name: str) -> Value:
        return _FLOAT if isinstance(subject, _Holder) and name in subject.names else None

    def result(self, symbol: str, operands: list[Value]) -> Value:
        classes = set(map(_class_of, operands))
        is_float = symbol in ("+", "-", "*", "/") and classes in ({float}, {float, int})
        return _FLOAT if is_float else None


def _class_of(value: Value) -> type | None:
    return type(value.value) if isinstance(value, Known) else None


def stores_only_floats(logic: Logic, name: str) -> bool:
    """Whether it and its helpers only ever give a float to an attribute called `name`."""
    for callback in logic.callbacks:
        for step in Reach([callback.function], owner_of(logic.target), with_data=False).found:
            if isinstance(step.value, FunctionType):
                given = _parameters(logic, callback) if step.how == "root" else {}
                facts = facts_of(step.value.__code__, given, _Floats())
                stores = (f for f in facts if isinstance(f, Access) and f.action == "set")
                if any(f.attribute == name and _class_of(f.operand) is not float for f in stores):
                    return False
    return knows_this_python()


def _parameters(logic: Logic, callback: Callback) -> dict[str, Value]:
    config = [f.name for f in logic.config if f.type and f.type.is_float and not f.is_tuple]
    given: dict[str, Value] = {"self": _Holder(frozenset(config))} if callback.is_method else {}
    for wanted in callback.requirements:
        if wanted.need is Need.CONFIG and wanted.name in config:
            given[wanted.name] = _FLOAT
        elif wanted.need is Need.TICK:
            given[wanted.name] = _Holder(frozenset(("dt", "seconds")))
        elif wanted.block and wanted.need is not Need.OPERATION:
            floats = (f for f in wanted.block.fields if f.type.is_float and f.type.length is None)
            given[wanted.name] = _Holder(frozenset(field.name for field in floats))
    return given
