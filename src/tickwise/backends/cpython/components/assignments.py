"""Makes `a, b = x, y` assign one value at a time, so that the kind of each can be known."""

import ast
from collections.abc import Iterable


class SingleAssignments(ast.NodeTransformer):
    """`nodes` are all those of the function that it is to visit."""

    def __init__(self, nodes: Iterable[ast.AST]) -> None:
        watchers = (ast.Try, ast.TryStar, ast.With, ast.Lambda, ast.GeneratorExp)
        self._can_look_in = any(isinstance(node, watchers) for node in nodes)

    def visit_Assign(self, node: ast.Assign) -> ast.AST | list[ast.Assign]:
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                if ast.Starred in map(type, [*targets, *values]):
                    return node
                if not self._may_assign_at_once(targets, values):
                    names = [f"<{node.lineno}:{node.col_offset}:{n}>" for n in range(len(values))]
                    targets = [*(ast.Name(name, ast.Store()) for name in names), *targets]
                    values = [*values, *(ast.Name(name, ast.Load()) for name in names)]
                made = (ast.Assign([to], of) for to, of in zip(targets, values, strict=True))
                return [ast.fix_missing_locations(ast.copy_location(each, node)) for each in made]
        return node

    def _may_assign_at_once(self, targets: list[ast.expr], values: list[ast.expr]) -> bool:
        """Whether nothing could see a variable being set before the later values are known."""
        for place, target in enumerate(targets):
            later = (node for value in values[place + 1 :] for node in ast.walk(value))
            read = {node.id for node in later if isinstance(node, ast.Name)}
            if not isinstance(target, ast.Name) or target.id in read:
                return False
        return not self._can_look_in
