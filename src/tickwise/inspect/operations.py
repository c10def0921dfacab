"""Who wrote each field of each operation, and whose write counted."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from tickwise.data.fields import Field
from tickwise.inspect.records import Call, OperationField, Write
from tickwise.inspect.rerun import Rerun, Written

_Writes = list[tuple[str, Call, Written]]


def operation_fields(
    run: Rerun, writes: Iterable[tuple[str, Call, Written]]
) -> Iterator[OperationField]:
    """`writes` are in order, each with its layer's name. An array lists its written elements."""
    by_field: dict[tuple[str, str], dict[int | None, _Writes]] = defaultdict(dict)
    for layer, call, written in writes:
        elements = by_field[written.operation, written.field]
        elements.setdefault(written.element, []).append((layer, call, written))
    for operation, cells in run.step.frame.values.items():
        for field in operation.fields:
            name = f"{operation.name}.{field.name}"
            value = field.type.present(run.operations[()][cells[field.name].name])
            elements = by_field[operation.name, field.name] or {None: []}
            for element in sorted(elements, key=lambda index: index or 0):
                if element is None:
                    yield _composed(name, value, field, elements[element])
                else:
                    yield _composed(f"{name}[{element}]", value[element], field, elements[element])


def _composed(name: str, value: object, field: Field, writes: _Writes) -> OperationField:
    won = max((place for place, (_, _, w) in enumerate(writes) if w.landed), default=None)
    made = [
        Write(layer, call.state, call.role, call.name, field.type.element.present(written.value))
        for layer, call, written in writes
    ]
    winner = None if won is None else made.pop(won)
    return OperationField(name, value, winner, tuple(made))
