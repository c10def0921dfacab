"""Writes out in the step the callbacks that only copy config or constants into operations.

A call costs CPython several times as much as such a store. An operation that is kept as ordinary
attributes takes any value, so no traceback could have shown the callback.
"""

import ast
from collections.abc import Mapping
from types import FunctionType

from tickwise.catalog.definitions import exact_definition
from tickwise.codegen import ir
from tickwise.codegen.lowering.context import Lowering

_NUMBERS = (bool, int, float)


def inlining(lowering: Lowering) -> ir.Rules:
    """It must come before `prebuilt`, which hides the values of a config."""
    fields = {
        lowering.workspace.operation(operation, True): {field.name for field in operation.fields}
        for operation in lowering.frame.loose
    }
    return {ir.Do: lambda statement: _inlined(statement.call, fields) or statement}


def _inlined(call: ir.Expr, fields: Mapping[ir.Member, set[str]]) -> ir.Block:
    """Nothing, if the call must stay."""
    if not (isinstance(call, ir.Call) and isinstance(call.function, ir.Callback)):
        return []
    function, names = call.function.value, set[str]()
    if not isinstance(function, FunctionType) or function.__code__.co_argcount > len(
        call.arguments
    ):
        return []
    given = dict(zip(function.__code__.co_varnames, call.arguments, strict=False))
    for argument in given.values():
        if isinstance(argument, ir.Config) and all(map(_is_number, argument.values)):
            names.update(argument.names)
        elif isinstance(argument, ir.Member) and argument in fields:
            names.update(fields[argument])
        elif not _is_number(argument):
            return []
    # This spares reading the source of most callbacks.
    definition = names.issuperset(function.__code__.co_names) and exact_definition(function)
    if not definition or definition.args.vararg:
        return []
    stores = []
    for statement in definition.body[ast.get_docstring(definition) is not None :]:
        match statement:
            case ast.Assign([ast.Attribute(ast.Name(name), field)], source):
                target, value = given.get(name), _value(source, given)
                if not isinstance(target, ir.Member) or field not in fields[target] or not value:
                    return []
                stores.append(ir.Assign(target.member(field), value))
            case _:
                return []
    return stores


def _value(source: ast.expr, given: Mapping[str, ir.Operand]) -> ir.Const | None:
    found: object = None
    match source:
        case ast.Constant(value):
            found = ir.Datum(value)
        case ast.Name(name):
            found = given.get(name)
        case ast.Attribute(ast.Name(name), field) if isinstance(own := given.get(name), ir.Config):
            found = dict(zip(own.names, own.values, strict=True)).get(field)
    return found if isinstance(found, ir.Const) and _is_number(found) else None


def _is_number(argument: object) -> bool:
    return isinstance(argument, ir.Const) and type(argument.value) in _NUMBERS
