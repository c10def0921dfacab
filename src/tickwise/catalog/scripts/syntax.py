"""Reads and builds Python syntax trees."""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, TypeVar

Located = ast.expr | ast.stmt
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_Part = TypeVar("_Part")


def rebuilt(part: _Part, change: Callable[[Any], Any]) -> _Part:
    """A copy, in which each node that `change` has an answer for is replaced by that answer.

    In a list, the answer may be a list.
    """
    new: Any = part
    if isinstance(part, list):
        items = (rebuilt(item, change) for item in part)
        new = [each for item in items for each in (item if isinstance(item, list) else [item])]
    elif isinstance(part, ast.AST) and (new := change(part)) is None:
        new = with_fields(part, **{name: rebuilt(v, change) for name, v in ast.iter_fields(part)})
    return new  # type: ignore[no-any-return]


def with_fields(node: _Part, **fields: Any) -> _Part:
    new = type(node).__new__(type(node))
    vars(new).update(vars(node), **fields)
    return new


def statements(template: str, at: Located, **parts: Any) -> list[ast.stmt]:
    """The code in `template`, as if it stood where `at` does.

    A name in `parts` stands for that node or variable's name, or alone on a line for statements.
    """

    def fill(node: ast.AST) -> Any:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Name):
            return parts[node.value.id]
        if isinstance(node, ast.Name) and node.id in parts:
            part = parts[node.id]
            if not isinstance(part, str):
                return with_fields(part, ctx=node.ctx) if hasattr(part, "ctx") else part
            node = ast.Name(part, node.ctx)
        fields = {name: rebuilt(value, fill) for name, value in ast.iter_fields(node)}
        return ast.copy_location(with_fields(node, **fields), at)

    return rebuilt(_parsed(template), fill)


def expression(template: str, at: Located, **parts: Any) -> ast.expr:
    (statement,) = statements(f"return {template}", at, **parts)
    assert isinstance(statement, ast.Return) and statement.value
    return statement.value


@lru_cache(maxsize=512)
def _parsed(template: str) -> list[ast.stmt]:
    return ast.parse(template).body


def head_of(definition: ast.AsyncFunctionDef) -> ast.stmt:
    """Stands at the line of the `def`."""
    line, column = definition.lineno, definition.col_offset
    return ast.Pass(lineno=line, end_lineno=line, col_offset=column, end_col_offset=column)


def moved(node: ast.expr, at: Located) -> ast.expr:
    """A copy that stands where `at` does, so that its own line does not seem to run again.

    The body of a lambda stays where it was written.
    """

    def move(part: ast.AST) -> ast.AST:
        fields = {} if isinstance(part, ast.Lambda) else dict(ast.iter_fields(part))
        return ast.copy_location(
            with_fields(part, **{n: rebuilt(v, move) for n, v in fields.items()}), at
        )

    return rebuilt(node, move)


def own_nodes(*roots: ast.AST) -> Iterator[ast.AST]:
    """The nodes in source order, without the insides of nested functions and classes."""
    for node in roots:
        yield node
        if not isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            yield from own_nodes(*ast.iter_child_nodes(node))


def has_await(*roots: ast.AST) -> bool:
    return any(isinstance(node, ast.Await) for node in own_nodes(*roots))


def bound_names(*roots: ast.AST) -> set[str]:
    """The variables of the enclosing function that this code may set or delete."""
    names: set[str] = set()
    private: set[ast.AST] = set()
    for node in own_nodes(*roots):
        match node:
            case ast.comprehension(target):
                private.update(ast.walk(target))
            case ast.Name(name, ast.Store() | ast.Del()) if node not in private:
                names.add(name)
            case ast.alias(name, alias):
                names.add(alias or name.partition(".")[0])
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                names.add(name)
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)):
                names.add(name)
            case ast.MatchStar(str(name)) | ast.MatchMapping(rest=str(name)):
                names.add(name)
    return names


def parameter_names(arguments: ast.arguments) -> list[str]:
    listed = (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)
    return [each.arg for each in (*listed, arguments.vararg, arguments.kwarg) if each]


def reads_and_sets(*roots: ast.AST) -> tuple[set[str], set[str]]:
    """The names that simple code reads before it sets them, and those that it surely sets."""
    reads: set[str] = set()

    def each(nodes: Iterable[ast.AST | None], sets: set[str]) -> None:
        for node in filter(None, nodes):
            visit(node, sets)

    def visit(node: ast.AST, sets: set[str]) -> None:
        match node:
            case ast.Name(name, ast.Store()):
                sets.add(name)
            case ast.Name(name):
                reads.update({name} - sets)
            case ast.Assign(targets, value):
                each([value, *targets], sets)
            case ast.NamedExpr(target, value) | ast.AnnAssign(target, _, value):
                each([value, value and target], sets)
            case ast.AugAssign(target, _, value):
                each([with_fields(target, ctx=ast.Load()), value], sets)
            case ast.BoolOp(_, [first, *rest]):
                visit(first, sets)
                each(rest, set(sets))
            case ast.IfExp(test, then, otherwise):
                visit(test, sets)
                visit(then, set(sets))
                visit(otherwise, set(sets))
            case ast.comprehension(target, iterable, tests):
                each([iterable, target, *tests], sets)
            case _ if isinstance(node, COMPREHENSIONS):
                children = list(ast.iter_child_nodes(node))
                children.sort(key=lambda child: not isinstance(child, ast.comprehension))
                each(children, set(sets))
            case _ if isinstance(node, FUNCTIONS):
                each([*node.args.defaults, *node.args.kw_defaults], sets)
                reads.update(captured_by(node) - sets)
                sets.update(bound_names(node))
            case _:
                each(ast.iter_child_nodes(node), sets)

    sets: set[str] = set()
    each(roots, sets)
    return reads, sets


def captured_by(function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> set[str]:
    """The names that a nested function takes from around it."""
    body = function.body if isinstance(function.body, list) else [function.body]
    nodes = [node for part in body for node in ast.walk(part)]
    shared = {name for node in nodes if isinstance(node, ast.Nonlocal) for name in node.names}
    loops = (node.target for node in nodes if isinstance(node, ast.comprehension))
    own = {*parameter_names(function.args), *bound_names(*body, *loops)}
    return {node.id for node in nodes if isinstance(node, ast.Name)} - own | shared


def has_defaults(function: ast.FunctionDef | ast.Lambda) -> bool:
    return bool(function.args.defaults or any(function.args.kw_defaults))


def number_in(node: ast.expr) -> float | None:
    """The value of a literal number, with or without a sign."""
    match node:
        case ast.Constant(int() | float() as value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
            return -value
    return None
