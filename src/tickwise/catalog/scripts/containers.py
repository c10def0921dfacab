"""A local that is declared as a `tw.List` or a `tw.Array` lies in memory, as a field does."""

import ast
import typing
from dataclasses import replace
from typing import Any

from tickwise.catalog.annotations import item_type
from tickwise.catalog.flow import Known
from tickwise.catalog.scripts.builder import Builder
from tickwise.catalog.scripts.inference import annotated_type
from tickwise.catalog.scripts.outline import container_cell
from tickwise.catalog.scripts.source import place_of
from tickwise.catalog.scripts.syntax import number_in
from tickwise.data.fields import Array, FieldType, List, array, up_to
from tickwise.data.packed import MAX_CAPACITY, ListType


def declare_container(builder: Builder, node: ast.AnnAssign) -> list[ast.stmt] | None:
    """The code for `seen: tw.List[int] = tw.up_to(8)`. None for any other assignment."""
    call, function = node.value, builder.graph.function
    maker = builder.known(call.func) if isinstance(call, ast.Call) else None
    if not isinstance(call, ast.Call) or maker not in (Known(up_to), Known(array)):
        return None
    is_list, name = maker == Known(up_to), ast.unparse(node.target)
    annotated = annotated_type(ast.unparse(node.annotation), function)
    is_container = typing.get_origin(annotated) is (List if is_list else Array)
    item = is_container and item_type(typing.get_args(annotated)[0], place_of(function, node))
    given = [*call.args, *(keyword.value for keyword in call.keywords)]
    size = given and (_constant if is_list else _length)(builder, given[0])
    if not item or type(size) is not int or not 0 < size <= MAX_CAPACITY:
        example = "tw.List[int] = tw.up_to(8)" if is_list else "tw.Array[int] = tw.array([0] * 8)"
        message = (
            f'"{name}" needs a type for its items, and a constant size of 1 to {MAX_CAPACITY:,}'
        )
        raise builder.error(node, "bad-local", message, f"write {name}: {example}")
    kind: FieldType = ListType.of(item, size) if is_list else replace(item, length=size)
    # Helpers at one depth may share a name, and so a cell, but only for one type.
    cell = container_cell(builder.depth, name, kind.pool, item.name)
    if builder.graph.containers.setdefault(name, (cell, kind)) != (cell, kind):
        message = f'"{name}" is already declared as {builder.graph.containers[name][1]}'
        raise builder.error(node, "bad-local", message, "give this one another name")
    items = given[is_list:]
    fill = f"MEMORY.{cell} = ITEMS" if items else f"MEMORY.{cell}.clear()"
    return builder.code(f"{fill}\n{name} = MEMORY.{cell}", node, ITEMS=items[0] if items else None)


def _constant(builder: Builder, node: ast.expr) -> Any:
    is_global = isinstance(node, ast.Name) and node.id not in builder.graph.variables
    return builder.outer_value(ast.unparse(node)) if is_global else number_in(node)


def _length(builder: Builder, node: ast.expr) -> Any:
    match node:
        case ast.List(items) | ast.Tuple(items):
            return None if any(isinstance(item, ast.Starred) for item in items) else len(items)
        case ast.BinOp(items, ast.Mult(), times):
            factors = _length(builder, items), _constant(builder, times)
            return None if None in factors else factors[0] * factors[1]
    value = _constant(builder, node)
    return len(value) if isinstance(value, tuple) else None
